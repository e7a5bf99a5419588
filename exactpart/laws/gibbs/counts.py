"""The number of blocks under a Gibbs form with a discount: P(K_n = k) = V(n, k) S(n, k).

Digits are asked for at rising precision. A long row is first enclosed in floats, which settle
nearly every entry to 8 digits. Any other is had by itself, until so many have been asked for that
the whole row in balls is cheaper.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq, fmpz

from ...arithmetic.digits import precision_for
from ...arithmetic.enclosures import enclose
from ...arithmetic.lifts import FIRST_PRECISION, Lift, Mass, exactly, summed
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.products import rising_product
from ...arithmetic.values import ONE, Value, coprime_fraction, product, total
from ...candidates.structure import PitmanYorWeights
from ..masses import Masses, OnAccess, WithMoments
from .contour import by_contour
from .form import Gibbs
from .series import by_powers
from .stirling import Integer, StirlingRow

if TYPE_CHECKING:
    from .floats import Band

MAX_TRIANGLE_STEPS = 500_000_000
_SINGLE_ENTRIES = 3  # so many are computed one by one, before the whole row is
_LONGEST_TRIANGLE = 300  # in balls
_DIGITS_OF_FLOATS, _BITS_OF_FLOATS = 9, 30
_MOST_BITS_BY_CONTOUR, _GUARD_BITS = 512, 54
_LEAST_N_TO_REDUCE, _LARGEST_PRIME = 50, 1_000_000  # where a `Reducer` beats a gcd


@dataclass(frozen=True, eq=False)
class GibbsCounts(Masses):
    gibbs: Gibbs
    small: bool
    digits: int  # that are likely to be asked for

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
        return StirlingRow(gibbs.n, gibbs.support[-1], gibbs.sigma, gibbs.slope, gibbs.start)

    @cached_property
    def _places(self) -> Sequence[int]:
        """The place j of each outcome in a row."""
        return [k - self.gibbs.start[1] for k in self.outcomes]

    @cached_property
    def exact_number(self) -> Callable[[int], Value]:
        """S at place j, up to its steps. One who asks for a few does not pay for the row."""
        singles: dict[int, Integer] = {}
        row = cache(lambda: self.stirling.numbers(exactly))

        def number(j: int) -> Value:
            if j not in singles and len(singles) < _SINGLE_ENTRIES:
                singles[j] = self.stirling.number(j)
            return singles.get(j) or row()[j]

        return number

    @cached_property
    def exact_scale(self) -> Callable[[int], Value]:
        """The probability over `exact_number(j)`. A few do not cost the row here either."""
        steps, asked = self.stirling.steps(exactly), set[int]()
        row = cache(lambda: self.gibbs.row(exactly, steps))

        def scale(j: int) -> Value:
            asked.add(j)
            few = len(asked) <= _SINGLE_ENTRIES
            return self.gibbs.entry(exactly, steps[: j + 1]) if few else row()[j]

        return scale

    def compute(self, lift: Lift) -> Sequence[Mass]:
        js = self._places
        if lift is exactly:
            return OnAccess(len(js), lambda i: self.exact_scale(js[i]) * self.exact_number(js[i]))
        if self.stirling.depth <= _LONGEST_TRIANGLE:
            return self._in_balls()
        if is_first_try() and self._in_floats:
            return self._in_floats
        bits, asked, whole = self._bits(), count(), cache(self._in_balls)

        def entry(i: int) -> Mass:
            with at_precision(bits):
                if next(asked) >= self._singles(bits):
                    return whole()[i]
                number = by_contour(self.stirling, js[i], bits - _GUARD_BITS)
                return self._coefficients(bits)[js[i]] * number

        return OnAccess(len(js), entry)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        """Floats will do for the terms that are far below the sum."""
        long = self.stirling.depth > _LONGEST_TRIANGLE
        if lift is exactly or is_first_try() or not (long and (rough := self._in_floats)):
            return super().mass_of(positions, lift)
        least = summed(rough[i] for i in positions) * arb(2) ** (
            _BITS_OF_FLOATS + _GUARD_BITS - self._bits()
        )
        fine = self.entries(lift)
        return summed(rough[i] if rough[i] < least else fine[i] for i in positions)

    @cached_property
    def _is_slow_in_balls(self) -> bool:
        return self.stirling.method(exact=False) == "triangle"

    @cached_property
    def _in_floats(self) -> Sequence[Mass] | None:
        """The masses, unless floats overflow. With too few digits they still settle comparisons."""
        if self.digits <= _DIGITS_OF_FLOATS or (self._is_slow_in_balls and not self.small):
            from .floats import numbers_in_floats

            with suppress(FloatingPointError), at_precision(FIRST_PRECISION):
                number, v = numbers_in_floats(self.stirling), self._coefficients(FIRST_PRECISION)
                return [v[j] * number(j) for j in self._places]
        return None

    def _bits(self) -> int:
        """Where floats had the first try, the second is at the precision of a first."""
        bits = working_bits()
        if is_first_try() or not self._in_floats:
            return bits
        return max(min(bits, precision_for(self.digits)), bits - FIRST_PRECISION)

    def _singles(self, bits: int) -> int:
        """Give how many entries by themselves cost a small part of what the row does."""
        cells = self.stirling.depth * self.stirling.width
        if self._is_slow_in_balls and cells > 2 * MAX_TRIANGLE_STEPS:
            return len(self.outcomes)
        if bits > _MOST_BITS_BY_CONTOUR:
            return 0
        return cells // 10**6 if self._in_floats else self.stirling.width // 12_000

    @cached_property
    def _coefficients(self) -> Callable[[int], list[Mass]]:
        """The row of V, in balls of the working precision, which is the argument."""
        return cache(lambda _: self.gibbs.row(enclose, [ONE] * self.stirling.width))

    def _in_balls(self) -> list[Mass]:
        row = self.stirling
        slow = self._is_slow_in_balls and row.width > _LONGEST_TRIANGLE and row.start == (1, 1)
        if slow and enclose(row.sigma) > 0:  # ρ(m)/m! falls slowly, so series are quick
            return list(by_powers(self.gibbs, enclose).values())
        scales, numbers = self.gibbs.row(enclose, row.steps(enclose)), row.numbers(enclose)
        return [scales[j] * numbers[j] for j in self._places]


def is_first_try() -> bool:
    return working_bits() < 2 * FIRST_PRECISION


@dataclass(frozen=True, eq=False)
class PitmanYorCounts(GibbsCounts, WithMoments):
    weights: PitmanYorWeights

    @property
    def _moments(self) -> PitmanYorMoments:
        return PitmanYorMoments(self.weights, self.gibbs.start, self.gibbs.n)

    def mean(self, lift: Lift) -> Mass:
        return self._moments.mean(lift)

    def variance(self, lift: Lift) -> Mass:
        return self._moments.variance(lift)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        if lift is enclose and is_first_try() and self._band:
            return self._band.mass_of(positions)
        return super().mass_of(positions, lift)

    @cached_property
    def _band(self) -> Band | None:
        if self.stirling.depth > _LONGEST_TRIANGLE:
            from .floats import Band

            with suppress(FloatingPointError):
                return Band.of(self.stirling, self.weights)
        return None

    def to_python(self, symbols: Mapping[str, Any]) -> Sequence[Any]:
        (sigma, theta, slope), m = self.weights, self.stirling.depth
        if not isinstance(sigma, fmpq) or not isinstance(theta, fmpq) or m < _LEAST_N_TO_REDUCE:
            return super().to_python(symbols)
        # Every denominator is a product of these numbers, of their divisors and of 1, ..., m.
        factors = [theta.p + slope * i * theta.q for i in range(self.gibbs.start[0], self.gibbs.n)]
        factors += [theta.q, sigma.q, abs(sigma.p) or fmpz(1)]
        if (largest := int(max(factors))) > _LARGEST_PRIME:
            return super().to_python(symbols)
        radical = fmpz(product(factors)).gcd(fmpz.primorial_ui(largest)).lcm(fmpz.primorial_ui(m))
        times = Reducer(radical).times
        return OnAccess(
            len(self.outcomes), lambda j: times(self.exact_scale(j), self.exact_number(j))
        )


@dataclass(frozen=True)
class PitmanYorMoments:
    """With i items seated, a block opens with probability X/W_i, for X = θ + Kσ and W_i = si + θ.

    That adds σ to X. So each item multiplies E[X] by 1 + σ/W_i, and E[X (X + σ)] by 1 + 2σ/W_i.
    If σ = 0, the items open blocks independently.
    """

    weights: PitmanYorWeights
    start: tuple[int, int]  # the items and the blocks that there are at first
    n: int

    def _growth(self, order: int, lift: Lift) -> Mass:
        """Give E[X] for order 1, and E[X (X + σ)] for order 2."""
        (sigma, theta, slope), (seated, k) = self.weights, self.start
        above, below = (
            rising_product(theta + slope * seated + x, fmpq(slope), {self.n - seated: 1})
            for x in (order * sigma, 0)
        )
        return (rising_product(theta + sigma * k, sigma, {order: 1}) * above / below).value(lift)

    def _chances(self, power: int, lift: Lift) -> Mass:
        """Give Σ (θ/W_i)^power, for a power of 1 or 2. In balls, ψ and ψ' do the adding."""
        theta, slope, seated = lift(self.weights.theta), self.weights.slope, self.start[0]
        if isinstance(theta, arb) and slope and self.n - seated > _LONGEST_TRIANGLE:
            x, y = theta + seated, theta + self.n
            sums = y.digamma() - x.digamma() if power == 1 else arb(2).zeta(x) - arb(2).zeta(y)
            return lift(self.weights.theta**power) * sums
        return total((theta / (theta + slope * i)) ** power for i in range(seated, self.n))

    def mean(self, lift: Lift) -> Mass:
        (sigma, theta, slope), k = self.weights, self.start[1]
        if sigma == slope or theta + sigma * k == 0:  # every item opens a block, or none does
            return lift(fmpq(k + (self.n - self.start[0]) * (sigma == slope)))
        if sigma == 0:
            return lift(fmpq(k)) + self._chances(1, lift)
        return (self._growth(1, lift) - lift(theta)) / lift(sigma)

    def variance(self, lift: Lift) -> Mass:
        sigma = self.weights.sigma
        if sigma == 0:
            return self._chances(1, lift) - self._chances(2, lift)
        first = self._growth(1, lift)
        return (self._growth(2, lift) - first * (first + lift(sigma))) / lift(sigma * sigma)

    def opening(self, lift: Lift) -> Mass:
        """Give the chance that item n + 1 opens a block."""
        return self._growth(1, lift) / lift(self.weights.theta + self.weights.slope * self.n)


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
