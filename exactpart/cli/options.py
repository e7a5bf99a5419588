"""What the commands share: their options and exit statuses."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])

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
tolerance_option = click.option(
    "--tolerance", type=float, help="The relative error to allow in a function's floats."
)


def format_option(*formats: str) -> Callable[[F], F]:
    """Offer text, JSON and these other formats."""
    choices = click.Choice(["text", "json", *formats], case_sensitive=False)
    return click.option("--format", type=choices, default="text", help="How to write the result.")


def report_options(*formats: str) -> Callable[[F], F]:
    """Offer the formats of a report, and these others, and --brief."""
    brief = click.option(
        "--brief", is_flag=True, help="Leave out the notation and the lemma, as for a slide."
    )
    return lambda command: format_option("latex", "markdown", "html", *formats)(brief(command))


def prints_aside() -> AbstractContextManager[object]:
    """Keep what a user's function prints out of the result."""
    return redirect_stdout(sys.stderr)
