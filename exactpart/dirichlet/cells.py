"""Points and cells. Whether a point is in a cell is decided exactly, never by SymPy's numerics.

A point that is a number is held as a `Value`, and any other as it was given.
"""

from __future__ import annotations

import numbers as abstract
import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from math import inf
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from ..arithmetic.conditions import integer, nonnegative
from ..arithmetic.enclosures import sign
from ..arithmetic.values import ONE, Symbolic, Value, parameters_of
from ..errors import InputError, LimitError, is_sequence
from .numbers import Numbers

Point: TypeAlias = Any

MAX_LISTED = 100_000  # points of a range


class Gap(NamedTuple):
    """The open interval between two neighbouring points of interest. None is an infinite end."""

    low: Any  # a value, or None for no end
    high: Any


class Cell(NamedTuple):
    holds: Callable[[Point | Gap], bool]  # a gap is asked about only if no mark lies inside it
    marks: list[Point]  # the points at which that may change
    hull: tuple[Any, Any] = None, None  # rationals between which it lies, or None for no bound
    is_finite: bool = False  # whether it is just its marks


def is_number(point: Point) -> bool:
    return isinstance(point, fmpq | Symbolic)


def read_point(x: Any, numbers: Numbers, numeric: bool = False) -> Point:
    """A float is the decimal that it prints as. Text is a number only if points are `numeric`."""
    if isinstance(x, bool) or (getattr(x, "is_Symbol", False) and not numeric):
        return ONE * int(x) if isinstance(x, bool) else x.name
    if getattr(x, "is_Float", False):
        x = float(x)
    if isinstance(x, abstract.Real) and not isinstance(x, abstract.Rational):
        x = Decimal(str(x))
    if numeric or isinstance(x, abstract.Rational | Decimal) or getattr(x, "is_number", False):
        return numbers.read(x, "point")
    if not isinstance(x, Hashable):
        raise InputError(f"The point {reprlib.repr(x)} must be a number, a text or a tuple.")
    return x


def order(x: Value, y: Value, numbers: Numbers) -> int:
    """Give the sign of x - y."""
    if not parameters_of(x - y):
        return sign(x - y)
    for side in (-1, 1):
        if numbers.rule_out(nonnegative((y - x) * side)):
            return side
    raise InputError(
        f"Which of {numbers.text(x)} and {numbers.text(y)} is the greater is not known: give "
        "numbers, or symbols whose assumptions settle it."
    )


def holders(pieces: Sequence[Point | Gap], cells: Sequence[Cell]) -> list[list[int]]:
    """List the cells that hold each piece. A cell is asked only about the pieces near it."""
    places = {piece: i for i, piece in enumerate(pieces) if not isinstance(piece, Gap)}
    starts = [piece.low if isinstance(piece, Gap) else piece for piece in pieces]
    elsewhere = [i for i, x in enumerate(starts) if not isinstance(x, fmpq)]
    start = starts.__getitem__
    line = sorted({*range(len(pieces))}.difference(elsewhere), key=start)
    found: list[list[int]] = [[] for _ in pieces]
    for number, cell in enumerate(cells):
        if cell.is_finite:
            near = [places[x] for x in cell.marks if x in places]
        else:
            low, high = cell.hull
            first = 0 if low is None else bisect_left(line, low, key=start)
            last = len(line) if high is None else bisect_right(line, high, key=start)
            near = [i for i in (*line[first:last], *elsewhere) if cell.holds(pieces[i])]
        for i in near:
            found[i].append(number)
    return found


class CellReader(NamedTuple):
    numbers: Numbers
    numeric: bool  # every point is a number
    diffuse: bool  # a gap stands for all the reals in it, and not only for the integers

    def read(self, cell: Any) -> Cell:
        if getattr(cell, "is_FiniteSet", False):
            return self._points(cell.args)
        if hasattr(cell, "is_Interval"):
            return self._sympy_set(cell)
        if getattr(cell, "is_Relational", False) or getattr(cell, "is_Boolean", False):
            return self.read(_solutions(cell))
        if self.diffuse and _is_pair(cell):
            raise InputError(
                f"The cell {cell} must be a set: write Interval(a, b) for the points between two "
                "ends, or {a, b} for two points."
            )
        if isinstance(cell, range) and len(cell) > MAX_LISTED:
            raise LimitError(f"{cell} is past the limit of {MAX_LISTED:,} points: use an Interval.")
        is_one = not is_sequence(cell)
        return self._points([cell] if is_one else cell)

    def read_part(self, cell: Any) -> Cell:
        """Read a cell of a partition. Two points hold none of a density, so a pair is an interval.

        It is open: if an end has mass, the cells do not cover it, and the user is asked.
        """
        if self.diffuse and _is_pair(cell):
            return self._interval(cell[0], cell[1], True, True)
        return self.read(cell)

    def _points(self, given: Iterable[Any]) -> Cell:
        points = dict.fromkeys(read_point(x, self.numbers, self.numeric) for x in given)
        return Cell(lambda x: not isinstance(x, Gap) and x in points, list(points), is_finite=True)

    def _sympy_set(self, cell: Any) -> Cell:
        import sympy

        if cell is sympy.S.EmptySet or cell is sympy.S.UniversalSet:
            return Cell(lambda x: cell is sympy.S.UniversalSet, [])
        if cell.is_Interval:
            return self._interval(cell.start, cell.end, cell.left_open, cell.right_open)
        if isinstance(cell, sympy.Union | sympy.Intersection | sympy.Complement):
            parts = list(map(self.read, cell.args))
            marks = [mark for part in parts for mark in part.marks]
            if cell.is_Complement:
                return Cell(lambda x: parts[0].holds(x) and not parts[1].holds(x), marks)
            join = any if cell.is_Union else all
            return Cell(lambda x: join(part.holds(x) for part in parts), marks)
        is_range = isinstance(cell, sympy.Range) and not cell.free_symbols
        if is_range and cell.size <= MAX_LISTED and (self.diffuse or abs(cell.step) != 1):
            return self._points(cell)
        in_a_row = cell in (sympy.S.Integers, sympy.S.Naturals, sympy.S.Naturals0) or (
            is_range and abs(cell.step) == 1
        )
        if in_a_row and not self.diffuse:
            span = self._interval(cell.inf, cell.sup, False, False)
            return Cell(
                lambda x: span.holds(x) and (isinstance(x, Gap) or integer(x) is True), span.marks
            )
        raise InputError(
            f"The cell {cell} must be made of intervals and finitely many points, by union, "
            "intersection and complement."
        )

    def _interval(self, start: Any, end: Any, left_open: bool, right_open: bool) -> Cell:
        low = None if start == -inf else read_point(start, self.numbers, True)
        high = None if end == inf else read_point(end, self.numbers, True)

        def passes(x: Value, edge: Value | None, side: int, is_open: bool) -> bool:
            if edge is None or x is None:
                return edge is None
            return order(x, edge, self.numbers) * side >= bool(is_open)

        def holds(x: Point | Gap) -> bool:
            if isinstance(x, Gap):
                return passes(x.low, low, 1, False) and passes(x.high, high, -1, False)
            return is_number(x) and passes(x, low, 1, left_open) and passes(x, high, -1, right_open)

        first, last = (x if isinstance(x, fmpq) else None for x in (low, high))
        return Cell(holds, [x for x in (low, high) if x is not None], (first, last))


def _is_pair(cell: Any) -> bool:
    return isinstance(cell, tuple | list) and len(cell) == 2


def _solutions(event: Any) -> Any:
    """Give the set on which a random variable meets comparisons such as (X > 0) & (X <= 1)."""
    import sympy
    from sympy.stats.rv import RandomSymbol

    interval: Any = sympy.Interval

    def solved(part: Any) -> Any:
        if isinstance(part, sympy.And | sympy.Or):
            join = sympy.Intersection if isinstance(part, sympy.And) else sympy.Union
            return join(*map(solved, part.args), evaluate=False)
        for test in (part, part.reversed) if part.is_Relational else ():
            if {test.lhs} == variables and not test.rhs.has(test.lhs):
                end, op = test.rhs, test.rel_op
                below = interval(-sympy.oo, end, right_open=op != "<=")
                above = interval(end, sympy.oo, left_open=op != ">=")
                apart = sympy.Union(below, above, evaluate=False)
                return {"<": below, ">": above, "=": interval(end, end), "!": apart}[op[0]]
        raise InputError(f"The cell {event} must compare one variable with numbers, as in X <= 0.")

    variables = event.atoms(RandomSymbol) or event.free_symbols
    return solved(event)
