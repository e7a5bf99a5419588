"""Read a number or a formula that a user typed. A short float stands for its decimal.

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
from .expression import EVERYWHERE, Call, Expression, Name, Number, Unknown, all_of
from .limits import MAX_DIGITS, require, within_limits
from .numerals import exact_number, read_numeral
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
        return decimal_value(printed)
    if is_numpy:  # a float32 holds 6 digits, so 7 show that it was rounded
        digits = min(SIGNIFICANT_DIGITS, sys.modules["numpy"].finfo(value).precision)
        return typed_decimal(_numpy_decimal(value), f"{name}={printed}", digits)
    if isinstance(value, float):
        return typed_decimal(printed, f"{name}={printed}")
    return _from_mpmath(value)


def _numpy_decimal(value: Any) -> str:
    """Give the shortest decimal that identifies the float, whatever NumPy's print options are."""
    return str(sys.modules["numpy"].format_float_scientific(value, unique=True))


def _from_mpmath(value: Any) -> Fraction:
    """Take mpf("0.1") for 1/10, and an mpf that is no short decimal for its exact binary value."""
    sign, mantissa, exponent, _ = value._mpf_
    precision = max(value.context.prec, sys.float_info.mant_dig)
    if decimal := shortest_decimal(value._mpf_, precision, SIGNIFICANT_DIGITS):
        return decimal_value(decimal)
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


def typed_decimal(printed: str, subject: str, digits: int = SIGNIFICANT_DIGITS) -> Fraction:
    """Take a float's shortest decimal as exact if it is short enough to have been typed.

    >>> typed_decimal(repr(0.1), "alpha=0.1")
    Fraction(1, 10)
    """
    value = decimal_value(printed)
    if len("".join(map(str, Decimal(printed).as_tuple().digits)).strip("0")) <= digits:
        return value
    simple = value.limit_denominator(10_000)
    near = simple and abs(simple - value) <= abs(value) / 10**digits
    raise InputError(
        f"{subject} is a float of more than {digits} significant digits, so it has probably been"
        f' rounded; give the exact number as text, such as "{simple if near else "1/3"}",'
        " or pass Fraction(x) for the float's own value."
    )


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
