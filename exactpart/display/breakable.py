"""Mathematics in a paragraph of LaTeX, written so that TeX can break it at the margin.

TeX breaks a formula after a sign such as + or =, but never inside a fraction, a pair of stretched
brackets, a table of cases or a numeral. So only short formulas are set in those ways.
"""

import re
from collections.abc import Sequence

from ..formulas.expression import Expression
from ..formulas.printing import Latex, Printed, Tight
from .cells import Cell, as_number, is_rational, latex

_SHORT = 40  # symbols
_UNSEEN = re.compile(r"\\(?:left|right|frac|text|mathit)\b|\B(?<=\\[A-Za-z])[A-Za-z]+|[\\{}^_ ]")
_BREAK = r"\allowbreak "


def _is_short(*pieces: str) -> bool:
    """Say whether each of these sources prints as few symbols, once its commands are taken out."""
    return all(len(_UNSEEN.sub("", text)) <= _SHORT for text in pieces)


class _Breakable(Latex):
    """The usual printer of formulas, but a long part gets a form in which TeX can break it."""

    def bracket(self, text: str) -> str:
        return super().bracket(text) if _is_short(text) else f"({text})"

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        if _is_short(top.text, bottom.text):
            return super().quotient(top, bottom)
        text = f"{self.at(Tight.PRODUCT, top)}/{_BREAK}{self.at(Tight.POWER, bottom)}"
        return Printed(text, Tight.QUOTIENT)

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        fractions = left.startswith(r"\frac") and right.startswith(r"\frac")
        sign = r" \cdot " if fractions else super().times(x, left, y, right)
        return sign if _is_short(left + right + left) else sign + _BREAK

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        texts = [self.part(x).text for x in arguments]
        if _is_short("".join(texts)) or name not in ("if", *self._FORMS):
            return super().function(name, arguments)
        if name == "if":
            test, yes, no = texts
            return Printed(rf"({yes} \text{{ if }} {test}, \text{{ else }} {no})")
        form = {"sqrt": "(%s)^{1/2}", "binomial": r"\operatorname{C}(%s, %s)"}.get(name)
        text = (form or re.sub(r"\\(left|right)", "", self._FORMS[name])) % tuple(texts)
        return Printed(text, Tight.POWER)


def breakable(cell: Cell) -> str:
    r"""Write a cell for LaTeX's math mode.

    >>> from fractions import Fraction
    >>> print(breakable(Fraction(1, 2)), breakable(Fraction(1, 10**40)).count(r"\allowbreak"))
    \frac{1}{2} 5
    """
    if is_rational(cell):
        cell = as_number(cell)
    return _with_breaks(_Breakable().whole(cell) if isinstance(cell, Expression) else latex(cell))


def _with_breaks(text: str) -> str:
    """Let a long formula break after a comma or a word, between brackets, and in a numeral."""
    if _is_short(text):
        return text
    text = re.sub(r"\d{21,}", lambda run: _BREAK.join(re.findall(r"\d{1,10}", run[0])), text)
    return re.sub(r"(?<!\\),|\\text\{ \w+ \}|\)(?= ?\()", lambda x: x[0] + _BREAK, text)
