"""Points and cells. Whether a point is in a cell is decided exactly, never by SymPy's numerics.

A cell is a set of points whose mass is asked for. A point that is a number is held as a `Value`,
which is exact and may hold parameters, and any other point as it was given.

Each cell is made of finitely many points and intervals. Its marks are those points, and the ends of
those intervals. The marks of some cells cut the line into pieces: the marks themselves, and the
open gaps between neighbours. Each piece lies wholly inside or wholly outside each cell. So a cell's
mass, and whether cells overlap or cover, are found by going through finitely many pieces.
"""

from __future__ import annotations

import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from math import inf
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeGuard

from flint import fmpq

from ..arithmetic.conditions import integer, nonnegative
from ..arithmetic.enclosures import sign
from ..arithmetic.values import Value, parameters_of
from ..errors import InputError, LimitError, is_sequence
from ..formulas.libraries import is_instance
from .numbers import Numbers

if TYPE_CHECKING:
    from sympy import Basic, Set

#: A set of points, a single point, a SymPy set, or an event such as (X > 0) & (X <= 1).
CellLike: TypeAlias = "Iterable[Hashable] | Hashable | Basic"
Point: TypeAlias = Hashable
#: An end of an interval, which is None if it is infinite.
End: TypeAlias = Value | None

MAX_LISTED = 100_000  # points of a range


class Gap(NamedTuple):
    """The open interval between two neighbouring marks."""

    low: End
    high: End


class Cell(NamedTuple):
    holds: Callable[[Point | Gap], bool]  # a gap is asked about only if no mark lies inside it
    marks: list[Point]  # the points at which that may change
    hull: tuple[End, End] = None, None  # it lies between these
    is_finite: bool = False  # whether it is just its marks


def is_number(point: Point) -> TypeGuard[Value]:
    return isinstance(point, Value)


def read_number(x: Any, numbers: Numbers) -> Value:
    """Read a point on the line. A float is the decimal that it prints as, however long."""
    if isinstance(x, bool):
        x = int(x)
    if is_instance(x, "sympy", "Float"):
        x = float(x)
    if isinstance(x, Real) and not isinstance(x, Rational):
        x = Decimal(str(x))
    return numbers.read(x, "point")


def read_point(x: object, numbers: Numbers, numeric: bool = False) -> Point:
    """Read any point. A text or a symbol is a name, unless all points are `numeric`."""
    if (
        numeric
        or isinstance(x, Real | Decimal)
        or (is_instance(x, "sympy", "Basic") and x.is_number)
    ):
        return read_number(x, numbers)
    if not isinstance(x, Hashable):
        raise InputError(f"The point {reprlib.repr(x)} must be a number, a text or a tuple.")
    return x.name if is_instance(x, "sympy", "Basic") and x.is_Symbol else x


def order(x: Value, y: Value, numbers: Numbers) -> int:
    """Give the sign of x - y, or refuse if the symbols' assumptions are not proved to settle it."""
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
    starts = (piece.low if isinstance(piece, Gap) else piece for piece in pieces)
    # The pieces that start at a rational lie in order on a line, so that bisection finds those
    # within a cell's hull. The others are tried against every cell.
    rational = {i: x for i, x in enumerate(starts) if isinstance(x, fmpq)}
    elsewhere = [i for i in range(len(pieces)) if i not in rational]
    start = rational.__getitem__
    line = sorted(rational, key=start)
    found: list[list[int]] = [[] for _ in pieces]
    for number, cell in enumerate(cells):
        if cell.is_finite:
            near = [places[x] for x in cell.marks if x in places]
        else:
            low, high = cell.hull
            first = bisect_left(line, low, key=start) if isinstance(low, fmpq) else 0
            last = bisect_right(line, high, key=start) if isinstance(high, fmpq) else None
            near = [i for i in (*line[first:last], *elsewhere) if cell.holds(pieces[i])]
        for i in near:
            found[i].append(number)
    return found


class CellReader(NamedTuple):
    """Reads the cells that a user gives, for one base measure."""

    numbers: Numbers
    numeric: bool  # every point is a number
    diffuse: bool  # a gap stands for all the reals in it, and not only for the integers

    def read(self, cell: Any) -> Cell:
        if is_instance(cell, "sympy", "Set"):
            return self._sympy_set(cell)
        if is_instance(cell, "sympy", "Basic") and (cell.is_Relational or cell.is_Boolean):
            return self.read(_solutions(cell))
        if self.diffuse and _is_pair(cell):
            raise InputError(
                f"The cell {cell} must be a set: write Interval(a, b) for the points between two "
                "ends, or {a, b} for two points."
            )
        if isinstance(cell, range) and len(cell) > MAX_LISTED:
            raise LimitError(f"{cell} is past the limit of {MAX_LISTED:,} points: use an Interval.")
        return self._points(cell if is_sequence(cell) else [cell])

    def read_part(self, cell: CellLike) -> Cell:
        """Read a cell of a partition. Two points hold none of a density, so a pair is an interval.

        It is open: if an end has mass, the cells do not cover it, and the user is asked.
        """
        if self.diffuse and _is_pair(cell):
            return self._interval(*cell, left_open=True, right_open=True)
        return self.read(cell)

    def _points(self, given: Iterable[object]) -> Cell:
        points = dict.fromkeys(read_point(x, self.numbers, self.numeric) for x in given)
        return Cell(lambda x: not isinstance(x, Gap) and x in points, list(points), is_finite=True)

    def _sympy_set(self, cell: Set) -> Cell:
        from sympy import Complement, Intersection, Range, S, Union

        if cell.is_FiniteSet:  # as the empty set is
            return self._points(cell.args)
        if cell is S.UniversalSet:
            return Cell(lambda x: True, [])
        if cell.is_Interval:
            return self._interval(cell.start, cell.end, cell.left_open, cell.right_open)
        if isinstance(cell, Union | Intersection | Complement):
            parts = list(map(self.read, cell.args))
            marks = [mark for part in parts for mark in part.marks]
            if cell.is_Complement:
                return Cell(lambda x: parts[0].holds(x) and not parts[1].holds(x), marks)
            join = any if cell.is_Union else all
            return Cell(lambda x: join(part.holds(x) for part in parts), marks)
        is_range = isinstance(cell, Range) and not cell.free_symbols
        if is_range and cell.size <= MAX_LISTED and (self.diffuse or abs(cell.step) != 1):
            return self._points(cell)
        in_a_row = cell in (S.Integers, S.Naturals, S.Naturals0) or (
            is_range and abs(cell.step) == 1
        )
        if in_a_row and not self.diffuse:  # then all of a gap's mass is at its integers
            span = self._interval(cell.inf, cell.sup, left_open=False, right_open=False)
            return Cell(
                lambda x: span.holds(x) and (not is_number(x) or integer(x) is True), span.marks
            )
        raise InputError(
            f"The cell {cell} must be made of intervals and finitely many points, by union, "
            "intersection and complement."
        )

    def _interval(self, start: object, end: object, left_open: bool, right_open: bool) -> Cell:
        low = None if start == -inf else read_number(start, self.numbers)
        high = None if end == inf else read_number(end, self.numbers)

        def passes(x: End, edge: End, side: int, is_open: bool) -> bool:
            """Say whether x is above the edge (side 1) or below it (-1), or on a closed one."""
            if edge is None or x is None:
                return edge is None
            return order(x, edge, self.numbers) * side >= (1 if is_open else 0)

        def holds(x: Point | Gap) -> bool:
            if isinstance(x, Gap):
                return passes(x.low, low, 1, False) and passes(x.high, high, -1, False)
            return is_number(x) and passes(x, low, 1, left_open) and passes(x, high, -1, right_open)

        return Cell(holds, [x for x in (low, high) if x is not None], (low, high))


def _is_pair(cell: object) -> TypeGuard[tuple[object, object]]:
    return isinstance(cell, tuple | list) and len(cell) == 2


def _solutions(event: Basic) -> Set:
    """Give the set on which a random variable meets comparisons such as (X > 0) & (X <= 1)."""
    from sympy import And, Intersection, Interval, Or, Union, oo
    from sympy.stats.rv import RandomSymbol

    def solved(part: Basic) -> Set:
        if isinstance(part, And | Or):
            join = Intersection if isinstance(part, And) else Union
            return join(*map(solved, part.args), evaluate=False)
        for test in (part, part.reversed) if part.is_Relational else ():
            if {test.lhs} == variables and not test.rhs.has(test.lhs):
                end = test.rhs
                op = test.rel_op
                below = Interval(-oo, end, right_open=op != "<=")
                above = Interval(end, oo, left_open=op != ">=")
                apart = Union(below, above, evaluate=False)
                return {"<": below, ">": above, "=": Interval(end, end), "!": apart}[op[0]]
        raise InputError(f"The cell {event} must compare one variable with numbers, as in X <= 0.")

    variables = event.atoms(RandomSymbol) or event.free_symbols
    return solved(event)
