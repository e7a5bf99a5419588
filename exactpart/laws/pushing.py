"""The law of a seating rule, exchangeable or not: push the mass forward, one item at a time.

A state is as little as the rule needs to know: the number of blocks, the shape, the composition or
the whole set partition. Nothing here judges the rule. It is taken to give probabilities wherever
it goes, so a state at which it is undefined is one that no parameter value in range reaches.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf, isqrt
from typing import Any, ClassVar, TypeAlias

from flint import fmpq, fmpz

from ..arithmetic.sizes import allow_sum
from ..arithmetic.values import ONE, Symbolic, Undefined, Value, total
from ..candidates.candidate import Candidate
from ..candidates.gibbs import LinearRule
from ..candidates.rules import Weights
from ..combinatorics import Composition, SetPartition, grow
from ..errors import LimitError
from .masses import Computed, Lift, Mass, Masses, exactly
from .question import (
    WITH_DIGITS,
    Question,
    about,
    count_compositions,
    count_set_partitions,
    count_shapes,
)
from .tree_mass import Seats, branches, shape_of

Moves: TypeAlias = tuple[Iterable[tuple[Any, Value]], Value]  # children with weights; the total

MAX_STATES, MAX_EXACT_STATES = 2_100_000, 220_000
_FEW_STATES = 3_000
_LONG_SHOT = 20_000  # states to try when too many are possible, since a rule may reach few of them


@dataclass(frozen=True)
class Chain(ABC):
    """A Markov chain that seats n items."""

    n: int
    most_states = MAX_STATES
    start: ClassVar[Any] = (1,)
    descending = False  # the order in which the outcomes are listed

    @property
    @abstractmethod
    def size(self) -> tuple[int, str]:
        """About how many states it may visit, and what they are."""

    @abstractmethod
    def moves(self, state: Any, seated: int) -> Moves: ...

    def outcome(self, state: Any) -> Any:
        return state

    def common_denominator(self, states: Iterable[Any], seated: int) -> Value:
        """Give a number to scale a level's exact masses by, so that adding them takes no gcd."""
        return ONE

    def run(self, lift: Lift, budget: float = inf) -> dict[Any, Mass]:
        level, scale = {self.start: lift(ONE)}, lift(ONE)
        for seated in range(1, self.n):
            if (budget := budget - len(level)) < 0:
                raise _OutOfBudget
            if lift is exactly and (factor := self.common_denominator(level, seated)) != 1:
                level, scale = {x: mass * factor for x, mass in level.items()}, scale * factor
            flows = defaultdict(list)
            for state, mass in level.items():
                children, whole = self.moves(state, seated)
                if whole != 0:
                    share = mass / lift(whole)
                    for child, weight in children:
                        if weight != 0:
                            flows[child].append(share * lift(weight))
            level = {child: _sum(terms) for child, terms in flows.items()}
        gathered = defaultdict(list)
        for state, mass in level.items():
            gathered[self.outcome(state)].append(mass)
        return {x: _sum(gathered[x]) / scale for x in sorted(gathered, reverse=self.descending)}


class _OutOfBudget(Exception):
    pass


def _sum(terms: list[Mass]) -> Mass:
    if len(terms) > 1 and any(isinstance(x, Symbolic) for x in terms):
        try:
            allow_sum(terms)
        except LimitError as error:
            raise LimitError(f"{error} Give each parameter a value and {WITH_DIGITS}.") from None
    return total(terms)


@dataclass(frozen=True)
class OverBlockCounts(Chain):
    """
    >>> uniform_process = LinearRule(0, ONE, ONE, ONE)
    >>> OverBlockCounts(3, uniform_process).run(exactly)
    {1: 1/4, 2: 7/12, 3: 1/6}
    """

    rule: LinearRule
    most_states = 6 * MAX_STATES  # each has only two children
    start = 1

    @property
    def size(self) -> tuple[int, str]:
        return self.n * (self.n - 1) // 2, "states (n, k)"

    def moves(self, state: int, seated: int) -> Moves:
        try:
            old, new = self.rule.weights(seated, state)
        except Undefined:
            return (), 0
        return ((state, old), (state + 1, new)), old + new

    def common_denominator(self, states: Iterable[int], seated: int) -> Value:
        common = fmpz(1)
        for state in states:
            children, whole = self.moves(state, seated)
            for _, weight in children:
                if whole != 0 and isinstance(step := weight / whole, fmpq):
                    common = common.lcm(step.q)
        return common


@dataclass(frozen=True)
class OverSizes(Chain):
    """Over shapes or over compositions, and if k is given only on the way to k blocks."""

    rule: Candidate
    by_shape: bool
    k: int | None = None
    ordered: bool = False  # whether the outcomes are the states themselves, or their shapes
    descending = True

    @property
    def size(self) -> tuple[int, str]:
        n = self.n
        if not self.by_shape:
            states = min(count_compositions(n + 1), n * count_compositions(n, self.k))
            return states, "compositions on the way"
        # The shapes of up to n items are about √n times as many as those of n.
        return count_shapes(n, self.k) * (n if self.k else isqrt(n)), "shapes on the way"

    def moves(self, state: Composition, seated: int) -> Moves:
        weights, whole, _ = Seats(self.rule)(state)
        if self.by_shape:
            children = [(child, weights[j] * m) for child, j, m in branches(state)]
        else:
            children = [(grow(state, j), weight) for j, weight in enumerate(weights)]
        if self.k:
            waiting = self.n - seated - 1
            children = [(c, w) for c, w in children if 0 <= self.k - len(c) <= waiting]
        return children, whole

    def outcome(self, state: Composition) -> Any:
        return state if self.ordered else shape_of(state)


@dataclass(frozen=True)
class OverPartitions(Chain):
    """A state is the items' labels, with the sizes that they make."""

    rule: Candidate
    start = ((0,), (1,))

    @property
    def size(self) -> tuple[int, str]:
        return count_set_partitions(self.n), "set partitions"

    @cached_property
    def _weights(self) -> dict[Composition, Weights]:
        return {}

    def moves(self, state: tuple[tuple[int, ...], Composition], seated: int) -> Moves:
        labels, sizes = state
        if sizes not in self._weights:
            self._weights[sizes] = Seats(self.rule)(sizes)
        weights, whole, _ = self._weights[sizes]
        return [(((*labels, j), grow(sizes, j)), w) for j, w in enumerate(weights)], whole

    def outcome(self, state: Any) -> Any:
        return SetPartition.from_canonical_labels(state[0])


def pushed(question: Question, chain: Chain, advice: str) -> Masses:
    """Give the law of a chain, if the limits allow."""
    (states, what), most = chain.size, chain.most_states
    if question.exact and not isinstance(chain, OverPartitions):  # there nothing is added up
        advice = WITH_DIGITS if states <= most else advice
        most = MAX_EXACT_STATES
    if question.limit and states > most:
        try:
            chain.run(any_weight, min(_LONG_SHOT, 200 * _LONG_SHOT // chain.n))
        except _OutOfBudget:
            size = f"there may be {about(states)} {what}, and the limit is {about(most)}"
            raise question.refusal(size, advice) from None
    small = question.exact or states <= _FEW_STATES
    return Computed(chain.run, question.exact, small)


def any_weight(x: Value) -> float:
    """Stand in for a weight, when all that matters is which states are reached."""
    return 1.0
