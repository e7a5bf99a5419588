"""Exact comparison of two numbers or formulas. SymPy may hold them, but decides nothing.

Each side is read as a `Result`: an exact `Value`, which is a quotient of polynomials in parameters
and in functions of them, and the `Condition` under which it is defined. The two are equal unless
some real point of the range has both defined and their difference not 0. A `Region` finds such a
point, or proves that there is none, or raises `UndecidedError`.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ..arithmetic.conditions import Condition, Relation, both, conjuncts, nonnegative, nonzero
from ..arithmetic.functions import apply
from ..arithmetic.regions import Region
from ..arithmetic.rings import Atom, ring_of
from ..arithmetic.values import (
    Undefined,
    Value,
    is_polynomial,
    is_rational_function,
    quotient,
    rational,
    total,
)
from ..candidates.rewriting import by_gamma
from ..errors import FormulaError, InputError, LimitError, UndecidedError
from ..formulas.evaluation import Formula, Result, condition_of
from ..formulas.expression import STATE, Call, Expression, Name, all_of, parameters, substitute
from ..formulas.floats import advice, floats_in, unrounded
from ..formulas.inputs import as_expression, sympy_context
from ..formulas.libraries import is_instance
from ..formulas.limits import MAX_DEPTH
from ..formulas.parsing.names import canonical_name
from ..models.parameters import read_where
from ..typing import FormulaLike, RangeLike

if TYPE_CHECKING:
    import sympy

MAX_SYMBOLS = 500
# Here n, k, n_j and j are variables like any other, so they go by names that no state supplies.
_VARIABLES: dict[str, Expression] = {name: Name(f"{name}'") for name in STATE}
_common_ring = lru_cache(maxsize=1 << 10)(ring_of)  # slow to make for hundreds of symbols


def equal(x: FormulaLike, y: FormulaLike, where: RangeLike | None = None) -> bool:
    """Say whether x = y at every real value of their symbols, in range, at which both are defined.

    True is a proof, and False means that they differ at some such value. If neither can be shown,
    it raises `UndecidedError`. The range is `where`, with what SymPy symbols assume.

    >>> equal("(a^2 - 1)/(a - 1)", "a + 1"), equal("log(6)", "log(2) + log(3)")
    (True, True)
    >>> equal("abs(a)", "a"), equal("abs(a)", "a", where="a >= 0")
    (False, True)
    """
    conditions = where if isinstance(where, list | tuple) else [where]
    symbols = _symbols_in(x, y, *conditions)
    stated = all_of(read_where(where), *(_variable(symbol)[1] for symbol in symbols))
    region = Region(condition_of(substitute(stated, _VARIABLES)))
    reader = _Reader(symbols, region)
    (left, has_left), (right, has_right) = reader.read(x, "x"), reader.read(y, "y")
    domain = both(region.condition, has_left, has_right)
    if _can_hold(both(domain, nonzero(left - right))):
        return False
    with suppress(UndecidedError):  # they are equal wherever they are defined, in any case
        if not _can_hold(domain):
            raise InputError("There is no value in range at which both x and y are defined.")
    return True


def _can_hold(condition: Condition) -> bool:
    """Say whether some real point meets the condition."""
    if isinstance(condition, bool):
        return condition
    # Finitely many polynomials that are not 0 as polynomials are all non-zero at some point.
    parts = conjuncts(condition)
    if is_rational_function(condition) and all(
        isinstance(x, Relation) and x.kind == "!=" for x in parts
    ):
        return True
    try:
        return Region().point(condition) is not None
    except UndecidedError:
        raise UndecidedError(
            "Whether x = y could not be settled: there is neither a proof, nor a point at which "
            "they differ."
        ) from None


def _symbols_in(*inputs: object) -> list[sympy.Symbol]:
    """List the SymPy symbols, visiting a part that is shared only once."""
    level = [x for x in inputs if is_instance(x, "sympy", "Basic")]
    found: set[sympy.Symbol] = set()
    for _ in range(MAX_DEPTH):
        found.update(x for x in level if x.is_Symbol)
        level = list({id(y): y for x in level for y in x.args}.values())
    if level:
        raise LimitError(f"The formula is past the limit of {MAX_DEPTH} nested operations.")
    if len(found) > MAX_SYMBOLS:
        raise LimitError(f"{len(found):,} symbols are past the limit of {MAX_SYMBOLS}.")
    if dummies := [x for x in found if x.is_Dummy]:
        raise InputError(f"Symbols are told apart by name: use a Symbol in place of {dummies[0]}.")
    return sorted(found, key=lambda x: x.name)


@lru_cache(maxsize=1 << 12)
def _variable(symbol: sympy.Symbol) -> tuple[Atom, Expression]:
    """Give a SymPy symbol's variable, and the range that it assumes."""
    as_expression(symbol, "symbol")  # a name that has two readings is refused
    name = canonical_name(symbol.name)
    if name in STATE:
        assumed = sympy_context(type(symbol)("x", **symbol.assumptions0))[1]
        name, assumed = f"{name}'", substitute(assumed, {"x": Name(name)})
    else:
        assumed = sympy_context(symbol)[1]
    return Atom(name, parameters=frozenset({name})), assumed


class _Reader:
    """Takes SymPy's sums, products and whole powers apart, so that they may be of any length."""

    def __init__(self, symbols: list[sympy.Symbol], region: Region) -> None:
        self._region = region
        self._ring = _common_ring(*(_variable(symbol)[0] for symbol in symbols))
        self._part = cache(self._evaluate)

    def read(self, x: FormulaLike, name: str) -> Result:
        """Give the value of the argument of this name, and the condition for it to be defined."""
        try:
            return (
                self._part(x, name) if is_instance(x, "sympy", "Basic") else self._formula(x, name)
            )
        except Undefined as fault:
            raise FormulaError(f"{name} has no value: it holds {fault.step}.") from None

    def _evaluate(self, x: sympy.Basic, name: str) -> Result:
        if x.is_Symbol:
            return quotient(self._ring, self._ring.generators[_variable(x)[0]]), True
        if x.is_Rational:
            return rational(x), True
        if not (x.is_Add or x.is_Mul or (x.is_Pow and x.exp.is_Integer)):
            return self._formula(x, name)
        values, defined_if = zip(*(self._part(part, name) for part in x.args))
        value, defined = _combined("+" if x.is_Add else "*" if x.is_Mul else "^", values)
        return value, both(*defined_if, defined)

    def _formula(self, x: FormulaLike, name: str) -> Result:
        """Read anything but SymPy's arithmetic through the package's own formula language."""
        expression = as_expression(x, name)
        if floats := floats_in(expression):
            repair = (
                advice(meant) if (meant := unrounded(floats)) else 'write it as text, like "1/3"'
            )
            raise InputError(f"{name} holds a rounded float, so equality means nothing: {repair}.")
        if Formula(expression).reads_blocks:
            raise InputError(
                f"{name} holds sum, prod or count, which need a state: compare a model's values."
            )
        return Formula(self._unfolded(substitute(expression, _VARIABLES))).at()

    def _unfolded(self, x: Expression) -> Expression:
        """Write a^m, (a)_m and their kin by exp and Γ, whose recurrences in m are known."""
        if not isinstance(x, Call):
            return x
        x = Call(x.function, tuple(map(self._unfolded, x.arguments)))
        if x.function not in ("^", "rf", "ff", "binomial") or not parameters(x.arguments[1]):
            return x
        return by_gamma(x, self._is_positive)

    def _is_positive(self, x: Expression) -> bool:
        """Say whether x is proved positive wherever, in the range, it is defined."""
        try:
            return self._region.excludes(nonnegative(-Formula(x).at()[0]))
        except (Undefined, UndecidedError):
            return False


def _combined(operation: str, values: tuple[Value, ...]) -> Result:
    """Go two at a time, so that each size is judged after what cancels has cancelled."""
    if operation == "+" and all(map(is_polynomial, values)):
        return total(values), True
    if len(values) <= 2:
        return apply(operation, *values) if len(values) == 2 else (values[0], True)
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    return apply(operation, *(_combined(operation, half)[0] for half in halves))
