"""A mixture of laws of a count K, such as the number of blocks, and the law of K less a constant.

If K has the law P_i with probability w_i, then each mass, each tail and each moment of K is the
average Σ w_i (the same under P_i). So every question is passed on to the parts, which may answer it
without computing all their masses.

`Masses` is a law whose probabilities are computed for a `lift`, either exactly or as balls.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..arithmetic.lifts import Lift, Mass, cached_by_precision, summed
from ..arithmetic.products import Product
from ..arithmetic.values import ONE, ZERO
from .masses import Masses, OnAccess, WithMoments


@dataclass(eq=False)
class MixedCounts(WithMoments):
    """The law of K - `origin`, where K has each of the laws `parts`, in proportion to `odds`.

    The odds are products that are not multiplied out, since a large sample makes them very long.
    With one part, and a sample's number of blocks as the origin, this is the law of the new blocks.
    """

    parts: Sequence[Masses]
    odds: Sequence[Product] = (Product(),)
    origin: int = 0

    @cached_property
    def outcomes(self) -> Sequence[int]:
        return sorted(set[int]().union(*self._positions))

    @property
    def is_exact(self) -> bool:
        return all(part.is_exact for part in self.parts)

    @cached_property
    def _positions(self) -> list[dict[int, int]]:
        """For each part, the position at which it has each value of K - `origin`."""
        return [{k - self.origin: i for i, k in enumerate(part.outcomes)} for part in self.parts]

    @cached_by_precision
    def _weights(self, lift: Lift) -> list[Mass]:
        """Give the w_i. Most factors cancel when the odds are divided by the first of them."""
        ratios = [(x / self.odds[0]).value(lift) for x in self.odds]
        whole = summed(ratios)
        return [x / whole for x in ratios]

    def _average(self, values: Sequence[Mass], lift: Lift) -> Mass:
        return summed(w * x for w, x in zip(self._weights(lift), values))

    def compute(self, lift: Lift) -> Sequence[Mass]:
        if len(self.parts) == 1:
            return self.parts[0].entries(lift)
        rows = [(part.entries(lift), own) for part, own in zip(self.parts, self._positions)]

        def entry(i: int) -> Mass:
            x = self.outcomes[i]
            return self._average([row[own[x]] if x in own else ZERO for row, own in rows], lift)

        return OnAccess(len(self.outcomes), entry)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        if len(self.parts) == 1:
            return self.parts[0].mass_of(positions, lift)
        outcomes = [self.outcomes[i] for i in positions]
        masses = [
            part.mass_of([own[x] for x in outcomes if x in own], lift)
            for part, own in zip(self.parts, self._positions)
        ]
        return self._average(masses, lift)

    def _moment(self, part: Masses, order: int, lift: Lift) -> Mass:
        """Give a part's E[(K - origin)^order], for the order 1 or 2."""
        if self.origin and len(part.outcomes) == 1:  # a ball would not show a mean of 0
            return lift(ONE * (part.outcomes[0] - self.origin) ** order)
        if not isinstance(part, WithMoments):
            return summed(p * (k - self.origin) ** order for k, p in part.by_outcome(lift).items())
        mean = part.mean(lift) - self.origin
        return mean if order == 1 else part.variance(lift) + mean * mean

    def mean(self, lift: Lift) -> Mass:
        return self._average([self._moment(part, 1, lift) for part in self.parts], lift)

    def variance(self, lift: Lift) -> Mass:
        squares = [self._moment(part, 2, lift) for part in self.parts]
        mean = self.mean(lift)
        return self._average(squares, lift) - mean * mean
