"""Why a text cannot be read, and the one line that says so."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...errors import FormulaError
from .. import limits

_WIDTH = 60  # characters of a text that are shown, round the place in question


@dataclass(eq=False)
class Unreadable(Exception):
    """A cause, and the place in the text (counted from 0) at which it was found."""

    cause: str
    place: int = 0


@contextmanager
def reading(text: str) -> Iterator[None]:
    """Refuse too long a text, and turn any `Unreadable` about it into the error that a user sees.

    >>> with reading("2 3"):
    ...     raise Unreadable("an operator is missing", 2)
    Traceback (most recent call last):
    exactpart.errors.FormulaError: Cannot read "2 3" at column 3: an operator is missing.
    """
    limits.require(len(text), limits.MAX_CHARACTERS, "characters")
    try:
        yield
    except Unreadable as refusal:
        shown = excerpt(text, refusal.place)
        message = f'Cannot read "{shown}" at column {refusal.place + 1}: {refusal.cause}.'
        raise FormulaError(message) from None


def excerpt(text: str, place: int = 0) -> str:
    """Show a user's text on one short line, with nothing in it that a terminal would obey."""
    start = max(0, min(place - _WIDTH // 2, len(text) - _WIDTH))
    stop = start + _WIDTH
    shown = "".join(c if c.isprintable() else " " for c in text[start:stop])
    before = "..." if start > 0 else ""
    after = "..." if stop < len(text) else ""
    return before + shown + after
