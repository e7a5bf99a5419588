"""A proof for all n, as data. Text, LaTeX, JSON and Coq are written from it.

A rule in formulas, or an EPPF in product form, is proved `ByLemma8`. Anything else is proved
`ByTheorem`: it states a theorem, the premises that were checked, and the proofs of its parts.

>>> from ..display.report import Row
>>> from ..display.sentences import prose
>>> from .proof import Proof
>>> ALONE = Theorem("singletons", "If $p(1, …, 1) = 1$, then $p$ is exchangeable and consistent.")
>>> proof = Proof(lambda: ByTheorem(ALONE, [Row("Mass", prose("$p(1, …, 1) = ${}", 1))]), ())
>>> proof.to_dict()["steps"][1]
'Mass p(1, …, 1) = 1'
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ..arithmetic.substitution import Point
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.rules import FormulaRule
from ..display.report import Row
from ..errors import UndecidedError
from ..formulas.expression import Expression, Name
from .evidence.steps import NoEvidence

if TYPE_CHECKING:
    from .evidence.search import Evidence


class Theorem(NamedTuple):
    """A result as a referee needs it. The last three are read by `prose`: $...$ is mathematics."""

    name: str  # as in "coagulation"
    statement: str  # with its hypotheses, and with every symbol defined
    reason: str = ""  # why it is true, in a sentence or two
    source: str = ""  # as in "Kingman (1978)"


SAME_LAW = Theorem(
    "the model that it equals", "A model with the law of an exchangeable one is exchangeable."
)


class ProvedPart(NamedTuple):
    candidate: Candidate
    certificate: Certificate


@dataclass(frozen=True)
class ByTheorem:
    theorem: Theorem
    premises: Sequence[Row] = ()  # what was checked, such as that some weights sum to 1
    parts: Sequence[ProvedPart] = ()  # each is exchangeable and consistent, by its own certificate


class BalanceEquation(NamedTuple):
    """An equation of balance. If its sides are written alike, it holds at every state."""

    left: Expression
    right: Expression


@dataclass(frozen=True)
class ByLemma8:
    """The lemma's conditions at a state of n items in k blocks, two of sizes n_j and n_i."""

    candidate: Candidate
    rule: FormulaRule  # the candidate itself, or an EPPF's ratios p(c + j)/p(c)
    old: Expression
    new: Expression
    total: Expression
    sums: Sequence[tuple[Name, Expression]]  # the sums and products over the blocks, by name
    identities: tuple[
        BalanceEquation, BalanceEquation
    ]  # an old block and a new one, then two old ones
    signs: Sequence[Expression]  # what must hold at each reachable state, beside total > 0
    signs_hold_everywhere: bool  # at the states that are never reached, too
    example: Point = field(default_factory=dict)  # of free parameters: it is valid for every n

    @cached_property
    def point(self) -> Point:
        """One value of the parameters that is in range, if one can be found."""
        with suppress(UndecidedError):
            names = self.candidate.parameters
            return self.example or self.candidate.region().point(names=names) or {}
        return {}

    @cached_property
    def evidence(self) -> Evidence | NoEvidence:
        """Each sign and invariant, step by step from the formulas as typed; or why not."""
        from .evidence.search import evidence_for

        typed = self.candidate if isinstance(self.candidate, FormulaEppf) else self.rule
        try:
            return evidence_for(typed)
        except NoEvidence as reason:
            return NoEvidence(*reason.args)

    @cached_property
    def readable_evidence(self) -> Evidence | None:
        """A reader can also start from the simplified weights, and knows that log 3 > 0."""
        from .evidence.search import evidence_with_constants

        if not isinstance(self.evidence, NoEvidence):
            return self.evidence
        with suppress(NoEvidence):
            if not self.sums:
                simplified = replace(self.rule, old=self.old, new=self.new)
                return evidence_with_constants(simplified, bool(self.candidate.free_parameters))
        return None


Certificate: TypeAlias = ByLemma8 | ByTheorem


def is_built(proof: Certificate) -> bool:
    """Say whether its theorem, premises and parts are the model's whole definition."""
    return isinstance(proof, ByTheorem) and bool(proof.parts) and proof.theorem != SAME_LAW
