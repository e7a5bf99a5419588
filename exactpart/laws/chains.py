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
from functools import cached_property, partial
from math import inf, isqrt
from typing import Any, ClassVar, TypeAlias

from flint import fmpq, fmpz

from ..arithmetic.lifts import Lift, Mass, exactly
from ..arithmetic.sizes import allow_sum, bytes_of, require_memory
from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, parameters_of, total
from ..candidates.candidate import Candidate
from ..candidates.rules import Weights
from ..candidates.structure import LinearRule
from ..combinatorics import Composition, SetPartition, grow, shape_of
from ..errors import LimitError
from .masses import Computed, Masses
from .request import (
    ROW_BYTES,
    WITH_DIGITS,
    Request,
    about,
    count_compositions,
    count_set_partitions,
    count_shapes,
    in_decimals,
)
from .tree import Seats, branches

Level: TypeAlias = dict[Any, Mass]  # by state
Moves: TypeAlias = tuple[Iterable[tuple[Any, Value]], Value]  # children with weights; the total

MAX_STATES, MAX_EXACT_STATES = 2_100_000, 220_000
_FEW_STATES = 3_000
_MAX_DIGITS_BELOW = 10_000_000  # in the denominators of one level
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
    def step(self, level: Level, seated: int, lift: Lift) -> tuple[Level, Value]:
        """Seat one more item. The new masses may be too large by a factor, which is given too."""

    def outcome(self, state: Any) -> Any:
        return state

    def run(self, lift: Lift, budget: float = inf, room: float = inf) -> Level:
        level, scale = {self.start: lift(ONE)}, ONE
        for seated in range(1, self.n):
            if (budget := budget - len(level)) < 0:
                raise _OutOfBudget
            if room == budget == inf:  # no limit holds it back, and a state has a dozen children
                masses = level.values() if lift is exactly else ()
                require_memory(12 * sum(map(bytes_of, masses)) + 2 * len(level) * ROW_BYTES)
            level, factor = self.step(level, seated, lift)
            scale *= factor
            if lift is exactly:
                _require_room(level, seated + 1, room)
        gathered = defaultdict(list)
        for state, mass in level.items():
            gathered[self.outcome(state)].append(mass)
        outcomes = sorted(gathered, reverse=self.descending)
        return {x: _sum(gathered[x]) / lift(scale) for x in outcomes}


class Branching(Chain):
    @abstractmethod
    def moves(self, state: Any, seated: int) -> Moves: ...

    def step(self, level: Level, seated: int, lift: Lift) -> tuple[Level, Value]:
        """Most rules have one total for a whole level, and it is taken out as the factor.

        Exact masses then stay polynomials, and adding them takes no gcd.
        """
        flows, factor = defaultdict(list), None if lift is exactly else ONE
        for state, mass in level.items():
            children, whole = self.moves(state, seated)
            if whole != 0:
                factor = whole if factor is None else factor
                share = mass if whole == factor else mass * lift(factor / whole)
                for child, weight in children:
                    if weight != 0:
                        flows[child].append(share * lift(weight))
        return {child: _sum(terms) for child, terms in flows.items()}, factor or ONE


class _OutOfBudget(Exception):
    pass


def _require_room(level: Level, items: int, room: float) -> None:
    """Without exchangeability, the paths to a state have unlike denominators, which multiply."""
    symbolic = [x for x in level.values() if isinstance(x, Symbolic)]
    digits = sum(len(x.denominator) * int(x.denominator.total_degree()) for x in symbolic)
    if digits > room:
        raise LimitError(
            f"At n = {items} the exact law has denominators of about {about(digits)} digits, and "
            f"the limit is {about(room)}. Instead {in_decimals(parameters_of(*symbolic))}, or "
            "lift the limit with --no-limit (limit=False)."
        )


def _sum(terms: list[Mass]) -> Mass:
    if Symbolic not in map(type, terms):
        return sum(terms[1:], terms[0])
    if not all(getattr(x, "is_polynomial", True) for x in terms):
        try:
            allow_sum(terms)
        except LimitError as error:
            raise LimitError(f"{error} Instead {in_decimals(parameters_of(*terms))}.") from None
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

    def _chances(self, seated: int, k: int) -> tuple[Value, Value]:
        """Give the chances of joining and of opening. They often depend on only one of n and k."""
        reads_n, reads_k = self._reads
        key = seated * reads_n, k * reads_k
        if key in self._known:
            return self._known[key]
        try:
            old, new = self.rule.weights(seated, k)
            opening = new / (old + new)
        except (Undefined, ZeroDivisionError):
            return ZERO, ZERO
        chances = 1 - opening, opening
        if not (reads_n and reads_k):
            self._known[key] = chances
        return chances

    @cached_property
    def _reads(self) -> list[bool]:
        return [name in parameters_of(self.rule.opening) for name in "nk"]

    @cached_property
    def _known(self) -> dict[tuple[int, int], tuple[Value, Value]]:
        return {}

    def step(self, level: Level, seated: int, lift: Lift) -> tuple[Level, Value]:
        """Rational steps are put over their common denominator, so that masses are integers."""
        steps = [self._chances(seated, k) for k in level]
        factor = fmpz(1)
        if lift is exactly:
            for join, _ in steps:
                factor = factor if isinstance(join, Symbolic) else factor.lcm(join.q)
            steps = [(join * factor, opening * factor) for join, opening in steps]
        below: Level = {}
        for (k, mass), (join, opening) in zip(level.items(), steps):
            if join != 0:
                stays = mass * lift(join)
                below[k] = _sum([below[k], stays]) if k in below else stays
            if opening != 0:
                below[k + 1] = mass * lift(opening)
        return below, fmpq(factor)


@dataclass(frozen=True)
class OverSizes(Branching):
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

    @cached_property
    def seats(self) -> Seats:
        return Seats(self.rule)

    def moves(self, state: Composition, seated: int) -> Moves:
        weights, whole, _ = self.seats(state)
        if self.by_shape:
            children = [(x, weights[j] * m if m > 1 else weights[j]) for x, j, m in branches(state)]
        else:
            children = [(grow(state, j), weight) for j, weight in enumerate(weights)]
        if self.k:
            waiting = self.n - seated - 1
            children = [(c, w) for c, w in children if 0 <= self.k - len(c) <= waiting]
        return children, whole

    def outcome(self, state: Composition) -> Any:
        return state if self.ordered else shape_of(state)


@dataclass(frozen=True)
class OverPartitions(Branching):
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


def pushed(request: Request, chain: Chain, advice: str) -> Masses:
    """Give the law of a chain, if the limits allow."""
    (states, what), most = chain.size, chain.most_states
    if request.exact and not isinstance(chain, OverPartitions):  # there nothing is added up
        advice = WITH_DIGITS if states <= most else advice
        most = MAX_EXACT_STATES
    if request.limit and states > most:
        try:
            chain.run(any_weight, min(_LONG_SHOT, 200 * _LONG_SHOT // chain.n))
        except _OutOfBudget:
            size = f"there may be {about(states)} {what}, and the limit is {about(most)}"
            raise request.refusal(size, advice) from None
    small = request.exact or states <= _FEW_STATES
    return Computed(
        partial(chain.run, room=_MAX_DIGITS_BELOW if request.limit else inf), request.exact, small
    )


def any_weight(x: Value) -> float:
    """Stand in for a weight, when all that matters is which states are reached."""
    return 1.0
