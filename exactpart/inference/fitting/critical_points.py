"""Prove that a maximum is global along one real coordinate, by isolating the derivative's roots.

A `Surface` is the log likelihood, log p, on one piece (a chart) of the parameters' range. Here the
piece is a segment, and u runs along it from 0 to 1. The greatest value of log p is at an end, at a
root of the derivative, or where there is no derivative. `Isolation` finds every root, and reports
any span on which it could not show that the derivative exists, unless the whole span is lower than
the maximum. So it remains to compare finitely many places with the maximum.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision
from ...arithmetic.values import Undefined
from ...errors import UndecidedError
from ..enclosing.intervals import AT_ZERO, REALS, Interval
from ..enclosing.isolation import Bounds, Isolation
from ..enclosing.spans import Span
from .climbing import Surface
from .jets import Jet, Jets
from .likelihood import Impossible
from .maxima import Maximum

_PATIENCE = 600  # spans


def is_highest_on(surface: Surface, maximum: Maximum) -> bool:
    """Say whether it is proved that no other point of a chart is as high as the maximum.

    Nothing is proved unless the chart is a point, or a bounded segment.
    """
    score = _Score(surface, maximum.height)
    is_own = surface.chart is maximum.surface.chart
    if not surface.free:
        return is_own or score.is_below(arb(0))
    axis, *others = surface.free
    if others or axis.whole or None in (axis.low, axis.high) or not surface.likelihood.is_cheap:
        return False
    try:
        found = Isolation(score, _PATIENCE)
        places = [arb(0), arb(1), *map(arb, found.points), *(x.root() for x in found.brackets)]
    except UndecidedError:
        return False
    # On its own chart the maximum is one of these places, and no other may rival it.
    rivals = sum(not score.is_below(u) for u in places)
    return not found.doubts and not found.stretches and rivals == is_own


@dataclass
class _Score:
    """The derivative of log p in u. Its domain is 0 < u < 1, less the spans below the level."""

    surface: Surface
    level: Ball

    def _point(self, u: Jet) -> Jets:
        """Go the share u of the way from one end to the other."""
        return self.surface.coordinates(
            lambda axis, low, high: low + (high - low) * u if low and high else u
        )

    def _jet(self, u: Ball) -> Jet:
        return self.surface.at(self._point(*Jet.variables([u])))

    def is_below(self, u: Ball) -> bool:
        """Say whether log p is proved below the level, throughout a ball."""
        likelihood, point = self.surface.likelihood, self._point(Jet(u))
        for bound in likelihood.ceiling, lambda parameters: likelihood.at(parameters).value:
            try:
                if bound(self.surface.parameters(point)) < self.level:
                    return True
            except Impossible:
                return True
            except Undefined:  # this bound shows nothing
                continue
        return False

    def at(self, x: fmpq, bits: int) -> Ball | None:
        return self._signed(x, bits) if 0 < x < 1 else None

    def _signed(self, x: fmpq, bits: int = 64) -> Ball:
        """Give the derivative at x as a ball that excludes 0, or be undecided."""
        with suppress(Undefined), at_precision(2 * max(bits, x.height_bits())):
            if (slope := self._jet(arb(x)).gradient[0]) != 0:
                return slope
        raise UndecidedError

    def over(self, span: Span, closely: bool) -> Bounds | None:
        if span.low is None or span.low >= 1:
            return None
        if span.high is None:
            return Bounds(REALS)
        u = arb(span.low).union(arb(span.high))
        if self.is_below(u):
            return Bounds(AT_ZERO) if closely else None  # either way, the search goes no further
        try:
            # By the mean value theorem, from the middle of the span.
            bend = self._jet(u).hessian[0]
            values = self._jet(u.mid()).gradient[0] + bend * (u - u.mid())
        except Undefined:
            return Bounds(REALS)
        return Bounds(Interval.of(values), lambda: Interval.of(bend), self._signed)
