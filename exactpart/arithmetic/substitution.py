"""Put values in place of parameters, wherever they stand in a value or a condition.

A `Value` is a rational, or a quotient of polynomials in atoms. An atom is a parameter, or a
function applied to further values. So to substitute is to apply each atom's function again, to its
substituted arguments, and then to evaluate the two polynomials at the results.

A sum or product over an index is one such function, and it is evaluated by substituting for its
index. That is why `over` stands here: it and `at` call each other.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq

from ..errors import LimitError, UndecidedError
from .conditions import Condition, implies, map_values, nonnegative, zero
from .functions import apply, choose
from .indexed import EMPTY, Series, closed_form
from .indices import fresh_index
from .polynomials import replace_atoms
from .rings import Atom
from .values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    gamma_scale,
    generator,
    name_of,
    parameters_of,
    symbol,
)

Point: TypeAlias = Mapping[str, Value]  # values for some parameters, by name


def at(x: Value, point: Point) -> Value:
    """Give x with these values for some of its parameters, or raise `Undefined`.

    >>> at(1 / (symbol("a") + 1), {"a": fmpq(2)})
    1/3
    """
    if not isinstance(x, Symbolic) or x.parameters.isdisjoint(point):
        return x
    return replace_atoms(x, lambda atom: _atom_at(atom, point))


def condition_at(condition: Condition, point: Point) -> Condition:
    """Give the condition with these values for some of its parameters: a bool, if for all."""
    return map_values(condition, lambda x: at(x, point))


def holds_at(condition: Condition, point: Point) -> bool:
    """Say whether the condition is shown to be true at the point."""
    with suppress(UndecidedError, LimitError):
        return condition_at(condition, point) is True
    return False


def _atom_at(atom: Atom, point: Point) -> Value:
    if atom.parameters.isdisjoint(point):
        return generator(atom)
    if atom.kind == "parameter":
        return point[atom.name]
    if atom.kind == "if":
        condition, x, y = atom.arguments
        condition = condition_at(condition, point)
        if isinstance(condition, bool):
            return at(x if condition else y, point)
        return choose(condition, _branch_at(x, point), _branch_at(y, point))
    if atom.kind in EMPTY:  # a sum or a product over an index
        term, index, *ends = atom.arguments
        free = {name: x for name, x in point.items() if name in atom.parameters}
        incoming = parameters_of(*free.values())
        if (name := name_of(index)) in incoming:  # rename the index, or it would capture that
            free[name] = index = symbol(fresh_index(atom.parameters | incoming))
        return over(atom.kind, _branch_at(term, free), index, *(at(x, free) for x in ends))
    name, arguments = as_call(atom)
    return apply(name, *(at(x, point) for x in arguments))[0] / at(gamma_scale(atom), point)


def _branch_at(x: Value, point: Point) -> Value:
    """Substitute in a branch of `if`, or in the term of a sum that may be empty.

    If it comes out undefined, then it is not used wherever the whole is defined. So 0 will do.
    """
    try:
        return at(x, point)
    except Undefined:
        return ZERO


def as_call(atom: Atom) -> tuple[str, tuple[Value, ...]]:
    """Give the function, and the arguments, whose value this atom is, up to `gamma_scale`."""
    match atom.kind, atom.arguments:
        case "exp", (u,):
            return "exp", (u / atom.order,)
        case "root", (x,):
            return "^", (x, ONE / atom.order)
        case "rgamma", (x,):
            return "1/Gamma", (x + atom.order,)
    return atom.kind, atom.arguments


def over(kind: str, term: Value, index: Value, low: Value, high: Value) -> Value:
    """Give the "sum over" or the "prod over" index = low, ..., high, of a term in that index.

    If the number of terms is known, they are combined one by one. If not, the result is a closed
    form where there is one, and else an atom, whose parameters do not include the index.

    >>> i, m = symbol("#i"), symbol("m")
    >>> at(over("prod over", i * i + 1, i, ONE, m), {"m": 3 * ONE})
    100
    """
    name = name_of(index)
    if not parameters_of(low, high):
        return _series(kind, term, name).run(low, high)[0]
    if not parameters_of(high - low):
        return over(kind, at(term, {name: index + low}), index, ZERO, high - low)
    if (closed := closed_form(kind, term, index, low, high)) is not None:
        return choose(nonnegative(high - low + 1), closed, EMPTY[kind])
    atom = Atom.of(kind, term, index, low, high)
    return generator(replace(atom, parameters=atom.parameters - {name}))


@lru_cache(64)
def _series(kind: str, term: Value, index: str) -> Series:
    return Series(kind, lambda i: (at(term, {index: fmpq(i)}), True))


def at_every_index(condition: Condition, index: Value, low: Value, high: Value) -> Condition:
    """Say that a condition holds for each i from low to high: the count of its failures is 0."""
    if name_of(index) not in parameters_of(condition):
        return implies(nonnegative(high - low), condition)
    return zero(over("sum over", choose(condition, ZERO, ONE), index, low, high))


def rational_function(x: Value, *names: str) -> Callable[..., fmpq] | None:
    """Give x as a quick function of these variables, or None unless it is rational in them alone.

    >>> rational_function(symbol("k") / (symbol("n") + 1), "n", "k")(5, 2)
    1/3
    """
    if not isinstance(x, Symbolic):
        return lambda *point: x
    if any(atom.name not in names for atom in x.atoms):
        return None
    # The ring may have further atoms, which do not occur in x. Any value will do for those.
    places = [names.index(atom.name) if atom.name in names else 0 for atom in x.ring.atoms]
    above, below = x.numerator, x.denominator

    def value(*point: int) -> fmpq:
        ordered = [point[i] for i in places]
        return above(*ordered) if below.is_one() else above(*ordered) / below(*ordered)

    return value
