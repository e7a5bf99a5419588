"""Two rules have one law if their weights are proportional at each state that they reach."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from ...arithmetic.conditions import Condition, both, nonzero, zero
from ...arithmetic.substitution import Point
from ...candidates.candidate import Candidate
from ...candidates.generic import N_I, N
from ...certificates.certificate import ByTheorem, Theorem
from ...display.report import Row
from ...display.sentences import prose
from .obligations import GenericRule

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
    other_a, other_b = (x.rule.old_weight.at(a.state, N_I)[0] for x in (a, b))
    ways = [
        (nonzero(a.old * b.new - b.old * a.new), False, True),
        (nonzero(a.old * other_b - b.old * other_a), True, True),
        *(
            (x.condition, False, False)
            for y in (a, b)
            for x in y.form_obligations
            if x.kind == "form"
        ),
    ]
    bounds = [a.states.least_n(way, known, horizon, *kind) for way, *kind in ways]
    least, hints = min(bounds), []
    for bound, (way, *kind) in zip(bounds, ways):
        if bound == least < inf:
            region = a.states.region(both(way, zero(N - int(least))), *kind)
            hints.append(region.guess(region.condition) or {})
    rows = [
        Row(label, prose("block $j$ weighs {}, and a new block {}", x.rule.old, x.rule.new))
        for label, x in (("In one", a), ("In the other", b))
    ]
    return Proportion(least + 1, hints, ByTheorem(PROPORTIONAL, rows))
