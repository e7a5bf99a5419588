"""Comparisons between independent exponential times.

Of a set S of times with the rates w, time i comes first with probability w_i / Σ_S w, and the rest
then race afresh. So the chance of a partial order is

    P(order) = Σ w_i / Σ_S w · P(order without i), over the i that the order lets come first,

where S holds the times that the order mentions. A comparison forks on the two ways to extend it.
"""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

from flint import fmpq

from ...arithmetic.values import ONE, ZERO
from .tree import ChoiceTree, Fork

DEPENDENT = "Two continuous draws are compared, and used in a way that cannot be followed."
_MOST_RUNNERS = 10  # the least of so many takes 512 branches to find
Runner = tuple[object, float, bool]  # a draw, with the `offset` and `mirrored` of its time
Order = frozenset[tuple[Runner, Runner]]  # in each pair the first time is the lesser


class RaceTime(NamedTuple):
    """A value written as f(T), for a monotone f and the time T = exp(offset) * E."""

    f: tuple[object, ...]  # ("log", p) is p log T, and ("power", p, sign, c) is sign * T^p + c
    rising: bool
    offset: float
    mirrored: bool  # whether E is -log(1 - U) rather than -log U


class Races:
    """What one run has learnt about the order of its draws."""

    def __init__(self, tree: ChoiceTree) -> None:
        self._tree = tree
        self._known: dict[object, tuple[Runner, Order]] = {}
        self._chance, self._fork = cache(self._sum_over_leaders), cache(self._new_fork)
        self._rate = cache(lambda log: tree.rounding.exact(math.exp(log)))

    def start(self) -> None:
        """Begin a run."""
        self._known.clear()

    def is_first(self, a: object, s: RaceTime, b: object, t: RaceTime) -> bool:
        """Say whether the time s of the draw a is less than the time t of the draw b."""
        x, y, order = (a, s.offset, s.mirrored), (b, t.offset, t.mirrored), Order()
        for runner in x, y:
            before, known = self._known.get(runner[0], (runner, order))
            if before != runner:
                self._tree.refuse(DEPENDENT)
            order = order | known if order else known
        _, first, learnt = self._tree.choose(self._fork(order, x, y))
        self._known.update(learnt)
        return first

    def _new_fork(self, order: Order, x: Runner, y: Runner) -> Fork:
        """Fork on whether x comes before y, given the order. Each answer holds what is learnt."""
        runners, orders = {x, y}.union(*order), (order | {(x, y)}, order | {(y, x)})
        if len(runners) > _MOST_RUNNERS:
            self._tree.refuse(f"More than {_MOST_RUNNERS} continuous draws are compared at once.")
        learnt = [{runner[0]: (runner, new) for runner in runners} for new in orders]
        answers = list(zip(("first place", "second place"), (True, False), learnt))
        fork = self._tree.fork("a compared draw", [*map(self._chance, orders)])
        fork.answers = [answers[i] for i in fork.answers]
        fork.draw = fork
        return fork

    def _sum_over_leaders(self, order: Order) -> fmpq:
        """Give P(order). The rate of a time exp(offset) E is in proportion to exp(-offset)."""
        if not order:
            return ONE
        least = min(offset for pair in order for _, offset, _ in pair)
        rates = {x: self._rate(least - x[1]) for x in set().union(*order)}
        leaders = rates.keys() - {later for _, later in order}
        terms = (rates[x] * self._chance(Order(p for p in order if x not in p)) for x in leaders)
        return sum(terms, ZERO) / sum(rates.values())

    def witnesses(self) -> dict[object, tuple[float, bool]]:
        """Give each draw an E <= 1, and its `mirrored`. Each time is twice any that it follows."""

        @cache
        def log_e(y: Runner) -> float:
            before = (log_e(x) + x[1] for x, later in self._known[y[0]][1] if later == y)
            return max(max(before, default=-math.inf) + math.log(2) - y[1], 0.0)

        runners = [runner for runner, _ in self._known.values()]
        last = max(map(log_e, runners), default=0)
        return {x[0]: (math.exp(log_e(x) - last), x[2]) for x in runners}
