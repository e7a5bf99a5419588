"""A polynomial's terms, and division with remainder in one of its variables."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from ...arithmetic.values import ZERO, Symbolic, Value, product, symbol
from .steps import NoEvidence

_MAX_TERMS = 500


@lru_cache(maxsize=1 << 12)
def terms_of(p: Value) -> dict[Any, Value]:
    """Give each monomial, as its variables' names and exponents, with its coefficient."""
    if not isinstance(p, Symbolic):
        return {(): p} if p else {}
    names = [atom.name for atom in p.ring.atoms]
    found: dict[Hashable, Value] = {}
    for exponents, c in p.numerator.terms():
        found[tuple(sorted((x, int(e)) for x, e in zip(names, exponents) if e))] = c
    return found


def small(p: Value) -> Value:
    if isinstance(p, Symbolic) and len(p.numerator) > _MAX_TERMS:
        raise NoEvidence(f"multiplied out, it has more than {_MAX_TERMS} terms")
    return p


def degree(p: Value) -> int:
    return int(p.numerator.total_degree()) if isinstance(p, Symbolic) else 0


@lru_cache(maxsize=1 << 12)
def coefficients(p: Value, name: str) -> tuple[Value, ...]:
    """Write p as c_0 + c_1 x + c_2 x² + ..., where x is the variable of that name.

    >>> x, y = symbol("x"), symbol("y")
    >>> coefficients(x * x * y + 2, "x")
    (2, 0, (y))
    """
    found = [ZERO]
    for monomial, c in terms_of(p).items():
        power = dict(monomial).get(name, 0)
        found += [ZERO] * (power + 1 - len(found))
        found[power] += product(symbol(x) ** e for x, e in monomial if x != name) * c
    return tuple(found)


def exact_quotient(p: Value, divisor: Value) -> Value | None:
    quotient = p / divisor
    return quotient if getattr(quotient, "is_polynomial", True) else None


def divided(p: Value, divisor: Value, name: str) -> Value:
    """Give the quotient, for a divisor whose leading coefficient in that variable is a number."""
    *lower, lead = coefficients(divisor, name)
    quotient = ZERO
    while len(rest := coefficients(p - quotient * divisor, name)) > len(lower):
        quotient += rest[-1] / lead * symbol(name) ** (len(rest) - 1 - len(lower))
    return quotient


def factors_of(p: Value) -> tuple[Value, tuple[tuple[Value, int], ...]]:
    return p.factors if isinstance(p, Symbolic) else (p, ())
