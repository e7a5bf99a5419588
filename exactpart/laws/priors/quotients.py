"""A rational function f of t >= 0, kept as its factors, and bounds on it near 0.

f = c t^v N(t)/D(t), where neither N(0) nor D(0) is 0. Its majorant has |c|, |D(t)| and the absolute
values of N's coefficients. What holds near 0 of f(1/t) holds near infinity of f.

`Factored` holds such a function exactly, so that equal factors above and below the line cancel. A
`Quotient` holds it for evaluation in balls, which are intervals that are sure to hold the value. N
and D are each a `Side`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import acb, arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import ONE, product
from ...caching import cached

Roots: TypeAlias = Sequence[tuple[acb, int]]  # with their multiplicities

_RUN = 128  # so many factors are multiplied out together: one is quicker to evaluate than many


@dataclass(frozen=True, eq=False)
class Factor:
    """A polynomial over the integers. `of` gives one object for each, so that equal ones cancel."""

    polynomial: fmpz_poly

    @staticmethod
    @lru_cache(maxsize=1 << 16)
    def of(*coefficients: fmpz) -> Factor:
        return Factor(fmpz_poly(list(coefficients)))

    @cached_property
    def roots(self) -> Roots:
        """Its complex roots, in balls. A reducible polynomial is factored first."""
        p = self.polynomial
        with at_precision(64):
            if len(p) == 2:
                return [(acb(fmpq(-p[0], p[1])), 1)]
            if len(factors := p.factor()[1]) == 1:
                roots: Any = p.complex_roots()  # with multiplicities, which FLINT's stubs omit
                return roots
        return [(z, m * e) for q, e in factors for z, m in Factor.of(*q.coeffs()).roots]


class Factored(NamedTuple):
    """c t^v times powers of factors, none of which is 0 at 0."""

    constant: fmpq
    order: int
    powers: Sequence[tuple[Factor, int]]

    @staticmethod
    def of(p: fmpq_poly) -> Factored:
        """Take an `fmpq_poly` that is not 0."""
        coefficients = p.numer().coeffs()
        low, content = next(i for i, c in enumerate(coefficients) if c), p.numer().content()
        if low == p.degree():
            return Factored(p[low], low, ())
        factor = Factor.of(*(c // content for c in coefficients[low:]))
        return Factored(fmpq(content, p.denom()), low, ((factor, 1),))

    @staticmethod
    def product(powers: Iterable[tuple[Factored, int]]) -> Factored:
        """Multiply powers of such functions."""
        constants, order, exponents = [ONE], 0, defaultdict[Factor, int](int)
        for (constant, low, own), e in powers:
            order += low * e
            if constant != 1:
                constants.append(constant**e)
            for factor, power in own:
                exponents[factor] += power * e
        return Factored(product(constants), order, [x for x in exponents.items() if x[1]])


class Side:
    """N or D, for use at one precision. Many quotients share their D, and so what it remembers.

    It is a product of powers of polynomials, its `runs`. Its roots are found only if they are asked
    for.
    """

    def __init__(
        self, runs: Sequence[tuple[fmpz_poly, int]], roots: Callable[[], Roots] = tuple
    ) -> None:
        self.runs, self._roots = runs, roots
        self.balls = [(arb_poly(p), e) for p, e in runs]
        self.degree = sum(p.degree() * e for p, e in runs)
        self.at_integers = cache(self.at_integer)

    @staticmethod
    @lru_cache(maxsize=8)
    def of(powers: tuple[tuple[Factor, int], ...], bits: int) -> Side:
        """Multiply out the factors in runs. `bits` keeps the precisions apart."""
        by_exponent = defaultdict(list)
        for factor, e in powers:
            by_exponent[e].append(factor.polynomial)
        runs = [
            (reduce(mul, alike[i : i + _RUN]), e)
            for e, alike in by_exponent.items()
            for i in range(0, len(alike), _RUN)
        ]
        return Side(runs, lambda: [(z, m * e) for factor, e in powers for z, m in factor.roots])

    @cached_property
    def roots(self) -> Roots:
        return self._roots()

    @cached_property
    def reflected(self) -> Side:
        """The polynomial with its coefficients in reverse, whose roots are the reciprocals."""
        runs = [(fmpz_poly(p.coeffs()[::-1]), e) for p, e in self.runs]
        return Side(runs, lambda: [(1 / z, e) for z, e in self.roots])

    @cached_property
    def majorant(self) -> Side:
        """A polynomial whose absolute value at |t| bounds this one's at t, and grows with |t|."""
        if all(min(c := p.coeffs()) >= 0 or max(c) <= 0 for p, _ in self.runs):
            return self
        return Side([(fmpz_poly(list(map(abs, p.coeffs()))), e) for p, e in self.runs])

    def at(self, t: Ball) -> Ball:
        x = _ONE
        for p, e in self.balls:
            x *= p(t) if e == 1 else p(t) ** e
        return x

    def at_integer(self, m: int) -> Ball:
        """Each factor is taken exactly, so nothing cancels and a 0 is a 0."""
        x = _ONE
        for p, e in self.runs:
            x *= p(m) if e == 1 else arb(p(m)) ** e
        return x

    @cached_property
    def off_the_left(self) -> Roots:
        """The roots that may not be negative numbers."""
        return [(z, e) for z, e in self.roots if not (z.imag.is_zero() and z.real < 0)]

    def least(self, reach: Ball, on_disc: bool) -> Ball:
        """Bound its absolute value from below, for 0 <= t <= reach or for complex |t| <= reach.

        A root z makes it less than at 0 by a factor of at worst 1 - reach Re(1/z).
        """
        bound = abs(self.at_integer(0))
        for z, e in self.roots if on_disc else self.off_the_left:
            if not (room := 1 - reach * (1 / abs(z) if on_disc else (1 / z).real.max(0))) > 0:
                return arb(0)
            bound *= room**e
        return bound

    def series(self, length: int) -> arb_poly:
        """Give its first coefficients."""
        powers = (arb_poly(p.pow_trunc(e, length)) for p, e in self.runs)
        return reduce(lambda x, y: (x * y).truncate(length), powers, arb_poly([1]))

    @cached
    def inverse_series(self, length: int) -> arb_poly:
        """Give the first Taylor coefficients of its reciprocal."""
        first, *later = self.series(length).coeffs()
        terms = [1 / first]
        for _ in range(1, length):
            terms.append(-sum(map(mul, later, reversed(terms))) / first)
        return arb_poly(terms)


_ONE = arb(1)


@dataclass(frozen=True)
class Quotient:
    """The function c t^v N(t)/D(t).

    >>> from flint import fmpq_poly
    >>> above, below = (Factored.of(fmpq_poly(x)) for x in ([0, 2], [1, 1]))
    >>> f = Quotient.of(Factored.product([(above, 1), (below, -2)]))  # 2t/(1 + t)²
    >>> float(f.numerator(3) / f.below.at_integer(3)), f.order, f.reflected.order
    (0.375, 1, 1)
    """

    constant: Ball
    order: int  # v
    above: Side
    below: Side

    @staticmethod
    def of(f: Factored) -> Quotient:
        sides = (tuple((x, s * e) for x, e in f.powers if s * e > 0) for s in (1, -1))
        return Quotient(arb(f.constant), f.order, *(Side.of(x, working_bits()) for x in sides))

    @cached_property
    def reflected(self) -> Quotient:
        """f(1/t)."""
        order = self.below.degree - self.above.degree - self.order
        return Quotient(self.constant, order, self.above.reflected, self.below.reflected)

    def numerator(self, m: int) -> Ball:
        """Give c m^v N(m)."""
        x = self.constant * self.above.at_integer(m)
        return x * arb(m) ** self.order if self.order else x

    def bound_near_zero(self, reach: Ball, *, on_disc: bool = False) -> Ball:
        """Bound the majorant over t^v, for 0 <= t <= reach or for complex |t| <= reach."""
        above, below = self.above.majorant.at(reach), self.below.least(reach, on_disc)
        return abs(self.constant * above / below).upper() if below > 0 else arb.pos_inf()

    def near_zero(self, reach: Ball) -> Ball:
        """Enclose f/t^v for 0 <= t <= reach, tightly once the reach is small."""
        return self.constant * self.above.at(t := reach.union(0)) / self.below.at(t)

    def series(self, length: int) -> list[Ball]:
        """Give the first Taylor coefficients of f at 0, where it has no pole."""
        series = self.above.series(length) * self.below.inverse_series(length) * self.constant
        return series.left_shift(self.order).truncate(length).coeffs()
