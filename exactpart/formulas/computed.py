"""Read the numbers that a user's code computed: exact ones, SymPy expressions or floats.

A float is read as the rational that it is, and whatever uses it then carries a tolerance.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from numbers import Rational, Real
from typing import Any

from flint import fmpq

from ..arithmetic.values import Symbolic, Value, rational
from ..errors import InputError
from .evaluation import Formula, Result, value_of
from .expression import STATE, Expression, free_names, parameters, substitute
from .inputs import as_expression, sympy_context

TOLERANCES = {"float16": 1e-2, "float32": 1e-5}
DOUBLE_TOLERANCE = 1e-9
_MIXED = "rounded floats cannot be mixed with symbols, so write 0.1 as Fraction(1, 10)"
_NOT_REAL, _NOT_FINITE = "that is not a real number", "a value must be finite, and not NaN"
_whole = lru_cache(maxsize=1 << 10)(fmpq)  # a value that recurs is sent between processes once


class BadNumber(Exception):
    """The message says what is wrong with a number, and the caller says where it came from."""


@dataclass
class ComputedNumbers:
    """Reads numbers, and remembers the tolerance, parameters and ranges that they have shown."""

    tolerance: float | None = None
    parameters: dict[str, None] = field(default_factory=dict)
    ranges: dict[Expression, None] = field(default_factory=dict)  # what SymPy symbols assume
    symbols: dict[str, Any] = field(default_factory=dict)

    def note_rounding(self, dtype: object = "float64") -> None:
        if "float" in (name := str(dtype).removeprefix("torch.")):
            self.tolerance = max(self.tolerance or 0, TOLERANCES.get(name, DOUBLE_TOLERANCE))

    def include(self, other: ComputedNumbers) -> None:
        """Take in what a copy in another process has seen."""
        self.tolerance = max(self.tolerance or 0, other.tolerance or 0) or None
        self.parameters.update(other.parameters)
        self.ranges.update(other.ranges)

    def read(self, x: Any, values: Mapping[str, Expression] | None = None) -> Result:
        """Give a number's value and where it is defined, with these values for its symbols."""
        if type(x) is int:
            result: Result = _whole(x), True
        elif type(x).__module__.startswith("sympy") and not getattr(x, "is_Rational", False):
            result = self._from_sympy(x, values or {})
        else:
            result = self._plain(x), True
        if self.tolerance and self.parameters:
            raise BadNumber(_MIXED)
        return result

    def value(self, x: Any, name: str) -> Value:
        """Read the argument `name`, which may have been computed or, if it is text, typed."""
        if isinstance(x, str | Decimal) or hasattr(x, "free_symbols"):
            self.symbols.update(sympy_context(x)[0])
            return value_of(as_expression(x, name, block=False, state=False), name)
        try:
            return x if isinstance(x, Symbolic) else self._plain(x)
        except BadNumber as fault:
            raise InputError(
                f"{name}={reprlib.repr(x)} must be a finite number: {fault}."
            ) from None

    def _plain(self, x: Any) -> Value:
        if hasattr(x, "dtype") and getattr(x, "size", 0) == 1 and hasattr(x, "item"):
            self.note_rounding(x.dtype)
            x = x.item()
        if isinstance(x, Rational | fmpq):
            return rational(x)
        if not isinstance(x, Real | Decimal):
            raise BadNumber(_NOT_REAL)
        if not x.is_finite() if isinstance(x, Decimal) else x != x or x in (math.inf, -math.inf):
            raise BadNumber(_NOT_FINITE)
        self.note_rounding()
        if hasattr(x, "man_exp"):  # an mpmath.mpf, which may lie far below the least float
            mantissa, exponent = x.man_exp
            return fmpq(int(mantissa)) * fmpq(2) ** exponent * (-1 if x < 0 else 1)
        return fmpq(*x.as_integer_ratio())  # type: ignore[union-attr]

    def _from_sympy(self, x: Any, values: Mapping[str, Expression]) -> Result:
        import sympy

        from .from_sympy import from_sympy

        if not isinstance(x, sympy.Expr) or x.has(sympy.I):
            raise BadNumber(_NOT_REAL)
        if x.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise BadNumber(_NOT_FINITE)
        floats = [float(number) for number in x.atoms(sympy.Float)]
        if floats and not x.free_symbols:
            return self._plain(float(x)), True
        if any(float(f"{number:.12g}") != number for number in floats):
            raise BadNumber(_MIXED)
        expression = substitute(from_sympy(x), values)
        if not self.parameters.keys() >= set(names := parameters(expression)):
            symbols, assumed = sympy_context(x)
            self.parameters.update(dict.fromkeys(names))
            self.ranges[substitute(assumed, values)] = None
            self.symbols.update(symbols)
        if reserved := free_names(expression) & STATE:
            raise BadNumber(f"{min(reserved)} cannot be the name of a parameter")
        return Formula(expression).at()
