"""The law of K_n, the number of blocks, by the quickest road that the model's structure allows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isqrt
from typing import NamedTuple

from flint import arb

from ..arithmetic.digits import precision_for
from ..arithmetic.enclosures import enclose, sign
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.products import NOTHING, Product
from ..arithmetic.values import ONE, Undefined, rational
from ..candidates.factored import factored
from ..candidates.rules import Rule
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Blocks
from .chains import OverBlockCounts, Seats, pushed
from .gibbs.counts import MAX_TRIANGLE_STEPS, GibbsCounts, PitmanYorCounts, PitmanYorMoments
from .gibbs.form import (
    Gibbs,
    GibbsAfterSample,
    GibbsFromEppf,
    GibbsFromRule,
    gibbs_for_counts,
    preview,
)
from .gibbs.series import by_powers
from .gibbs.stirling import StirlingRow
from .masses import Computed, Listed, Masses
from .mixed_counts import MixedCounts
from .protocols import CountsBlocks, CountsNewBlocks
from .request import FEWER_ITEMS, MAX_BITS, WITH_DIGITS, Request
from .shapes import shape_masses

MAX_N_IN_BALLS = 250_000
MAX_N_BY_POWERS, MAX_EXACT_N_BY_POWERS = 3_000, 500
_FEW_POWERS = 200  # so many can be had exactly to settle a rounding
MAX_ENTRIES_ONE_BY_ONE = 10_000
_DIGITS_OF_A_FLOAT = 20
STEPS = "it would take {} steps"


def block_count_masses(request: Request) -> Masses:
    n, candidate = request.n, request.candidate
    if not request.given:
        if isinstance(candidate, CountsBlocks):
            return candidate.block_counts(request)
    elif not request.to_come:
        return Listed({len(request.given): ONE})
    elif request.exchangeable and candidate.structure.components:
        return _posterior_mixture(request)
    elif isinstance(candidate, CountsNewBlocks) and (own := candidate.block_counts_after(request)):
        return own
    if start := preview(request):
        _allow(request, start, request.to_come + 1)
    if gibbs := gibbs_for_counts(request):
        return gibbs_counts(request, gibbs)
    if (request.exchangeable or isinstance(candidate, Rule)) and (
        rule := candidate.structure.linear
    ):
        chain = OverBlockCounts(n, rule, Seats(candidate), given=request.start)
        return pushed(request, chain, FEWER_ITEMS)
    shapes = shape_masses(request, advice=FEWER_ITEMS)
    return Computed(partial(_by_length, shapes), request.exact, shapes.affordable)


def new_block_masses(request: Request, k: int) -> MixedCounts:
    """Give the law of the number of blocks beyond the first k."""
    return MixedCounts([block_count_masses(request)], origin=k)


def last_opening(request: Request) -> tuple[Callable[[Lift], Mass], bool]:
    """Give the chance that item n opens a block, and whether it is small enough to have exactly.

    It is E[K_n] - E[K_(n-1)], unless there is a closed form.
    """
    n, start = request.n, (sum(request.start), len(request.start))
    if n == 1:
        return (lambda lift: lift(ONE)), True
    if request.exchangeable and (
        weights := request.candidate.structure.simplest.structure.pitman_yor
    ):
        small = request.allow_entries(1, [weights.sigma, weights.theta + n])
        return PitmanYorMoments(weights, start, n - 1).opening, small
    after, before = (new_block_masses(replace(request, n=i), start[1]) for i in (n, n - 1))
    return (lambda lift: after.mean(lift) - before.mean(lift)), after.affordable


def posterior_odds(request: Request) -> list[tuple[Product, Request]]:
    """Given a sample, a mixture's component i weighs w_i p_i(sample). Leave out those with 0."""
    blocks, parts = Blocks(request.given), request.candidate.structure.components
    return [
        (odds, replace(request, candidate=part.structure.equivalent or part))
        for weight, part in parts
        if (odds := Product.of(weight) * factored(part, blocks)) is not NOTHING
    ]


def _posterior_mixture(request: Request) -> Masses:
    odds, parts = zip(*posterior_odds(request))
    return MixedCounts(list(map(block_count_masses, parts)), odds)


def _by_length(shapes: Masses, lift: Lift) -> dict[int, Mass]:
    """P(K_n = k) is the mass of the shapes with k blocks (Proposition 5)."""
    terms: dict[int, list[Mass]] = {}
    for shape, mass in shapes.by_outcome(lift).items():
        terms.setdefault(len(shape), []).append(mass)
    return {k: summed(terms[k]) for k in sorted(terms)}


def gibbs_counts(request: Request, gibbs: Gibbs) -> Masses:
    width = len(gibbs.support) if isinstance(gibbs, GibbsFromRule) else request.to_come + 1
    small, digits = (
        _allow(request, gibbs, width),
        request.digits if request.digits and not request.floats else _DIGITS_OF_A_FLOAT,
    )
    if gibbs.sigma is None:
        small = request.exact or (small and request.n <= _FEW_POWERS)
        return Computed(partial(by_powers, gibbs), request.exact, small)
    if isinstance(gibbs, GibbsFromRule) and gibbs.pitman_yor:
        return PitmanYorCounts(gibbs, small, digits, gibbs.pitman_yor)
    return GibbsCounts(gibbs, small, digits)


def _allow(request: Request, gibbs: Gibbs, width: int) -> bool:
    """Refuse a row of so many entries that is past a limit, or say whether it is small."""
    n, small = request.n, request.allow_entries(width, gibbs.typical_values)
    if isinstance(gibbs, GibbsFromEppf) and not gibbs.form.balls:
        what = "the row V(n, k), which is computed exactly, would have about {} digits"
        request.allow(n * n * n.bit_length() * 3 // 10, MAX_BITS * 3 // 10, what, FEWER_ITEMS, 1)
    if gibbs.sigma is None:
        most = MAX_EXACT_N_BY_POWERS if request.exact else MAX_N_BY_POWERS
        advice = WITH_DIGITS if n <= MAX_N_BY_POWERS else FEWER_ITEMS
        each = isqrt(n) * (100 + (request.digits or n * n.bit_length() // 4))  # √n powers are kept
        request.allow(n, most, "it would take powers of a series with {} terms", advice, each)
        return small
    if isinstance(gibbs, GibbsAfterSample):
        request.allow(
            width - 1, MAX_ENTRIES_ONE_BY_ONE, "it would take {} values of V", FEWER_ITEMS
        )
    row = StirlingRow(n, gibbs.start[1] + width - 1, gibbs.sigma, gibbs.slope, gibbs.start)
    if row.method(request.exact) == "triangle" and (request.exact or row.depth >= MAX_N_IN_BALLS):
        request.allow(
            width * (row.depth + 1 - width // 2), MAX_TRIANGLE_STEPS, STEPS, FEWER_ITEMS, each=0
        )
    elif width > 1:
        request.allow(row.depth + 1, MAX_N_IN_BALLS, "the row has {} entries", FEWER_ITEMS)
    return small


class Total(NamedTuple):
    """Σ_k P(K_n = k): the side of 1 that it is on, and its digits if they show that."""

    side: int
    digits: str = ""


def gibbs_total(request: Request, counts: Masses | None = None) -> Total | None:
    """Compare an EPPF's total with 1, with no list of the shapes. A ball can only tell them apart.

    Give None unless the EPPF has a Gibbs form whose factors are numbers >= 0. `counts` are the
    masses of the number of blocks, if the caller is to compute them anyway.
    """
    n, candidate = request.n, request.candidate
    if candidate.parameters or not candidate.structure.gibbs:
        return None
    planned = getattr(counts, "gibbs", None)  # which remembers its row
    gibbs = planned if isinstance(planned, GibbsFromEppf) else GibbsFromEppf(n, candidate)
    try:
        if not gibbs.has_signs:
            return None
        if not gibbs.support or gibbs.form.normalised:
            return Total(0) if gibbs.support else Total(-1, "0")
        counts = counts or gibbs_counts(request, gibbs)
        with at_precision(precision_for(request.digits or 0)):
            ball = arb(summed(counts.entries(enclose)))
            if not (ball - 1).overlaps(arb(0, rational(candidate.tolerance or 0))):
                return Total(1 if ball > 1 else -1, ball.str(10, radius=False))
    except Undefined:
        return None
    if candidate.tolerance:
        return Total(0)
    try:
        exact = counts if request.exact else gibbs_counts(replace(request, digits=None), gibbs)
    except LimitError:
        raise UndecidedError(
            f"At n = {n} the EPPF sums to 1 within {ball.rad().str(1, radius=False)}, but it is "
            "not proved to be a law, and its exact sum is past the limit: lift that with "
            "--no-limit (limit=False)."
        ) from None
    return Total(sign(summed(exact.entries(exactly)) - 1))
