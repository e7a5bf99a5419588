"""The Chinese restaurant with a rational α = a/b, by one integer for each item.

In plain form, one partition is drawn like this:

    labels, k = [0], 1
    for i in range(1, n):
        copied = randrange(b * i + a) // b
        if copied < i:  # each earlier item has the chance 1/(i + α)
            labels.append(labels[copied])
        else:  # which has the chance α/(i + α)
            labels.append(k)
            k += 1

Copying a uniform earlier item joins a block in proportion to its size, as the restaurant does. No
draw depends on another, so the code departs from that loop in three ways, each for speed.

1. Many partitions are seated side by side, one to a column (`_side_by_side`).

2. The items come in runs, whose integers are drawn together (`_below`).

3. A run is labelled in three passes: all its items copy at once; those that open a block are given
new labels (`_open`); and the few that copied an item of the same run, which had no label yet, copy
again (`_copy_again`).
"""

from __future__ import annotations

import numpy

from .draws import Array, Source

_SHORT_RUN, _LONG_RUN = 1 << 10, 1 << 15  # in labels
_SHARE = 16  # a run is this much shorter than what precedes it, so few copy from within it
_ROWS = 1 << 14  # that are seated side by side
_FEW_ITEMS = 32  # for which a loop beats a cumulative sum


def restaurant(a: int, b: int, n: int, source: Source, size: int) -> Array:
    """Draw `size` rows of n labels.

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
    flat, columns, blocks = labels.ravel(), numpy.arange(size), numpy.ones(size, labels.dtype)
    start = 1
    while start < n:
        length = max(_SHORT_RUN // size, min(start // _SHARE, _LONG_RUN // size), 1)
        run = labels[start : start + length]
        copied = _below(source, b * start + a, b, *run.shape)
        if b > 1:
            copied //= b
        opens = copied >= numpy.arange(start, start + len(run))[:, None]
        within = numpy.flatnonzero((copied >= start) ^ opens)  # these copy an item of the run
        if size > 1:  # from an item to its place in `flat`
            copied *= size
            copied += columns
        # An item that opens a block may point past the end. It copies anything, for now.
        run[:] = flat.take(copied.astype(numpy.intp, copy=False), mode="clip")
        _open(run, opens, blocks)
        _copy_again(flat, within + start * size, copied.ravel()[within])
        start += length
    return labels


def _copy_again(labels: Array, places: Array, parents: Array) -> None:
    """Let the items at these places copy their parents, until each chain of copies has settled."""
    while (labels[places] != labels[parents]).any():
        labels[places] = labels[parents]


def _open(run: Array, opens: Array, blocks: Array) -> None:
    """Give each item that opens a block the next label of its partition, and count the blocks."""
    if len(run) < _FEW_ITEMS:
        for labels, opened in zip(run, opens):
            labels += opened * (blocks - labels)
            blocks += opened
    else:
        counts = blocks + opens.cumsum(axis=0, dtype=blocks.dtype)
        numpy.copyto(run, counts - 1, where=opens)
        blocks[:] = counts[-1]


def _below(source: Source, first: int, step: int, length: int, size: int) -> Array:
    """Draw a row of `size` integers below each of the bounds first, first + step, ...

    One bound for all is several times quicker, and the few draws that it makes too large are
    made again.
    """
    last = first + step * (length - 1)
    if length * size <= _SHORT_RUN:
        bounds = first + step * numpy.arange(length, dtype=numpy.int64)
        return source.rng.integers(bounds[:, None], size=(length, size))
    x = source.rng.integers(last, size=length * size)
    doubtful = numpy.flatnonzero(x >= first)
    bounds = first + step * (doubtful // size).astype(numpy.int64, copy=False)
    again = x[doubtful] >= bounds
    x[doubtful[again]] = source.rng.integers(bounds[again])
    return x.reshape(length, size)
