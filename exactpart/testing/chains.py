"""A user's kernel as a Markov chain, run for real or replayed from each state that it is given.

A state is the labels as the kernel left them, with their gaps and their order, and whatever else
the kernel keeps. If all states of a partition move alike, the partitions form a Markov chain too.

The *start* of a set partition is the state whose labels are numbered in order of appearance. A
*move* is the law of the next state from a given one: a row of the transition matrix P. It is a
`Replayed`, which holds the probabilities as fractions, and says how far rounding may have moved
them. A `Program` is the user's function with one class of generator.
"""

from __future__ import annotations

import io
import pickle
from collections import defaultdict
from collections.abc import Collection, Generator, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..arithmetic.markov import by_censoring, by_solving
from ..arithmetic.values import as_fraction, rational
from ..combinatorics import SetPartition
from ..errors import InputError, described
from ..formulas.computed import DOUBLE_TOLERANCE
from .conclusions import CRASHES, CannotFollow, NeverMoves, located
from .containers import Container
from .replay.branches import Explorer, Replayed
from .replay.calling import Function, call_user, takes_generator
from .replay.program import Program
from .replay.timing import affordable
from .results import as_partition, as_python
from .targets import Probabilities, Target

__tracebackhide__ = True

_MOST_SOLVED_EXACTLY = 260  # states, as 4 items with 4 labels have
_PLAIN_LABELS = frozenset({int, float, str, *np.sctypeDict.values()})


class KernelState(NamedTuple):
    """Labels, and the pickle of the kernel's own state if that was not just made from them."""

    labels: tuple[Hashable, ...]
    pickled: bytes | None = None

    @property
    def partition(self) -> SetPartition:
        return _partition(self.labels)

    def __str__(self) -> str:
        return str([*map(as_python, self.labels)])


Path = list[KernelState]  # the successive states of a chain
StateLaw = Mapping[KernelState, Fraction]
Matrix = list[list[Fraction | int]]


@lru_cache(maxsize=1 << 12)
def _partition(labels: tuple[Hashable, ...]) -> SetPartition:
    return as_partition(list(labels), len(labels))


@dataclass(frozen=True)
class KernelOptions:
    """The arguments of `assert_invariant` that say how the kernel's state is made, read and run."""

    init: Function | None
    labels_of: Function | None
    first_label: int
    relabel: bool
    exact: bool
    runs: int
    burn_in: int

    @property
    def keeps_state(self) -> bool:
        """Whether the kernel carries more than its labels from one step to the next."""
        return bool(self.init or self.labels_of) and not self.relabel


class _Pickles:
    """Copies a state as bytes, which can be compared.

    Classes and functions are not copied, and the generator is replaced by the one now in use.
    """

    def __init__(self, program: Program) -> None:
        shared: dict[int, object] = {}

        class Pickler(pickle.Pickler):
            def persistent_id(self, x: object) -> int | None:
                if isinstance(x, (type, FunctionType, ModuleType)):
                    return id(shared.setdefault(id(x), x))
                return 0 if x is program.rng else None

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, key: int) -> object:
                return shared.get(key, program.rng)

        self._pickler, self._unpickler = Pickler, Unpickler

    def dumps(self, value: object) -> bytes:
        with _copying():
            self._pickler(file := io.BytesIO()).dump(value)
        return file.getvalue()

    def loads(self, pickled: bytes) -> object:
        with _copying():
            return self._unpickler(io.BytesIO(pickled)).load()


@contextmanager
def _copying() -> Iterator[None]:
    """Give up the replay if the user's state does not pickle."""
    try:
        yield
    except Exception as error:
        raise CannotFollow(f"Its state cannot be copied ({described(error)}).") from None


@dataclass
class KernelChain:
    """A kernel with one generator and one container, and the `law` π that it ought to keep.

    starts       the start of each partition in the support of π
    initial      π, as a law of those starts
    moves        the move from each state that has been replayed
    seen_moves   the pairs of partitions of which the first is known to lead to the second
    """

    program: Program
    container: Container
    options: KernelOptions
    target: Target
    law: Probabilities
    n: int
    headline: str  # of a failure
    relabels: bool  # whether a replayed step has its labels renumbered

    def __post_init__(self) -> None:
        self.starts = {x: self._start(x) for x in self.law}
        self.initial = {self.starts[x]: p for x, p in self.law.items()}
        self.moves: dict[KernelState, Replayed] = {}
        self.seen_moves: set[tuple[SetPartition, SetPartition]] = set()
        self._latest = next(iter(self.initial))  # the state that the kernel was last given
        self._init_draws = takes_generator(self.options.init)
        self._pickles = _Pickles(self.program)

    def _start(self, partition: SetPartition) -> KernelState:
        return KernelState(tuple(x + self.options.first_label for x in partition.labels))

    def _make(self, call: Function, state: KernelState) -> object:
        """Give a state in the form that the kernel takes."""
        if state.pickled is not None:
            return self._pickles.loads(state.pickled)
        labels = self.container(state.labels)
        if self._init_draws:
            return call(labels, init=True)
        return call_user(self.options.init, labels) if self.options.init else labels

    def _step(
        self, call: Function, value: object, relabel: bool, copies: bool
    ) -> tuple[object, KernelState]:
        """Give the next state, as the kernel holds it and as we do, with its pickle if `copies`."""
        if _is_report(result := call(value), value, self.options.init is not None):
            result = value
        state = self._read(result, relabel)
        if result is not value:
            with suppress(*CRASHES):  # an argument that was taken apart has no reading
                changed = self._read(value, False)
                if changed.labels != self._latest.labels and changed.partition not in (
                    self._latest.partition,
                    state.partition,
                ):
                    raise InputError(
                        f"From the labels {self._latest} the kernel changed its argument to "
                        f"{changed}, and returned something else, {state}. If the first is the "
                        "next state, return nothing. If the second is, change only a copy."
                    )
        if copies and self.options.keeps_state:
            state = state._replace(pickled=self._pickles.dumps(result))
        return result, state

    def _read(self, value: object, relabel: bool) -> KernelState:
        """Give the labels of the kernel's state: as they are if they are plain, or renumbered."""
        labels = call_user(self.options.labels_of, value) if self.options.labels_of else value
        labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
        if (
            not relabel
            and isinstance(labels, list | tuple)
            and len(labels) == self.n
            and _PLAIN_LABELS.issuperset(map(type, labels))
        ):
            return KernelState(tuple(labels))
        return self._start(as_partition(labels, self.n))

    @contextmanager
    def _located(self) -> Iterator[None]:
        """Say, in the message of a crash, which state the kernel was given."""

        def place() -> str:
            where = f"From the labels {self._latest}"
            if self._latest not in self.initial:
                where += ", which its own steps led to"
                if not self.options.keeps_state:
                    where += " (if your loop renumbers them, pass relabel=True)"
            return where

        try:
            with located(place):
                yield
        except (*CRASHES, CannotFollow) as error:  # the replay calls every program a sampler
            error.args = (str(error).replace("The sampler", "The kernel", 1),)
            raise

    def require_a_move(self) -> None:
        """Refuse a kernel that was never seen to change a partition."""
        if len(self.starts) > 1 and all(x == y for x, y in self.seen_moves):
            idle = NeverMoves(
                f"At n = {self.n} the kernel never moves, so it would keep any law. If it changes "
                "a copy of its argument, it must return the copy."
            )
            idle.n = self.n
            raise idle

    def paths(
        self,
        starts: Iterable[KernelState],
        steps: int,
        *stream: int,
        copies: bool = False,
        seconds: float | None = None,
    ) -> Generator[Path]:
        """Run a real chain from each start. With `copies`, its states can be replayed from.

        The `stream` and the seed fix the random numbers.
        A chain that has had its `seconds` stops early, but not before a tenth of its steps.
        """
        options = self.options
        with self._located(), self.program.real(*stream) as call:
            for start in starts:
                self._latest = start
                path, value = [start], self._make(call, start)
                if options.init and (made := self._read(value, True)) != start:
                    raise InputError(f"init({start}) must keep its partition, and has {made}.")
                for _ in affordable(steps, steps // 10, seconds) if seconds else range(steps):
                    self._latest = path[-1]
                    if len(path) > 1 and not options.keeps_state:
                        value = self._make(call, path[-1])
                    value, state = self._step(call, value, options.relabel, copies)
                    path.append(state)
                yield path

    def follow(
        self,
        waiting: Collection[KernelState],
        budget: tuple[int, int] | None = None,
        keeps_small: bool = False,
    ) -> bool:
        """Replay from these states, and say whether all were reached.

        With a `budget` of states and of branches, go on to the states that they lead to. With
        `keeps_small`, no probability is left out as the work of rounding.
        """

        def step(start: KernelState, call: Function) -> KernelState:
            return self._step(call, self._make(call, start), self.relabels, copies=True)[1]

        def explore(explorer: Explorer) -> tuple[dict[KernelState, Replayed], bool]:
            moves, queue, seen = dict(self.moves), list(waiting), set(waiting)
            states, branches = budget or (len(waiting), float("inf"))
            for state in queue:
                if state not in moves:
                    if states <= 0 or branches <= 0:
                        return moves, False
                    self._latest = state
                    moves[state] = explorer.law(partial(step, state), repeats=1 if budget else 64)
                    states, branches = states - 1, branches - moves[state].branches
                if budget:
                    fresh = [x for x in moves[state].law if x not in seen]
                    queue += [x for x in fresh if x.partition in self.starts]
                    seen.update(fresh)
            return moves, True

        with self._located():
            self.moves, reached = self.program.replay(explore, keeps_small)
        self.seen_moves.update(
            (x.partition, y.partition) for x, move in self.moves.items() for y in move.law
        )
        return reached

    def pushed(self, law: StateLaw) -> StateLaw:
        """Give the law of the state one step after it has this law: Σ_x law(x) P(x, y)."""
        after: dict[KernelState, Fraction] = defaultdict(Fraction)
        for x, p in law.items():
            for y, q in self.moves[x].law.items():
                after[y] += p * q
        return after

    def of_partitions(self, law: Mapping[KernelState, Fraction | float]) -> Replayed:
        """Give the law of the state's partition, with the accuracy of the least accurate move."""
        partitions: dict[SetPartition, Fraction] = defaultdict(Fraction)
        for state, p in law.items():
            partitions[state.partition] += Fraction(p)
        moves = self.moves.values()
        return replace(
            max(moves, key=lambda move: move.tolerance or 0),
            law=dict(partitions),
            negligible=max(move.negligible for move in moves),
            complete=all(move.complete for move in moves),
            cancels=any(move.cancels for move in moves),
        )

    def next_partition(self, state: KernelState) -> Replayed:
        """Give the law of the partition one step after a state that has been replayed."""
        return self.of_partitions(self.moves[state].law)

    def lumped(self) -> Matrix:
        """Give the transition matrix of the partitions, for each of which its start stands."""
        return _matrix({x.partition: self.next_partition(x).law for x in self.initial})

    def joins_all(self) -> bool:
        """Say whether the moves seen lead from every partition of the support to every other."""
        import networkx as nx

        graph = nx.DiGraph(self.seen_moves)
        graph.add_nodes_from(self.law)
        return nx.is_strongly_connected(graph.subgraph(self.law))

    def long_run_laws(self) -> Iterator[Replayed]:
        """Give the stationary law of the partition, in each closed class of states."""
        import networkx as nx

        graph = nx.DiGraph((start, end) for start, law in self.moves.items() for end in law.law)
        layers = nx.bfs_layers(graph, list(self.initial))
        for component in nx.attracting_components(graph.subgraph(set().union(*layers))):
            states = [state for state in graph if state in component]
            # A state outside the support of π was not replayed, and is taken to stay.
            rows = {x: self.moves[x].law if x in self.moves else {x: Fraction(1)} for x in states}
            yield self.kept_law(states, _matrix(rows))

    def kept_law(self, states: Iterable[KernelState], matrix: Matrix) -> Replayed:
        """Give the stationary law of the partition, under an irreducible matrix on these states."""
        is_rounded = any(move.tolerance for move in self.moves.values())
        if is_rounded or len(matrix) > _MOST_SOLVED_EXACTLY:
            weights = by_censoring(np.array(matrix, dtype=float))
            kept = self.of_partitions(dict(zip(states, (weights / weights.sum()).tolist())))
            return replace(kept, tolerance=kept.tolerance or DOUBLE_TOLERANCE)
        exact = by_solving(np.array([list(map(rational, row)) for row in matrix]))
        whole = sum(exact)
        return self.of_partitions({x: as_fraction(p / whole) for x, p in zip(states, exact)})


def _matrix(rows: Mapping[Any, Probabilities]) -> Matrix:
    """Write the law of the next state, from each state, as a square matrix."""
    return [[row.get(y, 0) for y in rows] for row in rows.values()]


def _is_report(result: object, state: object, is_own: bool) -> bool:
    """Say whether a step worked in place, and returned nothing or something other than a state.

    The state `is_own` if the user's `init` made it.
    """
    if result is None or isinstance(result, Number | np.bool_):
        return True
    if isinstance(state, dict):
        return not (isinstance(result, dict) and state.keys() <= result.keys())
    return is_own and hasattr(state, "__dict__") and type(result) is not type(state)
