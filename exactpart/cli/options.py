"""What the commands share: their options and exit statuses."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from ..models.model import Model

F = TypeVar("F", bound=Callable[..., Any])

REFUTED, BAD_INPUT, UNDECIDED = 1, 2, 3
FAULT = 70  # in the package itself
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE
EXIT_STATUS = {"proved": 0, "verified": 0, "refuted": REFUTED, "undecided": UNDECIDED}

where_option = click.option(
    "--where",
    multiple=True,
    metavar="RANGE",
    help='The parameters\' range, as in "0 <= sigma < 1".',
)


def format_option(*formats: str) -> Callable[[F], F]:
    """Offer text, JSON and these other formats."""
    choices = click.Choice(["text", "json", *formats], case_sensitive=False)
    return click.option("--format", type=choices, default="text", help="How to write the result.")


def prints_aside() -> AbstractContextManager[Any]:
    """Keep what a user's function prints out of the result."""
    return redirect_stdout(sys.stderr)


def optional_model(text: str | None, where: tuple[str, ...]) -> Model | None:
    """Read the MODEL of a command that also works without one."""
    from ..families.spelling import parse

    if text is None and where:
        raise click.UsageError("--where gives the range of a MODEL's parameters: name the model.")
    return None if text is None else parse(text, where or None)
