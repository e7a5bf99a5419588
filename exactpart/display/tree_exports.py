"""The tree for other graph programs, which make their own layout: DOT and GraphML."""

import textwrap
from pathlib import Path
from typing import Any

from .escapes import dot_text, one_line
from .tree_labels import Graph, caption, marked_paths, node_label, notes, path_colours, path_name
from .values import plain, pretty


def tree_dot(graph: Graph) -> str:
    """Write Graphviz source, with the root on the left and the title and notes underneath."""
    ids = {node: i for i, node in enumerate(graph)}
    marked_nodes, marked_edges = path_colours(graph)

    def style(lines: list[Any], colour: str | None) -> str:
        mark = f', color="{colour}", penwidth=2.5' if colour else ""
        return f"[label={dot_text(*map(pretty, lines))}{mark}]"

    sentences = [graph.graph.get("title") or "", *caption(graph)]
    legend = [line for sentence in sentences for line in textwrap.wrap(sentence, 80)]
    return "\n".join(
        [
            "digraph partitions {",
            f"  graph [rankdir=LR, label={dot_text(*legend)}];",
            "  node [shape=box, style=rounded];",
            *(f"  {ids[x]} {style(node_label(graph, x), marked_nodes.get(x))};" for x in graph),
            *(
                f"  {ids[x]} -> {ids[y]} {style([probability], marked_edges.get((x, y)))};"
                for x, y, probability in graph.edges(data="probability")
            ),
            "}",
        ]
    )


def write_graphml(graph: Graph, path: Path) -> None:
    """Write GraphML. It has no exact types, so nodes and exact values are strings."""
    import networkx

    def exact(data: dict[str, Any]) -> dict[str, str]:
        return {key: plain(data[key]) for key in ("count", "probability") if key in data}

    names = {node: plain(node) for node in graph}
    described = {"title": graph.graph.get("title"), "notes": " ".join(notes(graph))}
    export = networkx.DiGraph(**{key: one_line(text) for key, text in described.items() if text})
    for node, data in graph.nodes(data=True):
        export.add_node(names[node], label=names[node], level=data["level"], **exact(data))
    for parent, child, data in graph.edges(data=True):
        export.add_edge(names[parent], names[child], **exact(data))
    for i, marked in enumerate(marked_paths(graph)):
        for node in marked:
            data = export.nodes[names[node]]
            data["marked"] = data.get("marked", "") + path_name(i)
    networkx.write_graphml(export, path)
