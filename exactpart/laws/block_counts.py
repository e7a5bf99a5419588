"""The law of K_n, the number of blocks among n items. `METHODS` lists the ways to compute it.

The quick ones need a Gibbs form, p(c) = V(n, k) ∏ ρ(n_j). Then P(K_n = k) = V(n, k) S(n, k), where
S(n, k) sums ∏ ρ(n_j) over the set partitions with k blocks. It is a generalised Stirling number if
ρ(m) = (1 - σ)_(m - 1) for a discount σ, and in any case a coefficient of a power of a series.

A `Request` holds the model, n, any given sample and the digits asked for. A `Method` says whether
it applies, what it would cost, and how it gets the `Masses`, which are the probabilities, exact or
as balls. The first method that applies is used. Costs decide only what is refused.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import isqrt

from ..arithmetic.products import NOTHING, Product
from ..arithmetic.values import ONE
from ..candidates.factored import factored
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..formulas.evaluation import Blocks
from .chains import OverBlockCounts, Seats
from .costs import FEWER_ITEMS, MAX_EXACT_DIGITS, WITH_DIGITS, Cost, steps
from .gibbs.counts import MAX_TRIANGLE_STEPS, GibbsCounts, PitmanYorCounts
from .gibbs.form import (
    Gibbs,
    GibbsAfterSample,
    GibbsFromEppf,
    GibbsFromRule,
    gibbs_for_counts,
    gibbs_of,
    preview,
)
from .gibbs.pitman_yor import PitmanYorMoments
from .gibbs.series import by_powers
from .gibbs.stirling import StirlingRow
from .masses import Computed, Listed, Masses, Quantity
from .methods import Method, by_first_method, with_costs
from .mixed_counts import MixedCounts
from .protocols import CountsBlocks, CountsNewBlocks
from .request import Request
from .seating import by_seating
from .shapes import from_shapes

MAX_N_IN_BALLS = 250_000
MAX_N_BY_POWERS, MAX_EXACT_N_BY_POWERS = 3_000, 500
MAX_ENTRIES_ONE_BY_ONE = 10_000
_DIGITS_OF_A_FLOAT = 20  # its 17, and some to spare


def block_count_masses(request: Request) -> Masses:
    """Give the law of K_n."""
    return by_first_method(METHODS, request, block_count_masses)


def new_block_masses(request: Request, k: int) -> MixedCounts:
    """Give the law of the number of blocks beyond the first k."""
    return MixedCounts([block_count_masses(request)], origin=k)


def gibbs_counts(request: Request, gibbs: Gibbs) -> Masses:
    """Give the law of K_n under a Gibbs form that the caller has found."""
    if gibbs.sigma is None:
        request.admit(*_powers_costs(request, gibbs))
        return _powers(request, gibbs)
    request.admit(*_stirling_costs(request, gibbs))
    return _stirling_row(request, gibbs)


def last_opening(request: Request) -> Quantity:
    """Give the chance that item n opens a block.

    It is E[K_n] - E[K_(n-1)], unless Pitman-Yor's weights give it a closed form.
    """
    n, seated, k = request.n, sum(request.start), len(request.start)
    if n == 1:
        return lambda lift: lift(ONE)
    if request.exchangeable and (
        weights := structure_of(structure_of(request.candidate).simplest).pitman_yor
    ):
        request.admit(request.cost_of_entries(1, [weights.sigma, weights.theta + n]))
        return PitmanYorMoments(weights, (seated, k), n - 1).opening
    after, before = new_block_masses(request, k), new_block_masses(replace(request, n=n - 1), k)
    return lambda lift: after.mean(lift) - before.mean(lift)


def posterior_odds(request: Request) -> list[tuple[Product, Request]]:
    """Given a sample, a mixture's component i weighs w_i p_i(sample). Leave out those with 0.

    With no sample, the first item alone is given, and it has probability 1.
    """
    blocks, parts = Blocks(request.start), structure_of(request.candidate).components
    return [
        (odds, replace(request, candidate=structure_of(part).simplest))
        for weight, part in parts
        if (odds := Product.of(weight) * factored(part, blocks)) is not NOTHING
    ]


# Methods that leave the work to the model, or to other laws.


def _all_seated(request: Request) -> Masses | None:
    """If no item is still to come, K_n is the sample's number of blocks."""
    return Listed({len(request.given): ONE}) if request.given and not request.to_come else None


def _posterior_mixture(request: Request) -> Masses | None:
    """After a sample, a mixture of exchangeable laws is their mixture with the posterior odds."""
    if not (request.given and request.exchangeable and structure_of(request.candidate).components):
        return None
    odds, parts = zip(*posterior_odds(request))
    return MixedCounts(list(map(block_count_masses, parts)), odds)


def _own(request: Request) -> Masses | None:
    """Some families, such as a paintbox, have a formula of their own."""
    model = request.candidate
    if request.given:
        return model.block_counts_after(request) if isinstance(model, CountsNewBlocks) else None
    return model.block_counts(request) if isinstance(model, CountsBlocks) else None


# A row of generalised Stirling numbers.


def _with_discount(request: Request) -> Gibbs | None:
    if first_items := preview(request):  # refuse a huge n before going through all its items
        request.admit(*_stirling_costs(request, first_items, request.to_come + 1))
    gibbs = gibbs_for_counts(request)
    return gibbs if gibbs and gibbs.sigma is not None else None


def _width(request: Request, gibbs: Gibbs) -> int:
    """Bound the number of values that K_n can take, with no V(n, k) computed for it."""
    return len(gibbs.support) if isinstance(gibbs, GibbsFromRule) else request.to_come + 1


def _row_costs(request: Request, gibbs: Gibbs, width: int) -> Iterator[Cost]:
    """Give the room for the law itself, and for the row of V."""
    yield request.cost_of_entries(width, gibbs.typical_values)
    if isinstance(gibbs, GibbsFromEppf) and not gibbs.form.balls:
        n = request.n  # entries, each about as long as n!
        what = "the row V(n, k), which is computed exactly, would have about {} digits"
        yield Cost(n * n * n.bit_length() * 3 // 10, MAX_EXACT_DIGITS, what, bytes_each=1)


def _stirling_costs(request: Request, gibbs: Gibbs, width: int = 0) -> Iterator[Cost]:
    """`width` is the number of values of K_n, where `gibbs` is only that of the first items."""
    width = width or _width(request, gibbs)
    yield from _row_costs(request, gibbs, width)
    if isinstance(gibbs, GibbsAfterSample):
        yield Cost(width - 1, MAX_ENTRIES_ONE_BY_ONE, "it would take {} values of V")
    row = replace(StirlingRow.of(gibbs, gibbs.start[1] + width - 1), n=request.n)
    # With digits, floats or integrals stand in for the triangle, but only up to MAX_N_IN_BALLS.
    if row.method(request.exact) == "triangle" and (request.exact or row.depth >= MAX_N_IN_BALLS):
        yield steps(width * (row.depth + 1 - width // 2), MAX_TRIANGLE_STEPS)
    elif width > 1:
        yield Cost(row.depth + 1, MAX_N_IN_BALLS, "the row has {} entries")


def _stirling_row(request: Request, gibbs: Gibbs) -> Masses:
    digits = request.digits if request.digits and not request.floats else _DIGITS_OF_A_FLOAT
    if gibbs.pitman_yor:
        return PitmanYorCounts(gibbs, digits, gibbs.pitman_yor)
    return GibbsCounts(gibbs, digits)


# Powers of the series Σ ρ(m) z^m/m!.


def _powers_costs(request: Request, gibbs: Gibbs) -> Iterator[Cost]:
    n = request.n
    yield from _row_costs(request, gibbs, _width(request, gibbs))
    bytes_of_a_coefficient = 100 + (request.digits or n * n.bit_length() // 4)
    yield Cost(
        n,
        MAX_EXACT_N_BY_POWERS if request.exact else MAX_N_BY_POWERS,
        "it would take powers of a series with {} terms",
        WITH_DIGITS if n <= MAX_N_BY_POWERS else FEWER_ITEMS,
        isqrt(n) * bytes_of_a_coefficient,  # √n powers are kept
    )


def _powers(request: Request, gibbs: Gibbs) -> Masses:
    return Computed(partial(by_powers, gibbs), request.exact)


# If a block's weight is linear in its size, then K_1, K_2, ... is a Markov chain.


def _chain_of_counts(request: Request) -> OverBlockCounts | None:
    """An EPPF has a seating rule only if it is exchangeable."""
    is_seated = request.exchangeable or isinstance(request.candidate, Rule)
    rule = is_seated and structure_of(request.candidate).linear
    return OverBlockCounts(request.n, rule, Seats(request.candidate)) if rule else None


METHODS: list[Method] = [
    Method("the sample is all the items", _all_seated),
    Method("a mixture after a sample", _posterior_mixture),
    Method("the model's own", _own),
    with_costs("a row of Stirling numbers", _with_discount, _stirling_row, _stirling_costs),
    with_costs("powers of a series", gibbs_of, _powers, _powers_costs),
    by_seating("a chain over the number of blocks", _chain_of_counts),
    from_shapes(len),
]
