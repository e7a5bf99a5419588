"""A short report, such as a verdict: a headline, then rows that may carry a label.

Whoever makes a report gives each row as a line of pieces, words or mathematics (`sentences.py`),
and knows nothing of formats. `Report` then prints the same rows in each format.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .breakable import breakable
from .escapes import html_text, latex_text
from .notations import html_sentence
from .sentences import Line, Sentence, line_text, pieces_of


class Row(NamedTuple):
    label: str | None  # "" continues the row above, and None is a sentence of its own
    line: Line


def labelled(label: str, lines: Iterable[Line]) -> list[Row]:
    """Give rows that stand together under one label."""
    return [Row("" if i else label, line) for i, line in enumerate(lines)]


def line_html(line: Line) -> str:
    return html_sentence(Sentence.of(*line))


def line_latex(line: Line) -> str:
    r"""Write a line for a paragraph of LaTeX, in which a long formula may break.

    >>> from .sentences import prose
    >>> print(line_latex(prose("so $α ≤ {}$.", 2)))
    so $\alpha  \le  2$.
    """
    runs = []
    for is_words, run in groupby(pieces_of(line), key=lambda piece: isinstance(piece, str)):
        if is_words:
            runs.append(latex_text(line_text([*run])))
        else:
            runs.append(f"${''.join(map(breakable, run))}$")
    return "".join(runs)


@dataclass(frozen=True)
class Report:
    """
    >>> from .sentences import Symbol
    >>> print(Report(["Done."], [Row("Take", [Symbol("x = "), 1]), Row(None, ["So."])]).text())
    Done.
    <BLANKLINE>
      Take   x = 1
      So.
    """

    headline: Line
    rows: Sequence[Row]

    def text(self) -> str:
        width = max([4, *(len(label or "") for label, _ in self.rows)]) + 3
        lines = [
            ("  " + ("" if label is None else label.ljust(width)) + line_text(line)).rstrip()
            for label, line in self.rows
        ]
        return "\n".join([line_text(self.headline), "", *lines]).rstrip()

    def latex(self) -> str:
        """Write LaTeX for a document that loads amsmath."""
        lines = [r"{\raggedright", rf"\noindent\textbf{{{line_latex(self.headline)}}}"]
        for has_label, rows in groupby(self.rows, key=lambda row: row.label is not None):
            if not has_label:
                lines += [rf"\par\noindent {line_latex(line)}" for _, line in rows]
                continue
            lines.append(r"\begin{description}\raggedright")
            for label, line in rows:
                start = rf"\item[{latex_text(label)}]" if label else r"\\[4pt]"
                lines.append(f"{start} {line_latex(line)}")
            lines.append(r"\end{description}")
        return "\n".join([*lines, r"\par}"])

    def html(self) -> str:
        cell = '<td style="text-align: left"{}>{}</td>'.format
        rows = [
            cell(' colspan="2"', line_html(line))
            if label is None
            else cell("", f"<b>{html_text(label)}</b>") + cell("", line_html(line))
            for label, line in self.rows
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<p><b>{line_html(self.headline)}</b></p><table>{body}</table>"


class Reported(ABC):
    """A result that is shown as a report, and has a JSON form."""

    @abstractmethod
    def report(self) -> Report: ...

    @abstractmethod
    def to_dict(self) -> dict[str, object]:
        """Give it in JSON's types. Exact values are strings."""

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def to_text(self) -> str:
        return self.report().text()

    def to_latex(self) -> str:
        """Write LaTeX for a document that loads amsmath."""
        return self.report().latex()

    def render(self, format: str) -> str:
        """Write it in a format, such as text, json or latex, that it has a method to_... for."""
        return getattr(self, f"to_{format}")()

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.report().html()
