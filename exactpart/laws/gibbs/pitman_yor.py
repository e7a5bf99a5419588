"""The mean and variance of K_n, the number of blocks, under Pitman-Yor's weights.

A block of m items weighs sm - σ, and with K blocks a new one weighs X = θ + Kσ. The slope s is 1,
or it is 0 for a rule that weighs all blocks alike. With i items seated the weights add up to
W_i = si + θ, so the next item opens a block with probability X/W_i, which adds σ to X. Hence

    each item multiplies E[X] by 1 + σ/W_i, and E[X (X + σ)] by 1 + 2σ/W_i,

and K = (X - θ)/σ. If σ = 0, the items open blocks independently, with the probabilities θ/W_i.

A `lift` says whether a number is wanted exactly, or as a ball: an interval that is sure to hold it.
"""

from __future__ import annotations

from dataclasses import dataclass

from flint import arb, fmpq

from ...arithmetic.lifts import Lift, Mass
from ...arithmetic.products import rising_product
from ...arithmetic.values import total
from ...candidates.structure import PitmanYorWeights

_LONGEST_SUM = 300  # terms; in balls, a longer one is a difference of two special functions


@dataclass(frozen=True)
class PitmanYorMoments:
    """
    >>> from ...arithmetic.lifts import exactly
    >>> restaurant = PitmanYorWeights(fmpq(0), fmpq(1))
    >>> PitmanYorMoments(restaurant, (1, 1), 3).mean(exactly)  # 1 + 1/2 + 1/3
    11/6
    """

    weights: PitmanYorWeights
    start: tuple[int, int]  # the items and the blocks that there are at first
    n: int

    def _moment(self, order: int, lift: Lift) -> Mass:
        """Give E[X] for order 1, and E[X (X + σ)] for order 2."""
        sigma, theta, slope = self.weights
        seated, k = self.start
        # The products of W_i + order σ and of W_i, over the items to come.
        above, below = (
            rising_product(theta + slope * seated + x, fmpq(slope), {self.n - seated: 1})
            for x in (order * sigma, 0)
        )
        at_start = rising_product(theta + sigma * k, sigma, {order: 1})
        return (at_start * above / below).value(lift)

    def _chances(self, power: int, lift: Lift) -> Mass:
        """Give Σ (θ/W_i)^power, for a power of 1 or 2. In balls, ψ and ζ(2, ·) do the adding."""
        theta, slope, seated = lift(self.weights.theta), self.weights.slope, self.start[0]
        if isinstance(theta, arb) and slope and self.n - seated > _LONGEST_SUM:
            x, y = theta + seated, theta + self.n
            sums = y.digamma() - x.digamma() if power == 1 else arb(2).zeta(x) - arb(2).zeta(y)
            return lift(self.weights.theta**power) * sums
        return total((theta / (theta + slope * i)) ** power for i in range(seated, self.n))

    def mean(self, lift: Lift) -> Mass:
        sigma, theta, slope = self.weights
        seated, k = self.start
        if sigma == slope:  # every item opens a block
            return lift(fmpq(k + self.n - seated))
        if theta + sigma * k == 0:  # none does
            return lift(fmpq(k))
        if sigma == 0:
            return self._chances(1, lift) + k
        return (self._moment(1, lift) - lift(theta)) / lift(sigma)

    def variance(self, lift: Lift) -> Mass:
        sigma = self.weights.sigma
        if sigma == 0:
            return self._chances(1, lift) - self._chances(2, lift)
        first = self._moment(1, lift)
        return (self._moment(2, lift) - first * (first + lift(sigma))) / lift(sigma * sigma)

    def opening(self, lift: Lift) -> Mass:
        """Give the chance that item n + 1 opens a block, E[X]/W_n."""
        return self._moment(1, lift) / lift(self.weights.theta + self.weights.slope * self.n)
