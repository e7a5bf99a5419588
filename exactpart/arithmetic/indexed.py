"""Sums and products over an index i = low, ..., high. For high < low they are 0 and 1.

The index is a symbol that no parameter can be. While an end is a symbol too, the whole is a closed
form if it has one, and otherwise an atom whose arguments are the term, the index and the two ends.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from flint import fmpq

from ..errors import LimitError
from .conditions import Condition, both, either, implies, integer, nonnegative, positive, zero
from .enclosures import integer_part
from .factorials import rising
from .functions import apply, choose
from .interpolation import interpolate
from .powers import power
from .rings import Atom
from .substitution import at
from .values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    generator,
    numerator_and_denominator,
    parameters_of,
    product,
)

OPERATIONS = {"sum over": "+", "prod over": "*"}
EMPTY = {"sum over": ZERO, "prod over": ONE}
MAX_TERMS = 100_000
NOT_WHOLE = "an index whose first or last value is not whole"
_MAX_DEGREE = 20


class Series:
    """The sums, or the products, of runs of terms, each with the condition for it to be defined.

    A run is halved at a multiple of a power of 2, so runs that overlap share most of their work.

    >>> Series("sum over", lambda i: (fmpq(1, i), True)).run(ONE, 3 * ONE)
    (11/6, True)
    """

    def __init__(self, kind: str, term: Callable[[int], tuple[Value, Condition]]) -> None:
        self.kind, self._term, self._run = kind, term, lru_cache(256)(self._halved)

    def run(self, low: Value, high: Value, most: int = MAX_TERMS) -> tuple[Value, Condition]:
        if both(integer(low), integer(high)) is False:
            raise Undefined(NOT_WHOLE)
        first, last = int(integer_part(low)), int(integer_part(high))
        if last - first >= most:
            raise LimitError(f"A sum or product is past the limit of {MAX_TERMS:,} terms in all.")
        return self._run(first, last) if first <= last else (EMPTY[self.kind], True)

    def _halved(self, first: int, last: int) -> tuple[Value, Condition]:
        if first == last:
            return self._term(first)
        bits = (first ^ last).bit_length() - 1
        middle = 0 if first < 0 <= last else last >> bits << bits
        (x, has_x), (y, has_y) = self._run(first, middle - 1), self._run(middle, last)
        return apply(OPERATIONS[self.kind], x, y)[0], both(has_x, has_y)


def over(kind: str, term: Value, index: Value, low: Value, high: Value) -> Value:
    """Give the sum or product of a term that is written in the index.

    >>> from .values import symbol
    >>> i, m = symbol("#i"), symbol("m")
    >>> at(over("prod over", i * i + 1, i, ONE, m), {"m": 3 * ONE})
    100
    """
    if not parameters_of(low, high):
        return _series(kind, term, index).run(low, high)[0]
    if not parameters_of(high - low):
        shifted = at(term, dict.fromkeys(index.parameters, index + low))
        return _series(kind, shifted, index).run(ZERO, high - low)[0]
    if (closed := closed_form(kind, term, index, low, high)) is not None:
        return choose(nonnegative(high - low + 1), closed, EMPTY[kind])
    atom = Atom.of(kind, term, index, low, high)
    return generator(replace(atom, parameters=atom.parameters - index.parameters))


@lru_cache(64)
def _series(kind: str, term: Value, index: Value) -> Series:
    (name,) = index.parameters
    return Series(kind, lambda i: (at(term, {name: fmpq(i)}), True))


def closed_form(kind: str, term: Value, index: Value, low: Value, high: Value) -> Value | None:
    """Give a formula that holds for high >= low - 1, wherever the term is defined at every i.

    A polynomial's sum is a polynomial, and ∏ (c i + x) is c^count (low + x/c)_count.
    """
    (name,), count = index.parameters, high - low + 1
    if not all(atom.kind == "parameter" for atom in getattr(term, "atoms", ())):
        return None
    if kind == "sum over":
        if (
            not getattr(term, "is_polynomial", True)
            or (degree := _degree(term, index)) > _MAX_DEGREE
        ):
            return None
        sums = [ZERO]
        for i in range(degree + 1):
            sums.append(sums[-1] + at(term, {name: low + i}))
        return interpolate(sums, count, 0)
    if name not in parameters_of(term):
        return _repeated(term, count)
    scale, powers = term.factors[0], []
    for factor, exponent in term.factors[1]:
        slope = at(factor, {name: index + 1}) - factor
        if parameters_of(slope):
            return None
        if slope == 0:
            scale *= factor**exponent
        else:
            start = at(factor, {name: low if slope > 0 else high}) / abs(slope)
            scale *= abs(slope) ** exponent
            powers.append(rising(start, count) ** exponent)
    return product(powers) * _repeated(scale, count)


def _repeated(factor: Value, count: Value) -> Value:
    """Give (p/q)^count as p^count/q^count, which for count = 0 is 1 even where q is 0."""
    above, below = numerator_and_denominator(factor)
    return power(above, count) / power(below, count)


def _degree(polynomial: Value, index: Value) -> int:
    if index.parameters.isdisjoint(parameters_of(polynomial)):
        return 0
    return int(polynomial.numerator.degrees()[polynomial.ring.atoms.index(index.atoms[0])])


def at_every_index(condition: Condition, index: Value, low: Value, high: Value) -> Condition:
    """Say that a condition holds for each i from low to high: the count of its failures is 0."""
    if index.parameters.isdisjoint(parameters_of(condition)):
        return implies(nonnegative(high - low), condition)
    return zero(over("sum over", choose(condition, ZERO, ONE), index, low, high))


def sign_facts(g: Value, kind: str, term: Value, index: Value, *ends: Value) -> Condition:
    """State that g, the sum or product, is positive if each linear factor keeps its sign."""
    (name,), (low, high) = index.parameters, ends
    atoms = (atom for x in (term, *ends) for atom in getattr(x, "atoms", ()))
    factors = [factor for factor, _ in term.factors[1]] if parameters_of(term) else []
    if (
        any(atom.kind != "parameter" for atom in atoms)
        or any(_degree(factor, index) > 1 for factor in factors)
        or not all(getattr(x, "is_polynomial", True) for x in ends)
    ):
        return True
    try:
        starts = positive(at(term, {name: low}))
    except Undefined:
        return True
    steady = (positive(at(x, {name: low}) * at(x, {name: high})) for x in factors)
    return either(
        both(positive(low - high), zero(g - EMPTY[kind])),
        both(nonnegative(high - low), implies(both(starts, *steady), positive(g))),
    )
