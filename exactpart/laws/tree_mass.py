"""Mass on its way down the tree: each state shares out what it has among its children.

Nothing here judges a candidate. A rule is taken to give probabilities wherever it goes, and an
EPPF to be exchangeable and consistent.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, as_fraction, rational
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule, Weights
from ..combinatorics import Composition, Shape, grow


class Seats:
    """The next item's weights at a state. For an EPPF they are the p(c + j), out of p(c)."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate: Any = candidate
        self._eppf: dict[Shape, Value] = {}

    def __call__(self, sizes: Composition) -> Weights:
        try:
            weights = self._weights(sizes)
        except Undefined:  # so no parameter value in range reaches this state
            return no_seats(sizes)
        if weights.total == 0:
            return no_seats(sizes)
        if self.candidate.tolerance:
            return Weights([_rounded(p) for p in weights.probabilities], ONE)
        return weights

    def _weights(self, sizes: Composition) -> Weights:
        if isinstance(self.candidate, Rule):
            return self.candidate.weights(sizes)
        return Weights([self._p(grow(sizes, j)) for j in range(len(sizes) + 1)], self._p(sizes))

    def _p(self, sizes: Composition) -> Value:
        shape = shape_of(sizes)
        if shape not in self._eppf:
            self._eppf[shape] = self.candidate.value(shape)[0]
        return self._eppf[shape]


def no_seats(sizes: Composition) -> Weights:
    """Below a state of probability 0 every step has probability 0, and no rule is asked."""
    return Weights([ZERO] * (len(sizes) + 1), ONE)


def _rounded(p: Value) -> Value:
    """A quotient of floats is rounded to a float, or the sums' denominators would explode."""
    return p if isinstance(p, Symbolic) else rational(max(float(as_fraction(p)), 0.0))


def shape_of(sizes: Composition) -> Shape:
    return tuple(sorted(sizes, reverse=True))


def branches(shape: Shape) -> Iterator[tuple[Shape, int, int]]:
    """Give each shape one item larger, the first seat that leads to it, and how many seats do.

    >>> list(branches((2, 1, 1)))
    [((3, 1, 1), 0, 1), ((2, 2, 1), 1, 2), ((2, 1, 1, 1), 3, 1)]
    """
    j = 0
    while j < len(shape):
        seats = shape.count(shape[j])
        yield grow(shape, j), j, seats
        j += seats
    yield (*shape, 1), j, 1


class Level(NamedTuple):
    """One level of the merged tree. A shape that is never reached may be left out."""

    mass: dict[Shape, Value]
    steps: dict[Shape, dict[Shape, Value]]  # that lead here: P(child | parent), by parent


def levels_by_shape(seats: Seats, n: int) -> Iterator[Level]:
    """Push the mass over shapes, for seats that ignore the order of the blocks."""
    level = Level({(1,): ONE}, {})
    yield level
    for _ in range(1, n):
        above, level = level.mass, Level({}, {})
        for shape, mass in above.items():
            weights, total, _ = seats(shape)
            steps = level.steps[shape] = {}
            for child, j, m in branches(shape):
                if weights[j] != 0:
                    step = steps[child] = weights[j] * m / total
                    level.mass[child] = level.mass.get(child, ZERO) + mass * step
        yield level


def levels_by_composition(seats: Seats, n: int) -> Iterator[Level]:
    """Push the mass over compositions, and add it up by shape.

    A step's probability is then the mass that flows along it, out of its parent shape's.
    """
    states: dict[Composition, Value] = {(1,): ONE}
    level = Level(states, {})
    yield level
    for _ in range(1, n):
        below: dict[Composition, Value] = defaultdict(int)
        flows: dict[Shape, dict[Shape, Value]] = defaultdict(lambda: defaultdict(int))
        for sizes, mass in states.items():
            weights, total, _ = seats(sizes)
            share, leaving = mass / total, flows[shape_of(sizes)]
            for j, weight in enumerate(weights):
                if weight != 0:
                    child, flow = grow(sizes, j), share * weight
                    below[child] += flow
                    leaving[shape_of(child)] += flow
        states, above, level = below, level.mass, Level({}, {})
        for shape, leaving in flows.items():
            if above[shape] != 0:
                level.steps[shape] = {child: x / above[shape] for child, x in leaving.items()}
            for child, flow in leaving.items():
                level.mass[child] = level.mass.get(child, ZERO) + flow
        yield level


class Subtree:
    """What the set partitions with the same sizes and the same probability have below them."""

    def __init__(self, sizes: Composition, mass: Value) -> None:
        self.sizes, self.mass = sizes, mass
        self.children: list[tuple[Value, Subtree]] = []  # with the step to each


def subtrees(seats: Seats, n: int) -> list[list[Subtree]]:
    """Give each level's distinct subtrees. If the law is exchangeable, a composition has one."""
    levels = [[Subtree((1,), ONE)]]
    for _ in range(1, n):
        steps: dict[Composition, list[Value]] = {}
        below: dict[tuple[Composition, Value], Subtree] = {}
        for parent in levels[-1]:
            sizes, reached = parent.sizes, parent.mass != 0
            if reached and sizes not in steps:
                steps[sizes] = seats(sizes).probabilities
            for j, step in enumerate(steps[sizes] if reached else no_seats(sizes).values):
                key = grow(sizes, j), parent.mass * step
                parent.children.append((step, below.setdefault(key, Subtree(*key))))
        levels.append(list(below.values()))
    return levels
