"""exactpart compare"""

from __future__ import annotations

import sys

import click

from ..questions.comparing import same_law
from .options import EXIT_STATUS, prints_aside, report_options, tolerance_option, where_option


@click.command()
@click.argument("a")
@click.argument("b")
@where_option
@click.option("-n", type=int, help="Ask about up to this many items, not about every n.")
@tolerance_option
@report_options()
def compare(
    a: str,
    b: str,
    where: tuple[str, ...],
    n: int | None,
    tolerance: float | None,
    format: str,
    brief: bool,
) -> None:
    """Prove that the models A and B have the same law, or find where they first differ."""
    with prints_aside():
        verdict = same_law(a, b, n, where=where or None, tolerance=tolerance)
    print(verdict.render(format, brief=brief))
    sys.exit(EXIT_STATUS[verdict.status])
