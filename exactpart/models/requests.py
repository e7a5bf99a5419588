"""Make a request about n items, and make sure that the candidate has a law there to give.

A `Candidate` is a seating rule or an EPPF as it was given, and its values need not be
probabilities. The algorithms of `laws/` take that on trust. So each question first makes a
`Request`, which says what is asked and whether the candidate is known to be exchangeable, and calls
`require_law` before it hands over any `Masses`, the probabilities of a law's outcomes.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from ..arithmetic.conditions import nonzero
from ..arithmetic.digits import read_digits, require_numbers
from ..arithmetic.lifts import exactly
from ..arithmetic.substitution import Point, condition_at
from ..arithmetic.values import Value, parameters_of
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.structure import structure_of
from ..errors import RefutedError, UndecidedError, whole_number
from ..formulas.expression import EVERYWHERE
from ..formulas.presentation import DEFAULT_DIGITS
from ..laws.costs import MAX_N, MAX_ROWS, Cost, count_states
from ..laws.masses import Masses, Pushforward
from ..laws.protocols import KnowsItIsLaw
from ..laws.request import Request
from ..laws.totals import Total, gibbs_total
from ..verification.validity import LawOfItems, Validity
from .given import read_given, require_possible
from .model import Model, definition_of

_QUICKLY_LISTED = 20  # items


def make_request(
    candidate: Candidate, n: int, digits: int | None, limit: bool, given: object = None
) -> Request:
    """Read the arguments of a question, and refuse a sample `given` that has probability 0.

    The request is about the simplest form that the candidate is declared to equal.
    """
    n, digits = whole_number("n", n), read_digits(digits)
    sizes, labels = read_given(given, n)
    if isinstance(candidate, Eppf):
        candidate.require_items(n)
    floats = bool(candidate.floats) and not digits
    if digits := digits or default_digits(candidate):
        candidate.show_symbols()
        require_numbers(candidate.parameters)
    candidate = structure_of(candidate).equivalent or candidate
    request = Request(
        candidate, n, digits=digits, limit=limit, floats=floats, given=sizes, labels=labels
    )
    request.admit(Cost(n - sum(sizes), MAX_N, "there are {} items", bytes_each=300))
    request = replace(request, exchangeable=Validity.of(candidate).is_known_exchangeable(n))
    require_possible(request)
    return request


def default_digits(candidate: Candidate) -> int | None:
    """Give the digits to compute if none were asked for, or None for exact values.

    A numerical model has no exact values. For one in floats, balls are far quicker than exact
    values.
    """
    in_balls = candidate.numerical or (candidate.floats and not candidate.parameters)
    return DEFAULT_DIGITS if in_balls else None


def require_law(request: Request, counts: Masses | None = None) -> LawOfItems:
    """Raise with the counterexample unless the items have a law.

    `counts` are the masses of the number of blocks, if the caller is to compute them anyway.
    """
    n, start = request.n, request.start
    request, counts = replace(request, given=()), None if request.given else counts

    def shortcut(eppf: Eppf) -> bool:
        """Say whether an EPPF is shown to be a law at n without listing its values.

        A Gibbs form's total is a sum over k. If a listing is needed, it must be within the limit.
        """
        if isinstance(eppf, KnowsItIsLaw) and eppf.is_law(n):
            return True
        own = counts if eppf is request.candidate else None
        # A normalised form needs only the signs of its factors, which is quick at any n.
        form = structure_of(eppf).gibbs
        by_form = form and (form.normalised or n > _QUICKLY_LISTED)
        found = gibbs_total(replace(request, candidate=eppf), own) if by_form else None
        if found and not found.side:
            return True
        if found and n > 2 * _QUICKLY_LISTED:  # for fewer, a listing shows the sum as `check` does
            raise wrong_total(eppf, found, n)
        count, states = count_states(n, eppf.symmetric)
        what = "to be sure that it is a law, the EPPF would be evaluated at {} " + states
        request.admit(Cost(count, MAX_ROWS, what))
        return False

    return Validity.of(request.candidate).require_law(n, shortcut, start)


def wrong_total(eppf: Eppf, found: Total, n: int) -> RefutedError:
    """Give the error for an EPPF whose total at n was `found` to be on one side of 1."""
    shown = (
        f"about {found.digits}" if found.digits else f"just {('under', 'over')[found.side > 0]} 1"
    )
    fault = f"The EPPF is no law at n = {n}: over the set partitions, p sums to {shown}, not 1."
    return RefutedError(" ".join([fault, *eppf.remarks_on("total")]))


def within_range(model: Model, masses: Masses) -> Masses:
    """Leave out the outcomes that a range which the user stated makes impossible."""
    candidate, _, narrowed = definition_of(model)
    if not narrowed or candidate.stated_range == EVERYWHERE or not candidate.parameters:
        return masses
    region, witnesses = candidate.region(), list[Point]()

    @cache
    def is_possible(p: Value) -> bool:
        """Say whether p may be other than 0 in range. The points found so far are tried first."""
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
