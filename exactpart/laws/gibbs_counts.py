"""The number of blocks under a Gibbs form with a discount: P(K_n = k) = V(n, k) S(n, k)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from flint import fmpq, fmpz

from ..arithmetic.values import ONE, Value, coprime_fraction, product, total
from ..candidates.gibbs import PitmanYorWeights
from .gibbs import Gibbs
from .masses import Lift, Mass, Masses, OnAccess, WithMoments, exactly
from .stirling import Integer, StirlingRow

_SINGLE_ENTRIES = 3  # so many are computed one by one, before the whole row is
_LARGEST_PRIME = 1_000_000


@dataclass(frozen=True, eq=False)
class GibbsCounts(Masses):
    gibbs: Gibbs
    small: bool

    @property
    def outcomes(self) -> Sequence[int]:
        return self.gibbs.support

    @property
    def affordable(self) -> bool:
        return self.small

    @cached_property
    def stirling(self) -> StirlingRow:
        gibbs = self.gibbs
        return StirlingRow(gibbs.n, gibbs.support[-1], gibbs.sigma, gibbs.slope)

    @cached_property
    def exact_number(self) -> Callable[[int], Value]:
        """S(n, k), up to its steps. One who asks for a few entries does not pay for the row."""
        singles: dict[int, Integer] = {}
        row = cache(lambda: self.stirling.numbers(exactly))

        def number(k: int) -> Value:
            if k not in singles and len(singles) < _SINGLE_ENTRIES:
                singles[k] = self.stirling.number(k)
            return singles.get(k) or row()[k - 1]

        return number

    def compute(self, lift: Lift) -> Sequence[Mass]:
        gibbs, support, steps = self.gibbs, self.outcomes, self.stirling.steps(lift)
        if lift is not exactly:
            scales, numbers = gibbs.row(lift, steps), self.stirling.numbers(lift)
            return [scales[k - 1] * numbers[k - 1] for k in support]
        asked: list[int] = []
        row = cache(lambda: gibbs.row(lift, steps))

        def entry(i: int) -> Value:
            asked.append(k := support[i])
            few = len(asked) <= _SINGLE_ENTRIES
            return (gibbs.entry(lift, steps[:k]) if few else row()[k - 1]) * self.exact_number(k)

        return OnAccess(len(support), entry)


@dataclass(frozen=True, eq=False)
class PitmanYorCounts(GibbsCounts, WithMoments):
    """With m items seated, a block opens with probability X/W_m, for X = θ + Kσ and W_m = sm + θ.

    That adds σ to X. So each item multiplies E[X] by 1 + σ/W_m, and E[X (X + σ)] by 1 + 2σ/W_m.
    If σ = 0, the items open blocks independently.
    """

    weights: PitmanYorWeights

    def _over_totals(self, x: Value, lift: Lift) -> list[Mass]:
        """Give x/W_m for m = 1, ..., n - 1."""
        above, theta, slope = lift(x), lift(self.weights.theta), self.weights.slope
        return [above / (theta + slope * m) for m in range(1, self.gibbs.n)]

    def _growth(self, order: int, lift: Lift) -> Mass:
        """Give E[X] for order 1, and E[X (X + σ)] for order 2."""
        sigma, theta, _ = self.weights
        start = product(theta + sigma * i for i in range(1, order + 1))
        return lift(start) * product(1 + x for x in self._over_totals(order * sigma, lift))

    def mean(self, lift: Lift) -> Mass:
        sigma, theta, _ = self.weights
        if sigma == 0:
            return lift(ONE) + total(self._over_totals(theta, lift))
        return (self._growth(1, lift) - lift(theta)) / lift(sigma)

    def variance(self, lift: Lift) -> Mass:
        sigma, theta, _ = self.weights
        if sigma == 0:
            return total(p * (1 - p) for p in self._over_totals(theta, lift))
        first = self._growth(1, lift)
        return (self._growth(2, lift) - first * (first + lift(sigma))) / lift(sigma * sigma)

    def for_users(self, symbols: Mapping[str, Any]) -> Sequence[Any]:
        sigma, theta, _ = self.weights
        n = self.gibbs.n
        if sigma != 0 or not isinstance(theta, fmpq) or theta.p + n * theta.q > _LARGEST_PRIME:
            return super().for_users(symbols)
        p, q = theta.p, theta.q
        reduced = Reducer(product([fmpz(1), *(p + m * q for m in range(1, n))]), p + n * q)
        return OnAccess(
            len(self.outcomes),
            lambda i: reduced(self.exact_number(i + 1) * (p**i * q ** (n - 1 - i))),
        )


class Reducer:
    """Reduces numerators over one denominator whose prime factors are small.

    A full gcd costs more than the restaurant's whole row. But neighbouring entries share most of
    their gcd with the denominator, and what is left divides a small power of its radical.

    >>> reduced = Reducer(fmpz(24), 3)
    >>> [str(reduced(fmpz(x))) for x in (6, 11, 16)]
    ['1/4', '11/24', '2/3']
    """

    def __init__(self, denominator: Integer, largest_prime: int) -> None:
        self.denominator = denominator
        self._radical = denominator.gcd(fmpz.primorial_ui(int(largest_prime)))
        self._last_gcd = fmpz(1)

    def __call__(self, numerator: Integer) -> Fraction:
        removed = numerator.gcd(self._last_gcd)
        above, below = numerator // removed, self.denominator // removed
        primes = self._radical
        while (primes := above.gcd(primes).gcd(below)) != 1:
            above, below, removed = above // primes, below // primes, removed * primes
        self._last_gcd = removed
        return coprime_fraction(int(above), int(below))
