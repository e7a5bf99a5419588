"""Sentences that know which of their parts are mathematics.

A line is a sequence of pieces. A str is words, and is never searched for mathematics, so a user's
text stays text. A `Symbol` is the package's own notation, such as K_n. Any other cell is a number
or a formula. Each format sets the three kinds in its own way: see `notations.py`.

The package writes its lines from templates, in which $...$ is notation and each {} takes a cell:

>>> prose("It fails at $n = {}$.", 3)
['It fails at ', Symbol(text='n = ', latex='n = '), 3, '.']
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from .cells import Cell, pretty
from .cells import Symbol as Symbol
from .escapes import latex_math

Line: TypeAlias = Sequence[Cell]


EQUALS, TIMES, PLUS = Symbol(" = "), Symbol(" · ", r" \cdot "), Symbol(" + ")


class Sentence(str):
    """A line that passes for a str, as a table's title must, and keeps its `pieces`."""

    pieces: tuple[Cell, ...]

    @classmethod
    def of(cls, *line: Cell, text: str | None = None) -> Sentence:
        """Join some pieces. `text` is for one that a terminal spells in another way than a book."""
        sentence = cls(line_text(line) if text is None else text)
        sentence.pieces = tuple(pieces_of(line))
        return sentence


def pieces_of(line: Iterable[Cell]) -> Iterator[Cell]:
    """List a line's pieces, with each sentence in it opened up and no empty words."""
    for piece in line:
        if isinstance(piece, Sentence):
            yield from piece.pieces
        elif not isinstance(piece, str) or piece:
            yield piece


def prose(template: str, *cells: Cell) -> list[Cell]:
    """Make a line from a template. A str that goes between dollars must be a numeral, as 1,000."""
    line: list[Cell] = []
    remaining = iter(cells)
    for position, stretch in enumerate(template.split("$")):
        is_mathematics = position % 2 == 1
        first, *after_holes = stretch.split("{}")
        pieces: list[Cell] = [first]
        for text in after_holes:
            pieces += [next(remaining), text]
        for piece in pieces:
            if not isinstance(piece, str):
                line.append(piece)
            elif piece:
                line.append(Symbol(piece, latex_math(piece)) if is_mathematics else piece)
    return line


def sentence(template: str, *cells: Cell) -> Sentence:
    """Make a sentence from a template.

    >>> sentence("The mean of $K_n$ under {}", "crp(1)")
    'The mean of K_n under crp(1)'
    """
    return Sentence.of(*prose(template, *cells))


def line_text(line: Line) -> str:
    """Write a line for a terminal."""
    return "".join(map(pretty, line))


def wrapped(text: str, width: int) -> list[str]:
    """Break a sentence into lines of at most this width, at spaces in its words.

    >>> wrapped(sentence("the mean of $K_n + 1$ blocks"), 11)
    ['the mean of', 'K_n + 1', 'blocks']
    """
    words: list[list[Cell]] = [[]]
    for piece in pieces_of([text]):
        first, *others = piece.split(" ") if isinstance(piece, str) else [piece]
        words[-1].append(first)
        words += [[word] for word in others]
    lines: list[str] = [Sentence.of(*words[0])]
    for word in words[1:]:
        longer = Sentence.of(lines[-1], " ", *word)
        if len(longer) <= width:
            lines[-1] = longer
        else:
            lines.append(Sentence.of(*word))
    return lines


def joined(pieces: Iterable[Cell], between: Cell) -> list[Cell]:
    """Put `between` between the pieces."""
    return [x for piece in pieces for x in (between, piece)][1:]


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "item"), counted(1200, "block")
    ('1 item', '1,200 blocks')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
