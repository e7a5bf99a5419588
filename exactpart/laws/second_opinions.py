"""Checks that cost little beside the answer: a probability lies in [0, 1], and a law sums to 1.

They are made only of what is known to be a law, so a failure is a fault in the package. A check
that cannot be carried out raises nothing, since the answer does not rest on it.

A `Presentation` says how users get numbers: exactly, to some digits, or as floats. Outcomes may
share a mass, and `classes` then has the position of each outcome's. A ball is an interval that is
certain to hold a number, so a comparison of balls is true only if it is true of the numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import fsum, sqrt
from numbers import Real

from flint import arb

from ..arithmetic.digits import precision_for
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import exactly
from ..arithmetic.precision import at_precision
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import Undefined, parameters_of
from ..errors import InternalError, LimitError, UndecidedError
from ..formulas.presentation import Presentation
from ..typing import Answer
from .masses import Masses

_ROUNDING = 1e-9  # far more than floats lose in a sum


def could_be_probability(p: Answer, form: Presentation) -> bool:
    """Say whether a number, as users get it, lies in [0, 1]. A SymPy expression is not examined."""
    if type(p) is Fraction:
        return 0 <= p.numerator <= p.denominator
    return not isinstance(p, Real) or -_slack(form) <= float(p) <= 1 + _slack(form)


def confirmed_probability(p: Answer, form: Presentation) -> Answer:
    """Give p back, unless it is no probability. A rough float may be just over 1."""
    if not could_be_probability(p, form):
        raise InternalError("A probability came out below 0 or above 1.")
    return min(p, 1.0) if form.rough and isinstance(p, float) else p


def confirm_numbers(numbers: Sequence[Answer], classes: Sequence[int], form: Presentation) -> None:
    """Check a law as users get it, in Fractions, floats or digits. Outcomes share their class's."""
    floats = list(map(float, numbers))
    confirmed_probability(min(floats), form)
    _confirm_sum(arb(fsum(map(floats.__getitem__, classes))), form)


def confirm_masses(masses: Masses, form: Presentation, region: Region | None) -> None:
    """Check a law in balls. If it has parameters, check it at one point of their region."""
    base, classes = masses.distinct
    bits = precision_for(form.digits or 0)
    with suppress(Undefined, UndecidedError, LimitError), at_precision(bits):
        if form.digits or not (form.is_exact or base.is_exact):
            balls = list(base.entries(enclose))
        else:
            values = list(base.entries(exactly))
            if names := parameters_of(*values):
                if region is None or (point := region.point(names=sorted(names))) is None:
                    return
                values = [at(x, point) for x in values]
            balls = list(map(enclose, values))
        if any(ball < -_slack(form) for ball in balls):
            raise InternalError("A probability came out below 0.")
        _confirm_sum(sum(map(balls.__getitem__, classes), arb(0)), form)


def _confirm_sum(whole: arb, form: Presentation) -> None:
    if abs(whole - 1) > _slack(form):
        raise InternalError(f"A law's probabilities came out with the sum {float(whole):.10g}.")


def _slack(form: Presentation) -> float:
    """Errors in a user's floats add up over the items, so only half their digits are trusted."""
    last_digit = 10.0**-form.digits if form.digits else 0
    return _ROUNDING + last_digit + sqrt(form.tolerance or 0)
