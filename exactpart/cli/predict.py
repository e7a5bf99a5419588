"""exactpart predict"""

from __future__ import annotations

import re
from collections.abc import Callable

import click

from ..display import files, plots
from ..families import spelling
from ..inference import predict as predictions
from .observed import sample_options
from .options import prints_aside, where_option
from .typesetting import prints_a_table


def _further_items(
    context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]
) -> list[int]:
    """Read 959,10000. In 10,000 the comma could have been meant either way."""
    ms = []
    for text in texts:
        for word in re.split(r"\s*[,;\s]\s*", text.strip(" []()")):
            if re.fullmatch(r"0\d\d", word):
                raise click.BadParameter(
                    f"in {text!r}, a comma separates two values: write each without one, as in "
                    "959,10000."
                )
            if not re.fullmatch(r"\+?\d(_?\d){0,17}(e\d)?", word):
                raise click.BadParameter(
                    f"{word!r} must be a whole number from 0, as in 959,10000."
                )
            digits, _, exponent = word.partition("e")
            ms.append(int(digits) * 10 ** int(exponent or 0))
    return ms


@click.command()
@click.argument("model")
@where_option
@sample_options(required=True)
@click.option(
    "-m",
    "ms",
    required=True,
    multiple=True,
    callback=_further_items,
    metavar="M[,M...]",
    help="The number of further items: a row for each.",
)
@click.option("--fit", is_flag=True, help="First fit MODEL's free parameters to the sample.")
@click.option("--digits", type=int, default=8, show_default=True, help="Certified digits.")
@click.option("--plot", metavar="FILE", help="Draw the accumulation curve: .svg, .png or .pdf.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on m.")
@prints_a_table
def predict(
    model: str,
    where: tuple[str, ...],
    given: tuple[int, ...],
    ms: list[int],
    fit: bool,
    digits: int,
    plot: str | None,
    no_limit: bool,
    format: str,
    show: Callable[..., None],
) -> None:
    """Say how many new blocks MODEL expects among M more items, after a sample."""
    if plot is not None:
        files.ending(plot, plots.FIGURE_ENDINGS)  # before the work, not after it
    with prints_aside():
        parsed = spelling.parse(model, where or None)
        result = predictions.predict(
            parsed, ms, given=given, fit=fit, digits=digits, limit=not no_limit
        )
        if plot is not None:
            plots.save_figure(result.plot, plot)
    show(result.table())
