"""The tree of set partitions as a networkx graph, whole or merged by shape (Definition 6)."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any

from ..arithmetic.values import ZERO, Symbolic, Value, as_fraction
from ..candidates.candidate import Candidate
from ..combinatorics import SetPartition, class_size, shapes
from ..display.tree_labels import Graph
from ..errors import LimitError
from ..formulas.writing import for_users
from .bulk import without_collection
from .tree_mass import Level, Seats, branches, levels_by_composition, levels_by_shape, subtrees


def full_tree(n: int, candidate: Candidate | None) -> Graph:
    """Join each set partition of up to n items to its restriction to one item fewer.

    >>> list(full_tree(2, None).edges)
    [({{1}}, {{1, 2}}), ({{1}}, {{1}, {2}})]
    """
    import networkx

    root, forks = _forks(n, candidate)
    partition = SetPartition.from_canonical_labels
    graph, level = networkx.DiGraph(), [(partition((0,)), forks)]
    graph.add_node(level[0][0])
    attributes = [root]
    with without_collection():
        for _ in range(1, n):
            edges, below = [], []
            for parent, forks in level:
                labels = parent.labels
                for label, step, own, onward in forks:
                    child = partition(labels + label)
                    attributes.append(own)
                    edges.append((parent, child, step))
                    below.append((child, onward))
            graph.add_edges_from(edges)
            level = below
        for (_, data), own in zip(graph.nodes(data=True), attributes):  # in the order of arrival
            data.update(own)
    return graph


def _forks(n: int, candidate: Candidate | None) -> tuple[dict[str, Any], list[Any]]:
    """Give the root's attributes and its forks, with every subtree that repeats made once.

    A fork is the next item's label, the edge's attributes, the child's, and the child's forks.
    """
    if candidate is None:

        @cache
        def bare(m: int, k: int) -> list[Any]:
            labels = range(k + 1 if m < n else 0)
            return [((j,), {}, {"level": m + 1}, bare(m + 1, max(k, j + 1))) for j in labels]

        return {"level": 1}, bare(1, 1)
    levels = subtrees(Seats(candidate), n)
    written = _writer(candidate)
    made: dict[object, Any] = {}
    for m, level in reversed(list(enumerate(levels, 1))):
        for tree in level:
            forks = [
                ((j,), {"probability": written(step)}, *made[child])
                for j, (step, child) in enumerate(tree.children)
            ]
            made[tree] = {"level": m, "probability": written(tree.mass)}, forks
    return made[levels[0][0]]  # type: ignore[no-any-return]


def merged_tree(
    n: int, candidate: Candidate | None, by_shape: bool = True, longest: float = inf
) -> Graph:
    """Merge the set partitions of each shape. `by_shape` says that the blocks' order plays no part.

    >>> merged_tree(3, None).nodes[2, 1]
    {'level': 3, 'count': 3}
    """
    import networkx

    levels: list[Level] = []
    if candidate:
        push = levels_by_shape if by_shape else levels_by_composition
        for level in push(Seats(candidate), n):
            levels.append(level)
            _require_short(level, len(levels), longest)
        written = _writer(candidate)

    def chance(values: dict[Any, Value], key: Any) -> dict[str, Any]:
        return {"probability": written(values.get(key, ZERO))} if candidate else {}

    graph = networkx.DiGraph()
    with without_collection():
        for m in range(1, n + 1):
            mass, steps = levels.pop(0) if candidate else Level({}, {})
            for shape in shapes(m):
                graph.add_node(shape, level=m, count=class_size(shape), **chance(mass, shape))
            for parent in shapes(m - 1) if m > 1 else ():
                leaving = steps.get(parent, {})
                graph.add_edges_from(
                    [(parent, child, chance(leaving, child)) for child, _, _ in branches(parent)]
                )
    return graph


def _require_short(level: Level, m: int, longest: float) -> None:
    """Without exchangeability, the paths to a shape have unlike denominators, which multiply."""
    lengths = (len(repr(x)) for x in level.mass.values() if isinstance(x, Symbolic))
    if (length := max(lengths, default=0)) > longest:
        raise LimitError(
            f"At n = {m} a shape's exact probability has {length:,} characters, past the limit of "
            f"{longest:,}. Lower n, give the model rational values, or lift the limit with "
            "--no-limit (limit=False)."
        )


def _writer(candidate: Candidate) -> Callable[[Value], Any]:
    """Hand values to users: as floats if the model has given floats."""
    factored = cache(lambda x: for_users(x, candidate.symbols))

    @cache
    def formula(x: Symbolic) -> Any:
        """Many values differ only by a rational factor, and are factored as one."""
        scale = abs(x.numerator.leading_coefficient())
        if x.is_polynomial:  # SymPy would multiply 2(a + 1) out
            return factored(x)
        return factored(x / scale) * as_fraction(scale)

    def written(x: Value) -> Any:
        if isinstance(x, Symbolic):
            return formula(x)
        return float(f"{float(as_fraction(x)):.15g}") if rounded else as_fraction(x)

    rounded = candidate.tolerance is not None
    return written
