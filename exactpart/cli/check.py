"""exactpart check"""

from __future__ import annotations

import sys

import click

from ..families import spelling
from ..progress import report
from ..questions import checking
from .options import EXIT_STATUS, prints_aside, report_options, tolerance_option, where_option


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=int, help="Ask about this many items, not about every n.")
@click.option("--groups", help='Swap items only within these groups, as in "1, 2; 3".')
@click.option("--enumerate", "by_listing", is_flag=True, help="List the states; try no proof.")
@tolerance_option
@click.option("--workers", type=int, help="Share the enumeration among this many processes.")
@report_options("coq")
def check(
    model: str,
    where: tuple[str, ...],
    n: int | None,
    groups: str | None,
    by_listing: bool,
    tolerance: float | None,
    workers: int | None,
    format: str,
    brief: bool,
) -> None:
    """Prove MODEL exchangeable, or find the smallest counterexample."""

    def progress(reached: int) -> None:
        report(f"Verified to n = {reached} of {n}" if n else f"Verified to n = {reached}")

    with prints_aside():
        verdict = checking.check(
            spelling.parse(model, where or None),
            n,
            groups=groups,
            method="enumerate" if by_listing else "auto",
            tolerance=tolerance,
            workers=workers,
            progress=progress,
        )
    print(verdict.render(format, brief=brief))
    sys.exit(EXIT_STATUS[verdict.status])
