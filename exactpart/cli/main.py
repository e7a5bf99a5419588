"""The command group, and the one place where an error becomes a message and an exit status."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import click

from ..errors import ExactpartError, InternalError, UndecidedError
from .options import BAD_INPUT, FAULT, INTERRUPTED, PIPE_CLOSED, UNDECIDED
from .supervision import supervise

# The line of each command in --help. Its work is in the module and the function of its name.
SUMMARIES = {
    "calibrate": "Find the parameter that gives a mean number of blocks.",
    "check": "Prove a model exchangeable, or find the smallest counterexample.",
    "compare": "Prove that two models have one law, or find where they differ.",
    "counts": "Check the formulas that count set partitions against their tree.",
    "explain": "Give the verdict on a model, and what follows from it.",
    "extend": "Find the most items to which a law of n items extends.",
    "families": "List the families and constructions.",
    "fit": "Fit a model to a sample.",
    "formulas": "Give a model's rule, EPPF and moments in closed form.",
    "predict": "Say how many new blocks to expect after a sample.",
    "sample": "Draw partitions from a model.",
    "solve": "Find the values or functions that make a model exchangeable.",
    "table": "Tabulate a model's laws, moments or predictions.",
    "test-draws": "Test whether a file holds draws of a model.",
    "tree": "Show the tree of set partitions.",
}


def command_named(name: str) -> click.Command:
    """Import a command. Each loads only its own part of the package, and --help loads none."""
    module = name.removeprefix("test-")
    return vars(import_module(f".{module}", __package__))[module]


class Commands(click.Group):
    """A group that holds only its commands' summaries, and reports each error in one line."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, command_named(name) if name else None, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reported():  # --help and --version write their result here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _reported():
            return super().invoke(ctx)


@contextmanager
def _reported() -> Iterator[None]:
    """Give each error its status. Python and click would give 1, which here means "refuted"."""
    details = ""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
        return
    except (SystemExit, click.exceptions.Exit):
        raise
    except click.exceptions.NoArgsIsHelpError as error:
        details, message, status = error.format_message() + "\n", "Give a command.", BAD_INPUT
    except click.ClickException as error:
        message, status = error.format_message(), BAD_INPUT
    except InternalError as error:
        message, status = str(error), FAULT
    except ExactpartError as error:
        message, status = str(error), UNDECIDED if isinstance(error, UndecidedError) else BAD_INPUT
    except MemoryError:
        message, status = "The result does not fit in memory.", BAD_INPUT
    except KeyboardInterrupt as interrupt:
        notes = vars(interrupt).get("__notes__")  # in which a check says how far it got
        message, status = notes[-1] if notes else "Interrupted.", INTERRUPTED
    except BrokenPipeError:
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        message, status = f"The result could not be written: {error}.", BAD_INPUT
    except BaseException:
        details = traceback.format_exc()
        message, status = "That is a fault in exactpart, and there is no result.", FAULT
    with suppress(OSError):
        click.echo(f"{details}exactpart: {' '.join(message.split())}", err=True)
    sys.exit(status)


@click.group(
    cls=Commands,
    commands=[click.Command(name, short_help=summary) for name, summary in SUMMARIES.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="exactpart")
def commands() -> None:
    """Exact and symbolic work with exchangeable random partitions.

    \b
    A MODEL is written as in Python, without the quotes:
      "weights(n_j^2, alpha)"             weights of block j and of a new block
      "ppf(n_j/(n+a), a/(n+a))"           their probabilities
      "eppf(ff(3,k)/3^n)"                 the probability of one set partition
      "weights(rules.py:mine)"            a function of the tuple of sizes
      "pitman_yor(sigma=1/2, theta=1)"    a family

    Exit status: 0 proved, verified or done; 1 refuted or mismatched; 2 bad input; 3 undecided.
    """


def main() -> None:
    """Run the command line, as the whole of this process."""
    _prepare_streams()
    try:
        with _reported():
            supervise()
        commands(prog_name="exactpart")
    except SystemExit as end:
        if end.code == INTERRUPTED:
            os._exit(INTERRUPTED)  # freeing a large result would take seconds
        raise
    finally:
        _flush_streams()


def _prepare_streams() -> None:
    """Write UTF-8. On a closed stream, a result cannot be written, and a message goes nowhere."""
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _flush_streams() -> None:
    """Drop what cannot be written, or Python would try again as it exits, and change the status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
