"""The value of a formula at a state, with the condition on the parameters for it to be defined.

Every part of a formula remembers its values by the state variables that it reads. So n_j^r is
computed once for each size, and log(3) once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Protocol, TypeAlias

from flint import fmpq

from ..arithmetic.box import Box
from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    implies,
    integer,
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
    is_index,
    substitute,
)

Result: TypeAlias = tuple[Any, Condition]  # a value or a condition, and where it is defined

_MAX_REMEMBERED = 50_000
_VARIABLES = ("n", "k", "n_j", "j")
_TESTS: dict[str, Any] = {
    "<": lambda x, y: positive(y - x),
    "<=": lambda x, y: nonnegative(y - x),
    "==": lambda x, y: zero(x - y),
    "!=": lambda x, y: nonzero(x - y),
    "integer": integer,
    "not": negation,
}


class State(Protocol):
    """What a formula can ask of the blocks. `n` and `k` are ints, or symbols in a proof."""

    n: Any
    k: Any

    def sum(self, term: Formula) -> Result: ...
    def prod(self, factor: Formula) -> Result: ...
    def count(self, size: Value, defined_if: Condition) -> Value: ...


class Blocks:
    """A concrete state, from its sizes or, for formulas without j, from their multiplicities."""

    def __init__(self, sizes: Composition | Mapping[int, int]) -> None:
        if isinstance(sizes, tuple):
            self.sizes, self.n, self.k = sizes, sum(sizes), len(sizes)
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
        counts = (choose(zero(size - i), fmpq(m), ZERO) for i, m in self.multiplicities.items())
        return sum(counts, ZERO)


NO_BLOCKS = Blocks(())


class Formula:
    """An expression, ready to be evaluated at many states.

    >>> from .expression import call
    >>> Formula(call("sum", call("^", Name("n_j"), 2))).at(Blocks((2, 1)))
    (5, True)
    """

    def __init__(
        self, expression: Expression, outer: frozenset[str] | None = None, terms: int = MAX_TERMS
    ) -> None:
        self.expression, self._most_terms = expression, terms
        self.reads = free_names(expression) & STATE
        self.function = getattr(expression, "function", "")
        arguments = getattr(expression, "arguments", ())
        if isinstance(expression, Call) and self.function == "/":
            self.function, arguments = _division(*arguments)
        inner = None if self.function in BINDERS | INDEXED else self.reads
        self.arguments: list[Formula] = [
            self._type_of_argument(i)(x, inner, terms) for i, x in enumerate(arguments)
        ]
        over_blocks = isinstance(expression, Call) and self.function in (*BINDERS, "count")
        self.reads_blocks: bool = over_blocks or any(x.reads_blocks for x in self.arguments)
        self._slots = [i for i, name in enumerate(_VARIABLES) if name in self.reads]
        self._remembered: dict[tuple[Value, ...], Result] = {}
        self._remembers = not self.reads_blocks and self.reads != outer
        if self.reads_blocks:
            for argument in self.arguments:
                argument._remembers = not argument.reads_blocks

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.expression,)

    # Its arithmetic, which `FactoredFormula` replaces.

    def _type_of_argument(self, position: int) -> type[Formula]:
        return Formula

    def apply(self, function: str, *arguments: Any) -> Result:
        return apply(function, *arguments)

    def _choose(self, condition: Condition, x: Any, y: Any) -> Any:
        return choose(condition, x, y)

    # Its value.

    def at(self, state: State = NO_BLOCKS, size: Any = None, position: Any = None) -> Result:
        """Evaluate for the block of this size and position. Raise `Undefined` if it never is."""
        if not self._remembers:
            return self._evaluate(state, size, position)
        variables = state.n, state.k, size, position
        key = tuple([variables[i] for i in self._slots])
        result = self._remembered.get(key)
        if result is None:
            if len(self._remembered) >= _MAX_REMEMBERED:
                self._remembered.clear()
            result = self._remembered[key] = self._evaluate(state, size, position)
        return result

    def _evaluate(self, state: State, size: Value, position: Value) -> Result:
        expression, function = self.expression, self.function
        if isinstance(expression, Number):
            return rational(expression.value), True
        if isinstance(expression, Name):
            if not self._slots:
                return symbol(expression.name), True
            value = (state.n, state.k, size, position)[self._slots[0]]
            return value if isinstance(value, Symbolic) else fmpq(value), True
        if isinstance(expression, Call):
            if function in BINDERS:
                return (state.sum if function == "sum" else state.prod)(self.arguments[0])
            if function in INDEXED:
                return self._over_index(state, size, position)
            if function == "if":
                return self._branch(state, size, position)
            if function in ("and", "or"):
                return self._join(state, size, position)
        values, defined_if, held = [], list[Condition](), 0
        for argument in self.arguments:
            value, defined = argument.at(state, size, position)
            values.append(value)
            if len(values) > 2 and isinstance(value, fmpq):
                allow_operands(held := held + value.height_bits())
            if defined is not True:
                defined_if.append(defined)
        defined = True
        if isinstance(expression, Unknown):
            if any(map(is_index, parameters_of(*values))):
                raise UndecidedError(f"{function} is summed over an index that has no last value.")
            value = symbol(name_of_call(function, values))
        elif function in _TESTS:
            value = _TESTS[function](*values)
        elif function == "count":
            value = state.count(values[0], both(*defined_if))
        else:
            value, defined = self.apply(function, *values)
        return value, both(*defined_if, defined) if defined_if else defined

    def provided(self, guard: Condition, *place: Any) -> Result:
        """Evaluate a part that matters only where `guard` holds."""
        if guard is False:
            return ZERO, True
        try:
            value, defined_if = self.at(*place)
        except Undefined:
            if guard is True:
                raise
            value, defined_if = ZERO, False
        return value, implies(guard, defined_if)

    def _branch(self, *place: Any) -> Result:
        test, first, second = self.arguments
        condition, defined_if = test.at(*place)
        x, x_defined_if = first.provided(condition, *place)
        y, y_defined_if = second.provided(negation(condition), *place)
        return self._choose(condition, x, y), both(defined_if, x_defined_if, y_defined_if)

    def _over_index(self, *place: Any) -> Result:
        (i, _), (low, has_low), (high, has_high) = (x.at(*place) for x in self.arguments[1:])
        between = self._between_symbols if parameters_of(low, high) else self._between_numbers
        value, defined_if = between(i, low, high, *place)
        return value, both(has_low, has_high, defined_if)

    def _between_numbers(self, i: Value, low: Value, high: Value, *place: Any) -> Result:
        term, share = self.arguments[0], max(int(integer_part(high - low)), 0).bit_length()
        series = self._series(share, *place if term.reads or term.reads_blocks else ())
        return series.run(low, high, self._most_terms)

    def _between_symbols(self, i: Value, low: Value, high: Value, *place: Any) -> Result:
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

    def _series(self, share: int, *place: Any) -> Series:
        """Each of up to 2^share terms has its share of the limit, for any index inside it."""
        if place or share not in self._fixed_series:
            series = Series(self.function, lambda i: self._term(i, share).at(*place))
            return series if place else self._fixed_series.setdefault(share, series)
        return self._fixed_series[share]

    @cached_property
    def _fixed_series(self) -> dict[int, Series]:
        return {}

    @cached_property
    def _term(self) -> Callable[[int, int], Formula]:
        """The term with a number in place of the index."""
        term, (name,) = self.arguments[0].expression, free_names(self.arguments[1].expression)

        @lru_cache(1000)
        def with_index(i: int, share: int) -> Formula:
            written = substitute(term, {name: Number(Fraction(i))})
            return Formula(written, terms=self._most_terms >> share)

        return with_index

    def _join(self, *place: Any) -> Result:
        """Read `and` and `or` from the left, as in `k > 1 and 1/(k - 1) < a`."""
        is_and = self.function == "and"
        result: Condition = is_and
        defined_if: Condition = True
        for argument in self.arguments:
            part, part_defined_if = argument.provided(
                result if is_and else negation(result), *place
            )
            defined_if = both(defined_if, part_defined_if)
            result = (both if is_and else either)(result, False if part is ZERO else part)
        return result, defined_if


def name_of_call(function: str, arguments: list[Value]) -> str:
    """Name the parameter that stands for one value of an unknown function, as in f(3)."""
    return f"{function}({', '.join(map(str, arguments))})"


def _division(above: Expression, below: Expression) -> tuple[str, tuple[Expression, ...]]:
    """Dividing by Gamma or a factorial at a pole gives 0, as m!/(m - k)! does for k > m."""
    reciprocals, rest = reciprocal_gammas(below)
    if not reciprocals:
        return "/", (above, below)
    return "*", (Call("/", (above, call("*", *rest))) if rest else above, *reciprocals)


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


def constants_in(formula: Formula) -> list[Any]:
    """Give the values of the largest parts that read no state, as far as they have one."""
    if formula.reads or formula.reads_blocks or any(map(is_index, free_names(formula.expression))):
        return [x for argument in formula.arguments for x in constants_in(argument)]
    try:
        return [formula.at()[0]]
    except (Undefined, UndecidedError):
        return []


def value_of(expression: Expression, name: str = "The formula") -> Value:
    """Evaluate a formula that reads no state. Its parameters stay symbols."""
    if isinstance(expression, Number):
        return rational(expression.value)
    try:
        return Formula(expression).at()[0]
    except Undefined as fault:
        raise FormulaError(f"{name} has no value: it holds {fault.step}.") from None


def condition_of(expression: Expression) -> Condition:
    """Evaluate a range. A comparison is false where one of its sides is undefined."""
    if isinstance(expression, Call) and expression.function in ("and", "or"):
        join = both if expression.function == "and" else either
        return join(*map(condition_of, expression.arguments))
    try:
        condition, defined_if = Formula(expression).at()
    except Undefined:
        return False
    return both(defined_if, condition)
