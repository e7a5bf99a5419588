"""The derivatives of a function that is known only by its values, with Cauchy's error bound.

Let f(0) = 1, and |f| <= 3 for complex arguments of size up to 1. Then no Taylor coefficient is
above 3. So differences at a step h give the gradient to within 4h², and the Hessian to within 20h.
At a distance r <= 1/100 from 0, none of these has changed by more than 40r.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import Undefined, Value
from .jets import Jet, Jets, jet_of
from .likelihood import Likelihood


@dataclass
class ByDifferences(Likelihood):
    """v(x, y) times a rest, for positive x and y.

    If each argument changes by a complex share of at most `radius(x, y)`, v must stay analytic,
    and at most triple.
    """

    v: Callable[[Value, Value], Ball]
    arguments: tuple[Value, Value]
    radius: Callable[[Value, Value], Value]
    rest: Likelihood
    far: int
    farthest: int

    def at(self, point: Jets) -> Jet:
        jets = [jet_of(x, point) for x in self.arguments]
        if not all(jet.value > 0 and jet.value.is_finite() for jet in jets):
            raise Undefined
        x, y = (bounds(jet.value.mid())[0] for jet in jets)
        radius = self.radius(x, y)
        s, t = ((jet - Jet(arb(c))).times(1 / (c * radius)) for jet, c in zip(jets, (x, y)))
        if not (r := max(abs(s.value).upper(), abs(t.value).upper())) < 0.01:
            raise Undefined
        rest, h = self.rest.at(point), fmpq(1, 2) ** (working_bits() // 2)

        @cache
        def v(i: int, j: int) -> Ball:
            return self.v(x * (1 + i * h * radius), y * (1 + j * h * radius))

        def within(error: Ball) -> Ball:
            return arb(0, (error + 40 * r).upper())

        if not (s.gradient or t.gradient):
            return rest + Jet((v(0, 0) * (1 + within(0))).log())
        with at_precision(working_bits() * 3 // 2):
            f = Jet(1 + within(0))
            s, t = (Jet(arb(0), u.gradient, u.hessian) for u in (s, t))
            for u, i, j in (s, 1, 0), (t, 0, 1):
                if u.gradient:
                    up, down = v(i, j) / v(0, 0), v(-i, -j) / v(0, 0)
                    first, second = (up - down) / (2 * h), (up - 2 + down) / h**2
                    f += u.through(arb(0), first + within(4 * h * h), second + within(20 * h))
            if s.gradient and t.gradient:
                mixed = ((v(1, 1) - v(1, 0) - v(0, 1)) / v(0, 0) + 1) / h**2
                f += (s * t).times(mixed + within(20 * h))
            return rest + f.log() + Jet(v(0, 0).log())
