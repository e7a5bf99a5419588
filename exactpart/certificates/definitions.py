"""What a report must tell its reader first: what its signs mean, and which values it takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..arithmetic.substitution import Point
from ..display.cells import Cell
from ..display.sentences import EQUALS, Line, prose
from ..formulas.expression import Call, Name, call, parts
from ..formulas.presentation import to_cell

_MEANINGS = {
    "rf": ("{} is $x(x + 1)⋯(x + m − 1)$", "x", "m"),
    "ff": ("{} is $x(x − 1)⋯(x − m + 1)$", "x", "m"),
    "count": ("{} is the number of blocks of size $m$", "m"),
}


def meanings(formulas: Iterable[Cell]) -> Iterator[Line]:
    """Define the functions whose notation differs from book to book."""
    inside = [x for whole in formulas for x in parts(whole) if isinstance(x, Call)]
    used = {x.function for x in inside}
    for name, (words, *arguments) in _MEANINGS.items():
        if name in used:
            yield prose(words + ".", call(name, *map(Name, arguments)))
    factorials = (x for x in inside if x.function in ("factorial", "Gamma"))
    if any(call("neg", Name("k")) in parts(x) and Name("n") not in parts(x) for x in factorials):
        yield prose("To divide by a factorial at a pole, such as $(−1)!$, gives 0.")


def assignments(point: Point) -> Line:
    pieces = [[", ", Name(name), EQUALS, to_cell(x)] for name, x in point.items()]
    return [piece for group in pieces for piece in group][1:]
