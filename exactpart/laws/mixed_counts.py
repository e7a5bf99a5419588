"""The number of blocks under a mixture of laws, counted from 0 or from a sample's number."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import Lift, Mass, summed
from ..arithmetic.precision import working_bits
from ..arithmetic.products import Product
from ..arithmetic.values import ONE, ZERO
from .masses import Masses, OnAccess, WithMoments


@dataclass(frozen=True, eq=False)
class MixedCounts(WithMoments):
    """The law of K - `origin`, where K has each of the laws `parts` with these `odds`.

    Each question is passed on to the parts, which may answer it without all their masses.
    """

    parts: Sequence[Masses]
    odds: Sequence[Product] = (Product(),)
    origin: int = 0

    @cached_property
    def outcomes(self) -> Sequence[int]:
        first, *others = (part.outcomes for part in self.parts)
        if isinstance(first, range) and all(x == first for x in others):
            return range(first.start - self.origin, first.stop - self.origin)
        return [k - self.origin for k in sorted(set(first).union(*others))]

    @property
    def affordable(self) -> bool:
        ratios = (x / self.odds[0] for x in self.odds)
        return all(part.affordable for part in self.parts) and all(x.is_small for x in ratios)

    @cached_property
    def _positions(self) -> list[dict[int, int] | None]:
        """For each part that lacks an outcome, where it has the others."""
        ours = self.outcomes
        return [
            None
            if len(ks) == len(ours)
            else {bisect_left(ours, k - self.origin): i for i, k in enumerate(ks)}
            for ks in (part.outcomes for part in self.parts)
        ]

    @cached_property
    def _known_weights(self) -> dict[int, list[Mass]]:
        return {}

    def _average(self, values: Sequence[Mass], lift: Lift) -> Mass:
        if len(values) == 1:
            return values[0]
        if (bits := working_bits() if lift is enclose else 0) not in self._known_weights:
            ratios = [(x / self.odds[0]).value(lift) for x in self.odds]
            whole = summed(ratios)
            self._known_weights[bits] = [x / whole for x in ratios]
        return summed(w * x for w, x in zip(self._known_weights[bits], values))

    def compute(self, lift: Lift) -> Sequence[Mass]:
        if len(self.parts) == 1:
            return self.parts[0].entries(lift)
        rows = [(part.entries(lift), own) for part, own in zip(self.parts, self._positions)]

        def entry(i: int) -> Mass:
            masses = [
                row[i] if own is None else row[own[i]] if i in own else ZERO for row, own in rows
            ]
            return self._average(masses, lift)

        return OnAccess(len(self.outcomes), entry)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        masses = [
            part.mass_of(
                positions if own is None else [own[i] for i in positions if i in own], lift
            )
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
        mean, squares = self.mean(lift), [self._moment(part, 2, lift) for part in self.parts]
        return self._average(squares, lift) - mean * mean
