"""The number of blocks under a Gibbs form with a discount: P(K_n = k) = V(n, k) S(n, k)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from flint import fmpq, fmpz

from ...arithmetic.lifts import Lift, Mass, exactly
from ...arithmetic.values import ONE, Value, coprime_fraction, product, total
from ...candidates.structure import PitmanYorWeights
from ..masses import Masses, OnAccess, WithMoments
from .form import Gibbs
from .series import by_powers
from .stirling import Integer, StirlingRow

_SINGLE_ENTRIES = 3  # so many are computed one by one, before the whole row is
_LONGEST_TRIANGLE = 300  # in balls
_LEAST_N_TO_REDUCE, _LARGEST_PRIME = 50, 1_000_000  # where a `Reducer` beats a gcd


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
        assert gibbs.sigma is not None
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

    @cached_property
    def exact_scale(self) -> Callable[[int], Value]:
        """P(K_n = k) over `exact_number(k)`. A few entries do not cost the row here either."""
        steps, asked = self.stirling.steps(exactly), set[int]()
        row = cache(lambda: self.gibbs.row(exactly, steps))

        def scale(k: int) -> Value:
            asked.add(k)
            few = len(asked) <= _SINGLE_ENTRIES
            return self.gibbs.entry(exactly, steps[:k]) if few else row()[k - 1]

        return scale

    def compute(self, lift: Lift) -> Sequence[Mass]:
        ks = self.outcomes
        if lift is exactly:
            return OnAccess(len(ks), lambda i: self.exact_scale(ks[i]) * self.exact_number(ks[i]))
        slow = self.stirling.method(exact=False) == "triangle" and len(ks) > _LONGEST_TRIANGLE
        if slow and lift(self.stirling.sigma) > 0:  # ρ(m)/m! falls slowly, so series are quick
            return list(by_powers(self.gibbs, lift).values())
        scales = self.gibbs.row(lift, self.stirling.steps(lift))
        numbers = self.stirling.numbers(lift)
        return [scales[k - 1] * numbers[k - 1] for k in ks]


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

    def to_python(self, symbols: Mapping[str, Any]) -> Sequence[Any]:
        sigma, theta, slope = self.weights
        n = self.gibbs.n
        if not isinstance(sigma, fmpq) or not isinstance(theta, fmpq) or n < _LEAST_N_TO_REDUCE:
            return super().to_python(symbols)
        # Every denominator is a product of these numbers, of their divisors and of 1, ..., n.
        factors = [theta.p + slope * m * theta.q for m in range(1, n)]
        factors += [theta.q, sigma.q, abs(sigma.p) or fmpz(1)]
        if (largest := int(max(factors))) > _LARGEST_PRIME:
            return super().to_python(symbols)
        radical = fmpz(product(factors)).gcd(fmpz.primorial_ui(largest)).lcm(fmpz.primorial_ui(n))
        times = Reducer(radical).times
        return OnAccess(
            len(self.outcomes), lambda i: times(self.exact_scale(i + 1), self.exact_number(i + 1))
        )


class Reducer:
    """Multiplies rationals by integers, where each prime of a denominator divides `radical`.

    A full gcd for each entry costs more than the whole row does. But neighbouring entries share
    most of what cancels, and the rest divides a small power of the radical.

    >>> reducer = Reducer(fmpz(6))
    >>> [str(reducer.times(fmpq(1, 24), fmpz(x))) for x in (6, 11, 16)]
    ['1/4', '11/24', '2/3']
    """

    def __init__(self, radical: Integer) -> None:
        self._radical, self._last_cancelled = radical, fmpz(1)

    def times(self, x: Value, integer: Integer) -> Fraction:
        cancelled = self._last_cancelled.gcd(integer).gcd(x.q)
        above, below = integer // cancelled, x.q // cancelled
        primes = self._radical
        while (primes := above.gcd(primes).gcd(below)) != 1:
            above, below, cancelled = above // primes, below // primes, cancelled * primes
        self._last_cancelled = cancelled
        return coprime_fraction(int(x.p * above), int(below))
