"""A piece of a formula with how it was typed, which decides whether it has two readings.

The tree (`Expression`) of 1/2 n is that of (1/2) n, but only the first can be misread. So while a
text is parsed, each tree is kept in a `Phrase`, with its tokens and the form that it was typed in.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..expression import Expression, free_names, is_call
from ..limits import within_limits
from ..printing import plain
from .lexing import Token
from .refusals import Unreadable, excerpt
from .vocabulary import CONDITIONS


@dataclass(frozen=True, slots=True)
class Phrase:
    """An expression, the rule of the grammar that made it, its end tokens and its sub-phrases.

    `form` is a word such as "name", "number", "group" (in brackets), "signed", "power" or "sum".
    """

    expression: Expression
    form: str
    first: Token
    last: Token
    pieces: tuple[Phrase, ...] = ()

    @property
    def is_condition(self) -> bool:
        return is_call(self.expression, *CONDITIONS)

    @property
    def value(self) -> Expression:
        """Give the expression, which must stand for a number."""
        if self.form == "infinity":
            raise Unreadable("infinity can only be the end of a range", self.first.place)
        if self.is_condition:
            cause = "a condition stands where a number should; write if(condition, 1, 0)"
            # It begins with a name, so the user may have typed an equation such as w = n_j.
            if any(self.first.type == "NAME" and x.first is self.first for x in self.pieces):
                cause += ", or give only the formula on the right of the sign"
            raise Unreadable(cause, self.first.place)
        return self.expression

    @property
    def condition(self) -> Expression:
        """Give the expression, which must be true or false."""
        if not self.is_condition:
            text = shown(self.value)
            cause = f"{text} is not a condition; write one such as {text} > 0"
            raise Unreadable(cause, self.first.place)
        return self.expression

    @property
    def names(self) -> frozenset[str]:
        """The names that are free in it."""
        return free_names(within_limits(self.expression))


def spanning(expression: Expression, form: str, *items: Phrase | Token) -> Phrase:
    """Make the phrase that runs from the first item to the last. Its pieces are those phrases."""
    first = items[0].first if isinstance(items[0], Phrase) else items[0]
    last = items[-1].last if isinstance(items[-1], Phrase) else items[-1]
    return Phrase(expression, form, first, last, tuple(x for x in items if isinstance(x, Phrase)))


def shown(expression: Expression) -> str:
    """Print an expression for a message."""
    return excerpt(plain(within_limits(expression)))


def two_readings(one: Expression | str, other: Expression | str, at: Token) -> Unreadable:
    """Refuse to choose between two readings, and show how to write each."""
    first, second = (x if isinstance(x, str) else shown(x) for x in (one, other))
    return Unreadable(f"it has two readings; write {first} or {second}", at.place)
