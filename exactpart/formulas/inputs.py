"""Read a number or a formula that a user passed as an argument, into a tree (`Expression`).

A text is parsed, a SymPy expression is translated, and a number of any usual type becomes a
`Number`. A short float stands for its decimal, and a longer one is a `Float`, which has its binary
value. The parser and SymPy are slow to import, so each is loaded only when it is needed.

What a user's code computed is read by `computed`, for which a float is a rounding.
"""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import FormulaError, InputError, LimitError, briefly
from .expression import EVERYWHERE, Expression, Number, all_of, is_call
from .libraries import is_instance
from .limits import within_limits
from .numerals import as_typed, exact_number, read_numeral
from .parsing.scope import require_scope
from .parsing.vocabulary import CONDITIONS
from .typed_floats import (
    SIGNIFICANT_DIGITS,
    mpmath_value,
    read_float,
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

    The names in `unknown` are functions to be solved for. Without `block`, n_j and j may only be
    inside `sum` and `prod`. Without `state`, there may be only numbers and parameters. Every
    refusal names the argument.

    >>> as_expression(0.1, "alpha")
    Number(value=Fraction(1, 10))
    """
    # An estimate that `fit` gave as digits is read as the exact formula behind them.
    value = getattr(value, "stands_for", None) or value
    try:
        if isinstance(value, str):
            from .reading import read_formula

            return read_formula(value, unknown, block=block, state=state)
        if isinstance(value, Expression):
            expression = within_limits(value)
        elif is_instance(value, "sympy", "Basic"):
            from .from_sympy import from_sympy

            expression = from_sympy(value, unknown)
        else:
            return _number(value, name)
        if is_call(expression, *CONDITIONS):
            raise FormulaError("A condition stands where a number should.")
        require_scope(expression, block=block, state=state)
    except (FormulaError, LimitError) as error:
        raise type(error)(f"{name}: {error}") from None
    return expression


def _number(value: Any, name: str) -> Number:
    """Read a number of Python's, NumPy's or mpmath's."""
    if is_instance(value, "numpy", "ndarray") and value.size == 1:  # as an optimiser passes
        value = value.reshape(())[()]
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return exact_number(value)  # which spares a gcd
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        # int() because NumPy's integers overflow in silence.
        return exact_number(Fraction(int(value.numerator), int(value.denominator)))
    is_numpy = is_instance(value, "numpy", "floating")
    if not (is_numpy or isinstance(value, float | Decimal) or is_instance(value, "mpmath", "mpf")):
        shown = briefly(value)
        raise InputError(f'{name}={shown} must be a number or a formula, such as 2 or "3/2".')
    printed = repr(float(value)) if isinstance(value, float) else str(value)
    if "nan" in printed.lower() or "inf" in printed.lower():
        raise InputError(f"{name}={printed} must be a finite number.")
    if isinstance(value, float):
        return read_float(printed, Fraction(value))
    if is_numpy:
        import numpy

        # A float32 holds 6 digits, so 7 show that it was rounded.
        digits = min(SIGNIFICANT_DIGITS, numpy.finfo(value).precision)
        shortest = numpy.format_float_scientific(value, unique=True)  # whatever the print options
        return read_float(shortest, Fraction(*value.as_integer_ratio()), digits)
    exact = read_numeral(printed)[0] if isinstance(value, Decimal) else mpmath_value(value)
    return as_typed(exact_number(exact), printed)


def sympy_context(*inputs: object) -> tuple[dict[str, sympy.Symbol], Expression]:
    """Give the SymPy symbols among these inputs, by name, and their assumptions as a range."""
    symbolic = [x for x in inputs if is_instance(x, "sympy", "Basic")]
    if not symbolic:
        return {}, EVERYWHERE
    from .from_sympy import assumed_range, symbols_of

    symbols = {name: symbol for x in symbolic for name, symbol in symbols_of(x).items()}
    return symbols, all_of(*map(assumed_range, symbolic))
