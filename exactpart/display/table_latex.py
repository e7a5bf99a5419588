"""A table in booktabs style that stays on the page.

A tabular cannot break, so a long table is set in parts. A number too long for a line is wrapped in
its cell, and one too long for that is named in its cell and written out after the table.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from .cells import is_rational, latex_cell, pretty
from .escapes import latex_text
from .grid import Grid

# The measures are those of a 10-point article, whose page is smaller than most.
_LINES_ON_A_PAGE = 24
_CHARACTERS_ON_A_LINE = 68
_MOST_DIGITS_UNWRAPPED = 45
_MOST_DIGITS_IN_A_CELL = 400
_WRAPPED_SHARE = 0.6  # of the line, for all the wrapped cells of a row together

_BREAKABLE = r"\def\breakable#1{\ifx#1\relax\else#1\allowbreak\expandafter\breakable\fi}"
_SHRINK = (
    r"\providecommand{\resizebox}[2]{}% With graphicx, a wide table shrinks to fit.",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
)


def latex_table(table: Grid, right: list[bool]) -> Iterator[str]:
    """Write the table, with the columns that `right` marks aligned on the right."""
    yield r"% Needs \usepackage{amsmath, booktabs}."
    yield r"\begin{center}"
    yield r"\renewcommand{\arraystretch}{1.6}"
    if table.title:
        yield latex_text(table.title) + r"\par\nopagebreak\medskip"
    overlong: list[str] = []
    for number, (rows, width) in enumerate(_parts(table, overlong)):
        if number:
            yield r"\par\medskip"
        yield from _tabular(table, right, rows, shrink=width > _CHARACTERS_ON_A_LINE)
    for note in table.notes:
        yield r"\par\nopagebreak\medskip{\small " + latex_text(note) + r"\par}"
    if overlong:
        yield _BREAKABLE
    for number, text in enumerate(overlong, 1):
        # A paragraph each for the numerator and the denominator spares TeX's memory.
        digits = _breakable(text, slash=r"\par/ ")
        yield rf"\par\medskip{{\raggedright $x_{{{number}}}$ = {digits}\par}}"
    yield r"\end{center}"


def _tabular(table: Grid, right: list[bool], rows: list[str], shrink: bool) -> Iterator[str]:
    if any(r"\breakable" in row for row in rows):
        yield _BREAKABLE
    if shrink:
        yield from _SHRINK
    yield rf"\begin{{tabular}}{{{''.join('r' if x else 'l' for x in right)}}}"
    yield r"\toprule"
    yield " & ".join(x.latex or latex_text(x.header) for x in table.columns) + r" \\"
    yield r"\midrule"
    yield from (row + r" \\" for row in rows)
    yield r"\bottomrule"
    yield r"\end{tabular}" + ("}" if shrink else "")


def _parts(table: Grid, overlong: list[str]) -> Iterator[tuple[list[str], int]]:
    """Give each page's rows and their width in characters, and collect the numbers left out."""
    header = [len(column.header) for column in table.columns]
    rows: list[str] = []
    widths, used = header, 0
    for row in table.rows:
        texts = list(map(pretty, row))
        sizes = [max(map(len, text.split("/"))) for text in texts]  # a fraction is stacked
        numbers = (i for i, x in enumerate(row) if is_rational(x) or isinstance(x, Decimal))
        long = [i for i in numbers if sizes[i] > _MOST_DIGITS_UNWRAPPED]
        cells = ["" if i in long else latex_cell(cell) for i, cell in enumerate(row)]
        height = 1
        for i in long:
            share = _WRAPPED_SHARE / len(long)
            sizes[i] = int(share * _CHARACTERS_ON_A_LINE) + 1
            if len(texts[i]) > _MOST_DIGITS_IN_A_CELL:
                overlong.append(texts[i])
                cells[i] = f"$x_{{{len(overlong)}}}$"
            else:
                digits = _breakable(texts[i], slash="{} / ")
                cells[i] = rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright{digits}\strut}}"
                height = max(height, len(texts[i]) // sizes[i] + 1)
        if rows and used + height > _LINES_ON_A_PAGE:
            yield rows, sum(widths) + 2 * len(widths)
            rows, widths, used = [], header, 0
        rows.append(" & ".join(cells))
        widths, used = list(map(max, widths, sizes)), used + height
    yield rows, sum(widths) + 2 * len(widths)


def _breakable(number: str, slash: str) -> str:
    """Let a line end after any digit."""
    integers = number.replace("-", "{$-$}").split("/")
    return f"%\n{slash}".join(rf"\breakable {digits}\relax" for digits in integers)
