"""A range of parameter values: prove that nothing in it meets a condition, or find what does.

A `Condition` joins signs and integrality of values by `and` and `or`, and a `Point` gives a value
to each parameter. That no point exists is proved by the signs that a `Box` of simple bounds shows,
or else by the solver. The solver's own points are only guesses, since it knows functions such as
exp by a few inequalities alone. So a point is returned only once the condition has been evaluated
there exactly. Anything else is undecided.

Points end up in counterexamples, so simple ones are tried first: 1, 2, 1/2 and so on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, count, islice
from typing import TYPE_CHECKING

from flint import fmpq

from ..caching import cached
from ..errors import UndecidedError
from .box import Box
from .conditions import Condition, both, negation, nonnegative, zero
from .smtlib import Inconclusive
from .substitution import Point, holds_at
from .values import ONE, Symbolic, Value, parameters_of, symbol, total

if TYPE_CHECKING:
    from .solver import Solver

_SIMPLE = "1 2 1/2 3 0 1/3 -1 4 3/2 2/3 1/4 -1/2 5 -2 3/4 10 1/10 -3 9/10 100 1/100 -10 1000 -100"
SIMPLE_VALUES = tuple(map(fmpq, _SIMPLE.split()))
_FIRST_TRIES = 40  # simple points that are tried before the solver is asked
_LAST_TRIES = 1500  # and after it has failed to help


@dataclass(eq=False)
class Undecidable(UndecidedError):
    """Neither a point that meets `condition` was found, nor a proof that there is none."""

    condition: Condition

    def __str__(self) -> str:
        return "Whether some parameter value meets a condition could not be settled."


class Region:
    """The real values of the parameters that meet `condition`, and that of the region `within`.

    It shares the solver of `within`, or of `solver_of`, and so that solver's budget of work.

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
        self._outer = within or solver_of
        self._box = Box(self.condition)

    @cached_property
    def _solver(self) -> Solver:
        from .solver import Solver  # z3 is slow to import, and most calls never need it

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
        return condition is False or self._solver_excludes(condition)

    @cached
    def _solver_excludes(self, condition: Condition) -> bool:
        whole = both(self.condition, condition)
        return whole is not True and self.guess(whole) is None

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
        meets = partial(holds_at, given)
        for point in filter(meets, islice(grid, _FIRST_TRIES)):
            return point
        guess = self.guess(whole)
        if guess is None:
            return None
        guesses = self.simplifications(whole, order, guess) if guess else ()
        for point in filter(meets, chain(guesses, islice(grid, _LAST_TRIES))):
            return point
        raise Undecidable(both(*conditions) if conditions else self.condition)

    def guess(self, condition: Condition) -> Point | None:
        """Give the solver's unchecked point: None if there is none, and {} if it cannot tell."""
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
        """List points of the box around the region, the simplest first.

        The rank of a value is its place among its parameter's choices, and points come in the order
        of the sums of their ranks.
        """
        choices = [self._choices(name) for name in names]
        for rank_sum in count():
            ranks = list(islice(_ranks(rank_sum, [len(values) for values in choices]), _LAST_TRIES))
            if not ranks:
                return
            for rank in ranks:
                yield {name: values[i] for name, values, i in zip(names, choices, rank)}

    def _choices(self, name: str) -> list[fmpq]:
        """List simple values within a parameter's bounds, and then some near or between them."""
        bounds = list(self._box.bounds.get(name, {}).values())
        near = [bound.edge + bound.side * step for bound in bounds for step in (1, 2, 0)]
        if len(bounds) == 2:
            near += [(bounds[0].edge * i + bounds[1].edge * (4 - i)) / 4 for i in (2, 1, 3)]
        values = dict.fromkeys([*SIMPLE_VALUES, *near])
        return [x for x in values if all(bound.admits(x) for bound in bounds)] or [ONE]


def _ranks(rank_sum: int, limits: list[int]) -> Iterator[tuple[int, ...]]:
    """List the tuples below `limits` with this sum."""
    if not limits:
        if rank_sum == 0:
            yield ()
        return
    room = sum(limits[1:]) - len(limits[1:])  # the greatest sum of the other ranks
    for first in range(max(0, rank_sum - room), min(rank_sum + 1, limits[0])):
        for rest in _ranks(rank_sum - first, limits[1:]):
            yield (first, *rest)


def _convergents(x: Value) -> Iterator[Value]:
    """List simple rationals near x: its ceiling, and its continued fraction's convergents."""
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
