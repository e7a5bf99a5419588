"""Samplers that are built from other samplers, by doing what a construction's definition says.

A `Sampler` takes a `Source` of random integers and a number of rows, and gives that many rows of
labels. `Samplers` gives one for each number of items. A colouring is any row of whole numbers, in
which items of one colour share a block; `by_appearance` turns it into labels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy

from ...arithmetic.values import Value
from ..priors.distributions import Distribution
from .draws import Array, Choice, Source, source_of
from .labels import Sampler, by_appearance, in_batches
from .variates import variate

Samplers: TypeAlias = Callable[[int], Sampler]  # for m, a sampler that seats m items or more


def mixed(weights: Sequence[Value], samplers: Sequence[Sampler], n: int) -> Sampler:
    """Let each row come from one of these samplers, picked with these weights."""
    choice = Choice(weights)

    def draw(source: Source, size: int) -> Array:
        chosen = choice.many(source, size)
        labels = numpy.empty((size, n), numpy.int64)
        for i in numpy.unique(chosen):
            rows = numpy.flatnonzero(chosen == i)
            labels[rows] = samplers[i](source, len(rows))
        return labels

    return draw


def with_drawn_parameters(
    laws: Sequence[Distribution], sampler_at: Callable[..., Sampler], n: int
) -> Sampler:
    """Draw a value from each law, and then a row from `sampler_at(*values)`.

    Rows whose values are the same, as is common under a discrete law, are drawn together.
    """

    def draw(source: Source, size: int) -> Array:
        rows_with = defaultdict(list)
        for row in range(size):
            rows_with[tuple(variate(source, law) for law in laws)].append(row)
        labels = numpy.empty((size, n), numpy.int64)
        for values, rows in rows_with.items():
            labels[rows] = sampler_at(*values)(source, len(rows))
        return labels

    trial = source_of(0)  # a model that cannot take a drawn value says so now, and not later
    sampler_at(*(variate(trial, law) for law in laws))
    return draw


def painted(atoms: Sequence[Value], dust: Value, n: int) -> Sampler:
    """Give each item colour i with probability atoms[i], or else a colour of its own."""
    choice = Choice([*atoms, dust])

    def draw(source: Source, size: int) -> Array:
        colours = choice.many(source, (size, n))
        is_dust = colours == len(atoms)
        return by_appearance(colours + is_dust * numpy.arange(n))

    return in_batches(n + len(atoms), draw)


def dusted(w: Value, others: Samplers, n: int) -> Sampler:
    """Let each item stay alone with probability w, and let `others` partition the rest."""
    coin = Choice([1 - w, w])

    def draw(source: Source, size: int) -> Array:
        is_dust = coin.many(source, (size, n)) == 1
        colours = _within_groups(source, numpy.where(is_dust, -1, 0), others)
        return by_appearance(numpy.where(is_dust, n + numpy.arange(n), colours))

    return in_batches(2 * n, draw)


def coagulated(fine: Sampler, merging: Samplers, n: int) -> Sampler:
    """Draw a fine partition, and give each item the label that `merging` gives to its block."""

    def draw(source: Source, size: int) -> Array:
        labels = fine(source, size)
        counts = labels.max(axis=1, keepdims=True) + 1
        blocks = numpy.where(numpy.arange(counts.max()) < counts, 0, -1)  # one group in each row
        return numpy.take_along_axis(_within_groups(source, blocks, merging), labels, axis=1)

    return in_batches(n, draw)


def fragmented(coarse: Sampler, splitting: Samplers, n: int) -> Sampler:
    """Draw a coarse partition, and let `splitting` partition each of its blocks."""
    return in_batches(
        n,
        lambda source, size: by_appearance(_within_groups(source, coarse(source, size), splitting)),
    )


def _within_groups(source: Source, groups: Array, sampler_for: Samplers) -> Array:
    """Partition each group of each row's items, independently. Those marked -1 are in no group.

    The result is a colouring. A group's colours are its labels plus the number of items in the
    row's earlier groups, so different groups get different colours, and the first keeps its labels.
    """
    n = groups.shape[1]
    keys = (groups + n * numpy.arange(len(groups))[:, None]).ravel()  # one for each group of a row
    members = numpy.flatnonzero(groups >= 0)
    members = members[keys[members].argsort(kind="stable")]  # the items, group after group
    starts, sizes = numpy.unique(keys[members], return_index=True, return_counts=True)[1:]
    offsets = starts - (members // n).searchsorted(members[starts] // n)
    sizes_served = defaultdict(list)
    for m in numpy.unique(sizes).tolist():
        sizes_served[sampler_for(m)].append(m)
    colours = numpy.zeros(groups.size, numpy.int64)
    for sampler, served in sizes_served.items():
        chosen = numpy.flatnonzero(numpy.isin(sizes, served))
        labels = sampler(source, len(chosen)) + offsets[chosen, None]
        places = numpy.arange(labels.shape[1])
        is_used = places < sizes[chosen, None]  # the sampler may seat more items than a group has
        colours[members[(starts[chosen, None] + places)[is_used]]] = labels[is_used]
    return colours.reshape(groups.shape)
