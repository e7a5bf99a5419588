"""Where a picture puts each node, edge and label: a column for each level, the root on the left.

In a tree each leaf has a row of its own and a parent lies midway between its outer children, so no
edges cross. In a merged tree the shapes of a level are evenly spaced, and each label slides along
its edge to a clear spot. Lengths are in points, and y runs downwards from the top left corner.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from ...errors import LimitError
from ..cells import Cell, cell_of
from .labels import Graph, Node, caption, is_merged, levels, node_label, path_colours, title

Point: TypeAlias = tuple[float, float]
Measure: TypeAlias = Callable[[Cell], tuple[float, float]]  # a cell's width and height

_MOST_NODES = 1000
_LONGEST_SIDE = 14_000  # a PDF page is at most 14,400 points long, and TeX stops at 16,383
_PADDING = 4.0
_ROW_GAP = 5.0
_ELBOW = 10.0
# Where a label may sit, as a share of the way along its edge, best first.
_STOPS = sorted((i / 40 for i in range(4, 37)), key=lambda share: abs(share - 0.5))
_MOST_LABELS_IN_A_GAP = 60


@dataclass(frozen=True)
class NodeBox:
    """Lines of text about a centre. `colour` is that of its marked path, if it is on one."""

    x: float
    y: float
    width: float
    height: float
    lines: tuple[Cell, ...]
    colour: str | None

    def overlaps(self, other: "NodeBox") -> bool:
        return (
            2 * abs(self.x - other.x) < self.width + other.width
            and 2 * abs(self.y - other.y) < self.height + other.height
        )


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str | None


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    nodes: list[NodeBox]
    edges: list[Line]  # the marked ones last, to be drawn on top
    labels: list[NodeBox]
    title: str
    notes: list[str]


def lay_out(graph: Graph, measure: Measure) -> Layout:
    """Place everything, given how large each cell will be when it is drawn."""
    merged = is_merged(graph)
    require_few_nodes(len(graph), merged)
    node_colours, edge_colours = path_colours(graph)
    columns = levels(graph)
    boxes = {x: _box(node_label(graph, x), measure, _PADDING, node_colours.get(x)) for x in graph}
    steps = {
        (parent, child): _box(
            [cell_of(probability)], measure, 1.5, edge_colours.get((parent, child))
        )
        for parent, child, probability in graph.edges(data="probability")
        if probability is not None
    }
    pitch = max(box.height for box in (*boxes.values(), *steps.values())) + _ROW_GAP
    if merged:
        pitch += max((box.height for box in steps.values()), default=0)
    rows = _even_rows(columns) if merged else _tidy_rows(graph, columns[0])
    height = (max(rows.values()) + 1) * pitch

    left = 0.0
    for column in columns:
        if column is not columns[0]:
            entering = [steps[edge].width for edge in graph.in_edges(column) if edge in steps]
            widest = max(entering, default=0)
            # A longer column needs a wider gap, or its slanted edges would run together.
            left += 20 + (2 * widest + len(column) * pitch / 6 if merged else widest + _ELBOW)
        width = max(boxes[node].width for node in column)
        for node in column:
            x, y = left + width / 2, (rows[node] + 0.5) * pitch
            boxes[node] = replace(boxes[node], x=x, y=y, width=width)
        left += width
    if max(left, height) > _LONGEST_SIDE:
        raise _too_large(merged, f"it would be {max(left, height) * 0.0254 / 72:.1f} metres long")

    lines = {
        (x, y): Line(_route(boxes[x], boxes[y], merged), edge_colours.get((x, y)))
        for x, y in graph.edges
    }
    labels, remarks = [], caption(graph)
    for column in columns[1:]:
        edges = list(graph.in_edges(column))
        labelled = [(lines[edge], steps[edge]) for edge in edges if edge in steps]
        if not merged:
            labels += [_along(line, label, 0.5) for line, label in labelled]
        elif (placed := _clear_spots(labelled)) is not None:
            labels += placed
        else:
            level = graph.nodes[column[0]]["level"]
            remarks.append(f"From n = {level} on, there is no room to label the edges.")
            break
    ordered = sorted(lines.values(), key=lambda line: line.colour is not None)
    return Layout(left, height, list(boxes.values()), ordered, labels, title(graph), remarks)


def require_few_nodes(count: int, merged: bool) -> None:
    if count > _MOST_NODES:
        raise _too_large(merged, f"its {count:,} nodes are more than {_MOST_NODES:,}")


def _too_large(merged: bool, reason: str) -> LimitError:
    merge = "" if merged else ", merge it by shape (--merge)"
    return LimitError(
        f"The tree is too large to draw: {reason}. Take a smaller n{merge}, "
        "or write a .dot or .graphml file."
    )


def _box(lines: list[Cell], measure: Measure, padding: float, colour: str | None) -> NodeBox:
    widths, heights = zip(*map(measure, lines))
    return NodeBox(0, 0, max(widths) + 2 * padding, sum(heights) + padding, tuple(lines), colour)


def _even_rows(columns: list[list[Node]]) -> dict[Node, float]:
    """Centre each level beside the longest."""
    longest = max(map(len, columns))
    return {x: (longest - len(level)) / 2 + i for level in columns for i, x in enumerate(level)}


def _tidy_rows(graph: Graph, roots: Iterable[Node]) -> dict[Node, float]:
    """Number the leaves in order, and put a parent midway between its first and last child."""
    import networkx

    rows: dict[Node, float] = {}
    leaves = count()
    for root in roots:
        for node in networkx.dfs_postorder_nodes(graph, root):
            below = [rows[child] for child in graph[node]]
            rows[node] = (min(below) + max(below)) / 2 if below else next(leaves)
    return rows


def _route(parent: NodeBox, child: NodeBox, straight: bool) -> tuple[Point, ...]:
    start, end = (parent.x + parent.width / 2, parent.y), (child.x - child.width / 2, child.y)
    if straight:
        return start, end
    return start, (start[0] + _ELBOW, parent.y), (start[0] + _ELBOW, child.y), end


def _along(line: Line, label: NodeBox, share: float) -> NodeBox:
    """Put a label on the last stretch of its edge."""
    (x0, y0), (x1, y1) = line.points[-2:]
    return replace(label, x=x0 + share * (x1 - x0), y=y0 + share * (y1 - y0))


def _clear_spots(labelled: list[tuple[Line, NodeBox]]) -> list[NodeBox] | None:
    """Put each label clear of the others and over the fewest edges; None if one will not fit."""
    if len(labelled) > _MOST_LABELS_IN_A_GAP:
        return None
    options = []
    for line, label in labelled:
        (start, _), (end, _) = line.points
        spots = [_along(line, label, share) for share in _STOPS]
        spots = [x for x in spots if start < x.x - x.width / 2 and x.x + x.width / 2 < end]
        spots.sort(key=lambda spot: sum(_crosses(other, spot) for other, _ in labelled))
        options.append(spots)
    placed: list[NodeBox] = []
    while options:
        options.sort(key=len, reverse=True)  # the label with the least choice goes next
        if not (spots := options.pop()):
            return None
        placed.append(spots[0])
        options = [[x for x in others if not x.overlaps(spots[0])] for others in options]
    return placed


def _crosses(line: Line, box: NodeBox) -> bool:
    """Tell whether a straight edge passes through a box that lies between its ends."""
    (x0, y0), (x1, y1) = line.points
    slope = (y1 - y0) / (x1 - x0)
    return 2 * abs(y0 + slope * (box.x - x0) - box.y) < box.height + abs(slope) * box.width
