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

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import prod
from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from ..caching import cached
from ..combinatorics import shape_count, shapes

Urn: TypeAlias = tuple[int | fmpq, ...]  # a paintbox may have a fractional number of balls

# A float count is made of positive terms by fewer than 10^4 roundings, of 10^-16 each. So a sum of
# multiples of counts is off by far less than this share of the sum of their absolute values.
_ROUNDING = 1e-10


class Urns:
    """The urns of `balls` balls, from which n are drawn.

    >>> Urns(3, 4).law((2, 2)).entries()  # the chances of the shapes (3), (2, 1) and (1, 1, 1)
    [0, 1, 0]
    >>> Urns(3, 4, replace=True).law((2, 2)).entries()
    [1/4, 3/4, 0]
    """

    def __init__(self, n: int, balls: int, replace: bool = False) -> None:
        self.n, self.balls = n, balls
        self.loss = 0 if replace else 1  # of balls from the urn, at each draw
        self.patterns = [x[: len(x) - x.count(1)] for x in shapes(n)]  # the empty one comes last

    def _ways(self, balls: int | fmpq, r: int) -> fmpq:
        """Give w(balls, r)."""
        return prod((fmpq(1, i + 1) * (balls - i * self.loss) for i in range(r)), start=fmpq(1))

    @cached
    def _colour(self, balls: int | fmpq) -> fmpq_mat:
        """Give the matrix by which one more colour, of so many balls, multiplies the counts."""
        size = len(self.patterns)
        matrix = fmpq_mat(size, size)
        ways = [self._ways(balls, r) for r in range(self.n + 1)]
        for i, pattern in enumerate(self.patterns):
            matrix[i, i] = 1
            for j, r in enumerate(pattern):
                matrix[i, self.patterns.index(pattern[:j] + pattern[j + 1 :])] = ways[r]
        return matrix

    def _counts(self, urn: Urn) -> fmpq_mat:
        """Give the count of each pattern in the urn, as a column."""
        counts = fmpq_mat([[int(not pattern)] for pattern in self.patterns])
        for balls in urn:
            counts = self._colour(balls) * counts
        return counts

    @cached_property
    def _to_law(self) -> fmpq_mat:
        """The matrix that turns an urn's counts into the law of the shape that is drawn."""
        n, balls = self.n, self.balls
        to_means = fmpq_mat(len(self.patterns), len(self.patterns))
        for i, items in enumerate(map(sum, self.patterns)):
            to_means[i, i] = self._ways(balls - items * self.loss, n - items) / self._ways(balls, n)
        drawn = Urns(n, n)  # the balls that are drawn are an urn too
        in_shapes = fmpq_mat([drawn._counts(x).entries() for x in self.patterns])
        return in_shapes.transpose().solve(to_means)

    @cached
    def law(self, urn: Urn) -> fmpq_mat:
        """Give the chance of drawing each shape of n from the urn, as a column."""
        return self._to_law * self._counts(urn)

    @cached_property
    def _table(self) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
        """A row for each urn: its counts, its balls that are not alone, and its parent's row.

        The parent lacks the urn's smallest colour. Row 0 is the urn whose balls are all alone.
        """
        size = shape_count(self.balls)
        counts = np.zeros((size, len(self.patterns)))
        used, parents = np.zeros((2, size), np.int64)
        counts[0, -1] = end = 1
        for balls in range(self.balls, 1, -1):
            colour, start = np.array(self._colour(balls).tolist(), float).T, 0
            # Add the colour to each urn that has room, and then again to the urns just made.
            while len(rows := start + np.flatnonzero(used[start:end] + balls <= self.balls)):
                start, end = end, end + len(rows)
                np.matmul(counts[rows], colour, out=counts[start:end])
                used[start:end], parents[start:end] = used[rows] + balls, rows
        return counts, used, parents

    def _urn(self, row: np.intp) -> Urn:
        _, used, parents = self._table
        return (*self._urn(parents[row]), int(used[row] - used[parents[row]])) if row else ()

    def with_positive_mean(self, score: fmpq_mat, first: Iterable[Urn] = ()) -> Urn | None:
        """Find an urn in which a score of the shape, given as a row, has a positive mean.

        None is certain: each urn is either looked at exactly, or its mean in floats is below 0 by
        more than rounding can explain. The urns in `first` are tried before those of the table.
        """

        def suspects() -> Iterator[Urn]:
            yield from first
            weights = score * self._to_law / max(map(abs, score.entries()))
            floats = np.array(weights.entries(), float)
            means = self._table[0] @ (floats + _ROUNDING * abs(floats))
            yield self._urn(means.argmax())
            yield from map(self._urn, np.flatnonzero(means > 0))

        return next((x for x in suspects() if (score * self.law(x))[0, 0] > 0), None)
