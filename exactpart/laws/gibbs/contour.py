"""One generalised Stirling number to any precision, by Cauchy's integral through its saddle point.

S is the total weight of the ways to seat m more items so that j of them open a block, where a block
of i items weighs si - σ and a new one weighs 1. It is entry j of a `StirlingRow`, whose depth is m.

Start from n items in k blocks, and let c = sn - kσ, the weight of all those blocks. Then

    S = m!/j! [x^m] e^(cL) R^j,  where L = -log(1 - x), and R = (1 - e^(-σL))/σ.

For σ = 0 take R = L, and for the slope s = 0 take L = x. The only singularities are on x >= 1.
FLINT encloses the integral along any contour, so the choice of one affects only the time.

With x = e^t, Cauchy's formula makes the coefficient the integral of e^g(t)/(2πi), where
g = cL + j log R - mt, along any path from some u - πi to u + πi that avoids the
singularities. The path used crosses the real axis where g' = 0. All numbers are balls, real (`arb`)
or complex (`acb`), which are certain to hold the true values.
"""

from __future__ import annotations

from flint import acb, arb

from ...arithmetic.enclosures import enclose
from ...arithmetic.precision import at_precision
from .stirling import StirlingRow

_SPIRAL = 0.25  # the contour winds outwards at this rate, which damps the oscillation of x^-m
_GUARD_BITS = 64


def by_contour(row: StirlingRow, j: int, bits: int) -> arb:
    """Enclose entry j of the row, counted from 0, to about so many bits.

    >>> from flint import fmpq
    >>> by_contour(StirlingRow(4, 4, fmpq(1, 2)), 1, 40).str(8, radius=False)
    '3.7500000'
    """
    if j == (m := row.depth):
        return arb(1)
    with at_precision(bits + _GUARD_BITS):
        sigma, c = enclose(row.sigma), enclose(row.offset)

        def series(x: acb) -> tuple[acb, acb]:
            """Give L and R. On a ball that meets the cut they are nan."""
            if row.slope and x.imag.contains(0) and not x.real < 1:
                return acb("nan"), acb("nan")
            log = -(-x).log1p() if row.slope else x
            return log, log if row.sigma == 0 else -(-sigma * log).expm1() / sigma

        def g(t: acb) -> acb:
            """A logarithm of the integrand, at x = e^t."""
            log, r = series(t.exp())
            return c * log + j * r.log() - m * t

        def slope(t: acb) -> acb:
            """g'(t)."""
            log, r = series(t.exp())
            return (t + row.slope * log).exp() * (c + j * (-sigma * log).exp() / r) - m

        def integrand(t: acb, _: bool) -> acb:
            """e^g over its value at the saddle. FLINT's flag is not needed: nan marks the cut."""
            middle = t.mid()
            if t.rad() * m < 1e-3:
                return (g(t) - top).exp()
            # g's terms nearly cancel, so on a wide ball the mean value theorem is tighter.
            return (g(middle) - top + slope(t) * (t - middle)).exp()

        # Bisect for the saddle. It need not be exact, or even in this interval.
        low, high = acb(-128), acb(0 if row.slope else 32)
        for _ in range(60):
            middle = ((low + high) / 2).mid()
            low, high = (middle, high) if slope(middle).real < 0 else (low, middle)
        top, tolerance = g(low).real, arb(2) ** -bits
        # The lower half of the contour is the mirror image of the upper half.
        end = low + acb(_SPIRAL, 1) * arb.pi()
        half = acb.integral(integrand, low, end, rel_tol=tolerance, abs_tol=tolerance / m)
        return half.imag / arb.pi() * top.exp() * arb(m + 1).gamma() / arb(j + 1).gamma()
