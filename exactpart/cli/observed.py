"""The options that give a command an observed sample."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_REPORTS = "exactpart.reports"
_OPTIONS = [
    click.option(
        "--given", metavar="SIZES", help='The sample\'s block sizes, as in "52, 9, 4^2, 1^8".'
    ),
    click.option("--data", metavar="FILE", help="Read the sizes from a CSV or TSV file, or -."),
    click.option("--column", metavar="NAME", help="The file's column, by name or number."),
    click.option("--row", metavar="NAME", help="The file's row, by name or number."),
    click.option(
        "--multiplicities", is_flag=True, help="Read two columns: a size, and how many have it."
    ),
    click.option("--columns", metavar="NAMES", help="A row's counts: a,b or a:d or 'Otu*' or all."),
    click.option("--by", metavar="NAME", help="Add up the rows that agree in this column."),
    click.option("--labels", is_flag=True, help="The column has a label for each individual."),
    click.option("--blank-is-zero", is_flag=True, help="An empty cell is a count of 0."),
    click.option("--header/--no-header", default=None, help="Whether the first line is a header."),
    click.option("--totals", metavar="NAMES", help="The totals to leave out, or none."),
]
_LAYOUT = [
    "column",
    "row",
    "multiplicities",
    "columns",
    "by",
    "labels",
    "blank_is_zero",
    "header",
    "totals",
]


def sample_options(*, required: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Offer --given and --data. The command gets the sizes as `given`, or None for no sample."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_sample(given: str | None, data: str | None, **others: Any) -> None:
            layout = {name: others.pop(name) for name in _LAYOUT}
            sizes = _read(given, data, layout)
            if sizes is None and required:
                raise click.UsageError("Give the sample, with --given SIZES or --data FILE.")
            command(given=sizes, **others)
            for report in take_reports():  # if no table has shown it
                click.echo(report, err=True)

        for option in reversed(_OPTIONS):
            option(with_sample)
        return with_sample

    return decorate


def take_reports() -> list[str]:
    """Give, once, what there is to say about the file that this command has read."""
    return click.get_current_context().meta.pop(_REPORTS, [])


def _read(given: str | None, data: str | None, layout: dict[str, Any]) -> tuple[int, ...] | None:
    if data is not None:
        if given is not None:
            raise click.UsageError("Give the sample with --given or with --data, not both.")
        from ..inference.observed.files import read_sizes

        sample = read_sizes(data, **layout)
        click.get_current_context().meta[_REPORTS] = [sample.report]
        sizes = tuple(sample)
    elif used := [name for name, value in layout.items() if value]:
        raise click.UsageError(f"--{used[0].replace('_', '-')} goes with --data FILE.")
    elif given is None:
        return None
    else:
        from ..inference.observed.typed import sizes_in

        sizes = sizes_in(given, "--given")
    if not sizes:
        raise click.UsageError("The sample is empty: it has no count above 0.")
    return sizes
