"""Sums and products over an index i = low, ..., high. For high < low they are 0 and 1.

Their `kind` is "sum over" or "prod over", and the index is a symbol that no parameter can be.
`Series` combines the terms between numerical ends. `closed_form` does so between symbolic ends, if
the term is simple enough. `substitution.over` chooses between the two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate

from flint import fmpq

from ..errors import LimitError
from .conditions import both, integer
from .enclosures import integer_part
from .factorials import rising
from .functions import Defined, apply
from .interpolation import interpolate
from .polynomials import coefficients_in, put
from .powers import power
from .values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    factors_of,
    is_polynomial,
    is_rational_function,
    name_of,
    numerator_and_denominator,
    parameters_of,
    product,
    symbol,
)

OPERATIONS = {"sum over": "+", "prod over": "*"}
EMPTY = {"sum over": ZERO, "prod over": ONE}
MAX_TERMS = 100_000
NOT_WHOLE = "an index whose first or last value is not whole"
_MAX_DEGREE = 20  # of a polynomial that is summed in closed form


class Series:
    """The sums, or the products, of runs of the terms term(i), with where each is defined.

    A run is halved at a multiple of a power of 2, and the halves are remembered. So runs that
    overlap, such as 1..n for each n in turn, share most of their work.

    >>> Series("sum over", lambda i: (fmpq(1, i), True)).run(ONE, 3 * ONE)
    (11/6, True)
    """

    def __init__(self, kind: str, term: Callable[[int], Defined]) -> None:
        self.kind = kind
        self._term = term
        self._run = lru_cache(256)(self._halved)

    def run(self, low: Value, high: Value, most: int = MAX_TERMS) -> Defined:
        """Combine the terms from low to high, which hold no parameter. Refuse more than `most`."""
        if both(integer(low), integer(high)) is False:
            raise Undefined(NOT_WHOLE)
        first, last = int(integer_part(low)), int(integer_part(high))
        if last - first >= most:
            raise LimitError(f"A sum or product is past the limit of {MAX_TERMS:,} terms in all.")
        return self._run(first, last) if first <= last else (EMPTY[self.kind], True)

    def _halved(self, first: int, last: int) -> Defined:
        """Combine the terms from first to last, of which there is at least one."""
        if first == last:
            return self._term(first)
        # The middle is `last`, with zeros below the highest bit in which the two ends differ.
        bits = (first ^ last).bit_length() - 1
        middle = 0 if first < 0 <= last else last >> bits << bits
        x, has_x = self._run(first, middle - 1)
        y, has_y = self._run(middle, last)
        return apply(OPERATIONS[self.kind], x, y)[0], both(has_x, has_y)


def factors_and_slopes(x: Value, name: str) -> Iterator[tuple[Symbolic, int, Value]]:
    """List each polynomial factor f of x, its exponent, and its slope f(i + 1) - f(i).

    x is a rational function of the variable i of that name. If a slope is free of i, then f is
    linear in i, and its product over a range of i is a rising factorial.

    >>> i = symbol("i")
    >>> list(factors_and_slopes(1 / (i + 3), "i"))
    [((i + 3), -1, 1)]
    """
    for factor, exponent in factors_of(x)[1]:
        yield factor, exponent, put(factor, name, symbol(name) + 1) - factor


def closed_form(kind: str, term: Value, index: Value, low: Value, high: Value) -> Value | None:
    """Give a formula that holds for high >= low - 1, wherever the term is defined at every i.

    Give None unless it is a sum of a polynomial, or a product of factors that are linear in i.
    """
    if not is_rational_function(term):
        return None
    name = name_of(index)
    count = high - low + 1
    if kind == "sum over":
        # The sum of a polynomial of degree d is one of degree d + 1 in the number of terms. So it
        # is fixed by the first d + 2 partial sums.
        if (
            not is_polynomial(term)
            or (length := len(coefficients_in(term, name))) > _MAX_DEGREE + 1
        ):
            return None
        terms = (put(term, name, low + i) for i in range(length))
        return interpolate([ZERO, *accumulate(terms)], count, 0)
    if name not in parameters_of(term):
        return _repeated(term, count)
    # The values of a factor with the slope c, from the least up, are |c| times start, start + 1,
    # ...
    scale: Value = factors_of(term)[0]
    runs = []
    for factor, exponent, slope in factors_and_slopes(term, name):
        if not isinstance(slope, fmpq):
            return None
        if slope == 0:
            scale *= factor**exponent
        else:
            start = put(factor, name, low if slope > 0 else high) / abs(slope)
            scale *= abs(slope) ** exponent
            runs.append(rising(start, count) ** exponent)
    return product(runs) * _repeated(scale, count)


def _repeated(factor: Value, count: Value) -> Value:
    """Give (p/q)^count as p^count/q^count, which for count = 0 is 1 even where q is 0."""
    above, below = numerator_and_denominator(factor)
    return power(above, count) / power(below, count)
