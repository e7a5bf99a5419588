"""Typeset characters respelt as a keyboard or LaTeX has them. Greek letters stay as they are.

Unicode's own normal form NFKC is applied a character at a time, and only after superscripts and
fractions have been set apart, since it would turn 2² into 22.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import groupby

# Each spelling, with the characters that it replaces.
# A dollar ends a command as a space does, but leaves no gap before what follows.
_GROUPS = {
    "-": "−‐‑‒–—﹣",
    "*": "·⋅∙•×∗✕⨯",
    "/": "÷⁄∕",
    "^": "ˆ",
    "|": "∣",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    r"\surd ": "√",
    r"\sqrt[3]": "∛",
    r"\sum ": "∑Σ",
    r"\prod ": "∏Π",
    r"\infty ": "∞",
    r"\in ": "∈∊",
    r"\notin ": "∉",
    r"\land ": "∧",
    r"\lor ": "∨",
    r"\neg ": "¬",
    r"\lfloor ": "⌊",
    r"\rfloor$": "⌋",
    r"\lceil ": "⌈",
    r"\rceil$": "⌉",
}
_RESPELT = {character: spelling for spelling, group in _GROUPS.items() for character in group}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def respell(text: str) -> tuple[str, Sequence[int]]:
    """Give the respelt text, and for each of its characters, and its end, the place it came from.

    >>> respell("2²")
    ('2^{2}', [0, 1, 1, 1, 1, 2])
    """
    if text.isascii():
        return text, range(len(text) + 1)
    spelling = {character: _spelling(character) for character in set(text)}
    script = {character: _SCRIPTS.get(_form(character), "") for character in spelling}
    shown = [(place, c) for place, c in enumerate(text) if spelling[c]]
    pieces: list[tuple[int, str]] = []
    # A run of raised characters becomes one ^{...}, and a run of lowered ones one _{...}.
    for mark, group in groupby(shown, key=lambda pair: script[pair[1]]):
        run = [(place, spelling[c]) for place, c in group]
        pieces += [(run[0][0], mark + "{"), *run, (run[-1][0], "}")] if mark else run
    places = [place for place, piece in pieces for _ in piece]
    return "".join(piece for _, piece in pieces), [*places, len(text)]


def visible(text: str) -> str:
    """Drop the characters of no width."""
    return text.translate({ord(c): None for c in set(text) if not _spelling(c)})


def _form(character: str) -> str:
    """Give Unicode's tag for how the character is set, such as <super> or <fraction>, if it has
    one.
    """
    return unicodedata.decomposition(character).partition(" ")[0]


def _spelling(character: str) -> str:
    """Give what stands for one character: perhaps several, or none if it has no width."""
    if character == "\N{INVISIBLE TIMES}":
        return "*"
    if unicodedata.category(character) == "Cf":  # zero-width spaces, the byte-order mark
        return ""
    normal = unicodedata.normalize("NFKC", character)
    if _form(character) == "<fraction>":
        numerator, _, denominator = normal.partition("\N{FRACTION SLASH}")
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    if _form(character) == "<circle>":  # ② is not the digit 2
        return character
    return _RESPELT.get(normal, normal)
