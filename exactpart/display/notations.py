"""Cells and sentences as a book sets them: in Unicode, HTML and LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any
from unicodedata import normalize

from ..formulas.expression import Expression, Name, Number
from ..formulas.typesetting import Book, BookLatex, MathMl
from .cells import Cell, is_rational, latex, pretty
from .escapes import html_text, latex_math, latex_text

RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")

# In a sentence, a letter that stands alone is a variable, as in "K_n ≤ 3". So is "a" before "=".
_LETTER = r"(?:[b-zB-HJ-Zα-ω]|[aAI](?= =|_))(?:_[a-z]|_[0-9]+|[₀-₉]+)?[⁰¹²³⁴-⁹]*"
_TERM = rf"(?:{_LETTER}|[0-9]+(?:[.,/][0-9]+)*)(?![\w'’*^]|[.:-]\w)"
_VARIABLES = re.compile(
    rf"(?<![\w'’*^.:\\/-])((?={_LETTER}){_TERM}(?:(?: [=<>≤≥≠+−·] |/){_TERM})*)"
)


@dataclass(frozen=True)
class Symbol:
    """Mathematics that is already written out. It must hold nothing that a user typed."""

    text: str
    latex: str = ""


class Sentence(str):
    """Text that keeps the `pieces` that a book would set it from: text, symbols and formulas."""

    pieces: tuple[Cell, ...]

    @classmethod
    def of(cls, *pieces: Cell, text: str | None = None) -> Sentence:
        flat = tuple(x for piece in pieces for x in getattr(piece, "pieces", [piece]))
        sentence = cls("".join(map(in_unicode, flat)) if text is None else text)
        sentence.pieces = flat
        return sentence


def around(part: str, text: str) -> str:
    """Give a text that quotes `part`, without the loss of that part's pieces."""
    before, found, after = text.partition(part) if part else (text, "", "")
    return Sentence.of(before, part, after, text=text) if found else text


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


def _pieces(text: str) -> Iterator[Any]:
    for piece in getattr(text, "pieces", [text]):
        if isinstance(piece, str):
            for i, x in enumerate(_VARIABLES.split(piece)):
                yield from [Symbol(x, _variables(x)) if i % 2 else x] * bool(x)
        else:
            yield piece


def _variables(text: str) -> str:
    text = re.sub(r"_(\d+)|([₀-₉]+)", r"_{\1\2}", re.sub("[⁰¹²³⁴-⁹]+", r"^{\g<0>}", text))
    return latex_math(normalize("NFKC", text).replace(",", "{,}"))


def html_sentence(text: str) -> str:
    """
    >>> html_sentence("The mean of K_n, n = 3")
    'The mean of <i>K</i><sub><i>n</i></sub>, <i>n</i> = 3'
    """

    def written(piece: Cell) -> str:
        if not isinstance(piece, Symbol | Name | Number):
            return in_html(piece).replace(' displaystyle="true"', "")
        lowered = re.sub(
            r"(?<=\b\w)_(?:(\w+)|\((.*?)\))", r"<sub>\1\2</sub>", html_text(in_unicode(piece))
        )
        return re.sub(r"(?<![A-Za-z&#])[A-Za-zα-ω](?![A-Za-z])", r"<i>\g<0></i>", lowered)

    return "".join(map(written, _pieces(text)))


def latex_sentence(text: str) -> str:
    """
    >>> latex_sentence("A law of K_n, n = 3")
    'A law of $K_n$, $n = 3$'
    """

    def formula(x: Cell) -> str:
        """In a line of text a number's bar is a slash."""
        number = is_rational(x) or re.fullmatch(r"−?\d+/\d+", in_unicode(x))
        return in_unicode(x).replace("−", "-") if number else in_latex(x)

    runs = groupby(_pieces(text), key=lambda piece: isinstance(piece, str))
    return "".join(
        latex_text("".join(run)) if words else f"${' '.join(' '.join(map(formula, run)).split())}$"
        for words, run in runs
    )
