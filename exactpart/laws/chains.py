"""The law of a seating rule, exchangeable or not: push the mass forward, one item at a time.

A state is as little as the rule needs to know: the number of blocks, the shape, the composition or
the whole set partition. A composition lists the block sizes in the order in which the blocks
appear, and a shape lists them largest first. A *level* is the mass of each state of so many items.

A `Candidate` is a seating rule, or an EPPF p: the probability of a set partition with given sizes.
`Weights` holds a weight for each block and for a new one, and their total.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.

Nothing here judges the candidate: `Validity` shows, before any law is handed over, that it gives
probabilities wherever it goes. So a state at which the candidate itself gives none is one that no
parameter value in range reaches. That does not hold of a form that was derived from it, such as
its ratios or its linear weights. Where one of those has no value, the candidate is asked.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf, isqrt
from typing import Any, Generic, TypeAlias, TypeVar

from flint import arb, fmpq, fmpz

from ..arithmetic.enclosures import sign
from ..arithmetic.lifts import Mass, exactly
from ..arithmetic.sizes import allow_sum, bytes_of, require_memory
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    as_fraction,
    is_polynomial,
    parameters_of,
    rational,
    total,
)
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.rules import Rule, Weights
from ..candidates.structure import LinearRule, hook
from ..combinatorics import Composition, SetPartition, Shape, grow, in_order, shape_of
from ..combinatorics.sizes import children_of
from ..errors import LimitError
from ..progress import tracked
from .costs import (
    ROW_BYTES,
    about,
    count_compositions,
    count_growths,
    count_seatings,
    count_shapes,
    in_decimals,
)
from .masses import Field, Lifted

Labels: TypeAlias = tuple[int, ...]  # each item's block, counted from 0 in order of appearance
Seating: TypeAlias = tuple[Labels, Composition]
State = TypeVar("State", bound=Hashable)
Moves: TypeAlias = tuple[Iterable[tuple[State, Value]], Value]  # children with weights; the total

SeatsOf: TypeAlias = Callable[[Composition], Weights]  # the next item's weights at a state

MAX_STATES = 2_100_000  # the compositions of up to 21 items just fit
_ANY_WEIGHT = arb(1)


class Seats:
    """The next item's weights at a state. For an EPPF they are the p(c + j), out of p(c).

    `ratios` is a rule that has an EPPF's ratios, which are quicker to evaluate than p is.
    """

    def __init__(self, candidate: Candidate, ratios: Rule | None = None) -> None:
        self.candidate = candidate
        self._ratios = ratios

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
        with suppress(Undefined):
            if self._ratios and (weights := self._ratios.weights(sizes)).total != 0:
                return weights
        children = (shape_of(grow(sizes, j)) for j in range(len(sizes) + 1))
        return Weights(list(map(self._p, children)), self._p(shape_of(sizes)))

    @cached
    def _p(self, shape: Shape) -> Value:
        assert isinstance(self.candidate, Eppf)
        return self.candidate.value(shape)[0]


def no_seats(sizes: Composition) -> Weights:
    """Below a state of probability 0 every step has probability 0, and no rule is asked."""
    return Weights([ZERO] * (len(sizes) + 1), ONE)


def every_seat(sizes: Composition) -> Weights:
    """With these weights, a state's mass is the number of ways to reach it."""
    return Weights([ONE] * (len(sizes) + 1), ONE)


def _rounded(p: Value) -> Value:
    """A quotient of floats is rounded to a float, or the sums' denominators would explode."""
    return p if isinstance(p, Symbolic) else rational(max(float(as_fraction(p)), 0.0))


@dataclass(frozen=True)
class Chain(ABC, Generic[State]):
    """A Markov chain that seats items until there are n. The first fill blocks of sizes `given`."""

    n: int
    given: Composition = field(default=(1,), kw_only=True)
    most_states = MAX_STATES
    descending = False  # the order in which the outcomes are listed

    @property
    def to_come(self) -> int:
        return self.n - sum(self.given)

    @property
    def bulk(self) -> int:
        """How many states of a few items take the room of one of these."""
        return 1

    @property
    @abstractmethod
    def start(self) -> State:
        """The state of the given items."""

    @property
    @abstractmethod
    def size(self) -> tuple[int, str]:
        """About how many states it may visit, and what they are."""

    @abstractmethod
    def moves(self, state: State, seated: int) -> Moves[State]:
        """Give the states that the next item may lead to, with their weights and the total."""

    def outcome(self, state: State) -> Hashable:
        """Give what a state of n items counts as."""
        return state

    def run(self, lift: Lifted[Field], budget: float = inf, room: float = inf) -> dict[Any, Field]:
        """Give the mass of each outcome of n items.

        It may visit `budget` states, and the denominators of a level may have `room` digits.
        """
        level = {self.start: lift(ONE)}
        scale: Value = ONE  # by which the level's masses are too large
        for seated in tracked(range(sum(self.given), self.n), "Seating items", self.to_come):
            if (budget := budget - len(level)) < 0:
                raise OutOfBudget
            if room == budget == inf:  # no limit holds it back, and a state has a dozen children
                exact = sum(map(bytes_of, _values(level.values())))
                require_memory(12 * exact + len(level) * self.bulk * ROW_BYTES)
            level, factor = self.step(level, seated, lift)
            scale *= factor
            _require_room(level.values(), seated + 1, room)
        masses = self.gathered(level)
        return {x: masses[x] / lift(scale) for x in sorted(masses, reverse=self.descending)}

    def step(
        self, level: dict[State, Field], seated: int, lift: Lifted[Field]
    ) -> tuple[dict[State, Field], Value]:
        """Seat one more item. The new masses may be too large by a factor, which is given too."""
        return self.push(level, partial(self.moves, seated=seated), lift)

    @staticmethod
    def push(
        level: Mapping[State, Field], moves: Callable[[State], Moves[State]], lift: Lifted[Field]
    ) -> tuple[dict[State, Field], Value]:
        """Take one step of any chain. The first state's total weight is taken out as the factor.

        Most rules have one total for a whole level. Exact masses then stay polynomials, and adding
        them takes no gcd.
        """
        flows = defaultdict(list)
        factor: Value | None = None if lift is exactly else ONE
        for state, mass in level.items():
            children, whole = moves(state)
            if whole != 0:
                factor = whole if factor is None else factor
                share = mass if whole == factor else mass * lift(factor / whole)
                for child, weight in children:
                    if weight != 0:
                        flows[child].append(share * lift(weight))
        return {child: _sum(terms) for child, terms in flows.items()}, factor or ONE

    def gathered(self, level: dict[State, Field]) -> dict[Any, Field]:
        """Add up the masses of the states with each outcome."""
        terms = defaultdict(list)
        for state, mass in level.items():
            terms[self.outcome(state)].append(mass)
        return {outcome: _sum(masses) for outcome, masses in terms.items()}


class OutOfBudget(Exception):
    """A run would visit more states than its budget."""


def _require_room(masses: Iterable[Mass], items: int, room: float) -> None:
    """Without exchangeability, the paths to a state have unlike denominators, which multiply."""
    symbolic = [x for x in masses if isinstance(x, Symbolic)]
    # Each term of a denominator is taken to have about as many digits as the degree.
    digits = sum(len(x.denominator) * int(x.denominator.total_degree()) for x in symbolic)
    if digits > room:
        raise LimitError(
            f"At n = {items} the exact law has denominators of about {about(digits)} digits, and "
            f"the limit is {about(room)}. Instead {in_decimals(parameters_of(*symbolic))}, or "
            "lift the limit with --no-limit (limit=False)."
        )


def _values(masses: Iterable[Mass]) -> list[Value]:
    """Keep the masses that are exact."""
    return [x for x in masses if not isinstance(x, arb)]


def _sum(terms: list[Field]) -> Field:
    """Add up, unless the common denominator of rational functions would be past a limit."""
    if Symbolic not in map(type, terms):
        return sum(terms[1:], terms[0])
    values = _values(terms)
    if not all(map(is_polynomial, values)):
        try:
            allow_sum(values)
        except LimitError as error:
            raise LimitError(f"{error} Instead {in_decimals(parameters_of(*terms))}.") from None
    return total(terms[1:]) + terms[0]


@dataclass(frozen=True)
class OverBlockCounts(Chain[int]):
    """If a block's weight is linear in its size, the old blocks' total depends only on n and k.

    >>> uniform_process = LinearRule(0, ONE, ONE, ONE)
    >>> OverBlockCounts(3, uniform_process, every_seat).run(exactly)
    {1: 1/4, 2: 7/12, 3: 1/6}
    """

    rule: LinearRule
    seats: SeatsOf  # of the candidate whose linear form that is
    most_states = 6 * MAX_STATES  # each has only two children

    @property
    def start(self) -> int:
        return len(self.given)

    @property
    def size(self) -> tuple[int, str]:
        return self.to_come * (self.to_come + 1) // 2, "states (n, k)"

    def _chances(self, seated: int, k: int) -> tuple[Value, Value]:
        """Give the chances of joining and of opening, with `seated` items in k blocks."""
        reads_n, reads_k = self._reads
        key = (seated if reads_n else 0, k if reads_k else 0)
        if key in self._known:
            return self._known[key]
        try:
            old, new = self.rule.weights(seated, k)
            opening = new / (old + new)
        except (Undefined, ZeroDivisionError):  # ask the candidate, at some state with this n and k
            *joins, opening = self.seats(hook(seated, k).sizes).probabilities
            return total(joins), opening
        chances = 1 - opening, opening
        if not (reads_n and reads_k):  # so they will be needed again
            self._known[key] = chances
        return chances

    @cached_property
    def _reads(self) -> list[bool]:
        """Whether the chances depend on n, and whether on k."""
        return [name in parameters_of(self.rule.opening) for name in "nk"]

    @cached_property
    def _known(self) -> dict[tuple[int, int], tuple[Value, Value]]:
        return {}

    def moves(self, state: int, seated: int) -> Moves[int]:
        return zip((state, state + 1), self._chances(seated, state)), ONE

    def step(
        self, level: dict[int, Field], seated: int, lift: Lifted[Field]
    ) -> tuple[dict[int, Field], Value]:
        """Rational steps are put over their common denominator, so that masses are integers."""
        steps = [self._chances(seated, k) for k in level]
        factor = fmpz(1)
        if lift is exactly:
            for join, _ in steps:
                factor = factor if isinstance(join, Symbolic) else factor.lcm(join.q)
            steps = [(join * factor, opening * factor) for join, opening in steps]
        below: dict[int, Field] = {}
        for (k, mass), (join, opening) in zip(level.items(), steps):
            if join != 0:
                stays = mass * lift(join)
                below[k] = _sum([below[k], stays]) if k in below else stays
            if opening != 0:
                below[k + 1] = mass * lift(opening)
        return below, fmpq(factor)


@dataclass(frozen=True)
class OverSizes(Chain[Composition]):
    """Over shapes or over compositions, and if k is given only on the way to k blocks."""

    seats: SeatsOf
    by_shape: bool
    k: int | None = None
    ordered: bool = False  # whether the outcomes are the states themselves, or their shapes
    descending = True

    @property
    def size(self) -> tuple[int, str]:
        n = self.n
        if self.by_shape:  # the shapes of up to n items are about √n times as many as those of n
            states = count_shapes(n, self.k) * (n if self.k else isqrt(n))
        else:
            states = min(count_compositions(n + 1), n * count_compositions(n, self.k))
        if self.given != (1,):
            states = min(states, count_growths(self.given, self.to_come, self.by_shape))
        return states, f"{'shapes' if self.by_shape else 'compositions'} on the way"

    @property
    def bulk(self) -> int:
        return 1 + len(self.given) // 20

    @property
    def start(self) -> Composition:
        return shape_of(self.given) if self.by_shape else self.given

    def moves(self, state: Composition, seated: int) -> Moves[Composition]:
        weights, whole, _ = self.seats(state)
        if self.by_shape:  # the m blocks that have the size of block j all lead to one shape
            children = [
                (x, weights[j] * m if m > 1 else weights[j]) for x, j, m in children_of(state)
            ]
        else:
            children = [(grow(state, j), weight) for j, weight in enumerate(weights)]
        if self.k:  # keep the states from which the items still waiting can reach k blocks
            waiting = self.n - seated - 1
            children = [(c, w) for c, w in children if 0 <= self.k - len(c) <= waiting]
        return children, whole

    def outcome(self, state: Composition) -> Hashable:
        return state if self.ordered else shape_of(state)


@dataclass(frozen=True)
class OverPartitions(Chain[Seating]):
    """A state is the items' labels, with the sizes that they make."""

    seats: SeatsOf
    labels: Labels = ()  # of the given items, unless they were seated block by block

    @property
    def start(self) -> Seating:
        return self.labels or in_order(self.given), self.given

    @property
    def size(self) -> tuple[int, str]:
        return count_seatings(len(self.given), self.to_come), "set partitions"

    @property
    def bulk(self) -> int:
        return 1 + sum(self.given) // 100

    @cached
    def _weights(self, sizes: Composition) -> Weights:
        return self.seats(sizes)

    def moves(self, state: Seating, seated: int) -> Moves[Seating]:
        labels, sizes = state
        weights, whole, _ = self._weights(sizes)
        return [(((*labels, j), grow(sizes, j)), w) for j, w in enumerate(weights)], whole

    def outcome(self, state: Seating) -> SetPartition:
        return SetPartition.from_canonical_labels(state[0])


AnyChain: TypeAlias = OverBlockCounts | OverSizes | OverPartitions


def probability_of(eppf: Candidate, sizes: Composition) -> Value:
    """Give p(sizes), for an EPPF that is a law at this n. A float may have strayed below 0.

    A law may be planned before it is known to be one. If p is undefined, `Validity` then refutes it
    with a counterexample, so the 0 that stands in for p here is never part of an answer.
    """
    assert isinstance(eppf, Eppf)
    try:
        p = eppf.value(sizes)[0]
    except Undefined:
        return ZERO
    return ZERO if eppf.tolerance and sign(p) < 0 else p


def any_weight(x: Value) -> arb:
    """Lift every weight to 1, when all that matters is which states are reached."""
    return _ANY_WEIGHT
