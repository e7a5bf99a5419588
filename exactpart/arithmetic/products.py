"""Long products, kept as their factors until they are wanted exactly or in a ball.

The probability of a partition of a million items is a few rising factorials. In a ball, an interval
that is certain to hold the number, each costs two values of Γ. Exactly, what they share cancels
first, and the rest is factored into primes by a sieve, since a gcd of the two sides would cost far
more than multiplying them out.

A `Product` has three kinds of factor: a `Value`, which is any exact number or formula; a run of
integers in arithmetic progression; and a `Deferred` one, which knows how to compute itself. A
`lift` says how a result is wanted: `exactly`, or by `enclose` in a ball.

>>> (rising_product(ONE, ONE, {10**9: 1}) / rising_product(3 * ONE, ONE, {10**9 - 2: 1})).value()
2
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import lcm, prod
from typing import Any, TypeAlias, overload

from flint import acb, arb, fmpq, fmpq_poly

from ..errors import LimitError
from .enclosures import enclose, integer_part
from .factorials import gamma, is_whole
from .functions import apply
from .indexed import factors_and_slopes
from .lifts import Lift, Mass, as_ball, as_exact, cached_by_precision, exactly, summed
from .polynomials import coefficients_in, put
from .powers import exp
from .rings import Atom, HasAtoms, atoms_of
from .sieve import Run, exact_product
from .sizes import allow_power
from .values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    as_rational,
    factors_of,
    is_rational_function,
    name_of,
    parameters_of,
    product,
    rational,
    varying_functions,
)

MAX_BITS = 500_000_000  # of an exact product
_MAX_EXPONENT = 10**13  # past it, a power is not kept as a factor, but left to `apply`
_FEW_BITS = 200_000  # so many are quickly had exactly, to settle a rounding
_FEW_FACTORS = 30  # polynomials, which are as well multiplied out
_MAX_FACTORS = 100_000  # of a rising factorial that is listed factor by factor
_FEW_TERMS = 100  # for which it is not worth looking for what cancels


class Deferred:
    """A factor that is computed only when the whole product is."""

    @property
    def bits(self) -> int:
        """About how long it is, exactly."""
        raise NotImplementedError

    def value(self, lift: Lift) -> Mass:
        """Compute it, exactly or in a ball, as `lift` says."""
        raise NotImplementedError


Base: TypeAlias = Value | Deferred


@dataclass(eq=False)
class Product:
    """∏ base^exponent over `powers`, times ∏ (a (a + h) ... (a + (m - 1)h))^exponent over `runs`.

    A run is (a, h, m, exponent) in integers, with h > 0. No factor is written as 0, unless the
    product is `NOTHING`.
    """

    powers: Sequence[tuple[Base, int]] = ()
    runs: Sequence[Run] = ()

    @staticmethod
    def of(x: Value) -> Product:
        """Give the product with this one factor."""
        return NOTHING if x == 0 else Product([(x, 1)])

    @staticmethod
    def of_all(factors: Iterable[Product]) -> Product:
        """Multiply products, which only gathers their factors."""
        powers: list[tuple[Base, int]] = []
        runs: list[Run] = []
        for factor in factors:
            if factor is NOTHING:
                return NOTHING
            powers += factor.powers
            runs += factor.runs
        return Product(powers, runs)

    @staticmethod
    def sum(terms: Iterable[Product]) -> Product:
        """Take the first term out of the sum, so that what the terms share is computed once."""
        first, *rest = [x for x in terms if x is not NOTHING] or [NOTHING]
        if not rest:
            return first
        factor = OnePlus([x / first for x in rest])
        if all(x._cancelled.is_short for x in factor.terms):  # so a sum of 0 is seen to be 0
            return first * Product.of(as_exact(factor.value(exactly)))
        return first * Product([(factor, 1)])

    def __mul__(self, other: Product) -> Product:
        return Product.of_all((self, other))

    def __truediv__(self, other: Product) -> Product:
        return self * other**-1

    def __pow__(self, exponent: int) -> Product:
        if exponent in (0, 1):
            return self if exponent else Product()
        if self is NOTHING:
            if exponent < 0:
                raise Undefined("a division by 0")
            return self
        return Product(
            [(x, e * exponent) for x, e in self.powers],
            [(a, h, m, e * exponent) for a, h, m, e in self.runs],
        )

    @cached_property
    def _cancelled(self) -> Product:
        """The same number, with no base twice and no two runs that overlap."""
        bases: dict[object, Base] = {}
        exponents: dict[object, int] = defaultdict(int)
        for x, e in self.powers:
            key = (x.p, x.q) if isinstance(x, fmpq) else x  # a rational is slow to hash
            bases[key] = x
            exponents[key] += e
        # Runs with one step and one residue lie on one line. Along it, note where the exponent of a
        # term goes up or down: between two such places there is one run.
        changes: dict[tuple[int, int], dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for a, h, m, e in self.runs:
            line = changes[a % h, h]
            line[a] += e
            line[a + h * m] -= e
        runs = []
        for (_, h), line in changes.items():
            e = 0
            for a, end in pairwise(sorted(a for a, change in line.items() if change)):
                e += line[a]
                if e:
                    runs.append((a, h, (end - a) // h, e))
        return Product([(bases[key], e) for key, e in exponents.items() if e], runs)

    @cached_property
    def bits(self) -> int:
        """About how long it is, exactly."""
        powers, runs = self._cancelled.powers, self._cancelled.runs
        of_runs = sum(abs(e) * m * (abs(a) + h * m).bit_length() for a, h, m, e in runs)
        return of_runs + sum(abs(e) * _bits_of(x) for x, e in powers)

    @property
    def is_small(self) -> bool:
        """Whether its exact value is quickly had."""
        return self.bits <= _FEW_BITS

    @property
    def is_short(self) -> bool:
        """Whether it is a product of so few rationals that they are best taken as they stand."""
        terms = sum([m * abs(e) for _, _, m, e in self.runs])
        for x, e in self.powers:
            if not isinstance(x, fmpq):
                return False
            terms += abs(e)
        return terms < _FEW_TERMS

    @property
    def has_parameters(self) -> bool:
        """Whether a parameter stands in one of its factors."""
        return any(parameters_of(x) for x, _ in self.powers)

    @cached_property
    def is_positive(self) -> bool:
        """Whether each of its factors is plainly a positive number."""
        return all(a > 0 for a, *_ in self.runs) and all(
            isinstance(x, Root)
            or not (isinstance(x, Deferred) or parameters_of(x) or not enclose(x) > 0)
            for x, _ in self.powers
        )

    def polynomial_factors(self) -> tuple[fmpq, list[tuple[Symbolic, int]]] | None:
        """Give a rational and irreducible polynomials with their exponents, with nothing expanded.

        Give None unless it is a long product, in parameters alone.
        """
        if not self.has_parameters:
            return None
        terms: list[tuple[Value, int]] = []
        for x, e in self._cancelled.powers:
            if isinstance(x, Rising) and x.count <= _MAX_FACTORS:
                terms += [(x.first + x.step * i, e) for i in range(x.count)]
            elif isinstance(x, Deferred):
                return None
            else:
                terms.append((x, e))
        symbolic = sum(abs(e) for x, e in terms if isinstance(x, Symbolic))
        if symbolic <= _FEW_FACTORS or not is_rational_function(*(x for x, _ in terms)):
            return None
        exponents = Counter[Symbolic]()
        for x, e in terms:
            for factor, times in factors_of(x)[1]:
                exponents[factor] += times * e
        number = Product([(factors_of(x)[0], e) for x, e in terms], self.runs).value()
        return as_rational(number), [(x, e) for x, e in exponents.items() if e]

    @overload
    def value(self) -> Value: ...
    @overload
    def value(self, lift: Lift) -> Mass: ...
    def value(self, lift: Lift = exactly) -> Mass:
        """Multiply it out: exactly, or in a ball at the working precision."""
        if lift is not exactly:
            return self._cancelled._ball()
        return _as_value(self.exact())

    def exact(self) -> Value | Fraction:
        """Give the value, as a Fraction if it would take FLINT long to read it."""
        if not self.is_short:
            return self._long()
        above = below = 1
        for a, h, m, e in self.runs:
            if e > 0:
                above *= prod(range(a, a + h * m, h)) ** e
            else:
                below *= prod(range(a, a + h * m, h)) ** -e
        value = fmpq(above, below)
        for x, e in self.powers:
            value *= as_rational(x) ** e
        return value

    def _long(self) -> Value | Fraction:
        """Cancel what is written alike, and then multiply the rationals and the formulas apart."""
        if self.bits > MAX_BITS:
            raise LimitError(
                f"The exact value is past the limit of {MAX_BITS * 3 // 10:,} digits. A model's "
                "probability can be had in decimals: give digits=15, or ask for log_eppf."
            )
        rationals = []
        above: list[Value] = []
        below: list[Value] = []
        for base, e in self._cancelled.powers:
            x = as_exact(base.value(exactly)) if isinstance(base, Deferred) else base
            if x == 0 and e < 0:
                raise Undefined("a division by 0")
            if not isinstance(x, Symbolic):
                rationals.append((x, e))
                continue
            if abs(e) > 1:
                allow_power(x, abs(e))
            (above if e > 0 else below).append(x ** abs(e))
        number = exact_product(rationals, self._cancelled.runs)
        if not above and not below:
            return number
        return product(above) / product(below) * _as_value(number)

    def _ball(self) -> arb:
        """Enclose it. A run is h^m (a/h)_m, and FLINT has that rising factorial from Γ."""
        ball = arb(1)
        for x, e in self.powers:
            ball *= as_ball(x.value(enclose) if isinstance(x, Deferred) else x) ** e
        for a, h, m, e in self.runs:
            if (last := a + h * (m - 1)) < 0:  # keep Γ away from its poles
                a, h = last, -h
            run = arb.fac_ui(m) if a == h else arb(fmpq(a, h)).rising(m)
            ball *= (run * arb(h) ** m) ** e
        return ball


NOTHING = Product([(ZERO, 1)])  # the product 0, which is known by `is`


def as_product(x: Value | Product) -> Product:
    """Take a value as a product with one factor."""
    return x if isinstance(x, Product) else Product.of(x)


def multiplied_out(x: Value | Product) -> Value:
    """Give the exact value of what may be a product."""
    return x.value() if isinstance(x, Product) else x


def _as_value(x: Value | Fraction) -> Value:
    return rational(x) if isinstance(x, Fraction) else x


def _bits_of(x: Base) -> int:
    """Give about how many bits each further power of x takes. A formula counts as one word."""
    if isinstance(x, fmpq):
        return 0 if abs(x) == 1 else x.height_bits()
    return x.bits if isinstance(x, Deferred) else 64


def rising_product(first: Value, step: Value, lengths: Mapping[int, int]) -> Product:
    """Give ∏ (first (first + step) ... (first + (m - 1) step))^e over the lengths {m: e}, e > 0.

    >>> rising_product(ONE / 2, ONE, {1: 3, 2: 1}).value()  # (1/2)^3 · (1/2 · 3/2)
    3/32
    """
    terms = sum([m * e for m, e in lengths.items()])
    if not terms or first == 0 or step == 0:
        return Product.of(first) ** terms
    if isinstance(first, Symbolic) or isinstance(step, Symbolic):
        if isinstance(ratio := first / step, Symbolic):
            return Product([(Rising(first, step, m), e) for m, e in lengths.items() if m])
        return Product.of(step) ** terms * rising_product(ratio, ONE, lengths)
    below = lcm(int(first.q), int(step.q))
    above = whole_rising_product(int(first * below), int(step * below), lengths)
    return above if below == 1 else above * Product([(fmpq(below), -terms)])


def whole_rising_product(first: int, step: int, lengths: Mapping[int, int]) -> Product:
    """Do as `rising_product` does, for integers."""
    if step == 0:
        return Product.of(fmpq(first)) ** sum([m * e for m, e in lengths.items()])
    if first % step == 0 and 0 <= -first // step < max(lengths):  # one of the terms is 0
        return NOTHING
    if step < 0:  # start each run from its other end
        return Product((), [(first + step * (m - 1), -step, m, e) for m, e in lengths.items() if m])
    return Product((), [(first, step, m, e) for m, e in lengths.items() if m])


def call_product(function: str, *arguments: Value | Product) -> Product:
    """Apply a function as `apply` does, but leave a power or a factorial in its factors.

    >>> call_product("binomial", ONE * 10**9, ONE * (10**9 - 1)).value()
    1000000000
    """
    factors = list(map(as_product, arguments))
    match function, arguments:
        case "*", _:
            return Product.of_all(factors)
        case "/", _:
            return factors[0] / factors[1]
        case "neg", _:
            return Product.of(-ONE) * factors[0]
        case "+", _ if not all(x.is_small for x in factors):
            return Product.sum(factors)
        case "sqrt", _ if factors[0].is_positive:
            return call_product("^", factors[0], fmpq(1, 2))
        case "^", (_, fmpq() as m) if is_whole(m) and abs(m) < _MAX_EXPONENT:
            return factors[0] ** int(m)
        case "^", (_, fmpq() | Symbolic() as m) if not parameters_of(m) and factors[0].is_positive:
            if abs(whole := integer_part(m)) < _MAX_EXPONENT:
                return Product([(Root(factors[0], m - whole), 1)]) * factors[0] ** int(whole)
    return _of_values(function, *map(multiplied_out, arguments))


def _of_values(function: str, *arguments: Value) -> Product:
    """Write exp as a power of e, and Γ and its kin as rising factorials."""
    match function, arguments:
        case "exp", [fmpq() as x]:
            return call_product("^", exp(ONE), x)
        case "rf" | "ff", [x, m] if is_whole(m) and m >= 0:
            return rising_product(x, ONE if function == "rf" else -ONE, {int(m): 1})
        case "binomial", [x, m] if is_whole(m) and m >= 0:
            return _of_values("ff", x, m) / _of_values("factorial", m)
        case "factorial", [x] if is_whole(x) and x > 0:
            return Product((), [(1, 1, int(x), 1)])
        case "factorial" | "1/factorial", [x]:
            return _of_values(function.replace("factorial", "Gamma"), x + 1)
        case "Gamma" | "1/Gamma", [fmpq() as x] if x > 0:
            count = int(x.ceil()) - 1  # so that 0 < x - count <= 1
            value = Product.of(gamma(x - count)) * rising_product(x - count, ONE, {count: 1})
            return value if function == "Gamma" else value**-1
    return Product.of(apply(function, *arguments)[0])


def is_rational_in(names: Set[str], x: Value) -> bool:
    """Say whether these variables stand inside no function."""
    return all(names.isdisjoint(atom.parameters) for atom in varying_functions(x))


def range_product(f: Value, i: Value, start: int, stop: int) -> Product:
    """Give f(start) ... f(stop - 1), for a rational function f of the symbol i.

    Raise `Undefined` if it has a pole there, whether or not it has a zero too.

    >>> from .values import symbol
    >>> i = symbol("i")
    >>> range_product(i / (i + 1), i, 1, 10**9).value()
    1/1000000000
    """
    name = name_of(i)
    result = Product.of(factors_of(f)[0]) ** (stop - start)
    for factor, exponent, slope in factors_and_slopes(f, name):
        if name not in parameters_of(slope):
            values = rising_product(put(factor, name, fmpq(start)), slope, {stop - start: 1})
        elif len(factor.atoms) == 1:  # it has rational coefficients
            polynomial = fmpq_poly([*map(as_rational, coefficients_in(factor, name))])
            values = Product([(_Values(polynomial, range(start, stop)), 1)])
        else:
            terms = (put(factor, name, fmpq(m)) for m in range(start, stop))
            values = Product.of_all(map(Product.of, terms))
        result *= values**exponent
    return result


@dataclass(frozen=True)
class Rising(Deferred, HasAtoms):
    """first (first + step) ... (first + (count - 1) step), with a parameter or an irrational."""

    first: Value
    step: Value
    count: int

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return atoms_of(self.first, self.step)

    @property
    def bits(self) -> int:
        return self.count**2 * self.count.bit_length()

    def value(self, lift: Lift) -> Mass:
        if lift is exactly:
            return product(self.first + self.step * i for i in range(self.count))
        ball = enclose(self.first / self.step).rising(self.count)
        return lift(self.step) ** self.count * ball


@dataclass(frozen=True, eq=False)
class Root(Deferred):
    """A positive number to a power from 0 to 1, which is computed once at each precision."""

    base: Product
    exponent: Value

    @property
    def bits(self) -> int:
        return self.base.bits

    def value(self, lift: Lift) -> Mass:
        return self._value(lift)

    @cached_by_precision
    def _value(self, lift: Lift) -> Mass:
        if lift is exactly:
            return apply("^", self.base.value(), self.exponent)[0]
        return as_ball(self.base.value(lift)) ** enclose(self.exponent)


@dataclass(frozen=True, eq=False)
class _Values(Deferred):
    """∏ P(i) over a range of i, for a polynomial P with rational coefficients.

    For a ball, P(i) is its leading coefficient times ∏ (i - r) over its complex roots r, and for
    each root the i - r make a rising factorial.
    """

    polynomial: fmpq_poly
    indices: range

    @property
    def bits(self) -> int:
        ends = (self.polynomial(i) for i in (self.indices.start, self.indices.stop))
        return len(self.indices) * int(max(x.height_bits() for x in ends))

    def value(self, lift: Lift) -> Mass:
        start, count = self.indices.start, len(self.indices)
        if lift is exactly:
            scale = fmpq(self.polynomial.denom()) ** count
            return product(map(self.polynomial.numer(), self.indices)) / scale
        # FLINT gives each root with its multiplicity, though its stubs speak of the roots alone.
        roots: list[Any] = self.polynomial.complex_roots()
        ball = prod(((start - r).rising(count) ** times for r, times in roots), start=acb(1))
        return lift(self.polynomial.leading_coefficient()) ** count * ball.real


@dataclass(frozen=True, eq=False)
class OnePlus(Deferred):
    """1 plus a sum of products."""

    terms: Sequence[Product]

    @property
    def bits(self) -> int:
        return sum(x.bits for x in self.terms)

    def value(self, lift: Lift) -> Mass:
        return summed([lift(ONE), *(x.value(lift) for x in self.terms)])
