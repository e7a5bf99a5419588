"""Mass on its way down the tree: each state shares out what it has among its children.

Nothing here judges a candidate. A rule is taken to give probabilities wherever it goes, and an
EPPF to be exchangeable and consistent.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, as_fraction, rational
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule, Weights
from ..combinatorics import Composition, Shape, grow, shape_of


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


def branches(shape: Shape) -> Iterator[tuple[Shape, int, int]]:
    """Give each shape one item larger, the first seat that leads to it, and how many seats do.

    >>> list(branches((2, 1, 1)))
    [((3, 1, 1), 0, 1), ((2, 2, 1), 1, 2), ((2, 1, 1, 1), 3, 1)]
    """
    j, k, sizes = 0, len(shape), list(shape)
    while j < k:
        seats = shape.count(size := shape[j])
        sizes[j] = size + 1
        yield tuple(sizes), j, seats
        sizes[j] = size
        j += seats
    yield (*shape, 1), j, 1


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
