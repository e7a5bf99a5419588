"""A table in LaTeX's booktabs style that stays on the page, in one size of type.

TeX is not run, so each cell's width is estimated from its text, in units of one digit. Then:

- A table that is too wide has its widest cells wrapped over several lines.
- If that is not enough, it is cut into panels: tables of some of the columns each, one below
  another. Every panel repeats the stub, the first columns that say what a row is about.
- A cell too long even to wrap is replaced by a letter, and written out after the table.
- A table that is too long for a page is a longtable.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from math import ceil
from typing import NamedTuple

from ..combinatorics import SetPartition
from ..formulas.expression import INDEXED, Call, Expression, parts
from ..formulas.printing import Pretty, Printed
from ..formulas.typesetting import BookLatex
from .book import Page, flush_right, indent, whole_places
from .cells import Cell, is_rational
from .escapes import latex_text
from .grid import GAP, Column, Style
from .notations import in_latex, in_unicode, latex_sentence
from .sentences import Sentence, pieces_of, wrapped

# The measures are those of the article class. A width is counted in digits.
_LINE = 66.5
_WIDTHS = dict.fromkeys(" ,.", 0.55) | dict.fromkeys("()", 0.8) | dict.fromkeys("+−=×mwCGPR", 1.55)
_WIDTHS |= {"rf(": -2, "ff(": -1}  # corrections: factorial powers are short in LaTeX
_HEADER = 21  # a longer header takes several lines
# Roomy, then tight: the widest header, the gutter, and how a tabular asks for that gutter.
_SETTINGS = ((_HEADER, 2.4, ""), (12, 1.6, r"@{\hspace{.8em}}"))
_WRAPPED = 20  # the least width of a wrapped column
_MOST_LINES_UNBROKEN = 28
_MOST_IN_A_CELL = 400
_MOST_STACKED = 90  # characters of source, for a fraction in a wrapped cell

_BREAKABLE = r"\def\breakable#1{\ifx#1\relax\else#1\allowbreak\expandafter\breakable\fi}"
_OF_A_TRIANGLE = re.compile(r"\w=\d+")
_LONG_NUMBER = re.compile(r"[0-9]{20,}")


class _Panel(NamedTuple):
    """The source of one tabular, and about how many lines high and digits wide it is."""

    alignment: str
    header: str
    rows: list[str]
    lines: float
    width: float


def latex_table(page: Page, style: Style) -> Iterator[str]:
    """With a caption or a label the table is numbered, and floats unless it is long."""
    if style.bare:
        yield from _bare(page)
        return
    overlong: list[Cell] = []
    panels = list(_panels(page, overlong))
    is_long = sum(panel.lines + 3 for panel in panels) > _MOST_LINES_UNBROKEN  # 3 for each header
    yield rf"% Needs \usepackage{{amsmath, booktabs{', longtable' if is_long else ''}}}."
    heading, key = _breakable(latex_sentence(page.heading)), _breakable(latex_sentence(page.key))
    rows = (row for panel in panels for row in panel.rows)
    if overlong or any(r"\breakable" in text for text in (heading, *rows)):
        yield _BREAKABLE
    caption = _caption(latex_sentence(page.title), heading, style)
    notes = r"\par ".join(map(latex_sentence, page.notes))
    side = r"\centering" if len(page.notes) <= 2 else r"\raggedright"
    notes = notes and rf"\par\nopagebreak\medskip{{\small{side} {notes}\par}}"
    if is_long:
        again = rf"\caption*{{{f'Continued. {key}'.strip()}}}"
        for i, panel in enumerate(panels):
            first = again if i else caption or (heading and rf"\caption*{{{heading}}}")
            yield from _longtable(panel, first, again, numbered=bool(caption) and not i)
        if notes:
            yield rf"\nopagebreak\vspace{{-\LTpost}}{notes}\bigskip"
    else:
        yield r"\begin{table}[htbp]" if caption else r"\begin{center}\begin{minipage}{\linewidth}"
        yield r"\centering"
        if caption or heading:
            yield (caption or heading) + r"\par\medskip"
        for i, panel in enumerate(panels):
            gap = r"\par\medskip" if i else ""
            yield rf"{gap}\begin{{tabular}}{{@{{}}{panel.alignment}@{{}}}}"
            yield from (r"\toprule", panel.header, r"\midrule", *panel.rows, r"\bottomrule")
            yield r"\end{tabular}"
        if notes:
            yield notes
        yield r"\end{table}" if caption else r"\end{minipage}\end{center}"
    for number, cell in enumerate(overlong, 1):
        if is_rational(cell):  # text mode and a paragraph for each part spare TeX's memory
            text = _breakable(in_unicode(cell)).replace("-", "$-$").replace("/", "\\par\n/ ")
        else:
            text = latex_text(cell) if isinstance(cell, str) else f"${_flowing(cell)}$"
        yield rf"\par\medskip{{\raggedright $x_{{{number}}}$ = {text}\par}}"


def _bare(page: Page) -> Iterator[str]:
    """Write one tabular, however large. The key and the notes say what its entries mean, so they
    stay, in a last row.
    """
    (panel,) = _panels(page, overlong=None)
    remarks = r"\par ".join(latex_sentence(x) for x in (page.key, *page.notes) if x)
    yield r"% Needs \usepackage{amsmath, booktabs}."
    if any(r"\breakable" in row for row in panel.rows):
        yield _BREAKABLE
    yield rf"\begin{{tabular}}{{@{{}}{panel.alignment}@{{}}}}"
    yield from (r"\toprule", panel.header, r"\midrule", *panel.rows, r"\bottomrule")
    if remarks:
        box = _box(rf"\small {remarks}", min(max(panel.width, _WRAPPED), _LINE))
        yield rf"\multicolumn{{{len(page.columns)}}}{{@{{}}l@{{}}}}{{{box}}}"
    yield r"\end{tabular}"


def _caption(title: str, heading: str, style: Style) -> str:
    """Give the commands that number a table, if it is to be. The list of tables has no key."""
    if not (style.caption or style.label):
        return ""
    listed = "" if title == heading else f"[{{{title}}}]"
    label = rf"\label{{{style.label}}}" if style.label else ""
    return rf"\caption{listed}{{{heading}}}{label}"


def _longtable(panel: _Panel, first: str, again: str, numbered: bool) -> Iterator[str]:
    yield rf"\begin{{longtable}}{{@{{}}{panel.alignment}@{{}}}}"
    for caption, end in ((first, r"\endfirsthead"), (again, r"\endhead")):
        if caption:
            yield caption + r" \\"
        yield from (r"\toprule", panel.header, r"\midrule" + end)
    yield r"\bottomrule\endfoot"
    for i, row in enumerate(panel.rows):  # a page has at least three rows
        alone = min(i, len(panel.rows) - 2 - i) in (0, 1) and row.endswith(r"\\")
        yield row + "*" if alone else row  # the star forbids a break after the row
    yield r"\end{longtable}" if numbered else r"\end{longtable}\addtocounter{table}{-1}"


def _panels(page: Page, overlong: list[Cell] | None) -> Iterator[_Panel]:
    """Lay the table out, and add to `overlong` each cell that must be written after it.

    Without that list, nothing may stand outside the table, and it is not cut into panels.
    """
    sizes = [list(map(_width, row)) for row in page.rows]
    widths = [max([0.0, *(row[i] for row in sizes)]) for i in range(len(page.columns))]
    # Take the roomy setting if the table fits in it, and else the tight one.
    for most, gutter, between in _SETTINGS:  # noqa: B007
        headers = [_header(x, max(most, min(w, _HEADER))) for x, w in zip(page.columns, widths)]
        if sum(max(w, own) + gutter for w, (_, own) in zip(widths, headers)) <= _LINE + gutter:
            break
    # Many columns of numbers are easier to read in panels than wrapped.
    unwrapped = _LINE / 2 if len(widths) > 4 else _WRAPPED
    least = [max(w if w < unwrapped else _WRAPPED, own) for w, (_, own) in zip(widths, headers)]
    for row in page.rows:  # a word cannot be wrapped
        for i, cell in enumerate(row):
            for word in cell.split() if isinstance(cell, str) else ():
                least[i] = max(least[i], min(len(word), _LINE / 2))
    stub = len(list(takewhile(lambda column: column.outcome, page.columns[:-1])))
    rights = flush_right(page)
    places = whole_places(page)
    all_columns = list(range(len(widths)))
    for panel in [all_columns] if overlong is None else _cut_into_panels(least, stub, gutter):
        # Each column gets its least width, and a fair share of the rest as far as it needs one.
        room, spare = {}, _LINE + gutter - sum(least[i] + gutter for i in panel)
        for rank, i in enumerate(sorted(panel, key=lambda i: widths[i] - least[i])):
            room[i] = max(least[i], min(widths[i], least[i] + spare / (len(panel) - rank)))
            spare -= room[i] - least[i]
        # `lines` estimates the panel's height, and `stacked` has the columns with a fraction bar.
        rows, lines, stacked = [], 0.0, set[int]()
        for row, size in zip(page.rows, sizes):
            if len(panel) < len(widths) and all(row[i] is None for i in panel[stub:]):
                continue
            cells, height = [], 1.0
            for i in panel:
                if size[i] <= room[i]:
                    cells.append(_cell(row[i], page.columns[i], places[i]))
                    if r"\frac" in cells[-1]:
                        height, stacked = max(height, 2.5), stacked | {i}
                elif overlong is not None and len(in_unicode(row[i])) > _MOST_IN_A_CELL:
                    overlong.append(row[i])
                    cells.append(f"$x_{{{len(overlong)}}}$")
                else:
                    cells.append(_box(_cell(row[i], page.columns[i], 0, _flowing), room[i]))
                    length = _width(in_unicode(row[i]))  # on one line, and a little too much
                    height = max(height, ceil(0.9 * length / room[i]))
            rows.append(" & ".join(cells) + r" \\")
            lines += height
        if lines > len(rows):
            space = r" \addlinespace[.7em]" if stacked else r" \addlinespace"
            rows[:-1] = [row + space for row in rows[:-1]]
        # Wrapped cells go left, integers right, and fractions of numbers in the centre.
        numbers = {i for i in stacked if not any(isinstance(x[i], Call) for x in page.rows)}
        sides = [
            "l" if widths[i] > room[i] else "r" if rights[i] else "c" if i in numbers else "l"
            for i in panel
        ]
        header = [_stack(headers[i][0], side) for i, side in zip(panel, sides)]
        if panel[stub:] and _OF_A_TRIANGLE.fullmatch((first := page.columns[panel[stub]]).key):
            header[stub] = latex_sentence(first.header)
        width = sum(room[i] + gutter for i in panel) - gutter
        yield _Panel(between.join(sides), " & ".join(header) + r" \\", rows, lines, width)


def _cut_into_panels(widths: list[float], stub: int, gutter: float) -> list[list[int]]:
    """Give the columns of each panel. Each starts with the first `stub` columns of the table."""
    panels = [list(range(stub))]
    for i in range(stub, len(widths)):
        used = sum(widths[j] + gutter for j in panels[-1])
        if len(panels[-1]) > stub and used + widths[i] > _LINE:
            panels.append(list(range(stub)))
        panels[-1].append(i)
    return panels


def _box(text: str, width: float, edge: str = "t") -> str:
    return rf"\parbox[{edge}]{{{width / (_LINE + 1):.3f}\linewidth}}{{\raggedright {text}\strut}}"


def _width(cell: Cell) -> float:
    """Estimate how many digits wide TeX will set a cell."""
    match cell:  # fractions are stacked, and so are limits and cases
        case Call("/" | "neg" | "binomial", sides):
            return 1 + max(map(_width, sides))
        case Call("+", terms) if any(map(_is_stacked, terms)):
            return sum(2.5 + _width(x) for x in terms)
        case Call("*" | "^" | "sum over" | "prod over" | "if", pieces) if _is_stacked(cell):
            return 3 + sum(map(_width, pieces))
    text = in_unicode(cell)
    if is_rational(cell):
        return max(map(len, text.split("/"))) + 0.5 * ("/" in text)
    return len(text) + sum((width - 1) * text.count(x) for x, width in _WIDTHS.items())


def _is_stacked(x: Expression) -> bool:
    return any(
        isinstance(y, Call) and (y.function == "/" or y.function in INDEXED) for y in parts(x)
    )


def _header(column: Column, most: float) -> tuple[list[str], float]:
    """Give a header's lines and its width.

    In a triangle, which has a row for each n, the columns are headed "k = 1", "2", "3" and so on.
    """
    if _OF_A_TRIANGLE.fullmatch(column.key):
        return [f"${column.key[2:]}$"], len(column.key) - 1
    if column.latex:
        return [column.latex], len(column.header)
    if any(isinstance(x, Expression) for x in pieces_of([column.header])):  # for TeX to break
        text, width = latex_sentence(column.header), _width(column.header)
        return ([text], width) if width <= most else ([_box(text, most, "b")], most)
    lines = wrapped(column.header, int(most))
    return list(map(latex_sentence, lines)), max(map(_width, lines))


def _stack(lines: list[str], side: str) -> str:
    rows = r"\strut \\[-2pt] ".join(lines)
    return rf"\shortstack[{side}]{{\strut {rows}\strut}}" if lines[1:] else rows


def _cell(cell: Cell, column: Column, places: int, math: Callable[[Cell], str] = in_latex) -> str:
    if cell is GAP:
        return r"$\vdots$"
    if cell is None or isinstance(cell, str):
        typed = column.outcome and not isinstance(cell, Sentence)
        return (latex_text if typed else latex_sentence)(cell or "")
    text = (_flowing if column.outcome and is_rational(cell) else math)(cell)
    if blanks := indent(cell, places, "0"):
        text = rf"\phantom{{{blanks}}}{text}"
    return rf"$\displaystyle {text}$" if r"\frac" in text else f"${text}$"


class _Flowing(BookLatex):
    """A line may end between factors, if not at a sign, and a long fraction has a slash."""

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        sign = super().times(x, left, y, right)
        return sign + r"\penalty900 " if "(" in left + right else sign

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        if len(top.text + bottom.text) < _MOST_STACKED:
            return super().quotient(top, bottom)
        text, tightness = Pretty.quotient(self, top, bottom)
        return Printed(text.replace("/(", r"/\allowbreak("), tightness)


def _flowing(cell: Cell) -> str:
    """Write a cell for math mode so that it can run over several lines."""
    if isinstance(cell, tuple | SetPartition):
        return in_latex(cell).replace(", ", r",\allowbreak ")
    if is_rational(cell):
        return _breakable(in_unicode(cell)).replace(r"\relax{}/", "\\relax{}%\n/\\allowbreak ")
    text = _Flowing().whole(cell) if isinstance(cell, Expression) else in_latex(cell)
    return _breakable(text.replace(r"\;", r"\;\allowbreak "))


def _breakable(text: str) -> str:
    """Let a line end after any digit of a long number."""
    return _LONG_NUMBER.sub(r"\\breakable \g<0>\\relax{}", text)
