"""exactpart compare"""

from __future__ import annotations

import sys

import click

from .options import EXIT_STATUS, format_option, prints_aside, where_option


@click.command()
@click.argument("a")
@click.argument("b")
@where_option
@click.option("-n", type=int, help="Ask about up to this many items, not about every n.")
@click.option("--tolerance", type=float, help="The relative error to allow in a function's floats.")
@format_option("latex")
def compare(
    a: str, b: str, where: tuple[str, ...], n: int | None, tolerance: float | None, format: str
) -> None:
    """Prove that the models A and B have the same law, or find where they first differ."""
    from ..questions.comparing import same_law

    with prints_aside():
        verdict = same_law(a, b, n, where=where or None, tolerance=tolerance)
    print(verdict.render(format))
    sys.exit(EXIT_STATUS[verdict.status])
