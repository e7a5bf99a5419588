"""A kernel's transitions, from each labelling that it is given.

A chain is fed its own results, whose labels may have gaps and any order. If all labellings of a
partition move alike, the partitions form a Markov chain. If not, only the labellings do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ..combinatorics import SetPartition
from .comparison import allowing, differences
from .conclusions import Difference
from .containers import Container
from .numbers import Probabilities
from .replay import Replayed, as_partition
from .replay.generators import Library
from .replay.stdlib_draws import OwnRandom
from .subject import Subject, located

__tracebackhide__ = True

Labelling = tuple[int | str, ...]
_BATCH = 34  # labellings
_REPEATS = 64  # runs from each start, to show a generator out of sight
_SPARE_LABELS = 10  # a kernel that uses more than n and these is taken to make new ones for ever


class Chain:
    """`moves` holds the law of the next labelling, from each one that has been replayed."""

    def __init__(
        self,
        kernel: Callable[..., Any],
        target: Probabilities,
        container: Container,
        first_label: int,
        max_branches: int,
        library: Library | None,
    ) -> None:
        self.target, self._container, self._limit = target, container, max_branches
        self._n, self._first_label = next(iter(target)).n, first_label
        self.starts = {partition: self._labelling(partition) for partition in target}
        self.moves: dict[Labelling, Replayed[Labelling]] = {}
        self.subject = Subject(kernel, self._drawn_from_target(0), self._read_partition, library)
        self._start: Labelling = ()
        self._argument: Any = None
        self._shuffler = OwnRandom(0)

    def _labelling(self, partition: SetPartition) -> Labelling:
        return tuple(label + self._first_label for label in partition.labels)

    def _make(self, start: Labelling) -> Any:
        self._start, self._argument = start, self._container(start)
        return self._argument

    def _drawn_from_target(self, seed: int) -> Callable[[], Any]:
        starts, choose = list(self.starts.values()), OwnRandom(f"starts {seed}").choices
        sums = np.cumsum([float(p) for p in self.target.values()]).tolist()
        return lambda: self._make(choose(starts, cum_weights=sums)[0])

    def _read_partition(self, result: Any) -> SetPartition:
        """A kernel that returns None has changed its argument."""
        return as_partition(self._argument if result is None else result, self._n)

    def _read_relabelled(self, result: Any) -> Labelling:
        return self._labelling(self._read_partition(result))

    def _read_as_it_is(self, result: Any) -> Labelling:
        result = self._argument if result is None else result
        labels = result.tolist() if isinstance(result, np.ndarray) else result
        if isinstance(labels, list | tuple) and len(labels) == self._n:
            if all(isinstance(label, int | np.integer) for label in labels):
                return tuple(map(int, labels))
            if all(type(label) is str for label in labels):
                return tuple(labels)
        return self._read_relabelled(result)

    def _place(self) -> str:
        return f"From the labels {list(self._start)}"

    def follow(self, starts: Sequence[Labelling], relabel: bool, repeats: int = _REPEATS) -> None:
        read = self._read_relabelled if relabel else self._read_as_it_is
        makes = [partial(self._make, start) for start in starts]
        with located(self._place):
            laws = self.subject.replay(makes, read, max_branches=self._limit, repeats=repeats)
        self.moves.update(zip(starts, laws))

    def run(self, runs: int, seed: int) -> Counter[tuple[SetPartition, SetPartition]]:
        """Count the moves of so many independent steps, each from a draw of the target."""
        partitions = {start: partition for partition, start in self.starts.items()}

        def read(result: Any) -> tuple[SetPartition, SetPartition]:
            return partitions[self._start], self._read_partition(result)

        with located(self._place):
            return self.subject.run(self._drawn_from_target(seed), read, runs, seed)

    def unvisited(self) -> list[Labelling]:
        """List the labellings in the support that the kernel returns and has not been given."""
        returned = dict.fromkeys(end for law in self.moves.values() for end in law.law)
        fresh = (end for end in returned if end not in self.moves)
        return [end for end in fresh if SetPartition.from_labels(end) in self.target]

    def feed_back(self, labellings: int, branches: int) -> None:
        """Give the kernel its own results, until there are no more or a budget is spent."""
        spent = sum(law.branches for law in self.moves.values())
        branches = max(branches, spent)
        size = min(_BATCH, branches * len(self.moves) // spent)
        while labellings > 0 and branches > 0 and (waiting := self.unvisited()):
            batch = self._shuffler.sample(waiting, min(len(waiting), size))
            self.follow(batch, relabel=False, repeats=1)
            if len(set().union(*self.moves)) > self._n + _SPARE_LABELS:
                return
            labellings -= len(batch)
            branches -= sum(self.moves[start].branches for start in batch)

    def mixed(self, weights: Iterable[tuple[Labelling, Fraction]]) -> Replayed[SetPartition]:
        """Give the law of the partition after one step, from a start drawn with these weights."""
        law: dict[SetPartition, Fraction] = {}
        for start, weight in weights:
            for end, p in self.moves[start].law.items():
                partition = SetPartition.from_labels(end)
                law[partition] = law.get(partition, 0) + weight * p
        return self.as_accurate(law)

    def as_accurate(self, law: Probabilities) -> Replayed[SetPartition]:
        """Give a law the accuracy of the least accurate move."""
        moves = self.moves.values()
        tolerance = max(move.tolerance or 0 for move in moves) or None
        negligible = max(move.negligible for move in moves)
        return Replayed(law, 0, tolerance, negligible, all(move.complete for move in moves))

    def dependence(self) -> tuple[Labelling, Labelling, list[Difference]] | None:
        """Find two labellings of one partition from which the kernel moves differently."""
        usual = {p: self.mixed([(start, Fraction(1))]) for p, start in self.starts.items()}
        for start in sorted(self.moves, key=str):
            partition = SetPartition.from_labels(start)
            found = self.mixed([(start, Fraction(1))])
            # Both sides carry the error.
            found = allowing(found, found.tolerance and 2 * found.tolerance)
            found = replace(found, negligible=2 * found.negligible)
            if rows := differences(found, usual[partition].law, "P(moving to {})"):
                return self.starts[partition], start, rows
        return None

    def long_run_laws(self) -> list[dict[SetPartition, Fraction]]:
        """Give the stationary law of the partition, in each closed class of labellings."""
        import networkx as nx

        graph = nx.DiGraph((start, end) for start, law in self.moves.items() for end in law.law)
        laws = []
        for component in nx.attracting_components(graph):
            states = sorted(component, key=str)
            rows = [self.moves[x].law if x in self.moves else {x: 1} for x in states]
            matrix = np.array([[float(row.get(y, 0)) for y in states] for row in rows])
            law: dict[SetPartition, Fraction] = {}
            for state, p in zip(states, stationary(matrix)):
                partition = SetPartition.from_labels(state)
                law[partition] = law.get(partition, 0) + Fraction(p)
            laws.append(law)
        return laws


def stationary(matrix: Any) -> list[float]:
    """Solve πP = π for an irreducible P, by censoring the chain on one state fewer at a time.

    Nothing is subtracted, so each entry keeps its digits (Grassmann, Taksar and Heyman, 1985).

    >>> stationary([[0.25, 0.75], [0.25, 0.75]])
    [0.25, 0.75]
    """
    p = np.array(matrix, dtype=float)
    for last in range(len(p) - 1, 0, -1):
        p[:last, last] /= p[last, :last].sum()
        p[:last, :last] += np.outer(p[:last, last], p[last, :last])
    weights = np.ones(len(p))
    for state in range(1, len(p)):
        weights[state] = weights[:state] @ p[:state, state]
    return [float(x) for x in weights / weights.sum()]


def joins_all(moves: Iterable[tuple[SetPartition, SetPartition]], support: Probabilities) -> bool:
    """Say whether these moves lead from every partition of the support to every other."""
    import networkx as nx

    graph = nx.DiGraph(moves)
    graph.add_nodes_from(support)
    return bool(nx.is_strongly_connected(graph.subgraph(support)))
