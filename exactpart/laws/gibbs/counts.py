"""The number of blocks under a Gibbs form with a discount: P(K_n = k) = V(n, k) S(n, k).

`Gibbs` gives the row of V, and `StirlingRow` that of the generalised Stirling numbers S. A *place*
j counts along a row from 0. The row of S comes as whole `numbers` and rational `steps`, so that

    the mass at place j = numbers[j] × (V at place j) × steps[0] ... steps[j].

Masses are wanted exactly, or as balls (intervals that are sure to hold them) at a precision that
rises until their digits are settled. Every route below gives true enclosures, so the choice among
them affects only the time:

1. A short row is computed whole, in balls.
2. A long row is first enclosed in floats, which settle nearly every entry to 8 digits.
3. An entry that floats leave open is had by itself, from a contour integral, until so many have
   been asked for that the whole row in balls is cheaper.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from typing import TYPE_CHECKING

from flint import arb

from ...arithmetic.digits import precision_for
from ...arithmetic.enclosures import enclose
from ...arithmetic.lifts import FIRST_PRECISION, Lift, Mass, cached_by_precision, exactly, summed
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import ONE
from ...candidates.structure import PitmanYorWeights
from ..masses import Masses, OnAccess, WithMoments
from .contour import by_contour
from .form import Gibbs, GibbsFromRule
from .pitman_yor import PitmanYorMoments
from .series import by_powers
from .stirling import FIRST_PLACES, StirlingRow

if TYPE_CHECKING:  # it needs NumPy, which is slow to import and which a short row does without
    from .floats import Band

MAX_TRIANGLE_STEPS = 500_000_000
_SINGLE_ENTRIES = 3  # so many exact entries are computed one by one, before the whole row is
_SHORT_ROW = 300  # items
_DIGITS_OF_FLOATS, _BITS_OF_FLOATS = 9, 30  # that are left after the roundings of a long row
_GUARD_BITS = 54  # of the working precision, which a contour integral need not deliver
_MOST_BITS_BY_CONTOUR = 512
# Integrals are tried for one entry in so many cells of the triangle, or entries of a quicker row.
_CELLS_FOR_AN_INTEGRAL, _ENTRIES_FOR_AN_INTEGRAL = 1_000_000, 12_000


def _is_first_try() -> bool:
    """Say whether the precision is still one of the lowest, and so has not been doubled yet."""
    return working_bits() < 2 * FIRST_PRECISION


@dataclass(eq=False)
class GibbsCounts(Masses):
    gibbs: Gibbs
    digits: int  # that are likely to be asked for

    @property
    def outcomes(self) -> Sequence[int]:
        return self.gibbs.support

    @cached_property
    def stirling(self) -> StirlingRow:
        return StirlingRow.of(self.gibbs, self.outcomes[-1])

    @cached_property
    def _places(self) -> Sequence[int]:
        return [k - self.gibbs.start[1] for k in self.outcomes]

    def compute_exactly(self) -> Sequence[Mass]:
        """One who asks for a few entries does not pay for the row.

        The first places of a rule's row are short sums, so they can settle a tie in rounding even
        where the row is past the limit: under the restaurant with α = 1, P(K_n = 1) is 1/n.
        """
        if not self.outcomes:  # V is 0 at every k, as a product may be before it is normalised
            return []
        steps, asked = self.stirling.steps(exactly), count()
        scales = cache(partial(self.gibbs.row, exactly, steps))
        numbers = cache(partial(self.stirling.numbers, exactly))
        admit = cache(self.admit_exact)

        def entry(i: int) -> Mass:
            j, is_single = self._places[i], next(asked) < _SINGLE_ENTRIES
            if not (is_single and j < FIRST_PLACES and isinstance(self.gibbs, GibbsFromRule)):
                admit()
            single = self.stirling.number(j) if is_single else None
            if single is None:
                admit()
            scale = self.gibbs.entry(exactly, steps[: j + 1]) if is_single else scales()[j]
            return scale * (numbers()[j] if single is None else single)

        return OnAccess(len(self.outcomes), entry)

    def compute(self, lift: Lift) -> Sequence[Mass]:
        """Give the masses as balls."""
        if not self.outcomes:
            return []
        if self.stirling.depth <= _SHORT_ROW:
            return self._in_balls()
        if _is_first_try() and self._in_floats:
            return self._in_floats
        bits, asked, whole_row = self._bits(), count(), cache(self._in_balls)

        def entry(i: int) -> Mass:
            with at_precision(bits):
                if next(asked) >= self._most_integrals(bits):
                    return whole_row()[i]
                j = self._places[i]
                return self._v()[j] * by_contour(self.stirling, j, bits - _GUARD_BITS)

        return OnAccess(len(self.outcomes), entry)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        """Floats will do for the terms that are so far below the sum that their error is lost."""
        is_short = self.stirling.depth <= _SHORT_ROW
        if lift is exactly or is_short or _is_first_try() or not (rough := self._in_floats):
            return super().mass_of(positions, lift)
        share = arb(2) ** (_BITS_OF_FLOATS + _GUARD_BITS - self._bits())
        least = summed(rough[i] for i in positions) * share
        fine = self.entries(lift)
        return summed(rough[i] if rough[i] < least else fine[i] for i in positions)

    @cached_property
    def _slow_cells(self) -> int:
        """The cells of the triangle, if that is how the row is had in balls, and 0 if not."""
        row = self.stirling
        return row.depth * row.width if row.method(exact=False) == "triangle" else 0

    @cached_property
    def _in_floats(self) -> Sequence[arb] | None:
        """The masses, unless floats overflow. With too few digits they still settle comparisons."""
        if self.digits <= _DIGITS_OF_FLOATS or self._slow_cells > _CELLS_FOR_AN_INTEGRAL:
            from .floats import numbers_in_floats

            with suppress(FloatingPointError), at_precision(FIRST_PRECISION):
                number, v = numbers_in_floats(self.stirling), self._v()
                return [v[j] * number(j) for j in self._places]
        return None

    def _bits(self) -> int:
        """Give the precision to work at. After floats, the second try has that of a first."""
        bits = working_bits()
        if _is_first_try() or not self._in_floats:
            return bits
        return max(min(bits, precision_for(self.digits)), bits - FIRST_PRECISION)

    def _most_integrals(self, bits: int) -> int:
        """Give how many entries by themselves cost a small part of what the row does."""
        row = self.stirling
        if self._slow_cells > 2 * MAX_TRIANGLE_STEPS:  # the triangle has half of those cells
            return row.width
        if bits > _MOST_BITS_BY_CONTOUR:
            return 0
        if self._in_floats:
            return row.depth * row.width // _CELLS_FOR_AN_INTEGRAL
        return row.width // _ENTRIES_FOR_AN_INTEGRAL

    @cached_by_precision
    def _v(self) -> list[arb]:
        return self.gibbs.row(enclose, [ONE] * self.stirling.width)

    def _in_balls(self) -> Sequence[Mass]:
        row = self.stirling
        is_slow = self._slow_cells and row.width > _SHORT_ROW
        if is_slow and row.start == (1, 1) and enclose(row.sigma) > 0:
            # ρ(m)/m! then falls slowly, and products of such series are quick.
            return list(by_powers(self.gibbs, enclose).values())
        scales, numbers = self.gibbs.row(enclose, row.steps(enclose)), row.numbers(enclose)
        return [scales[j] * numbers[j] for j in self._places]


@dataclass(eq=False)
class PitmanYorCounts(GibbsCounts, WithMoments):
    """Under Pitman-Yor's weights the moments have closed forms, and a tail needs only a `Band`.

    That is the part of the triangle near the mode, with a bound on the mass that it leaves out.
    """

    weights: PitmanYorWeights

    @property
    def _moments(self) -> PitmanYorMoments:
        return PitmanYorMoments(self.weights, self.gibbs.start, self.gibbs.n)

    def mean(self, lift: Lift) -> Mass:
        return self._moments.mean(lift)

    def variance(self, lift: Lift) -> Mass:
        return self._moments.variance(lift)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        if lift is enclose and _is_first_try() and self._band:
            return self._band.mass_of(positions)
        return super().mass_of(positions, lift)

    @cached_property
    def _band(self) -> Band | None:
        if self.stirling.depth > _SHORT_ROW:
            from .floats import Band

            with suppress(FloatingPointError):
                return Band.of(self.stirling, self.weights)
        return None
