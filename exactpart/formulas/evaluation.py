"""The value of a formula at a state, with the condition on the parameters for it to be defined.

A state is n items in k blocks. A place is a state together with the size n_j and the position j of
the block in hand. The result at a place is a pair:

    a `Value`, which is exact and may hold parameters (or a `Condition`, for a comparison);
    a `Condition` on the parameters, `defined_if`. It is True or False if it has no parameter.

So a/a gives (1, a != 0): the value is simplified, but the pole is not forgotten. A call is defined
where all its arguments are and its own function is. The exceptions are `if`, `and` and `or`, where
a part need be defined only where it matters. A formula that is defined for no value of the
parameters raises `Undefined`.

Every part of a formula remembers its values by the state variables that it reads. So n_j^r is
computed once for each size, and log(3) once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Protocol, TypeAlias

from flint import fmpq

from ..arithmetic.box import Box
from ..arithmetic.conditions import (
    Condition,
    both,
    implies,
    integer,
    junction,
    negation,
    nonnegative,
    nonzero,
    positive,
    zero,
)
from ..arithmetic.enclosures import integer_part
from ..arithmetic.functions import apply, choose
from ..arithmetic.indexed import EMPTY, MAX_TERMS, NOT_WHOLE, Series
from ..arithmetic.sizes import allow_operands
from ..arithmetic.substitution import at_every_index, over
from ..arithmetic.values import ZERO, Symbolic, Undefined, Value, parameters_of, rational, symbol
from ..caching import cached
from ..combinatorics import Composition
from ..errors import FormulaError, UndecidedError
from .expression import (
    BINDERS,
    INDEXED,
    STATE,
    Call,
    Expression,
    Name,
    Number,
    Unknown,
    call,
    free_names,
    is_call,
    is_index,
    number,
    substitute,
)

#: A value, and where it is defined. A comparison has a `Condition` in place of the value, and a
#: `FactoredFormula` may have a `Product`: the formula's outermost function settles which.
Result: TypeAlias = tuple[Any, Condition]
#: The size or the position of the block in hand. It is a symbol in a proof, and None if not read.
Count: TypeAlias = int | Value | None
Place: TypeAlias = tuple["State", Count, Count]

_MAX_REMEMBERED = 50_000  # values of one part, which bounds the memory
_VARIABLES = ("n", "k", "n_j", "j")
_TESTS: dict[str, Callable[..., Condition]] = {
    "<": lambda x, y: positive(y - x),
    "<=": lambda x, y: nonnegative(y - x),
    "==": lambda x, y: zero(x - y),
    "!=": lambda x, y: nonzero(x - y),
    "integer": integer,
    "not": negation,
}


class State(Protocol):
    """What a formula can ask of the blocks. `n` and `k` are ints, or symbols in a proof."""

    @property
    def n(self) -> Any: ...
    @property
    def k(self) -> Any: ...
    def sum(self, term: Formula) -> Result: ...
    def prod(self, factor: Formula) -> Result: ...
    def count(self, size: Value, defined_if: Condition) -> Value: ...


class Blocks:
    """A concrete state, from its sizes or, for formulas without j, from their multiplicities."""

    def __init__(self, sizes: Composition | Mapping[int, int]) -> None:
        if isinstance(sizes, tuple):
            self.sizes = sizes
            self.n, self.k = sum(sizes), len(sizes)
        else:
            self.multiplicities = sizes
            self.n, self.k = sum(i * m for i, m in sizes.items()), sum(sizes.values())

    @cached_property
    def multiplicities(self) -> Mapping[int, int]:
        return Counter(self.sizes)

    @cached_property
    def sizes(self) -> Composition:
        return tuple(Counter(self.multiplicities).elements())

    def _terms(self, term: Formula) -> list[tuple[Result, int]]:
        """Evaluate a term for all the blocks: give each result, and the number of blocks that have
        it.
        """
        if "j" in term.reads:
            return [(term.at(self, size, j), 1) for j, size in enumerate(self.sizes, 1)]
        return [(term.at(self, size), m) for size, m in self.multiplicities.items()]

    def sum(self, term: Formula) -> Result:
        terms = self._terms(term)
        total, _ = apply("+", ZERO, *(x * m for (x, _), m in terms))
        return total, both(*(defined_if for (_, defined_if), _ in terms))

    def prod(self, factor: Formula) -> Result:
        terms = self._terms(factor)
        powers = (x if m == 1 else factor.apply("^", x, fmpq(m))[0] for (x, _), m in terms)
        return factor.apply("*", *powers)[0], both(*(defined_if for (_, defined_if), _ in terms))

    def count(self, size: Value, defined_if: Condition) -> Value:
        """Count the blocks of this size, which may hold a parameter."""
        counts = (choose(zero(size - i), fmpq(m), ZERO) for i, m in self.multiplicities.items())
        return sum(counts, ZERO)


NO_BLOCKS = Blocks(())


class Formula:
    """An expression, ready to be evaluated at many states.

    `reads` holds those of n, k, n_j and j that are free in it. `reads_blocks` says whether it also
    looks at all the blocks, through sum, prod or count. `function` and `arguments` are its
    outermost operation. `terms` is the most terms that a sum over an index may have.

    >>> from .expression import call
    >>> Formula(call("sum", call("^", Name("n_j"), 2))).at(Blocks((2, 1)))
    (5, True)
    """

    def __init__(self, expression: Expression, terms: int = MAX_TERMS) -> None:
        self.expression = expression
        self._most_terms = terms
        self.reads = free_names(expression) & STATE
        self.function, arguments = _operation(expression)
        self.arguments: list[Formula] = [
            self._type_of_argument(i)(x, terms) for i, x in enumerate(arguments)
        ]
        over_blocks = self.function in (*BINDERS, "count")
        self.reads_blocks: bool = over_blocks or any(x.reads_blocks for x in self.arguments)
        self._slots = [i for i, name in enumerate(_VARIABLES) if name in self.reads]
        self._remembered: dict[tuple[Count, ...], Result] = {}
        # The variables do not determine a part that reads the blocks, so it remembers nothing.
        self._remembers = not self.reads_blocks
        if self._remembers and self.function not in INDEXED:
            # An argument that reads the same variables is asked only once for each of their values.
            for argument in self.arguments:
                argument._remembers = argument.reads != self.reads

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.expression,)

    # Its arithmetic, which `FactoredFormula` replaces.

    def _type_of_argument(self, position: int) -> type[Formula]:
        return Formula

    def apply(self, function: str, *arguments: Any) -> Result:
        return apply(function, *arguments)

    def _choose(self, condition: Condition, x: Value, y: Value) -> object:
        return choose(condition, x, y)

    # Its value.

    def at(self, state: State = NO_BLOCKS, size: Count = None, position: Count = None) -> Result:
        """Evaluate for the block of this size and position. Raise `Undefined` if it never is."""
        if not self._remembers:
            return self._evaluate((state, size, position))
        variables = state.n, state.k, size, position
        key = tuple([variables[i] for i in self._slots])
        result = self._remembered.get(key)
        if result is None:
            if len(self._remembered) >= _MAX_REMEMBERED:
                self._remembered.clear()
            result = self._remembered[key] = self._evaluate((state, size, position))
        return result

    def _evaluate(self, place: Place) -> Result:
        expression, function = self.expression, self.function
        state, size, position = place
        if isinstance(expression, Number):
            return rational(expression.value), True
        if isinstance(expression, Name):
            if not self._slots:
                return symbol(expression.name), True
            value: Any = (state.n, state.k, size, position)[self._slots[0]]
            return value if isinstance(value, Symbolic) else fmpq(value), True
        # These functions choose where their arguments are evaluated.
        if function in BINDERS:
            return (state.sum if function == "sum" else state.prod)(self.arguments[0])
        if function in INDEXED:
            return self._over_index(place)
        if function == "if":
            return self._branch(place)
        if function in ("and", "or"):
            return self._join(place)
        # The others need all their arguments, at this place.
        values = []
        conditions: list[Condition] = []
        bits = 0  # held by a long list of rationals, which is refused before it fills the memory
        for argument in self.arguments:
            value, defined_if = argument.at(state, size, position)
            values.append(value)
            if len(values) > 2 and isinstance(value, fmpq):
                bits += value.height_bits()
                allow_operands(bits)
            if defined_if is not True:
                conditions.append(defined_if)
        defined_if = True
        if isinstance(expression, Unknown):
            if any(map(is_index, parameters_of(*values))):
                raise UndecidedError(f"{function} is summed over an index that has no last value.")
            value = symbol(name_of_call(function, values))
        elif function in _TESTS:
            value = _TESTS[function](*values)
        elif function == "count":
            value = state.count(values[0], both(*conditions))
        else:
            value, defined_if = self.apply(function, *values)
        return value, both(*conditions, defined_if) if conditions else defined_if

    def provided(self, guard: Condition, *place: Any) -> Result:
        """Evaluate a part that matters only where `guard` holds. `place` is as for `at`.

        Elsewhere it counts as defined. If it has no value, or never matters, then 0 stands in.
        """
        if guard is False:
            return ZERO, True
        try:
            value, defined_if = self.at(*place)
        except Undefined:
            if guard is True:
                raise
            value, defined_if = ZERO, False
        return value, implies(guard, defined_if)

    def _branch(self, place: Place) -> Result:
        """Evaluate if(test, first, second)."""
        test, first, second = self.arguments
        condition, defined_if = test.at(*place)
        x, x_defined_if = first.provided(condition, *place)
        y, y_defined_if = second.provided(negation(condition), *place)
        return self._choose(condition, x, y), both(defined_if, x_defined_if, y_defined_if)

    def _over_index(self, place: Place) -> Result:
        """Evaluate the sum or the product of a term, for the index i from `low` to `high`."""
        (i, _), (low, has_low), (high, has_high) = (x.at(*place) for x in self.arguments[1:])
        between = self._between_symbols if parameters_of(low, high) else self._between_numbers
        value, defined_if = between(i, low, high, place)
        return value, both(has_low, has_high, defined_if)

    def _between_numbers(self, i: Value, low: Value, high: Value, place: Place) -> Result:
        """Take the terms one by one. There are at most 2^share of them."""
        term = self.arguments[0]
        share = max(int(integer_part(high - low)), 0).bit_length()
        if term.reads or term.reads_blocks:
            series = Series(self.function, lambda m: self._term(m, share).at(*place))
        else:
            series = self._fixed_series(share)
        return series.run(low, high, self._most_terms)

    def _between_symbols(self, i: Value, low: Value, high: Value, place: Place) -> Result:
        """Keep i as a symbol. The ends must be whole, and the term defined at each i between."""
        try:
            term, has_term = self.arguments[0].at(*place)
        except Undefined:
            term, has_term = EMPTY[self.function], False
        if not parameters_of(low):
            has_term = Box(nonnegative(i - low)).simplify(has_term)
        defined_if = both(integer(low), integer(high), at_every_index(has_term, i, low, high))
        if defined_if is False:
            raise Undefined(NOT_WHOLE)
        return over(self.function, term, i, low, high), defined_if

    @cached
    def _fixed_series(self, share: int) -> Series:
        """A term that reads no state has one series, which serves at every place."""
        return Series(self.function, lambda m: self._term(m, share).at())

    @cached_property
    def _term(self) -> Callable[[int, int], Formula]:
        """The term with a number in place of the index.

        Each of 2^share terms has its share of the limit on terms, for any sum inside it.
        """
        term = self.arguments[0].expression
        (name,) = free_names(self.arguments[1].expression)

        @lru_cache(1000)
        def with_index(i: int, share: int) -> Formula:
            written = substitute(term, {name: number(i)})
            return Formula(written, terms=self._most_terms >> share)

        return with_index

    def _join(self, place: Place) -> Result:
        """Read `and` and `or` from the left, as in `k > 1 and 1/(k - 1) < a`."""
        is_and = self.function == "and"
        result: Condition = is_and
        defined_if: Condition = True
        for argument in self.arguments:
            part, part_defined_if = argument.provided(
                result if is_and else negation(result), *place
            )
            defined_if = both(defined_if, part_defined_if)
            holds = False if part is ZERO else part  # 0 stands in for a part that has no value
            result = junction(self.function, (result, holds))
        return result, defined_if


def name_of_call(function: str, arguments: list[Value]) -> str:
    """Name the parameter that stands for one value of an unknown function, as in f(3)."""
    return f"{function}({', '.join(map(str, arguments))})"


def _operation(x: Expression) -> tuple[str, tuple[Expression, ...]]:
    """Give the outermost function of x, and its arguments. A number or a name has none.

    Dividing by Gamma or a factorial at a pole gives 0, as m!/(m - k)! does for k > m. So such a
    quotient is taken as a product with the function 1/Γ, which has no poles.
    """
    match x:
        case Number() | Name():
            return "", ()
        case Call("/", (above, below)):
            reciprocals, rest = reciprocal_gammas(below)
            if reciprocals:
                return "*", (call("/", above, call("*", *rest)) if rest else above, *reciprocals)
    return x.function, x.arguments


def reciprocal_gammas(divisor: Expression) -> tuple[list[Expression], list[Expression]]:
    """Split a divisor into the reciprocals of its Γ(x), x! and their powers, and the rest."""
    match divisor:
        case Call("Gamma" | "factorial", arguments):
            return [Call(f"1/{divisor.function}", arguments)], []
        case Call("*", factors):
            gammas, rest = zip(*map(reciprocal_gammas, factors))
            return [*chain(*gammas)], [*chain(*rest)]
        case Call("^", (base, Number(m) as exponent)) if m > 0 and m.denominator == 1:
            above, below = reciprocal_gammas(base)
            return [call("^", x, exponent) for x in above], [call("^", x, exponent) for x in below]
    return [], [divisor]


def require_small_constants(expression: Expression) -> None:
    """Evaluate each part that reads no state, so that 9^9^9^9 is refused as it is read."""
    constants_in(Formula(expression))


def constants_in(formula: Formula) -> list[Value | Condition]:
    """Give the values of the largest parts that read no state, as far as they have one."""
    if formula.reads or formula.reads_blocks or any(map(is_index, free_names(formula.expression))):
        return [x for argument in formula.arguments for x in constants_in(argument)]
    try:
        return [formula.at()[0]]
    except (Undefined, UndecidedError):
        return []


def value_of(expression: Expression, name: str = "The formula") -> Value:
    """Evaluate a formula that reads no state. Its parameters stay symbols.

    `name` is what a message calls the formula if it has no value.
    """
    if isinstance(expression, Number):
        return rational(expression.value)
    try:
        return Formula(expression).at()[0]
    except Undefined as fault:
        raise FormulaError(f"{name} has no value: it holds {fault.step}.") from None


def condition_of(expression: Expression) -> Condition:
    """Evaluate a range. A comparison is false where one of its sides is undefined."""
    if is_call(expression, "and", "or"):
        return junction(expression.function, list(map(condition_of, expression.arguments)))
    try:
        condition, defined_if = Formula(expression).at()
    except Undefined:
        return False
    return both(defined_if, condition)
