"""exactpart check"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from .options import EXIT_STATUS, format_option, prints_aside, where_option


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=int, help="Ask about this many items, not about every n.")
@click.option("--enumerate", "by_listing", is_flag=True, help="List the states; try no proof.")
@click.option("--tolerance", type=float, help="The relative error to allow in a function's floats.")
@click.option("--workers", type=int, help="Share the enumeration among this many processes.")
@format_option("latex")
def check(
    model: str,
    where: tuple[str, ...],
    n: int | None,
    by_listing: bool,
    tolerance: float | None,
    workers: int | None,
    format: str,
) -> None:
    """Prove MODEL exchangeable, or find the smallest counterexample."""
    from ..models import checking, spelling

    with prints_aside(), _progress(n) as progress:
        verdict = checking.check(
            spelling.parse(model, where or None),
            n,
            method="enumerate" if by_listing else "auto",
            tolerance=tolerance,
            workers=workers,
            progress=progress,
        )
    print(verdict.render(format))
    sys.exit(EXIT_STATUS[verdict.status])


@contextmanager
def _progress(n: int | None) -> Iterator[Callable[[int], None] | None]:
    """On a terminal, keep one line up to date, and clear it at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    goal = f" of {n}" if n else ""
    try:
        yield lambda reached: click.echo(f"\rVerified to n = {reached}{goal}", nl=False, err=True)
    finally:
        click.echo("\r\033[K", nl=False, err=True)
