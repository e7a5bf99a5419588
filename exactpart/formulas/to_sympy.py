"""A formula or a condition as a SymPy expression, in the form in which it was written.

SymPy evaluates as it builds, and takes the sign of a number such as log 6 - log 2 - log 3 from
floating point. So anything that needs a sign is evaluated only at rational arguments.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

import sympy

from ..errors import InputError
from .expression import Expression, Name, Number, Unknown, is_index
from .limits import require

_NEED_A_SIGN: dict[str, Any] = {"abs": sympy.Abs, "floor": sympy.floor, "ceil": sympy.ceiling}
_NEED_A_SIGN |= {"min": sympy.Min, "max": sympy.Max}
_NEED_A_SIGN |= {"<": sympy.Lt, "<=": sympy.Le, "==": sympy.Eq, "!=": sympy.Ne}
_GROW_FAST = {"Gamma": sympy.gamma, "factorial": sympy.factorial, "binomial": sympy.binomial}
_GROW_FAST |= {"rf": sympy.rf, "ff": sympy.ff}
_LOGIC = {"and": sympy.And, "or": sympy.Or}
# Past these sizes, SymPy takes too long over a factorial, a root or a power.
_MAX_FACTORS = 1000
_MAX_ROOT_BITS = 4000
_MAX_POWER_BITS = 10_000_000


def to_sympy(expression: Expression, symbols: Mapping[str, Any] = MappingProxyType({})) -> Any:
    """Translate a formula with no sum, prod or count. A name not in `symbols` gets a plain Symbol.

    >>> from .reading import read_formula
    >>> to_sympy(read_formula("2(α + 1)"))
    2*(alpha + 1)
    """
    if isinstance(expression, Number):
        value = expression.value
        if value.denominator == 1:
            return sympy.Integer(value.numerator)
        return sympy.Rational.from_coprime_ints(value.numerator, value.denominator)
    if isinstance(expression, Name):
        name = expression.name
        if is_index(name):
            return _dummy(name)
        return symbols[name] if name in symbols else sympy.Symbol(name)
    arguments = [to_sympy(argument, symbols) for argument in expression.arguments]
    if isinstance(expression, Unknown):
        return sympy.Function(expression.function)(*arguments)
    return _applied(expression.function, arguments)


@cache
def _dummy(index: str) -> Any:
    return sympy.Dummy(index[1:], integer=True)


def _applied(function: str, arguments: list[Any]) -> Any:
    rational = all(x.is_Rational for x in arguments)
    match function, arguments:
        case "+", _:
            return sympy.Add(*arguments)
        case "*", _:
            return _product(arguments)
        case "neg", [x]:
            return _product([sympy.S.NegativeOne, x])
        case "/", [x, y]:
            return _product([x, *(_power(z, sympy.S.NegativeOne) for z in sympy.Mul.make_args(y))])
        case "^", [x, y]:
            return _power(x, y)
        case "sqrt", [x]:
            return _power(x, sympy.S.Half)
        case "pi" | "e", []:
            return sympy.pi if function == "pi" else sympy.E
        case "exp", [x]:  # exp(c log b) becomes b^c, however large
            for term in sympy.Add.make_args(x):
                c, rest = term.as_coeff_Mul()
                if isinstance(rest, sympy.log):
                    _require_size(rest.args[0], c)
            return sympy.exp(x)
        case "log", [x]:
            return sympy.log(x, evaluate=not _doubtful(x))
        case "if", [condition, yes, no]:
            if condition in (sympy.true, sympy.false):
                return yes if condition is sympy.true else no
            return sympy.Piecewise((yes, condition), (no, True), evaluate=False)
        case "sum over" | "prod over", [term, index, low, high]:  # SymPy would run backwards
            operator = sympy.Sum if function == "sum over" else sympy.Product
            return operator(term, (index, low, sympy.Max(high, low - 1)))
        case "integer", [x]:
            return sympy.Contains(x, sympy.S.Integers, evaluate=rational)
        case "not", [x]:
            return sympy.Not(x, evaluate=not _doubtful(x))
        case "and" | "or", _:
            return _LOGIC[function](*arguments, evaluate=not any(map(_doubtful, arguments)))
    if function in _NEED_A_SIGN:
        return _NEED_A_SIGN[function](*arguments, evaluate=rational)
    if function in _GROW_FAST:
        large = arguments[-1].is_Rational and abs(arguments[-1]) > _MAX_FACTORS
        safe = not (large or any(map(_doubtful, arguments)))
        return _GROW_FAST[function](*arguments, evaluate=safe)
    raise InputError(f"{function}(...) depends on the state, so it has no SymPy form.")


def _product(factors: Iterable[Any]) -> Any:
    """Multiply, without letting a number distribute over a sum."""
    split = [factor.as_coeff_Mul() for factor in factors]
    coefficient = sympy.Mul(*(number for number, _ in split))
    rest = sympy.Mul(*(other for _, other in split))
    if rest.is_Add and coefficient not in (0, 1):
        return sympy.Mul(coefficient, rest, evaluate=False)
    return coefficient * rest


def _power(base: Any, exponent: Any) -> Any:
    _require_size(base, exponent)
    safe = exponent.is_Integer or not (_doubtful(base) or _doubtful(exponent))
    return sympy.Pow(base, exponent, evaluate=safe)


def _require_size(base: Any, exponent: Any) -> None:
    """Refuse a huge power or root. Left unevaluated, it would be worked out by the next product."""
    if not exponent.is_Rational:
        return
    factors: list[Any] = [x.args[0] if x.is_Pow else x for x in sympy.Mul.make_args(base)]
    bits = max((int(max(abs(x.p), x.q)).bit_length() for x in factors if x.is_Rational), default=0)
    require((bits - 1) * abs(exponent.p) // exponent.q, _MAX_POWER_BITS, "bits in a power")
    if not exponent.is_Integer:
        require(bits, _MAX_ROOT_BITS, "bits under a root")


def _doubtful(x: Any) -> bool:
    """Say whether x holds a sum of irrational numbers, whose sign SymPy would only estimate."""
    numbers = (y for y in sympy.preorder_traversal(x) if y.is_Add or y.is_Relational)
    return any(sum(term.is_number for term in y.args) > 1 for y in numbers)
