"""The command group, and the one place where an error becomes a message and an exit status."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any

import click

from ..errors import ExactpartError, UndecidedError
from .calibrate import calibrate
from .check import check
from .counts import counts
from .families import families
from .options import BAD_INPUT, FAULT, INTERRUPTED, PIPE_CLOSED, UNDECIDED
from .sample import sample
from .solve import solve
from .table import table
from .tree import tree


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except click.UsageError as error:
            message, status = error.format_message(), BAD_INPUT
        except ExactpartError as error:
            message, status = (
                str(error),
                UNDECIDED if isinstance(error, UndecidedError) else BAD_INPUT,
            )
        except MemoryError:
            message, status = "The result does not fit in memory.", BAD_INPUT
        except KeyboardInterrupt as interrupt:
            message, status = getattr(interrupt, "__notes__", ["Interrupted."])[-1], INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
            ctx.exit(PIPE_CLOSED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:  # Python's own status for it, 1, would read as "refuted"
            traceback.print_exc()
            message, status = "That is a fault in exactpart, and there is no result.", FAULT
        click.echo(f"exactpart: {' '.join(message.split())}", err=True)
        ctx.exit(status)


@click.group(
    cls=Commands,
    commands=[check, solve, counts, table, tree, sample, calibrate, families],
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

    Exit status: 0 proved, verified or done; 1 refuted; 2 bad input; 3 undecided.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    commands(prog_name="exactpart")
