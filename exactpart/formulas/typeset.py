"""The two typeset notations: Unicode, which reads back, and LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

from .expression import Call, Expression, Name, Number, call, free_names
from .names import GREEK, multiplies_bracket
from .printer import Plain, Printed, Tight

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUPERSCRIPT = str.maketrans("0123456789−", _RAISED + "⁻")
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_GLYPHS = frozenset(GREEK.values())
_STEM = re.compile(r"([A-Za-z]+)(?:([0-9]+)|_([A-Za-z0-9]+))?")
_TEXT = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


class Pretty(Plain):
    words: ClassVar[dict[str, str]] = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"} | {
        "Gamma": "Γ",
        "sqrt": "√",
    }

    def name(self, name: str) -> str:
        if not (match := _STEM.fullmatch(name)):
            return name
        stem, digits, letters = match.groups("")
        return GREEK.get(stem, stem) + digits.translate(_SUBSCRIPT) + (letters and f"_{letters}")

    def product(self, factors: Sequence[Expression]) -> Printed:
        if (size := _without_minus(factors[0])) is not None:
            return self.negated(self.part(call("*", size, *factors[1:])))
        texts = [self.at(Tight.PRODUCT, self.part(x)) for x in factors]
        pairs = pairwise(zip(factors, texts))
        text = texts[0] + "".join(self.times(*left, *right) + right[1] for left, right in pairs)
        return Printed(text, Tight.PRODUCT)

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        """Leave out the dot wherever the reader can do without it."""
        last, first = left[-1], right[0]
        if first.isdigit() or "|" in (last, first) or "^" in left or left[0] == "√":
            return "·"
        if last in ")!⌋⌉" + _RAISED or isinstance(x, Number):
            return "·" if last.isascii() and last.isdigit() and first in "eE" else ""
        if first == "(":
            head = y.arguments[0] if isinstance(y, Call) and right[-1] != ")" else y
            bare = isinstance(x, Name) and multiplies_bracket(x.name, free_names(head))
            return "" if bare and head != Name("j") else "·"
        if left[0] in _GLYPHS and "_" not in left and isinstance(x, Name):
            return "" if re.match(r"[^A-Za-z]|[A-Za-z](?![A-Za-z])", right) else "·"
        return "" if len(left) == 1 and first in _GLYPHS else "·"

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        stacked = top.tightness == Tight.QUOTIENT
        return super().quotient(Printed(self.bracket(top.text)) if stacked else top, bottom)

    def power(self, base: Printed, exponent: Expression) -> Printed:
        printed = self.part(exponent)
        if re.fullmatch("−?[0-9]+", printed.text):
            raised = printed.text.translate(_SUPERSCRIPT)
        else:
            raised = "^" + self.at(Tight.ATOM, printed)
        return Printed(self.at(Tight.ATOM, base) + raised, Tight.POWER)

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name not in ("sqrt", "factorial", "floor", "ceil", "abs"):
            return super().function(name, arguments)
        x = self.part(arguments[0])
        if name == "factorial":
            return Printed(self.at(Tight.ATOM, x) + "!", Tight.FACTORIAL)
        if name == "sqrt":
            short = isinstance(arguments[0], Name | Number) and x.tightness == Tight.ATOM
            return Printed("√" + (x.text if short else self.bracket(x.text)), Tight.POWER)
        if name == "abs":
            return Printed(f"abs({x.text})" if "|" in x.text else f"|{x.text}|")
        return Printed(f"⌊{x.text}⌋" if name == "floor" else f"⌈{x.text}⌉")


class Latex(Pretty):
    words: ClassVar[dict[str, str]] = {
        "<=": r"\le",
        ">=": r"\ge",
        "==": "=",
        "!=": r"\ne",
        ", ": r",\ ",
        " and ": r" \text{ and } ",
        " or ": r" \text{ or } ",
        "not ": r"\text{not } ",
        " integer": r" \in \mathbf{Z}",
        "count": r"\operatorname{count}",
    } | {name: "\\" + name for name in ("Gamma", "exp", "log", "min", "max")}

    _FORMS: ClassVar[dict[str, str]] = {
        "sqrt": r"\sqrt{%s}",
        "abs": r"\left|%s\right|",
        "floor": r"\left\lfloor %s \right\rfloor",
        "ceil": r"\left\lceil %s \right\rceil",
        "binomial": r"\binom{%s}{%s}",
        "rf": r"\left(%s\right)^{\overline{%s}}",
        "ff": r"\left(%s\right)^{\underline{%s}}",
    }

    def name(self, name: str) -> str:
        if not (match := _STEM.fullmatch(name)):
            return rf"\text{{{''.join(_TEXT.get(c, c) for c in name)}}}"
        stem, digits, letters = match.groups("")
        subscript = digits or (letters and self.letters(letters))
        braced = subscript if name == "n_j" else f"{{{subscript}}}"
        return self.letters(stem) + (subscript and f"_{braced}")

    def letters(self, word: str) -> str:
        if word in GREEK:
            return "\\" + word
        return word if len(word) == 1 else rf"\mathit{{{word}}}"

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        words = any(text.startswith((r"\mathit", r"\text")) for text in (left, right))
        mixed_number = left[-1].isdigit() and right.startswith(r"\frac")
        return r" \cdot " if right[0].isdigit() or words or mixed_number else " "

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        if top.tightness == Tight.SIGNED:
            return Printed(rf"-\frac{{{top.text[1:]}}}{{{bottom.text}}}", Tight.SIGNED)
        return Printed(rf"\frac{{{top.text}}}{{{bottom.text}}}", Tight.POWER)

    def power(self, base: Printed, exponent: Expression) -> Printed:
        return Printed(f"{self.at(Tight.ATOM, base)}^{{{self.part(exponent).text}}}", Tight.POWER)

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name in self._FORMS:
            text = self._FORMS[name] % tuple(self.part(x).text for x in arguments)
            return Printed(text, Tight.POWER if name in ("rf", "ff", "sqrt") else Tight.ATOM)
        if name in ("sum", "prod"):  # as a factor it needs brackets, to show where it ends
            operand = self.at(Tight.PRODUCT, self.part(arguments[0]))
            return Printed(rf"\{name}_{{j=1}}^{{k}} {operand}", Tight.QUOTIENT)
        if name == "if":
            test, yes, no = (self.part(x).text for x in arguments)
            rows = rf"{yes} & \text{{if }} {test} \\ {no} & \text{{otherwise}}"
            return Printed(rf"\begin{{cases}} {rows} \end{{cases}}", Tight.QUOTIENT)
        return super().function(name, arguments)

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"


def _without_minus(x: Expression) -> Expression | None:
    if isinstance(x, Number) and x.value < 0:
        return Number(-x.value)
    return x.arguments[0] if isinstance(x, Call) and x.function == "neg" else None
