"""What a report must tell its reader first: what its signs mean, and which values it takes.

A `Line` is a sentence as a list of `Cell`s, each of which is words, a number or a formula.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..arithmetic.substitution import Point
from ..display.cells import Cell
from ..display.sentences import EQUALS, Line, prose
from ..formulas.expression import Expression, Name, call, is_call, parts, uses
from ..formulas.presentation import to_cell

# For each function: its definition, and the names of its arguments there.
_MEANINGS = {
    "rf": ("{} is $x(x + 1)⋯(x + m − 1)$.", "x", "m"),
    "ff": ("{} is $x(x − 1)⋯(x − m + 1)$.", "x", "m"),
    "bell": ("{} is the number of set partitions of $m$ items.", "m"),
    "stirling2": ("{} is the number of set partitions of $m$ items into $r$ blocks.", "m", "r"),
    "count": ("{} is the number of blocks of size $m$.", "m"),
}


def meanings(cells: Iterable[Cell]) -> Iterator[Line]:
    """Define the functions in these formulas whose notation differs from book to book."""
    inside = [x for whole in cells if isinstance(whole, Expression) for x in parts(whole)]
    for name, (words, *arguments) in _MEANINGS.items():
        if any(is_call(x, name) for x in inside):
            yield prose(words, call(name, *map(Name, arguments)))
    # (m - k)! comes to a pole as k grows. (n - k)! never does.
    factorials = (x for x in inside if is_call(x, "factorial", "Gamma"))
    if any(call("neg", Name("k")) in parts(x) and not uses(x, "n") for x in factorials):
        yield prose("To divide by a factorial at a pole, such as $(−1)!$, gives 0.")


def assignments(point: Point) -> Line:
    """Write values of the parameters, as in "σ = 1/2, θ = 1"."""
    return [y for name, x in point.items() for y in (", ", Name(name), EQUALS, to_cell(x))][1:]
