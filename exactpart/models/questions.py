"""Put a question about n items to a model, and make sure that it has a law there to give."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from flint import arb

from ..arithmetic.conditions import nonzero
from ..arithmetic.digits import precision_for, read_digits, require_numbers
from ..arithmetic.enclosures import enclose, sign
from ..arithmetic.lifts import exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.substitution import Point, condition_at
from ..arithmetic.values import Undefined, Value, parameters_of, rational
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.structure import GibbsForm, Mixture, structure_of
from ..errors import LimitError, RefutedError, UndecidedError, whole_number
from ..formulas.presentation import Presentation
from ..laws.block_counts import gibbs_counts
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.masses import Masses, Pushforward
from ..laws.request import FEWER_ITEMS, MAX_N, Request
from ..verification.finite.consistency import Consistency
from ..verification.verdict import refutation
from .model import DEFAULT_DIGITS, Model

_QUICKLY_LISTED = 20  # items


class Standing(NamedTuple):
    """Whether the law of n items is exchangeable (None if unknown), with notes for a reader."""

    exchangeable: bool | None
    notes: tuple[str, ...] = ()


def make_request(model: Model, n: Any, digits: Any, limit: bool) -> Request:
    n, digits, candidate = whole_number("n", n), read_digits(digits), model.candidate
    if isinstance(candidate, Eppf):
        candidate.require_items(n)
    if digits := digits or default_digits(candidate):
        require_numbers(model.parameters)
    request = Request(candidate, n, digits=digits, limit=limit)
    request.allow(n, MAX_N, "there are {} items", FEWER_ITEMS, each=300)
    if isinstance(mixture := structure_of(candidate), Mixture):
        parts = (
            (w, make_request(Model(c, model.label), n, digits, limit))
            for w, c in mixture.components
        )
        components = tuple(parts)
        known = all(part.exchangeable for _, part in components)
        return replace(request, exchangeable=known, components=components)
    known = _is_enclosed(candidate) or model.is_exchangeable(n) is True
    return replace(request, exchangeable=known)


def default_digits(candidate: Candidate) -> int | None:
    return DEFAULT_DIGITS if _is_enclosed(candidate) else None


def _is_enclosed(candidate: Candidate) -> bool:
    """Say whether its values are known only through balls. Such a family is a law by its theory."""
    structure = structure_of(candidate)
    if isinstance(structure, Mixture):
        return any(_is_enclosed(component) for _, component in structure.components)
    return isinstance(structure, GibbsForm) and structure.balls is not None


def presentation(request: Request) -> Presentation:
    """Ask this after the law is computed: only then has a function shown what it returns."""
    candidate = request.candidate
    if request.digits:
        require_numbers(candidate.parameters)
    return Presentation.within(request.digits, _rounding(candidate), dict(candidate.symbols))


def _rounding(candidate: Candidate) -> float | None:
    if isinstance(mixture := structure_of(candidate), Mixture):
        return max(_rounding(component) or 0 for _, component in mixture.components) or None
    return None if _is_enclosed(candidate) else candidate.tolerance


def require_law(model: Model, request: Request, counts: Masses | None = None) -> Standing:
    """Raise with the counterexample unless n items have a law.

    `counts` are the masses of the number of blocks, if the caller is to compute them anyway.
    """
    n, candidate = request.n, request.candidate
    if request.exchangeable:
        return Standing(True)
    if request.components:
        return _of_mixture(model, request)
    if isinstance(candidate, Eppf):
        return _of_eppf(model, candidate, request, counts)
    model.require_probabilities(n)
    sequential = "This is the law of seating the items in order."
    if model.is_exchangeable(n) is False:
        fault = f"The rule is not exchangeable: it fails at n = {model.verdict(n).n}."
        return Standing(False, (f"{fault} {sequential}",))
    doubt = f"The rule is known to be exchangeable only up to n = {model.verdict(n).n}."
    return Standing(None, (f"{doubt} {sequential}",))


def _of_mixture(model: Model, request: Request) -> Standing:
    standings = []
    for _, part in request.components:
        component = Model(part.candidate, model.label)
        if not isinstance(part.candidate, Eppf):
            component.require_exchangeable(request.n)  # or it has no EPPF to be mixed
            continue
        standings.append(require_law(component, part))
    notes = tuple(f"Of a component: {note}" for x in standings for note in x.notes)
    return Standing(all(x.exchangeable for x in standings) or None, notes)


def _of_eppf(model: Model, eppf: Eppf, request: Request, counts: Masses | None) -> Standing:
    n = request.n
    if n <= _QUICKLY_LISTED or not _is_gibbs_law(request, counts):
        what = "to be sure that it is a law, the EPPF would be evaluated at {}"
        request.allow_states(eppf.symmetric, what, FEWER_ITEMS)
        if found := Consistency(eppf).examine_alone(n):
            if found.condition == "symmetry":
                note = "The EPPF is not symmetric, so this law is not exchangeable."
                return Standing(False, (note,))
            verdict = refutation(eppf, found)
            raise verdict.as_error()
    verdict = model.verdict(n)
    if verdict.status != "refuted":
        return Standing(True)
    fault = (
        "is not consistent" if verdict.condition == "consistency" else f"fails {verdict.condition}"
    )
    return Standing(True, (f"The EPPF {fault} at n = {verdict.n}. Each n has its own law.",))


def _is_gibbs_law(request: Request, counts: Masses | None) -> bool:
    """Check V >= 0, ρ >= 0 and Σ_k P(K_n = k) = 1, which takes no list of the shapes."""
    n, candidate = request.n, request.candidate
    if candidate.parameters or not isinstance(structure_of(candidate), GibbsForm):
        return False
    planned = getattr(counts, "gibbs", None)  # which remembers its row
    gibbs = planned if isinstance(planned, GibbsFromEppf) else GibbsFromEppf(n, candidate)
    try:
        cohesions = map(gibbs.form.rho, range(1, n + 1))
        if any(parameters_of(x) or sign(x) < 0 for x in (*gibbs.exact_row, *cohesions)):
            return False
        wrong = wrong_total(request, gibbs, counts)
    except Undefined:
        return False
    # For fewer items it is worth listing the shapes, to show the sum as `check` does.
    if wrong and n > 2 * _QUICKLY_LISTED:
        raise RefutedError(
            f"The EPPF is no law at n = {n}: over the set partitions, p sums to {wrong}, not 1."
        )
    return not wrong


def wrong_total(request: Request, gibbs: GibbsFromEppf, counts: Masses | None) -> str | None:
    """Give Σ_k P(K_n = k) in words, unless it is 1. A ball can show only that it is not."""
    if not gibbs.support:
        return "0"
    if gibbs.form.normalised:
        return None
    counts, tolerance = counts or gibbs_counts(request, gibbs), request.candidate.tolerance
    with at_precision(precision_for(request.digits or 0)):
        ball = arb(summed(counts.entries(enclose)))
        if not (ball - 1).overlaps(arb(0, rational(tolerance or 0))):
            return f"about {ball.str(10, radius=False)}"
    if tolerance:
        return None
    try:
        exact = counts if request.exact else gibbs_counts(replace(request, digits=None), gibbs)
    except LimitError:
        raise UndecidedError(
            f"At n = {request.n} the EPPF sums to 1 within {ball.rad().str(1, radius=False)}, but "
            "it is not proved to be a law, and its exact sum is past the limit: lift that with "
            "--no-limit (limit=False)."
        ) from None
    side = sign(summed(exact.entries(exactly)) - 1)
    return f"just {'over' if side > 0 else 'under'} 1" if side else None


def within_range(model: Model, masses: Masses) -> Masses:
    """Leave out the outcomes that a range which the user stated makes impossible."""
    candidate = model.candidate
    if not model.narrowed or not model.where or not candidate.parameters:
        return masses
    region, witnesses = candidate.region(), list[Point]()

    @cache
    def is_possible(p: Value) -> bool:
        try:
            if any(condition_at(nonzero(p), point) is True for point in witnesses):
                return True
            point = region.point(nonzero(p))
        except UndecidedError:
            return True
        if point is not None:
            witnesses.append(point)
        return point is not None

    entries = enumerate(masses.by_outcome(exactly).items())
    kept = {x: (i,) for i, (x, p) in entries if not parameters_of(p) or is_possible(p)}
    return masses if len(kept) == len(masses.outcomes) else Pushforward(masses, kept)
