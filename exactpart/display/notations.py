"""Cells and sentences as a book sets them: in Unicode, HTML and LaTeX."""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import groupby

from ..formulas.expression import Expression, Name, Number
from ..formulas.typesetting import Book, BookLatex, MathMl
from .cells import Cell, is_rational, latex, pretty
from .escapes import html_text, latex_text
from .sentences import Sentence, Symbol, pieces_of

RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def in_unicode(cell: Cell) -> str:
    """
    >>> in_unicode(Decimal("1.50E-148"))
    '1.50 × 10⁻¹⁴⁸'
    """
    if isinstance(cell, Sentence):
        return "".join(map(in_unicode, cell.pieces))
    if isinstance(cell, Symbol):
        return cell.text
    if isinstance(cell, Expression):
        return Book().whole(cell)
    text = pretty(cell)
    if isinstance(cell, Decimal | float) and "e" in text:
        digits, exponent = text.split("e")
        return f"{digits} × 10{str(int(exponent)).translate(RAISED)}"
    return text


def in_html(cell: Cell) -> str:
    """Write a formula as MathML, which needs no script, and the rest as text."""
    text = html_text(in_unicode(cell))
    if isinstance(cell, Expression):
        attributes = f'displaystyle="true" style="font-size: 115%" alttext="{text}"'
        return f"<math {attributes}>{MathMl().whole(cell)}</math>"
    return text


def in_latex(cell: Cell) -> str:
    """Write a cell for math mode."""
    if isinstance(cell, Symbol):
        return cell.latex or cell.text
    return BookLatex().whole(cell) if isinstance(cell, Expression) else latex(cell)


def html_sentence(text: str) -> str:
    """
    >>> from .sentences import sentence
    >>> html_sentence(sentence("The mean of $K_n$, $n = {}$", 3))
    'The mean of <i>K</i><sub><i>n</i></sub>, <i>n</i> = 3'
    """

    def written(piece: Cell) -> str:
        if not isinstance(piece, Symbol | Name | Number):
            return in_html(piece).replace(' displaystyle="true"', "")
        lowered = re.sub(
            r"(?<=\b\w)_(?:(\w+)|\((.*?)\))", r"<sub>\1\2</sub>", html_text(in_unicode(piece))
        )
        return re.sub(r"(?<![A-Za-z&#])[A-Za-zα-ω](?![A-Za-z])", r"<i>\g<0></i>", lowered)

    return "".join(map(written, pieces_of([text])))


def latex_sentence(text: str) -> str:
    """
    >>> from .sentences import sentence
    >>> latex_sentence(sentence("A law of $K_n$, $n = {}$", 3))
    'A law of $K_n$, $n = 3$'
    """

    def formula(x: Cell) -> str:
        """In a line of text a number's bar is a slash."""
        number = is_rational(x) or re.fullmatch(r"−?\d+/\d+", in_unicode(x))
        return in_unicode(x).replace("−", "-") if number else in_latex(x)

    runs = groupby(pieces_of([text]), key=lambda piece: isinstance(piece, str))
    return "".join(
        latex_text("".join(run)) if words else f"${' '.join(' '.join(map(formula, run)).split())}$"
        for words, run in runs
    )
