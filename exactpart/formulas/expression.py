"""A formula as a tree, exactly as it was read: nothing is cancelled, so no pole is forgotten.

The state is `n` items in `k` blocks, and the block in hand has size `n_j` and position `j`.
Any other `Name` is a parameter, or an index if it starts with #. A `Call` applies one of these:

    arithmetic    + * (two or more arguments)   / ^ (two)   neg (one); a - b is +(a, neg(b))
    constants     pi e (none)
    functions     sqrt exp log Gamma factorial abs floor ceil (one)   binomial rf ff (two)
                  min max (two or more)   if (a condition and two values)
    over blocks   sum prod (one, in which n_j and j are bound)   count (one)
    over an index "sum over" "prod over" (a term, its index, and the index's first and last value)
    conditions    < <= == != (two)   integer not (one)   and or (any number)
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from ..arithmetic.substitution import fresh_index

BLOCK = frozenset({"n_j", "j"})
STATE = BLOCK | {"n", "k"}
BINDERS = frozenset({"sum", "prod"})
INDEXED = frozenset({"sum over", "prod over"})


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction
    #: The decimal that it was given as, if any, for titles.
    typed: str = field(default="", compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Float(Number):
    """A float that is no short decimal, at its binary value. `substitute` knows it by `name`."""

    error: float = 1e-14  # the relative error that a few roundings may have left in it

    @property
    def name(self) -> str:
        return repr(float(self.value))


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Unknown:
    """A positive function that `solve` is to find, as in f(n_j)."""

    function: str
    arguments: tuple[Expression, ...]


Expression: TypeAlias = Number | Name | Call | Unknown

EVERYWHERE = Call("and")


def call(function: str, *arguments: Expression | int) -> Call:
    """Build a call, taking an int for that number."""
    return Call(
        function, tuple(Number(Fraction(x)) if isinstance(x, int) else x for x in arguments)
    )


def joined(function: str, conditions: Iterable[Expression]) -> Expression:
    """Join conditions by `and` or by `or`, in one flat list."""
    flat = [
        part
        for x in conditions
        for part in (x.arguments if isinstance(x, Call) and x.function == function else [x])
    ]
    return flat[0] if len(flat) == 1 else Call(function, tuple(flat))


def all_of(*conditions: Expression) -> Expression:
    """Join ranges, with no condition twice."""
    return joined("and", dict.fromkeys(conjuncts(joined("and", conditions))))


def conjuncts(condition: Expression) -> tuple[Expression, ...]:
    match condition:
        case Call("and", arguments):
            return arguments
    return (condition,)


def factors_of(x: Expression) -> list[Expression]:
    """List the factors of a product or a quotient, with 1/y for each factor y below the line."""
    match x:
        case Call("*", factors):
            return [y for factor in factors for y in factors_of(factor)]
        case Call("neg", (y,)):
            return [Number(Fraction(-1)), *factors_of(y)]
        case Call("/", (above, below)):
            divisors = (
                below.arguments if isinstance(below, Call) and below.function == "*" else [below]
            )
            kept = [y for y in factors_of(above) if y != Number(Fraction(1))]
            return [*kept, *(call("/", 1, y) for y in divisors)]
    return [x]


def product_of(factors: Sequence[Expression]) -> Expression:
    return call("*", *factors) if len(factors) > 1 else next(iter(factors), Number(Fraction(1)))


def parts(expression: Expression) -> Iterator[Expression]:
    """List the expression and everything inside it, in the order of reading."""
    yield expression
    if isinstance(expression, Call | Unknown):
        for argument in expression.arguments:
            yield from parts(argument)


def free_names(expression: Expression) -> frozenset[str]:
    """Give the names that no `sum` or `prod` binds."""
    if isinstance(expression, Number):
        return frozenset()
    if isinstance(expression, Name):
        return frozenset({expression.name})
    names = frozenset[str]().union(*map(free_names, expression.arguments))
    return names - _bound_by(expression)


def _bound_by(x: Call | Unknown) -> frozenset[str]:
    """An index is never in its own ends, so it may be taken as bound in all four arguments."""
    if isinstance(x, Call) and x.function in INDEXED:
        return free_names(x.arguments[1])
    return BLOCK if x.function in BINDERS else frozenset()


def is_index(name: str) -> bool:
    return name.startswith("#")


def parameters(*expressions: Expression) -> tuple[str, ...]:
    """Give the parameters' names, in the order of reading."""
    names = (x.name for whole in expressions for x in parts(whole) if isinstance(x, Name))
    return tuple(name for name in dict.fromkeys(names) if name not in STATE and not is_index(name))


def substitute(expression: Expression, values: Mapping[str, Expression]) -> Expression:
    """Replace free names, all at once. An index gives up its name to one that comes in under it.

    A sum over the blocks does not: a formula in n_j is put inside one in order to be bound there.
    """
    if isinstance(expression, Name | Float):
        return values.get(expression.name, expression)
    if isinstance(expression, Number):
        return expression
    if bound := _bound_by(expression):
        values = {name: value for name, value in values.items() if name not in bound}
    if isinstance(expression, Call) and expression.function in INDEXED:
        (index,), own = bound, free_names(expression)
        incoming = {y for name in own & values.keys() for y in free_names(values[name])}
        if index in incoming:
            values = {**values, index: Name(fresh_index(own | incoming))}
    inside = [substitute(x, values) for x in expression.arguments]
    return type(expression)(expression.function, tuple(inside))
