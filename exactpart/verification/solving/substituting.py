"""Put a solution's values into the formulas, and drop the terms that they make idle."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...arithmetic.substitution import Point
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...formulas.expression import Call, Expression, Number, Unknown
from .demands import Formulas

_ZERO, _ONE = Number(Fraction(0)), Number(Fraction(1))
_TOTAL = ("+", "*", "neg", "sum", "count", "min", "max", "abs", "floor", "ceil", "exp")


def with_values(candidate: Formulas, values: Point) -> Formulas:
    solved = candidate.at(values)
    if not isinstance(solved, FormulaRule | FormulaEppf):
        return solved
    briefer: dict[str, Any] = {key: _briefer(x) for key, x in solved.formulas.items()}
    return replace(solved, **briefer)


def _briefer(x: Expression) -> Expression:
    """Drop a factor 1 or a term 0, but nothing that could be undefined.

    >>> from ...formulas.printing import plain
    >>> from ...formulas.reading import read_formula
    >>> plain(_briefer(read_formula("n_j^1 + 0*j + 0*log(a)")))
    'n_j + 0*log(a)'
    """
    if not isinstance(x, Call):
        return x
    arguments = tuple(map(_briefer, x.arguments))
    match x.function, arguments:
        case "*", _ if _ZERO in arguments and all(map(_is_always_defined, arguments)):
            return _ZERO
        case "+" | "*", _:
            idle = _ZERO if x.function == "+" else _ONE
            kept = tuple(y for y in arguments if y != idle)
            return Call(x.function, kept) if len(kept) > 1 else (*kept, idle)[0]
        case "neg", (Number(0),):
            return _ZERO
        case "^" | "/", (y, Number(1)):
            return y
        case "^", (Number(1), y) if _is_always_defined(y):
            return _ONE
        case "^", (y, Number(0)) if _is_always_defined(y):
            return _ONE
    return Call(x.function, arguments)


def _is_always_defined(x: Expression) -> bool:
    match x:
        case Call("^", (base, Number(power))) if power >= 0 and power.denominator == 1:
            return _is_always_defined(base)
        case Call(function, arguments):
            return function in _TOTAL and all(map(_is_always_defined, arguments))
    return not isinstance(x, Unknown)
