"""Exact real values: a FLINT rational, or a quotient of polynomials in parameters and irrationals.

A `Value` is an `fmpq` or a `Symbolic`. The variables of a `Symbolic` are its atoms: parameters such
as a, and calls such as exp(a) or √2, which `rings` describes.

Both kinds take + - * / and integer powers, with each other and with ints, so an algorithm is
written once. A result that reduces to a rational is an `fmpq`. Hence `x - y == 0` being True
proves that x = y wherever both are defined. Its being False proves nothing: ask `sign`, or a
`Region`.

>>> a = symbol("a")
>>> (a**2 - 1) / (a - 1) - a
1
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count
from math import comb, prod
from numbers import Rational
from typing import TypeAlias, TypeGuard, TypeVar

from flint import arb, fmpq, fmpz

from ..errors import InternalError, LimitError
from .rings import Atom, HasAtoms, Polynomial, Ring, join, ring_of
from .rings import atoms_of as atoms_of
from .rings import parameters_of as parameters_of

ZERO, ONE = fmpq(0), fmpq(1)
_MAX_TERMS_AT_WORK = 3_000_000  # in a product of two polynomials, before anything cancels
_MAX_TERMS_TO_FACTOR = 5000
_MAX_DEGREE_TO_FACTOR = 1000
_RATIONAL = (fmpq, int, fmpz)


class Undefined(InternalError, ArithmeticError):
    """A formula has no real value here. `step` says why, as in "a division by 0".

    Whoever evaluates a formula has to say what that means for the question that was asked. So one
    that reaches a user is a fault in the package, and reads as one.
    """

    def __init__(self, step: str = "a step that has no value") -> None:
        super().__init__(f"A formula that should have had a value holds {step}.")
        self.step = step

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.step,)


class Symbolic(HasAtoms):
    """numerator / denominator in `ring`, with no common factor and a monic denominator.

    It is never a rational. Make one by `symbol`, by arithmetic or by `quotient`, which keep this
    form.
    """

    # The same quotient in the larger ring that was last asked for. A loop asks for one many times.
    _lifted: tuple[Ring, Polynomial, Polynomial] | None = None

    def __init__(self, ring: Ring, numerator: Polynomial, denominator: Polynomial) -> None:
        self.ring, self.numerator, self.denominator = ring, numerator, denominator

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms that occur."""
        degrees = map(max, self.numerator.degrees(), self.denominator.degrees())
        return tuple(atom for atom, degree in zip(self.ring.atoms, degrees) if degree > 0)

    @cached_property
    def factors(self) -> tuple[fmpq, tuple[tuple[Symbolic, int], ...]]:
        """A rational, and polynomials with their exponents, which are negative below the line."""
        top, above = _factor(self.numerator)
        bottom, below = _factor(self.denominator)
        powers = [*above, *((factor, -exponent) for factor, exponent in below)]
        return top / bottom, tuple((Symbolic(self.ring, f, self.ring.one), e) for f, e in powers)

    @cached_property
    def _text(self) -> str:
        return f"({self.numerator})" + ("" if self.is_polynomial else f"/({self.denominator})")

    @property
    def is_polynomial(self) -> bool:
        return bool(self.denominator.is_one())

    def __repr__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        """Say whether the two are written alike."""
        return isinstance(other, Symbolic) and self._text == other._text

    def __reduce__(self) -> tuple[object, ...]:
        return _from_terms, (self.ring, self.numerator.to_dict(), self.denominator.to_dict())

    def _in(self, ring: Ring) -> tuple[Polynomial, Polynomial]:
        """Give the numerator and the denominator in a ring that can express them."""
        if ring is self.ring:
            return self.numerator, self.denominator
        lifted = self._lifted  # read once, since another thread may replace it
        if not lifted or lifted[0] is not ring:
            p, q = self.numerator, self.denominator
            self._lifted = lifted = ring, ring.lift(p, self.ring), ring.lift(q, self.ring)
        return lifted[1:]

    def __add__(self, other: Operand) -> Value:
        if isinstance(other, Symbolic):
            ring = self.ring if other.ring is self.ring else join(self.ring, other.ring)
            (p, q), (r, s) = self._in(ring), other._in(ring)
            if q == s:
                return quotient(ring, p + r, q)
            common = q.gcd(s)
            s /= common
            return quotient(ring, _times(p, s) + _times(r, q / common), _times(q, s))
        if isinstance(other, _RATIONAL):
            return Symbolic(self.ring, self.numerator + self.denominator * other, self.denominator)
        return NotImplemented

    def __mul__(self, other: Operand) -> Value:
        if isinstance(other, Symbolic):
            ring = self.ring if other.ring is self.ring else join(self.ring, other.ring)
            (p, q), (r, s) = self._in(ring), other._in(ring)
            return quotient(ring, _times(p, r), q if s is ring.one else _times(q, s))
        if isinstance(other, _RATIONAL):
            return Symbolic(self.ring, self.numerator * other, self.denominator) if other else ZERO
        return NotImplemented

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Symbolic:
        return Symbolic(self.ring, -self.numerator, self.denominator)

    def __sub__(self, other: Operand) -> Value:
        return self + -other

    def __rsub__(self, other: Operand) -> Value:
        return -self + other

    def __truediv__(self, other: Operand) -> Value:
        return self * (ONE / other)

    def __rtruediv__(self, other: Operand) -> Value:
        lead = self.numerator.leading_coefficient()
        return Symbolic(self.ring, self.denominator / lead, self.numerator / lead) * other

    def __pow__(self, exponent: int) -> Value:
        if exponent < 0:
            return (ONE / self) ** -exponent
        return quotient(self.ring, self.numerator**exponent, self.denominator**exponent)


Value: TypeAlias = fmpq | Symbolic

# What may stand beside a `Symbolic`. A ball gives `NotImplemented`. It is listed so that one
# algorithm can be typed for exact values and for balls, though no run of it mixes the two.
Operand: TypeAlias = Value | fmpz | int | arb

Term = TypeVar("Term")  # of a sum or a product: an exact value, a ball, or a polynomial in those


def _times(p: Polynomial, q: Polynomial) -> Polynomial:
    """Multiply, unless the product could have too many terms: out of memory, FLINT aborts.

    Its terms are bounded in three ways: by the pairs of terms, by the degree in each atom, and by
    the total degree.
    """
    if len(p) * len(q) > _MAX_TERMS_AT_WORK:
        degrees = [int(d + e) for d, e in zip(p.degrees(), q.degrees()) if d + e > 0]
        by_total_degree = comb(
            int(p.total_degree() + q.total_degree()) + len(degrees), len(degrees)
        )
        if min(prod(d + 1 for d in degrees), by_total_degree) > _MAX_TERMS_AT_WORK:
            raise LimitError(f"A symbolic value is past the limit of {_MAX_TERMS_AT_WORK:,} terms.")
    return p * q


def _factor(p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """Factor a polynomial, unless that would take too long. Nothing relies on irreducibility."""
    if len(p) > 1 and (len(p) > _MAX_TERMS_TO_FACTOR or p.total_degree() > _MAX_DEGREE_TO_FACTOR):
        return p.leading_coefficient(), [(p / p.leading_coefficient(), 1)]
    degrees = [int(d) + 1 for d in p.degrees() if d > 0] if len(p) > 40 else []
    if len(degrees) < 2 or prod(degrees) > 20 * len(p):  # it is short, univariate or sparse
        return p.factor()
    # FLINT first tries small values of the variables. There a sum of rising factorials falls into
    # linear factors, and it takes exponential time to recombine them. So the origin is moved.
    moves = list(zip(p.context().gens(), count(101, 110)))
    content, factors = p.compose(*(x + c for x, c in moves)).factor()
    return content, [(f.compose(*(x - c for x, c in moves)), e) for f, e in factors]


def quotient(ring: Ring, numerator: Polynomial, denominator: Polynomial | None = None) -> Value:
    """Bring a quotient of polynomials to its normal form."""
    p, q = numerator, ring.one if denominator is None else denominator
    if ring.relations:
        p, q = ring.reduce(p), ring.reduce(q)
    if not q.is_one():
        if q.is_zero():
            raise Undefined("a division by 0")
        common = p.gcd(q) * q.leading_coefficient()
        p, q = p / common, q / common
    if p.is_constant() and q.is_one():
        return p.leading_coefficient()
    return Symbolic(ring, p, q)


def _from_terms(ring: Ring, *terms: dict[tuple[int, ...], fmpq]) -> Symbolic:
    """Rebuild a pickled value. FLINT's polynomials cannot themselves be pickled."""
    return Symbolic(ring, *map(ring.context.from_dict, terms))


def generator(atom: Atom) -> Value:
    """Give the atom as a value."""
    ring = ring_of(atom)
    return quotient(ring, ring.generators[atom])


@lru_cache(maxsize=1 << 10)
def symbol(name: str) -> Symbolic:
    """Give the real parameter of that name."""
    return as_symbolic(generator(Atom(name, parameters=frozenset({name}))))


def name_of(variable: Value) -> str:
    """Give the name of a value that is one parameter: the inverse of `symbol`."""
    (name,) = parameters_of(variable)
    return name


def as_rational(x: object) -> fmpq:
    """Give back a value that the caller knows to be rational. If it is not, that is a fault."""
    if isinstance(x, fmpq):
        return x
    raise InternalError(f"{x} should have been a rational.")


def as_symbolic(x: object) -> Symbolic:
    """Give back a value that the caller knows to hold an atom. If it has none, that is a fault."""
    if isinstance(x, Symbolic):
        return x
    raise InternalError(f"{x} should have been symbolic.")


def has_parameters(x: Value) -> TypeGuard[Symbolic]:
    """Say whether x depends on a parameter. π is symbolic, yet depends on none."""
    return isinstance(x, Symbolic) and bool(x.parameters)


def is_polynomial(x: Value) -> bool:
    """Say whether x is a polynomial in its atoms, as a + exp(a) is, and as every rational is."""
    return not isinstance(x, Symbolic) or x.is_polynomial


def is_rational_function(*values: object) -> bool:
    """Say whether every atom of these values, or conditions, is a parameter."""
    return all(atom.kind == "parameter" for atom in atoms_of(*values))


def varying_functions(*values: object) -> list[Atom]:
    """List the atoms that are functions of parameters: exp(a), but neither a itself nor exp(2)."""
    return [atom for atom in atoms_of(*values) if atom.parameters and atom.kind != "parameter"]


def lacks_closed_form(x: Value) -> bool:
    """Say whether x holds a number that no formula writes: only its digits can be shown."""
    return any(atom.kind == "enclosed" for atom in atoms_of(x))


def factors_of(x: Value) -> tuple[fmpq, tuple[tuple[Symbolic, int], ...]]:
    """Write x = c ∏ f^e for a rational c and polynomials f, and give c and the pairs (f, e)."""
    return x.factors if isinstance(x, Symbolic) else (x, ())


def numerator_and_denominator(x: Value) -> tuple[Value, Value]:
    """Write x as a quotient of polynomials. A rational is a polynomial."""
    if isinstance(x, Symbolic):
        return quotient(x.ring, x.numerator), quotient(x.ring, x.denominator)
    return x, ONE


def gamma_scale(atom: Atom) -> Value:
    """Give the value of an atom's function over that of the atom. It is 1, but in one case.

    For x = p/q, the atom of kind "rgamma" and order s is 1/(q^s Γ(x + s)), so that its recurrence
    in s needs no division. Then the scale is q^s.
    """
    if atom.kind != "rgamma" or is_polynomial(atom.arguments[0]):
        return ONE
    return numerator_and_denominator(atom.arguments[0])[1] ** atom.order


def product(values: Iterable[Term]) -> Term | fmpq:
    """Multiply. An empty product is the rational 1."""
    factors = list(values)
    return _in_a_tree(operator.mul, factors) if factors else ONE


def total(values: Iterable[Term]) -> Term | fmpq:
    """Add up. An empty sum is the rational 0."""
    terms = list(values)
    return _in_a_tree(operator.add, terms) if terms else ZERO


def _in_a_tree(combine: Callable[[Term, Term], Term], level: list[Term]) -> Term:
    """Combine in pairs, so that the large values meet last."""
    while len(level) > 1:
        pairs = [*map(combine, level[::2], level[1::2])]
        level = pairs + level[2 * len(pairs) :]  # an odd one out waits for the next round
    return level[0]


def rational(x: Rational | int | float) -> fmpq:
    """Give a Python number as a value, exactly."""
    if isinstance(x, float):
        return fmpq(*x.as_integer_ratio())
    return fmpq(int(x.numerator), int(x.denominator))


def coprime_fraction(numerator: int, denominator: int) -> Fraction:
    """Give the Fraction of two coprime ints, the second positive, with no second gcd."""
    fraction = object.__new__(Fraction)
    fraction._numerator, fraction._denominator = numerator, denominator  # type: ignore[attr-defined]
    return fraction


def as_fraction(x: fmpq) -> Fraction:
    """Give a rational value as a Fraction."""
    return coprime_fraction(int(x.p), int(x.q))
