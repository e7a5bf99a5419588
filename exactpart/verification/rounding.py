"""Refuse a verdict on a model with floats if their rounding alone may have decided it."""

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
    answer, floats = ask(*candidates), [x for c in candidates for x in c.floats]
    meant = unrounded(dict.fromkeys(floats))
    exact = [c.subs(meant) for c in candidates if meant]
    in_range = exact and not any(c.region().excludes() for c in exact)
    if in_range and outcome(ask(*exact)) != outcome(answer):
        raise InputError(f"The answer hangs on how a float was rounded: {advice(meant)}.")
    found = answer.findings.counterexample if isinstance(answer, Verdict) else None
    if floats and found and _is_slight(found, 10 * max(x.error for x in floats)):
        raise InputError(
            f"The model fails at n = {found.n} by no more than its floats' rounding: give exact "
            'numbers, such as "1/3", or write one parameter as a formula in another.'
        )
    return answer


def is_refuted(verdict: Verdict) -> bool:
    return verdict.status == "refuted"


def _is_slight(found: Counterexample, tolerance: float) -> bool:
    """Say whether the two numbers that should be equal are within the tolerance."""
    match found.witness, found.cause:
        case (first, second), _:
            x, y = first.probability, second.probability
        case _, WrongTotal(total, _):
            x, y = total, ONE
        case _, BadWeights(weights) if weights.total != 1:
            x, y = weights.total, ONE
        case _:
            return False
    with suppress(UndecidedError):
        return within(x, y, tolerance)
    return False
