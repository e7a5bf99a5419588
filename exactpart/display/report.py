"""A short report, such as a verdict: a headline, then rows that may carry a label.

Whoever makes a report gives each row as a line of pieces, words or mathematics (`sentences.py`),
and knows nothing of formats. `Report` then prints the same rows in each format.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .breakable import breakable
from .cells import latex
from .escapes import ascii_html, html_text, latex_text, markdown_text
from .notations import html_sentence, in_runs, markdown_line
from .sentences import Line, Sentence, line_text

_SAID_ONCE = ("Notation", "Lemma")  # the labels of the rows that a brief report leaves out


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
    return in_runs(line, latex_text, lambda pieces: f"${''.join(map(breakable, pieces))}$")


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

    def brief(self) -> Report:
        """Leave out the notation and the lemma, which a document needs only once."""
        kept, is_skipped = [], False
        for row in self.rows:
            if row.label != "":
                is_skipped = row.label in _SAID_ONCE
            if not is_skipped:
                kept.append(row)
        return Report(self.headline, kept)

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

    def markdown(self) -> str:
        """Write a paragraph for each row, with the mathematics in LaTeX between dollars."""
        paragraphs = [f"**{markdown_line(self.headline, latex)}**"]
        for label, line in self.rows:
            start = f"**{markdown_text(label)}.** " if label else ""
            if line:
                paragraphs.append(start + markdown_line(line, latex).strip())
        return "\n\n".join(paragraphs)

    def html(self) -> str:
        """Write a fragment of a page. Its formulas are in MathML, which needs no script."""
        cell = (
            '<td style="text-align: left; vertical-align: baseline; padding: .2em .6em"{}>{}</td>'
        )
        rows = [
            cell.format(' colspan="2"', line_html(line))
            if label is None
            else cell.format("", f"<b>{html_text(label)}</b>") + cell.format("", line_html(line))
            for label, line in self.rows
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return ascii_html(f"<p><b>{line_html(self.headline)}</b></p><table>{body}</table>")


class Reported(ABC):
    """A result that is shown as a report, and has a JSON form.

    render, report   used inside the package, and may change
    """

    @abstractmethod
    def report(self, alone: bool = False) -> Report:
        """Give its rows. A report that stands `alone` defines its terms, and names no code."""

    @abstractmethod
    def to_dict(self) -> dict[str, object]:
        """Give it in JSON's types. Exact values are strings."""

    def to_json(self) -> str:
        """Write it as one line of JSON."""
        return json.dumps(self.to_dict())

    def to_text(self) -> str:
        """Write it as the command line prints it."""
        return self.report().text()

    def _for_print(self, brief: bool) -> Report:
        report = self.report(alone=True)
        return report.brief() if brief else report

    def to_latex(self, *, brief: bool = False) -> str:
        """Write LaTeX that stands alone, with the whole argument. It needs amsmath.

        `brief` leaves out the notation and the lemma, for a slide or for a second proof.
        """
        return self._for_print(brief).latex()

    def to_markdown(self, *, brief: bool = False) -> str:
        """Write the whole argument in Markdown, with the mathematics between dollar signs."""
        return self._for_print(brief).markdown()

    def to_html(self, *, brief: bool = False) -> str:
        """Write the whole argument as a fragment of HTML, with the formulas in MathML."""
        return self._for_print(brief).html()

    def render(self, format: str, *, brief: bool = False) -> str:
        """Write it in the format of this name, such as "text", "json" or "latex"."""
        write = getattr(self, f"to_{format}")
        return write(brief=brief) if format in ("latex", "markdown", "html") else write()

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.report().html()
