"""E f(t) for a bounded rational function f, in a ball that holds every error of the method.

A continuous law is summed by the trapezoidal rule in u = log t, with the step h. If the integrand
is analytic for |Im u| < φ, and its absolute integral along each such line is at most M, then the
error is at most 2M/(e^(2πφ/h) - 1) (Trefethen and Weideman, 2014, SIAM Review 56, Theorem 5.1).
Turning t through φ shrinks its distance from a pole z by at worst sin((|arg z| - φ)/2). So M is at
most a known multiple of the mean of f's majorant, which the same rule bounds.

A discrete law is summed term by term. In both cases the terms that are left out are bounded and
added to the ball. Under a heavy tail they are summed, from the series of f at infinity.

A `Quotient` is f = c t^v N(t)/D(t), with v its `order`, N `above` and D `below`. Its majorant has
the absolute values of c, of D(t) and of N's coefficients, and `reflected` is f(1/t). A continuous
law's `weight` is the density of u, which is t^a times its `decay`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import count
from math import ceil, pi
from typing import TypeAlias

from flint import arb

from ...arithmetic.enclosures import Ball
from ...arithmetic.lifts import cached_by_precision
from ...arithmetic.precision import at_precision, working_bits
from ...caching import cached
from ...errors import LimitError, UndecidedError
from .distributions import Beta, BetaNegativeBinomial, Continuous, Discrete
from .enclosed import Balls
from .quotients import Quotient, Side

Nodes: TypeAlias = Callable[[int], tuple[Ball, Ball]]

MAX_TERMS = 1_000_000
_GUARD_BITS = 56  # for rounding errors
_BETWEEN_TESTS = 16  # terms


class Unbounded(UndecidedError):
    """f has a pole in the closure of the law's support, or seems to have."""

    def __str__(self) -> str:
        return "The probability has a pole too near the prior's values to certify its mean."


def wanted_bits() -> int:
    """Give the relative accuracy to aim for, in bits."""
    return working_bits() - _GUARD_BITS


def is_negligible(error: Ball, whole: Ball) -> bool:
    """Say whether the radius of `error` is below that accuracy, relative to `whole`."""
    return error.rad() * arb(2) ** wanted_bits() <= abs(whole).upper()


def mean_of(f: Quotient, law: Continuous | Discrete) -> Ball:
    """Enclose E f(t). f must be bounded at 0 and at infinity."""
    if f.order < 0 or f.reflected.order < 0:
        raise Unbounded
    if isinstance(law, Continuous):
        return _by_trapezoids(f, law)
    divisor = f.below.at_integers
    return by_terms(law, lambda m: f.numerator(m) / divisor(m), partial(_terms_left, f, law))


def _too_many(most: int) -> LimitError:
    return LimitError(f"The mean under the prior is past the limit of {most:,} terms.")


# A continuous law.


def _by_trapezoids(f: Quotient, law: Continuous) -> Ball:
    """Sum outwards from the law's mode, on each side until the tail is negligible.

    The majorant is summed alongside f, since the error of the rule is bounded by a multiple of its
    mean.
    """
    steps, error = _step(f, law)
    weighed = _weighed_nodes(f.below, law, steps)
    start = round(float(law.log_mode()) * steps)
    whole = majorant = arb(0)
    terms = 0
    for indices, tail in ((count(start + 1), _right_tail), (count(start, -1), _left_tail)):
        for t, weight in map(weighed, indices):
            scale = f.constant * weight * t**f.order
            x = scale * f.above.at(t)
            whole += x
            terms += 1
            majorant += abs(x if f.above.majorant is f.above else scale * f.above.majorant.at(t))
            if not terms % _BETWEEN_TESTS:
                rest, most = tail(f, law, t, 1 / arb(steps))
                if is_negligible(rest, majorant) and most <= abs(majorant).upper() + 2 * abs(rest):
                    break
                if terms > MAX_TERMS:
                    raise _too_many(MAX_TERMS)
        whole, majorant = whole + rest, majorant + most
    return (whole + arb(0, majorant * error / (1 - error))) / steps


@cached
def _weighed_nodes(below: Side, law: Continuous, steps: int) -> Nodes:
    """Give i -> the node t = e^(i/steps), and the law's weight there divided by D(t).

    Many quotients share their D, as the V(n, k) of one n do, and so share these values.
    """
    node = _nodes(law, steps)

    @cache
    def weighed(i: int) -> tuple[Ball, Ball]:
        t, weight = node(i)
        return t, weight / below.at(t)

    return weighed


@cached_by_precision
def _nodes(law: Continuous, steps: int) -> Nodes:
    """Give i -> the node t = e^(i/steps), and the law's weight there."""
    return cache(lambda i: (t := (arb(i) / steps).exp(), law.weight(t)))


def _step(f: Quotient, law: Continuous) -> tuple[int, Ball]:
    """Give 1/h, and the error of the rule over the mean of the majorant.

    The half-width φ of the strip, `angle`, must be less than the argument of every pole. A wider
    strip allows a longer step but makes M larger, so φ is shrunk for as long as that saves nodes.
    Floats only choose φ and h: the error is then bounded in balls.
    """
    # Each pole's |arg|, with its order. A smaller one is safe, and 3 keeps clear of the cut at π.
    poles = [(abs(z.arg()), e) for z, e in f.below.off_the_left]
    poles = [(arg if arg < 3 else arb(3), e) for arg, e in poles]
    poles.append((arb.pi(), f.below.degree - sum(e for _, e in poles)))  # the negative ones
    if not (widest := min(pi / 2, *(float(arg.lower()) for arg, _ in poles))) > 0:
        raise Unbounded

    def log_growth(angle: Ball) -> Ball:
        """Bound the log of M over the mean of the majorant."""
        nearer = sum(e * ((arg - angle) / 2).sin().log() for arg, e in poles)
        return law.log_growth(angle, f.order + f.above.degree) - nearer

    def needed(angle: float) -> float:
        """Give about the least 1/h that reaches the wanted bits; 0.7 is just above log 2."""
        return float(log_growth(arb(angle)) + 0.7 * wanted_bits()) / (2 * pi * angle)

    angle = 0.9 * widest
    while needed(0.7 * angle) < needed(angle):
        angle *= 0.7
    unit = 1 << max(ceil(needed(angle)).bit_length() - 3, 0)  # so that many f share their nodes
    steps = unit * ceil(needed(angle) / unit)
    return steps, 2 * log_growth(arb(angle)).exp() / (2 * arb.pi() * angle * steps).expm1()


def _left_tail(f: Quotient, law: Continuous, t: Ball, h: Ball) -> tuple[Ball, Ball]:
    """Enclose the terms at the nodes below t, and bound those of the majorant.

    Each is s^(a + v), which makes a geometric series, times factors that change little on [0, t].
    """
    exponent = law.balls[0] + f.order
    series = t**exponent / (exponent * h).expm1()
    decay = law.decay(arb(0))
    most = (series * decay * f.bound_near_zero(t)).upper()
    close = series * decay.union(law.decay(t)) * f.near_zero(t)
    return close if close.rad() < most else arb(0, most), most


def _right_tail(f: Quotient, law: Continuous, t: Ball, h: Ball) -> tuple[Ball, Ball]:
    """The same above t. The gamma's weight is log-concave in u, so its ratios keep falling."""
    if isinstance(law, Beta):
        return _left_tail(f.reflected, law.reflected, 1 / t, h)
    weight = law.weight(t)
    ratio = law.weight(t * h.exp()) / weight
    most = (weight * ratio / (1 - ratio) * _beyond(f, t)).upper() if ratio < 1 else arb.pos_inf()
    return arb(0, most), most


def _beyond(f: Quotient, t: Ball) -> Ball:
    """Bound the majorant from t on."""
    return f.reflected.bound_near_zero(1 / t) / t**f.reflected.order


# A discrete law.


def by_terms(
    law: Discrete,
    f: Balls,
    rest: Callable[[int, Ball], Ball],
    most: int = MAX_TERMS,
) -> Ball:
    """Give Σ P(m) f(m). `rest(m, the sum so far)` encloses the terms from m on."""
    whole, start, stop = arb(0), 0, _BETWEEN_TESTS
    while stop <= most:
        masses = law.masses(stop)
        for m in range(start, stop):
            whole += masses[m] * f(m)
        if is_negligible(left := rest(stop, whole), whole):
            return whole + left
        start, stop = stop, stop + max(_BETWEEN_TESTS, 1 << stop.bit_length() - 3)
    raise _too_many(most)


def _terms_left(f: Quotient, law: Discrete, start: int, whole: Ball) -> Ball:
    """Enclose Σ P(m) f(m) over m >= start. `whole` is the sum of the terms before.

    The law's tail times a bound on f will do, unless the tail is heavy. Then f is expanded in 1/t,
    and each power is summed by `tail_moments`. If |f| <= B for complex |t| >= start/4, Cauchy's
    estimate shows that J terms of that series are off by at most 4^-J · 4B/3.
    """
    left = arb(0, (law.tail(start) * _beyond(f, arb(start))).upper())
    if not isinstance(law, BetaNegativeBinomial) or is_negligible(left, whole):
        return left
    far, reach = f.reflected, arb(4) / start
    bound = far.bound_near_zero(reach, on_disc=True) * reach**far.order
    needed = ((bound / abs(whole)).log_base(2) + wanted_bits() + 8) / 2
    if not needed < start / 4:
        return left
    length = 32 * max(ceil(float(needed) / 32), 1)
    with at_precision(working_bits() + 2 * length):
        terms = (c * z for c, z in zip(far.series(length), law.tail_moments(start, length)))
        return sum(terms) + arb(0, (bound * 4 / 3 / arb(4) ** length).upper())
