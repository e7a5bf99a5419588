"""Refuse a verdict on a model with floats if their rounding alone may have decided it.

A user who types 1/3 in Python passes a binary fraction near it. With θ = 1 and σ = -1/3 the
Pitman-Yor rule is exchangeable, and with that binary fraction it is not. So the question is asked
again with the simple numbers that the floats seem to stand for. If the outcomes differ, or if a
counterexample is no larger than a rounding error, the user is asked for exact numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ..arithmetic.enclosures import within
from ..arithmetic.values import ONE
from ..candidates.candidate import Candidate
from ..certificates.counterexamples import BadWeights, Counterexample, WrongTotal
from ..errors import InputError, UndecidedError
from ..formulas.floats import advice, unrounded
from .verdict import Verdict

T = TypeVar("T")


def unless_rounding_decides(
    ask: Callable[..., T], outcome: Callable[[T], object], *candidates: Candidate
) -> T:
    """Give `ask(*candidates)`, if the exact numbers behind their floats have the same outcome."""
    answer = ask(*candidates)
    floats = [x for c in candidates for x in c.floats]
    meant = unrounded(dict.fromkeys(floats))
    exact = [c.subs(meant) for c in candidates if meant]
    in_range = exact and not any(c.region().excludes() for c in exact)
    if in_range and outcome(ask(*exact)) != outcome(answer):
        raise InputError(f"The answer hangs on how a float was rounded: {advice(meant)}.")
    found = answer.findings.counterexample if isinstance(answer, Verdict) else None
    # The factor 10 allows for the errors of several floats in one probability.
    if floats and found and _is_slight(found, 10 * max(x.error for x in floats)):
        raise InputError(
            f"The model fails at n = {found.n} by no more than its floats' rounding: give exact "
            'numbers, such as "1/3", or write one parameter as a formula in another.'
        )
    return answer


def is_refuted(verdict: Verdict) -> bool:
    """Give the outcome of a check that rounding must not change."""
    return verdict.status == "refuted"


def _is_slight(found: Counterexample, tolerance: float) -> bool:
    """Say whether the two numbers that should be equal are within the tolerance."""
    match found.witness, found.cause:
        case (first, second), _:
            x = first.probability
            y = second.probability
        case _, WrongTotal(total, _):
            x = total
            y = ONE
        case _, BadWeights(weights) if weights.total != 1:
            x = weights.total
            y = ONE
        case _:
            return False
    with suppress(UndecidedError):  # a gap that cannot be measured is not shown to be slight
        return within(x, y, tolerance)
    return False
