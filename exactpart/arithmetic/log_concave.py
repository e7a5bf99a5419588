"""Enclose the integral of e^g over the real line, for a concave g with a finite maximum.

FLINT integrates rigorously from the peak p out to a cut c on each side. Past the cut, concavity
keeps g below the line through the peak and the cut. So with the drop d = g(p) - g(c), the tail's
integral is between 0 and e^g(p) e^-d |c - p|/d. That holds for any p and c, so neither need be
found exactly. A ball is an interval, real or complex, that is certain to hold its number.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import acb, arb

from .enclosures import Ball

# It is applied to real balls, and by FLINT's quadrature to complex ones, and gives the same kind.
Function = Callable[[Any], Any]


def log_concave_integral(g: Function, slope: Function, width: Ball, bits: int) -> Ball:
    """Give ∫ e^g(t) dt to about so many bits. `slope` is g', and the peak is no narrower than
    `width`. On a complex ball where it may not be analytic, g must be nan.

    >>> log_concave_integral(lambda t: -t * t, lambda t: -2 * t, arb(1), 40).str(8, radius=False)
    '1.7724539'
    """
    peak = _peak(slope, width)
    top = g(peak)

    def integrand(t: acb, _: bool) -> acb:
        value = g(t)
        if value.is_finite() and value.rad() > 0.5:  # its terms are large, and nearly cancel
            # The mean value theorem gives a tighter ball.
            value = g(t.mid()) + slope(t) * (t - t.mid())
        return (value - top).exp()

    area = arb(0)
    tolerance = arb(2) ** -bits
    for side in (-1, 1):
        cut = (peak + side * width).mid()
        while (drop := top - g(cut)) < 0.7 * bits:  # until e^-drop is about 2^-bits
            cut = (peak + (cut - peak) * 1.25).mid()
        inside = acb.integral(integrand, peak, cut, rel_tol=tolerance, abs_tol=tolerance * width)
        tail = (-drop).exp() * abs(cut - peak) / drop if drop > 0 else arb("inf")
        area += side * inside.real + tail.union(0)
    return area * top.exp()


def _peak(slope: Function, width: Ball) -> Ball:
    """Find about where the slope is 0, by bisection."""
    low, high = arb(-1), arb(1)
    while slope(low) < 0:
        low *= 2
    while slope(high) > 0:
        high *= 2
    while high - low > width / 4 and low < (middle := ((low + high) / 2).mid()) < high:
        low, high = (middle, high) if slope(middle) > 0 else (low, middle)
    return low
