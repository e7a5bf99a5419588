"""The command line's spelling of a model: a name, then arguments that stay text.

In pitman_yor(1/2, theta=max(1, a)) the arguments are "1/2" and, by keyword, "max(1, a)". Only
brackets, commas and quotes are looked at here. Each argument is read later, by whoever knows
whether it is a formula, a range, a list or another model. A place is a position in the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ...errors import FormulaError
from .characters import visible
from .names import canonical_name
from .refusals import Unreadable, excerpt, reading

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_OPENING, _CLOSING = "([{（", ")]}）"
#: The name of the model, perhaps after "ep." as in Python.
_HEAD = re.compile(r"\s*(?:(?:ep|exactpart)\.)?([A-Za-z][A-Za-z0-9_-]*)\s*")
# A name and a single =, so not ==, <=, >= or !=. The i=1 of \prod_{i=1}^k is no keyword.
_KEYWORD = re.compile(r"(?![^=]*\{[^=}]*=)\s*([^\s=<>!()\[\]\"'/*+^,-]+)\s*=(?!=)")
# A bracket, a comma, or a quote (group 1) at the start of an argument.
# In LaTeX, \, is a space and \( starts a formula: neither is punctuation.
_MARK = re.compile(r"\\[,()\[\]]|[][(){}（）,，]|(?:(?<=[=,，(\[（])|^)\s*r?([\"'“‘])")


def read_call(text: str) -> tuple[str, list[str], dict[str, str]]:
    """Give the name, the positional arguments and the keyword arguments, by canonical name.

    >>> read_call("pitman_yor(1/2, θ = 'max(1, a)')")
    ('pitman_yor', ['1/2'], {'theta': 'max(1, a)'})
    """
    with reading(text := visible(text)):
        return _call(text)


def split_arguments(text: str) -> list[str]:
    """Split at the commas outside all brackets, after taking off a pair round the whole text.

    >>> split_arguments("[(1/2, crp(1)), (1/2, crp(2))]")
    ['(1/2, crp(1))', '(1/2, crp(2))']
    >>> split_arguments("(1/2, crp(1))")
    ['1/2', 'crp(1)']
    """
    with reading(text := visible(text).strip()):
        is_wrapped = _outermost(text) == [0, len(text) - 1] and text[0] in "(["
        return [_unquoted(piece) for _, piece in _pieces(text, depth=1 if is_wrapped else 0)]


def _call(text: str) -> tuple[str, list[str], dict[str, str]]:
    head = _HEAD.match(text)
    example = "a model is written as in crp(3/2) or weights(n_j^2, alpha)"
    if not head or text[head.end() : head.end() + 1] not in ("", "(", "（"):
        raise Unreadable(example, head.end() if head else 0)
    outer = _outermost(text)
    if outer and text[outer[1] + 1 :].strip():
        raise Unreadable("nothing can follow the model's closing bracket", outer[1] + 1)
    positional: list[str] = []
    keywords: dict[str, str] = {}
    for place, piece in _pieces(text, depth=1) if outer else []:
        if keyword := _KEYWORD.match(piece):
            try:
                name = canonical_name(keyword[1])
            except FormulaError:
                raise Unreadable(f"{excerpt(keyword[1])} is not a keyword", place) from None
            if name in keywords:
                raise Unreadable(f"{name} is given twice", place)
            if not piece[keyword.end() :].strip():
                raise Unreadable(f"{name} has no value", place)
            keywords[name] = _unquoted(piece[keyword.end() :])
        elif keywords:
            hint = "; for a decimal comma write a point" if piece[0].isdigit() else ""
            raise Unreadable(f"an argument with no keyword follows one with a keyword{hint}", place)
        else:
            positional.append(_unquoted(piece))
    return head[1], positional, keywords


def _outermost(text: str) -> list[int]:
    """Give the places of the brackets and commas that no bracket encloses."""
    return [place for place, depth, _ in _marks(text) if depth == 0]


def _marks(text: str) -> Iterator[tuple[int, int, str]]:
    """List the brackets and commas outside quotes, as (place, brackets round it, mark)."""
    opened: list[int] = []
    at = 0
    while match := _MARK.search(text, at):
        mark, at = match[0], match.end()
        if match[1]:  # an opening quote, so go on after its closing one
            at = text.find(_QUOTES[match[1]], at) + 1
            if not at:
                raise Unreadable("the quote is not closed", match.start(1))
        elif mark in _OPENING:
            yield at - 1, len(opened), mark
            opened.append(at - 1)
        elif mark in _CLOSING:  # any closes any, as in the interval [0, 1)
            if not opened:
                raise Unreadable(f"the bracket {mark} was never opened", at - 1)
            opened.pop()
            yield at - 1, len(opened), mark
        elif mark in ",，":
            yield at - 1, len(opened), ","
    if opened:
        raise Unreadable(f"the bracket {text[opened[-1]]} is not closed", opened[-1])


def _pieces(text: str, depth: int) -> list[tuple[int, str]]:
    """Give the texts between the commas at this depth, with their places."""
    cuts = [
        at for at, level, mark in _marks(text) if level < depth or (level, mark) == (depth, ",")
    ]
    cuts = cuts if depth else [-1, *cuts, len(text)]
    pieces = [(start + 1, text[start + 1 : stop]) for start, stop in pairwise(cuts)]
    if not pieces[-1][1].strip():  # no arguments, or a last comma as Python allows
        pieces.pop()
    for place, piece in pieces:
        if not piece.strip():
            raise Unreadable("an argument is empty", place)
    return pieces


def _unquoted(argument: str) -> str:
    """Take off one pair of quotes, if it encloses the whole argument."""
    text = argument.strip()
    if quoted := re.fullmatch(r"r?([\"'“‘])(.*)(.)", text, re.DOTALL):
        closing = _QUOTES[quoted[1]]
        if quoted[3] == closing and closing not in quoted[2]:
            return quoted[2]
    return text
