"""The package's one family of exceptions. Each message is one line that names the cause."""

import operator
from typing import Any


class ExactpartError(Exception):
    """Anything that the package refuses or cannot answer."""


class InputError(ExactpartError, ValueError):
    """The question makes no sense as it was asked."""


class FormulaError(InputError):
    """A formula or a range cannot be read, or has two readings."""


class LimitError(InputError):
    """The input, or the result that it asks for, is past a stated limit."""


class UndecidedError(ExactpartError):
    """An equality or a sign that the answer needs could not be settled."""


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """Give the argument `name` as an int, or refuse it.

    >>> whole_number("n", 0)
    Traceback (most recent call last):
    exactpart.errors.InputError: n=0 must be a whole number, at least 1.
    """
    if isinstance(value, bool) or not hasattr(type(value), "__index__") or value < least:
        raise InputError(f"{name}={value!r} must be a whole number, at least {least}.")
    return operator.index(value)
