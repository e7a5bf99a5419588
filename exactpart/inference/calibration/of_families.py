"""Bounds on E[K_n], and on its slope in one parameter, for the models that no formula states.

K_n is the number of blocks among n items, so 1 <= E[K_n] <= n is always safe. An `OpenBox` lets the
parameter run over an open span, and encloses any exact value, or its derivative, in an `Interval`.
`Bounds` holds an interval for the mean and one for its slope, which is None if it is not known. A
`Construction` is a model that is built from others, as by coagulation or by a prior.
"""

from __future__ import annotations

from typing import TypeAlias

from flint import arb

from ...arithmetic.values import parameters_of
from ...families.construction import Construction
from ...families.generalized_gamma import GeneralizedGamma
from ...families.paintbox import Paintbox
from ..enclosing.intervals import AT_ONE, AT_ZERO, NONNEGATIVE, NONPOSITIVE, REALS, Interval
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox
from .trends import direction_of

HasOwnBounds: TypeAlias = Construction | GeneralizedGamma | Paintbox

_FEW_ITEMS = 30  # whose exact law is quickly had


def mean_bounds(model: HasOwnBounds, n: int, box: OpenBox) -> Bounds:
    """Bound E[K_n], and its slope, while the parameter runs over the box."""
    values, slope = Interval(arb(1), arb(n)), None
    if isinstance(model, Paintbox):
        return _of_paintbox(model, n, box)
    if isinstance(model, GeneralizedGamma):
        # For a fixed σ the mean grows with β. For V(n, k) is in proportion to the integral of
        # σ^k y^(k - 1) e^-y (1 - (β/y)^(1/σ))^(n - 1) over y > β, whose last factor is log-concave
        # in log(y/β): a greater β raises y, and so k, in the order of likelihood ratios.
        sigma, beta = model.values
        slope = None if parameters_of(sigma) else box.trend(beta)
    elif model.is_known_exchangeable(n):
        # For few items the exact mean bounds itself. For any n, the parts may show the direction.
        if n <= _FEW_ITEMS and not model.numerical:
            mean = model.exact_mean(n)
            values, slope = box.enclose(mean), box.slope(mean)
        if (side := direction_of(model, box.name, box.condition, in_law=False)) is not None:
            slope = {1: NONNEGATIVE, 0: AT_ZERO, -1: NONPOSITIVE}[side]
    return Bounds(values, lambda: slope)


def _of_paintbox(model: Paintbox, n: int, box: OpenBox) -> Bounds:
    """With colours of masses w and dust of mass d, E[K_n] = n d + Σ (1 - (1 - w)^n).

    Its derivative is n (d' + Σ (1 - w)^(n - 1) w').
    """
    items, unit = Interval.of(n), AT_ZERO | AT_ONE
    missed = [(box.enclose(1 - w) & unit, box.slope(w)) for w in model.masses]
    mean = sum((AT_ONE - x**n for x, _ in missed), items * (box.enclose(model.dust) & unit))
    terms = [(x ** (n - 1) & unit) * slope for x, slope in missed if slope]
    slope = items * sum(terms, box.slope(model.dust) or REALS)
    return Bounds(mean, lambda: slope if len(terms) == len(missed) else None)
