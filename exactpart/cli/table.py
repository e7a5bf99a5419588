"""exactpart table: the laws of one model or several, at one n or several, as one table.

Each model and n gives a table of its own. Those of one model are stacked or, for the number of
blocks, made into a triangle. Those of several models are then set side by side.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence, Sized
from functools import partial
from typing import Any

import click

from ..arithmetic.sizes import require_memory
from ..display.files import FIGURE_ENDINGS, ending
from ..display.plots import save_figure
from ..display.sentences import Line, joined
from ..display.table import Table, Tabulated
from ..errors import LimitError
from ..families.spelling import parse
from ..formulas.parsing.calls import split_arguments
from ..laws.costs import ROW_BYTES
from ..laws.tables import plot_laws, side_by_side, stacked, title_for, triangle
from ..models.model import Model, title_of
from ..questions import laws
from ..questions.moment_table import grid_of_moments
from .items import items_option, read_items
from .observed import sample_options
from .options import prints_aside, where_option
from .typesetting import prints_a_table

_KINDS = ["blocks", "shapes", "partitions", "predictive"]
_KINDS += ["largest", "first", "multiplicity", "moments"]
_MAX_CELLS_OF_A_RANGE = 250_000
# The memory that a row takes while it is written. For print, a table is set as a whole.
_ROW_BYTES = {"markdown": 1_800, "html": 1_800, "latex": 2_800}


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@where_option
@items_option
@click.option(
    "--of",
    type=click.Choice(_KINDS, case_sensitive=False),
    help="What to tabulate.  [default: blocks, or shapes with -k]",
)
@click.option("-k", type=int, help="With --of shapes: condition on this many blocks.")
@click.option("-r", type=int, help="With --of multiplicity: count the blocks of this size.")
@click.option("--vary", multiple=True, metavar="NAME=A,B", help="With --of moments: its values.")
@sample_options(required=False)
@click.option("--digits", type=int, help="Give decimals with this many certified digits.")
@click.option("--plot", metavar="FILE", help="Also draw the law, as a .svg, .png or .pdf file.")
@click.option("--legend", multiple=True, metavar="NAME", help="Name each MODEL, in turn.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on the table's size.")
@prints_a_table
def table(
    models: tuple[str, ...],
    where: tuple[str, ...],
    items: str,
    of: str | None,
    k: int | None,
    r: int | None,
    vary: tuple[str, ...],
    given: tuple[int, ...] | None,
    digits: int | None,
    plot: str | None,
    legend: tuple[str, ...],
    no_limit: bool,
    format: str,
    show: Callable[[Table], None],
) -> None:
    """Tabulate each MODEL's laws, moments or predictions."""
    of = of or ("shapes" if k is not None else "multiplicity" if r is not None else "blocks")
    ns = read_items(items, often_a_list=of == "moments")
    if (r is not None) != (of == "multiplicity"):
        raise click.UsageError("-r and --of multiplicity go together: -r 1 counts the singletons.")
    if vary and of != "moments":
        raise click.UsageError("--vary goes with --of moments.")
    if k is not None and of != "shapes":
        raise click.UsageError(f"-k {k} conditions the law of the shape: use it with --of shapes.")
    if legend and not len(set(legend)) == len(legend) == len(models):
        raise click.UsageError("Give --legend once for each MODEL, with a name of its own.")
    if plot is not None:
        if len(ns) > 1 or of in ("predictive", "moments"):
            raise click.UsageError(
                "--plot draws a law for each model: give one n, and not --of predictive or moments."
            )
        ending(plot, FIGURE_ENDINGS)  # before the work, not after it
    cells = len(ns) * (ns[-1] - sum(given or ()))
    if no_limit:
        require_memory(len(ns) * ROW_BYTES)
    elif of != "moments" and len(ns) > 1 and cells > _MAX_CELLS_OF_A_RANGE:
        raise LimitError(
            f"-n {items.strip()} is past the limit: it has {cells:,} cells, and the "
            f"limit is {_MAX_CELLS_OF_A_RANGE:,}. Take a shorter range, or give --no-limit."
        )

    # A range starts where there are enough items for the sample, and for k blocks.
    wanted = ns[bisect_left(ns, max(k or 1, sum(given or ()))) :] or ns[-1:]
    is_run = isinstance(ns, range) and len(ns) > 1
    listed: Line = [wanted[0], " to ", wanted[-1]] if is_run else joined(wanted, ", ")
    options: dict[str, Any] = {"given": given, "digits": digits, "limit": not no_limit}
    plotted: dict[str, Any] = {}
    tables: dict[str, Table] = {}
    for i, spelling in enumerate(models):
        with prints_aside():
            model = parse(spelling, where or None)
            own = title_of(model)
            name = legend[i] if legend else f"{own}, model {i + 1}" if own in tables else own
            if of == "moments":
                tables[name] = _moments(model, wanted, vary, **options)
                continue
            # The largest n comes first, since it is the one that may be refused.
            found = {n: _result(model, n, of, k, r, **options) for n in wanted[::-1]}
            rows = sum(len(x) for x in found.values() if isinstance(x, Sized))
            require_memory(rows * _ROW_BYTES.get(format, 1_300))
            by_n = {n: found[n].table() for n in wanted}
        plotted[name], tables[name] = found[wanted[0]], by_n[wanted[0]]
        if len(ns) > 1:
            title = title_for(of, own, listed, k, given or (), r)
            as_triangle = of == "blocks" and format != "json" and len(models) == 1
            tables[name] = triangle(by_n, title) if as_triangle else stacked(by_n, title, of)
    alone = len(models) == 1
    if plot is not None:
        has_legend = legend or not alone
        save_figure(partial(plot_laws, plotted) if has_legend else plotted[name].plot, plot)
    if alone:
        return show(tables[name])
    # A reader gets a column for each model, where each has just one column of numbers.
    wide = format not in ("json", "csv") and len(ns) == 1 and of not in ("predictive", "moments")
    show(side_by_side(tables, title_for(of, "", listed, k, given or (), r), wide))


def _result(model: Model, n: int, of: str, k: int | None, r: Any, **options: Any) -> Tabulated:
    kinds: dict[str, Callable[..., Tabulated]] = {
        "blocks": laws.block_count_law,
        "shapes": partial(laws.shape_law, k=k),
        "partitions": laws.partition_law,
        "predictive": laws.predictive_table,
        "largest": laws.largest_block_law,
        "first": laws.first_block_law,
        "multiplicity": partial(laws.multiplicity_law, r=r),
    }
    return kinds[of](model, n, **options)


def _moments(model: Model, ns: Sequence[int], vary: Sequence[str], **options: Any) -> Table:
    axes: dict[str, list[str]] = {}
    for text in vary:
        name, _, values = map(str.strip, text.partition("="))
        if not values or name in axes:
            raise click.UsageError('Give --vary once for each parameter, as in "alpha=1,2,5".')
        axes[name] = split_arguments(values if values[0] in "[" else f"[{values}]")
    return grid_of_moments(model, ns, axes, **options)
