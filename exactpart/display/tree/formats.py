"""The partition tree as text, as JSON, and as a file of the kind that its name ends in.

A tree is a networkx DiGraph whose nodes are set partitions or, once merged, shapes. Every node has
a `level`, and may have a `count` and a `probability`; an edge may have a `probability`. The graph
may have a `title`, `notes`, and `marked`: paths to set apart, each a list of nodes.
"""

import json
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import chain

from ...progress import tracked
from ..cells import Cell, Json, cell_of, jsonable, plain, pretty
from ..escapes import dot_text, one_line
from ..files import FIGURE_ENDINGS, FilePath, ending, write_text
from ..grid import Column
from ..plots import save_figure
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
    probability_in,
    title,
)
from .pictures import draw_tree, tree_tex, tree_tikz

_OUTLINE = "Set partition", "P(step)", "P(partition)", "Path"
_MERGED = "n", "Shape", "Set partitions", "P(shape)", "Next", "Path"
_EXACT = "count", "probability"
_GRAPHML_KEYS = {
    "graph": ("title", "notes"),
    "node": ("label", "level", *_EXACT, "marked"),
    "edge": ("probability",),
}


def write_tree(graph: Graph, path: FilePath, *, bare: bool = False) -> None:
    r"""Write a picture (.svg, .png, .pdf), TikZ (.tex, .tikz), DOT (.dot, .gv) or .graphml.

    A .tikz file is to be \input, and must fit a page in legible type. A .tex file compiles alone.
    With `bare`, either holds one tikzpicture, at its own size and with no title.
    """
    kind = ending(path, _PICTURES if bare else TREE_ENDINGS)
    if kind in FIGURE_ENDINGS:
        save_figure(lambda ax: draw_tree(graph, ax), path)
    else:
        write_text(path, tree_tikz(graph, bare=True) if bare else _SOURCES[kind](graph))


def tree_table(graph: Graph) -> Table:
    """Give a row for each node: an outline of a tree, or the levels of a merged tree in turn."""
    paths = marked_paths(graph)
    marks = {
        x: " ".join(path_name(i) for i, y in enumerate(paths) if x in y) for x in chain(*paths)
    }
    headers, rows = (_MERGED, _merged_rows) if is_merged(graph) else (_OUTLINE, _outline_rows)
    cells = [(*row, marks.get(x)) for x, row in tracked(rows(graph), "Listing nodes", len(graph))]
    kept = [i for i in range(len(headers)) if any(row[i] is not None for row in cells)]
    routes = [
        f"Path {path_name(i)}: {' → '.join(map(pretty, path))}" for i, path in enumerate(paths)
    ]
    return Table(
        [Column(headers[i], headers[i]) for i in kept],
        ([row[i] for i in kept] for row in cells),
        title(graph),
        [*notes(graph), *routes],
    )


def _outline_rows(graph: Graph) -> Iterator[tuple[Node, Sequence[Cell]]]:
    # Each entry has a node, the step to it, the lines that lead to it, and those to its children.
    stack: list[tuple[Node, Cell, str, str]] = [
        (root, None, "", "") for root in reversed(levels(graph)[0])
    ]
    while stack:
        node, step, branch, indent = stack.pop()
        yield node, (branch + pretty(node), step, probability_in(graph.nodes[node]))
        for i, (child, edge) in enumerate(reversed(list(graph[node].items()))):
            fork, stem = ("├─ ", "│  ") if i else ("└─ ", "   ")
            stack.append((child, probability_in(edge), indent + fork, indent + stem))


def _merged_rows(graph: Graph) -> Iterator[tuple[Node, Sequence[Cell]]]:
    for level in levels(graph):
        for node in level:
            steps = [
                pretty(child) + (f": {p}" if (p := pretty(probability_in(edge))) else "")
                for child, edge in graph[node].items()
            ]
            data = graph.nodes[node]
            onward = "; ".join(steps) or None
            yield node, (data["level"], node, data.get("count"), probability_in(data), onward)


def _nodes(graph: Graph) -> Iterable[tuple[Node, dict[str, Cell]]]:
    return tracked(graph.nodes(data=True), "Writing nodes", len(graph))


def _edges(graph: Graph) -> Iterable[tuple[Node, Node, dict[str, Cell]]]:
    return tracked(graph.edges(data=True), "Writing edges", graph.number_of_edges())


def tree_json(graph: Graph) -> Iterator[str]:
    """Write {"nodes": [...], "edges": [...]} in pieces, with the title, notes and marked paths.

    A node has an `id` (its place in the list), its `outcome` and its `level`. An edge, and a marked
    path, name nodes by their ids. `networkx.node_link_graph` reads the result.
    """
    ids = {node: i for i, node in enumerate(graph)}

    def exact(data: dict[str, Cell]) -> dict[str, Json]:
        return {key: jsonable(cell_of(data[key])) for key in _EXACT if key in data}

    head = {
        "title": title(graph),
        "notes": notes(graph),
        "marked": [[ids[node] for node in path] for path in marked_paths(graph)],
        "directed": True,
        "multigraph": False,
    }
    nodes = (
        {"id": ids[node], "outcome": jsonable(node), "level": data["level"], **exact(data)}
        for node, data in _nodes(graph)
    )
    edges = ({"source": ids[x], "target": ids[y], **exact(data)} for x, y, data in _edges(graph))
    yield json.dumps(head).removesuffix("}")
    for key, entries in ("nodes", nodes), ("edges", edges):
        yield f', "{key}": ['
        for i, entry in enumerate(entries):
            yield f", {json.dumps(entry)}" if i else json.dumps(entry)
        yield "]"
    yield "}"


def tree_dot(graph: Graph) -> Iterator[str]:
    """Write Graphviz source, with the root on the left and the title and notes underneath."""
    ids = {node: i for i, node in enumerate(graph)}
    marked_nodes, marked_edges = path_colours(graph)

    def style(lines: list[Cell], colour: str | None) -> str:
        mark = f', color="{colour}", penwidth=2.5' if colour else ""
        return f"[label={dot_text(*map(pretty, lines))}{mark}]"

    sentences = [title(graph), *caption(graph)]
    legend = [line for sentence in sentences for line in textwrap.wrap(sentence, 80)]
    yield "digraph partitions {"
    yield f"  graph [rankdir=LR, label={dot_text(*legend)}];"
    yield "  node [shape=box, style=rounded];"
    for x, _ in _nodes(graph):
        yield f"  {ids[x]} {style(node_label(graph, x), marked_nodes.get(x))};"
    for x, y, data in _edges(graph):
        step = style([probability_in(data)], marked_edges.get((x, y)))
        yield f"  {ids[x]} -> {ids[y]} {step};"
    yield "}"


def tree_graphml(graph: Graph) -> Iterator[str]:
    """Write GraphML. It has no exact types, so nodes and exact values are strings.

    networkx's own writer holds the whole document, at 5 kB a node.
    """

    def entries(owner: str, values: Mapping[str, Cell]) -> str:
        texts = ((key, one_line(plain(cell_of(values.get(key))))) for key in _GRAPHML_KEYS[owner])
        return "".join(
            f'<data key="{owner}_{x}">{escape(text)}</data>' for x, text in texts if text
        )

    paths, names = marked_paths(graph), {node: plain(node) for node in graph}
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in _GRAPHML_KEYS.items():
        for key in keys:
            typed = f'attr.name="{key}" attr.type="{"long" if key == "level" else "string"}"'
            yield f'  <key id="{owner}_{key}" for="{owner}" {typed}/>'
    described = {"title": title(graph), "notes": " ".join(notes(graph))}
    yield f'  <graph edgedefault="directed">{entries("graph", described)}'
    for x, data in _nodes(graph):
        marked = "".join(path_name(i) for i, path in enumerate(paths) if x in path)
        own = entries("node", {**data, "label": names[x], "marked": marked})
        yield f'    <node id="{escape(names[x])}">{own}</node>'
    for x, y, data in _edges(graph):
        ends = f'source="{escape(names[x])}" target="{escape(names[y])}"'
        yield f"    <edge {ends}>{entries('edge', data)}</edge>"
    yield from ("  </graph>", "</graphml>")


_PICTURES = {".tex": tree_tex, ".tikz": tree_tikz}
_SOURCES: dict[str, Callable[[Graph], Iterable[str]]] = {
    **_PICTURES,
    ".dot": tree_dot,
    ".gv": tree_dot,
    ".graphml": tree_graphml,
}
PICTURE_ENDINGS, TREE_ENDINGS = (*FIGURE_ENDINGS, *_PICTURES), (*FIGURE_ENDINGS, *_SOURCES)
