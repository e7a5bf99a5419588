"""The laws of the shape and of the set partition itself, each with its table of methods.

A shape is the list of block sizes, largest first. If p is symmetric, a shape's probability is p
times its number of set partitions (Proposition 5).

Here p is the EPPF: the probability of one set partition, as a function of its *composition*, the
sizes in the order in which the blocks appear. A `Request` holds the model, n and any given sample.
A `Method` says whether it applies, what it would cost, and how it gets the `Masses`, which are the
probabilities, exact or as balls according to the `lift`. The first method that applies is used.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..arithmetic.lifts import Lift, Mass, exactly
from ..arithmetic.values import Value, total
from ..caching import listing_shapes
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule
from ..combinatorics import (
    Composition,
    SetPartition,
    Shape,
    arrangements,
    class_size,
    composition_class_size,
    compositions,
    set_partitions,
    shapes,
)
from .chains import OverPartitions, OverSizes, probability_of
from .costs import MAX_ROWS, Cost, count_set_partitions, count_shapes, count_states
from .gibbs.form import Gibbs, GibbsFromRule, gibbs_of, preview
from .gibbs.shapes import GibbsShapes
from .masses import Computed, Masses, Pushforward, Shared, grouped
from .methods import Method, by_first_method, with_costs
from .protocols import ListsShapes
from .request import Request
from .seating import by_seating, seats_for

_MAX_SIZES_LISTED = 100_000_000
_FEW_BLOCKS = 60  # a model that stops before this may have few shapes, even of many items


def shape_masses(request: Request) -> Masses:
    """Give the mass of each shape, or of those with `request.k` blocks.

    With both k and a given sample, the masses are right only up to a common factor.
    """
    return by_first_method(SHAPE_METHODS, request, shape_masses)


def partition_masses(request: Request) -> Masses:
    """Give the mass of each set partition."""
    return by_first_method(PARTITION_METHODS, request, partition_masses)


def from_shapes(f: Callable[[Shape], int]) -> Method:
    """Make the method that gets the law of f(shape) from that of the shape."""
    return Method("from the shapes", lambda request: law_of_statistic(request, f))


def law_of_statistic(request: Request, f: Callable[[Shape], int]) -> Masses:
    shapes = shape_masses(request)
    return Pushforward(shapes, grouped(zip(map(f, shapes.outcomes), itertools.count())))


# The shapes.


def _own(request: Request) -> Masses | None:
    model = request.candidate
    return model.shapes(request) if isinstance(model, ListsShapes) and not request.given else None


def _gibbs_form(request: Request) -> Gibbs | None:
    if not request.given and preview(request):  # refuse a huge n before going through its items
        count = count_shapes(request.n, request.k)
        request.admit(Cost(count, MAX_ROWS, "there are {} shapes", request.advice))
    return gibbs_of(request)


def _block_counts(request: Request, gibbs: Gibbs) -> Sequence[int | None]:
    """Give the numbers of blocks whose shapes are to be listed. None stands for any number."""
    stops = isinstance(gibbs, GibbsFromRule) and len(gibbs.support) < min(request.n, _FEW_BLOCKS)
    return list(gibbs.support) if stops and request.k is None else [request.k]


def _factors(request: Request, gibbs: Gibbs) -> Sequence[Value]:
    """Give a few of the values that a mass is a product of. V(n, k) may be the factor left out."""
    if request.up_to_a_factor:
        return gibbs.block_weights(exactly, min(request.n, 3))
    return gibbs.typical_values


def _product_costs(request: Request, gibbs: Gibbs) -> Iterator[Cost]:
    block_counts, count = _block_counts(request, gibbs), 0
    what = "there are {} shapes" if len(block_counts) == 1 else "there are {} shapes or more"
    for k in block_counts:
        count += count_shapes(request.n, k)
        yield Cost(count, MAX_ROWS, what, request.advice)
    sizes = count * (request.k or 1)
    yield Cost(sizes, _MAX_SIZES_LISTED, "the shapes have {} blocks in all", request.advice, 8)
    yield request.cost_of_entries(count, _factors(request, gibbs))


def _products(request: Request, gibbs: Gibbs) -> Masses:
    return GibbsShapes(gibbs, _block_counts(request, gibbs), request.up_to_a_factor)


def _plain_eppf(request: Request) -> Candidate | None:
    return None if request.given or isinstance(request.candidate, Rule) else request.candidate


def _listing_costs(request: Request, eppf: Candidate) -> Iterator[Cost]:
    count, states = count_states(request.n, request.by_shape, request.k)
    yield Cost(count, MAX_ROWS, "there are {} " + states, request.advice)


def _listed_shapes(request: Request, eppf: Candidate) -> Masses:
    algorithm = partial(_eppf_by_shape, eppf, request.n, request.k, request.by_shape)
    return Computed(algorithm, request.exact)


@listing_shapes()
def _eppf_by_shape(
    eppf: Candidate, n: int, k: int | None, symmetric: bool, lift: Lift
) -> dict[Shape, Mass]:
    """Use Proposition 5 or, if p is not symmetric, sum over each order of the blocks."""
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


def _chain_of_sizes(request: Request) -> OverSizes:
    return OverSizes(request.n, seats_for(request), request.by_shape, request.k)


SHAPE_METHODS: list[Method] = [
    Method("the model's own", _own),
    with_costs("products of a Gibbs form", _gibbs_form, _products, _product_costs),
    with_costs("the EPPF at each shape", _plain_eppf, _listed_shapes, _listing_costs),
    by_seating("a chain over the sizes", _chain_of_sizes),
]


# The set partitions.


def _depends_on_sizes(request: Request) -> Candidate | None:
    """Give the model if set partitions with the same sizes are known to have one mass.

    A rule with too many set partitions is left to the chain, since it may reach few of them.
    """
    if request.given:
        return None
    if not isinstance(request.candidate, Rule):
        return request.candidate
    is_listable = request.exchangeable and count_set_partitions(request.n) <= MAX_ROWS
    return request.candidate if is_listable else None


def _partition_costs(request: Request, model: Candidate) -> Iterator[Cost]:
    count = count_set_partitions(request.n)
    yield Cost(count, MAX_ROWS, "there are {} set partitions", request.advice)


def _shared_masses(request: Request, model: Candidate) -> Masses:
    n = request.n
    if request.by_shape:
        algorithm = partial(_of_one_partition, shape_masses(replace(request, limit=False)))
    else:
        algorithm = partial(_eppf_at, model, list(compositions(n)))
    each = Computed(algorithm, request.exact)
    return Shared(partial(_classified, n, request.by_shape), each)


def _of_one_partition(by_shape: Masses, lift: Lift) -> dict[Shape, Mass]:
    return {shape: mass / class_size(shape) for shape, mass in by_shape.by_outcome(lift).items()}


def _eppf_at(eppf: Candidate, states: Iterable[Composition], lift: Lift) -> dict[Composition, Mass]:
    return {sizes: lift(probability_of(eppf, sizes)) for sizes in states}


def _classified(n: int, by_shape: bool) -> Iterable[tuple[SetPartition, Composition]]:
    """Pair each set partition with the sizes that its mass depends on."""
    return ((x, x.shape if by_shape else x.sizes) for x in set_partitions(n))


def _chain_of_partitions(request: Request) -> OverPartitions:
    return OverPartitions(request.n, seats_for(request), request.labels)


PARTITION_METHODS: list[Method] = [
    with_costs(
        "one mass for each list of sizes", _depends_on_sizes, _shared_masses, _partition_costs
    ),
    by_seating("a chain over the set partitions", _chain_of_partitions),
]
