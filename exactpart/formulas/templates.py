"""Put values into a formula from a book, and tidy it as one would by hand.

The tree is tidied from the leaves up. A part that is a quotient of polynomials in the names is
worked out, as a `Value`. Any other, such as rf(t, n), stays a formula (`Expression`). Then each sum
gathers its values into one term, and each product gathers its values into one factor.

Every step is an identity wherever the formula is defined. A pole may cancel, so this is for closed
forms that are to be shown, and never for a formula that a user typed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from flint import fmpq

from ..arithmetic.values import ONE, ZERO, Symbolic, Value, rational, symbol, total
from .expression import (
    Call,
    Expression,
    Name,
    Number,
    Unknown,
    call,
    is_call,
    joined,
    substitute,
    term_of,
)
from .reading import read_formula
from .runs import factored
from .writing import expanded, formula_of

#: A tidied part: a value if it could be worked out, and else a formula.
Piece: TypeAlias = Value | Expression


def filled(template: str, **values: Piece) -> Expression:
    """Numbers and parameters are worked out. Factorials and powers stay as they are written.

    >>> from ..arithmetic.values import ZERO
    >>> from .printing import plain
    >>> plain(filled("(t + s) rf(t + 1, n - 1)/s - t/s", s=ONE / 2, t=ZERO))
    'factorial(n - 1)'
    """
    given = {name: _written(x) for name, x in values.items()}
    return tidied(substitute(read_formula(template), given))


def tidied(formula: Expression) -> Expression:
    """Tidy a formula into which values have been put."""
    return _written(_tidied(formula))


def _written(x: Piece) -> Expression:
    return x if isinstance(x, Expression) else formula_of(x)


def _tidied(formula: Expression) -> Piece:
    match formula:
        case Number(value):
            return rational(value)
        case Name(name):
            return symbol(name)
        case Unknown():
            return formula
        case Call("*" | "/" | "neg"):
            return _product(formula)
    inside = list(map(_tidied, formula.arguments))
    match formula.function, inside:
        case "+", _:
            return _sum(inside)
        case ("^", [1, _]) | ("prod", [1]):
            return ONE
        case "if", [_, 0, 0]:
            return ZERO
        case "^", [fmpq() | Symbolic() as base, fmpq(q=1) as exponent]:
            return base ** int(exponent)
        case "rf", [1 | 2 as start, fmpq() | Symbolic() as m]:  # (1)_m = m! and (2)_m = (m + 1)!
            return call("factorial", formula_of(m + start - 1))
    return call(
        formula.function, *(x if isinstance(x, Expression) else expanded(x) for x in inside)
    )


def _sum(terms: list[Piece]) -> Piece:
    """Add the values up where the first stood, or in front if the sum starts with a minus."""
    terms = [y for x in terms for y in (map(_tidied, x.arguments) if is_call(x, "+") else [x])]
    value = total(x for x in terms if not isinstance(x, Expression))
    kept = [x for x in terms if isinstance(x, Expression)]
    if not kept:
        return value
    if value != 0:
        place = [isinstance(x, Expression) for x in terms].index(False)
        kept.insert(0 if is_call(kept[0], "neg") else place, expanded(value))
    return joined("+", kept)


def _product(formula: Expression) -> Piece:
    """Multiply the values into one scale, and cancel what stands on both sides of the line."""
    scale: Value = ONE
    kept: list[tuple[Expression, int]] = []
    for x, side in _factors(formula, 1):
        if not isinstance(x, Expression):
            scale *= x**side
        elif (x, -side) in kept:
            kept.remove((x, -side))
        else:
            kept.append((x, side))
    if scale == 0 or not kept:
        return scale
    lead = factored(formula_of(scale))
    if isinstance(scale, fmpq) and scale.q != 1 and all(side == 1 for _, side in kept):
        # A fraction alone draws no line under the rest: it stays in front, as in (1/2) n!.
        size = abs(lead.number)
        return term_of(lead.number / size, [(Number(size), 1), *kept])
    return lead.formula(*kept)


def _factors(x: Piece, side: int) -> Iterator[tuple[Piece, int]]:
    """List the tidied factors of x^side, each with 1 if it is above the line and -1 if below."""
    if not is_call(x, "*", "/", "neg"):
        yield x, side
        return
    if x.function == "neg":
        yield -ONE, 1
    for position, y in enumerate(x.arguments):
        is_divisor = x.function == "/" and position == 1
        yield from _factors(_tidied(y), -side if is_divisor else side)
