"""A SymPy expression as a formula, and its symbols' assumptions as a range.

A formula is a tree (`Expression`) of the few functions that this package evaluates exactly, and a
range is such a tree for a condition on the parameters. Each node of SymPy's is replaced by one with
the same meaning. Nothing is simplified, and a node that has no counterpart is refused.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import (
    Add,
    And,
    Basic,
    Contains,
    Indexed,
    Mul,
    Not,
    Or,
    Piecewise,
    Pow,
    Product,
    Rational,
    Rel,
    S,
    Sum,
    Symbol,
)
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanAtom

from ..errors import FormulaError, InputError
from . import limits
from .expression import (
    BINDERS,
    STATE,
    Call,
    Expression,
    Name,
    Number,
    Unknown,
    call,
    joined,
    number,
    term_of,
)
from .numerals import exact_number
from .parsing.borrowed import is_count
from .parsing.indices import indexed
from .parsing.names import CONSTANTS, canonical_name, slip, unknown_names
from .parsing.refusals import Unreadable, excerpt
from .parsing.vocabulary import SIGN_WORDS, compared, no_such_function
from .to_sympy import GROW_FAST, NEED_A_SIGN
from .typed_floats import binary_value, read_float, shortest_decimal

_FUNCTIONS = {kind: name for name, kind in (NEED_A_SIGN | GROW_FAST | {"exp": sympy.exp}).items()}
_CONSTANTS = {sympy.pi: "pi", sympy.E: "e", sympy.true: "and", sympy.false: "or"}
_OPPOSITE = {"==": "!=", "!=": "==", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}


def from_sympy(expr: Basic, unknown: str | Iterable[str] = ()) -> Expression:
    """Translate an expression or a condition. `unknown` names the undefined functions allowed.

    >>> from .printing import plain
    >>> alpha = sympy.Symbol("α")
    >>> plain(from_sympy(alpha / (2 * (alpha + 1) ** 2)))
    'alpha/(2*(alpha + 1)^2)'
    """
    _nodes(expr)  # which refuses too large a tree, before any recursion
    return limits.within_limits(_Translation(unknown_names(unknown)).part(expr))


def symbols_of(expr: Basic) -> dict[str, Symbol]:
    """Give the symbols by canonical name. Where two share a name, the first stands for both."""
    return {_name(symbol): symbol for symbol in reversed(_symbols(expr))}


def assumed_range(expr: Basic) -> Expression:
    """Give what the parameters' assumptions say, as a condition.

    >>> from .printing import plain
    >>> plain(assumed_range(sympy.Symbol("m", positive=True, integer=True)))
    'm integer, m > 0'
    """
    facts = (fact for x in _symbols(expr) if _name(x) not in STATE for fact in _assumptions(x))
    return joined("and", dict.fromkeys(facts))


def _assumptions(symbol: Symbol) -> Iterator[Expression]:
    """List the conditions that a symbol's assumptions amount to, or refuse them."""
    x = Name(_name(symbol))
    known = symbol.assumptions0  # each fact is True, False or missing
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
    # The strongest fact comes first: a positive symbol is also non-negative and non-zero.
    signs = {"zero": "==", **SIGN_WORDS}
    stated = [relation for fact, relation in signs.items() if known.get(fact)]
    # Parameters are real, so that positive=False means x <= 0 here, though not in SymPy.
    denied = [_OPPOSITE[relation] for fact, relation in signs.items() if known.get(fact) is False]
    for relation in stated[:1] or denied:
        yield compared(x, relation, number(0))


def _nodes(expr: Basic) -> list[Basic]:
    return limits.nodes_within_limits(expr, lambda x: x.args if isinstance(x, Basic) else ())


def _symbols(expr: Basic) -> list[Symbol]:
    """List the free symbols in the order of their names."""
    found = dict.fromkeys(x for x in _nodes(expr) if isinstance(x, Symbol))
    free = expr.free_symbols
    return sorted((x for x in found if x in free), key=lambda x: x.name)


def _name(symbol: Symbol) -> str:
    """Give a symbol's canonical name. Refuse one that seems to be meant for something else."""
    name = canonical_name(symbol.name)
    if name in CONSTANTS:
        constant = "sympy.E" if name == "e" else "sympy.pi"
        raise FormulaError(f"The symbol {name} has two readings; use {constant} or another name.")
    if cause := slip(name):
        raise FormulaError(f"Cannot read the symbol {excerpt(symbol.name)}: {cause}.")
    return name


class _Translation(NamedTuple):
    """The walk over a SymPy tree. `unknown` names the undefined functions that it may hold."""

    unknown: frozenset[str]

    def part(self, x: Basic) -> Expression:
        match x:
            case Symbol():
                if (name := _name(x)) in self.unknown:
                    raise FormulaError(f"{name} is declared an unknown function, but is a Symbol.")
                return Name(name)
            case Rational():
                return _rational(x)
            case sympy.Float():  # 17 digits tell any two doubles apart
                printed = shortest_decimal(x._mpf_, x._prec, 17) or str(x)
                return read_float(printed, binary_value(x._mpf_))
            case Add():
                return call("+", *map(self.part, sorted(x.args, key=_as_written)))
            case Mul() | Pow():
                return self.product(Mul.make_args(x))
            case sympy.log():
                top, *base = (call("log", self.part(argument)) for argument in x.args)
                return call("/", top, *base) if base else top
            case Piecewise():
                return self.cases(x.args)
            case Sum() | Product():
                return self.over_index(x)
            case AppliedUndef():
                return self.undefined(canonical_name(x.name), tuple(map(self.part, x.args)))
        if type(x) in _FUNCTIONS and not (isinstance(x, sympy.bell) and x.args[1:]):  # a polynomial
            return call(_FUNCTIONS[type(x)], *map(self.part, x.args))
        return Call(_CONSTANTS[x]) if x in _CONSTANTS else self.condition(x)

    def over_index(self, x: Basic) -> Expression:
        """Translate a Sum or a Product, from its innermost index outwards.

        Ours is empty if the last index is below the first. SymPy's then runs backwards: Σ from a to
        b is -Σ from b + 1 to a - 1, and likewise for ∏. So both cases are written, unless the
        number of terms is plainly at least 0.
        """
        function = "sum" if isinstance(x, Sum) else "prod"
        whole = self.part(x.function)
        for index, first, last in x.limits:
            term = whole
            name = _name(index)
            try:
                whole = indexed(function, term, name, self.part(first), self.part(last))
                if not is_count(count := self.part(last - first + 1)):
                    back = indexed(function, term, name, self.part(last + 1), self.part(first - 1))
                    back = call("neg", back) if function == "sum" else call("/", 1, back)
                    whole = call("if", call("<=", 0, count), whole, back)
            except Unreadable as refusal:
                raise FormulaError(f"Cannot read {excerpt(str(x))}: {refusal.cause}.") from None
        return whole

    def condition(self, x: Basic) -> Expression:
        """Translate a condition, and refuse anything else."""
        match x:
            case Rel():
                return compared(self.part(x.lhs), x.rel_op, self.part(x.rhs))
            case And():
                return joined("and", map(self.condition, x.args))
            case Or():
                return joined("or", map(self.condition, x.args))
            case Not():
                return call("not", self.condition(x.args[0]))
            case Contains(args=(member, S.Integers)):
                return call("integer", self.part(member))
            case BooleanAtom():
                return Call(_CONSTANTS[x])
        hint = "; the size of block j is Symbol('n_j')" if isinstance(x, Indexed) else ""
        raise FormulaError(f"SymPy's {type(x).__name__} is not part of the formula language{hint}.")

    def product(self, factors: Iterable[Basic]) -> Expression:
        """Put the factors with negative powers below the line, where a reader expects them."""
        coefficient = Fraction(1)
        powers = []
        for x in factors:
            if x.is_Rational:
                coefficient *= _rational(x).value
            elif not x.is_Pow:
                powers.append((self.part(x), 1))
            else:
                side = -1 if x.exp.is_Rational and x.exp < 0 else 1
                powers.append((self.power(x.base, x.exp if side == 1 else -x.exp), side))
        return term_of(coefficient, powers)

    def power(self, base: Basic, exponent: Basic) -> Expression:
        if exponent is S.One:
            return self.part(base)
        if exponent is S.Half:
            return call("sqrt", self.part(base))
        return call("^", self.part(base), self.part(exponent))

    def cases(self, pairs: tuple[Basic, ...]) -> Expression:
        """Translate the pairs (value, condition) of a Piecewise into nested `if`s."""
        *earlier, (otherwise, always) = pairs
        if always is not sympy.true:
            raise FormulaError("A Piecewise must end with a case (value, True).")
        whole = self.part(otherwise)
        for value, condition in reversed(earlier):
            whole = call("if", self.condition(condition), self.part(value), whole)
        return whole

    def undefined(self, name: str, arguments: tuple[Expression, ...]) -> Expression:
        """Translate a Function: an unknown, or one of our sum, prod and count."""
        if name in self.unknown and arguments:
            return Unknown(name, arguments)
        if name in {*BINDERS, "count"} and len(arguments) == 1:
            return Call(name, arguments)
        raise FormulaError(f"Cannot read SymPy's Function {name}: {no_such_function(name)}.")


def _as_written(term: Basic) -> tuple[bool, bool]:
    """Order a sum as people do: what is added before what is taken away, and numbers last."""
    return bool(term.as_coeff_Mul()[0].is_negative), term.is_Number


def _rational(x: Rational) -> Number:
    return exact_number(Fraction(int(x.p), int(x.q)))
