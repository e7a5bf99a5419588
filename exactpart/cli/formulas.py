"""exactpart formulas"""

from __future__ import annotations

from collections.abc import Callable

import click

from ..families.spelling import parse
from ..laws.tables import formulas_table
from ..models.model import title_of
from ..questions.closed_forms import known_formulas
from .options import where_option
from .typesetting import prints_a_table


@click.command()
@click.argument("model")
@where_option
@prints_a_table
def formulas(model: str, where: tuple[str, ...], format: str, show: Callable[..., None]) -> None:
    """Give MODEL's rule, EPPF and moments in closed form, for every n."""
    parsed = parse(model, where or None)
    show(formulas_table(title_of(parsed), known_formulas(parsed)))
