"""A function's value, gradient and Hessian at once, enclosed for every point of some balls.

This is forward automatic differentiation to the second order. A `Ball` is FLINT's enclosure of a
real number, and its arithmetic rounds outwards. A `Jet` holds a ball for f, for each ∂f/∂x_i and
for each ∂²f/∂x_i∂x_j. Sums, products and functions of jets follow the rules of calculus, so if the
variables are balls, the result holds the derivatives at every point of them.

A `Value` is an exact quotient of polynomials in atoms, which are parameters or functions of other
values. Whatever may not be analytic on the balls raises `Undefined`, or gives balls that are not
finite. Neither says that the function has no value there.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from operator import add, mul
from typing import TypeAlias

from flint import arb, arb_series, fmpq

from ...arithmetic.conditions import SIGNS, Condition, Junction
from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.precision import series_length
from ...arithmetic.rings import Atom
from ...arithmetic.values import Symbolic, Undefined, Value, gamma_scale, generator, has_parameters


class Jet:
    """`hessian` lists its rows one after another. A constant has no gradient, and no Hessian.

    >>> x, y = Jet.variables([arb(2), arb(3)])
    >>> [int(d.unique_fmpz()) for d in (x * x * y).hessian]
    [6, 4, 4, 0]
    """

    __slots__ = ("gradient", "hessian", "value")

    def __init__(self, value: Ball, gradient: Sequence[Ball] = (), hessian: Sequence[Ball] = ()):
        self.value, self.gradient, self.hessian = value, gradient, hessian

    @staticmethod
    def variables(values: Sequence[Ball]) -> list[Jet]:
        """Give the coordinate functions x_1, x_2, ... at these values."""
        d = range(len(values))
        zeros = [arb(0)] * len(d) ** 2
        return [Jet(x, [arb(int(i == j)) for j in d], zeros) for i, x in enumerate(values)]

    def through(self, value: Ball, first: Ball, second: Ball) -> Jet:
        """Give f(self) by the chain rule, from f and its two derivatives at self.value."""
        g = self.gradient
        squares = [second * x * y for x in g for y in g]
        return Jet(
            value, [first * x for x in g], [first * h + s for h, s in zip(self.hessian, squares)]
        )

    def __add__(self, other: Jet) -> Jet:
        if not (self.gradient and other.gradient):
            return (self if self.gradient else other).moved_to(self.value + other.value)
        return Jet(
            self.value + other.value,
            [x + y for x, y in zip(self.gradient, other.gradient)],
            [x + y for x, y in zip(self.hessian, other.hessian)],
        )

    def __neg__(self) -> Jet:
        return self.times(-1)

    def __sub__(self, other: Jet) -> Jet:
        return self + -other

    def __truediv__(self, other: Jet) -> Jet:
        return self * other**-1

    def moved_to(self, value: Ball) -> Jet:
        """Add a constant, so that it has this value."""
        return Jet(value, self.gradient, self.hessian)

    def times(self, c: Ball | fmpq | int) -> Jet:
        return Jet(self.value * c, [x * c for x in self.gradient], [x * c for x in self.hessian])

    def __mul__(self, other: Jet) -> Jet:
        u, v, f, g = self.value, other.value, self.gradient, other.gradient
        if not (f and g):
            return self.times(v) if f else other.times(u)
        mixed = [a * d + b * c for a, b in zip(f, g) for c, d in zip(f, g)]
        return Jet(
            u * v,
            [a * v + b * u for a, b in zip(f, g)],
            [a * v + b * u + c for a, b, c in zip(self.hessian, other.hessian, mixed)],
        )

    def __pow__(self, e: int) -> Jet:
        if e == 1:
            return self
        x = self.value
        below = arb(1) if e == 2 else x ** (e - 2)
        return self.through(below * x * x, below * x * e, below * (e * (e - 1)))

    def exp(self) -> Jet:
        y = self.value.exp()
        return self.through(y, y, y)

    def log(self) -> Jet:
        y = 1 / self.value
        return self.through(self.value.log(), y, -y * y)

    def sign(self) -> int:
        """Give the sign that it has in a whole neighbourhood."""
        if self.value > 0 or self.value < 0:
            return 1 if self.value > 0 else -1
        if all(x.is_zero() for x in (self.value, *self.gradient, *self.hessian)):
            return 0
        raise Undefined("a sign that may change")

    def floor(self) -> Jet:
        """Give the floor, if it is the same in a whole neighbourhood."""
        whole = Jet(self.value.floor())
        if not whole.value.is_exact():
            raise Undefined("a floor that may change")
        (self - whole).sign()  # this raises if it stands on a step, and may move off it
        return whole


def derivatives(f: Callable[[arb_series], arb_series], x: Ball) -> tuple[Ball, Ball, Ball]:
    """Give f(x), f'(x) and f''(x), for a function that takes FLINT's power series.

    >>> [int(y.unique_fmpz()) for y in derivatives(lambda t: t * t * t, arb(2))]
    [8, 12, 12]
    """
    with series_length(3):
        series = f(arb_series([x, 1], prec=3))
    return series[0], series[1], 2 * series[2]


NOUGHT, UNIT = Jet(arb(0)), Jet(arb(1))

Jets: TypeAlias = Mapping[str, Jet]  # for each parameter


def jet_of(x: Value, point: Jets) -> Jet:
    """Evaluate a value where its parameters are these jets."""
    if not has_parameters(x):
        return Jet(enclose(x))
    atoms = {atom: _atom(atom, point) for atom in x.atoms}
    sides = []
    for terms in _terms(x):
        products = []
        for c, powers in terms:
            term = reduce(mul, [atoms[atom] ** e for atom, e in powers]) if powers else UNIT
            products.append(term if c == 1 else term.times(c))
        sides.append(reduce(add, products))
    return sides[0] if x.is_polynomial else sides[0] / sides[1]


@lru_cache(maxsize=1 << 12)
def _terms(x: Symbolic) -> list[list[tuple[fmpq, list[tuple[Atom, int]]]]]:
    """List the numerator's terms, and any denominator's, as a coefficient and powers of atoms."""
    return [
        [(c, [(a, int(e)) for a, e in zip(x.ring.atoms, powers) if e]) for powers, c in p.terms()]
        for p in ([x.numerator] if x.is_polynomial else [x.numerator, x.denominator])
    ]


def _atom(atom: Atom, point: Jets) -> Jet:
    """Evaluate an atom. Its order q makes it exp(u/q), u^(1/q) or 1/Γ(u + q)."""
    if atom.kind == "parameter":
        return point[atom.name]
    if atom.kind == "if":
        test, first, second = atom.arguments
        return jet_of(first if holds(test, point) else second, point)
    if not atom.parameters:
        return Jet(enclose(generator(atom)))
    match atom.kind, [jet_of(x, point) for x in atom.arguments]:
        case "exp", [u]:
            return u.times(1 / arb(atom.order)).exp()
        case "log", [u]:
            return u.log()
        case "root", [u]:
            return u.log().times(1 / arb(atom.order)).exp() if u.sign() else u
        case "^", [u, v]:
            return (u.log() * v).exp() if u.sign() or v.sign() < 1 else u
        case "rgamma", [u]:
            return _rgamma(u + Jet(arb(atom.order))) / jet_of(gamma_scale(atom), point)
        case "rf", [u, v]:
            return _rgamma(u) / _rgamma(u + v)
        case "binomial", [u, v]:
            return _rgamma(v + UNIT) * _rgamma(u - v + UNIT) / _rgamma(u + UNIT)
        case "floor", [u]:
            return u.floor()
        case "abs", [u]:
            return u.times(u.sign())
        case "min" | "max", [u, v]:
            return u if ((u - v).sign() > 0) == (atom.kind == "max") else v
    raise Undefined(f"a function, {atom.kind}, whose derivatives are not known")


def _rgamma(u: Jet) -> Jet:
    """Give 1/Γ(u), which unlike Γ has no poles."""
    if not u.gradient:
        return Jet(u.value.rgamma())
    return u.through(*derivatives(arb_series.rgamma, u.value))


def holds(condition: Condition, point: Jets) -> bool:
    """Decide a condition in a whole neighbourhood, or raise `Undefined`."""
    if isinstance(condition, bool):
        return condition
    if isinstance(condition, Junction):
        return (all if condition.kind == "and" else any)(holds(x, point) for x in condition.parts)
    x = jet_of(condition.value, point)
    if condition.kind in SIGNS:
        return x.sign() in SIGNS[condition.kind]
    return ((x - x.floor()).sign() == 0) == (condition.kind == "integer")
