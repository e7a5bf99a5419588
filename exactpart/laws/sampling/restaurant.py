"""The restaurant with α = a/b: after i items, draw x below b·i + a.

If x < b·i, the next item copies the label of item x // b, and so joins a block in proportion to its
size. Otherwise it opens a block. No draw depends on another, so they are made in runs of items.
"""

from __future__ import annotations

import numpy

from .draws import Array, Source

_SHORT_RUN, _LONG_RUN = 1 << 10, 1 << 15  # in labels
_SHARE = 16  # a run is this much shorter than what precedes it, so few copy from within it
_ROWS = 1 << 12  # that are seated side by side


def restaurant(a: int, b: int, n: int, source: Source, size: int) -> Array:
    """
    >>> restaurant(0, 1, 3, Source(numpy.random.default_rng()), 1).tolist()  # α = 0
    [[0, 0, 0]]
    """
    labels = numpy.empty((size, n), dtype=numpy.int64)
    for start in range(0, size, _ROWS):
        rows = labels[start : start + _ROWS]
        rows[:] = _side_by_side(a, b, n, source, len(rows)).T
    return labels


def _side_by_side(a: int, b: int, n: int, source: Source, size: int) -> Array:
    """Give the labels with one column for each partition."""
    labels = numpy.zeros((n, size), dtype=numpy.min_scalar_type(n))
    kind = (
        numpy.int32 if max(b * n + a, n * size) < 1 << 31 else numpy.int64
    )  # the narrower is quicker
    flat, columns = labels.ravel(), numpy.arange(size, dtype=kind)
    blocks = numpy.ones(size, labels.dtype)
    start = 1
    while start < n:
        length = max(_SHORT_RUN // size, min(start // _SHARE, _LONG_RUN // size), 1)
        end = min(start + length, n)
        seated = numpy.arange(start, end, dtype=kind)[:, None]
        copied = _below(source, b * seated + a, size) // b
        opens = copied >= seated
        parents = numpy.minimum(copied, seated) * size + columns if size > 1 else copied
        run = labels[start:end]
        flat.take(parents, mode="clip", out=run)
        if opens.any():
            counts = opens.cumsum(axis=0, dtype=labels.dtype) if length > 1 else opens
            numpy.copyto(run, blocks + counts - 1, where=opens)
            blocks += counts[-1]
        waiting = numpy.flatnonzero((copied >= start) & ~opens)
        places, parents = waiting + start * size, parents.ravel()[waiting]
        while (flat[places] != flat[parents]).any():
            flat[places] = flat[parents]
        start = end
    return labels


def _below(source: Source, bounds: Array, size: int) -> Array:
    """Draw `size` integers below each of a column of increasing bounds.

    One bound for all is several times quicker, and the few draws that it makes too large are
    made again.
    """
    shape = len(bounds), size
    if len(bounds) * size <= _SHORT_RUN:
        return source.rng.integers(bounds, size=shape, dtype=bounds.dtype)
    x = source.rng.integers(bounds[-1, 0], size=shape, dtype=bounds.dtype)
    again = numpy.flatnonzero(x >= bounds)
    x.ravel()[again] = source.rng.integers(bounds.ravel()[again // size])
    return x
