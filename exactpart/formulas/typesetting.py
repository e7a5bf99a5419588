"""Print a formula as a book sets it: in Unicode, LaTeX or MathML. None of these is read back.

A decimal stays as it was typed, and factorial powers have Pitman's notation: rf(x, m) is (x)_m,
ff(x, m) is (x)_{m↓}, and rf(x, m, s) = x (x + s) ... (x + (m - 1)s) is (x)_{m↑s}.
"""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from .expression import Expression, Name, Number, call, free_names
from .printing import Latex, Pretty, Printed, Tight, with_own_indices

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
    """
    >>> Book().whole(call("rf", Name("theta"), 4))
    '(θ)₄'
    """

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name in ("rf", "ff"):
            x, length, *step = (self.part(x).text for x in arguments)
            arrow = self.word("↓") if name == "ff" else self.word("↑") * len(step)
            if text := self.subscripted(self.bracket(x), "".join([length, arrow, *step])):
                return Printed(text)
        return super().function(name, arguments)

    def subscripted(self, base: str, index: str) -> str | None:
        return base + "".join(map(_LOWERED.__getitem__, index)) if {*index} <= {*_LOWERED} else None

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        """A reader takes γ(1 − γ) for a product."""
        lowered = left[-1] in _LOWERED.values() and not right[0].isdigit()
        letter = isinstance(x, Name) and len(left) == 1 and right[0] == "("
        return "" if lowered or letter else super().times(x, left, y, right)


class BookLatex(Book, Latex):
    words: ClassVar[dict[str, str]] = Latex.words | {"↑": r"\uparrow ", "↓": r"\downarrow"}

    def subscripted(self, base: str, index: str) -> str:
        return f"{base}_{{{index}}}"

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        return super().times(x, left, y, right) + r"\, " * left.endswith("!")

    def bracket(self, text: str) -> str:
        """A line cannot break between brackets that stretch, so only tall contents get those."""
        return super().bracket(text) if re.search(r"\\(frac|sum|prod|b)", text) else f"({text})"


class MathMl(Book):
    """Names and layout are marked up as they are met, and the signs and numbers at the end.

    >>> MathMl().whole(call("^", Name("alpha"), 2))
    '<msup><mrow><mi>α</mi></mrow><mrow><mn>2</mn></mrow></msup>'
    """

    words: ClassVar[dict[str, str]] = Pretty.words | {"<": "&lt;", ">": "&gt;"}
    _TOKEN = re.compile(r"<m[io]\b.*?</m[io]>|<.*?>|([0-9.]+)|( ?[A-Za-z]+ ?)|(&\w+;|\S)")
    _OPERATORS: ClassVar[dict[str, str]] = {"sum": "∑", "prod": "∏"}

    def whole(self, x: Expression) -> str:
        def marked(token: re.Match[str]) -> str:
            if not token.lastindex:
                return token[0]
            tag = ("mn", "mi", "mo")[token.lastindex - 1]
            return f"<{tag}>{token[0].replace(' ', chr(0xA0))}</{tag}>"

        return self._TOKEN.sub(marked, super().whole(with_own_indices(x, free_names(x))))

    def name(self, name: str) -> str:
        stem, _, index = html.escape(super().name(name)).partition("_")
        return self.subscripted(f"<mi>{stem}</mi>", index) if index else f"<mi>{stem}</mi>"

    def subscripted(self, base: str, index: str) -> str:
        return _element("msub", base, index)

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        number = re.match(r"(<m(sup|row|frac)>)*\d", right)
        return "·" if number or re.search(r"<mi>\w\w", left + right) else ""

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        if top.tightness == Tight.SIGNED:
            return Printed("−" + _element("mfrac", top.text[1:], bottom.text), Tight.SIGNED)
        return Printed(_element("mfrac", top.text, bottom.text), Tight.POWER)

    def power(self, base: Printed, exponent: Expression) -> Printed:
        raised = _element("msup", self.at(Tight.ATOM, base), self.part(exponent).text)
        return Printed(raised, Tight.POWER)

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name == "sqrt":
            return Printed(_element("msqrt", self.part(arguments[0]).text), Tight.POWER)
        if name == "binomial":
            stack = _element("mfrac", *(self.part(x).text for x in arguments))
            return Printed(self.bracket(stack).replace("<mfrac>", '<mfrac linethickness="0">', 1))
        if name == "if":
            test, yes, no = (self.part(x).text for x in arguments)
            rows = ((yes, f" if {test}"), (no, " otherwise"))
            cases = "".join(f"<mtr><mtd>{x}</mtd><mtd>{y}</mtd></mtr>" for x, y in rows)
            return Printed(f"<mrow>{{<mtable>{cases}</mtable></mrow>", Tight.QUOTIENT)
        if name in self._OPERATORS:
            return self.over_index(name, self.part(arguments[0]), *map(Printed, "j1k"))
        return super().function(name, arguments)

    def over_index(self, name: str, term: Printed, *limits: Printed) -> Printed:
        index, low, high = (x.text for x in limits)
        sign = _element("munderover", self._OPERATORS[name], f"{index}={low}", high)
        return Printed(sign + self.at(Tight.PRODUCT, term), Tight.QUOTIENT)

    def bracket(self, text: str) -> str:
        if "<mfrac" in text or "<munderover>" in text:
            return f"<mrow>({text})</mrow>"
        return f'<mo stretchy="false">(</mo>{text}<mo stretchy="false">)</mo>'


def _element(tag: str, *children: str) -> str:
    return f"<{tag}>{''.join(f'<mrow>{child}</mrow>' for child in children)}</{tag}>"
