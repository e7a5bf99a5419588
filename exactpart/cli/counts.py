"""exactpart counts"""

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from ..questions.counts import check_counts
from ..questions.triangle import stirling_table
from .items import items_option, read_items
from .models import optional_model
from .options import EXIT_STATUS, prints_aside, where_option
from .typesetting import prints_a_table


@click.command()
@click.argument("model", required=False)
@where_option
@items_option
@click.option("--no-limit", is_flag=True, help="Lift the limit on the number of shapes.")
@prints_a_table
def counts(
    model: str | None,
    where: tuple[str, ...],
    items: str,
    no_limit: bool,
    format: str,
    show: Callable[..., None],
) -> None:
    """Check Proposition 5 against the tree: its counts, and MODEL's probabilities if given.

    For several n and no MODEL, give the triangle of Stirling numbers, with the Bell numbers.
    """
    if len(ns := read_items(items)) > 1:
        if model:
            raise click.UsageError("With a MODEL, give one n. For its triangle, use `table`.")
        return show(stirling_table(ns, limit=not no_limit))
    with prints_aside():
        result = check_counts(ns[0], optional_model(model, where), limit=not no_limit)
    show(result.table())
    sys.exit(EXIT_STATUS[result.status])
