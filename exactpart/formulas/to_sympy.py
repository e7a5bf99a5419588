"""A formula or a condition as a SymPy expression, in the form in which it was written.

A formula is a tree of `Number`s, `Name`s and calls, which is translated from the leaves up. Three
habits of SymPy's have to be kept in check, since it evaluates as it builds.

It takes the sign of a number such as log 6 - log 2 - log 3 from floating point. So anything that
needs a sign is evaluated only at rational arguments. It works out any power or factorial, so huge
ones are refused or left as they are. And it multiplies 2(a + 1) out, which is prevented.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from types import MappingProxyType

import sympy
from sympy import (
    Abs,
    Add,
    And,
    Contains,
    Dummy,
    Expr,
    Function,
    Integer,
    Max,
    Min,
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
from sympy.functions.combinatorial.numbers import stirling

from ..errors import InputError
from .expression import Expression, Name, Number, Unknown, is_index
from .limits import require


class stirling2(Function):  # type: ignore[misc]
    """The Stirling number of the second kind. SymPy's own takes no symbols.

    SymPy prints a function by the name of its class.
    """

    @classmethod
    def eval(cls, n: Expr, k: Expr) -> Expr | None:
        return stirling(n, k) if n.is_Integer and k.is_Integer else None


#: The functions whose value depends on the sign of a number.
NEED_A_SIGN = {
    "abs": Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "min": Min,
    "max": Max,
}
#: The functions that SymPy multiplies out at a whole number, however large it is.
GROW_FAST = {
    "Gamma": sympy.gamma,
    "factorial": sympy.factorial,
    "binomial": sympy.binomial,
    "rf": sympy.rf,
    "ff": sympy.ff,
    "bell": sympy.bell,
    "stirling2": stirling2,
}
# Past these sizes, SymPy takes too long over a factorial, a root or a power.
_MAX_FACTORS = 1000
_MAX_ROOT_BITS = 4000
_MAX_POWER_BITS = 10_000_000


def to_sympy(expression: Expression, symbols: Mapping[str, Expr] = MappingProxyType({})) -> Expr:
    """Translate a formula with no sum, prod or count. A name not in `symbols` gets a plain Symbol.

    >>> from .reading import read_formula
    >>> to_sympy(read_formula("2(α + 1)"))
    2*(alpha + 1)
    """
    match expression:
        case Number(value):
            if value.denominator == 1:
                return Integer(value.numerator)
            return Rational.from_coprime_ints(value.numerator, value.denominator)
        case Name(name) if is_index(name):
            return _dummy(name)
        case Name(name):
            return symbols.get(name, Symbol(name))
    arguments = [to_sympy(argument, symbols) for argument in expression.arguments]
    if isinstance(expression, Unknown):
        return Function(expression.function)(*arguments)
    return _applied(expression.function, arguments)


@cache
def _dummy(index: str) -> Expr:
    """Give the one symbol that stands for an index such as #i."""
    return Dummy(index[1:], integer=True)


def _applied(function: str, arguments: list[Expr]) -> Expr:
    """Apply a function of the formula language to arguments that are already in SymPy."""
    rational = all(x.is_Rational for x in arguments)
    match function, arguments:
        case "+", _:
            return Add(*arguments)
        case "*", _:
            return _product(arguments)
        case "neg", [x]:
            return _product([S.NegativeOne, x])
        case "/", [x, y]:
            return _product([x, *(_power(z, S.NegativeOne) for z in Mul.make_args(y))])
        case "^", [x, y]:
            return _power(x, y)
        case "sqrt", [x]:
            return _power(x, S.Half)
        case "pi" | "e", []:
            return sympy.pi if function == "pi" else sympy.E
        case "exp", [x]:  # exp(c log b) becomes b^c, however large
            for term in Add.make_args(x):
                c, rest = term.as_coeff_Mul()
                if isinstance(rest, sympy.log):
                    _require_size(rest.args[0], c)
            return sympy.exp(x)
        case "log", [x]:
            return sympy.log(x, evaluate=not _doubtful(x))
        case "if", [condition, yes, no]:
            if condition in (sympy.true, sympy.false):
                return yes if condition is sympy.true else no
            return Piecewise((yes, condition), (no, True), evaluate=False)
        case "sum over" | "prod over", [term, index, low, high]:  # SymPy would run backwards
            operator = Sum if function == "sum over" else Product
            return operator(term, (index, low, Max(high, low - 1)))
        case "integer", [x]:
            return Contains(x, S.Integers, evaluate=rational)
        case "not", [x]:
            return Not(x, evaluate=not _doubtful(x))
        case "and" | "or", _:
            join = And if function == "and" else Or
            return join(*arguments, evaluate=not any(map(_doubtful, arguments)))
        case "<" | "<=" | "==" | "!=", [x, y]:
            return Rel(x, y, function, evaluate=rational)
    if function in NEED_A_SIGN:
        return NEED_A_SIGN[function](*arguments, evaluate=rational)
    if function in GROW_FAST:
        size = arguments[0 if function == "stirling2" else -1]
        large = size.is_Rational and abs(size) > _MAX_FACTORS
        safe = not (large or any(map(_doubtful, arguments)))
        return GROW_FAST[function](*arguments, evaluate=safe)
    raise InputError(f"{function}(...) depends on the state, so it has no SymPy form.")


def _product(factors: Iterable[Expr]) -> Expr:
    """Multiply, without letting a number distribute over a sum."""
    split = [factor.as_coeff_Mul() for factor in factors]
    coefficient = Mul(*(number for number, _ in split))
    rest = Mul(*(other for _, other in split))
    if rest.is_Add and coefficient not in (0, 1):
        return Mul(coefficient, rest, evaluate=False)
    return coefficient * rest


def _power(base: Expr, exponent: Expr) -> Expr:
    _require_size(base, exponent)
    safe = exponent.is_Integer or not (_doubtful(base) or _doubtful(exponent))
    return Pow(base, exponent, evaluate=safe)


def _require_size(base: Expr, exponent: Expr) -> None:
    """Refuse a huge power or root. Left unevaluated, it would be worked out by the next product."""
    if not exponent.is_Rational:
        return
    factors = [x.args[0] if x.is_Pow else x for x in Mul.make_args(base)]
    bits = max((int(max(abs(x.p), x.q)).bit_length() for x in factors if x.is_Rational), default=0)
    require((bits - 1) * abs(exponent.p) // exponent.q, _MAX_POWER_BITS, "bits in a power")
    if not exponent.is_Integer:
        require(bits, _MAX_ROOT_BITS, "bits under a root")


def _doubtful(x: Expr) -> bool:
    """Say whether x holds a sum of irrational numbers, whose sign SymPy would only estimate."""
    numbers = (y for y in sympy.preorder_traversal(x) if y.is_Add or y.is_Relational)
    return any(sum(term.is_number for term in y.args) > 1 for y in numbers)
