"""Gamma, factorials and their kin. Each function assumes that its arguments are in its domain.

A product with a whole number of factors is multiplied out. Anything else is written in atoms, which
are calls that are left standing. The atom for Gamma is 1/Γ, which has no poles, so its recurrence
1/Γ(x) = x/Γ(x + 1) holds everywhere. The whole part of its argument is kept apart, as the atom's
`order`, and by that the ring knows that Γ(a + 2)/Γ(a) is a(a + 1).
"""

from typing import TypeGuard

from flint import fmpq, fmpz

from .conditions import integer
from .enclosures import integer_part
from .powers import pi, power
from .rings import Atom
from .sizes import allow_power
from .values import ONE, ZERO, Symbolic, Value, gamma_scale, generator, parameters_of, product

# The solver can use the zeros and the sign of a long product in the state, but not its expansion.
_STATE = frozenset({"n", "k", "n_i", "n_j", "n_u"})
_LONGEST_IN_THE_STATE = 8


def is_whole(x: Value) -> TypeGuard[fmpq]:
    """Say whether x is written as an integer."""
    return not isinstance(x, Symbolic) and x.q == 1


def reciprocal_gamma(x: Value) -> Value:
    """Give 1/Γ(x), which is 0 at 0, -1, -2, ...

    >>> reciprocal_gamma(fmpq(4))
    1/6
    """
    if is_whole(x):
        return ONE / rising(ONE, x - 1) if x > 0 else ZERO
    if not isinstance(x, Symbolic):
        rest = x - x.floor()
        # Γ(1/2) is √π. At any other fraction it is an atom of its own.
        base = power(pi(), -rest) if 2 * rest == 1 else generator(Atom.of("rgamma", rest, order=0))
        return base / rising(rest, x - rest)
    # For x = p/q the atom is 1/(q^shift Γ(x + shift)), so that its recurrence has no division.
    shift = int(x.numerator[x.denominator.monomial(0)].floor())
    atom = Atom.of("rgamma", x - shift, order=shift)
    return generator(atom) * gamma_scale(atom)


def gamma(x: Value) -> Value:
    return rising(ONE, x - 1) if is_whole(x) else ONE / reciprocal_gamma(x)


def rising(x: Value, count: Value) -> Value:
    """Give x (x + 1) ... (x + count - 1), which is Γ(x + count)/Γ(x).

    >>> rising(fmpq(2), fmpq(3))
    24
    """
    if not is_whole(count):
        if parameters_of(count):
            return generator(Atom.of("rf", x, count))
        if integer(count):  # though it is not written as one, and then both Γ may be at a pole
            return rising(x, integer_part(count))
        return gamma(x + count) * reciprocal_gamma(x)
    m = int(count)
    if m < 0:
        return ONE / rising(x + m, -count)
    if is_whole(x) and x <= 0 < x + m:
        return ZERO
    if m > _LONGEST_IN_THE_STATE and parameters_of(x) & _STATE:
        return generator(Atom.of("rf", x, count))
    allow_power(x, m, spread=m)
    if is_whole(x):
        return fmpq(fmpz.fac_ui(fmpz(m)) if x == 1 else x.p.rising(m))
    if isinstance(x, Symbolic):
        return product(x + i for i in range(m))
    return fmpq(product(x.p + i * x.q for i in range(m))) / x.q**m


def falling(x: Value, count: Value) -> Value:
    """Give x (x - 1) ... (x - count + 1)."""
    return rising(x - count + 1, count)


def binomial(x: Value, m: Value) -> Value:
    """Give x (x - 1) ... (x - m + 1)/m!, which is 0 for m = -1, -2, ..."""
    if is_whole(x) and is_whole(m) and 0 <= x - m < m:
        m = x - m  # C(x, m) = C(x, x - m), which is the shorter product
    if is_whole(m) and (m < 0 or (is_whole(x) and 0 <= x < m)):
        return ZERO
    if parameters_of(m):
        return generator(Atom.of("binomial", x, m))
    return falling(x, m) * reciprocal_gamma(m + 1)
