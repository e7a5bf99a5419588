"""Conditions on parameters: signs and integrality of values, joined by `and` and `or`.

A `Condition` is a bool, a `Relation` such as "a - 1 > 0", or a `Junction` of conditions. One
without parameters is decided as it is built, so it is just True or False. One with parameters is
neither true nor false, so `if` and `not` refuse it: ask `is True`, or ask a `Region`.

A relation is false where its value is undefined, and so is its negation: neither 1/a > 0 nor
1/a <= 0 holds at a = 0. `failure` is the complement that takes in such poles.

>>> from .values import symbol
>>> a = symbol("a")
>>> both(positive(a), positive(a - a + 1))
(a) > 0
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NoReturn, TypeAlias

from .enclosures import integer_part, sign
from .rings import Atom, HasAtoms, atoms_of
from .values import (
    Symbolic,
    Undefined,
    Value,
    has_parameters,
    is_polynomial,
    numerator_and_denominator,
    parameters_of,
)

SIGNS = {">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}  # that each relation allows
# The kinds of atom that have a value at all real arguments.
_TOTAL = ("parameter", "exp", "rgamma", "floor", "abs", "min", "max", "if")
_OPPOSITES = {"==": "!=", "!=": "==", "integer": "fractional", "fractional": "integer"}


class _Open(HasAtoms):
    """A condition that holds for some values of its parameters, it may be, and not for others."""

    def __bool__(self) -> NoReturn:
        raise TypeError(f"The condition {self} has parameters, so it is no truth value.")


@dataclass(frozen=True)
class Relation(_Open):
    """`value` has one of the SIGNS of `kind`, or is "integer" or "fractional"."""

    kind: str
    value: Symbolic

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return self.value.atoms

    def __repr__(self) -> str:
        return f"{self.value} {self.kind}" + (" 0" if self.kind in SIGNS else "")


@dataclass(frozen=True)
class Junction(_Open):
    """All of `parts` hold if `kind` is "and", and at least one if it is "or"."""

    kind: str
    parts: tuple[Relation | Junction, ...]

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return atoms_of(*self.parts)

    def __repr__(self) -> str:
        return "(" + f" {self.kind} ".join(map(repr, self.parts)) + ")"


Condition: TypeAlias = bool | Relation | Junction


def relation(kind: str, x: Value) -> Condition:
    """State that x > 0, x >= 0, x == 0 or x != 0, or that x is "integer" or "fractional"."""
    if has_parameters(x):
        return Relation(kind, x)
    if kind in SIGNS:
        return sign(x) in SIGNS[kind]
    return (sign(x - integer_part(x)) == 0) == (kind == "integer")


positive = partial(relation, ">")
nonnegative = partial(relation, ">=")
zero = partial(relation, "==")
nonzero = partial(relation, "!=")
integer = partial(relation, "integer")


def junction(kind: str, conditions: Iterable[Condition]) -> Condition:
    """Join conditions, reading no further than the first that settles the matter."""
    neutral = kind == "and"  # the truth value that changes nothing: the other one settles it
    parts: dict[Relation | Junction, None] = {}  # a set that keeps its order
    for condition in conditions:
        if isinstance(condition, bool):
            if condition is not neutral:
                return condition
        elif isinstance(condition, Junction) and condition.kind == kind:
            parts.update(dict.fromkeys(condition.parts))
        else:
            parts[condition] = None
    return Junction(kind, tuple(parts)) if len(parts) > 1 else next(iter(parts), neutral)


def both(*conditions: Condition) -> Condition:
    return junction("and", conditions)


def either(*conditions: Condition) -> Condition:
    return junction("or", conditions)


def negation(condition: Condition) -> Condition:
    """Give the opposite condition. Where a value is undefined, neither of the two holds."""
    if isinstance(condition, bool):
        return not condition
    if isinstance(condition, Junction):
        return junction("or" if condition.kind == "and" else "and", map(negation, condition.parts))
    if condition.kind in _OPPOSITES:
        return Relation(_OPPOSITES[condition.kind], condition.value)
    return Relation(">=" if condition.kind == ">" else ">", -condition.value)


def is_total(x: Value | Condition) -> bool:
    """Say whether a value or a condition is defined at every real value of its parameters.

    A hypothesis must be, or it would be false where it is undefined, and hide those points.
    """
    if isinstance(x, Relation | Junction):
        return all(is_total(part.value) for part in relations(x))
    if not isinstance(x, Symbolic) or not x.parameters:
        return True
    return not parameters_of(numerator_and_denominator(x)[1]) and has_total_atoms(x)


def has_total_atoms(x: Value | Condition) -> bool:
    """Say whether it is defined everywhere but at the zeros of its denominators."""
    varying = (atom for atom in atoms_of(x) if atom.parameters)
    return all(atom.kind in _TOTAL and all(map(is_total, atom.arguments)) for atom in varying)


def failure(condition: Condition) -> Condition:
    """Say where a condition does not hold: where its negation does, or at a pole."""

    return rewrite(negation(condition), lambda part: either(part, at_a_pole(part.value)))


def at_a_pole(x: Value) -> Condition:
    """State that the denominator of x is 0."""
    return not is_polynomial(x) and zero(numerator_and_denominator(x)[1])


def implies(premise: Condition, conclusion: Condition) -> Condition:
    """State that the conclusion holds wherever the premise does."""
    return either(failure(premise), conclusion)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """Give the conditions whose `and` this is."""
    if isinstance(condition, Junction) and condition.kind == "and":
        return condition.parts
    return () if condition is True else (condition,)


def relations(condition: Condition) -> Iterator[Relation]:
    """List the relations of which a condition is made."""
    if isinstance(condition, Relation):
        yield condition
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from relations(part)


def rewrite(condition: Condition, rule: Callable[[Relation], Condition]) -> Condition:
    """Replace each relation by what `rule` makes of it."""
    if isinstance(condition, Junction):
        return junction(condition.kind, (rewrite(part, rule) for part in condition.parts))
    return condition if isinstance(condition, bool) else rule(condition)


def map_values(condition: Condition, change: Callable[[Value], Value]) -> Condition:
    """Change the value in each relation. One whose value becomes undefined is false."""

    def changed(part: Relation) -> Condition:
        try:
            value = change(part.value)
        except Undefined:
            return False
        return part if value is part.value else relation(part.kind, value)

    return rewrite(condition, changed)
