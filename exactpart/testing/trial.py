"""One function's trial against a model: the numbers of items to try, and the rounding to allow."""

from __future__ import annotations

import math
import reprlib
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from ..arithmetic.values import Value
from ..combinatorics import Composition
from ..errors import (
    ExactpartError,
    InputError,
    LimitError,
    UndecidedError,
    described,
    whole_number,
)
from ..formulas.computed import DOUBLE_TOLERANCE
from ..models.model import Model, candidate_of, validity_of
from .conclusions import Difference, Passed, mismatch
from .containers import WatchedList, containers_for, with_first_accepted
from .numbers import Numbers, numeric_model
from .replay.refusals import NeverReturns, Stop
from .replay.watchdog import watchdog

__tracebackhide__ = True

MAX_N = 500
_EVERY_N = 30  # 64-bit integers have overflowed by then
_LARGE = 50, 100, 171, 300, 500  # 171! is the first factorial that a double cannot hold
_MOST_FOR_PARAMETERS = 1e-7  # so that an error of one part in a million always shows
_MOST_LISTED = 1000
PATIENCE = 20.0  # seconds of CPU time for one call: exact sums over 500 items may take several


@dataclass(frozen=True)
class Unreadable:
    """What stands in for the value of a call that raised."""

    error: Exception

    def __str__(self) -> str:
        return described(self.error)


class Trial:
    def __init__(
        self,
        function: Callable[..., Any],
        model: Model | str,
        subject: str,
        max_n: int,
        tolerance: float | None,
    ) -> None:
        if not callable(function):
            raise InputError(f"function={reprlib.repr(function)} must be a function.")
        if tolerance is not None and not (isinstance(tolerance, Real) and 0 < tolerance < 0.1):
            raise InputError(f"tolerance={tolerance!r} must be a number between 0 and 0.1.")
        self.model, self.model_numbers = numeric_model(model), Numbers()
        self._function, self._subject, self._given = function, subject, tolerance
        self._max_n = whole_number("max_n", max_n)
        self._containers = containers_for(function, tuple, WatchedList, np.array)
        self._numbers = Numbers()
        self._n = self._calls = 0

    def expected(self, value: Value) -> Fraction:
        self.model_numbers.allow(candidate_of(self.model).tolerance)
        return self.model_numbers.of_value(value)

    def call(self, case: int | Composition) -> Any:
        def attempt(argument: Any) -> Any:
            result = self._function(argument)
            return list(result) if isinstance(result, Iterator) else result

        def stop(cause: str) -> NoReturn:
            raise Stop(f"At n = {self._n}: {cause} If it is only slow, pass a smaller max_n.")

        self._calls += 1
        try:
            with watchdog(PATIENCE, lambda: self._calls, stop):
                if isinstance(case, int):
                    return attempt(case)
                return with_first_accepted(self._containers, lambda kind: attempt(kind(case)))
        except Stop as stopped:
            raise NeverReturns(*stopped.args) from None
        except Exception as error:
            return Unreadable(error)

    # The rounding to allow.

    def note_rounding(self, entries: Iterable[Any]) -> None:
        """Look for a float first, since a row of floats may hold a plain 0 where it underflows."""
        for entry in islice((x for x in entries if not isinstance(x, int | Fraction)), 1):
            with suppress(InputError):
                self._numbers.read(entry)

    @property
    def _floats(self) -> np.finfo[Any]:
        is_single = (self._numbers.tolerance or 0) > DOUBLE_TOLERANCE
        return np.finfo(np.float32 if is_single else np.float64)

    @property
    def tolerance(self) -> float:
        """The relative error to allow. A sum of terms lgamma(x) errs by some ε x log x."""
        if self._given or not self._numbers.tolerance:
            return self._given or self.model_numbers.tolerance or 0

        def rounding(x: float) -> float:
            return 8 * float(self._floats.eps) * x * math.log(x + 1)

        least = max(self._numbers.tolerance, self.model_numbers.tolerance or 0)
        return least + rounding(self._n) + min(rounding(self._concentration), _MOST_FOR_PARAMETERS)

    @cached_property
    def _concentration(self) -> float:
        """Estimate the greatest parameter that goes into lgamma: θ, or θ/σ.

        For Pitman-Yor, p(1, 1)/p(2) = (θ + σ)/(1 - σ) and p(3, 1)/p(2, 2) = (2 - σ)/(1 - σ).
        """
        largest = Fraction(0)
        with suppress(ExactpartError, ZeroDivisionError):
            p = [
                Numbers().of_value(validity_of(self.model).eppf(c))
                for c in [(1, 1), (2,), (3, 1), (2, 2)]
            ]
            largest, ratio = p[0] / p[1], p[2] / p[3]
            largest *= max(Fraction(1), abs((ratio - 1) / (ratio - 2)))
        return float(min(largest, Fraction(10**12)))

    def _residue(self, scale: Fraction) -> Fraction:
        """Bound what is left of an impossible event by a weight such as 0.3 - 3 * 0.1."""
        return scale * Fraction((self._numbers.tolerance or 0) / 1000)

    def difference(
        self, name: str, case: Any, expected: Fraction, result: Any, scale: Fraction = Fraction(1)
    ) -> Difference | None:
        """Compare one probability. Below the least normal float, floats have no digits to keep."""
        with suppress(InputError):
            found = self._numbers.read(result)
            if found == expected:
                return None
            underflow = float(self._floats.tiny) if self._numbers.tolerance else 0
            allowed = expected * Fraction(self.tolerance) if expected else self._residue(scale)
            if abs(found - expected) <= allowed + Fraction(underflow):
                return None
            result = result if isinstance(result, float) else found
        return Difference(name, case, expected, _brief(result))

    def log_difference(
        self, name: str, case: Any, expected: Fraction, result: Any, scale: Fraction
    ) -> Difference | None:
        """Compare one logarithm, whose absolute error is the probability's relative one."""
        target = _log(expected)
        if not expected and np.ndim(result) == 0 and result == -math.inf:
            return None
        with suppress(InputError, OverflowError):
            found = float(self._numbers.read(result))
            if not expected:
                if found <= _log(self._residue(scale)):
                    return None
            elif abs(found - target) <= self.tolerance + 8 * sys.float_info.epsilon * abs(target):
                return None
        return Difference(name, case, target, _brief(result))

    # The search.

    def conclude(
        self, compare: Callable[[int], Iterable[Difference | None]], looks_ahead: bool = False
    ) -> Passed:
        """Try each small n, then large ones. From a failure, go back to where failures begin."""

        @cache
        def differences(n: int) -> list[Difference]:
            self._n = n
            return list(islice(filter(None, compare(n)), _MOST_LISTED))

        reached = 0
        notes: tuple[str, ...] = ()
        for n in self._numbers_of_items(looks_ahead):
            try:
                failed = bool(differences(n))
            except (LimitError, UndecidedError) as error:
                if not reached:
                    raise
                notes = (f"The model gives no values at n = {n}. {error}",)
                break
            if failed:
                between = range(reached + 1, n)
                first = between.start + bisect_left(
                    between, True, key=lambda m: bool(differences(m))
                )
                self._fail(first, differences(first))
            reached = n
        claim = (
            f"The function gives {self._subject} of {self.model!r}, in {self._calls:,} cases of "
            f"up to {reached:,} items."
        )
        self._n = reached
        return Passed(claim, reached, tolerance=self.tolerance or None, notes=notes)

    def _numbers_of_items(self, looks_ahead: bool) -> list[int]:
        most = self._max_n
        if largest := getattr(candidate_of(self.model), "largest_n", None):
            most = min(most, largest - looks_ahead)
        if most < 1:
            raise InputError(f"model={self.model!r} has one item, so it predicts nothing.")
        doublings = (_LARGE[-1] << i for i in range(most.bit_length()))
        return [
            *sorted({n for n in (*range(1, _EVERY_N + 1), *_LARGE, *doublings) if n < most}),
            most,
        ]

    def _fail(self, n: int, rows: list[Difference]) -> None:
        headline = f"At n = {n} the function does not give {self._subject} of {self.model!r}."
        found = rows[0].found
        raise mismatch(headline, n, rows) from (
            found.error if isinstance(found, Unreadable) else None
        )


def _log(x: Fraction) -> float:
    if not x:
        return -math.inf
    shift = x.numerator.bit_length() - x.denominator.bit_length()  # x may lie below every float
    return math.log(x / Fraction(2) ** shift) + shift * math.log(2)


def _brief(result: Any) -> Any:
    return result if isinstance(result, Real | Unreadable) else reprlib.repr(result)
