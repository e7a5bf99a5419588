"""The one door for whatever a user passes as a number or a formula."""

from __future__ import annotations

import numbers
import reprlib
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..errors import FormulaError, InputError, LimitError
from ..formulas import floats
from .expression import Call, Expression, Name, Number, Unknown
from .functions import CONDITIONS
from .limits import within_limits
from .numerals import exact_number
from .scope import require_scope


def as_expression(
    value: object,
    name: str,
    *,
    unknown: str | Iterable[str] = (),
    block: bool = True,
    state: bool = True,
) -> Expression:
    """Read the argument `name`: a text, a number of any usual type, or a SymPy expression.

    `unknown`, `block` and `state` are as in `read_formula`. Every refusal names the argument.

    >>> as_expression(0.1, "alpha")
    Number(value=Fraction(1, 10))
    """
    try:
        if isinstance(value, str):
            from exactpart.formulas.reading import read_formula

            return read_formula(value, unknown, block=block, state=state)
        if isinstance(value, Number | Name | Call | Unknown):
            expression = within_limits(value)
        elif _is_instance(value, "sympy", "Basic"):
            from exactpart.formulas.from_sympy import from_sympy

            expression = from_sympy(value, unknown)
        else:
            return exact_number(_rational(value, name))
        if isinstance(expression, Call) and expression.function in CONDITIONS:
            raise FormulaError("A condition stands where a number should.")
        require_scope(expression, block=block, state=state)
    except (FormulaError, LimitError) as error:
        raise type(error)(f"{name}: {error}") from None
    return expression


def _rational(value: Any, name: str) -> Fraction:
    if _is_instance(value, "numpy", "ndarray") and value.ndim == 0:
        value = value[()]
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        # int() because NumPy's integers overflow in silence.
        return Fraction(int(value.numerator), int(value.denominator))
    is_numpy = _is_instance(value, "numpy", "floating")
    if not (is_numpy or isinstance(value, float | Decimal) or _is_instance(value, "mpmath", "mpf")):
        shown = " ".join(reprlib.repr(value).split())
        raise InputError(f'{name}={shown} must be a number or a formula, such as 2 or "3/2".')
    printed = str(value) if is_numpy or not isinstance(value, float) else repr(float(value))
    if "nan" in printed.lower() or "inf" in printed.lower():
        raise InputError(f"{name}={printed} must be a finite number.")
    if isinstance(value, Decimal):
        return floats.decimal_value(printed)
    if is_numpy:  # a float32 holds 6 digits, so 7 show that it was rounded
        digits = min(floats.SIGNIFICANT_DIGITS, sys.modules["numpy"].finfo(value).precision)
        return floats.typed_decimal(_numpy_decimal(value), f"{name}={printed}", digits)
    if isinstance(value, float):
        return floats.typed_decimal(printed, f"{name}={printed}")
    return _from_mpmath(value)


def _numpy_decimal(value: Any) -> str:
    """Give the shortest decimal that identifies the float, whatever NumPy's print options are."""
    return str(sys.modules["numpy"].format_float_scientific(value, unique=True))


def _from_mpmath(value: Any) -> Fraction:
    """Take mpf("0.1") for 1/10, and an mpf that is no short decimal for its exact binary value."""
    sign, mantissa, exponent, _ = value._mpf_
    precision = max(value.context.prec, sys.float_info.mant_dig)
    if decimal := floats.shortest_decimal(value._mpf_, precision, floats.SIGNIFICANT_DIGITS):
        return floats.decimal_value(decimal)
    return int(-mantissa if sign else mantissa) * Fraction(2) ** int(exponent)


def _is_instance(value: object, module: str, kind: str) -> bool:
    """Test a value's type without an import: a library that is not loaded has made no values."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))
