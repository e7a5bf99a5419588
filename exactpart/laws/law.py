"""A law: an immutable mapping from each outcome of positive probability to that probability."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

from ..arithmetic.enclosures import sign, within
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.values import ONE, ZERO, Symbolic, Value, parameters_of, rational
from ..errors import InputError
from ..formulas.computed import ComputedNumbers
from ..formulas.presentation import Presentation, to_python
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from .masses import Listed, Masses, Pushforward, WithMoments
from .tables import Caption, TabulatedLaw


class Law(Mapping[Any, Any], TabulatedLaw):
    """A law on finitely many outcomes.

    Its numbers are Fractions or SymPy expressions; with `digits`, each is an `mpmath.mpf` with that
    many certified digits; and with only a `tolerance`, each is a float.

    >>> law = Law({1: "1/3", 2: "1/2", 3: "1/6"})
    >>> law.mean(), law.given(lambda k: k > 1)[2]
    (Fraction(11, 6), Fraction(3, 4))
    """

    def __init__(self, probabilities: Mapping[Any, Any], tolerance: float | None = None) -> None:
        """Take probabilities that sum to 1. Floats need do so only within a relative tolerance."""
        values, symbols, tolerance = _read_probabilities(probabilities, tolerance)
        presentation = Presentation(None, tolerance, symbols)
        vars(self).update(vars(law_of(Listed(values), presentation, Caption())))

    @property
    def digits(self) -> int | None:
        """How many digits each number has, or None if none were asked for."""
        return self._presentation.digits

    @property
    def tolerance(self) -> float | None:
        """The relative error of the floats that it came from, or None if there were none."""
        return self._presentation.tolerance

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
        base, classes = self._masses.distinct
        return classes, base.written(self._presentation)

    def _entries(self) -> Iterator[Any]:
        classes, numbers = self._distinct
        return (
            iter(numbers) if isinstance(classes, range) else map(list(numbers).__getitem__, classes)
        )

    # As a law.

    def pmf(self, outcome: Any) -> Any:
        """Give the probability of an outcome, which is 0 if the law does not have it."""
        outcome = self._caption.outcome(outcome)
        return self[outcome] if outcome in self else self._number(lambda lift: lift(ZERO))

    def cdf(self, x: Any) -> Any:
        """Give the probability of an outcome that is at most x."""
        self._require_numbers("cdf")
        bound = to_python(ComputedNumbers().value(x, "x")) if isinstance(x, str) else x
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
        return law_of(Pushforward(self._masses, groups), self._presentation, self._caption.mapped())

    def given(self, predicate: Callable[[Any], Any]) -> Law:
        """Give the law conditional on `predicate(x)`."""
        holds = _function("predicate", predicate)
        groups = {outcome: (i,) for i, outcome in enumerate(self) if holds(outcome)}
        if not groups:
            raise InputError("The predicate holds for no outcome: its probability is 0.")
        masses = Pushforward(self._masses, groups, conditional=True)
        return law_of(masses, self._presentation, self._caption.conditioned())

    def _number(self, quantity: Callable[[Lift], Mass]) -> Any:
        return self._presentation.number(quantity, self._masses.affordable)

    def _read(self, numbers: Iterable[Any]) -> tuple[list[Value], Presentation]:
        reader = ComputedNumbers(symbols=dict(self._presentation.symbols))
        values = [reader.value(x, "f(x)") for x in numbers]
        presentation = replace(self._presentation, symbols=reader.symbols)
        return values, presentation.of_sum(parameters_of(*values), reader.tolerance)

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

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Law is immutable.")

    def __reduce__(self) -> tuple[Any, ...]:
        return law_of, (self._masses, self._presentation, self._caption)


def law_of(masses: Masses, presentation: Presentation, caption: Caption) -> Law:
    """Wrap masses that are known to be a law."""
    law = object.__new__(Law)
    vars(law).update(_masses=masses, _presentation=presentation, _caption=caption)
    return law


def exact_values(law: Law) -> dict[Any, Value]:
    """Give a law's probabilities in the package's own values."""
    return law._masses.by_outcome(exactly)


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


def _read_probabilities(
    probabilities: Mapping[Any, Any], tolerance: float | None
) -> tuple[dict[Any, Value], dict[str, Any], float | None]:
    """Check a law, and give its positive entries, its symbols and its tolerance."""
    if not isinstance(probabilities, Mapping):
        shown = reprlib.repr(probabilities)
        raise InputError(f"probabilities={shown} must map each outcome to its probability.")
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < 0.1):
        raise InputError(f"tolerance={tolerance!r} must be a number between 0 and 0.1.")
    reader = ComputedNumbers()
    values = {x: reader.value(p, "A probability") for x, p in probabilities.items()}
    tolerance = float(tolerance) if tolerance else reader.tolerance
    if tolerance and parameters_of(*values.values()):
        raise InputError("A law cannot mix symbols with floats or a tolerance.")
    for outcome, p in values.items():
        if not parameters_of(p) and sign(p + rational(tolerance or 0)) < 0:
            raise InputError(f"The probability of {outcome!r} is negative.")
    whole = summed(values.values())
    if whole != 1 and (parameters_of(whole) or not within(whole, ONE, tolerance)):
        inexact = tolerance and not isinstance(whole, Symbolic)
        shown = str(float(whole)) if inexact else plain(formula_of(whole))
        raise InputError(f"The probabilities sum to {shown}, not to 1.")
    kept = {x: p for x, p in values.items() if parameters_of(p) or sign(p) > 0}
    return kept, reader.symbols, tolerance
