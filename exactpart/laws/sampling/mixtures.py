"""Kingman's paintbox, and a random choice among samplers (Theorem 7)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy

from ...arithmetic.values import Value
from .draws import Array, Choice, Source
from .labels import Sampler, by_appearance, in_batches


def paintbox(atoms: Sequence[Value], dust: Value, n: int, source: Source, size: int) -> Array:
    """Colour each item by itself. One that falls in the dust gets a colour of its own."""
    choice = Choice([*atoms, dust])

    def draw(rows: int) -> Array:
        colours = choice.many(source, (rows, n))
        return by_appearance(colours + (colours == len(atoms)) * numpy.arange(n))

    return in_batches(size, n + len(atoms), draw)


def mixture(
    weights: Sequence[Value], samplers: Sequence[Sampler], n: int, source: Source, size: int
) -> Array:
    chosen = Choice(weights).many(source, size)
    labels = numpy.empty((size, n), dtype=numpy.int64)
    for i in numpy.unique(chosen):
        rows = numpy.flatnonzero(chosen == i)
        labels[rows] = samplers[i](source, len(rows))
    return labels
