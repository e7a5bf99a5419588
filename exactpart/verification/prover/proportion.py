"""Two rules have one law if their weights are proportional at each state that they reach.

The test is made at a generic state: n items in k blocks, two of which have the sizes n_j and n_i,
all as symbols. Let the rules give those two blocks and a new one the weights (a_j, a_i, a_new) and
(b_j, b_i, b_new). They are proportional if the minors a_j b_new - b_j a_new and a_j b_i - b_j a_i
are 0 for every choice of blocks. The solver bounds from below the number of items at which one of
the minors is not. That both rules give probabilities is for the caller to show.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...arithmetic.conditions import Condition, nonzero, zero
from ...arithmetic.substitution import Point
from ...arithmetic.values import Value
from ...candidates.candidate import Candidate
from ...candidates.generic import N_I, N_J, GenericState, N
from ...candidates.rules import FormulaRule
from ...certificates.certificate import ByTheorem, Theorem
from ...display.report import Row
from ...display.sentences import prose
from .obligations import GenericRule
from .states import Obligation

PROPORTIONAL = Theorem(
    "their weights",
    "If two rules give probabilities, and their weights are proportional at each state that one "
    "of them reaches, then they have one law for every $n$. An EPPF's weights are $p(c + j)/p(c)$.",
    "By induction on $n$, they reach the same states and take each step with the same probability.",
)


class Proportion(NamedTuple):
    """The laws of fewer than n items are equal, if both are laws. `hints` are states of n - 1."""

    n: float
    hints: Sequence[Point]
    certificate: ByTheorem


def proportion(
    first: Candidate,
    second: Candidate,
    given: Condition,
    exchangeable: bool,
    known: int,
    horizon: float,
) -> Proportion:
    """Go on from `known` items. `exchangeable` says that the first is, as far as the horizon."""
    a = GenericRule(first, given, exchangeable)
    b = GenericRule(second, given, exchangeable=False, state=a.state)
    with_new, with_other = minors(*(generic_weights(x.rule, a.state) for x in (a, b)))
    flaws = [
        Obligation("difference", nonzero(with_new)),
        Obligation("difference", nonzero(with_other), two_blocks=True),
        *a.irregularities,
        *b.irregularities,
    ]
    n, suspects = a.states.least_n(flaws, known, horizon)
    regions = (a.states.region(flaw, zero(N + 1 - int(n))) for flaw in suspects)
    hints = [region.guess(region.condition) or {} for region in regions]
    rows = [
        Row(label, prose("block $j$ weighs {}, and a new block {}", x.rule.old, x.rule.new))
        for label, x in (("In one", a), ("In the other", b))
    ]
    return Proportion(n, hints, ByTheorem(PROPORTIONAL, rows))


def generic_weights(rule: FormulaRule, state: GenericState) -> list[Value]:
    """Give the weights of block j, of block i and of a new block."""
    old = (rule.old_weight.at(state, size)[0] for size in (N_J, N_I))
    return [*old, rule.new_weight.at(state)[0]]


def minors(first: list[Value], second: list[Value]) -> list[Value]:
    """Give the two minors of such weights: with the new block, and with block i."""
    return [first[0] * second[seat] - second[0] * first[seat] for seat in (2, 1)]
