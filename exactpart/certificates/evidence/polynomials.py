"""A polynomial's terms, and division with remainder in one of its variables.

Here a `Value` is a polynomial with rational coefficients in named variables: an `fmpq` if it is
constant, and otherwise a `Symbolic`.
"""

from __future__ import annotations

from functools import lru_cache

from flint import fmpq

from ...arithmetic import values
from ...arithmetic.polynomials import coefficients_in
from ...arithmetic.values import ZERO, Symbolic, Value, symbol
from .terms import NoEvidence

#: The names of its variables, in order and each as often as its exponent: x²y is ("x", "x", "y").
Monomial = tuple[str, ...]

_MAX_TERMS = 500  # in a polynomial that an argument may hold
_REMEMBERED = 1 << 12  # the search asks about the same few polynomials over and over

#: Writes p as c_0 + c_1 x + c_2 x² + ..., where x is the variable of a given name.
coefficients = lru_cache(_REMEMBERED)(coefficients_in)


@lru_cache(_REMEMBERED)
def terms_of(p: Value) -> dict[Monomial, fmpq]:
    """Give each monomial with its coefficient. The result is shared, and must not be changed.

    >>> terms_of(3 * symbol("x") ** 2 + 1)
    {('x', 'x'): 3, (): 1}
    """
    if not isinstance(p, Symbolic):
        return {(): p} if p else {}
    return {
        tuple(sorted(atom.name for atom, e in zip(p.ring.atoms, exponents) for _ in range(e))): c
        for exponents, c in p.numerator.terms()
    }


def small(p: Value) -> Value:
    """Give p back, unless it is too long for an argument."""
    if isinstance(p, Symbolic) and len(p.numerator) > _MAX_TERMS:
        raise NoEvidence(f"multiplied out, it has more than {_MAX_TERMS} terms")
    return p


def degree(p: Value) -> int:
    """Give the total degree, which is 0 for any constant."""
    return max(map(len, terms_of(p)), default=0)


def factors_of(p: Value) -> tuple[tuple[Symbolic, int], ...]:
    """Give the factors that are not constant, with their exponents."""
    return values.factors_of(p)[1]


def divided(p: Value, divisor: Value, name: str) -> Value:
    """Give the quotient, for a divisor whose leading coefficient in that variable is a number.

    Long division: each round cancels the highest term of what is left.
    """
    *lower, lead = coefficients(divisor, name)
    quotient: Value = ZERO
    while len(rest := coefficients(p - quotient * divisor, name)) > len(lower):
        quotient += rest[-1] / lead * symbol(name) ** (len(rest) - 1 - len(lower))
    return quotient
