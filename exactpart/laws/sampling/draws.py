"""Random choices with exactly the stated probabilities, made from random integers.

Small rational probabilities are a draw below their denominator. Any other is compared with a
uniform number whose bits are drawn only as far as the comparison needs them.

No float is compared with a probability, so the only approximation is the generator's own. A `Value`
is a rational `fmpq`, or a `Symbolic` constant such as sqrt(2), which can be enclosed in a ball, an
interval that is sure to hold it, at any precision. A word is a uniform integer of 62 bits.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from math import lcm
from typing import Any, TypeAlias

import numpy
from flint import arb, fmpq
from numpy.typing import NDArray

from ...arithmetic.enclosures import MAX_PRECISION, Ball, Unsettled, bounds, enclose, tightening
from ...arithmetic.lifts import FIRST_PRECISION
from ...arithmetic.precision import at_precision
from ...arithmetic.values import Symbolic, Value, as_rational
from ...errors import InputError, UndecidedError
from ...typing import SeedLike

Array: TypeAlias = NDArray[Any]

WORD_BITS = 62
WORD = 1 << WORD_BITS  # every bound up to this fits NumPy's integers
_DIRECT_DRAWS = 256  # that are asked of NumPy one by one
_STOCK = 4096  # words that are drawn together after that


class Source:
    """A NumPy generator, asked for integers alone."""

    def __init__(self, rng: numpy.random.Generator) -> None:
        self.rng = rng
        self._direct_draws = 0
        self._words: list[int] = []

    def below(self, bound: int) -> int:
        """Draw from 0, ..., bound - 1, however large the bound."""
        if bound > WORD:
            while (x := self.below(-(-bound // WORD)) * WORD + self.below(WORD)) >= bound:
                pass
            return x
        if self._direct_draws < _DIRECT_DRAWS:  # a call is slow, so a long job buys words in bulk
            self._direct_draws += 1
            return int(self.rng.integers(bound))
        while True:
            if not self._words:
                self._words = self.rng.integers(WORD, size=_STOCK).tolist()
            if (word := self._words.pop()) >= WORD % bound:  # what is left is a multiple of bound
                return word % bound

    def coin(self, p: Value) -> bool:
        """Say whether a new uniform number is below p, which may lie outside [0, 1]."""
        if not isinstance(p, Symbolic):
            return self.below(int(p.q)) < int(p.p)
        return self.pick(lambda: (enclose(p), arb(2) - enclose(p))) == 0

    def pick(self, probabilities: Callable[[], Iterable[Ball]]) -> int:
        """Give the first i at which the running sum of the probabilities passes a new uniform
        number.

        The number is known to lie in a dyadic interval. While that overlaps a running sum, it gets
        another word of bits, and the probabilities are asked for again at twice the precision.
        """
        known, bits, precision = 0, 0, FIRST_PRECISION
        while precision <= 4 * MAX_PRECISION:
            known, bits = known * WORD + self.below(WORD), bits + WORD_BITS
            with at_precision(precision):
                uniform, passed = arb(2 * known + 1, 1) / (2 << bits), arb(0)
                for i, p in enumerate(probabilities()):
                    passed += p
                    if uniform < passed:
                        return i
                    if not uniform > passed:
                        break
            precision *= 2
        raise UndecidedError("The probabilities could not be enclosed tightly enough to draw.")


def source_of(rng: SeedLike) -> Source:
    """Read a user's argument `rng`, as NumPy's `default_rng` does."""
    try:
        return Source(numpy.random.default_rng(rng))
    except (TypeError, ValueError):
        raise InputError(
            f"rng={rng!r} must be a seed, which is a whole number from 0, or a NumPy Generator."
        ) from None


def bracket(x: Value) -> tuple[int, int]:
    """Give integers low <= x <= high, at most 2 apart, for an x that is not negative."""
    if not isinstance(x, Symbolic):
        return int(x.floor()), int(x.ceil())
    for ball in tightening(x):
        if ball.rad() < 0.25:
            low, high = bounds(ball + arb(0, 2**-10))
            return max(int(low.floor()), 0), int(high.ceil())
    raise Unsettled(x)


def binary_exponent(x: Value) -> int:
    """Give log2 of a positive value, to within 2."""
    if not isinstance(x, Symbolic):
        return int(x.p.bit_length() - x.q.bit_length())
    for ball in tightening(x):
        if ball.rel_accuracy_bits() > 2:
            mantissa, exponent = ball.mid().man_exp()
            return int(mantissa.bit_length() + exponent)
    raise Unsettled(x)


def common_unit(values: Sequence[Value], reach: int = 1) -> int | None:
    """Give the common denominator, if in that unit `reach` times the values fit in a word."""
    unit = 1
    for x in values:
        if isinstance(x, Symbolic) or (unit := lcm(unit, int(x.q))) > WORD:
            return None
    return unit if sum(abs(as_rational(x)) for x in values) * unit * reach < WORD else None


class Choice:
    """Index i with probability w_i / Σ w, for weights that are not negative.

    The weights are scaled to `units`, and weight i is given that many cells, rounded up. One of all
    the cells is drawn. If the weight fills only a share of it, the draw is kept with that
    probability, and otherwise made again. So i comes in exact proportion to its weight. Small
    rational weights are scaled to whole numbers, and no draw is repeated.

    >>> Choice([fmpq(0), fmpq(1, 3)]).one(Source(numpy.random.default_rng()))
    1
    """

    def __init__(self, weights: Sequence[Value]) -> None:
        scale = fmpq(common_unit(weights) or 0)
        if not scale:  # the largest power of 2 at which all the cells are sure to fit in a word
            largest = max(binary_exponent(w) for w in weights if w != 0)
            scale = fmpq(2) ** (WORD_BITS - 4 - len(weights).bit_length() - largest)
        self.units = [w * scale for w in weights]
        self.cells = list(map(bracket, self.units))
        self.starts = [0, *accumulate(high for _, high in self.cells)]

    def one(self, source: Source) -> int:
        """Draw one index."""
        return self._settle(source, source.below(self.starts[-1]))

    def _settle(self, source: Source, x: int) -> int:
        """Give the index that owns cell x, or draw again if the cell is rejected."""
        i = bisect_right(self.starts, x) - 1
        cell = x - self.starts[i]
        kept = cell < self.cells[i][0] or source.coin(self.units[i] - cell)
        return i if kept else self.one(source)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """For each weight, where its cells end, and where those that it surely fills end."""
        starts = numpy.array(self.starts, dtype=numpy.int64)
        return starts[1:], starts[:-1] + [low for low, _ in self.cells]

    def many(self, source: Source, shape: int | tuple[int, int]) -> Array:
        """Draw an array of independent indices."""
        ends, whole_cells_end = self._table
        x = source.rng.integers(self.starts[-1], size=shape)
        chosen = ends.searchsorted(x, side="right")
        for place in zip(*numpy.nonzero(x >= whole_cells_end[chosen])):
            chosen[place] = self._settle(source, int(x[place]))
        return chosen
