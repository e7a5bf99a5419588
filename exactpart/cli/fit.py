"""exactpart fit"""

from __future__ import annotations

from collections.abc import Callable

import click

from ..families import spelling
from ..inference import fit as fitting
from .observed import sample_options
from .options import prints_aside, where_option
from .typesetting import prints_a_table


@click.command()
@click.argument("model")
@where_option
@sample_options(required=True)
@click.option("--digits", type=int, default=15, show_default=True, help="Certified digits.")
@prints_a_table
def fit(
    model: str,
    where: tuple[str, ...],
    given: tuple[int, ...],
    digits: int,
    format: str,
    show: Callable[..., None],
) -> None:
    """Find the values of MODEL's free parameters under which a sample is most likely."""
    with prints_aside():
        found = fitting.fit(spelling.parse(model, where or None), given, digits=digits)
    show(found.table())
