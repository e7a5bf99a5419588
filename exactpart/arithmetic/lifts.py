"""One algorithm for exact values and for balls.

A `Value` is exact: a rational, or a formula in parameters and irrationals. A ball, FLINT's `arb`,
is an interval that is certain to hold a number. A `Mass` is either. An algorithm is written for a
`lift`, which takes an exact value into the field that it works in: `exactly` leaves the value as it
is, and `enclose` makes it a ball at the working precision. No run mixes the two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeAlias

from flint import arb, fmpq, fmpz

from ..caching import Arguments, Owner, Result, cached
from .enclosures import enclose
from .precision import working_bits
from .values import Term, Value, as_symbolic, total

Mass: TypeAlias = Value | arb
Lift: TypeAlias = Callable[[Value], Mass]

FIRST_PRECISION = 128  # bits: enough for 15 digits, with room for rounding errors


def exactly(x: Value) -> Value:
    """The lift that changes nothing."""
    return x


def as_exact(x: Mass) -> Value:
    """Give back the result of a run with `exactly`. If it is a ball, that is a fault."""
    return x if isinstance(x, fmpq) else as_symbolic(x)


def as_ball(x: Mass) -> arb:
    """Give the result of a run with `enclose` as a ball: an empty sum, for one, is exact."""
    return x if isinstance(x, arb) else enclose(x)


def cached_by_precision(
    function: Callable[[Owner, *Arguments], Result],
) -> Callable[[Owner, *Arguments], Result]:
    """Cache as `cached` does, but compute balls again at each working precision.

    A call with the lift `exactly` among its arguments gives no balls, so it is computed once.
    """

    def at_bits(owner: Owner, bits: int, /, *arguments: *Arguments) -> Result:
        return function(owner, *arguments)

    known = cached(wraps(function)(at_bits))

    @wraps(function)
    def look_up(owner: Owner, /, *arguments: *Arguments) -> Result:
        is_exact = any(argument is exactly for argument in arguments)
        return known(owner, 0 if is_exact else working_bits(), *arguments)

    return look_up


def is_zero(x: Mass) -> bool:
    """Say whether x is written as 0. A ball that merely contains 0 is not."""
    return x.is_zero() if isinstance(x, arb) else x == 0


def summed(terms: Iterable[Term]) -> Term | fmpq:
    """Add up. Rationals go over one shared denominator, so that only the sum is reduced.

    >>> summed([fmpq(1, 2), fmpq(1, 3), fmpq(1, 6)])
    1
    """
    terms = list(terms)
    rationals = [x for x in terms if isinstance(x, fmpq)]
    if len(rationals) < len(terms):
        return total(terms)
    above, below = fmpz(0), fmpz(1)
    for x in rationals:
        times, rest = divmod(below, x.q)
        if rest:  # widen the shared denominator to a multiple of this one
            missing = x.q // rest.gcd(x.q)
            above, below = above * missing, below * missing
            times = below // x.q
        above += x.p * times
    return fmpq(above, below)
