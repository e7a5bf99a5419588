"""A formula as a tree, exactly as it was read: nothing is cancelled, so no pole is forgotten.

The state is `n` items in `k` blocks, and the block in hand has size `n_j` and position `j`.
Any other `Name` is a parameter, or an index if it starts with #. A `Call` applies one of these:

    arithmetic    + * (two or more arguments)   / ^ (two)   neg (one); a - b is +(a, neg(b))
    constants     pi e (none)
    functions     sqrt exp log Gamma factorial abs floor ceil (one)   binomial rf ff (two)
                  bell (one)   stirling2 (two)   min max (two or more)
                  if (a condition and two values)
    over blocks   sum prod (one, in which n_j and j are bound)   count (one)
    over an index "sum over" "prod over" (a term, its index, and the index's first and last value)
    conditions    < <= == != (two)   integer not (one)   and or (any number)
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias, TypeGuard

from ..arithmetic.indices import fresh_index

#: The names that describe the block in hand.
BLOCK = frozenset({"n_j", "j"})
#: The names that are no parameters.
STATE = BLOCK | {"n", "k"}
#: The functions that run over the blocks, and so bind the names in BLOCK.
BINDERS = frozenset({"sum", "prod"})
#: The functions that run over an index of their own.
INDEXED = frozenset({"sum over", "prod over"})


@dataclass(frozen=True, slots=True)
class Number:
    """An exact rational."""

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
    """One of n, k, n_j and j, or a parameter, or an index."""

    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """One of the language's functions, applied to arguments."""

    function: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Unknown:
    """A positive function that `solve` is to find, as in f(n_j)."""

    function: str
    arguments: tuple[Expression, ...]

    @property
    def key(self) -> str:
        """The name by which `substitute` knows the function: f/2 is f with two arguments."""
        return f"{self.function}/{len(self.arguments)}"


Expression: TypeAlias = Number | Name | Call | Unknown

#: The range that asks nothing of the parameters: a conjunction of no conditions.
EVERYWHERE = Call("and")


def number(value: int | Fraction) -> Number:
    """Give a rational as a formula."""
    return Number(Fraction(value))


def call(function: str, *arguments: Expression | int) -> Call:
    """Build a call, taking an int for that number."""
    return Call(function, tuple(number(x) if isinstance(x, int) else x for x in arguments))


def is_call(x: object, *functions: str) -> TypeGuard[Call]:
    """Say whether the outermost operation of x is one of these functions."""
    return isinstance(x, Call) and x.function in functions


def calls(x: Expression, *functions: str) -> bool:
    """Say whether one of these functions is applied anywhere in x.

    >>> calls(call("+", 1, call("log", 2)), "exp", "log")
    True
    """
    return any(is_call(part, *functions) for part in parts(x))


def uses(x: Expression, name: str) -> bool:
    """Say whether the name occurs anywhere in x, even where a sum or a product binds it."""
    return Name(name) in parts(x)


def operands(x: Expression, function: str) -> tuple[Expression, ...]:
    """Take x as a sum, a product, an `and` or an `or`, and give what it joins: perhaps only x.

    >>> len(operands(call("+", 1, 2), "+")), len(operands(call("+", 1, 2), "*"))
    (2, 1)
    """
    return x.arguments if is_call(x, function) else (x,)


def joined(function: str, pieces: Iterable[Expression]) -> Expression:
    """Join pieces by `and`, `or`, `+` or `*`, in one flat list. One piece stands for itself."""
    flat = tuple(y for x in pieces for y in operands(x, function))
    return flat[0] if len(flat) == 1 else Call(function, flat)


def all_of(*conditions: Expression) -> Expression:
    """Join ranges, with no condition twice."""
    return joined("and", dict.fromkeys(conjuncts(joined("and", conditions))))


def conjuncts(condition: Expression) -> tuple[Expression, ...]:
    """Give the conditions that `and` joins."""
    return operands(condition, "and")


def factors_of(x: Expression) -> list[Expression]:
    """List the factors of a product or a quotient, with 1/y for each factor y below the line."""
    match x:
        case Call("*", factors):
            return [y for factor in factors for y in factors_of(factor)]
        case Call("neg", (y,)):
            return [number(-1), *factors_of(y)]
        case Call("/", (above, below)):
            kept = [y for y in factors_of(above) if y != number(1)]
            return [*kept, *(call("/", 1, y) for y in operands(below, "*"))]
    return [x]


def product_of(factors: Sequence[Expression]) -> Expression:
    """Multiply factors as they are. The product of one is that factor, and of none it is 1."""
    return call("*", *factors) if len(factors) > 1 else next(iter(factors), number(1))


def term_of(coefficient: Fraction, powers: Sequence[tuple[Expression, int]]) -> Expression:
    """Write coefficient · ∏ x^e as one does by hand, for the pairs (x, e) in `powers`.

    The sign comes first. Then there is at most one line, and the powers with e < 0 are below it.
    A number leads each side. No factor 1 and no exponent 1 is written.

    >>> from .printing import plain
    >>> plain(term_of(Fraction(-3, 2), [(Name("a"), -1), (Name("b"), 2)]))
    '-3*b^2/(2*a)'
    """

    def side(lead: int, sign: int) -> list[Expression]:
        factors = [x if e == sign else call("^", x, abs(e)) for x, e in powers if e * sign > 0]
        return factors if lead == 1 else [number(lead), *factors]

    size = product_of(side(abs(coefficient.numerator), 1))
    if below := side(coefficient.denominator, -1):
        size = call("/", size, product_of(below))
    return call("neg", size) if coefficient < 0 else size


def parts(expression: Expression) -> Iterator[Expression]:
    """List the expression and everything inside it, in the order of reading."""
    yield expression
    if isinstance(expression, Call | Unknown):
        for inside in expression.arguments:
            yield from parts(inside)


def unknowns_in(*expressions: Expression) -> list[Unknown]:
    """List the calls of unknown functions, in the order of reading."""
    return [x for whole in expressions for x in parts(whole) if isinstance(x, Unknown)]


def argument(position: int) -> Name:
    """Give the name that stands for a function's argument in its definition, counting from 0."""
    return Name(f"#{position}")


def free_names(expression: Expression) -> frozenset[str]:
    """Give the names that no sum or product binds: those of sum(n_j^r)/n are r and n."""
    if isinstance(expression, Number):
        return frozenset()
    if isinstance(expression, Name):
        return frozenset({expression.name})
    names = frozenset[str]().union(*map(free_names, expression.arguments))
    return names - _bound_by(expression)


def _bound_by(x: Call | Unknown) -> frozenset[str]:
    """Give the names that x binds, if it is a sum or a product.

    An index never occurs in its own ends, so it may be taken as bound in all four arguments.
    """
    if x.function in INDEXED:
        return free_names(x.arguments[1])
    return BLOCK if x.function in BINDERS else frozenset()


def is_index(name: str) -> bool:
    """Say whether the name is an index's. No text can spell one, so it is no parameter's."""
    return name.startswith("#")


def parameters(*expressions: Expression) -> tuple[str, ...]:
    """Give the parameters' names, in the order of reading."""
    names = (x.name for whole in expressions for x in parts(whole) if isinstance(x, Name))
    return tuple(name for name in dict.fromkeys(names) if name not in STATE and not is_index(name))


def substitute(expression: Expression, values: Mapping[str, Expression]) -> Expression:
    """Replace free names by formulas, all at once.

    If a formula that is put in holds the index of a sum round it, then that sum gets a new index,
    so that the name is not captured. A sum over the blocks does capture: a formula in n_j is put
    inside one in order to be bound there.

    An unknown function is replaced if `values` has its `key`, with a definition in its `argument`s.
    """
    if isinstance(expression, Name | Float):
        return values.get(expression.name, expression)
    if isinstance(expression, Number):
        return expression
    if bound := _bound_by(expression):
        values = {name: value for name, value in values.items() if name not in bound}
    if expression.function in INDEXED:
        (index,) = bound
        own = free_names(expression)
        incoming = {y for name in own & values.keys() for y in free_names(values[name])}
        if index in incoming:
            values = {**values, index: Name(fresh_index(own | incoming))}
    inside = [substitute(x, values) for x in expression.arguments]
    if isinstance(expression, Unknown) and expression.key in values:
        given = {argument(i).name: x for i, x in enumerate(inside)}
        return substitute(values[expression.key], given)
    return type(expression)(expression.function, tuple(inside))
