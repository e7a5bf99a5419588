"""Both sides of a comparison as fractions, with the error that either may carry."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Number
from typing import Any

from ..arithmetic.digits import rounded_value
from ..arithmetic.values import Symbolic, Value, coprime_fraction, parameters_of
from ..combinatorics import SetPartition
from ..errors import InputError, LimitError
from ..formulas.computed import ComputedNumbers
from ..laws.law import Law, exact_values
from ..models.laws import partition_law
from ..models.model import Model
from ..models.spelling import as_model

__tracebackhide__ = True

_MOST_ITEMS = 10  # they have 115,975 set partitions
DIGITS = 20  # of an irrational number
Probabilities = Mapping[SetPartition, Fraction]


def numeric_model(model: Model | str) -> Model:
    """Take a model, or its spelling, if every parameter has a value."""
    model = as_model(model)
    _require_values(model)
    return model


def _require_values(model: Model) -> None:
    if names := model.parameters:
        values = ", ".join(f"{name}=..." for name in names)
        raise InputError(
            f"model={model!r} is symbolic, and code is compared with numbers: give "
            f"{' and '.join(names)} a value, as in model.subs({values})."
        )


class Numbers:
    """Reads numbers, and remembers the greatest relative error that any of them may have.

    >>> numbers = Numbers()
    >>> numbers.read(3), numbers.tolerance, numbers.read(0.5), numbers.tolerance
    (Fraction(3, 1), None, Fraction(1, 2), 1e-09)
    """

    def __init__(self) -> None:
        self._reader = ComputedNumbers()
        self._tolerance = 0.0

    @property
    def tolerance(self) -> float | None:
        return max(self._tolerance, self._reader.tolerance or 0) or None

    def allow(self, tolerance: float | None) -> None:
        self._tolerance = max(self._tolerance, tolerance or 0)

    def read(self, x: Any) -> Fraction:
        """Read what a user's function returned. Raise InputError unless it is a finite number."""
        if getattr(x, "size", None) == 1 and hasattr(x, "flat"):
            x = x.flat[0]
        if isinstance(x, Decimal) and x.is_finite():
            self._reader.note_rounding("float64")
            return Fraction(x)
        if getattr(x, "is_number", False) and not x.is_Rational:  # one of SymPy's
            self._reader.note_rounding("float64")
            return self.read(Decimal(str(x.evalf(DIGITS))) if x.is_real else str(x))
        if isinstance(x, complex | Decimal) or not (isinstance(x, Number) or hasattr(x, "q")):
            raise InputError(f"{reprlib.repr(x)} is not a finite real number.")
        return self.of_value(self._reader.value(x, "The value"))

    def of_value(self, x: Value) -> Fraction:
        """Read one of the package's own values."""
        if not isinstance(x, Symbolic):
            return coprime_fraction(int(x.p), int(x.q))
        if names := sorted(parameters_of(x)):
            raise InputError(f"Code is compared with numbers: give {' and '.join(names)} a value.")
        self.allow(10.0 ** (2 - DIGITS))
        return Fraction(rounded_value(x, DIGITS).decimal)

    def of_law(self, law: Law) -> dict[Any, Fraction]:
        self.allow(law.tolerance)
        if not law.digits:
            return {outcome: self.of_value(p) for outcome, p in exact_values(law).items()}
        self.allow(10.0 ** (2 - law.digits))
        exact = ComputedNumbers()  # an mpf is no float of the user's
        return {outcome: self.of_value(exact.value(p, "p")) for outcome, p in law.items()}

    def of_model(self, model: Model, n: int) -> dict[SetPartition, Fraction]:
        """Give the model's law of the set partitions of n items."""
        if n > _MOST_ITEMS:
            raise LimitError(
                f"n={n} is past the limit of {_MOST_ITEMS} items, since every set partition is "
                "compared. Most faults show by n = 5."
            )
        return self.of_law(partition_law(model, n))
