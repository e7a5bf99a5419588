"""Print a formula as a book sets it: in Unicode, LaTeX or MathML. None of these is read back.

A decimal stays as it was typed, and factorial powers have Pitman's notation: rf(x, m) is (x)_m,
ff(x, m) is (x)_{m↓}, and rf(x, m, s) = x (x + s) ... (x + (m - 1)s) is (x)_{m↑s}.

Each class changes a few pieces of a printer of `printing`, which walks the formula's tree. A
`Printed` is a part's text, with how tightly it binds, which settles where brackets go.
"""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from .expression import Expression, Name, Number, call
from .printing import Latex, Pretty, Printed, Stacked

#: The characters that Unicode has as subscripts. A space is left out.
_LOWERED = dict(zip("0123456789+−()ijkmnr ", [*"₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₘₙᵣ", ""]))


class AsTyped(Pretty):
    """`pretty`, but for the decimals."""

    def part(self, x: Expression) -> Printed:
        if not isinstance(x, Number) or not x.typed:
            return super().part(x)
        digits, _, exponent = x.typed.partition("E")
        if exponent:
            return self.part(call("*", replace(x, typed=digits), call("^", 10, int(exponent))))
        size = Printed(digits.lstrip("-"))
        return self.negated(size) if x.value < 0 else size


class Book(AsTyped):
    """Unicode, with factorial powers as subscripts where Unicode has the characters.

    >>> Book().whole(call("rf", Name("theta"), 4))
    '(θ)₄'
    """

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name in ("rf", "ff"):
            x, length, *step = (self.part(x).text for x in arguments)
            index = length + self.word("↓") if name == "ff" else length
            if text := self.subscripted(self.bracket(x), self.word("↑").join([index, *step])):
                return Printed(text)
        return super().function(name, arguments)

    def subscripted(self, base: str, index: str) -> str | None:
        """Attach a subscript, or give None if it cannot be written."""
        return base + "".join(_LOWERED[c] for c in index) if {*index} <= {*_LOWERED} else None

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        """Give the sign between two factors. None is needed after a subscript, or in γ(1 − γ)."""
        lowered = left[-1] in _LOWERED.values() and not right[0].isdigit()
        letter = isinstance(x, Name) and len(left) == 1 and right[0] == "("
        return "" if lowered or letter else super().times(x, left, y, right)


class BookLatex(Book, Latex):
    """The same in LaTeX, where any subscript can be written."""

    words = Latex.words | {"↑": r"\uparrow ", "↓": r"\downarrow"}

    def subscripted(self, base: str, index: str) -> str:
        return f"{base}_{{{index}}}"

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        sign = super().times(x, left, y, right)
        return sign + r"\, " if left.endswith("!") else sign  # a thin space, as in n! k!

    def bracket(self, text: str) -> str:
        """A line cannot break between brackets that stretch, so only tall contents get those."""
        return super().bracket(text) if re.search(r"\\(frac|sum|prod|b)", text) else f"({text})"


class MathMl(Book, Stacked):
    """Names and layout are marked up as they are met, and the signs and numbers at the end.

    >>> MathMl().whole(call("^", Name("alpha"), 2))
    '<msup><mrow><mi>α</mi></mrow><mrow><mn>2</mn></mrow></msup>'
    """

    words = Pretty.words | {"<": "&lt;", ">": "&gt;"}
    #: What is marked up already, or else a number (group 1), a word (2) or a sign (3).
    _TOKEN = re.compile(r"<m[io]\b.*?</m[io]>|<.*?>|([0-9.]+)|( ?[A-Za-z]+ ?)|(&\w+;|\S)")
    _FORMS: ClassVar = {
        "/": "<mfrac><mrow>%s</mrow><mrow>%s</mrow></mfrac>",
        "^": "<msup><mrow>%s</mrow><mrow>%s</mrow></msup>",
        "sum over": "<munderover><mrow>∑</mrow><mrow>%s=%s</mrow><mrow>%s</mrow></munderover>",
        "prod over": "<munderover><mrow>∏</mrow><mrow>%s=%s</mrow><mrow>%s</mrow></munderover>",
        "sqrt": "<msqrt><mrow>%s</mrow></msqrt>",
        "binomial": (
            '<mrow>(<mfrac linethickness="0"><mrow>%s</mrow><mrow>%s</mrow></mfrac>)</mrow>'
        ),
        "stirling2": (
            '<mrow>{<mfrac linethickness="0"><mrow>%s</mrow><mrow>%s</mrow></mfrac>}</mrow>'
        ),
        "if": (
            "<mrow>{<mtable><mtr><mtd>%s</mtd><mtd> if %s</mtd></mtr>"
            "<mtr><mtd>%s</mtd><mtd> otherwise</mtd></mtr></mtable></mrow>"
        ),
    }

    def whole(self, x: Expression) -> str:
        def marked(token: re.Match[str]) -> str:
            if not token.lastindex:
                return token[0]
            tag = ("mn", "mi", "mo")[token.lastindex - 1]
            return f"<{tag}>{token[0].replace(' ', chr(0xA0))}</{tag}>"  # a plain space is lost

        return self._TOKEN.sub(marked, super().whole(x))

    def name(self, name: str) -> str:
        stem, _, index = html.escape(super().name(name)).partition("_")
        return self.subscripted(f"<mi>{stem}</mi>", index) if index else f"<mi>{stem}</mi>"

    def subscripted(self, base: str, index: str) -> str:
        return f"<msub><mrow>{base}</mrow><mrow>{index}</mrow></msub>"

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        """Write a dot before a number, between fractions, and beside a name of several letters."""
        number = re.match(r"(<m(sup|row|frac)>)*\d", right)
        fractions = left.endswith("</mfrac>") and right.startswith("<mfrac>")
        return "·" if number or fractions or re.search(r"<mi>\w\w", left + right) else ""

    def bracket(self, text: str) -> str:
        """Let the brackets stretch only round tall contents."""
        if "<mfrac" in text or "<munderover>" in text:
            return f"<mrow>({text})</mrow>"
        return f'<mo stretchy="false">(</mo>{text}<mo stretchy="false">)</mo>'
