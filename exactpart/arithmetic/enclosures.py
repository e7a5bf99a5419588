"""Balls that enclose a value without parameters, and the signs and floors that they prove.

A ball is FLINT's interval: a midpoint and a radius, with every rounding error accounted for. A
value without parameters is a rational, or a quotient of polynomials in constants such as π and √2,
so balls for those constants give a ball for it. A ball that excludes 0 proves a sign. No ball
proves that a number is 0, except by the bound for algebraic numbers in `_is_algebraic_zero`. So
where the limit on precision is reached, the answer is `Unsettled`, and never a guess.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import lcm, prod
from typing import TypeAlias

from flint import arb, fmpq

from ..errors import LimitError, UndecidedError
from .polynomials import evaluate
from .precision import at_precision, working_bits
from .rings import Atom, ring_of
from .values import Symbolic, Value, gamma_scale, quotient, rational

Ball: TypeAlias = arb

MAX_PRECISION = 1 << 14  # bits, beyond those of the value's own coefficients
_MAX_BITS_OF_A_NORM = 1 << 18
_MAX_BINARY_EXPONENT = 1 << 22  # of a ball's end that is to be written as a rational

# How to enclose each kind of atom, from its order q and the balls of its arguments.
ENCLOSURES: dict[str, Callable[..., Ball]] = {
    "pi": lambda q: arb.pi(),
    "exp": lambda q, u: (u / q).exp(),
    "root": lambda q, x: x.root(q),
    "log": lambda q, x: x.log(),
    "rgamma": lambda q, x: (x + q).rgamma(),
    "digamma": lambda q, x: x.digamma(),  # only in derivatives
}


@dataclass(eq=False)
class Unsettled(UndecidedError):
    """No enclosure within the limit on precision separates `value` from 0."""

    value: Value

    def __str__(self) -> str:
        return "A number is too close to 0 to tell whether it is 0."


def enclose(x: Value | Ball) -> Ball:
    """Enclose a value without parameters, at FLINT's working precision."""
    if not isinstance(x, Symbolic):
        return arb(x)
    unused = arb(0)  # for the atoms of its ring that do not occur in it
    balls = [
        _enclose_atom(atom, working_bits()) if atom in x.atoms else unused for atom in x.ring.atoms
    ]
    return evaluate(x.numerator, balls, arb(0)) / evaluate(x.denominator, balls, arb(0))


@lru_cache(maxsize=1 << 12)
def _enclose_atom(atom: Atom, precision: int) -> Ball:
    """Enclose a constant. The precision is passed only as part of the key of the cache."""
    if atom.kind == "enclosed":  # a number with no closed form, which brings its own method
        return atom.arguments[0].ball()
    ball = ENCLOSURES[atom.kind](atom.order, *map(enclose, atom.arguments))
    return ball if (scale := gamma_scale(atom)) == 1 else ball / enclose(scale)


def tightening(x: Value) -> Iterator[Ball]:
    """Enclose x at higher and higher precision, up to the limit."""
    coefficients = (
        [*x.numerator.coeffs(), *x.denominator.coeffs()] if isinstance(x, Symbolic) else [x]
    )
    own_bits = max(c.height_bits() for c in coefficients)
    limit = MAX_PRECISION + 2 * min(own_bits, 4 * MAX_PRECISION)
    precision = 16
    while precision < limit:
        precision = min(4 * precision, limit)
        with at_precision(precision):
            ball = enclose(x)
        yield ball


def sign(x: Value) -> int:
    """Give -1, 0 or 1 for a value without parameters, or raise `Unsettled`."""
    if not isinstance(x, Symbolic):
        return int(x > 0) - int(x < 0)
    for ball in tightening(x):
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    if _is_algebraic_zero(x):
        return 0
    raise Unsettled(x)


def _is_algebraic_zero(x: Symbolic) -> bool:
    """Say whether x is a quotient of polynomials in nested roots that is proved to be 0.

    Clear its denominators, to get an algebraic integer. Unless that is 0, its conjugates multiply
    to at least 1 in size. So if there are at most D of them, each below M, it is at least M^-D in
    size.
    """
    whole = quotient(x.ring, x.numerator) * lcm(*(int(c.q) for c in x.numerator.coeffs()))
    bits = _bits_of_conjugates(whole)  # log2 M
    degree = prod(atom.order for atom in ring_of(*x.atoms).atoms)  # D
    if bits is None or degree * bits > _MAX_BITS_OF_A_NORM:
        return False
    with at_precision(2 * (degree + 1) * bits + 64):
        return bool(abs(enclose(whole)) < arb(2) ** (-degree * bits))


def _bits_of_conjugates(x: Value) -> int | None:
    """Bound log2 of every conjugate of x, if it is written as an algebraic integer."""
    if not isinstance(x, Symbolic):
        return int(x.p.bit_length()) if x.q == 1 else None
    if not x.is_polynomial or any(atom.kind != "root" for atom in x.atoms):
        return None
    inside = [_bits_of_conjugates(atom.arguments[0]) for atom in x.atoms]
    sizes = [*inside, max(c.p.bit_length() for c in x.numerator.coeffs())]
    if None in sizes or any(c.q != 1 for c in x.numerator.coeffs()):
        return None
    # In the normal form each root has an exponent below its order, so it is less than its radicand.
    return sum(filter(None, sizes)) + len(x.numerator).bit_length()


def integer_part(x: Value) -> fmpq:
    """Give the floor of a value without parameters, or raise `Unsettled`."""
    if not isinstance(x, Symbolic):
        return fmpq(x.floor())
    for ball in tightening(x):
        if ball.is_finite() and ball.rad() < 0.25:  # so it holds one integer at most
            low, high = (end.floor() for end in bounds(ball))
            return fmpq(high) if low == high or sign(x - high) >= 0 else fmpq(low)
    raise LimitError(f"A floor is past the limit of {MAX_PRECISION} bits for an irrational number.")


def bounds(ball: Ball) -> tuple[fmpq, fmpq]:
    """Give rationals below and above a finite ball, which is to be of moderate size."""
    middle, radius = _dyadic(ball.mid()), _dyadic(ball.rad())
    return middle - radius, middle + radius


def _dyadic(exact: Ball) -> fmpq:
    """Give a ball of radius 0 as a rational."""
    _, exponent = exact.man_exp()
    if abs(exponent) > _MAX_BINARY_EXPONENT:
        raise LimitError("An irrational number is past the limit on a number's size.")
    return exact.fmpq()


def nearest_rational(x: Value) -> fmpq:
    """Give a rational as it is, and any other constant to more digits than a float has."""
    if not isinstance(x, Symbolic):
        return x
    ball = next((ball for ball in tightening(x) if ball.rel_accuracy_bits() > 80), None)
    return fmpq(0) if ball is None else _dyadic(ball.mid())


def within(x: Value, y: Value, tolerance: float | None) -> bool:
    """Say whether two values without parameters are equal, or within a relative tolerance."""
    if not tolerance:
        return sign(x - y) == 0
    # Their difference may well be a 0 that no enclosure can prove, so its sign is never asked.
    margin = (x * sign(x) + y * sign(y)) / 2 * rational(tolerance)
    return sign(margin - (x - y)) >= 0 and sign(margin + (x - y)) >= 0
