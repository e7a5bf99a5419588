"""Print a formula or a condition: in ASCII, as a textbook would, or in LaTeX.

What `plain` and `pretty` print reads back to the same value. `EVERYWHERE` prints as no text.

A formula is a tree (`Expression`), which is printed from the leaves up. Each printed part carries
the tightness of its outermost operation: a sum binds less tightly than a product, and a product
than a power. A part is put in brackets just where it is less tight than its place demands.

    Plain      walks the tree, and writes ASCII.
    Pretty     changes its pieces to Unicode, and leaves out the signs that a reader does not need.
    Stacked    sets fractions, powers and big operators in two dimensions, from a table of forms.
    Latex      is that table for LaTeX.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction
from itertools import chain, count, pairwise
from typing import ClassVar, NamedTuple

from .expression import (
    BINDERS,
    BLOCK,
    EVERYWHERE,
    INDEXED,
    STATE,
    Call,
    Expression,
    Float,
    Name,
    Number,
    Unknown,
    call,
    free_names,
    is_call,
    number,
    substitute,
    term_of,
)
from .numerals import numeral
from .parsing.names import GREEK, multiplies_bracket


def plain(expression: Expression) -> str:
    """Print in ASCII.

    >>> from .expression import Name, call
    >>> plain(call("/", call("^", Name("alpha"), 2), call("+", Name("alpha"), 1)))
    'alpha^2/(alpha + 1)'
    """
    return Plain().whole(expression)


def pretty(expression: Expression) -> str:
    """Print in Unicode, as a textbook would.

    >>> from .expression import Name, call
    >>> pretty(call("and", call("<=", 0, Name("sigma")), call("<", Name("sigma"), 1)))
    '0 ≤ σ < 1'
    """
    return Pretty().whole(expression)


def latex(expression: Expression) -> str:
    r"""Print in LaTeX's math mode, without the dollars.

    >>> from .expression import Name, call
    >>> print(latex(call("/", Name("alpha0"), 2)))
    \frac{\alpha_{0}}{2}
    """
    return Latex().whole(expression)


class Tight(IntEnum):
    """How tightly an operation binds."""

    OR, AND, NOT, RELATION, SUM, SIGNED, QUOTIENT, PRODUCT, POWER, FACTORIAL, ATOM = range(11)


class Printed(NamedTuple):
    """The text of a part, and how tightly its outermost operation binds."""

    text: str
    tightness: Tight = Tight.ATOM


#: The sign of a comparison once its sides are exchanged.
_TURNED = {"<": ">", "<=": ">=", "==": "==", "!=": "!="}


class Plain:
    """The walk that prints a tree, in ASCII. The other notations override its pieces."""

    #: The spelling of each sign and word that this notation does not print as it is.
    words: ClassVar[dict[str, str]] = {}

    def whole(self, x: Expression) -> str:
        """Print a whole formula. At the top of a range, commas stand for `and`."""
        if is_call(x, "and"):
            return self.word(", ").join(self.clauses(x)) if x != EVERYWHERE else ""
        return self.part(x).text

    def part(self, x: Expression) -> Printed:
        """Print any part of a formula."""
        match x:
            case Float():
                size = Printed(x.name.lstrip("-"))
                return self.negated(size) if x.value < 0 else size
            case Number(value):
                return self.number(value)
            case Name(name):
                return Printed(self.name(name))
            case Unknown(name, arguments):
                return self.applied(self.name(name), arguments)
        match x.function, x.arguments:
            case "+" | "*" | "and" | "or", [only]:
                return self.part(only)
            case "+", terms:
                return self.sum(terms)
            case "*", _:
                return self.product(_flat(x, "*"))
            case "/", [top, bottom]:
                return self.quotient(self.part(top), self.part(bottom))
            case "^", [base, exponent]:
                return self.power(self.part(base), exponent)
            case "neg", [inner]:
                return self.negated(self.part(inner))
            case "sum over" | "prod over", [term, Name(index), low, high]:
                # The index #i is shown as i, or else as the first of i, i1, i2, ... that is free.
                taken = free_names(x) | STATE
                letters = chain([index[1:]], (f"i{m or ''}" for m in count()))
                shown = Name(next(letter for letter in letters if letter not in taken))
                pieces = substitute(term, {index: shown}), shown, low, high
                return self.over_index(x.function.split()[0], *map(self.part, pieces))
            case "pi" | "e", []:
                return Printed(self.name(x.function))
            case "<" | "<=" | "==" | "!=", _:
                return Printed(self.chain([x]), Tight.RELATION)
            case "integer", [inner]:
                return Printed(self.part(inner).text + self.word(" integer"), Tight.RELATION)
            case "not", [inner]:
                return Printed(self.word("not ") + self.bracket(self.part(inner).text), Tight.NOT)
            case "and" | "or", []:  # which is 0 == 0 and 0 == 1
                return self.part(call("==", 0, int(x.function == "or")))
            case "and", _:
                return Printed(self.word(" and ").join(self.clauses(x)), Tight.AND)
            case "or", cases:  # `and` binds tighter, but brackets spare the reader knowing it
                printed = (self.at(Tight.NOT, self.part(case)) for case in cases)
                return Printed(self.word(" or ").join(printed), Tight.OR)
        return self.function(x.function, x.arguments)

    def number(self, value: Fraction) -> Printed:
        size = Printed(numeral(abs(value.numerator)))
        if value.denominator != 1:
            size = self.quotient(size, Printed(numeral(value.denominator)))
        return self.negated(size) if value.numerator < 0 else size

    def name(self, name: str) -> str:
        return name

    def negated(self, x: Printed) -> Printed:
        return Printed(self.word("-") + self.at(Tight.QUOTIENT, x), Tight.SIGNED)

    def sum(self, terms: Sequence[Expression]) -> Printed:
        """Print a sum, with a - b for a + (-b)."""
        minus = self.word("-")
        first, *rest = (self.part(term).text for term in terms)
        later = (f" {minus} {x[1:]}" if x.startswith(minus) else f" + {x}" for x in rest)
        return Printed(first + "".join(later), Tight.SUM)

    def product(self, factors: Sequence[Expression]) -> Printed:
        first, *rest = map(self.part, factors)
        texts = [self.at(Tight.SIGNED, first), *(self.at(Tight.QUOTIENT, x) for x in rest)]
        divides = any(x.tightness == Tight.QUOTIENT for x in (first, *rest))
        tightness = Tight.QUOTIENT if divides else Tight.PRODUCT
        return Printed("*".join(texts), Tight.SIGNED if texts[0][0] == "-" else tightness)

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        text = f"{self.at(Tight.SIGNED, top)}/{self.at(Tight.POWER, bottom)}"
        return Printed(text, Tight.SIGNED if top.tightness == Tight.SIGNED else Tight.QUOTIENT)

    def power(self, base: Printed, exponent: Expression) -> Printed:
        text = f"{self.at(Tight.ATOM, base)}^{self.at(Tight.ATOM, self.part(exponent))}"
        return Printed(text, Tight.POWER)

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        """Print a call of any function that has no sign of its own."""
        return self.applied(self.word(name), arguments)

    def over_index(self, name: str, term: Printed, *limits: Printed) -> Printed:
        """Print the sum or prod of a term. `limits` are the index and its first and last value."""
        index, low, high = (x.text for x in limits)
        return Printed(f"{name}({term.text}, {index}={low}..{high})")

    def applied(self, head: str, arguments: Sequence[Expression]) -> Printed:
        return Printed(head + self.bracket(", ".join(self.part(x).text for x in arguments)))

    def clauses(self, conjunction: Call) -> list[str]:
        """Print the parts of an `and`, with a < b and b <= c joined into a < b <= c."""
        runs: list[list[Expression]] = []
        for x in _flat(conjunction, "and"):
            if runs and _links(runs[-1][-1], x):
                runs[-1].append(x)
            else:
                runs.append([x])
        return [
            self.chain(run) if len(run) > 1 else self.at(Tight.NOT, self.part(run[0]))
            for run in runs or [[call("==", 0, 0)]]
        ]

    def chain(self, links: Sequence[Expression]) -> str:
        """Print comparisons of which each starts where the last ended. 0 < a alone is a > 0."""
        comparisons = [link for link in links if isinstance(link, Call)]
        relations = [x.function for x in comparisons]
        sides = [comparisons[0].arguments[0], *(x.arguments[1] for x in comparisons)]
        if len(links) == 1 and _subject(sides[1]) > _subject(sides[0]):
            relations, sides = [_TURNED[relations[0]]], sides[::-1]
        first, *rest = (self.part(side).text for side in sides)
        return first + "".join(f" {self.word(sign)} {x}" for sign, x in zip(relations, rest))

    def at(self, tightness: Tight, x: Printed) -> str:
        """Give the text for a place that demands this tightness, in brackets if need be."""
        return x.text if x.tightness >= tightness else self.bracket(x.text)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def word(self, text: str) -> str:
        return self.words.get(text, text)


def _flat(x: Expression, function: str) -> list[Expression]:
    """List what `function` joins in x, at any depth: a*(b*c) has three factors."""
    return [z for y in x.arguments for z in _flat(y, function)] if is_call(x, function) else [x]


def _links(first: Expression, second: Expression) -> bool:
    """Say whether one inequality starts where the other ends, at something that varies."""
    match first, second:
        case Call("<" | "<=", (_, end)), Call("<" | "<=", (start, _)):
            return end == start and _subject(start) > 0
    return False


def _subject(side: Expression) -> int:
    """Rank a side by its claim to come first: a name, then a formula, then a constant."""
    return 2 if isinstance(side, Name) else int(bool(free_names(side)))


_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUPERSCRIPT = str.maketrans("0123456789−", _RAISED + "⁻")
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_GLYPHS = frozenset(GREEK.values())
#: A name is letters, perhaps with digits (alpha0) or with a subscript (n_j).
_STEM = re.compile(r"([A-Za-z]+)(?:([0-9]+)|_([A-Za-z0-9]+))?")
#: How LaTeX writes its special characters as text.
_TEXT = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


class Pretty(Plain):
    """The notation of a textbook on one line, as in 2α(α + 1)/n²."""

    words = Plain.words | {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "Gamma": "Γ"}

    def name(self, name: str) -> str:
        if not (match := _STEM.fullmatch(name)):
            return name
        stem, digits, letters = match.groups("")
        return GREEK.get(stem, stem) + digits.translate(_SUBSCRIPT) + (letters and f"_{letters}")

    def sum(self, terms: Sequence[Expression]) -> Printed:
        """Leave out a 0, such as a parameter's value."""
        return super().sum([x for x in terms if x != number(0)] or terms[:1])

    def product(self, factors: Sequence[Expression]) -> Printed:
        if (size := _without_minus(factors[0])) is not None:
            return self.negated(self.part(call("*", size, *factors[1:])))
        match factors:  # k σ at σ = 2/3 is 2k/3
            case [Name() as x, Number(c) as y] | [Number(c) as y, Name() as x]:
                if c.denominator > 1 and type(y) is Number and not y.typed:
                    return self.part(term_of(c, [(x, 1)]))
        texts = [self.at(Tight.PRODUCT, self.part(x)) for x in factors]
        pairs = pairwise(zip(factors, texts))
        text = texts[0] + "".join(self.times(*left, *right) + right[1] for left, right in pairs)
        return Printed(text, Tight.PRODUCT)

    def times(self, x: Expression, left: str, y: Expression, right: str) -> str:
        """Give the sign between the factors x and y, which are printed as `left` and `right`.

        The dot is left out only where the text still reads back as that product.
        """
        last, first = left[-1], right[0]
        # A digit would join a numeral, a bar may open or close, and a power or a root may run on.
        if first.isdigit() or "|" in (last, first) or "^" in left or left[0] == "√":
            return "·"
        if last in ")!⌋⌉" + _RAISED or isinstance(x, Number):  # but 2e1 would be 20
            return "·" if last.isascii() and last.isdigit() and first in "eE" else ""
        if first == "(":  # which must not look like a call
            head = y.arguments[0] if isinstance(y, Call) and right[-1] != ")" else y
            bare = isinstance(x, Name) and multiplies_bracket(x.name, free_names(head))
            return "" if bare and head != Name("j") else "·"
        # A Greek letter is a name by itself, whereas Latin letters would run together.
        if left[0] in _GLYPHS and "_" not in left and isinstance(x, Name):
            return "" if re.match(r"[^A-Za-z]|[A-Za-z](?![A-Za-z])", right) else "·"
        return "" if len(left) == 1 and first in _GLYPHS else "·"

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        """Write (a/b)/c with its brackets."""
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
            is_leaf = isinstance(arguments[0], Name | Number) or is_call(arguments[0], "pi")
            short = is_leaf and x.tightness == Tight.ATOM
            return Printed("√" + (x.text if short else self.bracket(x.text)), Tight.POWER)
        if name == "abs":
            return Printed(f"abs({x.text})" if "|" in x.text else f"|{x.text}|")
        return Printed(f"⌊{x.text}⌋" if name == "floor" else f"⌈{x.text}⌉")


class Stacked(Pretty):
    """A notation in two dimensions. Each %s in a form stands for one printed part."""

    #: The forms of functions, of "/" and "^", and of "sum over" and "prod over" with their limits.
    _FORMS: ClassVar[dict[str, str]]

    def whole(self, x: Expression) -> str:
        return super().whole(with_own_indices(x, free_names(x)))

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        """A minus goes before the fraction. The line groups both sides, so neither has brackets."""
        if top.tightness == Tight.SIGNED:
            return self.negated(Stacked.quotient(self, Printed(top.text[1:]), bottom))
        return Printed(self._FORMS["/"] % (top.text, bottom.text), Tight.POWER)

    def power(self, base: Printed, exponent: Expression) -> Printed:
        texts = self.at(Tight.ATOM, base), self.part(exponent).text
        return Printed(self._FORMS["^"] % texts, Tight.POWER)

    def function(self, name: str, arguments: Sequence[Expression]) -> Printed:
        if name in BINDERS:
            return self.over_index(name, self.part(arguments[0]), *map(Printed, ("j", "1", "k")))
        if name not in self._FORMS:
            return super().function(name, arguments)
        texts = tuple(self.part(x).text for x in arguments)
        if name == "if":
            test, yes, no = texts
            return Printed(self._FORMS[name] % (yes, test, no), Tight.QUOTIENT)
        tightness = Tight.POWER if name in ("rf", "ff", "sqrt") else Tight.ATOM
        return Printed(self._FORMS[name] % texts, tightness)

    def over_index(self, name: str, term: Printed, *limits: Printed) -> Printed:
        """As a factor, a Σ needs brackets to show where it ends. So it is less tight than one."""
        sign = self._FORMS[f"{name} over"] % tuple(x.text for x in limits)
        return Printed(sign + self.at(Tight.PRODUCT, term), Tight.QUOTIENT)


class Latex(Stacked):
    """LaTeX's math mode."""

    words = {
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

    _FORMS: ClassVar = {
        "/": r"\frac{%s}{%s}",
        "^": "%s^{%s}",
        "sum over": r"\sum_{%s=%s}^{%s} ",
        "prod over": r"\prod_{%s=%s}^{%s} ",
        "if": r"\begin{cases} %s & \text{if } %s \\ %s & \text{otherwise} \end{cases}",
        "sqrt": r"\sqrt{%s}",
        "abs": r"\left|%s\right|",
        "floor": r"\left\lfloor %s \right\rfloor",
        "ceil": r"\left\lceil %s \right\rceil",
        "binomial": r"\binom{%s}{%s}",
        "bell": r"\operatorname{Bell}\left(%s\right)",
        "stirling2": r"\genfrac{\{}{\}}{0pt}{}{%s}{%s}",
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
        """A space will do, but not before a digit, beside a word, or where 2 ½ would seem one
        number.
        """
        words = any(text.startswith((r"\mathit", r"\text")) for text in (left, right))
        mixed_number = left[-1].isdigit() and right.startswith(r"\frac")
        return r" \cdot " if right[0].isdigit() or words or mixed_number else " "

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"


def with_own_indices(x: Expression, taken: frozenset[str]) -> Expression:
    """Give each sum and product an index that is none of the `taken` names, nor an outer index.

    No bracket shows where a Σ ends, so its letter must mean nothing else in the formula.

    >>> x = call("+", call("sum", Name("n_j")), Name("n_j"))
    >>> plain(with_own_indices(x, free_names(x)))
    'sum(n_i, i=1..k) + n_j'
    """
    if isinstance(x, Name | Number):
        return x

    def unused(*preferred: str) -> str:
        letters = chain(preferred, "ilrsuv", (f"i{m}" for m in count(1)))
        return next(i for i in letters if (taken | STATE).isdisjoint([i, f"n_{i}"]))

    match x:
        case Call("sum" | "prod" as function, (term,)):
            if not taken & BLOCK:
                return call(function, with_own_indices(term, taken | BLOCK))
            letter = unused()
            term = substitute(term, {"j": Name(letter), "n_j": Name(f"n_{letter}")})
            function = f"{function} over"
            ends: list[Expression] = [number(1), Name("k")]
        case Call(function, (term, Name(index), low, high)) if function in INDEXED:
            letter = unused(index[1:])
            term = substitute(term, {index: Name(letter)})
            ends = [with_own_indices(end, taken | {letter}) for end in (low, high)]
        case _:
            return type(x)(x.function, tuple(with_own_indices(y, taken) for y in x.arguments))
    index = f"#{letter}"
    term = substitute(with_own_indices(term, taken | {letter}), {letter: Name(index)})
    return call(function, term, Name(index), *ends)


def _without_minus(x: Expression) -> Expression | None:
    """Give -x if x is written with a leading minus, and else None."""
    if isinstance(x, Number) and x.value < 0:
        return type(x)(-x.value, typed=x.typed.lstrip("-"))
    return x.arguments[0] if is_call(x, "neg") else None
