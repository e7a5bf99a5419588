"""What a check found out, as plain data: it holds no user's function, so it pickles."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..arithmetic.enclosures import Unsettled
from ..arithmetic.regions import Undecidable
from ..arithmetic.substitution import Point
from ..candidates.generic import NoGenericForm
from ..display.report import Line, Report, Reported, Row, line_text
from ..formulas.expression import EVERYWHERE, Expression
from ..formulas.printing import plain
from ..formulas.writing import formula_of, formula_of_condition
from .counterexamples import Counterexample


@dataclass(frozen=True, repr=False)
class Proof(Reported):
    """A proof for all n: the total weight, the two identities of balance, and the signs."""

    total: Expression
    identities: tuple[Expression, ...]  # the common value of the two sides of each
    steps: tuple[Row, ...]
    by: str = "Lemma 8"

    def report(self) -> Report:
        return Report([f"Proof for all n, by {self.by}."], self.steps)

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": plain(self.total),
            "identities": list(map(plain, self.identities)),
            "steps": [f"{label or ''} {line_text(line)}".strip() for label, line in self.steps],
        }


class Doubt(NamedTuple):
    """Why a check went no further. The report has a sentence for each `kind`."""

    kind: str
    subject: Any = None  # a number of items, or what could not be settled

    @staticmethod
    def of(error: Exception) -> Doubt:
        if isinstance(error, NoGenericForm):
            return Doubt(error.obstacle)
        if isinstance(error, Unsettled):
            return Doubt("zero", formula_of(error.value))
        if isinstance(error, Undecidable):
            return Doubt("condition", formula_of_condition(error.condition))
        return Doubt("error", str(error))


@dataclass(frozen=True)
class Findings:
    noun: str  # "rule" or "EPPF"
    description: Line
    where: Expression
    parameters: tuple[str, ...]
    free_parameters: tuple[str, ...]
    solvable: bool  # whether `solve` takes this kind of model
    tolerance: float | None = None
    counterexample: Counterexample | None = None
    proof: Proof | None = None
    example: Point = field(default_factory=dict)  # one value of the parameters that is in range
    degeneracy: str | None = None
    doubts: tuple[Doubt, ...] = ()
    remarks: tuple[str, ...] = ()
    family: str | None = None
    family_where: Expression = EVERYWHERE  # the part of the range in which it has that name
