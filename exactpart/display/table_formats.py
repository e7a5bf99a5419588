"""A table in each format, a line at a time, so that a long one never has to be held as text.

Text is for a terminal. Markdown, HTML and LaTeX are for print, and start from the `Page` that
`book.py` sets. CSV and JSON are for programs, and hold every value exactly. In each format a user's
own text is escaped, so that it stays text.
"""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain
from operator import call

from ..combinatorics import SetPartition
from ..formulas.expression import Expression, free_names
from ..progress import tracked
from .book import Page, flush_right, indent, set_as_book, whole_places
from .cells import Cell, decimal_of, is_decimal, is_integer, is_rational, jsonable, plain, pretty
from .escapes import ascii_html, markdown_text, one_line
from .grid import Column, Grid, Style
from .notations import html_sentence, in_html, in_unicode, markdown_line, needs_latex
from .sentences import Sentence
from .table_latex import latex_table

# A cell longer than this overhangs its column, so that it does not pad all the other rows.
_WIDEST_COLUMN = 100
_MOST_ROWS_KEPT, _OVERHANGING = 250_000, 10**600
# What a spreadsheet takes for neither a date nor a formula: an integer, or one plain word.
_SPREADSHEET_SAFE = re.compile(r"0|-?[1-9][0-9]*|[A-Za-z_]*")
_RULED = "border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums"


def _text(table: Grid, style: Style) -> Iterator[str]:
    if style.common_denominator:
        page = set_as_book(table, True, any_step=False)
        title, write, pad = in_unicode(page.heading), in_unicode, " "
    else:
        page = Page(table.columns, table.rows, table.title, "", table.notes)
        title, write, pad = table.title, pretty, ""
    if title:
        yield from (one_line(title), "")
    rights = flush_right(page) if pad else _integral(page)
    rows, widths = _aligned(page, rights, lambda cell: one_line(write(cell)), pad, least=1)
    yield "  ".join(next(rows)).rstrip()
    yield "  ".join("-" * width for width in widths)
    for row in rows:
        yield "  ".join(row).rstrip()
    if page.notes:
        yield ""
        for note in page.notes:
            yield from map(one_line, write(note).splitlines())


def _markdown(table: Grid, style: Style) -> Iterator[str]:
    """Unicode is readable everywhere, so LaTeX is used only if some formula needs it."""
    page = set_as_book(table, style.common_denominator, any_step=False)
    formulas = {x for row in page.rows for x in row if isinstance(x, Expression | Sentence)}
    with_latex = any(map(needs_latex, formulas))

    def write(cell: Cell) -> str:
        if cell is not None and (with_latex or needs_latex(cell)):
            return markdown_line([cell])
        return markdown_text(in_unicode(cell))

    if style.label:
        yield from (f'<a id="{style.label}"></a>', "")
    if title := write(page.title).strip():
        yield from (f"**{title}**", "")
    if page.key:
        yield from (write(page.key), "")
    rights = flush_right(page)
    rows, widths = _aligned(page, rights, write, "&numsp;", least=3)
    rule = ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, rights)]
    for row in chain([next(rows), rule], rows):
        yield "| " + " | ".join(row) + " |"
    for note in page.notes:
        yield from ("", write(note).strip())


def _aligned(
    page: Page,
    rights: list[bool],
    write: Callable[[Cell], str],
    pad: str,
    least: int,
) -> tuple[Iterator[list[str]], list[int]]:
    """Give the header and the rows with their cells padded, and the width of each column.

    `pad` is as wide as a digit, and lines up the decimal points.
    """

    def text(cell: Cell, places: int) -> str:
        if type(cell) is int or isinstance(cell, Fraction | SetPartition):  # with nothing to escape
            return indent(cell, places, pad) + pretty(cell)
        return indent(cell, places, pad) + write(cell)

    def texts(rows: Iterable[Iterable[Cell]]) -> Iterator[list[str]]:
        yield [write(column.header) for column in page.columns]
        yield from (list(map(text, row, places)) for row in rows)

    places = whole_places(page) if pad else [0] * len(rights)
    # A long table is written twice rather than kept: once to be measured, and once to be shown.
    is_short = len(page.rows) <= _MOST_ROWS_KEPT and not any(
        map(_overhangs, chain.from_iterable(page.rows))
    )
    kept = list(texts(page.rows)) if is_short else None
    measured = ([None if _overhangs(x) else x for x in row] for row in page.rows)
    widths = [least] * len(places)
    for row in tracked(kept or texts(measured), "Measuring rows", len(page.rows)):
        widths = [len(x) if w < len(x) <= _WIDEST_COLUMN else w for x, w in zip(row, widths)]
    pads = [str.rjust if right else str.ljust for right in rights]
    return (list(map(call, pads, row, widths)) for row in kept or texts(page.rows)), widths


def _overhangs(cell: Cell) -> bool:
    """Tell, without writing it, that a number is far wider than any column."""
    return is_rational(cell) and cell.denominator > _OVERHANGING


def _integral(page: Page) -> list[bool]:
    """Tell which columns hold only integers: those are aligned on the right."""
    return [all(x is None or is_integer(x) for x in cells) for cells in page.down_columns()]


class _Echo:
    """A file for `csv.writer`, whose `writerow` returns what `write` does."""

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n")


def _csv(table: Grid, style: Style) -> Iterator[str]:
    line = csv.writer(_Echo()).writerow
    twins = _with_twins(table)
    keys = [column.key for column in table.columns]
    keys += [f"{keys[i]}_decimal" for i in twins]
    rows, note = table.rows, []
    if table.notes:  # they fill the first cell of a last column, so they need a row
        keys.append("note")
        rows, note = rows or ((None,) * len(table.columns),), [" ".join(table.notes)]
    yield line(key if re.fullmatch(r"[A-Za-z][\w=]*", key) else _csv_cell(key) for key in keys)
    for row in rows:
        decimals = (row[i] if is_decimal(row[i]) else decimal_of(row[i]) for i in twins)
        yield line(map(_csv_cell, (*row, *decimals, *note)))
        note = [""] * len(note)


def _with_twins(table: Grid) -> list[int]:
    """Find the columns that get a twin in decimals: those that a program may not read as numbers.

    Probabilities count even where all are 0 or 1, so that a table's columns do not depend on that.
    """
    twins: list[int] = []
    for i, column in enumerate(table.columns):
        cells = [row[i] for row in table.rows if row[i] is not None and not is_decimal(row[i])]
        are_numbers = all(
            is_rational(x) or (isinstance(x, Expression) and not free_names(x)) for x in cells
        )
        fit_in_64_bits = all(is_integer(x) and abs(int(x)) < 2**63 for x in cells)
        continues_a_triangle = twins and "=" in column.key  # as k=3 does after k=2
        is_probability = column.key in ("probability", "eppf") or continues_a_triangle
        if cells and are_numbers and (is_probability or not fit_in_64_bits):
            twins.append(i)
    return twins


def _csv_cell(cell: Cell) -> str:
    """Put an apostrophe before what a spreadsheet would take for a date, as 1/2, or a formula."""
    if isinstance(cell, tuple | SetPartition):
        return json.dumps(jsonable(cell, outcome=True))  # a spreadsheet reads (3) as -3
    text = plain(cell)
    if is_decimal(cell) and text[-1].isdigit():
        return text
    if _SPREADSHEET_SAFE.fullmatch(text):
        return text
    if isinstance(cell, str) and re.match(r"[a-z_]+\(", text):  # a model
        return one_line(text)
    return "'" + (text if is_rational(cell) else one_line(text))


def _json(table: Grid, style: Style) -> Iterator[str]:
    described = {"title": table.title, "notes": table.notes}
    head = {key: value for key, value in described.items() if value} | dict(table.extra)
    yield json.dumps({**head, "rows": []}).removesuffix("]}")
    for number, row in enumerate(table.rows, 1):
        entry = {c.key: jsonable(cell, outcome=c.outcome) for c, cell in zip(table.columns, row)}
        yield "  " + json.dumps(entry) + ("," if number < len(table.rows) else "")
    yield "]}"


def _html(table: Grid, style: Style) -> Iterator[str]:
    page = set_as_book(table, style.common_denominator, any_step=True)
    sides = ["right" if right else "left" for right in flush_right(page)]
    places = whole_places(page)

    def line(tag: str, texts: Iterable[str]) -> str:
        cells = (
            f'<{tag} style="text-align: {s}; padding: .2em .6em">{x}</{tag}>'
            for s, x in zip(sides, texts)
        )
        return f"<tr>{''.join(cells)}</tr>"

    def entry(cell: Cell, column: Column, places: int) -> str:
        if isinstance(cell, str) and not column.outcome:
            return html_sentence(cell)
        return indent(cell, places, "\u2007") + in_html(cell)

    # The classes stop a notebook's MathJax from reading text between dollars as mathematics.
    anchor = f' id="{style.label}"' if style.label else ""
    yield f'<table{anchor} class="tex2jax_ignore mathjax_ignore" style="{_RULED}">'
    if page.heading:
        yield ascii_html(
            f'<caption style="min-width: 22em">{html_sentence(page.heading)}</caption>'
        )
    header = line("th", (html_sentence(column.header) for column in page.columns))
    yield ascii_html(f'<thead style="border-bottom: 1px solid">{header}</thead>')
    yield "<tbody>"
    for row in page.rows:
        yield ascii_html(line("td", map(entry, row, page.columns, places)))
    yield "</tbody>"
    yield "</table>"
    for note in page.notes:
        yield ascii_html(f'<p class="tex2jax_ignore mathjax_ignore">{html_sentence(note)}</p>')


def _latex(table: Grid, style: Style) -> Iterator[str]:
    return latex_table(set_as_book(table, style.common_denominator, any_step=True), style)


FORMATS: dict[str, Callable[[Grid, Style], Iterator[str]]] = {
    "text": _text,
    "markdown": _markdown,
    "csv": _csv,
    "json": _json,
    "html": _html,
    "latex": _latex,
}
