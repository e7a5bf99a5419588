"""The sizes of the blocks under a Gibbs form, with no list of the shapes.

Under a Gibbs form, a set partition of n items into k blocks of sizes n_j has the probability
V(n, k) ∏ ρ(n_j). `Gibbs` gives V and ρ, and its `support` is the k at which V is not 0.

Let a_m = ρ(m)/m!, w(z) = Σ a_m z^m and F(y) = Σ V(n, k) n! y^k/k!, so that [z^n] F(w(z)) = 1.
Cutting w at degree r gives P(largest <= r). Setting j blocks of size r aside gives the moments of
M_r, the number of blocks of that size: E[C(M_r, j)] = a_r^j/j! [z^(n - jr)] F^(j)(w(z)).

`Sizes` computes those two quantities, and each of the three laws below is read off them. A law
lists only outcomes of positive probability, which a ball cannot tell from 0. So they are found by
asking which numbers of items the allowed blocks can hold.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from math import comb
from typing import Any

from flint import arb_poly, arb_series, fmpq, fmpq_poly, fmpq_series, fmpz

from ...arithmetic.enclosures import enclose
from ...arithmetic.factorials import rising
from ...arithmetic.lifts import FIRST_PRECISION, Lift, Mass, as_ball, exactly, summed
from ...arithmetic.precision import at_precision, series_length
from ...arithmetic.values import ONE, ZERO, Symbolic, Value, as_rational
from ...candidates.structure import PitmanYorWeights
from ..costs import Cost
from ..masses import Masses, OnAccess, WithMoments
from ..request import Request
from .form import Gibbs, factorial
from .series import powers, top_coefficients

MAX_COUNTS, MAX_EXACT_COUNTS, MAX_MEAN = 20_000, 2_000, 1_000  # for the whole law of M_r
ONLY_MOMENTS = "ask only for its mean or variance"


class Sizes:
    """The two quantities of any Gibbs form, in one field and at one precision."""

    def __init__(self, gibbs: Gibbs, lift: Lift) -> None:
        self.gibbs, self.n, self.lift = gibbs, gibbs.n, lift

    @cached_property
    def weights(self) -> list[Mass]:
        return self.gibbs.block_weights(self.lift, self.n)

    @cached_property
    def _outer(self) -> list[Mass]:
        """The coefficients of F, from that of y."""
        return self.gibbs.exponential_row(self.lift)

    @cached_property
    def _powers(self) -> list[list[Mass]]:
        """The coefficients of (w/z)^k, for k = 0, 1, ... and short of the most blocks."""
        one = [self.lift(ONE), *[ZERO] * self.n]
        return [one, *islice(powers(self.weights, self.lift), self.gibbs.support[-1] - 1)]

    def moment(self, r: int, j: int) -> Mass:
        """Give E[C(M_r, j)], for 1 <= j <= n/r. The other n - jr items are in k - j blocks."""
        left = self.n - j * r
        terms = (
            self._outer[k - 1] * comb(k, j) * self._powers[k - j][left - (k - j)]
            for k in self.gibbs.support
            if 0 <= k - j <= left
        )
        return self.weights[r - 1] ** j * summed(terms)

    def at_most(self, r: int) -> Mass:
        """Give P(largest <= r)."""
        ks = self.gibbs.support
        cut = [*self.weights[:r], *[ZERO] * (self.n - r)]
        tops = top_coefficients(cut, ks[-1], self.lift)
        return summed([self._outer[k - 1] * tops[k - 1] for k in ks])


class PitmanYorSizes(Sizes):
    """Here F'(y) = n! (1 - σy)^(-1 - θ/σ)/(θ + s)_(n - 1). Factorials rise by the slope s.

    That is 1, or 0 for a rule that weighs all blocks alike. Each moment is then a single product.
    """

    def __init__(self, gibbs: Gibbs, lift: Lift, parameters: PitmanYorWeights) -> None:
        super().__init__(gibbs, lift)
        self.sigma, self.theta, self.slope = parameters

    def _rising(self, x: Value, m: int, step: Value | int) -> Mass:
        """Give x (x + step) ... (x + (m - 1) step)."""
        if step == 0:
            return self.lift(x) ** m
        first = x / step
        factors = enclose(first).rising(m) if self.lift is enclose else rising(first, ONE * m)
        return factors * self.lift(ONE * step) ** m

    def ways(self, x: Value, m: int) -> Mass:
        """Give x (x + s) ... (x + (m - 1)s)/m!."""
        return self._rising(x, m, self.slope) / self._rising(ONE, m, 1)

    def block(self, r: int) -> Mass:
        """Give a_r = ρ(r)/r!."""
        return self.ways(self.slope - self.sigma, r - 1) / r

    @cached_property
    def _scale(self) -> Mass:
        """n!/(θ + s)_(n - 1)."""
        return self.n / self.ways(self.theta + self.slope, self.n - 1)

    def moment(self, r: int, j: int) -> Mass:
        sigma, theta = self.sigma, self.theta
        opened = self._rising(theta + sigma, j - 1, sigma) / self._rising(ONE, j, 1)
        rest = self.ways(theta + sigma * j, self.n - j * r)
        return self._scale * self.block(r) ** j * opened * rest

    def at_most(self, r: int) -> Mass:
        """For the series u that is cut at r, n [z^n] F(u) = [z^(n - 1)] u' F'(u)."""
        n, lift, sigma, theta = self.n, self.lift, self.sigma, self.theta
        if lift is exactly and Symbolic in (type(sigma), type(theta)):
            return super().at_most(r)
        if lift is exactly and sigma == 0:
            return self._scale * _restaurant_series(n, r, as_rational(theta)) / theta
        series: Any = fmpq_series if lift is exactly else arb_series
        u = series([0, *self.weights[:r]], prec=n)
        discount, first_opening = lift(sigma), lift(theta + sigma)
        with series_length(n):
            # F'(u) is a constant times exp((θ + σ) power).
            power = u if sigma == 0 else (1 - u * discount).log() * (-1 / discount)
            coefficients = (power * first_opening).exp().coeffs()
        outer = [*coefficients, *[ZERO] * n]
        terms = [a * m * outer[n - m] for m, a in enumerate(self.weights[:r], 1)]
        return self._scale * summed(terms) / n


def _restaurant_series(n: int, r: int, alpha: fmpq) -> fmpq:
    """Give g_n = [z^n] exp(α (z + ... + z^r/r)), from m g_m = α (g_(m - 1) + ... + g_(m - r)).

    For α = p/q, each g_m is a whole multiple of 1/(n! q^n), so no fraction has to be reduced.

    >>> _restaurant_series(3, 2, ONE)  # 4 of the 3! permutations have no 3-cycle
    2/3
    """
    p, q = alpha.p, alpha.q
    unit = factorial(n).p * q**n
    window = unit  # the sum of the last r terms, which like them is counted in 1/unit
    g = [*[fmpz(0)] * (r - 1), unit]
    for m in range(1, n + 1):
        g.append(term := window * p // (q * m))
        window += term - g[m - 1]
    return fmpq(g[-1], unit)


@dataclass(eq=False)
class FromSizes(Masses):
    """What the three laws share."""

    request: Request
    gibbs: Gibbs

    def sizes(self, lift: Lift) -> Sizes:
        if lift is exactly:
            self.admit_exact()
        weights = self.gibbs.pitman_yor
        return PitmanYorSizes(self.gibbs, lift, weights) if weights else Sizes(self.gibbs, lift)

    def _fillings(self, sizes: Iterable[int]) -> Iterator[list[int]]:
        """Allow one size after another. Bit m of entry k says that k blocks can hold m items.

        The one list is updated in place, and is given after each size.
        """
        n, last = self.gibbs.n, self.gibbs.support[-1]
        held, mask = [1, *[0] * last], (2 << n) - 1
        for size in sizes:
            for k in range(1, last + 1):
                held[k] |= held[k - 1] << size & mask
            yield held

    def _leaves_room(self, held: list[int], r: int, j: int) -> bool:
        """Say whether, beside j blocks of size r, such blocks can hold the other items."""
        left = self.gibbs.n - j * r
        return any(held[k - j] >> left & 1 for k in self.gibbs.support if k >= j)


class LargestBlock(FromSizes):
    """The largest block can have size r if blocks no larger can hold the other items."""

    @cached_property
    def outcomes(self) -> Sequence[int]:
        fillings = zip(self.gibbs.sizes, self._fillings(self.gibbs.sizes))
        return [r for r, held in fillings if self._leaves_room(held, r, 1)]

    def compute(self, lift: Lift) -> Sequence[Mass]:
        sizes, rs = self.sizes(lift), self.outcomes
        at_most = cache(lambda i: sizes.at_most(rs[i]) if i >= 0 else lift(ZERO))

        def mass(i: int) -> Mass:  # at most one block has more than half of the items
            return sizes.moment(rs[i], 1) if 2 * rs[i] > sizes.n else at_most(i) - at_most(i - 1)

        return OnAccess(len(rs), mass)


class FirstBlock(FromSizes):
    """The first item is any one of n, of which r E[M_r] are in blocks of size r."""

    @cached_property
    def outcomes(self) -> Sequence[int]:
        n, ks = self.gibbs.n, self.gibbs.support
        if self.gibbs.sigma is not None:
            fewest = next((k for k in ks if k > 1), n + 1)  # blocks, if there is more than one
            with_others = list(range(1, n - fewest + 2))  # each of which holds an item at least
            return [*with_others, n] if ks[0] == 1 else with_others
        *_, held = self._fillings(self.gibbs.sizes)
        return [r for r in self.gibbs.sizes if self._leaves_room(held, r, 1)]

    def compute(self, lift: Lift) -> Sequence[Mass]:
        sizes, rs = self.sizes(lift), self.outcomes
        return OnAccess(len(rs), lambda i: sizes.moment(rs[i], 1) * rs[i] / sizes.n)


@dataclass(eq=False)
class Multiplicity(FromSizes, WithMoments):
    """The law of M_r, whose generating function is Σ E[C(M_r, j)] (y - 1)^j."""

    @property
    def r(self) -> int:
        return self.request.r

    @property
    def most(self) -> int:
        """A bound on M_r."""
        return min(self.gibbs.n // self.r, self.gibbs.support[-1])

    def admit_whole_law(self) -> None:
        """Its terms alternate, and cancel about three bits for each block that is expected.

        After a sample, each further item changes M_r by at most 1, which bounds both costs.
        """
        request = self.request
        entries = min(self.most, 2 * request.to_come)
        most = MAX_EXACT_COUNTS if request.exact else MAX_COUNTS
        request.admit(Cost(entries, most, "the law has {} entries", ONLY_MOMENTS))
        if not request.exact and request.to_come > MAX_MEAN:
            with at_precision(FIRST_PRECISION):
                mean = float(as_ball(self.mean(enclose)))
            request.admit(Cost(mean, MAX_MEAN, "the mean is {}", ONLY_MOMENTS))

    @cached_property
    def outcomes(self) -> Sequence[int]:
        self.admit_whole_law()
        n, r, ks = self.gibbs.n, self.r, self.gibbs.support
        counts = range(self.most + 1 if r in self.gibbs.sizes else 1)
        if self.gibbs.sigma is None:
            none_allowed = [1, *[0] * n]
            *_, held = none_allowed, *self._fillings(m for m in self.gibbs.sizes if m != r)
            return [j for j in counts if self._leaves_room(held, r, j)]

        def can_hold(blocks: int, items: int) -> bool:
            """Say whether so many blocks can hold the items, with none of size r."""
            if blocks <= 1:  # one block holds all the items, and none holds none
                return items != r and min(items, 1) == blocks
            if r == 1:
                return items >= 2 * blocks
            # One item more than there are blocks makes a pair. Any other size can be avoided.
            return items >= blocks and (r, items) != (2, blocks + 1)

        return [
            j for j in counts if any(can_hold(k - j, n - j * r) for k in ks[bisect_left(ks, j) :])
        ]

    def _moments(self, lift: Lift, last: int) -> list[Mass]:
        """Give E[C(M_r, j)] for j = 0, ..., last."""
        sizes, most = self.sizes(lift), self.most
        found = (sizes.moment(self.r, j) if j <= most else lift(ZERO) for j in range(1, last + 1))
        return [lift(ONE), *found]

    def mean(self, lift: Lift) -> Mass:
        return self._moments(lift, 1)[1]

    def variance(self, lift: Lift) -> Mass:
        _, mean, pairs = self._moments(lift, 2)
        return pairs * 2 + mean - mean * mean

    def compute(self, lift: Lift) -> Sequence[Mass]:
        moments = self._moments(lift, self.outcomes[-1])
        if Symbolic in map(type, moments):
            return [
                summed([x * (comb(i, j) * (-1) ** (i + j)) for i, x in enumerate(moments)])
                for j in self.outcomes
            ]
        polynomial: Any = fmpq_poly if lift is exactly else arb_poly
        shifted = polynomial(moments)(polynomial([-1, 1]))
        return [shifted[j] for j in self.outcomes]
