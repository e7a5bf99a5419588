"""The logarithm of a run a (a + b) ... (a + (m - 1)b), at a cost that does not grow with m.

With z = a/b it is m log b + log Γ(z + m) - log Γ(z). Its derivatives in a and b are sums of i^p/(a
+ ib)^q over i < m, which the derivatives of log Γ give. Runs that share a and b are summed
together: `lengths` says how many there are of each length m.

A `Ball` encloses a real number, and a `Jet` is a ball with balls for its gradient and Hessian. The
sums are taken at the midpoints of a and b, and then widened to hold for the whole balls. If a term
may not be positive, the result is not a number, and so proves nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from flint import arb, arb_series

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision, working_bits
from .jets import Jet, derivatives

# In the ratio of a run's first term to its span. Past the first, the formulas by Γ need more
# precision. Past the second, they are not tried.
_FEW_BITS, _MOST_BITS = 4, 600

Number = TypeVar("Number", arb, arb_series)


class Sums(NamedTuple):
    """With u = 1/(a + ib), the sums of log(1/u), u, i u, u², i u² and i² u²."""

    log: Ball
    u: Ball
    iu: Ball
    uu: Ball
    iuu: Ball
    iiuu: Ball


_UNKNOWN = Sums(*[arb("nan")] * 6)


def run_sums(a: Ball, b: Ball, lengths: Mapping[int, int], slopes: bool = True) -> Sums:
    """Sum over runs of positive terms, with so many of each length. Without `slopes`, only `log`.

    >>> run_sums(arb(3), arb(-1), {2: 1}).iuu.str(5, radius=False)  # 0/9 + 1/4
    '0.25000'
    """
    longest = max(lengths)
    first, step = a.mid(), b.mid()
    if not (first > 0 and first + step * (longest - 1) > 0):
        return _UNKNOWN
    count = sum(m * e for m, e in lengths.items())  # of all the terms
    if step.is_zero():
        i = sum(m * (m - 1) // 2 * e for m, e in lengths.items())
        ii = sum(m * (m - 1) * (2 * m - 1) // 6 * e for m, e in lengths.items())
        u = 1 / first
        sums = Sums(count * first.log(), count * u, i * u, count * u * u, i * u * u, ii * u * u)
    elif not abs(bits := float(abs(first / step / longest).log_base(2))) < _MOST_BITS:
        return _UNKNOWN
    elif bits > _FEW_BITS:  # the terms of a short run, far from 0, nearly cancel
        with at_precision(working_bits() + 3 * int(bits)):
            sums = _by_gamma(first, step, lengths, count, slopes)
    else:
        sums = _by_gamma(first, step, lengths, count, slopes)
    if a.is_exact() and b.is_exact():
        return sums
    # Across the balls, no term changes by a greater share than the first or the last does.
    share = (a.rad() / first).max(
        (a.rad() + b.rad() * (longest - 1)) / (first + step * (longest - 1))
    )
    change = (1 - share).union(1 + share)
    log = sums.log + change.log() * count
    return Sums(log, *(x / change for x in sums[1:3]), *(x / change / change for x in sums[3:]))


def _by_gamma(a: Ball, b: Ball, lengths: Mapping[int, int], count: int, slopes: bool) -> Sums:
    """Let L(z) be the sum of log |z + i|. Then L' sums 1/(z + i), and -L'' sums its square.

    The sums that hold i follow from i/(z + i) = 1 - z/(z + i).
    """
    z = a / b
    side = 1 if b > 0 else -1

    def log_gammas(x: Number) -> Number:
        """Give the sum of log |x (x + 1) ... (x + m - 1)| over the runs. x may be a series."""
        if side < 0:  # a falling run is a rising one, read backwards
            x = 1 - x
        total = x.lgamma() * -sum(lengths.values())
        for m, e in lengths.items():
            total += (x + side * m).lgamma() * e
        return total * side

    value, first, second = derivatives(log_gammas, z) if slopes else (log_gammas(z), 0, 0)
    rest = count - z * first  # the sum of i/(z + i)
    mixed = first + z * second  # the sum of i/(z + i)²
    bb = b * b
    log = value + count * abs(b).log()
    return Sums(log, first / b, rest / b, -second / bb, mixed / bb, (rest - z * mixed) / bb)


def log_runs(a: Jet, b: Jet, lengths: Mapping[int, int]) -> Jet:
    """Give the logarithm of runs of positive terms, with so many of each length."""
    sums = run_sums(a.value, b.value, lengths, slopes=bool(a.gradient or b.gradient))
    jet = a.through(sums.log, sums.u, -sums.uu)
    if b.gradient:
        da, db = a.moved_to(arb(0)), b.moved_to(arb(0))
        jet += b.through(arb(0), sums.iu, -sums.iiuu) + (da * db).times(-sums.iuu)
    return jet
