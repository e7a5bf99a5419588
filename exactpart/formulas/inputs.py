"""Read a number or a formula that a user typed. A short float stands for its decimal, and a
longer one is a `Float`, which has its binary value.

What a user's code computed is read by `computed`, for which a float is a rounding.
"""

from __future__ import annotations

import numbers
import reprlib
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..errors import FormulaError, InputError, LimitError
from .expression import EVERYWHERE, Call, Expression, Float, Name, Number, Unknown, all_of
from .limits import MAX_DIGITS, require, within_limits
from .numerals import as_typed, exact_number, read_numeral
from .parsing.scope import require_scope
from .parsing.vocabulary import CONDITIONS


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
    value = getattr(value, "stands_for", None) or value
    try:
        if isinstance(value, str):
            from .reading import read_formula

            return read_formula(value, unknown, block=block, state=state)
        if isinstance(value, Number | Name | Call | Unknown):
            expression = within_limits(value)
        elif _is_instance(value, "sympy", "Basic"):
            from .from_sympy import from_sympy

            expression = from_sympy(value, unknown)
        else:
            return _number(value, name)
        if isinstance(expression, Call) and expression.function in CONDITIONS:
            raise FormulaError("A condition stands where a number should.")
        require_scope(expression, block=block, state=state)
    except (FormulaError, LimitError) as error:
        raise type(error)(f"{name}: {error}") from None
    return expression


def _number(value: Any, name: str) -> Number:
    if _is_instance(value, "numpy", "ndarray") and value.size == 1:  # as an optimiser passes
        value = value.reshape(())[()]
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return exact_number(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        # int() because NumPy's integers overflow in silence.
        return exact_number(Fraction(int(value.numerator), int(value.denominator)))
    is_numpy = _is_instance(value, "numpy", "floating")
    if not (is_numpy or isinstance(value, float | Decimal) or _is_instance(value, "mpmath", "mpf")):
        shown = " ".join(reprlib.repr(value).split())
        raise InputError(f'{name}={shown} must be a number or a formula, such as 2 or "3/2".')
    printed = str(value) if is_numpy or not isinstance(value, float) else repr(float(value))
    if "nan" in printed.lower() or "inf" in printed.lower():
        raise InputError(f"{name}={printed} must be a finite number.")
    if isinstance(value, Decimal):
        return as_typed(exact_number(decimal_value(printed)), printed)
    if is_numpy:  # a float32 holds 6 digits, so 7 show that it was rounded
        digits = min(SIGNIFICANT_DIGITS, sys.modules["numpy"].finfo(value).precision)
        return read_float(_numpy_decimal(value), Fraction(*value.as_integer_ratio()), digits)
    if isinstance(value, float):
        return read_float(printed, Fraction(value))
    return as_typed(exact_number(_from_mpmath(value)), printed)


def _numpy_decimal(value: Any) -> str:
    """Give the shortest decimal that identifies the float, whatever NumPy's print options are."""
    return str(sys.modules["numpy"].format_float_scientific(value, unique=True))


def _from_mpmath(value: Any) -> Fraction:
    """Take mpf("0.1") for 1/10, and an mpf that is no short decimal for its exact binary value."""
    precision = max(value.context.prec, sys.float_info.mant_dig)
    if decimal := shortest_decimal(value._mpf_, precision, SIGNIFICANT_DIGITS):
        return decimal_value(decimal)
    return binary_value(value._mpf_)


def binary_value(binary: Binary) -> Fraction:
    sign, mantissa, exponent, _ = binary
    return int(-mantissa if sign else mantissa) * Fraction(2) ** int(exponent)


def _is_instance(value: object, module: str, kind: str) -> bool:
    """Test a value's type without an import: a library that is not loaded has made no values."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


SIGNIFICANT_DIGITS = 12

#: mpmath's form of a float: its sign bit, mantissa, exponent of 2 and mantissa's length in bits.
Binary = tuple[int, int, int, int]


def decimal_value(text: str) -> Fraction:
    """Give the exact value of a decimal with an optional minus sign."""
    size = read_numeral(text.lstrip("-"))[0]
    return -size if text.startswith("-") else size


def read_float(printed: str, value: Fraction, digits: int = SIGNIFICANT_DIGITS) -> Number:
    """Take a float's shortest decimal as exact if it is short enough to have been typed.

    >>> read_float("0.1", Fraction(0.1))
    Number(value=Fraction(1, 10))
    """
    if len(printed.lower().partition("e")[0].replace(".", "").strip("-0")) <= digits:
        return as_typed(exact_number(decimal_value(printed)), printed)
    return Float(value) if digits == SIGNIFICANT_DIGITS else Float(value, 10.0**-digits)


def shortest_decimal(binary: Binary, precision: int, digits: int) -> str | None:
    """Give the shortest decimal of up to `digits` digits that rounds to this float, if any does."""
    from mpmath.libmp import from_str, round_nearest, to_str

    _, _, exponent, bits = binary
    require((abs(exponent) + bits) * 3 // 10, MAX_DIGITS, "digits in a number")
    decimals = (str(to_str(binary, count)) for count in range(1, digits + 1))
    return next((x for x in decimals if from_str(x, precision, round_nearest) == binary), None)


def sympy_context(*inputs: Any) -> tuple[dict[str, Any], Expression]:
    """Give the SymPy symbols among these inputs, by name, and their assumptions as a range."""
    symbolic = [x for x in inputs if hasattr(x, "free_symbols")]
    if not symbolic:
        return {}, EVERYWHERE
    from .from_sympy import assumed_range, symbols_of

    symbols = {name: symbol for x in symbolic for name, symbol in symbols_of(x).items()}
    return symbols, all_of(*map(assumed_range, symbolic))
