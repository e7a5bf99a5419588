"""Turn colours, sizes or pointers into labels in order of appearance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy

from ...arithmetic.values import Value
from .draws import Array, Choice, Source

Sampler: TypeAlias = Callable[[Source, int], Array]  # gives this many rows of labels

BATCH = 1 << 17  # labels that are worked on together, and stay in the processor's cache


def in_batches(size: int, width: int, draw: Callable[[int], Array]) -> Array:
    """Draw `size` rows, a few at a time, where the work on one row takes `width` cells."""
    step = max(BATCH // width, 1)
    batches = [draw(min(step, size - start)) for start in range(0, size, step)]
    return batches[0] if len(batches) == 1 else numpy.concatenate(batches)


def row_by_row(size: int, n: int, draw: Callable[[], Sequence[int]]) -> Array:
    labels = numpy.empty((size, n), dtype=numpy.int64)
    for row in labels:
        row[:] = draw()
    return labels


def mixed_sampler(weights: Sequence[Value], samplers: Sequence[Sampler], n: int) -> Sampler:
    """Let each row come from one of these samplers, picked with these weights."""
    choice = Choice(weights)

    def draw(source: Source, size: int) -> Array:
        chosen, labels = choice.many(source, size), numpy.empty((size, n), dtype=numpy.int64)
        for i in numpy.unique(chosen):
            rows = numpy.flatnonzero(chosen == i)
            labels[rows] = samplers[i](source, len(rows))
        return labels

    return draw


def by_appearance(colours: Array) -> Array:
    """Rename each row's colours, which are small whole numbers, in order of appearance.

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
    labels: Array = blocks.take(opener)
    return labels.reshape(size, n)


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


def within_groups(source: Source, groups: Array, sampler_for: Callable[[int], Sampler]) -> Array:
    """Partition each group of each row's items, independently. Those marked -1 are in no group.

    `sampler_for(m)` seats m items or more. A row's groups get different colours, and the first
    group's are its labels.
    """
    n, colours = groups.shape[1], numpy.zeros(groups.size, dtype=numpy.int64)
    keys = (groups + n * numpy.arange(len(groups))[:, None]).ravel()
    members = numpy.flatnonzero(groups >= 0)
    members = members[keys[members].argsort(kind="stable")]
    starts, sizes = numpy.unique(keys[members], return_index=True, return_counts=True)[1:]
    offsets = starts - (members // n).searchsorted(members[starts] // n)  # items before, in its row
    by_sampler: dict[Sampler, list[int]] = {}
    for m in numpy.unique(sizes).tolist():
        by_sampler.setdefault(sampler_for(m), []).append(m)
    for sampler, ms in by_sampler.items():
        chosen = numpy.flatnonzero(numpy.isin(sizes, ms))
        labels = sampler(source, len(chosen)) + offsets[chosen, None]
        places = numpy.arange(labels.shape[1])
        is_used = places < sizes[chosen, None]
        colours[members[(starts[chosen, None] + places)[is_used]]] = labels[is_used]
    return colours.reshape(groups.shape)
