"""exactpart extend"""

from __future__ import annotations

import sys

import click

from ..questions import extending
from .options import REFUTED, UNDECIDED, prints_aside, report_options


@click.command()
@click.argument("model")
@click.option("-n", type=int, help="The number of items in the law.")
@click.option("--to", type=int, help="Ask only whether it extends to this many items.")
@report_options()
def extend(model: str, n: int | None, to: int | None, format: str, brief: bool) -> None:
    """Find the most items to which MODEL's exchangeable law of n items extends."""
    with prints_aside():
        found = extending.extend(model, n, to=to)
    print(found.render(format, brief=brief))
    if not (to or found.greatest):
        sys.exit(UNDECIDED)
    sys.exit(REFUTED if to and not found else 0)
