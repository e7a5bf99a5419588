"""exactpart fit"""

from __future__ import annotations

import json
from collections.abc import Callable

import click

from ..display.grid import Column
from ..display.table import Table
from ..families import spelling
from ..inference import fit as fitting
from ..models.model import title_of
from .observed import sample_options
from .options import prints_aside, where_option
from .typesetting import prints_a_table

_COLUMNS = Column("model", "Model"), Column("log_eppf", "log EPPF"), Column("aic", "AIC")


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@where_option
@sample_options(required=True)
@click.option("--digits", type=int, default=15, show_default=True, help="Certified digits.")
@prints_a_table
def fit(
    models: tuple[str, ...],
    where: tuple[str, ...],
    given: tuple[int, ...],
    digits: int,
    format: str,
    show: Callable[..., None],
) -> None:
    """Find the values of each MODEL's free parameters under which a sample is most likely."""
    with prints_aside():
        parsed = [spelling.parse(model, where or None) for model in models]
        tables = [fitting.fit(model, given, digits=digits).table() for model in parsed]
    if len(tables) == 1:
        return show(tables[0])
    # The last two rows of a fit are its log likelihood and its AIC.
    rows = [(title_of(x), *(row[1] for row in y.rows[-2:])) for x, y in zip(parsed, tables)]
    extra = {"fits": [json.loads(table.to_json()) for table in tables]}
    show(Table(_COLUMNS, rows, "The fits compared: the lowest AIC is best", (), extra, tables))
