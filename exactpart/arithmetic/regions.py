"""A range of parameter values: prove that nothing in it meets a condition, or find what does.

"Nothing" comes from exact signs or from the solver. A point is returned only once the condition
has been evaluated there exactly. Anything else is undecided.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice
from typing import TYPE_CHECKING

from flint import fmpq

from ..errors import LimitError, UndecidedError
from .box import Box
from .conditions import Condition, both, negation, nonnegative, zero
from .substitution import Point, condition_at
from .values import ONE, Symbolic, Value, parameters_of, symbol, total

if TYPE_CHECKING:
    from .solver import Solver

_SIMPLE = "1 2 1/2 3 0 1/3 -1 4 3/2 2/3 1/4 -1/2 5 -2 3/4 10 1/10 -3 9/10 100 1/100 -10 1000 -100"
SIMPLE_VALUES = tuple(map(fmpq, _SIMPLE.split()))
_FIRST_TRIES, _LAST_TRIES = 40, 1500


class Undecidable(UndecidedError):
    """Neither a point that meets `condition` was found, nor a proof that there is none."""

    def __init__(self, condition: Condition) -> None:
        super().__init__("Whether some parameter value meets a condition could not be settled.")
        self.condition = condition

    def __reduce__(self) -> tuple[object, ...]:
        return Undecidable, (self.condition,)


class Region:
    """The real values of the parameters that meet `condition`.

    >>> from .conditions import positive
    >>> a = symbol("a")
    >>> region = Region(both(positive(a), positive(1 - a)))
    >>> region.excludes(positive(a**2 - a)), region.point()
    (True, {'a': 1/2})
    """

    def __init__(
        self,
        condition: Condition = True,
        within: Region | None = None,
        solver_of: Region | None = None,
    ) -> None:
        self.condition: Condition = both(within.condition, condition) if within else condition
        self._outer, self._box = within or solver_of, Box(self.condition)
        self._excluded: dict[Condition, bool] = {}

    @cached_property
    def _solver(self) -> Solver:
        from .solver import Solver

        return self._outer._solver if self._outer else Solver()

    @property
    def questions(self) -> int:
        """How many questions its solver has been asked."""
        return self._solver.questions if "_solver" in vars(self) else 0

    def simplify(self, condition: Condition) -> Condition:
        """Give a condition that is equivalent in this region, cheaply."""
        return self._box.simplify(condition)

    def excludes(self, *conditions: Condition) -> bool:
        """Say whether it is proved that no point of the region meets all these conditions."""
        condition = self.simplify(both(*conditions))
        if condition is False:
            return True
        if condition not in self._excluded:
            whole = both(self.condition, condition)
            self._excluded[condition] = whole is not True and self.guess(whole) is None
        return self._excluded[condition]

    def has_only_probabilities(self, values: Sequence[Value]) -> bool:
        """Say whether it is proved that these are >= 0 and sum to 1 throughout."""
        return self.excludes(negation(both(*map(nonnegative, values), zero(total(values) - 1))))

    def point(self, *conditions: Condition, names: Iterable[str] = ()) -> Point | None:
        """Find a simple point that meets the conditions, or None if there is provably none.

        It gives a value to each parameter in them, in the region's own condition and in `names`.
        """
        whole = both(self.condition, self.simplify(both(*conditions)))
        if whole is False:
            return None
        # The conditions as given, so that a factor that was dropped is defined at the point too.
        given = both(self.condition, *conditions)
        order = list(dict.fromkeys([*names, *sorted(parameters_of(given))]))
        grid = self.simple_points(order)
        found = _first_that_meets(given, islice(grid, _FIRST_TRIES))
        if found is None:
            guess = self.guess(whole)
            if guess is None:
                return None
            guesses = self.simplifications(whole, order, guess) if guess else iter(())
            found = _first_that_meets(given, guesses)
        if found is None:
            found = _first_that_meets(given, islice(grid, _LAST_TRIES))
        if found is None:
            raise Undecidable(both(*conditions) if conditions else self.condition)
        return found

    def guess(self, condition: Condition) -> Point | None:
        """Give the solver's unchecked point: None if there is none, and {} if it cannot tell."""
        from .smtlib import Inconclusive

        try:
            return self._solver.solve(condition)
        except Inconclusive:
            return {}

    def simplifications(
        self, condition: Condition, names: list[str], guess: Point
    ) -> Iterator[Point]:
        """Simplify the solver's point one parameter at a time; then offer it as it came."""
        defaults = next(self.simple_points(names))
        simple = guess
        for name in names:
            if name not in simple:
                continue
            for value in [*self._choices(name)[:8], *_convergents(simple[name])]:
                pinned = both(condition, zero(symbol(name) - value))
                if better := simple if value == simple[name] else self.guess(pinned):
                    condition, simple = pinned, better
                    break
        for point in (simple, guess):
            yield {name: point.get(name, defaults[name]) for name in names}

    def simple_points(self, names: list[str]) -> Iterator[Point]:
        """List points of the box around the region, the simplest first."""
        choices = [self._choices(name) for name in names]
        for rank_sum in count():
            ranks = list(islice(_ranks(rank_sum, [len(values) for values in choices]), _LAST_TRIES))
            if not ranks:
                return
            for rank in ranks:
                yield {name: values[i] for name, values, i in zip(names, choices, rank)}

    def _choices(self, name: str) -> list[Value]:
        bounds = list(self._box.bounds.get(name, {}).values())
        near = [bound.edge + bound.side * step for bound in bounds for step in (1, 2, 0)]
        if len(bounds) == 2:
            near += [(bounds[0].edge * i + bounds[1].edge * (4 - i)) / 4 for i in (2, 1, 3)]
        values = dict.fromkeys([*SIMPLE_VALUES, *near])
        return [x for x in values if all(bound.admits(x) for bound in bounds)] or [ONE]


def _ranks(rank_sum: int, limits: list[int]) -> Iterator[tuple[int, ...]]:
    """List the tuples below `limits` with this sum."""
    if not limits:
        yield from [()] * (rank_sum == 0)
        return
    room = sum(limits[1:]) - len(limits[1:])
    for first in range(max(0, rank_sum - room), min(rank_sum + 1, limits[0])):
        for rest in _ranks(rank_sum - first, limits[1:]):
            yield (first, *rest)


def _convergents(x: Value) -> Iterator[Value]:
    """List a few simple rationals that come closer and closer to x."""
    if isinstance(x, Symbolic):
        return
    yield fmpq(x.ceil())
    p, q, previous_p, previous_q = 1, 0, 0, 1
    for _ in range(8):
        digit = int(x.floor())
        p, q, previous_p, previous_q = digit * p + previous_p, digit * q + previous_q, p, q
        yield fmpq(p, q)
        if x == digit:
            return
        x = 1 / (x - digit)


def _first_that_meets(condition: Condition, points: Iterable[Point]) -> Point | None:
    for point in points:
        with suppress(UndecidedError, LimitError):
            if condition_at(condition, point) is True:
                return point
    return None
