"""Read the numbers that a user's code computed: exact ones, SymPy expressions or floats.

Each becomes an exact `Value`: a rational, or a quotient of polynomials in parameters and
irrationals. A float is read as the rational that it is. But it may have been rounded, so the reader
notes a tolerance, a relative error, which whatever uses the number then carries. Two symbolic
values cannot be compared within a tolerance, so floats and symbols are not mixed.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any

from flint import fmpq

from ..arithmetic.values import Symbolic, Value
from ..errors import InputError
from .evaluation import Formula, Result, value_of
from .expression import STATE, Expression, free_names, parameters, substitute
from .inputs import as_expression, sympy_context
from .libraries import is_instance

if TYPE_CHECKING:
    import sympy

#: The relative error that is allowed to a computed float: far above one rounding of its type.
TOLERANCES = {"float16": 1e-2, "float32": 1e-5}
DOUBLE_TOLERANCE = 1e-9
_MIXED = "rounded floats cannot be mixed with symbols, so write 0.1 as Fraction(1, 10)"
_NOT_REAL = "that is not a real number"
_NOT_FINITE = "a value must be finite, and not NaN"
_whole = lru_cache(maxsize=1 << 10)(fmpq)  # a value that recurs is sent between processes once


class BadNumber(Exception):
    """The message says what is wrong with a number, and the caller says where it came from."""


@dataclass
class ComputedNumbers:
    """Reads numbers, and remembers the tolerance, parameters and ranges that they have shown.

    The dicts of None are sets that keep their order. `symbols` holds the user's own, by name.
    """

    tolerance: float | None = None
    parameters: dict[str, None] = field(default_factory=dict)
    ranges: dict[Expression, None] = field(default_factory=dict)  # what SymPy symbols assume
    symbols: dict[str, sympy.Symbol] = field(default_factory=dict)

    def note_rounding(self, dtype: object = "float64") -> None:
        """Widen the tolerance to suit a number of this type, if the type is a float."""
        if "float" in (name := str(dtype).removeprefix("torch.")):
            self.tolerance = max(self.tolerance or 0, TOLERANCES.get(name, DOUBLE_TOLERANCE))

    def include(self, other: ComputedNumbers) -> None:
        """Take in what a copy in another process has seen."""
        self.tolerance = max(self.tolerance or 0, other.tolerance or 0) or None
        self.parameters.update(other.parameters)
        self.ranges.update(other.ranges)

    def read(self, x: object, values: Mapping[str, Expression] | None = None) -> Result:
        """Give a number's value and where it is defined, with these values for its symbols."""
        if type(x) is int:
            result: Result = _whole(x), True
        elif is_instance(x, "sympy", "Basic") and not x.is_Rational:
            result = self._from_sympy(x, values or {})
        else:
            result = self._plain(x), True
        if self.tolerance and self.parameters:
            raise BadNumber(_MIXED)
        return result

    def value(self, x: object, name: str) -> Value:
        """Read the argument `name`, which may have been computed or, if it is text, typed."""
        if isinstance(x, str | Decimal) or is_instance(x, "sympy", "Basic"):
            self.symbols.update(sympy_context(x)[0])
            return value_of(as_expression(x, name, block=False, state=False), name)
        try:
            return x if isinstance(x, Symbolic) else self._plain(x)
        except BadNumber as fault:
            raise InputError(
                f"{name}={reprlib.repr(x)} must be a finite number: {fault}."
            ) from None

    def _plain(self, x: Any) -> Value:
        """Read a number that has no symbols."""
        if hasattr(x, "dtype") and getattr(x, "size", 0) == 1:  # one number of an array library's
            self.note_rounding(x.dtype)
            x = x.item()
        if isinstance(x, Rational | fmpq):
            return fmpq(int(x.numerator), int(x.denominator))
        if not isinstance(x, Real | Decimal):
            raise BadNumber(_NOT_REAL)
        is_finite = x.is_finite() if isinstance(x, Decimal) else x == x and abs(x) != math.inf
        if not is_finite:
            raise BadNumber(_NOT_FINITE)
        self.note_rounding()
        if hasattr(x, "man_exp"):  # an mpf of any context, which may lie far below the least float
            mantissa, exponent = x.man_exp
            return fmpq(int(mantissa)) * fmpq(2) ** exponent * (-1 if x < 0 else 1)
        return fmpq(*x.as_integer_ratio())  # type: ignore[union-attr]

    def _from_sympy(self, x: sympy.Basic, values: Mapping[str, Expression]) -> Result:
        """Read a SymPy expression, and note its parameters with what their symbols assume."""
        import sympy

        from .from_sympy import from_sympy

        if not isinstance(x, sympy.Expr) or x.has(sympy.I):
            raise BadNumber(_NOT_REAL)
        if x.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise BadNumber(_NOT_FINITE)
        floats = [float(number) for number in x.atoms(sympy.Float)]
        if floats and not x.free_symbols:
            return self._plain(float(x)), True
        # Beside symbols, a float is taken only if it is short enough to have been typed.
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
        if (formula := Formula(expression)).reads_blocks:  # such as a Function called count
            raise BadNumber(_NOT_REAL)
        return formula.at()
