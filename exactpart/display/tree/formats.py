"""The partition tree as text, as JSON, and as a file of the kind that its name ends in.

A tree is a networkx DiGraph whose nodes are set partitions or, once merged, shapes. Every node has
a `level`, and may have a `count` and a `probability`; an edge may have a `probability`. The graph
may have a `title`, `notes`, and `marked`: paths to set apart, each a list of nodes.
"""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..cells import jsonable, plain, pretty
from ..escapes import dot_text, one_line
from ..files import FilePath, ending, write_file, write_text
from ..grid import Column
from ..plots import FIGURE_ENDINGS, save_figure
from ..table import Table
from .labels import (
    Graph,
    Node,
    caption,
    is_merged,
    levels,
    marked_paths,
    node_label,
    notes,
    path_colours,
    path_name,
)
from .pictures import draw_tree, tree_tex, tree_tikz

__all__ = ["TREE_ENDINGS", "tree_json", "tree_table", "tree_text", "write_tree"]


def write_tree(graph: Graph, path: FilePath) -> None:
    r"""Write a picture (.svg, .png, .pdf), TikZ (.tex, .tikz), DOT (.dot, .gv) or .graphml.

    A .tikz file is the bare picture. A .tex file compiles alone, and can also be \input.
    """
    kind = ending(path, TREE_ENDINGS)
    if kind in FIGURE_ENDINGS:
        save_figure(lambda ax: draw_tree(graph, ax), path)
    elif kind in _SOURCES:
        write_text(path, _SOURCES[kind](graph))
    else:
        write_file(path, lambda draft: write_graphml(graph, draft))


def tree_text(graph: Graph) -> str:
    """Write the tree for a terminal, one line for each node."""
    return tree_table(graph).to_text()


def tree_table(graph: Graph) -> Table:
    """Give a row for each node: an outline of a tree, or the levels of a merged tree in turn."""
    paths = marked_paths(graph)
    rows = list(_merged_rows(graph) if is_merged(graph) else _outline_rows(graph))
    cells = [
        {
            **row,
            "Path": " ".join(path_name(i) for i, path in enumerate(paths) if node in path) or None,
        }
        for node, row in rows
    ]
    headers = [key for key in cells[0] if any(row[key] is not None for row in cells)]
    routes = [
        f"Path {path_name(i)}: {' → '.join(map(pretty, path))}" for i, path in enumerate(paths)
    ]
    return Table(
        [Column(header, header) for header in headers],
        ([row[header] for header in headers] for row in cells),
        graph.graph.get("title") or "",
        [*notes(graph), *routes],
    )


def _outline_rows(graph: Graph) -> Iterator[tuple[Node, dict[str, Any]]]:
    stack = [(root, None, "", "") for root in reversed(levels(graph)[0])]
    while stack:
        node, step, branch, indent = stack.pop()
        row = {
            "Set partition": branch + pretty(node),
            "P(step)": step,
            "P(partition)": graph.nodes[node].get("probability"),
        }
        yield node, row
        for i, (child, edge) in enumerate(reversed(list(graph[node].items()))):
            fork, stem = ("├─ ", "│  ") if i else ("└─ ", "   ")
            stack.append((child, edge.get("probability"), indent + fork, indent + stem))


def _merged_rows(graph: Graph) -> Iterator[tuple[Node, dict[str, Any]]]:
    for level in levels(graph):
        for node in level:
            steps = [
                pretty(child) + (f": {p}" if (p := pretty(edge.get("probability"))) else "")
                for child, edge in graph[node].items()
            ]
            data = graph.nodes[node]
            row = {
                "n": data["level"],
                "Shape": node,
                "Set partitions": data.get("count"),
                "P(shape)": data.get("probability"),
                "Next": "; ".join(steps) or None,
            }
            yield node, row


def tree_json(graph: Graph) -> str:
    """Write {"nodes": [...], "edges": [...]}, with the title, the notes and the marked paths.

    A node has an `id` (its place in the list), its `outcome` and its `level`. An edge, and a marked
    path, name nodes by their ids. `networkx.node_link_graph` reads the result.
    """
    ids = {node: i for i, node in enumerate(graph)}

    def exact(data: dict[str, Any]) -> dict[str, Any]:
        return {key: jsonable(data[key]) for key in ("count", "probability") if key in data}

    return json.dumps(
        {
            "title": graph.graph.get("title") or "",
            "notes": notes(graph),
            "marked": [[ids[node] for node in path] for path in marked_paths(graph)],
            "directed": True,
            "multigraph": False,
            "nodes": [
                {"id": ids[node], "outcome": jsonable(node), "level": data["level"], **exact(data)}
                for node, data in graph.nodes(data=True)
            ],
            "edges": [
                {"source": ids[parent], "target": ids[child], **exact(data)}
                for parent, child, data in graph.edges(data=True)
            ],
        }
    )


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


_SOURCES = {".tex": tree_tex, ".tikz": tree_tikz, ".dot": tree_dot, ".gv": tree_dot}
TREE_ENDINGS = (*FIGURE_ENDINGS, *_SOURCES, ".graphml")
