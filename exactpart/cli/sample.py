"""exactpart sample"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click
import numpy
from numpy.typing import NDArray

from ..display import files, plots
from ..errors import whole_number
from ..families import spelling
from ..models.model import title_of
from ..progress import tracked
from ..questions import sampling
from .observed import sample_options
from .options import format_option, prints_aside, where_option

_PIECE = 1 << 16  # labels that are written at a time


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=int, required=True, help="The number of items.")
@sample_options(required=False)
@click.option("--size", type=int, help="Draw this many partitions, not one.")
@click.option("--seed", type=click.IntRange(min=0), help="The same seed gives the same draws.")
@click.option("--plot", metavar="FILE", help="Plot the first draw's ranked block frequencies.")
@click.option("--no-limit", is_flag=True, help="Lift the limit on the result's size.")
@format_option()
def sample(
    model: str,
    where: tuple[str, ...],
    n: int,
    given: tuple[int, ...] | None,
    size: int | None,
    seed: int | None,
    plot: str | None,
    no_limit: bool,
    format: str,
) -> None:
    """Draw partitions from MODEL: a line each, of labels in order of appearance."""
    if plot is not None:
        files.ending(plot, plots.FIGURE_ENDINGS)
        whole_number("size", 1 if size is None else size)
    with prints_aside():
        parsed = spelling.parse(model, where or None)
        labels = sampling.sample(parsed, n, given=given, size=size, rng=seed, limit=not no_limit)
    rows = labels.reshape(-1, n)
    if plot is not None:
        plots.save_figure(
            lambda ax: plots.plot_frequencies(rows[0], ax=ax, title=title_of(parsed)), plot
        )
    if format == "text":
        start, comma, between, end = "", " ", "\n", "\n" if len(rows) else ""
    else:
        depth = 2 if size else 1  # with --size, a list of lists
        start, comma, between, end = '{"labels": ' + "[" * depth, ", ", "], [", "]" * depth + "}\n"
    sys.stdout.write(start)
    sys.stdout.writelines(tracked(_pieces(rows, comma, between), "Writing", rows.size // _PIECE))
    sys.stdout.write(end)


def _pieces(rows: NDArray[numpy.int64], comma: str, between: str) -> Iterator[str]:
    """Write the labels with a comma between two of one row, and `between` between rows."""
    flat, n = rows.ravel(), rows.shape[1]
    words = numpy.array([f"{comma}{x}" for x in range(flat.max(initial=0) + 1)], dtype=object)
    for start in range(0, len(flat), _PIECE):
        piece = words[flat[start : start + _PIECE]]
        piece[-start % n :: n] = between + "0"  # every row starts with the label 0
        if not start:
            piece[0] = "0"
        yield "".join(piece.tolist())
