"""Seat the items in turn by any rule, and make sure of the rule at each state that is visited."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial

from flint import fmpq

from ...arithmetic.enclosures import sign, within
from ...arithmetic.values import ONE, Undefined, Value, parameters_of
from ...candidates.rules import FormulaRule, Rule
from ...combinatorics import Composition, grow
from ...formulas.evaluation import NO_BLOCKS, Blocks
from .draws import Array, Choice, Source, binary_exponent, bracket
from .labels import Sampler, row_by_row

_REMEMBERED = 1 << 12  # states
_SHORT = 12  # so few items have so few states that each is best remembered whole
_CELLS = 1 << 40  # of the heaviest seat, when a unit is chosen


class Improper(Exception):
    """There is no probability vector at the state `sizes`, which was reached."""

    def __init__(self, sizes: Composition) -> None:
        self.sizes = sizes


def sequential_sampler(rule: Rule, n: int) -> Sampler:
    if isinstance(rule, FormulaRule) and n > _SHORT:
        old, new = rule.old_weight, rule.new_weight
        if not (rule.normalised or old.reads & {"n", "k"} or old.reads_blocks or new.reads_blocks):
            return lambda source, size: row_by_row(size, n, lambda: by_own_weights(rule, n, source))
        if rule.symmetric:
            return lambda source, size: row_by_row(size, n, lambda: by_sizes(rule, n, source))

    def weights(sizes: Composition) -> Sequence[Value]:
        values, total, _ = rule.weights(sizes)
        _require_probabilities(rule, values, total)
        return values

    return partial(by_compositions, weights, n)


def _require_probabilities(rule: Rule, values: Sequence[Value], total: Value) -> None:
    if parameters_of(*values) or min(map(sign, values)) < 0 or sign(total) == 0:
        raise Undefined
    if rule.normalised and not within(total, ONE, rule.tolerance):
        raise Undefined


@contextmanager
def _blaming(sizes: Sequence[int]) -> Iterator[None]:
    try:
        yield
    except Undefined:
        raise Improper(tuple(sizes)) from None


def by_compositions(
    weights: Callable[[Composition], Sequence[Value]], n: int, source: Source, size: int
) -> Array:
    """Ask for all k + 1 weights at each step."""

    @lru_cache(_REMEMBERED if size > 1 else 0)
    def choice(sizes: Composition) -> Choice:
        with _blaming(sizes):
            return Choice(weights(sizes))

    def row() -> list[int]:
        labels = [0]
        sizes: Composition = (1,)
        for _ in range(1, n):
            labels.append(choice(sizes).one(source))
            sizes = grow(sizes, labels[-1])
        return labels

    return row_by_row(size, n, row)


def by_sizes(rule: FormulaRule, n: int, source: Source) -> list[int]:
    """Choose a size, and then a block of that size. There are at most sqrt(2n) sizes."""
    labels, sizes = [0], [1]
    blocks = defaultdict[int, list[int]](list, {1: [0]})
    with _blaming(sizes):
        for _ in range(1, n):
            counts = {size: len(alike) for size, alike in blocks.items()}
            by_size, total, _ = rule.weights_by_size(counts)
            weights = [w * counts.get(size, 1) for size, w in by_size.items()]
            _require_probabilities(rule, weights, total)
            if size := list(by_size)[Choice(weights).one(source)]:
                alike = blocks[size]
                i = source.below(len(alike))
                alike[i], alike[-1] = alike[-1], alike[i]
                j = alike.pop()
                if not alike:
                    del blocks[size]
                sizes[j] += 1
            else:
                j = len(sizes)
                sizes.append(1)
            blocks[size + 1].append(j)
            labels.append(j)
    return labels


def by_own_weights(rule: FormulaRule, n: int, source: Source) -> list[int]:
    """Where a block's weight depends on that block alone, a step changes only two weights."""
    labels, sizes, seats = [0], [1], _Seats()
    state = Blocks(Counter[int]())
    with _blaming(sizes):
        for state.n in range(1, n):
            j, state.k = labels[-1], len(sizes)
            seats.weigh(j, rule.old_weight.at(NO_BLOCKS, sizes[j], j + 1)[0])
            seats.weigh(len(sizes), rule.new_weight.at(state)[0])
            labels.append(j := seats.draw(source))
            if j == len(sizes):
                sizes.append(0)
            sizes[j] += 1
    return labels


class _Seats:
    """A `Choice` whose weights change one at a time: its cells are summed in a binary tree."""

    def __init__(self) -> None:
        self.weights: list[Value] = []
        self.cells: list[tuple[int, int]] = []
        self.scale = fmpq(_CELLS)
        self.sums = [0, 0]  # node i has the children 2i and 2i + 1; the second half are leaves

    def weigh(self, j: int, weight: Value) -> None:
        if j == len(self.weights):
            self.weights.append(None)
            self.cells.append((0, 0))
            if j == len(self.sums) // 2:
                self._sum_cells(2 * j)
        if weight is self.weights[j]:
            return
        if sign(weight) < 0:
            raise Undefined
        cells = bracket(weight * self.scale)
        node, change = len(self.sums) // 2 + j, cells[1] - self.cells[j][1]
        self.weights[j], self.cells[j] = weight, cells
        while node:
            self.sums[node] += change
            node >>= 1

    def _sum_cells(self, leaves: int) -> None:
        self.sums = (
            [0] * leaves + [high for _, high in self.cells] + [0] * (leaves - len(self.cells))
        )
        for node in range(leaves - 1, 0, -1):
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1]

    def _refine(self) -> None:
        exponents = [binary_exponent(w) for w in self.weights if w != 0]
        if not exponents:
            raise Undefined
        self.scale = _CELLS / fmpq(2) ** max(exponents)
        self.cells = [bracket(w * self.scale) for w in self.weights]
        self._sum_cells(len(self.sums) // 2)

    def draw(self, source: Source) -> int:
        if self.sums[1] < 8 * len(self.weights):  # too many draws would land on an excess
            self._refine()
        sums, leaves = self.sums, len(self.sums) // 2
        while True:
            x, node = source.below(sums[1]), 1
            while node < leaves:
                node *= 2
                if x >= sums[node]:
                    x -= sums[node]
                    node += 1
            j = node - leaves
            if x < self.cells[j][0] or source.coin(self.weights[j] * self.scale - x):
                return j
