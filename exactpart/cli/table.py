"""exactpart table"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..errors import LimitError
from .observed import sample_options
from .options import prints_aside, where_option
from .typesetting import prints_a_table

if TYPE_CHECKING:
    from ..display.table import Table, Tabulated
    from ..models.model import Model

_MAX_CELLS_OF_A_RANGE = 250_000


def _items(context: click.Context, parameter: click.Parameter, text: str) -> range:
    """Read 8 or 1..8, which may also be typed 1-8 or 1:8."""
    number = r"\s*\+?(\d{1,3}(?:[,_]\d{3}){1,5}|\d{1,18})\s*"
    found = re.fullmatch(rf"{number}(?:(?:\.{{2,3}}|[-–:…]){number})?", text)
    ends = [int(x.replace(",", "")) for x in found.groups() if x] if found else [0]
    if not 1 <= ends[0] <= ends[-1]:
        raise click.BadParameter(
            f"{text!r} must be a whole number from 1, or a range such as 1..8."
        )
    return range(ends[0], ends[-1] + 1)


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@where_option
@click.option(
    "-n", "ns", required=True, callback=_items, metavar="N|A..B", help="The number of items."
)
@click.option(
    "--of",
    type=click.Choice(["blocks", "shapes", "partitions", "predictive"], case_sensitive=False),
    help="What to tabulate.  [default: blocks, or shapes with -k]",
)
@click.option("-k", type=int, help="With --of shapes: condition on this many blocks.")
@sample_options(required=False)
@click.option("--digits", type=int, help="Give decimals with this many certified digits.")
@click.option("--plot", metavar="FILE", help="Also draw the law, as a .svg, .png or .pdf file.")
@click.option("--legend", multiple=True, metavar="NAME", help="Name each MODEL, in turn.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on the table's size.")
@prints_a_table
def table(
    models: tuple[str, ...],
    where: tuple[str, ...],
    ns: range,
    of: str | None,
    k: int | None,
    given: tuple[int, ...] | None,
    digits: int | None,
    plot: str | None,
    legend: tuple[str, ...],
    no_limit: bool,
    format: str,
    show: Callable[[Table], None],
) -> None:
    """Tabulate each MODEL's law of blocks, shapes or partitions, or its predictions."""
    from ..arithmetic.sizes import require_memory
    from ..display.files import ending
    from ..display.plots import FIGURE_ENDINGS, save_figure
    from ..laws.request import ROW_BYTES
    from ..laws.tables import plot_laws, side_by_side, stacked, title_for, topic, triangle
    from ..models.model import title_of
    from ..models.spelling import parse

    of = of or ("blocks" if k is None else "shapes")
    if k is not None and of != "shapes":
        raise click.UsageError(f"-k {k} conditions the law of the shape: use it with --of shapes.")
    if legend and not len(set(legend)) == len(legend) == len(models):
        raise click.UsageError("Give --legend once for each MODEL, with a name of its own.")
    if plot is not None:
        if len(ns) > 1 or of == "predictive":
            raise click.UsageError(
                "--plot draws one law for each model: give one n, and not --of predictive."
            )
        ending(plot, FIGURE_ENDINGS)  # before the work, not after it
    if no_limit:
        require_memory(len(ns) * ROW_BYTES)
    elif len(ns) > 1 and len(ns) * ns[-1] > _MAX_CELLS_OF_A_RANGE:
        raise LimitError(
            f"-n {ns[0]}..{ns[-1]} is past the limit: it has {len(ns) * ns[-1]:,} cells, and the "
            f"limit is {_MAX_CELLS_OF_A_RANGE:,}. Take a shorter range, or give --no-limit."
        )
    wanted = [n for n in ns if n >= max(k or 1, sum(given or ()))] or [ns[-1]]
    for_reader = format not in ("json", "csv")
    laws: dict[str, Any] = {}
    tables: dict[str, Table] = {}
    for i, spelling in enumerate(models):
        with prints_aside():
            model = parse(spelling, where or None)
            # The largest n comes first, since it is the one that may be refused.
            found = {n: _result(model, n, of, k, given, digits, not no_limit) for n in wanted[::-1]}
            by_n = {n: found[n].table() for n in wanted}
        own = title_of(model)
        name = legend[i] if legend else f"{own}, model {i + 1}" if own in tables else own
        laws[name], tables[name] = found[wanted[0]], by_n[wanted[0]]
        if len(ns) > 1:
            title = title_for(of, own, f"{wanted[0]} to {wanted[-1]}", k, given or ())
            as_triangle = of == "blocks" and format != "json" and len(models) == 1
            tables[name] = triangle(by_n, title) if as_triangle else stacked(by_n, title, of)
    alone = len(models) == 1
    if plot is not None:
        save_figure(laws[name].plot if alone and not legend else partial(plot_laws, laws), plot)
    wide = for_reader and len(ns) == 1 and of != "predictive"
    show(tables[name] if alone else side_by_side(tables, topic(tables[name].title, own), wide))


def _result(
    model: Model,
    n: int,
    of: str,
    k: int | None,
    given: tuple[int, ...] | None,
    digits: int | None,
    limit: bool,
) -> Tabulated:
    from ..models.laws import block_count_law, partition_law, predictive_table, shape_law

    if of == "predictive":
        return predictive_table(model, n, given=given, digits=digits, limit=limit)
    if of == "shapes":
        return shape_law(model, n, k, given=given, digits=digits, limit=limit)
    law_of = block_count_law if of == "blocks" else partition_law
    return law_of(model, n, given=given, digits=digits, limit=limit)
