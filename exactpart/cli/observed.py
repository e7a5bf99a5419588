"""The options that give a command an observed sample."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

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
]


def sample_options(*, required: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Offer --given and --data. The command gets the sizes as `given`, or None for no sample."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_sample(given: str | None, data: str | None, **others: Any) -> None:
            layout = {name: others.pop(name) for name in ("column", "row", "multiplicities")}
            sizes = _read(given, data, layout)
            if sizes is None and required:
                raise click.UsageError("Give the sample, with --given SIZES or --data FILE.")
            command(given=sizes, **others)

        for option in reversed(_OPTIONS):
            option(with_sample)
        return with_sample

    return decorate


def _read(given: str | None, data: str | None, layout: dict[str, Any]) -> tuple[int, ...] | None:
    if data is not None:
        if given is not None:
            raise click.UsageError("Give the sample with --given or with --data, not both.")
        from ..observed.files import read_sizes

        sizes = read_sizes(data, **layout)
    elif any(layout.values()):
        raise click.UsageError("--column, --row and --multiplicities go with --data FILE.")
    elif given is None:
        return None
    else:
        from ..observed.typed import sizes_in

        sizes = sizes_in(given, "--given")
    if not sizes:
        raise click.UsageError("The sample is empty: it has no count above 0.")
    return sizes
