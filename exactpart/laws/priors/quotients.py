"""A rational function f of t >= 0, kept as its factors, and bounds on it near 0.

f = c t^v N(t)/D(t), where neither N(0) nor D(0) is 0. Its majorant has |c|, |D(t)| and the absolute
values of N's coefficients. What holds near 0 of f(1/t) holds near infinity of f.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from operator import mul
from typing import Any, TypeAlias

from flint import acb, arb, arb_poly, fmpq, fmpz_poly

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision
from ...arithmetic.values import ONE, Value, product

Powers: TypeAlias = Sequence[tuple[Any, int]]  # polynomials with their exponents

_RUN = 128  # so many factors are multiplied out together: one is quicker to evaluate than many


@dataclass(frozen=True)
class Quotient:
    """
    >>> from flint import fmpq_poly
    >>> f = Quotient.of([(fmpq_poly([0, 2]), 1), (fmpq_poly([1, 1]), -2)])  # 2t/(1 + t)²
    >>> float(f.at_integer(3)), f.order, f.reflected.order
    (0.375, 1, 1)
    """

    constant: Value
    order: int  # v
    powers: Powers  # over the integers
    poles: Sequence[tuple[Ball, int]]  # the roots of D, as complex balls, with their orders

    @staticmethod
    def of(factors: Iterable[tuple[Any, int]]) -> Quotient:
        """Take `fmpq_poly`s, none of them 0, with their exponents."""
        constants, order, poles, by_exponent = [ONE], 0, [], defaultdict(list)
        for factor, e in factors:
            whole = factor.numer()
            low = next(i for i, c in enumerate(whole.coeffs()) if c)
            whole, order = whole.right_shift(low), order + low * e
            constants.append((factor[low] if len(whole) == 1 else fmpq(1, factor.denom())) ** e)
            if len(whole) > 1 and e:
                by_exponent[e].append(whole)
                if e < 0:
                    poles += [(z, -e * times) for z, times in _roots(tuple(whole.coeffs()))]
        powers = [
            (product(run[i : i + _RUN]), e)
            for e, run in by_exponent.items()
            for i in range(0, len(run), _RUN)
        ]
        return Quotient(product(constants), order, powers, poles)

    @property
    def degree_above(self) -> int:
        return self.order + sum(p.degree() * e for p, e in self.powers if e > 0)

    @cached_property
    def reflected(self) -> Quotient:
        """f(1/t)."""
        order = -self.order - sum(p.degree() * e for p, e in self.powers)
        powers = [(fmpz_poly(p.coeffs()[::-1]), e) for p, e in self.powers]
        return Quotient(self.constant, order, powers, [(1 / z, e) for z, e in self.poles])

    @cached_property
    def _balls(self) -> Powers:
        return [(arb_poly(p), e) for p, e in self.powers]

    @cached_property
    def _above(self) -> Powers:
        return [(arb_poly(list(map(abs, p.coeffs()))), e) for p, e in self.powers if e > 0]

    @cached_property
    def _has_one_sign(self) -> bool:
        return all(min(c := p.coeffs()) >= 0 or max(c) <= 0 for p, e in self.powers if e > 0)

    @cached_property
    def _scale(self) -> Ball:
        return arb(self.constant)

    def at_integer(self, m: int) -> Ball:
        """Each factor is taken exactly, so nothing cancels and a 0 is a 0."""
        x = self._scale * arb(m) ** self.order if self.order else self._scale
        for p, e in self.powers:
            x = x * p(m) if e == 1 else x / p(m) if e == -1 else x * arb(p(m)) ** e
        return x

    def at(self, t: Ball) -> tuple[Ball, Ball]:
        """Give f(t) and its majorant."""
        x = _times(scale := self._scale * t**self.order, self._balls, t)
        if self._has_one_sign:
            return x, abs(x)
        below = [(p, e) for p, e in self._balls if e < 0]
        return x, abs(_times(scale, [*self._above, *below], t))

    def bound_near_zero(self, reach: Ball, *, on_disc: bool = False) -> Ball:
        """Bound the majorant over t^v, for 0 <= t <= reach or for complex |t| <= reach.

        A pole z makes |D(t)| less than |D(0)| by a factor of at worst 1 - reach Re(1/z).
        """
        bound = abs(_times(self._scale, self._above, reach)) / self._below_at_zero
        for pull, e in self._pulls[on_disc]:
            if not (room := 1 - reach * pull) > 0:
                return arb.pos_inf()
            bound /= room**e
        return bound.upper()

    @cached_property
    def _below_at_zero(self) -> Ball:
        return prod((arb(abs(p[0])) ** -e for p, e in self.powers if e < 0), start=arb(1))

    @cached_property
    def _pulls(self) -> tuple[Powers, Powers]:
        ahead = [((1 / z).real.max(0), e) for z, e in self.poles if not z.real <= 0]
        return ahead, [(1 / abs(z), e) for z, e in self.poles]

    def near_zero(self, reach: Ball) -> Ball:
        """Enclose f/t^v for 0 <= t <= reach, tightly once the reach is small."""
        return _times(self._scale, self._balls, reach.union(0))

    def series(self, length: int) -> list[Ball]:
        """Give the first Taylor coefficients of f at 0, where it has no pole."""
        sides = [arb_poly([self._scale]).left_shift(self.order), arb_poly([1])]
        for p, e in self.powers:
            power = arb_poly(p.pow_trunc(abs(e), length))
            sides[e < 0] = (sides[e < 0] * power).truncate(length)
        below, terms = sides[1].coeffs(), list[Ball]()
        for i in range(length):
            terms.append((sides[0][i] - sum(map(mul, below[1:], reversed(terms)))) / below[0])
        return terms


def _times(x: Ball, powers: Powers, t: Ball) -> Ball:
    for p, e in powers:
        x = x * p(t) if e == 1 else x / p(t) if e == -1 else x * p(t) ** e
    return x


@lru_cache(maxsize=1 << 14)
def _roots(coefficients: tuple[Any, ...]) -> list[tuple[Ball, int]]:
    with at_precision(64):
        if len(coefficients) == 2:
            return [(acb(fmpq(-coefficients[0], coefficients[1])), 1)]
        factors = fmpz_poly(list(coefficients)).factor()[1]
        if len(factors) == 1:
            return [(z, times * factors[0][1]) for z, times in factors[0][0].complex_roots()]
        return [(z, times * e) for p, e in factors for z, times in _roots(tuple(p.coeffs()))]
