"""The value of a model's one parameter at which E[K_n] is a given mean.

K_n is the number of blocks among n items. Let f be E[K_n] less that mean, as a function of the
parameter, wherever n items have a law (`Excess`). `Isolation` finds every root of f on the whole
line, or says where it could not. A value is given only if there is exactly one root and no doubt,
and only after the mean has been computed again there by the plain route.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from flint import fmpq

from ..arithmetic.digits import Rounded, read_digits, rounded_value
from ..arithmetic.enclosures import bounds, enclose
from ..arithmetic.lifts import as_ball
from ..arithmetic.precision import at_precision
from ..arithmetic.values import parameters_of
from ..errors import InputError, InternalError, LimitError, whole_number
from ..families.spelling import as_model
from ..formulas.evaluation import value_of
from ..formulas.inputs import as_expression
from ..formulas.presentation import DEFAULT_DIGITS
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from ..models.model import Model, ModelLike, candidate_of
from ..typing import Answer, FormulaLike
from .calibration.excess import Excess
from .calibration.refusals import refusal, rounded_root, short, simple
from .enclosing.isolation import Isolation

MAX_DIGITS = 1_000
# The search looks at as many spans as this many states allow, within these limits.
_STATES_IN_ALL, _FEWEST_SPANS, _MOST_SPANS = 1_000_000, 80, 1_500
_AGREEMENT = 1e-6  # between means, with room for a model that computes in floats


def calibrate(
    model: ModelLike, n: int, *, mean: FormulaLike, digits: int = 15, limit: bool = True
) -> dict[str, Answer]:
    """Give {name: value} for the one parameter, such that n items make `mean` blocks on average.

    The value is proved to be the only one, and is an `mpmath.mpf` whose digits are certified.
    `limit=False` lifts the limits on the work where the mean has no closed form.

    >>> calibrate("crp()", 3, mean="11/6", digits=5)  # 1 + 1/2 + 1/3
    {'alpha': mpf('1.0000')}
    """
    model, n = as_model(model), whole_number("n", n)
    digits = read_digits(digits) or DEFAULT_DIGITS
    if digits > MAX_DIGITS:
        raise LimitError(f"digits={digits} is past the limit of {MAX_DIGITS:,} for a calibration.")
    if len(names := model.parameters) != 1:
        advice = "give all but one a value" if names else "leave one out, as in crp()"
        raise InputError(
            f"calibrate needs exactly one free parameter, and {model!r} has "
            f"{' and '.join(names) or 'none'}: {advice}."
        )
    target = value_of(formula := as_expression(mean, "mean", block=False, state=False), "mean")
    if parameters_of(target):
        raise InputError(f"mean={plain(formula)} must be a number, from 1 to n={n}.")
    excess = Excess(candidate_of(model), names[0], n, target, limit)
    return {names[0]: _only_root(model, excess, digits).to_python()}


def _only_root(model: Model, f: Excess, digits: int) -> Rounded:
    """Give the root of f if it is proved to have exactly one, and otherwise say what was found."""
    patience = min(max(_STATES_IN_ALL // f.bounds.cost, _FEWEST_SPANS), _MOST_SPANS)
    with at_precision(128):
        found = Isolation(f, patience if f.limit else _MOST_SPANS)
        has_no_mean = all(y is None for y in found.known.values())
        if isinstance(f.obstacle, LimitError) and found.doubts and has_no_mean:
            raise f.obstacle
        # A point is an exact root, a bracket holds just one, and f is 0 throughout a stretch.
        roots = [rounded_value(x, digits) for x in found.points]
        roots += [rounded_root(bracket, digits) for bracket in found.brackets]
        if len(roots) != 1 or found.doubts or found.stretches:
            raise refusal(f, found, sorted(x.ball.mid() for x in roots), digits, patience)
        # Where the mean is steep, it is near the target only very near the root. So if the rounded
        # root fails the second opinion, that is asked again with many more digits.
        closer = (rounded_root(bracket, MAX_DIGITS) for bracket in found.brackets)
        centres = (bounds(root.ball.mid())[0] for root in chain(roots, closer))
        _confirm(model, f, found.points or centres)
        return roots[0]


def _confirm(model: Model, f: Excess, approximations: Iterable[fmpq]) -> None:
    """Compute the mean again, from the model with a number in place of its parameter."""
    for x in approximations:
        try:
            member = candidate_of(model.subs({f.name: formula_of(x)}))
        except InputError as error:
            raise InternalError(f"The value that was found is refused by subs: {error}") from None
        mean = as_ball(f.mean_of(member, is_proved=True)(enclose))
        if not abs(mean - enclose(f.target)) > _AGREEMENT:  # only a proved disagreement counts
            return
    raise InternalError(
        f"calibrate found {f.name} = {simple(x)}, but with that value put into the model, "
        f"E[K_{f.n}] is {short(mean, 9)}."
    )
