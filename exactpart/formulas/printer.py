"""The walk that prints a tree, and its ASCII notation. Other notations override the pieces.

Each part is printed together with the tightness of its outermost operation, and is put in
brackets only where something tighter is due.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar, NamedTuple

from .expression import (
    EVERYWHERE,
    Call,
    Expression,
    Name,
    Number,
    call,
    free_names,
)
from .numerals import numeral


class Tight(IntEnum):
    """How tightly an operation binds."""

    OR, AND, NOT, RELATION, SUM, SIGNED, QUOTIENT, PRODUCT, POWER, FACTORIAL, ATOM = range(11)


class Printed(NamedTuple):
    text: str
    tightness: Tight = Tight.ATOM


_TURNED = {"<": ">", "<=": ">=", "==": "==", "!=": "!="}


class Plain:
    #: The spelling of each sign and word that this notation does not print as it is.
    words: ClassVar[dict[str, str]] = {}

    def whole(self, x: Expression) -> str:
        if isinstance(x, Call) and x.function == "and":
            return self.word(", ").join(self.clauses(x)) if x != EVERYWHERE else ""
        return self.part(x).text

    def part(self, x: Expression) -> Printed:
        if isinstance(x, Number):
            return self.number(x.value)
        if isinstance(x, Name):
            return Printed(self.name(x.name))
        if not isinstance(x, Call):
            return self.applied(self.name(x.function), x.arguments)
        match x.function, x.arguments:
            case "+" | "*" | "and" | "or", [only]:
                return self.part(only)
            case "+", terms:
                return self.sum(terms)
            case "*", factors:
                return self.product(_flat("*", factors))
            case "/", [top, bottom]:
                return self.quotient(self.part(top), self.part(bottom))
            case "^", [base, exponent]:
                return self.power(self.part(base), exponent)
            case "neg", [inner]:
                return self.negated(self.part(inner))
            case "pi" | "e", []:
                return Printed(self.name(x.function))
            case "<" | "<=" | "==" | "!=", _:
                return Printed(self.chain([x]), Tight.RELATION)
            case "integer", [inner]:
                return Printed(self.part(inner).text + self.word(" integer"), Tight.RELATION)
            case "not", [inner]:
                return Printed(self.word("not ") + self.bracket(self.part(inner).text), Tight.NOT)
            case "and" | "or", []:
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
        return self.applied(self.word(name), arguments)

    def applied(self, head: str, arguments: Sequence[Expression]) -> Printed:
        return Printed(head + self.bracket(", ".join(self.part(x).text for x in arguments)))

    def clauses(self, conjunction: Call) -> list[str]:
        """Print the parts of an `and`, with a < b and b <= c joined into a < b <= c."""
        runs: list[list[Expression]] = []
        for x in _flat("and", conjunction.arguments):
            if runs and _links(runs[-1][-1], x):
                runs[-1].append(x)
            else:
                runs.append([x])
        return [
            self.chain(run) if len(run) > 1 else self.at(Tight.NOT, self.part(run[0]))
            for run in runs or [[call("==", 0, 0)]]
        ]

    def chain(self, links: Sequence[Expression]) -> str:
        calls = [link for link in links if isinstance(link, Call)]
        relations = [link.function for link in calls]
        sides = [calls[0].arguments[0], *(link.arguments[1] for link in calls)]
        if len(calls) == 1 and _subject(sides[1]) > _subject(sides[0]):
            relations, sides = [_TURNED[relations[0]]], sides[::-1]
        first, *rest = (self.part(side).text for side in sides)
        return first + "".join(f" {self.word(sign)} {x}" for sign, x in zip(relations, rest))

    def at(self, tightness: Tight, x: Printed) -> str:
        return x.text if x.tightness >= tightness else self.bracket(x.text)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def word(self, text: str) -> str:
        return self.words.get(text, text)


def _flat(function: str, arguments: Sequence[Expression]) -> list[Expression]:
    return [
        part
        for x in arguments
        for part in (
            _flat(function, x.arguments) if isinstance(x, Call) and x.function == function else [x]
        )
    ]


def _links(first: Expression, second: Expression) -> bool:
    """Say whether one inequality starts where the other ends, at something that varies."""
    match first, second:
        case Call("<" | "<=", (_, end)), Call("<" | "<=", (start, _)):
            return end == start and _subject(start) > 0
    return False


def _subject(side: Expression) -> int:
    """Rank a side by its claim to come first: a name, then a formula, then a constant."""
    return 2 if isinstance(side, Name) else int(bool(free_names(side)))
