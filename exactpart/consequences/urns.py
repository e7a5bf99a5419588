"""The laws of n items drawn from an urn of N coloured balls, for all such urns at once.

An urn is a shape λ of N: it has λ_j balls of colour j. The n balls that are drawn are partitioned
by colour. An urn is named by its colours of two balls or more, since the other balls are alone.

    Without replacement, these are the extreme laws of n items that extend to N items.
    With replacement, they are paintboxes, whose atoms are λ_j/N. The lone balls stand for dust.

Call a shape ν with no singleton a pattern, and let it have m_r blocks of size r. It occurs in λ as
often as blocks of those sizes can be picked from distinct colours. That count is the coefficient of
∏ x_r^(m_r) in

    ∏_j (1 + Σ_(r ≥ 2) w(λ_j, r) x_r),

where w(s, r) is the binomial coefficient C(s, r), or s^r/r! with replacement. The mean count of ν
among the n balls drawn is its count in λ, times w(N - |ν|, n - |ν|)/w(N, n). With replacement, read
N for N - |ν|. There are as many patterns of at most n items as shapes of n, and these means
determine the law of the shape.

One more colour multiplies an urn's counts by a matrix. So the counts of a million urns are a few
hundred products of arrays. Those are in floats, and only say which urns to look at exactly.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from math import prod
from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat

from ..arithmetic.values import ONE
from ..caching import cached
from ..combinatorics import shape_count, shapes

Urn: TypeAlias = tuple[int | fmpq, ...]  # a paintbox may have a fractional number of balls

# A float count is made of positive terms by fewer than 10^4 roundings, of 10^-16 each. So a sum of
# multiples of counts is off by far less than this share of the sum of their absolute values.
_ROUNDING = 1e-10
_TINY = 1e-300  # more than any number that is too small for a float


class Urns:
    """The urns of `balls` balls, from which n are drawn. Each draw takes away `loss` balls: 1 or 0.

    >>> Urns(3, 4).law((2, 2))  # the chances of the shapes (3), (2, 1) and (1, 1, 1)
    [0, 1, 0]
    >>> Urns(3, 4, loss=0).law((2, 2))
    [1/4, 3/4, 0]
    """

    def __init__(self, n: int, balls: int, loss: int = 1) -> None:
        self.loss = loss
        self.patterns = [x[: len(x) - x.count(1)] for x in shapes(n)]  # the empty one comes last

        # The balls that are drawn are an urn too. Their law times `in_drawn` gives the mean counts.
        drawn = self if balls * loss == n else Urns(n, n)
        in_drawn = fmpq_mat([drawn._counts(x).entries() for x in self.patterns])
        self.to_law = in_drawn * 0
        for i, items in enumerate(map(sum, self.patterns)):
            self.to_law[i, i] = self._ways(balls - items * loss, n - items) / self._ways(balls, n)
        self.to_law *= in_drawn.inv()

        # A row for each urn: its counts, its balls that are not alone, and the row of the urn that
        # lacks its smallest colour. Row 0 is the urn whose balls are all alone.
        self.table = table = np.zeros((shape_count(balls), len(self.patterns)))
        self.used, self.parents = used, parents = np.zeros((2, len(table)), int)
        table[0, -1] = end = 1
        for size in range(balls, 1, -1):
            colour, start = np.array(self._colour(size).tolist(), float), 0
            # Add the colour to each urn that has room, and then again to the urns just made.
            while len(rows := start + np.flatnonzero(used[start:end] + size <= balls)):
                new = slice(start := end, end := end + len(rows))
                table[new], used[new], parents[new] = table[rows] @ colour, used[rows] + size, rows

    @cached
    def _ways(self, balls: int | fmpq, r: int) -> fmpq:
        """Give w(balls, r)."""
        return prod((ONE * (balls - i * self.loss) / (i + 1) for i in range(r)), start=ONE)

    @cached
    def _colour(self, balls: int | fmpq) -> fmpq_mat:
        """Give the matrix by which one more colour multiplies the counts.

        The colour supplies one block of a pattern, of some size r, or none, for which r is 0.
        """
        matrix = fmpq_mat(size := len(self.patterns), size)
        for i, pattern in enumerate(self.patterns):
            for j, r in enumerate((*pattern, 0)):
                others = self.patterns.index(pattern[:j] + pattern[j + 1 :])
                matrix[others, i] = self._ways(balls, r)
        return matrix

    def _counts(self, urn: Urn) -> fmpq_mat:
        """Give the count of each pattern in the urn, as a row."""
        return prod(map(self._colour, urn), start=fmpq_mat([[int(not x) for x in self.patterns]]))

    @cached
    def law(self, urn: Urn) -> fmpq_mat:
        """Give the chance of drawing each shape of n from the urn, as a row."""
        return self._counts(urn) * self.to_law

    def _urn(self, row: np.intp) -> Urn:
        parent = self.parents[row]
        return (*self._urn(parent), int(self.used[row] - self.used[parent])) if row else ()

    def with_positive_mean(self, score: fmpq_mat, first: Iterable[Urn] = ()) -> Urn | None:
        """Find an urn in which a score of the shape, given as a column, has a positive mean.

        None is certain: each urn is either looked at exactly, or its mean in floats is below 0 by
        more than rounding can explain. The urns in `first` are tried before those of the table.
        """
        exact = (self.to_law * score / max(map(abs, score))).entries()
        weights = np.array(exact, float)
        means = self.table @ (weights + _ROUNDING * abs(weights) + _TINY * np.array(exact, bool))
        suspects = map(self._urn, chain([means.argmax()], np.flatnonzero(means > 0)))
        return next((x for x in chain(first, suspects) if (self.law(x) * score)[0, 0] > 0), None)
