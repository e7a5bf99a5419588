"""The sizes of the blocks under Pitman-Yor's weights, after a sample.

A block of c items weighs sc - σ, and with k blocks a new one weighs θ + kσ. The slope s is 1, or 0
for a rule that weighs all blocks alike. A sample in k blocks leaves the total weight W, and m more
items follow. Each adds s to the weight of the blocks that it joins, as in Pólya's urn.

Write <x, d> = x (x + s) ... (x + (d - 1)s)/d!, which is `PitmanYorSizes.ways`. If the total weight
is split into parts x_1, x_2, ..., the chance that they gain d_1, d_2, ... of the m items is

    <x_1, d_1> <x_2, d_2> ... / <W, m>.

Both laws here follow from that. See Favaro, Lijoi and Prünster (2013), "Conditional formulae for
Gibbs-type exchangeable random partitions", Ann. Appl. Probab. 23, 1721-1754.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from math import prod
from operator import mul

from ...arithmetic.lifts import Lift, Mass
from ...arithmetic.values import ONE, ZERO, Value
from ...candidates.structure import PitmanYorWeights
from ..costs import Cost
from ..masses import WithMoments
from .sizes import MAX_COUNTS, ONLY_MOMENTS, FromSizes, Multiplicity, PitmanYorSizes

_MAX_STEPS, _MAX_EXACT_STEPS = 500_000, 100_000  # for the whole law of M_r


class AfterSample(FromSizes):
    """What the two laws share."""

    @property
    def weights(self) -> PitmanYorWeights:
        assert self.gibbs.pitman_yor
        return self.gibbs.pitman_yor

    @property
    def m(self) -> int:
        return self.request.to_come

    @cached_property
    def total(self) -> Value:
        """W."""
        return self.weights.theta + self.weights.slope * self.gibbs.start[0]

    def sizes(self, lift: Lift) -> PitmanYorSizes:
        return PitmanYorSizes(self.gibbs, lift, self.weights)


class FirstBlockAfterSample(AfterSample, WithMoments):
    """What the first block gains is a beta-binomial."""

    @cached_property
    def own(self) -> Value:
        """Its weight."""
        return self.weights.slope * self.request.given[0] - self.weights.sigma

    @cached_property
    def outcomes(self) -> Sequence[int]:
        request, size = self.request, self.request.given[0]
        request.admit(request.cost_of_entries(self.m, [self.own, self.total]))
        return range(size + self.m if self.own == self.total else size, size + self.m + 1)

    def compute(self, lift: Lift) -> Sequence[Mass]:
        """Start where it gains all m items, and hand them to the other blocks one by one."""
        m, s, own, total = self.m, self.weights.slope, self.own, self.total
        ways = self.sizes(lift).ways
        masses = [ways(own, m) / ways(total, m)]
        for lost in range(len(self.outcomes) - 1):
            kept = m - lost
            ratio = kept * (total - own + s * lost) / ((lost + 1) * (own + s * (kept - 1)))
            masses.append(masses[-1] * lift(ratio))
        return masses[::-1]

    def mean(self, lift: Lift) -> Mass:
        return lift(self.request.given[0] + self.m * self.own / self.total)

    def variance(self, lift: Lift) -> Mass:
        m, s, total, p = self.m, self.weights.slope, self.total, self.own / self.total
        return lift(m * p * (1 - p) * (total + s * m) / (total + s))


class MultiplicityAfterSample(AfterSample, Multiplicity):
    """E[C(M_r, j)] sums, over each choice of j blocks, the chance that they all end with r items.

    An old block of c items has to gain r - c, which brings the factor <sc - σ, r - c>. Choosing u
    new blocks brings (θ + kσ)(θ + (k + 1)σ) ... /u!, with u factors, and ρ(r)/r! for each. If the j
    blocks gain d items in all, they began with jr - d, so the rest weigh W - s(jr - d) + jσ, and
    bring <that, m - d>. As this depends only on j and d, choices are added up by those.
    """

    @cached_property
    def _counts(self) -> Counter[int]:
        """How many blocks there are of each size up to r. Those that may be opened have size 0."""
        counts = Counter(c for c in self.request.given if c <= self.r)
        counts[0] = len(self.gibbs.support) - 1
        return counts

    @cached_property
    def _choices(self) -> dict[int, int]:
        """For each size, the most blocks of it that the m items could bring to r."""
        m, r = self.m, self.r
        return {c: min(x, m // (r - c)) if c < r else x for c, x in self._counts.items()}

    @property
    def most(self) -> int:
        return min(super().most, sum(self._choices.values()))

    @cached_property
    def outcomes(self) -> Sequence[int]:
        """The quickest way to more blocks of size r fills those that lack the fewest items.

        The items that are left over must then go somewhere, without making one more.
        """
        self.admit_whole_law()
        m, r, now = self.m, self.r, self._counts[self.r]
        sizes = [*self.request.given, *[0] * self._counts[0]]
        # A block that is already too large lacks more items than will come.
        lacks = sorted(r - c if c < r else m + 1 for c in sizes if c != r)
        found = list(range(max(now - m, 0), now))  # one item spoils a block, which takes any others
        for filled, used in enumerate(accumulate(lacks, initial=0)):
            left, others = m - used, len(lacks) - filled
            # They all join the block that lacks most or, if that would fill it, one goes elsewhere.
            if left == 0 or (left > 0 and others and (lacks[-1] != left or min(left, others) > 1)):
                found.append(now + filled)
        return found

    def admit_whole_law(self) -> None:
        """Each choice is a step, unless so many share a j and a d that those are fewer."""
        work = min(prod(x + 1 for x in self._choices.values()), self.most**2 * self.m)
        most_steps = _MAX_EXACT_STEPS if self.request.exact else _MAX_STEPS
        self.request.admit(
            Cost(self.most, MAX_COUNTS, "{} blocks may have that size", ONLY_MOMENTS),
            Cost(work, most_steps, "it would take {} steps", ONLY_MOMENTS),
            self.request.cost_of_entries(work, [self.weights.sigma, self.total]),
        )
        super().admit_whole_law()

    def _moments(self, lift: Lift, last: int) -> list[Mass]:
        sizes, m, r = self.sizes(lift), self.m, self.r
        sigma, theta, slope = self.weights
        opening = theta + sigma * len(self.request.given)
        # chosen[j][d] adds up the factors of the choices of j blocks that gain d items.
        chosen: list[dict[int, Mass]] = [{0: lift(ONE)}, *({} for _ in range(last))]
        for c, count in self._choices.items():
            each = sizes.ways(slope * c - sigma, r - c) if c else sizes.block(r)
            first, step = (ONE * self._counts[c], -ONE) if c else (opening, sigma)
            ratios = (each * lift((first + step * u) / (u + 1)) for u in range(min(count, last)))
            factors = list(accumulate(ratios, mul))  # for choosing 1, 2, ... blocks of size c
            for j in reversed(range(last)):
                for d, x in chosen[j].items():
                    for row, factor in zip(chosen[j + 1 : j + 1 + count], factors):
                        if (d := d + r - c) > m:
                            break
                        row[d] = x * factor + row.get(d, 0)
        whole = sizes.ways(self.total, m)

        def moment(j: int) -> Mass:
            """Sum over d by Horner's rule, since <x, i> = <x + s, i - 1> x/i."""
            row, rest = chosen[j], self.total - slope * j * r + sigma * j
            low, high = min(row), max(row)
            found, start = row[low], lift(rest)
            for d in range(low, high):
                found = found * (start + slope * d) / (m - d) + row.get(d + 1, 0)
            return found * sizes.ways(rest + slope * high, m - high) / whole

        return [moment(j) if row else lift(ZERO) for j, row in enumerate(chosen)]
