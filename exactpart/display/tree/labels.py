"""What every view of a tree shows: its levels, its labels, its notes and its marked paths."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from ...combinatorics import SetPartition, Shape
from ..cells import Cell, cell_of, plain

if TYPE_CHECKING:  # networkx is slow to import
    import networkx

Graph: TypeAlias = "networkx.DiGraph"
Node: TypeAlias = SetPartition | Shape

# Okabe and Ito's vermilion and blue, which stay apart for colour-blind readers.
_PATH_COLOURS = ("#D55E00", "#0072B2")
_SHARED_COLOUR = "#000000"
UNMARKED_COLOUR = "#8C8C8C"


def is_merged(graph: Graph) -> bool:
    """Tell whether the nodes are shapes."""
    return isinstance(next(iter(graph)), tuple)


def levels(graph: Graph) -> list[list[Node]]:
    """Give the nodes of each level, from the root's, with shapes in the order of `shapes`."""
    found = defaultdict(list)
    for node, level in graph.nodes(data="level"):
        found[level].append(node)
    merged = is_merged(graph)
    return [sorted(found[level], reverse=merged) for level in sorted(found)]


def probability_in(data: Mapping[str, object]) -> Cell:
    """Give the probability among a node's or an edge's attributes, or None if it has none."""
    return cell_of(data.get("probability"))


def node_label(graph: Graph, node: Node) -> list[Cell]:
    """Give the lines of a node's label: the node, then its count and probability if it has them."""
    data = graph.nodes[node]
    lines: list[Cell] = [node]
    if data.get("count") is not None and isinstance(node, tuple):
        lines.append("1 partition" if data["count"] == 1 else f"{plain(data['count'])} partitions")
    if data.get("probability") is not None:
        lines.append(probability_in(data))
    return lines


def title(graph: Graph) -> str:
    """Give the sentence that goes above the tree, which may be empty."""
    return graph.graph.get("title") or ""


def notes(graph: Graph) -> list[str]:
    """Give the sentences that go under the tree."""
    return list(graph.graph.get("notes") or ())


def caption(graph: Graph) -> list[str]:
    """Give the notes, after a key that says which probability each label in a picture is."""
    if all(probability is None for _, _, probability in graph.edges(data="probability")):
        return notes(graph)
    what = "whole shape" if is_merged(graph) else "set partition"
    key = f"A box gives the probability of its {what}, and an edge that of the step."
    return [key, *notes(graph)]


def marked_paths(graph: Graph) -> list[list[Node]]:
    """Give as much of each marked path as lies in the graph."""
    paths = ([node for node in path if node in graph] for path in graph.graph.get("marked") or ())
    return [path for path in paths if path]


def path_name(i: int) -> str:
    """Name the marked paths A, B, ..."""
    return chr(ord("A") + i)


def path_colours(graph: Graph) -> tuple[dict[Node, str], dict[tuple[Node, Node], str]]:
    """Colour the marked nodes, and the marked edges, by their path. What paths share is black."""
    nodes: dict[Node, str] = {}
    edges: dict[tuple[Node, Node], str] = {}
    for i, path in enumerate(marked_paths(graph)):
        colour = _PATH_COLOURS[i % len(_PATH_COLOURS)]
        nodes |= {node: _SHARED_COLOUR if node in nodes else colour for node in path}
        edges |= {edge: _SHARED_COLOUR if edge in edges else colour for edge in pairwise(path)}
    return nodes, edges
