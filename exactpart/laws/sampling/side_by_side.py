"""Seat many partitions side by side: one step of NumPy seats item i in all of them.

A step costs about as much as seating ten items in Python, so this pays only for many rows. It is
exact, like the sampler of one row that it stands in for. A `Source` gives random integers, and a
`Choice` holds weights as whole numbers of cells. `entries` has a column for each partition, and
holds each seat's place in the table.
"""

from __future__ import annotations

import numpy

from ..chains import Labels
from .draws import Array, Choice, Source


def by_tabulated_weights(table: Choice, n: int, first: Labels, source: Source, size: int) -> Array:
    """Seat n items, after those with the labels `first`, where each seat's weight is in a table.

    A block of m items has entry m, a new block beside k others has entry n + k, and entry 0 is 0.
    One of a row's cells is drawn. As in `Choice`, a cell that its weight fills only in part may be
    rejected. Then all rows draw again: they are independent, so that leaves each one's law alone.
    """
    low, high = numpy.array(table.cells, numpy.int64).T
    labels, entries = numpy.zeros((size, n), numpy.int64), numpy.zeros((n + 1, size), numpy.int64)
    rows, k = numpy.arange(size), numpy.zeros(size, numpy.int64)

    def draw() -> Array:
        ends = high[entries[: k.max() + 1]].cumsum(axis=0)
        x = source.rng.integers(ends[-1])
        seats: Array = (ends <= x).sum(axis=0)
        chosen = entries[seats, rows]
        cells = x - ends[seats, rows] + high[chosen]  # counted from the seat's first
        in_part = numpy.flatnonzero(cells >= low[chosen])
        is_kept = all(source.coin(table.units[chosen[r]] - int(cells[r])) for r in in_part)
        return seats if is_kept else draw()

    for i in range(n):
        labels[:, i] = seats = first[i] if i < len(first) else draw()
        entries[seats, rows] = numpy.where(seats == k, 1, entries[seats, rows] + 1)
        k += seats == k
        entries[k, rows] = n + k
    return labels
