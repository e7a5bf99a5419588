"""The law of K_n, the number of blocks, by the quickest road that the model's structure allows."""

from __future__ import annotations

from functools import partial
from math import isqrt

from ..arithmetic.lifts import Lift, Mass, summed
from ..candidates.rules import Rule
from ..candidates.structure import linear_rule
from ..families.paintbox import Paintbox, paintbox_counts
from .chains import OverBlockCounts, pushed
from .gibbs.counts import GibbsCounts, PitmanYorCounts
from .gibbs.form import Gibbs, GibbsFromEppf, GibbsFromRule, gibbs_of, preview
from .gibbs.series import by_powers
from .gibbs.stirling import StirlingRow
from .masses import Computed, Masses, mixed
from .request import FEWER_ITEMS, MAX_BITS, WITH_DIGITS, Request
from .shapes import shape_masses

MAX_TRIANGLE_STEPS = 500_000_000
MAX_N_IN_BALLS = 250_000
MAX_N_BY_POWERS, MAX_EXACT_N_BY_POWERS = 3_000, 500
MAX_PAINTBOX_STEPS = 5_000_000
_FEW_POWERS = 200  # so many can be had exactly to settle a rounding
_STEPS = "it would take {} steps"


def block_count_masses(request: Request) -> Masses:
    n, candidate = request.n, request.candidate
    if request.components:
        parts = [(weight, block_count_masses(part)) for weight, part in request.components]
        return mixed(parts, request.exact, descending=False)
    if isinstance(candidate, Paintbox):
        atoms = min(len(candidate.masses), n)
        steps = (len(candidate.masses) + 1) * atoms * n
        request.allow(steps, MAX_PAINTBOX_STEPS, _STEPS, FEWER_ITEMS, each=0)
        small = request.allow_entries(n * (atoms + 1), [*candidate.masses, candidate.dust])
        return Computed(partial(paintbox_counts, candidate, n), request.exact, small)
    if start := preview(request):
        _allow(request, start, n)
    if gibbs := gibbs_of(request):
        return gibbs_counts(request, gibbs)
    if isinstance(candidate, Rule) and (rule := linear_rule(candidate)):
        return pushed(request, OverBlockCounts(n, rule), FEWER_ITEMS)
    shapes = shape_masses(request, advice=FEWER_ITEMS)
    return Computed(partial(_by_length, shapes), request.exact, shapes.affordable)


def _by_length(shapes: Masses, lift: Lift) -> dict[int, Mass]:
    """P(K_n = k) is the mass of the shapes with k blocks (Proposition 5)."""
    terms: dict[int, list[Mass]] = {}
    for shape, mass in shapes.by_outcome(lift).items():
        terms.setdefault(len(shape), []).append(mass)
    return {k: summed(terms[k]) for k in sorted(terms)}


def gibbs_counts(request: Request, gibbs: Gibbs) -> Masses:
    small = _allow(
        request, gibbs, gibbs.support[-1] if isinstance(gibbs, GibbsFromRule) else request.n
    )
    if gibbs.sigma is None:
        small = request.exact or (small and request.n <= _FEW_POWERS)
        return Computed(partial(by_powers, gibbs), request.exact, small)
    if isinstance(gibbs, GibbsFromRule) and gibbs.pitman_yor:
        return PitmanYorCounts(gibbs, small, gibbs.pitman_yor)
    return GibbsCounts(gibbs, small)


def _allow(request: Request, gibbs: Gibbs, last: int) -> bool:
    """Refuse a row of `last` entries that is past a limit, or say whether it is small."""
    n, small = request.n, request.allow_entries(last, gibbs.typical_values)
    if isinstance(gibbs, GibbsFromEppf) and not gibbs.form.balls:
        what = "the row V(n, k), which is computed exactly, would have about {} digits"
        request.allow(n * n * n.bit_length() * 3 // 10, MAX_BITS * 3 // 10, what, FEWER_ITEMS, 1)
    if gibbs.sigma is None:
        most = MAX_EXACT_N_BY_POWERS if request.exact else MAX_N_BY_POWERS
        advice = WITH_DIGITS if n <= MAX_N_BY_POWERS else FEWER_ITEMS
        each = isqrt(n) * (100 + (request.digits or n * n.bit_length() // 4))  # √n powers are kept
        request.allow(n, most, "it would take powers of a series with {} terms", advice, each)
    elif StirlingRow(n, last, gibbs.sigma, gibbs.slope).method(request.exact) == "triangle":
        advice = f"{FEWER_ITEMS} or a sigma with a smaller denominator"
        request.allow(last * (n - last // 2), MAX_TRIANGLE_STEPS, _STEPS, advice, each=0)
    elif last > 1:
        request.allow(n, MAX_N_IN_BALLS, "the row has {} entries", FEWER_ITEMS)
    return small
