"""Put values into a formula from a book, and tidy it as one would by hand."""

from __future__ import annotations

from fractions import Fraction
from typing import TypeGuard

from ..arithmetic.values import ONE, Value, symbol, total
from .expression import Call, Expression, Name, Number, call, substitute
from .reading import read_formula
from .writing import expanded_if_polynomial, formula_of


def filled(template: str, **values: Value | Expression) -> Expression:
    """Numbers and parameters are worked out. Factorials and powers stay as they are written.

    >>> from ..arithmetic.values import ZERO
    >>> from .printing import plain
    >>> plain(filled("(t + s) rf(t + 1, n - 1)/s - t/s", s=ONE / 2, t=ZERO))
    'factorial(n - 1)'
    """
    given = {name: x if isinstance(x, Expression) else formula_of(x) for name, x in values.items()}
    return _written(_tidied(substitute(read_formula(template), given)))


def _written(x: Value | Expression) -> Expression:
    return x if isinstance(x, Expression) else formula_of(x)


def _tidied(formula: Expression) -> Value | Expression:
    """Give a value if the formula is a quotient of polynomials."""
    if isinstance(formula, Number):
        return ONE * formula.value.numerator / formula.value.denominator
    if isinstance(formula, Name):
        return symbol(formula.name)
    if not isinstance(formula, Call):
        return formula
    inside = list(map(_tidied, formula.arguments))
    match formula.function, inside:
        case "+", _:
            return _sum(inside)
        case "*", _:
            return _product(inside, [])
        case "/", [above, below]:
            return _product([above], [below])
        case "neg", [x]:
            return _product([-ONE, x], [])
        case ("^", [1, _]) | ("prod", [1]):
            return ONE
        case "^", [x, power] if not isinstance(x, Expression) and getattr(power, "q", 0) == 1:
            return x ** int(power.p)  # type: ignore[union-attr]
        case "rf", [1 | 2 as start, count] if not isinstance(count, Expression):
            return call("factorial", formula_of(count + start - 1))
    written = (x if isinstance(x, Expression) else expanded_if_polynomial(x) for x in inside)
    return Call(formula.function, tuple(written))


def _sum(terms: list[Value | Expression]) -> Value | Expression:
    """Gather the plain terms where the first stood, and start with a term that has no minus."""
    terms = [y for x in terms for y in (map(_tidied, x.arguments) if _is(x, "+") else [x])]
    rest = total(x for x in terms if not isinstance(x, Expression))
    kept = [x for x in terms if isinstance(x, Expression)]
    if not kept:
        return rest
    if rest != 0:
        place = [isinstance(x, Expression) for x in terms].index(False)
        kept.insert(0 if _is(kept[0], "neg") else place, expanded_if_polynomial(rest))
    flat = [y for x in kept for y in (x.arguments if _is(x, "+") else [x])]
    return call("+", *flat) if len(flat) > 1 else flat[0]


def _product(
    above: list[Value | Expression], below: list[Value | Expression]
) -> Value | Expression:
    scale, sides = ONE, (list[Expression](), list[Expression]())
    waiting = [*((x, 0) for x in above), *((x, 1) for x in below)]
    while waiting:
        x, side = waiting.pop(0)
        match x:
            case Call("*" | "/" | "neg" as function, inside):
                scale = -scale if function == "neg" else scale
                flips = (0, 1) if function == "/" else [0] * len(inside)
                waiting[:0] = [(_tidied(y), side ^ flip) for y, flip in zip(inside, flips)]
            case _ if isinstance(x, Expression):
                sides[1 - side].remove(x) if x in sides[1 - side] else sides[side].append(x)
            case _:
                scale = scale / x if side else scale * x
    if scale == 0 or not any(sides):
        return scale
    lead = formula_of(scale)
    if _is(lead, "neg") or (isinstance(lead, Number) and lead.value < 0):
        return call("neg", _written(_product([-scale, *sides[0]], [*sides[1]])))
    match lead:
        case Call("/", halves):
            pass
        case Number(ratio) if sides[1]:
            halves = Number(Fraction(ratio.numerator)), Number(Fraction(ratio.denominator))
        case _:
            halves = lead, _ONE
    top, bottom = (_factors(half, side) for half, side in zip(halves, sides))
    return top if bottom == _ONE else call("/", top, bottom)


_ONE = Number(Fraction(1))


def _factors(lead: Expression, others: list[Expression]) -> Expression:
    first = lead.arguments if _is(lead, "*") else [lead] * (lead != _ONE)
    factors = [*first, *others] or [_ONE]
    return call("*", *factors) if len(factors) > 1 else factors[0]


def _is(x: Value | Expression, function: str) -> TypeGuard[Call]:
    return isinstance(x, Call) and x.function == function
