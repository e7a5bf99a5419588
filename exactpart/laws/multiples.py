"""Write many values that differ only by rational factors, and factor their polynomials once.

Under the restaurant, every shape with k blocks has a multiple of α^k/(α)_n as its probability.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ..arithmetic.values import ZERO, Symbolic, Value, as_fraction
from ..formulas.expression import Call, Expression, Number, call
from ..formulas.writing import for_display, for_users, formula_of

_REMEMBERED = 256


def cell_of(x: Value) -> Any:
    """Give what `for_display` does."""
    if not _is_quotient(x):
        return for_display(x + ZERO)
    scale = abs(x.numerator.leading_coefficient())
    return _times(_formula(x / scale), as_fraction(scale))


def number_of(x: Value, symbols: Mapping[str, Any]) -> Any:
    """Give what `for_users` does."""
    if not _is_quotient(x):
        return for_users(x, symbols)
    scale = abs(x.numerator.leading_coefficient())
    return _in_sympy(x / scale, tuple(symbols.items())) * as_fraction(scale)


def _is_quotient(x: Value) -> bool:
    """Say whether x is in parameters, and no polynomial: SymPy would multiply 2(a + 1) out."""
    if not isinstance(x, Symbolic) or x.is_polynomial:
        return False
    return all(atom.kind == "parameter" for atom in x.atoms)


_formula = lru_cache(_REMEMBERED)(formula_of)


@lru_cache(_REMEMBERED)
def _in_sympy(x: Symbolic, symbols: tuple[tuple[str, Any], ...]) -> Any:
    return for_users(x, dict(symbols))


def _times(formula: Any, scale: Fraction) -> Expression:
    """Multiply the numbers that lead the two sides of a quotient."""
    if formula.function == "neg":
        return call("neg", _times(formula.arguments[0], scale))
    (p, above), (q, below) = map(_split, formula.arguments)
    scale *= p / q
    return call("/", _joined(scale.numerator, above), _joined(scale.denominator, below))


def _split(side: Expression) -> tuple[Fraction, tuple[Expression, ...]]:
    factors = side.arguments if isinstance(side, Call) and side.function == "*" else (side,)
    return (
        (factors[0].value, factors[1:])
        if isinstance(factors[0], Number)
        else (Fraction(1), factors)
    )


def _joined(number: int, factors: tuple[Expression, ...]) -> Expression:
    if number != 1 or not factors:
        factors = (Number(Fraction(number)), *factors)
    return factors[0] if len(factors) == 1 else call("*", *factors)
