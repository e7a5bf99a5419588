"""The exact derivative of a value in one parameter.

A value is a quotient p/q of polynomials in atoms g, which are parameters or functions of other
values. By the chain rule its derivative is the sum over the atoms of ∂(p/q)/∂g times g'.
"""

from __future__ import annotations

from functools import lru_cache

from ...arithmetic.powers import log
from ...arithmetic.rings import Atom
from ...arithmetic.values import (
    ONE,
    ZERO,
    Value,
    gamma_scale,
    generator,
    has_parameters,
    quotient,
    total,
)


@lru_cache(maxsize=1 << 12)
def derivative(x: Value, name: str) -> Value | None:
    """Differentiate, or give None if the parameter is inside a function with cases.

    >>> from ...arithmetic.values import symbol
    >>> derivative(log(symbol("a") ** 2 + 1), "a")
    (2*a)/(a^2 + 1)
    """
    if not has_parameters(x) or name not in x.parameters:
        return ZERO
    p, q, terms = x.numerator, x.denominator, []
    for i, atom in enumerate(x.ring.atoms):
        if atom in x.atoms and name in atom.parameters:
            if (inner := _derivative_of_atom(atom, name)) is None:
                return None
            terms.append(quotient(x.ring, p.derivative(i) * q - p * q.derivative(i), q * q) * inner)
    return total(terms)


def _derivative_of_atom(atom: Atom, name: str) -> Value | None:
    """Differentiate g, which is exp(u/q), log u, u^(1/q), u^v or 1/Γ(u + q), for its order q."""
    if atom.kind == "parameter":
        return ONE
    if atom.kind not in ("exp", "log", "root", "^", "rgamma"):
        return None
    g, u = generator(atom), atom.arguments[0]
    # The second thing that may vary is the exponent, or the factor by which 1/Γ is scaled.
    v = atom.arguments[1] if atom.kind == "^" else gamma_scale(atom)
    du, dv = derivative(u, name), derivative(v, name)
    if du is None or dv is None or u == 0:
        return None
    match atom.kind:
        case "exp":
            return g * du / atom.order
        case "log":
            return du / u
        case "root":
            return g * du / (u * atom.order)
        case "^":
            return g * (dv * log(u) + v * du / u)
    digamma = generator(Atom.of("digamma", u + atom.order))
    return -g * (digamma * du + dv / v)
