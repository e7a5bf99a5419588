"""The tree of set partitions as a networkx graph, whole or merged by shape (Definition 6)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from math import inf
from typing import Any, NamedTuple

from ..arithmetic.bulk import without_collection
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    as_fraction,
    coprime_fraction,
    rational,
)
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule, Weights
from ..combinatorics import Composition, SetPartition, Shape, class_size, grow, shape_of, shapes
from ..display.tree.labels import Graph
from ..errors import LimitError
from ..formulas.presentation import Presentation, number_of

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


def _forks(n: int, candidate: Candidate | None, form: Form) -> tuple[dict[str, Any], list[Any]]:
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
    written = _writer(form())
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
    n: int,
    candidate: Candidate | None,
    form: Form = Presentation,
    by_shape: bool = True,
    longest: float = inf,
) -> Graph:
    """Merge the set partitions of each shape. `by_shape` says that the blocks' order plays no part.

    >>> merged_tree(3, None).nodes[2, 1]
    {'level': 3, 'count': 3}
    """
    import networkx

    levels: list[Level] = []
    if candidate:
        push = _levels_by_shape if by_shape else _levels_by_composition
        for m, level in enumerate(islice(push(Seats(candidate)), n), 1):
            _require_short(level.mass, m, longest)
            levels.append(level)
    graph, written = networkx.DiGraph(), _writer(form())

    def chance(values: dict[Shape, Value], shape: Shape) -> dict[str, Any]:
        return {"probability": written(values.get(shape, ZERO))} if candidate else {}

    above: dict[Shape, Shape] = {}
    with without_collection():
        for m in range(1, n + 1):
            mass, steps = levels.pop(0) if candidate else Level({}, {})
            nodes = {shape: shape for shape in shapes(m)}  # so that edges hold no copies of them
            for shape in nodes:
                graph.add_node(shape, level=m, count=class_size(shape), **chance(mass, shape))
            for parent in above:
                leaving = steps.pop(parent, None) or {x: ZERO for x, _, _ in branches(parent)}
                graph.add_edges_from([(parent, nodes[x], chance(leaving, x)) for x in leaving])
            above = nodes
    return graph


class Level(NamedTuple):
    """One level of the merged tree. A shape that is never reached may be left out."""

    mass: dict[Shape, Value]
    steps: dict[Shape, dict[Shape, Value]]  # that lead here: P(child | parent), by parent


def _levels_by_shape(seats: Seats) -> Iterator[Level]:
    """Push the mass over shapes, for seats that ignore the order of the blocks."""
    level = Level({(1,): ONE}, {})
    while True:
        yield level
        above, level = level.mass, Level({}, {})
        for shape, mass in above.items():
            weights, total, _ = seats(shape)
            steps = level.steps[shape] = {}
            for child, j, m in branches(shape):
                step = steps[child] = weights[j] * m / total
                if step != 0:
                    level.mass[child] = level.mass.get(child, ZERO) + mass * step


def _levels_by_composition(seats: Seats) -> Iterator[Level]:
    """Push the mass over compositions, and add it up by shape.

    A step's probability is then the mass that flows along it, out of its parent shape's.
    """
    states: dict[Composition, Value] = {(1,): ONE}
    level = Level(states, {})
    while True:
        yield level
        below: dict[Composition, Value] = defaultdict(int)
        flows = {shape: {x: ZERO for x, _, _ in branches(shape)} for shape in level.mass}
        for sizes, mass in states.items():
            weights, total, _ = seats(sizes)
            share, leaving = mass / total, flows[shape_of(sizes)]
            for j, weight in enumerate(weights):
                if weight != 0:
                    child, flow = grow(sizes, j), share * weight
                    below[child] += flow
                    leaving[shape_of(child)] += flow
        states, above, level = below, level.mass, Level({}, {})
        for shape, leaving in flows.items():
            if above[shape] != 0:
                level.steps[shape] = {child: x / above[shape] for child, x in leaving.items()}
            for child, flow in leaving.items():
                level.mass[child] = level.mass.get(child, ZERO) + flow


def _require_short(mass: dict[Shape, Value], m: int, longest: float) -> None:
    """Without exchangeability, the paths to a shape have unlike denominators, which multiply."""
    lengths = (len(repr(x)) for x in mass.values() if isinstance(x, Symbolic))
    if (length := max(lengths, default=0)) > longest:
        raise LimitError(
            f"At n = {m} a shape's exact probability has {length:,} characters, past the limit of "
            f"{longest:,}. Lower n, give the model rational values, or lift the limit with "
            "--no-limit (limit=False)."
        )


def _writer(form: Presentation) -> Callable[[Value], Any]:
    """Hand values to users: as floats if the model has given floats."""
    if form.digits:
        return cache(lambda x: form.number(lambda lift: lift(x), affordable=True))
    formula = cache(lambda x: number_of(x, form.symbols))
    fraction = lru_cache(1 << 12)(coprime_fraction)  # a level has few distinct steps

    def written(x: Value) -> Any:
        if isinstance(x, Symbolic):
            return formula(x)
        return float(f"{float(x):.15g}") if form.tolerance else fraction(int(x.p), int(x.q))

    return written


class Seats:
    """The next item's weights at a state. For an EPPF they are the p(c + j), out of p(c)."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate: Any = candidate
        self._eppf: dict[Shape, Value] = {}

    def __call__(self, sizes: Composition) -> Weights:
        try:
            weights = self._weights(sizes)
        except Undefined:  # so no parameter value in range reaches this state
            return no_seats(sizes)
        if weights.total == 0:
            return no_seats(sizes)
        if self.candidate.tolerance:
            return Weights([_rounded(p) for p in weights.probabilities], ONE)
        return weights

    def _weights(self, sizes: Composition) -> Weights:
        if isinstance(self.candidate, Rule):
            return self.candidate.weights(sizes)
        return Weights([self._p(grow(sizes, j)) for j in range(len(sizes) + 1)], self._p(sizes))

    def _p(self, sizes: Composition) -> Value:
        shape = shape_of(sizes)
        if shape not in self._eppf:
            self._eppf[shape] = self.candidate.value(shape)[0]
        return self._eppf[shape]


def no_seats(sizes: Composition) -> Weights:
    """Below a state of probability 0 every step has probability 0, and no rule is asked."""
    return Weights([ZERO] * (len(sizes) + 1), ONE)


def _rounded(p: Value) -> Value:
    """A quotient of floats is rounded to a float, or the sums' denominators would explode."""
    return p if isinstance(p, Symbolic) else rational(max(float(as_fraction(p)), 0.0))


def branches(shape: Shape) -> Iterator[tuple[Shape, int, int]]:
    """Give each shape one item larger, the first seat that leads to it, and how many seats do.

    >>> list(branches((2, 1, 1)))
    [((3, 1, 1), 0, 1), ((2, 2, 1), 1, 2), ((2, 1, 1, 1), 3, 1)]
    """
    j, k, sizes = 0, len(shape), list(shape)
    while j < k:
        seats = shape.count(size := shape[j])
        sizes[j] = size + 1
        yield tuple(sizes), j, seats
        sizes[j] = size
        j += seats
    yield (*shape, 1), j, 1


class Subtree:
    """What the set partitions with the same sizes and the same probability have below them."""

    def __init__(self, sizes: Composition, mass: Value) -> None:
        self.sizes, self.mass = sizes, mass
        self.children: list[tuple[Value, Subtree]] = []  # with the step to each


def subtrees(seats: Seats, n: int) -> list[list[Subtree]]:
    """Give each level's distinct subtrees. If the law is exchangeable, a composition has one."""
    levels = [[Subtree((1,), ONE)]]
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
