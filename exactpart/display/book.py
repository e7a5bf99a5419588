"""A table as a book sets it, whatever the format: what every row shares is said once.

Three things are done to the entries, and none changes a value.

1. A denominator that the entries share is taken out and stated once, in the table's key. So
   θ²/((θ + 1)(θ + 2)) becomes θ³, under "Divide each entry by (θ)₃".
2. A run of factors, such as θ(θ + 1)(θ + 2), becomes a factorial power, (θ)₃.
3. A shape is written by its multiplicities: (3, 1, 1) becomes 3 1².

For the first, each entry is read as a `Factored`: a rational number, and two multisets of factors,
those `above` the line and those `below` it. The common denominator is the union of the latter.

The models are Pitman's Combinatorial Stochastic Processes and chapter 26 of the DLMF.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import groupby
from math import lcm
from operator import itemgetter, or_
from typing import NamedTuple

from ..formulas.expression import Call, Expression, Name, call, parts
from ..formulas.runs import Factored, Powers, factored, with_runs
from .cells import Cell, as_number, is_decimal, is_integer, is_rational
from .grid import GAP, Column, Grid
from .notations import RAISED, in_unicode
from .sentences import EQUALS, Sentence, Symbol, pieces_of, sentence

Row = Sequence[Cell]

_X, _S = Name("x"), Name("s")
# An example of each factorial power, by its name and number of arguments, and that written out.
_EXAMPLES = {
    ("rf", 2): (call("rf", _X, 3), call("*", _X, call("+", _X, 1), call("+", _X, 2))),
    ("rf", 3): (
        call("rf", _X, 3, _S),
        call("*", _X, call("+", _X, _S), call("+", _X, call("*", 2, _S))),
    ),
    ("ff", 2): (call("ff", _X, 3), call("*", _X, call("+", _X, -1), call("+", _X, -2))),
}


class Page(NamedTuple):
    """`key` says how to read the entries, so it stays when the title is dropped."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    title: str
    key: str
    notes: Sequence[str]

    @property
    def heading(self) -> str:
        if not (self.title and self.key):
            return self.title or self.key
        stop = " " if self.title.endswith((".", "?", "!")) else ". "
        return Sentence.of(self.title, stop, self.key)

    def down_columns(self) -> Iterator[Iterator[Cell]]:
        """Give the cells of each column in turn, from the top."""
        return (map(itemgetter(i), self.rows) for i in range(len(self.columns)))


def set_as_book(table: Grid, common_denominator: bool | None, any_step: bool) -> Page:
    """Share a denominator, write runs as factorial powers, and shapes as 3 1².

    If `common_denominator` is None, that is done where it is a formula and saves room. `any_step`
    says whether the format has a sign for runs that do not rise by 1.
    """
    kept = [i for i, column in enumerate(table.columns) if not column.redundant]
    columns = [table.columns[i] for i in kept]
    rows: Sequence[Row] = table.rows
    if len(kept) < len(table.columns):
        rows = [[row[i] for i in kept] for row in rows]
    key = ""
    symbolic = any(isinstance(cell, Expression) for row in rows for cell in row)
    if common_denominator or (symbolic and common_denominator is None):
        shared = _over_denominator(columns, rows, bool(common_denominator), any_step)
        columns, rows, key = shared or (columns, rows, key)
    runs, shape = cache(with_runs), lru_cache(1 << 12)(_shape)
    formulas = (cell for row in rows for cell in row if isinstance(cell, Expression))
    # Once the notation is needed, pairs take it too, so that the rows are alike.
    shortest = 2 if symbolic and any(runs(x, any_step, 3) != x for x in formulas) else 3

    def written(column: Column, cell: Cell) -> Cell:
        if column.shape and isinstance(cell, tuple):
            return shape(cell)
        return runs(cell, any_step, shortest) if isinstance(cell, Expression) else cell

    rows = [tuple(map(written, columns, row)) for row in rows]
    shown = [cell for row in rows for cell in row] if symbolic else []
    if EQUALS not in pieces_of([key]):  # or else the key spells out its own notation
        shown += pieces_of([key])
    notes = [*_notation([*shown, *pieces_of([table.title])]), *table.notes]
    return Page(columns, rows, table.title, key, notes)


def _shape(sizes: tuple[Cell, ...]) -> Symbol:
    """Write a shape by its multiplicities, as 3 1²."""
    texts, sources = [], []
    for size, run in groupby(sizes):
        m = len(list(run))
        texts.append(f"{size}{str(m).translate(RAISED)}" if m > 1 else f"{size}")
        sources.append(f"{size}^{{{m}}}" if m > 1 else f"{size}")
    return Symbol(" ".join(texts), r"\;".join(sources))


def _notation(cells: Iterable[Cell]) -> list[str]:
    """Explain by an example each kind of factorial power that occurs."""
    calls = (x for cell in cells if isinstance(cell, Call) for x in parts(cell))
    used = {(x.function, len(x.arguments)) for x in calls if isinstance(x, Call)}
    pieces: list[Cell] = []
    for kind, (power, product) in _EXAMPLES.items():
        if kind in used:
            pieces += [" and " if pieces else "Here ", power, EQUALS, product]
    return [Sentence.of(*pieces, ", and so on.")] if pieces else []


def _over_denominator(
    columns: list[Column], rows: Sequence[Row], always: bool, any_step: bool
) -> tuple[list[Column], list[Row], str] | None:
    """Clear the denominators of the last columns: by one multiplier, or by one for each n.

    Give the new columns and rows, and the key that says what to divide by. Give None if there is no
    denominator or, unless it is wanted `always`, if that would save no room.
    """
    # The columns to clear start at the first exact one, of those at the end, that has a fraction.
    start = len(columns)
    while start and not columns[start - 1].outcome and all(_exact(x[start - 1]) for x in rows):
        start -= 1
    read = cache(_factored)
    entries = [[read(cell) for cell in row[start:]] for row in rows]
    has_bar = [any(x and (x.below or x.number.denominator > 1) for x in c) for c in zip(*entries)]
    if True not in has_bar:
        return None
    entries, start = [row[has_bar.index(True) :] for row in entries], start + has_bar.index(True)

    # The rows of one n share a denominator. A table with no column for n is one group.
    place = next((i for i, column in enumerate(columns[:start]) if column.key == "n"), None)
    ns = [None if place is None else row[place] for row in rows]
    groups: dict[Cell, list[Factored]] = {}
    for n, row in zip(ns, entries):
        groups.setdefault(n, []).extend(filter(None, row))
    groups = {n: group for n, group in groups.items() if group}
    below = {n: _least_multiple(group) for n, group in groups.items()}
    if not always and not _saves_room(entries, [below.get(n, Counter()) for n in ns], len(groups)):
        return None
    # Each divisor is that multiple, times the least whole number that clears the coefficients.
    nonzero = [(x, below[n]) for n, group in groups.items() for x in group if x.number]
    alike = all(x.below.total() == whole.total() for x, whole in nonzero)
    restored = _cancelled_parameter([x for x, _ in nonzero if alike])
    divisors = {
        n: Factored(
            Fraction(lcm(*(x.number.denominator for x in group))), restored + below[n], Counter()
        )
        for n, group in groups.items()
    }

    def cleared(x: Factored, by: Factored) -> Cell:
        """Give x times a multiple of its denominator."""
        same = x.below.total() == by.above.total() - len(restored)  # it has the whole denominator
        above = x.above + (restored if same else by.above - x.below) if x.number else Counter()
        return _cell(Factored(x.number * by.number, above, Counter()))

    result: list[Row] = [
        [*row[:start], *(cleared(x, divisors[n]) if x else y for x, y in zip(own, row[start:]))]
        for row, own, n in zip(rows, entries, ns)
    ]

    # One divisor is stated in the key. Several get a column, beside that of n.
    count, what = len(columns) - start, "each entry"
    if not all(column.outcome for column in columns[:start]):
        counted = {1: "column", 2: "two columns", 3: "three columns"}.get(count, f"{count} columns")
        what = f"the last {counted}"
    if len(divisors) == 1:
        divisor = _spelt_out(_cell(*divisors.values()), any_step)
        return columns, result, Sentence.of(f"Divide {what} by ", *divisor, ".")
    at = (place or 0) + 1
    result = [
        [*row[:at], _cell(divisors[n]) if n in divisors and n != last else None, *row[at:]]
        for row, n, last in zip(result, ns, [None, *ns])
    ]
    columns = [*columns[:at], Column("denominator", "Denominator", outcome=True), *columns[at:]]
    return columns, result, sentence("Divide {} by the denominator for its $n$.", what)


def _exact(cell: Cell) -> bool:
    """Say whether a cell is an exact value, or no value at all."""
    return cell is None or cell is GAP or is_rational(cell) or isinstance(cell, Expression)


def _factored(cell: Cell) -> Factored | None:
    if is_rational(cell):
        cell = as_number(cell)
    return factored(cell) if isinstance(cell, Expression) else None


def _cell(x: Factored) -> Cell:
    return x.formula() if x.above else x.number


def _least_multiple(entries: list[Factored]) -> Powers:
    """The longest denominator goes first, so that its factors keep their order."""
    distinct = [next(alike).below for _, alike in groupby(entries, lambda x: [*x.below.items()])]
    return reduce(or_, distinct, max(distinct, key=len))


def _saves_room(entries: list[list[Factored | None]], below: list[Powers], groups: int) -> bool:
    """Say whether the denominators are shared, and each column loses more factors than it gains."""
    fractions = 0
    for column in zip(*entries):
        pairs = [
            (x.below.total(), whole.total()) for x, whole in zip(column, below) if x and x.number
        ]
        if pairs and sum(2 * own - whole for own, whole in pairs) <= 0:
            return False
        fractions += sum(own > 0 for own, _ in pairs)
    return fractions > groups


def _cancelled_parameter(entries: list[Factored]) -> Powers:
    """Give θ if each entry is c θ^k/((θ + 1)(θ + 2)...), since books have (θ)_n below the line."""
    above, below = {f for x in entries for f in x.above}, {f for x in entries for f in x.below}
    names = [x for x in above if len(above) == 1 < len(below) and isinstance(x, Name)]
    return Counter(x for x in names if below == {call("+", x, i + 1) for i in range(len(below))})


def _spelt_out(x: Cell, any_step: bool) -> list[Cell]:
    """Give (θ)_6 = θ(θ + 1) ... (θ + 5) for a run, and anything else by itself."""
    if not isinstance(x, Call):
        return [x]
    short = with_runs(x, any_step)
    if not isinstance(short, Call) or short.function not in ("rf", "ff") or short == x:
        return [short]
    if len(x.arguments) <= 4:
        return [short, EQUALS, x]
    dots = Symbol("⋯(", r"\cdots (")
    return [short, EQUALS, call("*", *x.arguments[:2]), dots, x.arguments[-1], Symbol(")")]


def flush_right(page: Page) -> list[bool]:
    """Tell which columns hold only integers and monomials."""
    return [all(map(_sits_right, cells)) for cells in page.down_columns()]


def whole_places(page: Page) -> list[int]:
    """Count the most places before a decimal point in each column, or 0 if it has no point."""
    columns = map(list, page.down_columns())
    return [max(map(_places, cells)) if any(map(is_decimal, cells)) else 0 for cells in columns]


def indent(cell: Cell, places: int, digit: str) -> str:
    """Give the blanks, each as wide as a digit, that put a number's point after so many places."""
    return digit * (places - own) if places and (own := _places(cell)) else ""


def _places(cell: Cell) -> int:
    if is_decimal(cell) or is_integer(cell):
        return len(in_unicode(cell).partition(" ")[0].partition(".")[0])
    return 0


def _sits_right(cell: Cell) -> bool:
    if isinstance(cell, Expression):
        return all(x.function in ("*", "^") for x in parts(cell) if isinstance(x, Call))
    return cell is None or cell is GAP or is_integer(cell)
