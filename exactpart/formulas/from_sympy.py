"""A SymPy expression as a formula, and its symbols' assumptions as a range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from ..errors import FormulaError, InputError
from . import limits
from .expression import BINDERS, STATE, Call, Expression, Name, Unknown, call, joined
from .numerals import exact_number
from .parsing.borrowed import is_count
from .parsing.indices import indexed
from .parsing.names import CONSTANTS, canonical_name, slip, unknown_names
from .parsing.refusals import Unreadable, excerpt
from .parsing.vocabulary import compared, no_such_function
from .typed_floats import binary_value, read_float, shortest_decimal

_FUNCTIONS = {
    sympy.exp: "exp",
    sympy.gamma: "Gamma",
    sympy.factorial: "factorial",
    sympy.rf: "rf",
    sympy.ff: "ff",
    sympy.binomial: "binomial",
    sympy.Min: "min",
    sympy.Max: "max",
    sympy.Abs: "abs",
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
}
_CONSTANTS = {sympy.pi: Call("pi"), sympy.E: Call("e"), sympy.true: Call("and")}
_CONSTANTS |= {sympy.false: Call("or")}
# The strongest comes first: a positive symbol is also non-negative and non-zero.
_SIGNS = {"zero": "==", "positive": ">", "negative": "<"}
_SIGNS |= {"nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def from_sympy(expr: Any, unknown: str | Iterable[str] = ()) -> Expression:
    """Translate an expression or a condition. `unknown` names the undefined functions allowed.

    >>> from .printing import plain
    >>> alpha = sympy.Symbol("α")
    >>> plain(from_sympy(alpha / (2 * (alpha + 1) ** 2)))
    'alpha/(2*(alpha + 1)^2)'
    """
    for _ in _nodes(expr):  # before any recursion
        pass
    return limits.within_limits(_Translation(unknown_names(unknown)).part(expr))


def symbols_of(expr: Any) -> dict[str, Any]:
    """Give the symbols by canonical name. Where two share a name, the first stands for both."""
    return {_name(symbol): symbol for symbol in reversed(_symbols(expr))}


def assumed_range(expr: Any) -> Expression:
    """Give what the parameters' assumptions say, as a condition.

    >>> from .printing import plain
    >>> plain(assumed_range(sympy.Symbol("m", positive=True, integer=True)))
    'm integer, m > 0'
    """
    facts = (fact for x in _symbols(expr) if _name(x) not in STATE for fact in _assumptions(x))
    return joined("and", dict.fromkeys(facts))


def _assumptions(symbol: Any) -> Iterator[Expression]:
    x, known = Name(_name(symbol)), symbol.assumptions0
    beyond = known.get("irrational") or known.get("prime") or known.get("composite")
    if beyond or known.get("real") is False or known.get("commutative") is False:
        raise InputError(
            f"The assumptions on the symbol {x.name} cannot be written as a range of real numbers;"
            " use a plain Symbol and where=."
        )
    if known.get("integer") is not None:
        yield call("integer", x) if known["integer"] else call("not", call("integer", x))
    if known.get("even") or known.get("odd"):
        yield call("integer", call("/", x if known.get("even") else call("+", x, 1), 2))
    # Parameters are real, so that positive=False means x <= 0 here, though not in SymPy.
    denied = {"zero": "!=", "positive": "<=", "negative": ">=", "nonnegative": "<"}
    denied |= {"nonpositive": ">", "nonzero": "=="}
    relations = [relation for fact, relation in _SIGNS.items() if known.get(fact)][:1]
    for relation in relations or [r for fact, r in denied.items() if known.get(fact) is False]:
        yield compared(x, relation, exact_number(Fraction(0)))


def _nodes(expr: Any) -> Iterator[Any]:
    level, depth, size = [expr], 0, 0
    while level:
        depth, size = depth + 1, size + len(level)
        limits.require(depth, limits.MAX_DEPTH, "nested operations")
        limits.require(size, limits.MAX_PARTS, "numbers, names and operations")
        yield from level
        level = [argument for x in level for argument in getattr(x, "args", ())]


def _symbols(expr: Any) -> list[Any]:
    found = dict.fromkeys(x for x in _nodes(expr) if isinstance(x, sympy.Symbol))
    if any(isinstance(x, sympy.Sum | sympy.Product) for x in _nodes(expr)):
        found = dict.fromkeys(x for x in found if x in expr.free_symbols)
    return sorted(found, key=lambda x: x.name)


def _name(symbol: Any) -> str:
    name = canonical_name(symbol.name)
    if name in CONSTANTS:
        constant = "sympy.E" if name == "e" else "sympy.pi"
        raise FormulaError(f"The symbol {name} has two readings; use {constant} or another name.")
    if cause := slip(name):
        raise FormulaError(f"Cannot read the symbol {excerpt(symbol.name)}: {cause}.")
    return name


class _Translation:
    def __init__(self, unknown: frozenset[str]) -> None:
        self.unknown = unknown

    def part(self, x: Any) -> Expression:
        if isinstance(x, sympy.Symbol):
            if _name(x) in self.unknown:
                raise FormulaError(f"{_name(x)} is declared an unknown function, but is a Symbol.")
            return Name(_name(x))
        if isinstance(x, sympy.Rational):
            return exact_number(Fraction(int(x.p), int(x.q)))
        if isinstance(x, sympy.Float):
            printed = shortest_decimal(x._mpf_, x._prec, 17) or str(x)
            return read_float(printed, binary_value(x._mpf_))
        if isinstance(x, sympy.Atom | sympy.logic.boolalg.BooleanAtom) and x in _CONSTANTS:
            return _CONSTANTS[x]
        if isinstance(x, sympy.Add):
            return call("+", *map(self.part, sorted(x.args, key=_as_written)))
        if isinstance(x, sympy.Mul | sympy.Pow):
            return self.product(sympy.Mul.make_args(x))
        if type(x) in _FUNCTIONS:
            return call(_FUNCTIONS[type(x)], *map(self.part, x.args))
        if isinstance(x, sympy.log):
            top, *base = (call("log", self.part(argument)) for argument in x.args)
            return call("/", top, *base) if base else top
        if isinstance(x, sympy.Piecewise):
            return self.cases(x.args)
        if isinstance(x, sympy.Sum | sympy.Product):
            return self.over_index(x)
        if isinstance(x, AppliedUndef):
            return self.undefined(canonical_name(x.name), tuple(map(self.part, x.args)))
        return self.condition(x)

    def over_index(self, x: Any) -> Expression:
        """SymPy's runs backwards past an empty range: Σ from a to b is -Σ from b + 1 to a - 1."""
        function, whole = "sum" if isinstance(x, sympy.Sum) else "prod", self.part(x.function)
        for index, first, last in x.limits:
            term, name, low, high = whole, _name(index), self.part(first), self.part(last)
            try:
                whole = indexed(function, term, name, low, high)
                if not is_count(count := self.part(last - first + 1)):
                    back = indexed(function, term, name, self.part(last + 1), self.part(first - 1))
                    back = call("neg", back) if function == "sum" else call("/", 1, back)
                    whole = call("if", call("<=", 0, count), whole, back)
            except Unreadable as refusal:
                raise FormulaError(f"Cannot read {excerpt(str(x))}: {refusal.cause}.") from None
        return whole

    def condition(self, x: Any) -> Expression:
        if isinstance(x, sympy.Rel):
            return compared(self.part(x.lhs), x.rel_op, self.part(x.rhs))
        if isinstance(x, sympy.And | sympy.Or):
            return joined("and" if isinstance(x, sympy.And) else "or", map(self.condition, x.args))
        if isinstance(x, sympy.Not):
            return call("not", self.condition(x.args[0]))
        if isinstance(x, sympy.Contains) and x.args[1] == sympy.S.Integers:
            return call("integer", self.part(x.args[0]))
        if isinstance(x, sympy.logic.boolalg.BooleanAtom):
            return _CONSTANTS[x]
        hint = "; the size of block j is Symbol('n_j')" * isinstance(x, sympy.Indexed)
        raise FormulaError(f"SymPy's {type(x).__name__} is not part of the formula language{hint}.")

    def product(self, factors: Iterable[Any]) -> Expression:
        """Put the factors with negative powers below the line, where a reader expects them."""
        top: list[Expression] = []
        bottom: list[Expression] = []
        negative = False
        for x in factors:
            if isinstance(x, sympy.Rational):
                negative ^= x.p < 0
                top += [exact_number(Fraction(abs(int(x.p))))] * (abs(x.p) != 1)
                bottom += [exact_number(Fraction(int(x.q)))] * (x.q != 1)
            elif not isinstance(x, sympy.Pow):
                top.append(self.part(x))
            elif isinstance(x.exp, sympy.Rational) and x.exp.p < 0:
                bottom.append(self.power(x.base, -x.exp))
            else:
                top.append(self.power(x.base, x.exp))
        whole = call("/", _times(top), _times(bottom)) if bottom else _times(top)
        return call("neg", whole) if negative else whole

    def power(self, base: Any, exponent: Any) -> Expression:
        if exponent is sympy.S.One:
            return self.part(base)
        if exponent is sympy.S.Half:
            return call("sqrt", self.part(base))
        return call("^", self.part(base), self.part(exponent))

    def cases(self, pairs: tuple[Any, ...]) -> Expression:
        *earlier, (otherwise, always) = pairs
        if always is not sympy.true:
            raise FormulaError("A Piecewise must end with a case (value, True).")
        whole = self.part(otherwise)
        for value, condition in reversed(earlier):
            whole = call("if", self.condition(condition), self.part(value), whole)
        return whole

    def undefined(self, name: str, arguments: tuple[Expression, ...]) -> Expression:
        if name in self.unknown and arguments:
            return Unknown(name, arguments)
        if name in {*BINDERS, "count"} and len(arguments) == 1:
            return Call(name, arguments)
        raise FormulaError(f"Cannot read SymPy's Function {name}: {no_such_function(name)}.")


def _as_written(term: Any) -> tuple[bool, bool]:
    """Order a sum as people do: what is added before what is taken away, and numbers last."""
    return bool(term.as_coeff_Mul()[0].is_negative), term.is_Number


def _times(factors: list[Expression]) -> Expression:
    if len(factors) > 1:
        return call("*", *factors)
    return factors[0] if factors else exact_number(Fraction(1))
