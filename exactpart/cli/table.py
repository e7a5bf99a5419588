"""exactpart table"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import click

from ..errors import LimitError
from .observed import sample_options
from .options import format_option, prints_aside, where_option

if TYPE_CHECKING:
    from ..display.table import Table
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
@click.argument("model")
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
@click.option("--no-limit", is_flag=True, help="Lift the limit on the table's size.")
@format_option("csv", "markdown", "latex", "html")
def table(
    model: str,
    where: tuple[str, ...],
    ns: range,
    of: str | None,
    k: int | None,
    given: tuple[int, ...] | None,
    digits: int | None,
    plot: str | None,
    no_limit: bool,
    format: str,
) -> None:
    """Tabulate MODEL's law of blocks, shapes or partitions, or its predictions."""
    from ..arithmetic.sizes import require_memory
    from ..display.files import ending
    from ..display.plots import FIGURE_ENDINGS
    from ..laws.request import ROW_BYTES
    from ..laws.tables import stacked, title_for, triangle
    from ..models.model import title_of
    from ..models.spelling import parse

    of = of or ("blocks" if k is None else "shapes")
    if k is not None and of != "shapes":
        raise click.UsageError(f"-k {k} conditions the law of the shape: use it with --of shapes.")
    if plot is not None:
        if len(ns) > 1 or of == "predictive":
            raise click.UsageError("--plot draws one law: give one n, and not --of predictive.")
        ending(plot, FIGURE_ENDINGS)  # before the work, not after it
    if no_limit:
        require_memory(len(ns) * ROW_BYTES)
    elif len(ns) > 1 and len(ns) * ns[-1] > _MAX_CELLS_OF_A_RANGE:
        raise LimitError(
            f"-n {ns[0]}..{ns[-1]} is past the limit: it has {len(ns) * ns[-1]:,} cells, and the "
            f"limit is {_MAX_CELLS_OF_A_RANGE:,}. Take a shorter range, or give --no-limit."
        )
    wanted = [n for n in ns if n >= max(k or 1, sum(given or ()))] or [ns[-1]]
    with prints_aside():
        parsed = parse(model, where or None)
        # The largest n comes first, since it is the one that may be refused.
        tables = {
            n: _table(parsed, n, of, k, given, digits, plot, not no_limit) for n in wanted[::-1]
        }
    if len(ns) == 1:
        result = tables[ns[0]]
    else:
        tables = {n: tables[n] for n in wanted}
        title = title_for(of, title_of(parsed), f"{wanted[0]} to {wanted[-1]}", k, given or ())
        as_triangle = of == "blocks" and format != "json"
        result = triangle(tables, title) if as_triangle else stacked(tables, title, of)
    for line in result.lines(format):
        print(line)


def _table(
    model: Model,
    n: int,
    of: str,
    k: int | None,
    given: tuple[int, ...] | None,
    digits: int | None,
    plot: str | None,
    limit: bool,
) -> Table:
    from ..display.plots import save_figure
    from ..models.laws import block_count_law, partition_law, predictive_table, shape_law

    if of == "predictive":
        return predictive_table(model, n, given=given, digits=digits, limit=limit)
    if of == "shapes":
        law = shape_law(model, n, k, given=given, digits=digits, limit=limit)
    else:
        law_of = block_count_law if of == "blocks" else partition_law
        law = law_of(model, n, given=given, digits=digits, limit=limit)
    if plot is not None:
        save_figure(law.plot, plot)
    return law.table()
