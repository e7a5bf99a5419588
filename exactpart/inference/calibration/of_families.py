"""Bounds on E[K_n], and on its slope in one parameter, for the models that no formula states."""

from __future__ import annotations

from typing import TypeAlias

from flint import arb

from ...arithmetic.values import parameters_of
from ...families.construction import Construction
from ...families.generalized_gamma import GeneralizedGamma
from ...families.paintbox import Paintbox
from ..enclosing.intervals import AT_ONE, AT_ZERO, NONNEGATIVE, REALS, Interval
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox
from .trends import direction_of

HasOwnBounds: TypeAlias = Construction | GeneralizedGamma | Paintbox

_FEW_ITEMS = 30  # whose exact law is quickly had


def mean_bounds(model: HasOwnBounds, n: int, box: OpenBox, name: str) -> Bounds:
    """Bound E[K_n], and its slope in the parameter `name`, over a box."""
    match model:
        case Construction():
            return _of_construction(model, n, box, name)
        case GeneralizedGamma():
            return _of_generalized_gamma(model, n, box, name)
        case Paintbox():
            return _of_paintbox(model, n, box, name)


def _of_construction(model: Construction, n: int, box: OpenBox, name: str) -> Bounds:
    """The parts may show the direction. For few items, the exact mean bounds itself."""
    values, slope = Interval(arb(1), arb(n)), None
    if not model.is_known_exchangeable(n):
        return Bounds(values)
    if n <= _FEW_ITEMS and not model.numerical:
        mean = model.exact_mean(n)
        values, slope = box.enclose(mean), box.slope(mean, name)
    side = direction_of(model, name, box.condition, in_law=False)
    trend = slope if side is None else {1: NONNEGATIVE, 0: AT_ZERO, -1: -NONNEGATIVE}[side]
    return Bounds(values, lambda: trend)


def _of_generalized_gamma(model: GeneralizedGamma, n: int, box: OpenBox, name: str) -> Bounds:
    """For a fixed σ the mean grows with β. For V(n, k) is in proportion to the integral of
    σ^k y^(k - 1) e^-y (1 - (β/y)^(1/σ))^(n - 1) over y > β, whose last factor is log-concave in
    log(y/β): a greater β raises y, and so k, in the order of likelihood ratios.
    """
    sigma, beta = model.values
    trend = None if parameters_of(sigma) else box.trend(name, beta)
    return Bounds(Interval(arb(1), arb(n)), lambda: trend)


def _of_paintbox(model: Paintbox, n: int, box: OpenBox, name: str) -> Bounds:
    items, unit = Interval.of(n), AT_ZERO | AT_ONE
    missed = [(box.enclose(1 - w) & unit, box.slope(w, name)) for w in model.masses]
    mean = sum((AT_ONE - x**n for x, _ in missed), items * (box.enclose(model.dust) & unit))
    terms = [(x ** (n - 1) & unit, slope) for x, slope in missed if slope]
    slope = sum((x * s for x, s in terms), box.slope(model.dust, name) or REALS)
    return Bounds(mean, lambda: items * slope if len(terms) == len(missed) else None)
