r"""Cut a text into tokens. Plain text, LaTeX, Python and R all come out as the same few kinds.

The kinds are those that the grammar declares. Most say what they are, such as NUMBER or OPEN. Of
the others, PREFIX is a function with no brackets (\log n), PAIR is a command with two arguments
(\frac), BELOW starts the limits of a big operator, and SET is a phrase such as "is an integer".

Some signs have several meanings: a bar may open or close |x|, or be `or`. What came before settles
which, so the lexer keeps the tokens so far and the brackets that are still open.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, NoReturn

from ...errors import FormulaError
from .. import limits
from ..expression import Call, Name, Number
from ..numerals import NUMERAL, as_typed, read_numeral
from . import notation
from .characters import respell
from .names import COMMANDS, CONSTANTS, NAME, canonical_name, indexed, slip
from .refusals import Unreadable, excerpt
from .vocabulary import SPELLINGS, function_called, no_such_function

#: The kinds of token that can end an operand.
_OPERAND_ENDS = frozenset({"NUMBER", "NAME", "CLOSE", "BANG", "SET", "INFINITY"})
_NAME = re.compile(NAME)
_NUMERAL = re.compile(NUMERAL)


@dataclass(frozen=True, slots=True)
class Token:
    """A kind that the grammar knows, what it stands for, and how and where it was typed."""

    type: str
    value: Any  # by its kind: a tree, the name of a sign or a function, or a pattern's groups
    text: str
    place: int
    spaced: bool  # whether a space comes before it


def tokens(text: str, unknown: frozenset[str]) -> list[Token]:
    """List the tokens, ending with `$END`. Their brackets match, and their names are no slips.

    >>> [token.type for token in tokens("2σ!", frozenset())]
    ['NUMBER', 'NAME', 'BANG', '$END']
    """
    return _Lexer(text, unknown).run()


class _Lexer:
    """One pass over a text. `unknown` holds the names that are declared to be functions."""

    def __init__(self, text: str, unknown: frozenset[str]) -> None:
        self.text, self.places = respell(text)
        self.unknown = unknown
        self.has_else = re.search(r"\belse\b", self.text) is not None
        self.at = 0  # in the respelt text; `places` leads back to the text as it was typed
        self.digits = 0  # in all the numbers so far
        self.spaced = False
        self.found: list[Token] = []
        self.open: list[tuple[Token, str]] = []  # each bracket, with those that may close it

    def run(self) -> list[Token]:
        if escape := notation.swallowed_backslash(self.text):
            self.at, command = escape
            self.refuse(f'Python took the backslash of \\{command}; use a raw string, r"..."')
        self.text = notation.without_fonts(self.text)
        while True:
            gap = self.ahead(notation.GAP)
            self.spaced = bool(re.search(r"\s|\\[,;:]|quad", gap))
            self.at += len(gap)
            if self.at == len(self.text):
                break
            self.step()
            limits.require(len(self.found), limits.MAX_TOKENS, "numbers, names and signs")
        if self.open:
            bracket = self.open[-1][0]
            raise _unmatched(bracket, f"the bracket {bracket.text} is not closed", bracket.place)
        self.emit("$END", None, "")
        return self.found

    def step(self) -> None:
        """Take the next token."""
        if self.last in ("NUMBER", "NAME", "CLOSE") and self.condition_in_words():
            return
        if text := self.ahead(notation.INFINITY):
            self.emit("INFINITY", -1 if text[0] == "-" else 1, text)
        elif text := self.ahead(_NUMERAL):
            self.number(text[0] if self.last == "PAIR" and text[0] != "." else text)  # \frac12
        elif text := self.ahead(notation.BIG_OPERATOR):
            self.big_operator(text)
        elif (text := self.ahead(notation.SYMBOL)) in notation.SYMBOLS:
            self.symbol(text, *notation.SYMBOLS[text])
        elif text := self.ahead(notation.SIZE_BY_INDEX):
            self.emit("NAME", Name("n_j"), text)
        elif self.ahead(_NAME):
            self.word()
        else:
            self.refuse(notation.stray(self.text[self.at :]))

    def condition_in_words(self) -> bool:
        """Take a phrase such as `is a positive integer` or `not in`, if one comes next."""
        if self.ahead(notation.ARTICLE_OR_FACTOR):
            self.refuse("two readings: write `is a` for the article, or `*a` for the parameter")
        if match := notation.SET.match(self.text, self.at):
            self.emit("SET", match.groupdict(), match[0])
        elif match := notation.IN.match(self.text, self.at):
            self.emit("IN", "not" in match[0], match[0])
        return match is not None

    def number(self, text: str) -> None:
        """Take a decimal numeral, unless it is the start of another language's kind of number."""
        if self.ahead(notation.OTHER_BASE):
            self.refuse("write numbers in decimal digits")
        if typed := notation.TYPED_NUMBER.match(self.text, self.at):
            number, suffix = typed.groups()
            plain = f"{number}e{suffix[1:]}" if suffix[1:].strip("0L") else number
            self.refuse(f"it has two readings; write {plain} or {number}*{suffix}")
        value, digits = read_numeral(text)
        self.digits += digits
        limits.require(self.digits, limits.MAX_DIGITS_IN_ALL, "digits in all its numbers")
        self.emit("NUMBER", as_typed(Number(value), text), text)

    def big_operator(self, text: str) -> None:
        r"""Take a \sum or a \prod, and the _ that starts its limits if it has any of its own."""
        self.emit("PREFIX", "sum" if "sum" in text else "prod", text)
        if (script := self.follows("")) in ("_", "^"):
            self.at += len(self.ahead(notation.GAP))
            if script == "^" or "_" in text or self.follows("_") != "{":
                self.refuse(r"write \sum_j over the blocks, with index j, or \sum_{i=1}^{n}")
            self.emit("BELOW", "_", "_")

    def symbol(self, text: str, kind: str, value: str) -> None:
        """Take a sign. `kind` and `value` are from the table of signs, and the context may change
        the kind.
        """
        after_operand = self.last in _OPERAND_ENDS
        if kind == "BAR":
            in_bars = bool(self.open) and self.open[-1][0].value == "|"
            if not after_operand:
                kind = "OPEN"
            elif in_bars:
                kind = "CLOSE"
            elif self.text.startswith("||", self.at):
                text, kind = "||", "OR"
            else:
                kind = "OR" if self.ahead(notation.BAR_AS_OR) else "OPEN"
        elif kind == "BANG" and not after_operand:
            kind = "NOT"
        elif kind == "IF":  # Python's `a if c else b`, or our if(c, a, b)
            kind = "IF" if after_operand and self.has_else else "FUNCTION"
        elif kind == "PREFIX" and self.follows(text) in ("(", "{"):
            kind = "FUNCTION"
        elif kind in ("AND", "OR") and self.last == "COMMA":  # ", and" and ", or" are one token
            self.found.pop()
            kind = "COMMA" if kind == "AND" else "COMMA_OR"
        interval = self.last == "IN" and value in ("(", "[")
        self.emit(kind, value, text)
        if kind == "OPEN":
            self.open.append((self.found[-1], ")]" if interval else notation.CLOSERS[value]))
            limits.require(len(self.open), limits.MAX_BRACKETS, "nested brackets")
        elif kind == "CLOSE":
            self.close(self.found[-1])

    def close(self, bracket: Token) -> None:
        """Match a closing bracket with the last one that is open."""
        if not self.open:
            raise Unreadable(f"the bracket {bracket.text} was never opened", bracket.place)
        opening, closers = self.open.pop()
        if bracket.value not in closers:
            cause = f"{bracket.text} does not match {opening.text} at column {opening.place + 1}"
            raise _unmatched(opening, cause, bracket.place)

    def word(self) -> None:
        """Take a function, a constant or a name."""
        module = self.ahead(notation.MODULE)
        self.at += len(module)
        text = self.ahead(_NAME)
        name, bracket = self.canonical(text), self.follows(text)
        function = function_called(name, module)
        if name in self.unknown and not module:
            if bracket != "(":
                self.refuse(f"{name} is declared an unknown function; write {name}(...)")
            self.emit("UNKNOWN", name, text)
        elif text == r"\sqrt" and bracket == "[":
            self.emit("PAIR", "root", text)
        elif function and bracket in ("(", "{", "["):
            self.emit("FUNCTION", function, text)
        elif function in ("log", "log2", "log10", "exp", "sqrt") and bracket:
            self.emit("PREFIX", function, text)
        elif text == "for":
            self.refuse("sum and prod run over the blocks by themselves; write sum(n_j^2)")
        elif name == "integer" and bracket:
            self.emit("INTEGER", name, text)
        elif name in CONSTANTS or (module and name == "E"):
            self.emit("NAME", Call(name.lower()), text)
        elif module:
            self.refuse(no_such_function(name).partition("; write")[0])
        elif (cause := slip(name)) and not re.fullmatch("n_[a-z]", name):  # an index may bind it
            called = bracket == "(" and len(name) > 2 and "probably" in no_such_function(name)
            self.refuse(no_such_function(name) if called else cause)
        else:
            self.emit("NAME", Name(name), text)

    def canonical(self, text: str) -> str:
        """Give the one spelling of a name, or refuse it."""
        command = re.match(r"\\([A-Za-z]+)", text)
        if command and command[1] not in COMMANDS and command[1] not in SPELLINGS:
            self.refuse(notation.stray(command[0]))
        try:
            return canonical_name(text)
        except FormulaError:
            if re.search(r"_\{.*\b[ijkn]\b", text):
                self.refuse(indexed(text))
            self.refuse(f"{excerpt(text)} is not a name")

    @property
    def last(self) -> str:
        """The kind of the last token."""
        return self.found[-1].type if self.found else ""

    def ahead(self, pattern: re.Pattern[str], skip: int = 0) -> str:
        """Give the text that matches the pattern, `skip` characters from here, or else no text."""
        match = pattern.match(self.text, self.at + skip)
        return match[0] if match else ""

    def follows(self, text: str) -> str:
        """Give the first character that matters after `text`, which comes next."""
        start = self.at + len(text) + len(self.ahead(notation.GAP, len(text)))
        return self.text[start : start + 2].replace("\\{", "{")[:1]

    def emit(self, kind: str, value: Any, text: str) -> None:
        """Add a token, and move past its text."""
        self.found.append(Token(kind, value, text, self.places[self.at], self.spaced))
        self.at += len(text)

    def refuse(self, cause: str) -> NoReturn:
        raise Unreadable(cause, self.places[self.at])


def _unmatched(opening: Token, cause: str, place: int) -> Unreadable:
    """Refuse a bracket. A lone bar was perhaps meant for `or`."""
    hint = "; between conditions write or" if opening.value == "|" else ""
    return Unreadable(cause + hint, place)
