"""The package's one family of exceptions. Each message is one line that names the cause."""

import operator
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any


class ExactpartError(Exception):
    """Anything that the package refuses or cannot answer."""


class InputError(ExactpartError, ValueError):
    """The question makes no sense as it was asked."""


class FormulaError(InputError):
    """A formula or a range cannot be read, or has two readings."""


class LimitError(InputError):
    """The input, or the result that it asks for, is past a stated limit."""


class FunctionError(InputError):
    """A user's function raised an exception, which is this one's `__cause__`."""


class RefutedError(InputError):
    """The model lacks a property that the question assumes. `verdict` holds the counterexample."""

    def __init__(self, message: str, verdict: Any = None) -> None:
        super().__init__(message)
        self.verdict = verdict


class UndecidedError(ExactpartError):
    """An equality or a sign that the answer needs could not be settled."""


class WorkerError(ExactpartError):
    """A worker died, or its executor failed, before the work was done."""


class InternalError(ExactpartError):
    """An answer failed the package's own check of it, so it is withheld. This is a bug."""

    def __str__(self) -> str:
        return f"{super().__str__()} This is a bug in exactpart: please report it, with the call."


def described(error: BaseException) -> str:
    """Give someone else's exception in one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


def briefly(value: object) -> str:
    """Quote a user's value for a message: cut short if it is long, and on one line."""
    return " ".join(reprlib.repr(value).split())


def read_tolerance(tolerance: float | None) -> float | None:
    """Give the relative error that the user allows in floats, or refuse it."""
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < float(tolerance) < 0.1):
        raise InputError(
            f"tolerance={tolerance!r} must be a number between 0 and 0.1, such as 1e-9."
        )
    return tolerance and float(tolerance)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """Give the argument `name` as an int, or refuse it.

    >>> whole_number("n", 0)
    Traceback (most recent call last):
    exactpart.errors.InputError: n=0 must be a whole number, at least 1.
    """
    try:
        whole = operator.index(value)
    except TypeError:
        whole = None
    if whole is None or isinstance(value, bool) or whole < least:
        raise InputError(f"{name}={value!r} must be a whole number, at least {least}.")
    return whole


def is_sequence(value: object) -> bool:
    """Say whether a value can be gone through as a list. A text, a table or a 0-d array cannot."""
    flat = getattr(value, "ndim", 1) == 1
    return flat and isinstance(value, Iterable) and not isinstance(value, str | Mapping)
