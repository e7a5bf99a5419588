"""Cells and sentences as a book sets them: in Unicode, HTML and LaTeX.

A book differs from a terminal in its signs: it has (θ)₃ for rf(θ, 3), and 1.5 × 10⁻⁸ for 1.5e-8.
A sentence is a list of pieces, each either words or mathematics (`sentences.py`). Words are only
escaped. Mathematics gets italic letters in HTML, and dollars in LaTeX.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby

from ..formulas.expression import Expression, Name, Number
from ..formulas.typesetting import Book, BookLatex, MathMl
from .cells import Cell, is_decimal, is_rational, latex, pretty
from .escapes import html_text, latex_text, markdown_math, markdown_text
from .sentences import Line, Sentence, Symbol, line_text, pieces_of

RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_CODE = re.compile(r"\b(prod|sum|rf|ff|binomial|if|floor|ceil|abs|sqrt)\(|_\(|\^")
_SUBSCRIPT = re.compile(
    r"(?<=\S)([_^])(?:([^\W_]+)|\((.*?)\)|\{(.*?)\})"
)  # as in K_n and p_(k + 1)
_LONE_LETTER = re.compile(r"(?<![A-Za-z&#])[A-Za-zα-ω](?![A-Za-z])")  # and not in an entity


def in_unicode(cell: Cell) -> str:
    """Write a cell in plain characters, for Markdown or a picture.

    >>> from decimal import Decimal
    >>> in_unicode(Decimal("1.50E-148"))
    '1.50 × 10⁻¹⁴⁸'
    """
    if isinstance(cell, Sentence):
        return "".join(map(in_unicode, cell.pieces))
    if isinstance(cell, Expression):
        return Book().whole(cell)
    text = pretty(cell)
    if is_decimal(cell) and "e" in text:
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
    return BookLatex().whole(cell) if isinstance(cell, Expression) else latex(cell)


def html_sentence(text: str) -> str:
    """Write a sentence for a line of HTML.

    >>> from .sentences import sentence
    >>> html_sentence(sentence("The mean of $K_n$, $n = {}$", 3))
    'The mean of <i>K</i><sub><i>n</i></sub>, <i>n</i> = 3'
    """
    return "".join(map(_html_piece, pieces_of([text])))


def _html_piece(piece: Cell) -> str:
    """A short piece of mathematics needs only subscripts and italics. A formula needs MathML."""
    if not isinstance(piece, Symbol | Name | Number):
        return in_html(piece).replace(' displaystyle="true"', "")

    def script(found: re.Match[str]) -> str:
        tag = "sub" if found[1] == "_" else "sup"
        return f"<{tag}>{found[2] or found[3] or found[4]}</{tag}>"

    with_scripts = _SUBSCRIPT.sub(script, html_text(in_unicode(piece)))
    return _LONE_LETTER.sub(r"<i>\g<0></i>", with_scripts)


def latex_sentence(text: str) -> str:
    """Write a sentence for LaTeX's text mode.

    >>> from .sentences import sentence
    >>> latex_sentence(sentence("A law of $K_n$, $n = {}$", 3))
    'A law of $K_n$, $n = 3$'
    """

    def mathematics(pieces: Line) -> str:
        tokens = " ".join(map(_latex_in_a_line, pieces)).split()
        return f"${' '.join(tokens)}$"

    return in_runs([text], latex_text, mathematics)


def markdown_line(line: Line, write: Callable[[Cell], str] = in_latex) -> str:
    """Write a line for Markdown, with its mathematics in LaTeX."""
    return in_runs(line, markdown_text, lambda pieces: markdown_math(" ".join(map(write, pieces))))


def needs_latex(cell: Cell) -> bool:
    """Say whether Unicode lacks a sign for some part of a cell, and would show it as code."""
    pieces = (x for x in pieces_of([cell]) if isinstance(x, Expression | Symbol))
    return any(_CODE.search(in_unicode(piece)) for piece in pieces)


def in_runs(line: Line, words: Callable[[str], str], mathematics: Callable[[Line], str]) -> str:
    """Write each run of words, and each run of mathematics, which then shares its dollars."""
    runs = groupby(pieces_of(line), key=lambda piece: isinstance(piece, str))
    return "".join(
        words(line_text([*run])) if is_words else mathematics([*run]) for is_words, run in runs
    )


def _latex_in_a_line(piece: Cell) -> str:
    """In a line of text, a number's fraction bar is a slash."""
    text = in_unicode(piece)
    is_number = is_rational(piece) or re.fullmatch(r"−?\d+/\d+", text)
    return text.replace("−", "-") if is_number else in_latex(piece)
