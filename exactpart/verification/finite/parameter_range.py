"""The parameter values that a verdict speaks of, and which states each of them reaches.

A parameter that the user's range, `where`, mentions ranges over all that `where` allows, so a
negative weight at any such value is a failure. The others are free: they range over the values at
which every weight so far is defined and non-negative. That fails only if, for some value of the
mentioned parameters, no value of the free ones will do. In weights(n_j, a - b) with b > 0, the
parameter a is free, and the choice a = b + 1 suits every b.

So a sign that is asked of the mentioned parameters alone is tested at once. One that involves a
free parameter is recorded as a limit, "where this state is reached, this must hold", and `close`
makes sure that the limits can all be met. Choices of free values are guesses, but nothing rests on
a guess: each is tested against the limits.

A `Condition` is a statement about the parameters, and a `Point` gives each a value. A `Region` is
the values that meet a condition. Its `point` gives an exact one, or None if it is proved that there
is none, and else raises `Undecidable`.

A state is reached where each weight on a path to it is positive. A `PathCondition` is that set of
conditions, as the bits of an int.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple, TypeAlias

from ...arithmetic.conditions import (
    Condition,
    both,
    conjuncts,
    has_total_atoms,
    implies,
    negation,
    nonzero,
    relations,
    rewrite,
)
from ...arithmetic.enclosures import within
from ...arithmetic.regions import Region, Undecidable
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ...candidates.candidate import Candidate
from ...combinatorics import Composition
from ...errors import InputError, UndecidedError
from ...formulas.printing import plain

PathCondition: TypeAlias = int
ALWAYS: PathCondition = 0

_ROUNDS_OF_CHOICES = 8  # after which `close` is undecided
_LIKELY_CHOICES = 60  # simple values of the free parameters that are tried for a proof
_LIMITS_SOLVED = 3  # for a free parameter, to make a guess
_LIMITS_PER_STATE = 5  # testing so many limits counts as the work of one state


class Fault(NamedTuple):
    """At these parameter values, the state is reached and its weights are not allowed."""

    state: Composition
    point: Point


class _Limit(NamedTuple):
    """A bound on the free parameters: `needed` must hold wherever `path` does."""

    state: Composition
    path: Condition
    needed: Condition


class FreeValues:
    """Values for the free parameters, which may be formulas in the mentioned ones."""

    def __init__(self, values: Point) -> None:
        self.values = values
        self.known_to_meet = 0  # how many of the limits it meets, whatever the other parameters
        self._at_values = cache(lambda part: condition_at(part, values))

    def apply(self, condition: Condition) -> Condition:
        """Put these values into a condition."""
        return rewrite(condition, self._at_values)

    def meets(self, limit: _Limit) -> Condition:
        """Say for which values of the other parameters a limit is met."""
        return implies(self.apply(limit.path), self.apply(limit.needed))


class ParameterRange:
    """The range of one candidate, as far as the states that have been met determine it."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self._stated = candidate.stated_range
        self.region = candidate.region()
        self._bits: dict[Condition, int] = {}  # the place of each step in a `PathCondition`
        self._required: dict[Condition, list[PathCondition]] = {}  # where each has been asked for
        self._limits: list[_Limit] = []
        self._choices: list[FreeValues] = []
        self.work = 0  # in states, like an enumeration's

    def refresh(self) -> None:
        """Take in the assumptions on any symbols that a function has newly returned."""
        if self.candidate.stated_range != self._stated:
            self._stated = self.candidate.stated_range
            self.region = self.candidate.region()
            self.example()  # the range is still not empty

    def settle(self, condition: Condition) -> Condition:
        """Simplify a condition: to True if it holds throughout `where`."""
        condition = self.region.simplify(condition)
        if isinstance(condition, bool) or self.region.condition is True or self._is_free(condition):
            return condition
        return self.region.excludes(negation(condition)) or condition

    def _is_free(self, *conditions: Condition) -> bool:
        return not parameters_of(*conditions).isdisjoint(self.candidate.free_parameters)

    def further(self, path: PathCondition, step: Condition) -> PathCondition:
        """Give the reach of a child, whose weight is positive where `step` holds."""
        return path if step is True else path | 1 << self._bits.setdefault(step, len(self._bits))

    def reached(self, path: PathCondition) -> Condition:
        """Write out the condition for a path to have positive probability."""
        return both(*(step for step, bit in self._bits.items() if path >> bit & 1))

    def require(self, state: Composition, path: PathCondition, needed: Condition) -> Fault | None:
        """Ask that a condition hold wherever the state is reached."""
        for part in conjuncts(needed):
            earlier = self._required.setdefault(part, [])
            if any(wider & path == wider for wider in earlier):  # it took fewer steps for granted
                continue
            earlier.append(path)
            reached = self.reached(path)
            if self._is_free(reached, part):
                self._limits.append(_Limit(state, reached, part))
                continue
            point = self.region.point(negation(part), reached, names=self._mentioned())
            if point is not None:
                return Fault(state, self._completed(point))
        return None

    def require_sum(self, state: Composition, path: PathCondition, total: Value) -> Fault | None:
        """Ask that probabilities sum to 1 wherever their state is reached. It narrows no range."""
        point = self.point_apart(total, ONE, path)
        return None if point is None else Fault(state, point)

    def point_apart(self, x: Value, y: Value, path: PathCondition = ALWAYS) -> Point | None:
        """Find values in range at which a state is reached and x is not y, or give None.

        A model that computes in floats has no parameters, so its one point is {}.
        """
        if x - y == 0:
            return None
        if tolerance := self.candidate.tolerance:
            return None if within(x, y, tolerance) else {}
        return self.point_where(nonzero(x - y), path)

    def _mentioned(self) -> list[str]:
        return [x for x in self.candidate.parameters if x not in self.candidate.free_parameters]

    def close(self) -> Fault | None:
        """Make sure that, for each value of the mentioned parameters, some free values will do.

        Keep a few choices of free values, and look for mentioned values that none of them suits.
        """
        if not self._limits or (self._choices and self._plainly_suits(self._choices[0])):
            return None
        free = self.candidate.free_parameters
        for _ in range(_ROUNDS_OF_CHOICES):
            unsuited = [negation(self._valid_at(choice)) for choice in self._choices]
            self.work += len(self._limits) * (len(self._choices) + 1) // _LIMITS_PER_STATE
            given = self.region.point(*unsuited, names=self._mentioned())
            if given is None:
                return None
            values = Region(self._valid_at(FreeValues(given)), solver_of=self.region).point(
                names=free
            )
            if values is None:
                point = self._completed(given)
                return Fault(self._limits[self._limits_met(point)].state, point)
            guesses = [*generalisations(values, given), *self._solved_for_free(values)]
            self._keep_choices([*map(FreeValues, guesses), *self._choices])
        raise Undecidable(self.validity())

    def _solved_for_free(self, values: Point) -> Iterator[Point]:
        """Guess free values that make one of the first limits 1, as a = b² + 1 does for a - b²."""
        needed = (part for limit in self._limits for part in relations(limit.needed))
        # The limit x is taken as a line in one free parameter, through its values at 0 and at 1.
        for x in islice(dict.fromkeys(part.value for part in needed), _LIMITS_SOLVED):
            for name in sorted(values.keys() & x.parameters):
                others = {other: y for other, y in values.items() if other != name}
                with suppress(Undefined, UndecidedError):
                    start, end = (at(x, {**others, name: y}) for y in (ZERO, ONE))
                    if end - start == 0 or not parameters_of(start, end):
                        continue
                    solution = (1 - start) / (end - start)
                    below = numerator_and_denominator(solution)[1]
                    everywhere = not parameters_of(solution) or has_total_atoms(solution)
                    if everywhere and self.settle(nonzero(below)) is True:
                        yield {**others, name: solution}

    def _keep_choices(self, choices: list[FreeValues]) -> None:
        """Keep those that may still suit some value, and first any that plainly suits all."""
        distinct = {str(choice.values): choice for choice in choices}.values()
        useful = [choice for choice in distinct if self._valid_at(choice) is not False]
        self._choices = sorted(useful, key=lambda choice: not self._plainly_suits(choice))

    def _plainly_suits(self, choice: FreeValues) -> bool:
        """Say whether a choice meets every limit throughout `where`, reached or not."""
        for limit in self._limits[choice.known_to_meet :]:
            if self.settle(choice.apply(limit.needed)) is not True:
                return False
            choice.known_to_meet += 1
        return True

    def _valid_at(self, choice: FreeValues) -> Condition:
        """Say for which values of the other parameters a choice meets all the limits."""
        return both(*map(choice.meets, self._limits))

    def _completed(self, given: Point) -> Point:
        """Add the free values that go furthest before they fail, to show a fault at its own n."""
        free = self.candidate.free_parameters
        options = [{name: at(x, given) for name, x in c.values.items()} for c in self._choices]
        points = [
            {**next(self.region.simple_points(list(free))), **values, **given}
            for values in options or [{}]
        ]
        best = max(points, key=self._limits_met)
        return {name: best[name] for name in self.candidate.parameters}

    def _limits_met(self, point: Point) -> int:
        """Count the limits that a point meets, before the first that it breaks."""
        choice = FreeValues(point)
        met = (choice.apply(x.needed) or not choice.apply(x.path) for x in self._limits)
        return len(list(takewhile(bool, met)))

    def validity(self) -> Condition:
        """Give the condition on the free parameters that the states so far impose."""
        return self._valid_at(FreeValues({}))

    def likely_choices(self) -> Iterator[Point]:
        """List values of the free parameters that may stay valid for every n."""
        example = self.example()
        free = list(self.candidate.free_parameters)
        given = {name: x for name, x in example.items() if name not in free}
        yield from (choice.values for choice in self._choices[: 1 + 2 * len(given)])
        for values in islice(self.region.simple_points(free), _LIKELY_CHOICES):
            if self._valid_at(FreeValues({**given, **values})) is True:
                yield from generalisations(values, given)

    def example(self) -> Point:
        """Give one value of every parameter that is in range."""
        point = self.region.point(names=self._mentioned())
        if point is None:
            raise InputError(f'No parameter value meets where="{plain(self._stated)}".')
        return self._completed(point)

    def example_with(self, choice: Point) -> Point:
        """Give such a point with these free values, which may be formulas in the others."""
        example = self.example()
        return {**example, **{name: at(x, example) for name, x in choice.items()}}

    def point_where(self, failure: Condition, path: PathCondition = ALWAYS) -> Point | None:
        """Find any values in range at which a state is reached and `failure` holds."""
        if self.region.simplify(failure) is False:
            return None
        conditions = both(failure, self.reached(path))
        example = self.example()
        if condition_at(conditions, example) is True:
            return example
        try:
            return self.region.point(conditions, self.validity(), names=self.candidate.parameters)
        except Undecidable:
            if self.region.excludes(conditions):
                return None
            raise Undecidable(failure) from None


def generalisations(values: Point, given: Point) -> Iterator[Point]:
    """Guess how free values that suit `given` might follow the mentioned parameters.

    They may stay as they are, or move with one of those by a fixed difference or a fixed ratio.
    """
    yield values
    for name, x in given.items():
        yield {free: y + symbol(name) - x for free, y in values.items()}
        if x != 0:
            yield {free: y * symbol(name) / x for free, y in values.items()}
