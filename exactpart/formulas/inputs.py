"""Read a number or a formula that a user typed. A short float stands for its decimal, and a
longer one is a `Float`, which has its binary value.

What a user's code computed is read by `computed`, for which a float is a rounding.
"""

from __future__ import annotations

import numbers
import reprlib
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import FormulaError, InputError, LimitError
from .expression import EVERYWHERE, Call, Expression, Name, Number, Unknown, all_of
from .limits import within_limits
from .numerals import as_typed, exact_number
from .parsing.scope import require_scope
from .parsing.vocabulary import CONDITIONS
from .typed_floats import (
    SIGNIFICANT_DIGITS,
    binary_value,
    decimal_value,
    read_float,
    shortest_decimal,
)

if TYPE_CHECKING:
    import sympy

#: The user's own SymPy symbols, by name. Answers are written in them.
Symbols: TypeAlias = "Mapping[str, sympy.Symbol]"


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


def _is_instance(value: object, module: str, kind: str) -> bool:
    """Test a value's type without an import: a library that is not loaded has made no values."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def sympy_context(*inputs: object) -> tuple[dict[str, sympy.Symbol], Expression]:
    """Give the SymPy symbols among these inputs, by name, and their assumptions as a range."""
    symbolic = [x for x in inputs if hasattr(x, "free_symbols")]
    if not symbolic:
        return {}, EVERYWHERE
    from .from_sympy import assumed_range, symbols_of

    symbols = {name: symbol for x in symbolic for name, symbol in symbols_of(x).items()}
    return symbols, all_of(*map(assumed_range, symbolic))
