"""The laws of the largest block, of the first block and of M_r, the number of blocks of size r.

Each has a table of methods. A mixture asks its components, and a Gibbs form has generating
functions (`gibbs/sizes.py`). After a sample, Pitman-Yor's weights are an urn's
(`gibbs/after_sample.py`). Any other model gets these laws from its shapes or, for the first block
where the order of the blocks may matter, from a chain that keeps that block apart.

A `Request` holds the model, n and the digits asked for. A `Method` says whether it applies, what it
would cost, and how it gets the `Masses`, which are the probabilities, exact or as balls according
to the `lift`. The first method of a table that applies is used. A shape is the list of the block
sizes, largest first; a composition has them in the order in which the blocks appear.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ..arithmetic.lifts import Lift, Mass
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..combinatorics import Composition, multiplicities, shape_of
from ..combinatorics.sizes import grow
from .block_counts import posterior_odds
from .chains import Moves, OverSizes
from .costs import FEWER_ITEMS, WITH_DIGITS, Cost
from .gibbs.after_sample import AfterSample, FirstBlockAfterSample, MultiplicityAfterSample
from .gibbs.form import Gibbs, gibbs_for_counts, gibbs_of
from .gibbs.sizes import FirstBlock, LargestBlock, Multiplicity
from .masses import Computed, Masses, added_up
from .methods import Method, by_first_method, with_costs
from .mixed_counts import MixedCounts
from .request import Request
from .seating import by_seating, seats_for
from .shapes import from_shapes, law_of_statistic, shape_masses


class MostItems(NamedTuple):
    """The limits on n for one law of a Gibbs form."""

    with_digits: int
    exactly: int


def largest_block_masses(request: Request) -> Masses:
    return by_first_method(LARGEST_METHODS, request, largest_block_masses)


def first_block_masses(request: Request) -> Masses:
    return by_first_method(FIRST_METHODS, request, first_block_masses)


def multiplicity_masses(request: Request) -> Masses:
    return by_first_method(MULTIPLICITY_METHODS, request, multiplicity_masses)


def _of_components(law: Callable[[Request], Masses]) -> Method:
    """Make the method that mixes this law of each of a mixture's components."""

    def mixed(request: Request) -> Masses | None:
        if not (request.exchangeable and structure_of(request.candidate).components):
            return None
        odds, parts = zip(*posterior_odds(request))
        return MixedCounts(list(map(law, parts)), odds)

    return Method("a mixture's components", mixed)


def _of_gibbs_form(
    masses: Callable[[Request, Gibbs], Masses],
    restaurant: MostItems,
    pitman_yor: MostItems,
    other: MostItems,
) -> Method:
    """Make the method for a Gibbs form, with its limits for three kinds of form."""

    def costs(request: Request, gibbs: Gibbs) -> Iterator[Cost]:
        n, most = request.n, other
        if gibbs.pitman_yor:
            most = restaurant if gibbs.sigma == 0 else pitman_yor
        advice = WITH_DIGITS if request.exact and n <= most.with_digits else FEWER_ITEMS
        most_items = most.exactly if request.exact else most.with_digits
        yield Cost(n, most_items, "there are {} items", advice)
        if request.candidate.parameters:
            yield request.cost_of_entries(n**2, gibbs.typical_values)

    return with_costs("a Gibbs form's series", gibbs_of, masses, costs)


def _after_sample(masses: type[AfterSample]) -> Method:
    """Make the method for Pitman-Yor's weights, given a sample."""

    def attempt(request: Request) -> Masses | None:
        is_urn = request.given and structure_of(request.candidate).pitman_yor
        gibbs = gibbs_for_counts(request) if is_urn else None
        return masses(request, gibbs) if gibbs and gibbs.pitman_yor else None

    return Method("Pólya's urn after a sample", attempt)


def _first_from_shapes(request: Request) -> Masses | None:
    is_rule = isinstance(request.candidate, Rule)
    items_are_alike = request.exchangeable if is_rule else request.by_shape
    if request.given or not items_are_alike:
        return None
    return Computed(partial(_size_biased, shape_masses(request), request.n), request.exact)


def _size_biased(shapes: Masses, n: int, lift: Lift) -> dict[int, Mass]:
    """If the items are exchangeable, the first is any one of the n.

    So with m blocks of one size, it is in such a block with probability m size/n.
    """
    sums = added_up(
        (size, mass * (size * m))
        for shape, mass in shapes.by_outcome(lift).items()
        for size, m in multiplicities(shape).items()
    )
    return {size: mass / n for size, mass in sums.items()}


@dataclass(frozen=True)
class _FirstApart(OverSizes):
    """Over compositions or, if their order plays no part, the first size and the others' shape."""

    descending = False

    def _state(self, sizes: Composition) -> Composition:
        return (sizes[0], *shape_of(sizes[1:])) if self.by_shape else sizes

    @property
    def start(self) -> Composition:
        return self._state(self.given)

    @property
    def size(self) -> tuple[int, str]:
        states, what = super().size
        if self.by_shape:  # a shape is then several states, one for each size that may be first
            states *= 1 + self.to_come // 4
        return states, what

    def moves(self, state: Composition, seated: int) -> Moves[Composition]:
        weights, whole, _ = self.seats(state)
        return [(self._state(grow(state, j)), w) for j, w in enumerate(weights)], whole

    def outcome(self, state: Composition) -> int:
        return state[0]


LARGEST_METHODS: list[Method] = [
    _of_components(largest_block_masses),
    _of_gibbs_form(
        LargestBlock,
        restaurant=MostItems(2_000, 2_000),
        pitman_yor=MostItems(2_000, 600),
        other=MostItems(1_000, 150),
    ),
    from_shapes(max),
]

FIRST_METHODS: list[Method] = [
    _of_components(first_block_masses),
    _after_sample(FirstBlockAfterSample),
    _of_gibbs_form(
        FirstBlock,
        restaurant=MostItems(1_000_000, 10_000),
        pitman_yor=MostItems(1_000_000, 10_000),
        other=MostItems(2_000, 400),
    ),
    Method("from the shapes", _first_from_shapes),
    by_seating(
        "a chain that keeps the first block apart",
        lambda request: _FirstApart(request.n, seats_for(request), request.by_shape),
    ),
]

MULTIPLICITY_METHODS: list[Method] = [
    _of_components(multiplicity_masses),
    _after_sample(MultiplicityAfterSample),
    _of_gibbs_form(
        Multiplicity,
        restaurant=MostItems(1_000_000, 1_000_000),
        pitman_yor=MostItems(1_000_000, 1_000_000),
        other=MostItems(2_000, 400),
    ),
    Method(
        "from the shapes", lambda request: law_of_statistic(request, lambda x: x.count(request.r))
    ),
]
