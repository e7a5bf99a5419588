"""exactpart counts"""

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from .options import EXIT_STATUS, optional_model, prints_aside, where_option
from .typesetting import prints_a_table


@click.command()
@click.argument("model", required=False)
@where_option
@click.option("-n", type=int, required=True, help="The number of items.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on the number of shapes.")
@prints_a_table
def counts(
    model: str | None,
    where: tuple[str, ...],
    n: int,
    no_limit: bool,
    format: str,
    show: Callable[..., None],
) -> None:
    """Check Proposition 5 against the tree: its counts, and MODEL's probabilities if given."""
    from ..models.counts import check_counts

    with prints_aside():
        result = check_counts(n, optional_model(model, where), limit=not no_limit)
    show(result.table())
    sys.exit(EXIT_STATUS[result.status])
