"""Enclose a weighted average and its derivative, and so the mean of K_n under any rule.

The weights are exact values in one parameter, which an `OpenBox` lets run over a span. What they
average is known only to lie in `Interval`s.

Let M(c) be the mean of K_n, the number of blocks among n items, given that the first items form
the state c. For a state of n items it is the number of its blocks. For an earlier one it is the
average of M over c's children, with the rule's weights. So E[K_n], which is M of one item, is
enclosed by going backwards through the states, and so is its derivative.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import arb

from ...arithmetic.conditions import Condition
from ...arithmetic.values import (
    ONE,
    Value,
)
from ...combinatorics import (
    Composition,
)
from ..enclosing.intervals import AT_ZERO, NONNEGATIVE, NONPOSITIVE, Interval, average
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox

# A weight, and the number of terms that have it.
Repeated: TypeAlias = tuple[Value, int]
# A child of a state, the weight of a seat that leads to it, and the number of such seats.
Edge: TypeAlias = tuple[Composition, Value, int]


class Step(NamedTuple):
    """The children of a state, and the condition that their weights give probabilities."""

    children: list[Edge]
    is_law: Condition


class Weighted:
    """Weights that are at least 0. They are divided by the largest, so that they stay finite."""

    def __init__(self, box: OpenBox, weights: list[Repeated]) -> None:
        unit = max((w for w, _ in weights if box.signs(w) == {1}), key=box.size, default=ONE)
        self.box = box
        self.ratios = [_scaled(w, m, unit) for w, m in weights]
        self.shares = [box.enclose(x) & NONNEGATIVE for x in self.ratios]

    def mean(self, values: list[Interval]) -> Interval:
        """Enclose V = Σ w v/Σ w."""
        return average(self.shares, values)

    def slope(self, slopes: list[Interval], gains: list[Interval]) -> Interval | None:
        """Enclose V' = Σ (w v' + w' (v - V))/Σ w, given each slope v' and each gain v - V."""
        shift = AT_ZERO
        for ratio, gain in zip(self.ratios, gains):
            if (slope := self.box.slope(ratio)) is None:
                return None
            if slope is not AT_ZERO:
                shift += slope * gain
        return self.mean(slopes) + shift * sum(self.shares, AT_ZERO) ** -1


@lru_cache(maxsize=1 << 16)
def _scaled(weight: Value, times: int, unit: Value) -> Value:
    """Each box meets the same quotients again, and they cost a gcd each."""
    return weight * times / unit


def bounds_of_chain(
    box: OpenBox,
    n: int,
    step: Callable[[Composition, int, bool], Step],
    by_count: bool,
    room: float,
) -> Bounds | None:
    """Bound E[K_n] under a rule, or give None if it has no law anywhere in the box.

    `step(state, items, by_count)` gives a state's children. A state is the block sizes or, if
    `by_count`, just (k,) for k blocks. After `room` states it gives up, with the trivial bounds.
    """
    start: Composition = (1,)
    # Go down to the states that may be reached, and note for each whether it surely is.
    level = {start: True}
    levels: list[dict[Composition, list[Edge]]] = []
    is_whole = True  # whether there is a law throughout the box
    for seated in range(1, n):
        below, edges = dict[Composition, bool](), {}
        for state, is_reached in level.items():
            if (room := room - 1) < 0:
                return Bounds(Interval(arb(1), arb(n)))
            children, condition = step(state, seated, by_count)
            is_law = box.holds(condition)
            if is_law is False and is_reached:
                return None
            is_whole = is_whole and is_law is True
            edges[state] = [x for x in children if is_law is not False and 1 in box.signs(x[1])]
            for child, w, _ in edges[state]:
                below[child] = below.get(child) or (is_reached and box.signs(w) == {1})
        level = below
        levels.append(edges)

    # Average back up. A state that leads to no law of n items has no mean, and is left out.
    means = [{x: Interval.of(x[0] if by_count else len(x)) for x in level}]
    for edges in reversed(levels):
        later, own = means[0], {}
        for state, children in edges.items():
            if kept := [(w, m) for child, w, m in children if child in later]:
                values = [later[child] for child, _, _ in children if child in later]
                own[state] = Weighted(box, kept).mean(values)
        means.insert(0, own)

    def slope() -> Interval | None:
        slopes = dict.fromkeys(level, AT_ZERO)
        for edges, own, later in reversed(list(zip(levels, means, means[1:]))):
            below, slopes = slopes, {}
            for state, children in edges.items():
                gains = []
                for child, _, _ in children:
                    gain = later[child] - own[state]
                    if by_count:  # one block more now is no fewer in the end
                        gain &= NONNEGATIVE if child > state else NONPOSITIVE
                    gains.append(gain)
                weighted = Weighted(box, [(w, m) for _, w, m in children])
                if not (found := weighted.slope([below[x] for x, _, _ in children], gains)):
                    return None
                slopes[state] = found
        return slopes[start]

    return Bounds(means[0][start], lambda: slope() if is_whole else None) if means[0] else None
