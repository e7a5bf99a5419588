"""The laws of the largest block, of the first block and of the number of blocks of one size.

A Gibbs form needs no list of states. Any other model gets them from its shapes, or for the first
block from its compositions, if the order of the blocks may matter.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.products import Product
from ..candidates.rules import Rule
from ..combinatorics import Composition, Shape, multiplicities, shape_of
from ..combinatorics.sizes import grow
from .chains import Moves, OverSizes, seated_by
from .gibbs.form import Gibbs, gibbs_of
from .gibbs.sizes import FirstBlock, LargestBlock, Multiplicity
from .masses import Computed, Masses, Pushforward
from .mixed_counts import MixedCounts
from .request import FEWER_ITEMS, WITH_DIGITS, Request
from .shapes import shape_masses

# The most items with digits, and exactly: under Pitman-Yor's weights, and any other Gibbs form.
MAX_N_LARGEST = (2_000, 600), (1_000, 150)
MAX_N_LARGEST_WITHOUT_DISCOUNT = (2_000, 2_000), (1_000, 150)
MAX_N_FIRST = (1_000_000, 10_000), (2_000, 400)
MAX_N_MULTIPLICITY = (1_000_000, 1_000_000), (2_000, 400)
MAX_COUNTS, MAX_EXACT_COUNTS, MAX_MEAN = 20_000, 2_000, 1_000  # for the whole law of M_r
_FEW_ITEMS = 100  # whose law can be had exactly to settle a rounding


def largest_block_masses(request: Request) -> Masses:
    if parts := _of_components(request, largest_block_masses):
        return parts
    weights = request.candidate.structure.pitman_yor
    is_restaurant = weights and weights.sigma == 0
    if gibbs := _gibbs(request, MAX_N_LARGEST_WITHOUT_DISCOUNT if is_restaurant else MAX_N_LARGEST):
        return LargestBlock(gibbs, request.exact or request.n <= _FEW_ITEMS)
    return _image(shape_masses(request, advice=FEWER_ITEMS), max)


def multiplicity_masses(request: Request, r: int) -> Masses:
    if parts := _of_components(request, partial(multiplicity_masses, r=r)):
        return parts
    if gibbs := _gibbs(request, MAX_N_MULTIPLICITY):
        refuse = partial(_allow_whole_law, request)
        return Multiplicity(gibbs, request.exact or request.n <= _FEW_ITEMS, r, refuse)
    return _image(shape_masses(request, advice=FEWER_ITEMS), lambda shape: shape.count(r))


def _allow_whole_law(request: Request, masses: Multiplicity) -> None:
    """Its terms alternate, and cancel about three bits for each block that is expected."""
    advice = "ask only for its mean or variance"
    most = MAX_EXACT_COUNTS if request.exact else MAX_COUNTS
    request.allow(masses.most, most, "the law has {} entries", advice)
    if not request.exact:
        with at_precision(FIRST_PRECISION):
            mean = float(masses.mean(enclose))
        request.allow(mean, MAX_MEAN, "the mean is {}", advice)


def first_block_masses(request: Request) -> Masses:
    if parts := _of_components(request, first_block_masses):
        return parts
    if gibbs := _gibbs(request, MAX_N_FIRST):
        return FirstBlock(gibbs, request.exact or request.n <= _FEW_ITEMS)
    is_rule = isinstance(request.candidate, Rule)
    if request.given or not (request.exchangeable if is_rule else request.by_shape):
        chain = partial(_FirstApart, request.n, by_shape=request.by_shape)
        return seated_by(request, chain, FEWER_ITEMS)
    shapes = shape_masses(request, advice=FEWER_ITEMS)
    return Computed(partial(_size_biased, shapes, request.n), request.exact, shapes.affordable)


def _of_components(request: Request, law: Callable[[Request], Masses]) -> Masses | None:
    components = request.candidate.structure.components
    if not components or request.given or not request.exchangeable:
        return None
    parts = [law(replace(request, candidate=x.structure.simplest)) for _, x in components]
    return MixedCounts(parts, [Product.of(w) for w, _ in components])


def _gibbs(request: Request, limits: tuple[tuple[int, int], ...]) -> Gibbs | None:
    if request.given or not (gibbs := gibbs_of(request)):
        return None
    with_digits, exact = limits[not getattr(gibbs, "pitman_yor", None)]
    advice = WITH_DIGITS if request.exact and request.n <= with_digits else FEWER_ITEMS
    request.allow(request.n, exact if request.exact else with_digits, "there are {} items", advice)
    if request.candidate.parameters:
        request.allow_entries(request.n**2, gibbs.typical_values)
    return gibbs


def _image(shapes: Masses, f: Callable[[Shape], int]) -> Masses:
    groups = defaultdict[int, list[int]](list)
    for position, shape in enumerate(shapes.outcomes):
        groups[f(shape)].append(position)
    return Pushforward(shapes, dict(sorted(groups.items())))


def _size_biased(shapes: Masses, n: int, lift: Lift) -> dict[int, Mass]:
    """If the items are exchangeable, the first is any one of them."""
    terms = defaultdict[int, list[Mass]](list)
    for shape, mass in shapes.by_outcome(lift).items():
        for size, m in multiplicities(shape).items():
            terms[size].append(mass * (size * m))
    return {size: summed(terms[size]) / n for size in sorted(terms)}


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
        return states * (1 + self.to_come // 4 * self.by_shape), what

    def moves(self, state: Composition, seated: int) -> Moves[Composition]:
        weights, whole, _ = self.seats(state)
        return [(self._state(grow(state, j)), w) for j, w in enumerate(weights)], whole

    def outcome(self, state: Composition) -> int:
        return state[0]
