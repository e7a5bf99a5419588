"""What a check found out, as plain data. reports.py puts it into words.

Nothing here holds a user's function, so a verdict can be pickled. An `Expression` is a formula or a
condition as a tree, and a `Point` gives a value to each parameter. A parameter is free if the
user's range, `where`, does not mention it: it then ranges over the values at which the model makes
sense. A model is degenerate if it makes one block for ever, or only singletons.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..arithmetic.enclosures import Unsettled
from ..arithmetic.regions import Undecidable
from ..arithmetic.substitution import Point
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.generic import NoGenericForm
from ..candidates.rules import FormulaRule
from ..certificates.certificate import Theorem
from ..certificates.counterexamples import Counterexample
from ..display.sentences import Line
from ..formulas.expression import EVERYWHERE, Expression
from ..formulas.writing import formula_of, formula_of_condition

if TYPE_CHECKING:
    from ..certificates.proof import Proof


class Doubt(NamedTuple):
    """Why a check went no further. The report words each `kind`."""

    kind: str
    subject: int | str | Expression | None = None  # a number of items, or what could not be settled

    @staticmethod
    def of(error: Exception) -> Doubt:
        """Give the doubt that an exception stands for."""
        if isinstance(error, NoGenericForm):
            return Doubt(error.obstacle)
        if isinstance(error, Unsettled):
            return Doubt("zero", formula_of(error.value))
        if isinstance(error, Undecidable):
            return Doubt("condition", formula_of_condition(error.condition))
        return Doubt("error", str(error))


class Caveat(NamedTuple):
    """What a reader of the law of n items should know. The report words each `kind`."""

    kind: str
    n: int | None = None
    of_component: bool = False


class WorkingRange(NamedTuple):
    """The parameter values that `solve` found to work. None stands for no value at all."""

    where: Expression | None
    nondegenerate: Expression | None
    complete: bool  # whether there is no other
    n: int | None  # the number of items, or None for every n


@dataclass(frozen=True)
class Findings:
    """All that a verdict knows, beyond its status and its n."""

    noun: str  # "rule" or "EPPF"
    weight: str  # what a rule gives to a seat: "weight" or "probability"
    description: Line
    where: Expression
    parameters: tuple[str, ...]
    free_parameters: tuple[str, ...]
    tolerance: float | None = None
    formulas: FormulaRule | FormulaEppf | None = field(default=None, compare=False)
    undivided: Eppf | None = field(default=None, compare=False)  # an EPPF before it is normalised
    counterexample: Counterexample | None = None
    proof: Proof | None = None
    example: Point = field(default_factory=dict)  # one value of the parameters that is in range
    degeneracy: str | None = None
    doubts: tuple[Doubt, ...] = ()
    by_definition: bool = False  # judged by Definition 1, though it is no EPPF
    groups: Sequence[Sequence[int]] = ()  # of the items that may be swapped, unless all may
    remarks: tuple[str, ...] = ()
    family: str | None = None
    family_words: Line = ()  # the same, as a paper would name it
    family_where: Expression = EVERYWHERE  # the part of the range in which it has that name
    identities: tuple[Theorem, ...] = ()  # by which it was named, or compared with another
    # Finds the values that work. It is called only if a report needs them.
    solve: Callable[[], WorkingRange] | None = field(default=None, compare=False)

    @property
    def known(self) -> tuple[Theorem, ...]:
        """The theorems that the verdict takes as known."""
        return *self.identities, *(self.proof.known if self.proof else ())

    @property
    def known_beyond_proof(self) -> list[Theorem]:
        """Those of them that no proof cites."""
        return [x for x in self.identities if not (self.proof and x in self.proof.known)]

    @cached_property
    def working_range(self) -> WorkingRange | None:
        """Only a report needs it, so it is not worked out until then."""
        return self.solve() if self.solve else None

    @property
    def fails_for(self) -> str | None:
        """For which values a refuted model fails: some, all, all but degenerate, or unknown."""
        if not self.counterexample or not self.parameters:
            return None
        works = self.working_range
        if works and works.nondegenerate:
            return "some"
        if not works or not works.complete:
            return "unknown"
        return "all but degenerate" if works.where else "all"

    @property
    def valid_range(self) -> Expression | None:
        """The values of the free parameters that a verdict which passes is about, if known."""
        works = None if self.counterexample else self.working_range
        return works.where if works and works.complete else None
