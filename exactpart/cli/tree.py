"""exactpart tree"""

from __future__ import annotations

import sys

import click

from ..combinatorics import bell, shape_count
from ..display.files import ending
from ..display.tree import formats, layout, pictures
from ..progress import tracked
from ..questions.tree import MAX_N_MERGED, partition_tree
from .models import optional_model
from .options import format_option, prints_aside, where_option


@click.command()
@click.argument("model", required=False)
@where_option
@click.option("-n", type=int, required=True, help="The number of items.")
@click.option("--merge", is_flag=True, help="Merge the set partitions of each shape.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write a .svg, .png, .pdf, .tex, .tikz, .dot or .graphml file instead.",
)
@click.option("--no-limit", is_flag=True, help="Lift the limit on the tree's size.")
@format_option("latex")
@click.option("--bare", is_flag=True, help="For LaTeX: one tikzpicture, and no title.")
def tree(
    model: str | None,
    where: tuple[str, ...],
    n: int,
    merge: bool,
    output: str | None,
    no_limit: bool,
    format: str,
    bare: bool,
) -> None:
    """Show the tree of set partitions, with MODEL's probabilities if it is given."""
    if bare and format != "latex" and output is None:
        raise click.UsageError("--bare goes with --format latex, or with a .tex or .tikz file.")
    # What would be refused after the work is refused before it.
    kind = output is not None and ending(output, formats.TREE_ENDINGS)
    if (format == "latex" or kind in formats.PICTURE_ENDINGS) and n <= MAX_N_MERGED:
        levels = range(1, n + 1)
        layout.require_few_nodes(sum(map(shape_count if merge else bell, levels)), merge)
    with prints_aside():
        graph = partition_tree(n, optional_model(model, where), merge=merge, limit=not no_limit)
    if output is not None:
        formats.write_tree(graph, output, bare=bare)
    if format == "json":
        sys.stdout.writelines(formats.tree_json(graph))
        print()
    elif format == "latex":
        print(pictures.tree_tikz(graph, bare))
    elif output is None:
        for line in tracked(formats.tree_table(graph).lines(), "Writing nodes", len(graph)):
            print(line)
