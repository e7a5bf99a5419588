"""Random parameters with exactly their law. A real one is drawn only to as many bits as are asked.

Each is a function of uniform numbers whose bits are drawn on demand, and a comparison asks for more
of them until its balls are apart.

A `Real` is such a number: a function that encloses it in a ball, an interval that is sure to hold
it, at the working precision. Every law here is made from gamma and Poisson draws. A beta is X/(X +
Y) for two gammas, and a negative binomial is a Poisson with a gamma rate.
"""

from __future__ import annotations

from functools import cache
from itertools import count

from flint import arb, fmpq

from ...arithmetic.enclosures import MAX_PRECISION, Ball, enclose
from ...arithmetic.lifts import FIRST_PRECISION
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.values import ONE, ZERO, Value
from ...errors import UndecidedError
from ..priors.distributions import (
    Beta,
    Distribution,
    Gamma,
    NegativeBinomial,
    Poisson,
)
from ..priors.enclosed import Enclosed, Real
from .draws import WORD, WORD_BITS, Source

_SERIAL_NUMBERS = count()


def variate(source: Source, law: Distribution) -> Value:
    """Draw a whole number, or a real one as a value that is known through balls."""
    match law:
        case Gamma(shape, rate):
            x = _gamma(source, shape)
            return _as_value(lambda: x() / enclose(rate))
        case Beta(a, b):
            x, y = _gamma(source, a), _gamma(source, b)
            return _as_value(lambda: 1 / (1 + y() / x()))
        case Poisson(rate):
            return _poisson(source, lambda: enclose(rate))
        case NegativeBinomial(r, p):
            x = _gamma(source, r)
            return _poisson(source, lambda: x() * enclose(1 / p - 1))
    # The beta negative binomial is the one before, with 1/p - 1 a ratio of two gammas.
    x, y, z = (_gamma(source, shape) for shape in law.values)
    return _poisson(source, lambda: x() * z() / y())


def _as_value(x: Real) -> Value:
    """Give a drawn number as a value, under a name of its own.

    The numbers in a value are enclosed in the order of their names, and so draw their bits in that
    order. A serial number of fixed width keeps that order the same in every run.
    """
    return Enclosed(f"draw {next(_SERIAL_NUMBERS):020}", x).value()


def _remembered(x: Real) -> Real:
    """Compute a number once at each precision."""
    at = cache(lambda bits: x())
    return lambda: at(working_bits())


def uniform(source: Source) -> Real:
    """Draw a uniform number in (0, 1), whose bits come as the precision calls for them."""
    known = bits = 0

    def ball() -> Ball:
        nonlocal known, bits
        while bits + WORD_BITS <= max(working_bits(), WORD_BITS):
            known, bits = known * WORD + source.below(WORD), bits + WORD_BITS
        return arb(2 * known + 1, 1) / (2 << bits)

    return _remembered(ball)


def is_positive(x: Real) -> bool:
    """Say whether a number is positive. That it is exactly 0 has probability 0."""
    bits = FIRST_PRECISION
    while bits <= 4 * MAX_PRECISION:
        with at_precision(bits):
            if (ball := x()) > 0 or ball < 0:
                return ball > 0
        bits *= 2
    raise UndecidedError("The prior could not be enclosed tightly enough to draw from it.")


def _gamma(source: Source, shape: Value) -> Real:
    """Draw from Gamma(shape, 1), by making proposals until one is kept.

    For a shape a < 1, a draw with the shape a + 1 is multiplied by U^(1/a).
    """
    if not enclose(shape) >= 1:
        larger, u = _gamma(source, shape + 1), uniform(source)
        return _remembered(lambda: larger() * u() ** enclose(1 / shape))
    while True:
        x, margin = gamma_proposal(shape, uniform(source), uniform(source))
        if is_positive(margin):
            return x


def gamma_proposal(shape: Value, u: Real, v: Real) -> tuple[Real, Real]:
    """Give a log-logistic proposal for Gamma(shape, 1), and a margin that is positive to keep it.

    For the shape a >= 1 and two uniform numbers u and v, let y = log(u/(1 - u))/sqrt(2a - 1). The
    proposal a e^y is kept if log(4u(1 - u)v) < a(y + 1 - e^y) (Cheng, 1977).
    """

    def log_ratio() -> Ball:
        return (u() / (1 - u())).log() / (2 * enclose(shape) - 1).sqrt()

    def margin() -> Ball:
        a, y = enclose(shape), log_ratio()
        return a * (y - y.expm1()) - (4 * u() * (1 - u()) * v()).log()

    return _remembered(lambda: enclose(shape) * log_ratio().exp()), margin


def _poisson(source: Source, time: Real) -> fmpq:
    """Count the arrivals of a Poisson process of rate 1 within the time.

    The next m arrivals take a Gamma(m, 1) time, so they are passed in one step, with m a little
    less than the time that is left. When the m-th at last comes too late, the m - 1 before it are
    uniform on the way to it, and each is tested. Any choice of m gives the same law.
    """
    waits, arrivals = list[Real](), ZERO

    def left() -> Ball:
        return time() - sum(wait() for wait in waits)

    while True:
        with at_precision(FIRST_PRECISION):
            bits = int(time().max(1).log_base(2).mid().floor().fmpq())
        with at_precision(FIRST_PRECISION << (bits // 64).bit_length()):
            room = left().mid().max(2)  # m is chosen so that it is seldom too late
            m = int((room / 2).max(room - 10 * room.sqrt()).mid().floor().fmpq()) or 1
        waits.append(_gamma(source, ONE * m))
        if not is_positive(left):
            break
        arrivals += m

    def is_in_time(u: Real) -> bool:
        return is_positive(lambda: left() + waits[-1]() * u())

    return arrivals + sum(is_in_time(uniform(source)) for _ in range(m - 1))
