"""A proof for all n, as data. Text, LaTeX, JSON and Coq are written from it.

A rule in formulas, or an EPPF in product form, is proved `ByLemma8`. Anything else is proved
`ByTheorem`: it states a theorem, the premises that were checked, and the proofs of its parts.

>>> from ..display.report import Row, prose
>>> from .proof import Proof
>>> ALONE = Theorem("singletons", "If $p(1, …, 1) = 1$, then $p$ is exchangeable and consistent.")
>>> Proof(lambda: ByTheorem(ALONE, [Row("Mass", prose("$p(1, …, 1) = ${}", 1))]))
Proof for all n, by singletons.
<BLANKLINE>
  Theorem   If p(1, …, 1) = 1, then p is exchangeable and consistent.
  Mass      p(1, …, 1) = 1
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..candidates.candidate import Candidate
from ..candidates.rules import FormulaRule
from ..display.report import Row
from ..formulas.expression import Expression, Name


class Theorem(NamedTuple):
    """A result as a referee needs it. The last three are read by `prose`: $...$ is mathematics."""

    name: str  # as in "Proof for all n, by ..."
    statement: str  # with its hypotheses, and with every symbol defined
    reason: str = ""  # why it is true, in a sentence or two
    source: str = ""  # as in "Kingman (1978)"


SAME_LAW = Theorem(
    "the model that it equals", "A model with the law of an exchangeable one is exchangeable."
)


class Part(NamedTuple):
    candidate: Candidate
    certificate: Certificate


@dataclass(frozen=True)
class ByTheorem:
    theorem: Theorem
    premises: Sequence[Row] = ()  # what was checked, such as that some weights sum to 1
    parts: Sequence[Part] = ()  # each is exchangeable and consistent, by its own certificate


class Identity(NamedTuple):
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
    identities: tuple[Identity, Identity]  # an old block and a new one, then two old ones
    signs: Sequence[Expression]  # what must hold at each reachable state, beside total > 0
    signs_hold_everywhere: bool  # at the states that are never reached, too


Certificate: TypeAlias = ByLemma8 | ByTheorem
