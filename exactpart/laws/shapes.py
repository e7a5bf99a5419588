"""The laws of the shape and of the set partition itself."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from ..arithmetic.lifts import Lift, Mass, exactly
from ..arithmetic.values import total
from ..candidates.candidate import Candidate, listing_shapes
from ..candidates.rules import Rule
from ..combinatorics import (
    Composition,
    Shape,
    arrangements,
    class_size,
    composition_class_size,
    compositions,
    set_partitions,
    shapes,
)
from .chains import OverPartitions, OverSizes, probability_of, seated_by
from .gibbs.form import Gibbs, GibbsFromRule, gibbs_of, preview
from .gibbs.shapes import GibbsShapes
from .masses import Computed, Masses, Shared
from .protocols import ListsShapes
from .request import (
    BY_BLOCKS,
    BY_SHAPES,
    FEWER_ITEMS,
    MAX_ROWS,
    Request,
    count_set_partitions,
    count_shapes,
)

_MAX_SIZES_LISTED = 100_000_000
_FEW_BLOCKS = 60  # a model that stops before this may have few shapes, even of many items


def shape_masses(
    request: Request, k: int | None = None, *, advice: str = "", proportional: bool = False
) -> Masses:
    """Give each shape's mass, or those with k blocks; if `proportional`, up to a factor.

    With both k and a given sample, they are always up to a factor.
    """
    n, candidate = request.n, request.candidate
    advice = advice or (FEWER_ITEMS if k else BY_BLOCKS)
    chain = partial(OverSizes, n, by_shape=request.by_shape, k=k)
    if request.given:
        return seated_by(request, chain, advice)
    if isinstance(candidate, ListsShapes):
        return candidate.shapes(request, k, advice)
    if preview(request):
        request.allow_states(True, "there are {}", advice, k)
    if gibbs := gibbs_of(request):
        return _gibbs_shapes(request, gibbs, k, advice, proportional)
    if isinstance(candidate, Rule):
        return seated_by(request, chain, advice)
    request.allow_states(request.by_shape, "there are {}", advice, k)
    algorithm = partial(_eppf_by_shape, candidate, n, k, request.by_shape)
    return Computed(algorithm, request.exact, small=True)


def _gibbs_shapes(
    request: Request, gibbs: Gibbs, k: int | None, advice: str, proportional: bool
) -> Masses:
    n, block_counts = request.n, [k]
    if k is None and isinstance(gibbs, GibbsFromRule) and len(gibbs.support) < min(n, _FEW_BLOCKS):
        block_counts = list(gibbs.support)
    count = 0
    for blocks in block_counts:
        count += count_shapes(n, blocks)
        what = "there are {} shapes" if len(block_counts) == 1 else "there are {} shapes or more"
        request.allow(count, MAX_ROWS, what, advice)
    request.allow(
        count * (k or 1), _MAX_SIZES_LISTED, "the shapes have {} blocks in all", advice, 8
    )
    values = gibbs.block_weights(exactly, min(n, 3)) if proportional else gibbs.typical_values
    small = request.allow_entries(count, values)
    return GibbsShapes(gibbs, block_counts, small, proportional)


@listing_shapes()
def _eppf_by_shape(
    eppf: Candidate, n: int, k: int | None, symmetric: bool, lift: Lift
) -> dict[Shape, Mass]:
    """Proposition 5 or, if p is not symmetric, the sum over each order of the blocks."""
    if symmetric:
        return {
            shape: lift(probability_of(eppf, shape) * class_size(shape)) for shape in shapes(n, k)
        }
    return {
        shape: total(
            lift(probability_of(eppf, c) * composition_class_size(c)) for c in arrangements(shape)
        )
        for shape in shapes(n, k)
    }


def partition_masses(request: Request) -> Masses:
    """Plan the law of the set partition. Those with the same sizes share a mass, where they can."""
    n, candidate = request.n, request.candidate
    count = count_set_partitions(n)
    if request.given or (
        isinstance(candidate, Rule) and not (request.exchangeable and count <= MAX_ROWS)
    ):
        return seated_by(request, partial(OverPartitions, n, labels=request.labels), BY_SHAPES)
    request.allow(count, MAX_ROWS, "there are {} set partitions", BY_SHAPES)
    if request.by_shape:
        by_shape = shape_masses(replace(request, limit=False))
        each = Computed(partial(_of_one_partition, by_shape), request.exact, small=True)
    else:
        each = Computed(partial(_eppf_at, candidate, list(compositions(n))), request.exact, True)
    return Shared(partial(_classified, n, request.by_shape), each)


def _of_one_partition(by_shape: Masses, lift: Lift) -> dict[Shape, Mass]:
    return {shape: mass / class_size(shape) for shape, mass in by_shape.by_outcome(lift).items()}


def _eppf_at(eppf: Candidate, states: Iterable[Composition], lift: Lift) -> dict[Composition, Mass]:
    return {sizes: lift(probability_of(eppf, sizes)) for sizes in states}


def _classified(n: int, by_shape: bool) -> Iterable[tuple[Any, Composition]]:
    return ((x, x.shape if by_shape else x.sizes) for x in set_partitions(n))
