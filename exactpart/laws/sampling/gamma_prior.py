"""Many Chinese restaurants at once, each with its own α from a gamma law.

The draws are exact, like those of `variates.py`, whose method for α this follows. But at first only
53 bits of each uniform number are drawn, its cell, and all the comparisons are made together in
floats. The rare one that is close enough for rounding to matter is made again with balls and
further bits.

After i items, the next opens a block with the chance α/(i + α). Otherwise it copies the label of a
uniform earlier item, and so joins a block in proportion to its size.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy
from flint import fmpq

from ...arithmetic.enclosures import enclose
from ..priors.distributions import Gamma
from ..priors.enclosed import Real
from .draws import Array, Source
from .labels import Sampler, in_batches, roots
from .variates import gamma_proposal, is_positive, uniform

_CELLS = 2**53
# The float of a uniform number that is at least _EDGE from 0 and 1 has a relative error below
# 2^-32, and so has 1 minus it. _ERROR allows 64 times that, which also covers each step's rounding.
_EDGE, _ERROR = 2.0**-20, 2.0**-26
_RANGE = 10_000  # a shape or a rate within this factor of 1 keeps the floats tame
_MANY_ROWS, _MOST_ITEMS = 30, 5_000  # with these, it is at least five times as fast as row by row


def restaurants_under_gamma(law: Gamma, n: int, row_by_row: Sampler) -> Sampler:
    """Give a sampler that takes this road where it pays, and leaves the rest to `row_by_row`."""
    shape, rate = law.shape, law.rate
    if not (isinstance(shape, fmpq) and isinstance(rate, fmpq)):
        return row_by_row
    if n > _MOST_ITEMS or max(shape, rate, 1 / shape, 1 / rate) > _RANGE:
        return row_by_row
    together = in_batches(n, partial(_restaurants, shape, rate, n))
    return lambda source, size: (together if size >= _MANY_ROWS else row_by_row)(source, size)


def _restaurants(shape: fmpq, rate: fmpq, n: int, source: Source, size: int) -> Array:
    alphas, exact_alpha = _gammas(shape, rate, source, size)
    items, cells = numpy.arange(n), source.rng.integers(_CELLS, size=(size, n - 1))
    chances = alphas[:, None] / (items[1:] + alphas[:, None])
    gaps = chances - cells / _CELLS
    opens = numpy.ones((size, n), dtype=bool)
    opens[:, 1:] = gaps > 0

    def opens_exactly(row: int, i: int) -> bool:
        alpha, u = exact_alpha(row), _uniform_in(source, cells[row, i - 1])
        return is_positive(lambda: alpha() / (i + alpha()) - u())

    # A power 1/shape multiplies the relative error of α. Beside a NaN, no comparison is clear.
    is_clear = abs(gaps) > chances * _ERROR * float(1 + 1 / shape) + 4 / _CELLS
    for row, column in numpy.argwhere(~is_clear).tolist():
        opens[row, column + 1] = opens_exactly(row, column + 1)
    copied = source.rng.integers(items.clip(min=1), size=(size, n))
    parents = numpy.where(opens, items, copied) + n * numpy.arange(size)[:, None]
    labels_of_openers = opens.cumsum(axis=1, dtype=numpy.int64) - 1
    return labels_of_openers.take(roots(parents.ravel())).reshape(size, n)


def _gammas(
    shape: fmpq, rate: fmpq, source: Source, size: int
) -> tuple[Array, Callable[[int], Real]]:
    """Draw from Gamma(shape, rate): give the floats, and a function from a row to its exact number.

    Each is X w^(1/shape)/rate, where w is uniform and X is a kept proposal for Gamma(shape + 1, 1),
    made from the uniform numbers u and v. A float that cannot be trusted is NaN.
    """
    cells = source.rng.integers(_CELLS, size=(3, 2 * size + 10))  # over 2/3 of proposals are kept
    floats = cells / _CELLS
    u, v, w = numpy.where(abs(floats - 0.5) < 0.5 - _EDGE, floats, numpy.nan)
    a = float(shape + 1)
    y = numpy.log(u / (1 - u)) / numpy.sqrt(2 * a - 1)
    margins = a * (y - numpy.expm1(y)) - numpy.log(4 * u * (1 - u) * v)
    alphas = a * numpy.exp(y) * w ** float(1 / shape) / float(rate)

    @cache
    def exact(i: int) -> tuple[Real, Real]:
        """Give the number that proposal i would yield, and its margin."""
        u, v, w = (_uniform_in(source, cell) for cell in cells[:, i])
        x, margin = gamma_proposal(shape + 1, u, v)
        return lambda: x() * w() ** enclose(1 / shape) / enclose(rate), margin

    is_kept = margins > 0
    is_clear = abs(margins) > _ERROR * a * (1 + numpy.exp(y))
    for i in numpy.flatnonzero(~is_clear).tolist():
        is_kept[i] = is_positive(exact(i)[1])
    kept = numpy.flatnonzero(is_kept)[:size]
    if len(kept) < size:  # how many are kept says nothing about their values
        return _gammas(shape, rate, source, size)
    return alphas[kept], lambda row: exact(int(kept[row]))[0]


def _uniform_in(source: Source, cell: int) -> Real:
    """Draw the further bits of a uniform number whose first ones are known."""
    rest = uniform(source)
    return lambda: (int(cell) + rest()) / _CELLS
