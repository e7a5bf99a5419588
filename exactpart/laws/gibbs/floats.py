"""The triangle of the generalised Stirling numbers in floats, with a bound on its error.

They satisfy S(n + 1, k) = S(n, k - 1) + (sn - kσ) S(n, k), where the slope s is 1 or 0. A
`StirlingRow` names the row that is wanted: `depth` steps from `start`, and `width` entries. Results
are balls, which are intervals that are certain to hold the true values.

With slope s, the recurrence multiplies S(n, k) by s (n - k) + (s - σ) k, a sum of two terms that
are not negative, and adds S(n, k - 1). Nothing cancels. So if a step rounds r times, each by at
most u = 2^-53, then after m steps every entry is within a factor (1 ± u)^(rm) of its true value.
Each entry has an exponent of its own, so that the far tails are as accurate as the middle. That
leaves over- and underflow, which NumPy is told to raise as `FloatingPointError`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy
from flint import arb, fmpq
from numpy.typing import NDArray

from ...arithmetic.enclosures import enclose, sign
from ...arithmetic.lifts import as_ball
from ...arithmetic.products import rising_product
from ...arithmetic.values import ONE, Value
from ...candidates.structure import PitmanYorWeights
from .stirling import StirlingRow

Array: TypeAlias = NDArray[numpy.float64]

_RUN = 16  # steps, after which the exponents are brought up to date
_LARGEST_WHOLE_WEIGHT = 2**40  # well within the whole numbers that a float holds exactly
# In a step: a product and a sum. A weight that is not whole takes up to five more.
_ROUNDINGS, _ROUNDINGS_OF_A_WEIGHT = 2, 5
_NOTHING = 800  # bits below its neighbour, at which an entry is near to underflow beside it
_BAND = 90  # bits below the largest mass, at which one is dropped


def numbers_in_floats(row: StirlingRow) -> Callable[[int], arb]:
    """Enclose each entry j of the row. For σ = a/b, the weights times b are whole numbers.

    >>> numbers_in_floats(StirlingRow(4, 4, fmpq(1, 2)))(0).str(10, radius=False)
    '1.875000000'
    """
    sigma, m = row.sigma, row.depth
    b, roundings = ONE, _ROUNDINGS + _ROUNDINGS_OF_A_WEIGHT
    if isinstance(sigma, fmpq) and (sigma.q + abs(sigma.p)) * row.n < _LARGEST_WHOLE_WEIGHT:
        b, roundings = fmpq(sigma.q), _ROUNDINGS
    mantissas, exponents = _triangle(row, b, numpy.ones(row.width), band=False)
    whole, powers = numpy.ldexp(mantissas, 53).astype(numpy.int64).tolist(), exponents.tolist()
    # Entry j had m - j joins, each of whose weights was multiplied by b.
    first = _after(roundings * m + 1) / arb(b) ** m
    scales = list(accumulate([first, *[arb(b)] * (row.width - 1)], operator.mul))
    return lambda j: arb((whole[j], powers[j] - 53)) * scales[j]


@dataclass(frozen=True)
class Band:
    """Pitman-Yor's law of the number of blocks, less the paths that stray far from the mode."""

    masses: Array
    scale: arb  # their common factor, with the relative error of any sum of them
    dropped: arb  # from 0 to the mass of the other paths

    @staticmethod
    def of(row: StirlingRow, weights: PitmanYorWeights) -> Band:
        """Weigh each opening by θ + kσ. Each level is then a law, times the product of the totals.

        So a mass that is dropped was at most 2^(2 - _BAND), and fewer than 2m + _RUN are.
        """
        sigma, theta, slope = weights
        (n, k), m = row.start, row.depth
        counts = numpy.arange(row.width - 1.0)
        if sign(sigma) < 0:  # count from the other end, so that nothing cancels
            k, counts, sigma = row.last - 1, counts[::-1], -sigma
        openings = _as_float(theta + weights.sigma * k) + _as_float(sigma) * counts
        mantissas, exponents = _triangle(row, ONE, openings, band=True)
        top = int(exponents[mantissas > 0].max())
        totals = rising_product(theta + slope * n, fmpq(slope), {m: 1}).value(enclose)
        roundings = (_ROUNDINGS + _ROUNDINGS_OF_A_WEIGHT) * m + row.width
        return Band(
            numpy.ldexp(mantissas, exponents - top),
            arb((1, top)) * _after(roundings) / as_ball(totals),
            arb((2 * m + _RUN, 2 - _BAND)).union(0),
        )

    def mass_of(self, positions: list[int]) -> arb:
        """Enclose the probability of these entries. Dropped paths may lead to them too."""
        return arb(float(self.masses[positions].sum())) * self.scale + self.dropped


def _triangle(
    row: StirlingRow, unit: Value, openings: Array, band: bool
) -> tuple[Array, NDArray[numpy.int32]]:
    """Run x_k ← unit (s n - kσ) x_k + opening_(k-1) x_(k-1). Give mantissas and exponents.

    Entry k stands for x[k] 2^exponents[k], and only those from `low` to `high` are not 0. During a
    run the exponents stay fixed, so the gap between neighbours' is put into the opening weights.
    With `band`, the entries at either end that are far below the largest are dropped after a run.
    """
    (n, k), m, width = row.start, row.depth, row.width
    falls = width > 1 and not band and sign(row.sigma) < 0
    with numpy.errstate(all="raise"):
        # The weight is by_blocks + by_joiners, where n - k items have joined a block.
        blocks = k + numpy.arange(width, dtype=numpy.int64)
        joiners = n - k + numpy.arange(m, -width, -1, dtype=numpy.int64)
        by_blocks = _as_float(unit * (row.slope - row.sigma)) * blocks
        by_joiners = _as_float(unit * row.slope) * joiners
        x, exponents = numpy.zeros(width), numpy.zeros(width, numpy.int32)
        x[0], low, high = 1, 0, 1
        for done in range(0, m, _RUN):
            run = range(m - done, max(m - done - _RUN, 0), -1)  # the items that are yet to come
            top = min(high + len(run), width)
            exponents[high:top] = exponents[high - 1]  # for the entries that this run reaches
            level, powers, own = x[low:top], exponents[low:top], by_blocks[low:top]
            gaps = powers[:-1] - powers[1:]
            # For σ < 0 the weights are at least 1 and grow with k. So first entries that are each
            # nothing beside the next stay so, and all that they would add is less than a rounding.
            lost = (gaps < -_NOTHING).cumprod().sum() if falls and gaps[0] < -_NOTHING else 0
            opening = numpy.zeros(len(gaps))
            numpy.ldexp(openings[low + lost : top - 1], gaps[lost:], opening[lost:])
            fewer, more = level[:-1], level[1:]
            for left in run:
                moved = fewer * opening
                level *= own + by_joiners[left + low : left + top]
                more += moved
            level[:], gained = numpy.frexp(level)
            powers += gained
            high = top
            if band:
                kept = low + (powers > powers.max() - _BAND).nonzero()[0]
                x[low : kept[0]] = x[kept[-1] + 1 : top] = 0
                low, high = int(kept[0]), int(kept[-1]) + 1
    return x, exponents


def _as_float(x: Value) -> float:
    """Round a number, with a relative error that counts as three roundings."""
    ball = enclose(x)
    if not abs(ball - (number := float(ball))) <= abs(ball) * 2.0**-52:
        raise FloatingPointError
    return number


def _after(roundings: int) -> arb:
    """Enclose the ratio of a true value to what so many roundings made of it."""
    return arb(1, ((1 - arb(2) ** -53) ** -roundings - 1).upper())
