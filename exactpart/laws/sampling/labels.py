"""Rows of labels, and ways to make them from colours, sizes or pointers.

The labels of a set partition number its blocks from 0 in order of appearance, so {{1, 3}, {2}} is
the row 0, 1, 0. A `Sampler` takes a `Source` of random integers and a number of rows, and gives an
array of that many independent rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy

from ...arithmetic.values import Value
from .draws import Array, Choice, Source

Sampler: TypeAlias = Callable[[Source, int], Array]  # gives this many rows of labels

BATCH = 1 << 17  # labels that are worked on together, and stay in the processor's cache


def in_batches(width: int, draw: Sampler) -> Sampler:
    """Ask `draw` for a few rows at a time, where the work on one row takes `width` cells."""

    def sampler(source: Source, size: int) -> Array:
        step = max(BATCH // width, 1)
        batches = [draw(source, min(step, size - start)) for start in range(0, size, step)]
        return batches[0] if len(batches) == 1 else numpy.concatenate(batches)

    return sampler


def row_by_row(n: int, row: Callable[[Source], Sequence[int]]) -> Sampler:
    """Make a sampler of a function that draws one row of n labels."""
    return lambda source, size: numpy.fromiter(
        (row(source) for _ in range(size)), numpy.dtype((numpy.int64, (n,))), size
    )


def from_table(rows: Sequence[Sequence[int]], weights: Sequence[Value]) -> Sampler:
    """Pick among these rows of labels, with these weights."""
    choice, table = Choice(weights), numpy.array(rows, numpy.int64)
    return lambda source, size: table[choice.many(source, size)]


def with_shapes(sizes: Callable[[Source], Iterable[int]], n: int) -> Sampler:
    """Make a sampler of a function that draws the sizes of the blocks, in any order."""
    return in_batches(
        n, lambda source, size: shuffled(source, [list(sizes(source)) for _ in range(size)], n)
    )


def by_appearance(colours: Array) -> Array:
    """Rename each row's colours, which are small whole numbers, in order of appearance.

    An item's opener is the first item of its row with its colour. The label of an opener is the
    number of openers before it, and every item takes its opener's label.

    >>> by_appearance(numpy.array([[2, 0, 2, 1]])).tolist()
    [[0, 1, 0, 2]]
    """
    (size, n), palette = colours.shape, int(colours.max()) + 1
    keys = (colours + palette * numpy.arange(size)[:, None]).ravel()
    places = numpy.arange(size * n)
    first = numpy.full(size * palette, size * n)
    numpy.minimum.at(first, keys, places)
    opener = first[keys]
    blocks = (opener == places).reshape(size, n).cumsum(axis=1, dtype=numpy.int64) - 1
    return blocks.take(opener).reshape(size, n)


def roots(parents: Array) -> Array:
    """Follow pointers to those that point at themselves, halving each path in a round.

    >>> roots(numpy.array([0, 0, 1, 3])).tolist()
    [0, 0, 0, 3]
    """
    while not numpy.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def shuffled(source: Source, shapes: Sequence[Sequence[int]], n: int) -> Array:
    """Give the first n items of a uniform set partition of each shape."""
    colours = [j for shape in shapes for j in range(len(shape))]
    items = numpy.repeat(colours, [size for shape in shapes for size in shape])
    return by_appearance(source.rng.permuted(items.reshape(len(shapes), -1), axis=1)[:, :n])


def with_composition(source: Source, sizes: Sequence[int]) -> list[int]:
    """Draw a uniform set partition among those with these sizes in order of appearance.

    Each block takes the least item that is left, and the next few that are left in a random order.
    """
    labels = [-1] * sum(sizes)
    in_order, at_random = (
        (item for item in items if labels[item] < 0)
        for items in (range(len(labels)), source.rng.permutation(len(labels)).tolist())
    )
    for j, size in enumerate(sizes):
        labels[next(in_order)] = j
        for _ in range(size - 1):
            labels[next(at_random)] = j
    return labels
