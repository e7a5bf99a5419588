"""The tree of set partitions as a networkx graph, whole or merged by shape (Definition 6).

Level m holds the set partitions of m items, and a node's children are the ways to seat one more.
Given a model (a `Candidate`), an edge has the probability of that step, and a node the product of
those above it, its *mass*. The merged tree has one node for each *shape*, the list of block sizes
with the largest first. A *composition* lists them in the order in which the blocks appear.

All is computed in exact values, and a `Presentation` then says how users get them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from math import inf
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ..arithmetic.bulk import without_collection
from ..arithmetic.lifts import exactly
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    coprime_fraction,
)
from ..candidates.candidate import Candidate
from ..combinatorics import (
    Composition,
    SetPartition,
    Shape,
    children_of,
    class_size,
    grow,
    shape_of,
    shapes,
)
from ..errors import LimitError
from ..formulas.presentation import Presentation
from ..progress import tracked
from ..typing import Answer
from .chains import OverSizes, Seats, every_seat, no_seats

if TYPE_CHECKING:
    import networkx

Graph: TypeAlias = "networkx.DiGraph"
Attributes: TypeAlias = dict[str, object]
# One way down from a node: the next item's label (in a tuple, to be appended to the others), the
# edge's attributes, the child's, and the child's own forks.
Fork: TypeAlias = tuple[tuple[int], Attributes, Attributes, list["Fork"]]
# Asked for once the mass is pushed: only then has a function shown what kind of number it returns.
Form = Callable[[], Presentation]


def full_tree(n: int, candidate: Candidate | None, form: Form = Presentation) -> Graph:
    """Join each set partition of up to n items to its restriction to one item fewer.

    >>> list(full_tree(2, None).edges)
    [({{1}}, {{1, 2}}), ({{1}}, {{1}, {2}})]
    """
    import networkx

    root, forks = _forks(n, candidate, form)
    partition = SetPartition.from_canonical_labels
    graph = networkx.DiGraph()
    level = [(partition((0,)), forks)]
    graph.add_node(level[0][0])
    attributes = [root]
    with without_collection():
        for m in range(1, n):
            edges, below = [], []
            for parent, forks in tracked(level, f"Building level {m + 1} of {n}", len(level)):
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


def _forks(n: int, candidate: Candidate | None, form: Form) -> tuple[Attributes, list[Fork]]:
    """Give the root's attributes and its forks, with every subtree that repeats made once."""
    levels = subtrees(candidate, n)
    chance = _writer(candidate, form())
    made: dict[Subtree, tuple[Attributes, list[Fork]]] = {}
    for m in range(n, 0, -1):
        for tree in levels[m - 1]:
            forks: list[Fork] = [
                ((j,), chance(step), *made[child]) for j, (step, child) in enumerate(tree.children)
            ]
            made[tree] = {"level": m, **chance(tree.mass)}, forks
    return made[levels[0][0]]


def merged_tree(
    n: int,
    candidate: Candidate | None,
    form: Form = Presentation,
    by_shape: bool = True,
    longest: float = inf,
) -> Graph:
    """Merge the set partitions of each shape. `by_shape` says that the blocks' order plays no part.

    A symbolic probability may have `longest` characters.

    >>> merged_tree(3, None).nodes[2, 1]
    {'level': 3, 'count': 3}
    """
    import networkx

    levels: list[Level] = []
    if candidate:
        chain = OverSizes(n, Seats(candidate), by_shape, given=candidate.state((1,)))
        for m, level in enumerate(_levels(chain), 1):
            _require_short(level.mass, m, longest)
            levels.append(level)
    graph = networkx.DiGraph()
    chance = _writer(candidate, form())
    above: dict[Shape, Shape] = {}
    with without_collection():
        for m in range(1, n + 1):
            mass, steps = levels.pop(0) if candidate else Level({}, {})
            nodes = {shape: shape for shape in shapes(m)}  # so that edges hold no copies of them
            for shape in nodes:
                graph.add_node(
                    shape, level=m, count=class_size(shape), **chance(mass.get(shape, ZERO))
                )
            for parent in tracked(above, f"Building level {m} of {n}", len(above)):
                leaving = steps.pop(parent, None) or {x: ZERO for x, _, _ in children_of(parent)}
                graph.add_edges_from([(parent, nodes[x], chance(p)) for x, p in leaving.items()])
            above = nodes
    return graph


class Level(NamedTuple):
    """One level of the merged tree. A shape that is never reached may be left out."""

    mass: dict[Shape, Value]
    steps: dict[Shape, dict[Shape, Value]]  # that lead here: P(child | parent), by parent


def _levels(chain: OverSizes) -> Iterator[Level]:
    """Add up a chain's mass by shape. A step's probability is its share of its parent's mass."""
    states: dict[Composition, Value] = {chain.start: ONE}
    mass = chain.gathered(states)
    steps: dict[Shape, dict[Shape, Value]] = {}
    for seated in tracked(range(1, chain.n), "Seating items", chain.n - 1):
        yield Level(mass, steps)
        moves = {state: chain.moves(state, seated) for state in states}
        if chain.by_shape:
            steps = {x: {y: w / whole for y, w in below} for x, (below, whole) in moves.items()}
        else:  # average the steps of the compositions of a shape, in proportion to their masses
            steps = {shape: {x: ZERO for x, _, _ in children_of(shape)} for shape in mass}
            for state, (children, whole) in moves.items():
                share = states[state] / (whole * mass[shape := shape_of(state)])
                for child, weight in children:
                    steps[shape][shape_of(child)] += weight * share
        states, scale = chain.push(states, moves.__getitem__, exactly)
        states = {state: x / scale for state, x in states.items() if x != 0}
        mass = states if chain.by_shape else chain.gathered(states)
    yield Level(mass, steps)


def _require_short(mass: dict[Shape, Value], m: int, longest: float) -> None:
    """Without exchangeability, the paths to a shape have unlike denominators, which multiply."""
    lengths = [len(repr(x)) for x in mass.values() if isinstance(x, Symbolic)]
    for whose, length, most in (
        ("a shape's exact probability has", max(lengths, default=0), longest),
        ("the shapes' exact probabilities have", sum(lengths), 100 * longest),
    ):
        if length > most:
            raise LimitError(
                f"At n = {m} {whose} {length:,} characters, past the limit of {most:,}. Lower n, "
                "give the model rational values, or lift the limit with --no-limit (limit=False)."
            )


def _writer(candidate: Candidate | None, form: Presentation) -> Callable[[Value], Attributes]:
    """Make a probability an attribute, if there is a model. One in floats gets floats back."""
    written = cache(form.value)
    fraction = lru_cache(1 << 12)(coprime_fraction)  # a level has few distinct steps

    def quickly(x: Value) -> Answer:
        if form.digits or form.floats or isinstance(x, Symbolic):
            return written(x)
        return float(f"{float(x):.15g}") if form.tolerance else fraction(int(x.p), int(x.q))

    return lambda p: {"probability": quickly(p)} if candidate else {}


class Subtree:
    """What the set partitions with the same sizes and the same probability have below them."""

    def __init__(self, sizes: Composition, mass: Value) -> None:
        self.sizes, self.mass = sizes, mass
        self.children: list[tuple[Value, Subtree]] = []  # with the step to each


def subtrees(candidate: Candidate | None, n: int) -> list[list[Subtree]]:
    """Give each level's distinct subtrees. If the law is exchangeable, a composition has one.

    With no model, every step counts 1.
    """
    seats = Seats(candidate) if candidate else every_seat
    levels = [[Subtree(candidate.state((1,)) if candidate else (1,), ONE)]]
    for _ in range(1, n):
        steps: dict[Composition, list[Value]] = {}
        below: dict[tuple[Composition, Value], Subtree] = {}
        for parent in levels[-1]:
            sizes, reached = parent.sizes, parent.mass != 0
            if reached and sizes not in steps:
                steps[sizes] = seats(sizes).probabilities
            for j, step in enumerate(steps[sizes] if reached else no_seats(sizes).values):
                key = grow(sizes, j), parent.mass * step
                parent.children.append((step, below.setdefault(key, Subtree(*key))))
        levels.append(list(below.values()))
    return levels
