"""Conditions on parameters: signs and integrality of values, joined by `and` and `or`.

A condition without parameters is decided as it is built, so it is just True or False. A relation
is false where its value is undefined, and so is its negation. A condition with parameters is
neither true nor false, so `if` and `not` refuse it: ask `is True`, or ask a `Region`.

>>> from .values import symbol
>>> a = symbol("a")
>>> both(positive(a), positive(a - a + 1))
(a) > 0
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn, TypeAlias

from .enclosures import integer_part, sign
from .rings import Atom, HasAtoms, atoms_of
from .values import Symbolic, Value, numerator_and_denominator, parameters_of

SIGNS = {">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}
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
    if isinstance(x, Symbolic) and x.parameters:
        return Relation(kind, x)
    if kind in SIGNS:
        return sign(x) in SIGNS[kind]
    return (sign(x - integer_part(x)) == 0) == (kind == "integer")


def positive(x: Value) -> Condition:
    return relation(">", x)


def nonnegative(x: Value) -> Condition:
    return relation(">=", x)


def zero(x: Value) -> Condition:
    return relation("==", x)


def nonzero(x: Value) -> Condition:
    return relation("!=", x)


def integer(x: Value) -> Condition:
    return relation("integer", x)


def junction(kind: str, conditions: Iterable[Condition]) -> Condition:
    """Join conditions, reading no further than the first that settles the matter."""
    neutral = kind == "and"
    parts: dict[Relation | Junction, None] = {}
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

    def or_at_a_pole(part: Relation) -> Condition:
        if part.value.is_polynomial:
            return part
        return either(part, zero(numerator_and_denominator(part.value)[1]))

    return rewrite(negation(condition), or_at_a_pole)


def implies(premise: Condition, conclusion: Condition) -> Condition:
    return either(failure(premise), conclusion)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """Give the conditions whose `and` this is."""
    if isinstance(condition, Junction) and condition.kind == "and":
        return condition.parts
    return () if condition is True else (condition,)


def relations(condition: Condition) -> Iterator[Relation]:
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
