"""Why a text cannot be read, and the one line that says so."""

from ...errors import FormulaError

_WIDTH = 60


class Unreadable(Exception):
    """A cause, and the place in the text (counted from 0) at which it was found."""

    def __init__(self, cause: str, place: int = 0) -> None:
        super().__init__(cause, place)
        self.cause, self.place = cause, place

    def within(self, text: str) -> FormulaError:
        """Give the error that the user sees.

        >>> print(Unreadable("an operator is missing", 2).within("2 3"))
        Cannot read "2 3" at column 3: an operator is missing.
        """
        shown = excerpt(text, self.place)
        return FormulaError(f'Cannot read "{shown}" at column {self.place + 1}: {self.cause}.')


def excerpt(text: str, place: int = 0) -> str:
    """Show a user's text on one short line, with nothing in it that a terminal would obey."""
    start = max(0, min(place - _WIDTH // 2, len(text) - _WIDTH))
    stop = start + _WIDTH
    shown = "".join(c if c.isprintable() else " " for c in text[start:stop])
    return "..." * (start > 0) + shown + "..." * (stop < len(text))
