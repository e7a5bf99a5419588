"""exactpart tree"""

from __future__ import annotations

import click

from .options import format_option, optional_model, prints_aside, where_option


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
@format_option()
def tree(
    model: str | None,
    where: tuple[str, ...],
    n: int,
    merge: bool,
    output: str | None,
    no_limit: bool,
    format: str,
) -> None:
    """Show the tree of set partitions, with MODEL's probabilities if it is given."""
    from ..display.files import ending
    from ..display.tree.formats import TREE_ENDINGS, tree_json, tree_table, write_tree
    from ..models.tree import partition_tree

    if output is not None:
        ending(output, TREE_ENDINGS)  # before the work, not after it
    with prints_aside():
        graph = partition_tree(n, optional_model(model, where), merge=merge, limit=not no_limit)
    if output is not None:
        write_tree(graph, output)
    if format == "json":
        print(tree_json(graph))
    elif output is None:
        for line in tree_table(graph).lines():
            print(line)
