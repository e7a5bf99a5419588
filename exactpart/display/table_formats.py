"""A table in each format, a line at a time."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from ..combinatorics import SetPartition
from .cells import Cell, is_rational, jsonable, plain, pretty
from .escapes import html_text, markdown_text, one_line
from .grid import Grid
from .table_latex import latex_table

# A cell longer than this overhangs its column, so that it does not pad all the other rows.
_WIDEST_COLUMN = 100
# What a spreadsheet keeps as it is: an integer of up to 15 digits, or one plain word.
_SPREADSHEET_SAFE = re.compile(r"0|-?[1-9][0-9]{0,14}|[A-Za-z_]*")


def _text(table: Grid) -> Iterator[str]:
    if table.title:
        yield from (one_line(table.title), "")
    (header, *rows), widths = _aligned(table, one_line, least=1)
    yield "  ".join(header).rstrip()
    yield "  ".join("-" * width for width in widths)
    for row in rows:
        yield "  ".join(row).rstrip()
    if table.notes:
        yield ""
        for note in table.notes:
            yield from map(one_line, note.splitlines())


def _markdown(table: Grid) -> Iterator[str]:
    if table.title:
        yield from (f"**{markdown_text(table.title.strip())}**", "")
    (header, *rows), widths = _aligned(table, markdown_text, least=3)
    rule = ["-" * (w - 1) + (":" if right else "-") for w, right in zip(widths, _integral(table))]
    for row in (header, rule, *rows):
        yield "| " + " | ".join(row) + " |"
    for note in table.notes:
        yield from ("", markdown_text(note.strip()))


def _aligned(
    table: Grid, escape: Callable[[str], str], least: int
) -> tuple[list[tuple[str, ...]], list[int]]:
    """Give the header and the rows with their cells padded, and the width of each column."""
    columns, widths = [], []
    for i, (column, right) in enumerate(zip(table.columns, _integral(table))):
        texts = [escape(column.header), *(_readable(row[i], escape) for row in table.rows)]
        width = max([least, *(size for size in map(len, texts) if size <= _WIDEST_COLUMN)])
        columns.append([text.rjust(width) if right else text.ljust(width) for text in texts])
        widths.append(width)
    return list(zip(*columns)), widths


def _readable(cell: Cell, escape: Callable[[str], str]) -> str:
    """Write a cell for a reader. Numbers and partitions hold nothing that needs an escape."""
    text = pretty(cell)
    return text if is_rational(cell) or isinstance(cell, SetPartition) else escape(text)


def _integral(table: Grid) -> list[bool]:
    """Tell which columns hold only integers: those are aligned on the right."""
    return [
        all(row[i] is None or getattr(row[i], "denominator", 0) == 1 for row in table.rows)
        for i in range(len(table.columns))
    ]


class _Echo:
    """A file for `csv.writer`, whose `writerow` returns what `write` does."""

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n")


def _csv(table: Grid) -> Iterator[str]:
    line = csv.writer(_Echo()).writerow
    keys = [column.key for column in table.columns]
    rows: Iterable[Sequence[Cell]] = table.rows
    if table.notes:
        first, *others = table.rows or [(None,) * len(keys)]
        rows = [(*first, " ".join(table.notes)), *((*row, None) for row in others)]
        keys.append("note")
    yield line(key if re.fullmatch(r"[A-Za-z][\w=]*", key) else _csv_cell(key) for key in keys)
    for row in rows:
        yield line(map(_csv_cell, row))


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, tuple | SetPartition):
        return json.dumps(jsonable(cell, outcome=True))  # a spreadsheet reads (3) as -3
    text = plain(cell)
    if isinstance(cell, Decimal | float) and text[-1].isdigit():
        return text
    if _SPREADSHEET_SAFE.fullmatch(text):
        return text
    return "'" + (text if is_rational(cell) else one_line(text))


def _json(table: Grid) -> Iterator[str]:
    described = {"title": table.title, "notes": table.notes}
    head = {key: value for key, value in described.items() if value} | dict(table.extra)
    yield json.dumps({**head, "rows": []}).removesuffix("]}")
    for number, row in enumerate(table.rows, 1):
        entry = {c.key: jsonable(cell, outcome=c.outcome) for c, cell in zip(table.columns, row)}
        yield "  " + json.dumps(entry) + ("," if number < len(table.rows) else "")
    yield "]}"


def _html(table: Grid) -> Iterator[str]:
    styles = [f' style="text-align: {"right" if right else "left"}"' for right in _integral(table)]

    def line(tag: str, cells: Iterable[Cell]) -> str:
        texts = (_readable(cell, html_text) for cell in cells)
        return "<tr>" + "".join(f"<{tag}{s}>{x}</{tag}>" for s, x in zip(styles, texts)) + "</tr>"

    def ascii_only(markup: str) -> str:
        """A fragment cannot declare its encoding, so α is written as a character reference."""
        return markup.encode("ascii", "xmlcharrefreplace").decode()

    # The classes stop a notebook's MathJax from reading text between dollars as mathematics.
    yield '<table class="tex2jax_ignore mathjax_ignore">'
    if table.title:
        yield ascii_only(f"<caption>{html_text(table.title)}</caption>")
    yield ascii_only(f"<thead>{line('th', (column.header for column in table.columns))}</thead>")
    yield "<tbody>"
    for row in table.rows:
        yield ascii_only(line("td", row))
    yield "</tbody>"
    yield "</table>"
    for note in table.notes:
        yield ascii_only(f'<p class="tex2jax_ignore mathjax_ignore">{html_text(note)}</p>')


def _latex(table: Grid) -> Iterator[str]:
    return latex_table(table, _integral(table))


FORMATS: dict[str, Callable[[Grid], Iterator[str]]] = {
    "text": _text,
    "markdown": _markdown,
    "csv": _csv,
    "json": _json,
    "html": _html,
    "latex": _latex,
}
