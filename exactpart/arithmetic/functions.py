"""The functions that a formula may call, each with the condition for it to have a real value.

A `Value` forgets how it came about: a/a is 1. So `apply` gives a second result, the `Condition` on
the parameters under which the call was defined, here a ≠ 0. A function that cannot be worked out
while its argument holds a parameter, such as floor(a), is left standing as an atom.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..combinatorics import bell, stirling2
from ..errors import LimitError
from .conditions import (
    Condition,
    both,
    either,
    integer,
    junction,
    negation,
    nonnegative,
    nonzero,
    positive,
)
from .enclosures import integer_part, sign
from .factorials import binomial, falling, gamma, is_whole, reciprocal_gamma, rising
from .powers import exp, log, pi, power
from .rings import Atom
from .sizes import allow_product, allow_sum
from .values import ONE, Undefined, Value, generator, parameters_of, product

Defined: TypeAlias = tuple[Value, Condition]  # a value, and where it is defined

_MOST_ITEMS = 50_000  # whose set partitions are counted: that takes about a second


def _add(*terms: Value) -> Value:
    allow_sum(terms)
    return sum(terms[1:], terms[0])


def _multiply(*factors: Value) -> Value:
    allow_product(factors)
    return product(factors)


def _floor(x: Value) -> Value:
    return generator(Atom.of("floor", x)) if parameters_of(x) else integer_part(x)


def _absolute(x: Value) -> Value:
    return generator(Atom.of("abs", x)) if parameters_of(x) else x * sign(x)


def _extreme(kind: str, x: Value, *others: Value) -> Value:
    """Give the "min" or the "max", comparing each two whose difference holds no parameter."""
    for y in others:
        if parameters_of(x - y):
            x = generator(Atom.of(kind, *sorted((x, y), key=str)))
        elif (sign(x - y) > 0) == (kind == "min"):
            x = y
    return x


def choose(condition: Condition, x: Value, y: Value) -> Value:
    """Give x where the condition holds, and y elsewhere.

    The two merge only if they are written alike. It is not enough that x - y cancels: x may have
    a pole where y is chosen, as a Γ(a) has where a! has none.
    """
    if isinstance(condition, bool) or x == y:
        return y if condition is False else x
    return generator(Atom.of("if", condition, x, y))


def _any_of(*tests: Callable[[], Condition]) -> Condition:
    """Join conditions by `or`. Once one is True the rest are not built, as that may not settle."""
    return junction("or", (test() for test in tests))


def _power_is_real(x: Value, y: Value) -> Condition:
    """x^y is real for x > 0, for x = 0 <= y, and for a whole y unless that divides by 0."""
    if is_whole(y):
        return y >= 0 or nonzero(x)
    return _any_of(
        lambda: positive(x),
        lambda: both(nonnegative(x), nonnegative(y)),
        lambda: both(integer(y), either(nonzero(x), nonnegative(y))),
    )


def _is_no_pole(x: Value) -> Condition:
    """Γ(x) is finite unless x is one of 0, -1, -2, ..."""
    return _any_of(lambda: positive(x), lambda: negation(integer(x)))


def _rising_is_finite(x: Value, m: Value) -> Condition:
    """A product of m >= 0 factors is finite, and so is 1/((x - 1)...(x + m)) unless one is 0."""
    if is_whole(m) and m >= 0:
        return True
    return _any_of(
        lambda: _is_no_pole(x + m),
        lambda: both(integer(m), either(nonnegative(m), nonnegative(-x))),
    )


def _binomial_is_finite(x: Value, m: Value) -> Condition:
    return _any_of(lambda: integer(m), lambda: _is_no_pole(x + 1))


def _count_of_partitions(kind: str, *counts: Value) -> Value:
    """Give "bell" of n, the number of set partitions, or "stirling2", of those with k blocks."""
    if parameters_of(*counts):
        return generator(Atom.of(kind, *counts))
    n, *k = (int(integer_part(x)) for x in counts)
    if n > _MOST_ITEMS:
        raise LimitError(f"{kind} in a formula is past its limit of {_MOST_ITEMS:,} items.")
    return fmpq(stirling2(n, *k) if k else bell(n))


def _are_counts(*arguments: Value) -> Condition:
    return both(*map(integer, arguments), *map(nonnegative, arguments))


class Function(NamedTuple):
    """How to compute a function, where it is defined, and what to call a use outside that."""

    value: Callable[..., Value]
    domain: Callable[..., Condition] = lambda *arguments: True
    fault: str = ""


_NO_COUNT = "bell or stirling2 of a number that is negative or not whole"
_HALF = fmpq(1, 2)
_POLE = "Gamma or a factorial at a pole"

FUNCTIONS = {
    "+": Function(_add),
    "*": Function(_multiply),
    "neg": Function(lambda x: -x),
    "/": Function(lambda x, y: _multiply(x, ONE / y), lambda x, y: nonzero(y), "a division by 0"),
    "^": Function(power, _power_is_real, "a power that is no real number"),
    "sqrt": Function(lambda x: power(x, _HALF), nonnegative, "the root of a negative number"),
    "exp": Function(exp),
    "log": Function(log, positive, "the logarithm of a number that is not positive"),
    "pi": Function(pi),
    "e": Function(lambda: exp(ONE)),
    "Gamma": Function(gamma, _is_no_pole, _POLE),
    "factorial": Function(lambda x: gamma(x + 1), lambda x: _is_no_pole(x + 1), _POLE),
    "1/Gamma": Function(reciprocal_gamma),
    "1/factorial": Function(lambda x: reciprocal_gamma(x + 1)),
    "digamma": Function(lambda x: generator(Atom.of("digamma", x)), _is_no_pole, _POLE),
    "rf": Function(rising, _rising_is_finite, _POLE),
    "ff": Function(falling, lambda x, m: _rising_is_finite(x - m + 1, m), _POLE),
    "binomial": Function(binomial, _binomial_is_finite, _POLE),
    **{
        kind: Function(partial(_count_of_partitions, kind), _are_counts, _NO_COUNT)
        for kind in ("bell", "stirling2")
    },
    "floor": Function(_floor),
    "ceil": Function(lambda x: -_floor(-x)),
    "abs": Function(_absolute),
    "min": Function(partial(_extreme, "min")),
    "max": Function(partial(_extreme, "max")),
}


def apply(name: str, *arguments: Value) -> Defined:
    """Give a function's value and the condition for it to be defined; raise if it never is.

    >>> from .values import symbol
    >>> apply("/", symbol("a"), symbol("a"))
    (1, (a) != 0)
    """
    function = FUNCTIONS[name]
    defined_if = function.domain(*arguments)
    if defined_if is False:
        raise Undefined(function.fault)
    return function.value(*arguments), defined_if
