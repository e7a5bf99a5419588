"""A user's kernel as a Markov chain, run for real or replayed from each state that it is given.

A state is the labels as the kernel left them, with their gaps and their order, and whatever else
the kernel keeps. If all states of a partition move alike, the partitions form a Markov chain too.
"""

from __future__ import annotations

import io
import pickle
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq_mat

from ..arithmetic.lifts import exactly
from ..arithmetic.values import ONE, rational
from ..combinatorics import SetPartition
from ..errors import InputError, described
from ..formulas.computed import DOUBLE_TOLERANCE
from ..laws.chains import Chain
from .conclusions import CRASHES, CannotFollow, NeverMoves, located
from .containers import Container
from .replay.branches import Explorer, Replayed
from .replay.calling import call_user, takes_generator
from .replay.program import Program
from .replay.timing import affordable
from .results import as_partition

__tracebackhide__ = True

_MOST_SOLVED_EXACTLY = 260  # states, as 4 items with 4 labels have
_PLAIN_LABELS = frozenset({int, float, str, *np.sctypeDict.values()})


class KernelState(NamedTuple):
    """Labels, and the pickle of the kernel's own state if that was not just made from them."""

    labels: tuple[Any, ...]
    pickled: bytes | None = None

    @property
    def partition(self) -> SetPartition:
        return _partition(self.labels)

    def __str__(self) -> str:
        return str([x.item() if isinstance(x, np.generic) else x for x in self.labels])


@lru_cache(maxsize=1 << 12)
def _partition(labels: tuple[Any, ...]) -> SetPartition:
    return as_partition(list(labels), len(labels))


@dataclass(frozen=True)
class KernelOptions:
    """The arguments of `assert_invariant` that say how the kernel's state is made, read and run."""

    init: Callable[[Any], Any] | None
    labels_of: Callable[[Any], Any] | None
    first_label: int
    relabel: bool
    exact: bool
    runs: int
    burn_in: int

    @property
    def keeps_state(self) -> bool:
        return bool(self.init or self.labels_of) and not self.relabel


class _Pickles:
    """Copies a state as bytes, which can be compared.

    Classes and functions are not copied, and the generator is replaced by the one now in use.
    """

    def __init__(self, program: Program) -> None:
        shared: dict[int, Any] = {}

        def reference(pickler: Any, x: Any) -> int | None:
            if isinstance(x, (type, FunctionType, ModuleType)):
                return id(shared.setdefault(id(x), x))
            return 0 if x is program.rng else None

        def referent(unpickler: Any, key: int) -> Any:
            return shared.get(key, program.rng)

        self._pickler = type("Pickler", (pickle.Pickler,), {"persistent_id": reference})
        self._unpickler = type("Unpickler", (pickle.Unpickler,), {"persistent_load": referent})

    def dumps(self, value: Any) -> bytes:
        with _copying():
            self._pickler(file := io.BytesIO()).dump(value)
        return file.getvalue()

    def loads(self, pickled: bytes) -> Any:
        with _copying():
            return self._unpickler(io.BytesIO(pickled)).load()


@contextmanager
def _copying() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise CannotFollow(f"Its state cannot be copied ({described(error)}).") from None


class KernelChain:
    """`moves` holds the law of the next state, from each one that has been replayed.

    `seen_moves` has the pairs of partitions of which one is known to lead to the other.
    """

    def __init__(
        self,
        program: Program,
        partitions: Iterable[SetPartition],
        container: Container,
        options: KernelOptions,
    ) -> None:
        self.program, self.options, self.container = program, options, container
        self.starts = {partition: self._start(partition) for partition in partitions}
        self.moves: dict[KernelState, Replayed] = {}
        self.seen_moves: set[tuple[SetPartition, SetPartition]] = set()
        self._latest = next(iter(self.starts.values()))
        self._n = len(self._latest.labels)
        self._init_draws = takes_generator(options.init)
        self._pickles = _Pickles(program)

    def _start(self, partition: SetPartition) -> KernelState:
        return KernelState(tuple(x + self.options.first_label for x in partition.labels))

    def _make(self, call: Any, state: KernelState) -> Any:
        if state.pickled is not None:
            return self._pickles.loads(state.pickled)
        labels = self.container(state.labels)
        if self._init_draws:
            return call(labels, init=True)
        return call_user(self.options.init, labels) if self.options.init else labels

    def _step(self, call: Any, value: Any, relabel: bool) -> tuple[Any, KernelState]:
        """Give the kernel's next state, as it holds it and as labels."""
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
        return result, state

    def _read(self, value: Any, relabel: bool) -> KernelState:
        labels = call_user(self.options.labels_of, value) if self.options.labels_of else value
        labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
        is_flat = isinstance(labels, list | tuple) and _PLAIN_LABELS.issuperset(map(type, labels))
        if is_flat and len(labels) == self._n and not relabel:
            return KernelState(tuple(labels))
        return self._start(as_partition(labels, self._n))

    @contextmanager
    def _located(self) -> Iterator[None]:
        def place() -> str:
            where = f"From the labels {self._latest}"
            if self._latest in self.starts.values():
                return where
            hint = " (if your loop renumbers them, pass relabel=True)"
            return f"{where}, which its own steps led to{hint * (not self.options.keeps_state)}"

        try:
            with located(place):
                yield
        except (*CRASHES, CannotFollow) as error:  # the replay calls every program a sampler
            error.args = (str(error).replace("The sampler", "The kernel", 1),)
            raise

    def require_a_move(self) -> None:
        if len(self.starts) > 1 and all(x == y for x, y in self.seen_moves):
            idle = NeverMoves(
                f"At n = {self._n} the kernel never moves, so it would keep any law. If it changes "
                "a copy of its argument, it must return the copy."
            )
            idle.n = self._n
            raise idle

    def paths(
        self,
        starts: Iterable[KernelState],
        steps: int,
        *stream: int,
        copies: bool = False,
        seconds: float | None = None,
    ) -> Generator[list[KernelState], None, None]:
        """Run a real chain from each start. With `copies`, its states can be replayed from.

        A chain that has had its `seconds` stops early, but not before a tenth of its steps.
        """
        keeps_state, relabel = self.options.keeps_state, self.options.relabel
        with self._located(), self.program.real(*stream) as call:
            for start in starts:
                self._latest = start
                path, value = [start], self._make(call, start)
                if self.options.init and (made := self._read(value, True)) != start:
                    raise InputError(f"init({start}) must keep its partition, and has {made}.")
                for _ in affordable(steps, steps // 10, seconds) if seconds else range(steps):
                    self._latest = path[-1]
                    if len(path) > 1 and not keeps_state:
                        value = self._make(call, path[-1])
                    value, state = self._step(call, value, relabel)
                    if copies and keeps_state:
                        state = state._replace(pickled=self._pickles.dumps(value))
                    path.append(state)
                yield path

    def follow(
        self,
        waiting: list[KernelState],
        relabel: bool,
        budget: tuple[int, int] | None = None,
        keeps_small: bool = False,
    ) -> bool:
        """Replay from these states, and say whether all were reached.

        With a `budget` of states and of branches, go on to the states that they lead to.
        """

        def step(start: KernelState, call: Any) -> KernelState:
            value, state = self._step(call, self._make(call, start), relabel)
            return state._replace(pickled=self._pickles.dumps(value)) if keeps_state else state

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

        keeps_state = self.options.keeps_state
        with self._located():
            self.moves, reached = self.program.replay(explore, keeps_small)
        self.seen_moves.update(
            (x.partition, y.partition) for x, move in self.moves.items() for y in move.law
        )
        return reached

    def pushed(self, law: dict[KernelState, Any]) -> dict[KernelState, Any]:
        """Give the law of the state one step after it has this law."""
        moves: dict[KernelState, Any] = {x: (self.moves[x].law.items(), ONE) for x in law}
        return Chain.push(law, moves.__getitem__, exactly)[0]

    def of_partitions(self, law: Mapping[KernelState, Any]) -> Replayed:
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

    def lumped(self) -> dict[KernelState, dict[KernelState, Fraction]]:
        """Give the moves between the starts, each of which stands for its partition."""
        laws = {x: self.of_partitions(self.moves[x].law).law for x in self.starts.values()}
        return {x: {self.starts[y]: p for y, p in law.items()} for x, law in laws.items()}

    def long_run_laws(self) -> Iterator[Replayed]:
        """Give the stationary law of the partition, in each closed class of states."""
        import networkx as nx

        graph = nx.DiGraph((start, end) for start, law in self.moves.items() for end in law.law)
        layers = nx.bfs_layers(graph, list(self.starts.values()))
        for component in nx.attracting_components(graph.subgraph(set().union(*layers))):
            states = [state for state in graph if state in component]
            rows = [self.moves[x].law if x in self.moves else {x: 1} for x in states]
            yield self.kept_law(dict(zip(states, rows)))

    def kept_law(self, rows: Mapping[KernelState, Mapping[KernelState, Any]]) -> Replayed:
        """Give the stationary law of the partition, under these irreducible moves."""
        matrix, size = [[row.get(y, 0) for y in rows] for row in rows.values()], len(rows)
        if size > _MOST_SOLVED_EXACTLY or any(move.tolerance for move in self.moves.values()):
            kept = self.of_partitions(dict(zip(rows, stationary(matrix))))
            return replace(kept, tolerance=kept.tolerance or DOUBLE_TOLERANCE)
        # π(P - I + J) = (1, ..., 1), where every entry of J is 1.
        system = [
            [rational(p + (i != j)) for j, p in enumerate(row)] for i, row in enumerate(matrix)
        ]
        solution = fmpq_mat(system).transpose().solve(fmpq_mat([[1]] * size)).entries()
        return self.of_partitions({x: Fraction(int(p.p), int(p.q)) for x, p in zip(rows, solution)})


def _is_report(result: Any, state: Any, is_own: bool) -> bool:
    """Say whether a step worked in place, and returned nothing or something other than a state."""
    if result is None or isinstance(result, Number | np.bool_):
        return True
    if isinstance(state, dict):
        return not (isinstance(result, dict) and state.keys() <= result.keys())
    return is_own and hasattr(state, "__dict__") and type(result) is not type(state)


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


def joins_all(moves: Iterable[tuple[SetPartition, SetPartition]], support: Iterable[Any]) -> bool:
    """Say whether these moves lead from every partition of the support to every other."""
    import networkx as nx

    graph = nx.DiGraph(moves)
    graph.add_nodes_from(support)
    return bool(nx.is_strongly_connected(graph.subgraph(support)))
