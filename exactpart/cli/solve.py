"""exactpart solve"""

from __future__ import annotations

import sys

import click

from ..families import spelling
from ..questions import checking
from .options import REFUTED, UNDECIDED, report_options, where_option


@click.command()
@click.argument("model")
@where_option
@click.option("--unknown", multiple=True, metavar="NAME", help="A positive function to solve for.")
@click.option("-n", type=int, help="Ask about this many items, not about every n.")
@report_options()
def solve(
    model: str,
    where: tuple[str, ...],
    unknown: tuple[str, ...],
    n: int | None,
    format: str,
    brief: bool,
) -> None:
    """Find the values, or the functions, that make MODEL exchangeable.

    Exit status: 0 if the solutions are all found, 1 if there is provably none, and 3 if there may
    be more.
    """
    found = checking.solve(spelling.parse(model, where or None, unknown=" ".join(unknown)), n)
    print(found.render(format, brief=brief))
    if not found.complete:
        sys.exit(UNDECIDED)
    sys.exit(0 if found.solutions else REFUTED)
