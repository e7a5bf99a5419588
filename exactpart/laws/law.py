"""A law: an immutable mapping from each outcome of positive probability to that probability."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from dataclasses import replace
from functools import cache, cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.values import ZERO, Value, parameters_of
from ..display.cells import Cell
from ..display.plots import plot_law
from ..display.table import Table, Tabulated
from ..errors import InputError
from ..formulas.computed import Reader, read_probabilities
from ..formulas.presentation import Presentation
from ..formulas.writing import to_python
from .masses import Listed, Masses, Pushforward, Shared, WithMoments
from .tables import Caption, as_cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN, _ENDS_SHOWN = 60, 10


class Law(Mapping[Any, Any], Tabulated):
    """A law on finitely many outcomes.

    Its numbers are Fractions or SymPy expressions; with `digits`, each is an `mpmath.mpf` with that
    many certified digits; and with only a `tolerance`, each is a float.

    >>> law = Law({1: "1/3", 2: "1/2", 3: "1/6"})
    >>> law.mean(), law.given(lambda k: k > 1)[2]
    (Fraction(11, 6), Fraction(3, 4))
    """

    _masses: Masses
    _presentation: Presentation
    _caption: Caption

    def __init__(self, probabilities: Mapping[Any, Any], tolerance: float | None = None) -> None:
        """Take probabilities that sum to 1. Floats need do so only within a relative tolerance."""
        values, symbols, tolerance = read_probabilities(probabilities, tolerance)
        presentation = Presentation(None, tolerance, symbols)
        vars(self).update(vars(Law.of(Listed(values), presentation, Caption())))

    @classmethod
    def of(cls, masses: Masses, presentation: Presentation, caption: Caption) -> Law:
        """Wrap masses that are known to be a law."""
        law = object.__new__(cls)
        vars(law).update(_masses=masses, _presentation=presentation, _caption=caption)
        return law

    @property
    def digits(self) -> int | None:
        """How many digits each number has, or None if none were asked for."""
        return self._presentation.digits

    @property
    def tolerance(self) -> float | None:
        """The relative error of the floats that it came from, or None if there were none."""
        return self._presentation.tolerance

    def exact_values(self) -> dict[Any, Value]:
        """Give the probabilities in the package's own values, for its other layers."""
        return self._masses.by_outcome(exactly)

    # As a mapping.

    def __len__(self) -> int:
        return len(self._masses.outcomes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._masses.outcomes)

    def __contains__(self, outcome: object) -> bool:
        return outcome in self._positions

    def __getitem__(self, outcome: Any) -> Any:
        classes, numbers = self._distinct
        return numbers[classes[self._positions[outcome]]]

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def items(self) -> ItemsView[Any, Any]:
        return _Items(self)

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return dict(zip(self, range(len(self))))

    @cached_property
    def _distinct(self) -> tuple[Sequence[int], Sequence[Any]]:
        """Each outcome's class, and each class's probability as users get it."""
        masses = self._masses
        if isinstance(masses, Shared):
            return masses.classes, self._presentation.entries(masses.base)
        return range(len(self)), self._presentation.entries(masses)

    def _entries(self) -> Iterator[Any]:
        classes, numbers = self._distinct
        if isinstance(self._masses, Shared):
            return map(list(numbers).__getitem__, classes)
        return iter(numbers)

    # As a law.

    def pmf(self, outcome: Any) -> Any:
        """Give the probability of an outcome, which is 0 if the law does not have it."""
        outcome = self._caption.outcome(outcome)
        return self[outcome] if outcome in self else self._number(lambda lift: lift(ZERO))

    def cdf(self, x: Any) -> Any:
        """Give the probability of an outcome that is at most x."""
        self._require_numbers("cdf")
        bound = to_python(Reader().number(x, "x")) if isinstance(x, str) else x
        try:
            if bound != bound:  # nan
                raise ValueError
            below = [i for i, outcome in enumerate(self) if outcome <= bound]
        except (TypeError, ValueError):
            raise InputError(f"x={x!r} must be a number.") from None
        if len(below) == len(self):
            return self._number(lambda lift: lift(ZERO + 1))
        return self._number(lambda lift: self._masses.mass_of(below, lift))

    def mean(self) -> Any:
        """Give Σ x P(x)."""
        return self._mean

    @cached_property
    def _mean(self) -> Any:  # remembered, for an f such as (x - law.mean())^3
        if isinstance(self._masses, WithMoments):
            return self._number(self._masses.mean)
        self._require_numbers("mean")
        return self.expect(lambda x: x)

    def variance(self) -> Any:
        """Give Σ (x - mean)² P(x)."""
        return self._variance

    @cached_property
    def _variance(self) -> Any:
        self._require_numbers("variance")
        if len(self) == 1:
            return self._number(lambda lift: lift(ZERO))
        if isinstance(self._masses, WithMoments):
            return self._number(self._masses.variance)
        values, presentation = self._read(self)

        def variance(lift: Lift) -> Mass:
            mean = self._expectation(values, lift)
            return self._expectation([x * x for x in values], lift) - mean * mean

        return presentation.number(variance, self._masses.affordable)

    def expect(self, f: Callable[[Any], Any]) -> Any:
        """Give Σ f(x) P(x). If f returns floats, the result has no more digits than they do."""
        values, presentation = self._read(map(_function("f", f), self))
        return presentation.number(
            lambda lift: self._expectation(values, lift), self._masses.affordable
        )

    def map(self, f: Callable[[Any], Any]) -> Law:
        """Give the law of f(x)."""
        groups: dict[Any, list[int]] = {}
        for position, image in enumerate(map(_function("f", f), self)):
            try:
                groups.setdefault(image, []).append(position)
            except TypeError:
                shown = reprlib.repr(image)
                raise InputError(f"f returned {shown}: return a number or a tuple.") from None
        if all(isinstance(image, Real) for image in groups):
            groups = dict(sorted(groups.items()))
        return Law.of(Pushforward(self._masses, groups), self._presentation, self._caption.mapped())

    def given(self, predicate: Callable[[Any], Any]) -> Law:
        """Give the law conditional on `predicate(x)`."""
        holds = _function("predicate", predicate)
        groups = {outcome: (i,) for i, outcome in enumerate(self) if holds(outcome)}
        if not groups:
            raise InputError("The predicate holds for no outcome: its probability is 0.")
        masses = Pushforward(self._masses, groups, conditional=True)
        return Law.of(masses, self._presentation, self._caption.conditioned())

    def _number(self, quantity: Callable[[Lift], Mass]) -> Any:
        return self._presentation.number(quantity, self._masses.affordable)

    def _read(self, numbers: Iterable[Any]) -> tuple[list[Value], Presentation]:
        reader = Reader(dict(self._presentation.symbols))
        values = [reader.number(x, "f(x)") for x in numbers]
        presentation = replace(self._presentation, symbols=reader.symbols)
        return values, presentation.of_sum(parameters_of(*values), reader.seen.tolerance)

    def _expectation(self, values: Sequence[Value], lift: Lift) -> Mass:
        masses = self._masses.entries(lift)
        return summed([masses[i] * lift(x) for i, x in enumerate(values) if x != 0])

    def _require_numbers(self, method: str) -> None:
        first = next(iter(self))
        if isinstance(first, str) or not hasattr(first, "__float__"):
            raise InputError(
                f"{method} needs outcomes that are numbers, and {reprlib.repr(first)} is not: "
                f"use law.map(f).{method}, with an f that gives one."
            )

    # How it is shown.

    def table(self) -> Table:
        """Give the law as a table."""
        return self._table(range(len(self)))

    def _table(self, positions: Iterable[int]) -> Table:
        masses = self._masses
        of_class = cache(self._presentation.cell)

        def cell(i: int, over: int) -> Cell:
            if isinstance(masses, Shared):
                return of_class(masses.base, masses.classes[i], over)
            return self._presentation.cell(masses, i, over)

        caption = replace(self._caption, notes=self._caption.notes + self._presentation.notes)
        return caption.table(self._masses.outcomes, positions, cell)

    def _abridged(self) -> Table:
        if len(self) <= _MOST_SHOWN:
            return self.table()
        ends = self._table([*range(_ENDS_SHOWN), *range(len(self) - _ENDS_SHOWN, len(self))])
        rows = [*ends.rows[:_ENDS_SHOWN], ("…",) * len(ends.columns), *ends.rows[_ENDS_SHOWN:]]
        note = f"{2 * _ENDS_SHOWN} of {len(self):,} outcomes are shown; table() has them all."
        return Table(ends.columns, rows, ends.title, (*ends.notes, note))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the law as bars, on `ax` or on a new figure."""
        caption = self._caption
        return plot_law(
            map(as_cell, self),
            self._presentation.heights(self._masses),
            title="\n".join([caption.title, *caption.notes]).strip(),
            xlabel=caption.outcome_name,
            ax=ax,
        )

    def __repr__(self) -> str:
        return self._abridged().to_text()

    def _repr_html_(self) -> str:
        return self._abridged().to_html()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Law is immutable.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Law.of, (self._masses, self._presentation, self._caption)


class _Values(ValuesView[Any]):
    _mapping: Law

    def __iter__(self) -> Iterator[Any]:
        return self._mapping._entries()


class _Items(ItemsView[Any, Any]):
    _mapping: Law

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._mapping, self._mapping._entries())


def _function(name: str, f: Callable[[Any], Any]) -> Callable[[Any], Any]:
    if not callable(f):
        raise InputError(
            f"{name}={f!r} must be a function of the outcome, such as lambda k: k > 2."
        )
    return f
