"""Seat the items in turn by any rule, and make sure of the rule at each state that is visited.

A state is the tuple of block sizes so far, and a rule gives a weight to each of its k blocks and to
a new one. There are three ways to draw from those weights, all exact. The first that applies is
used.

    by_own_weights    a block's weight depends on that block alone: log k work for each item
    by_sizes          the order of the blocks plays no part: one weight for each distinct size
    by_compositions   any rule: all k + 1 weights

A `Sampler` takes a `Source` of random integers and a number of rows, and gives that many rows of
labels. `Choice` draws an index in exact proportion to its weight.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial

from flint import fmpq

from ...arithmetic.enclosures import sign
from ...arithmetic.substitution import rational_function
from ...arithmetic.values import ZERO, Undefined, Value, parameters_of
from ...candidates.generic import N_J, J
from ...candidates.rules import FormulaRule, Rule
from ...combinatorics import Composition, grow
from ...errors import LimitError
from ...formulas.evaluation import NO_BLOCKS, Blocks, Formula
from ..chains import Labels
from .draws import WORD, Array, Choice, Source, binary_exponent, bracket, source_of
from .labels import Sampler, row_by_row
from .side_by_side import by_tabulated_weights

_REMEMBERED = 1 << 12  # states
_MOST_REMEMBERED = 200  # items. Longer rows seldom meet a state again, and their states are large
_SHORT = 12  # so few items have so few states that each is best remembered whole
_MANY_ROWS, _FEW_BLOCKS = 200, 150  # with these, side by side is at least five times as fast
_CELLS = 1 << 24  # of the heaviest seat, when a unit is chosen


class Improper(Exception):
    """There is no probability vector at a state that was reached. Its argument is that state."""


def sequential_sampler(rule: Rule, n: int, first: Labels = (0,)) -> Sampler:
    """Give a sampler that starts after the items with the labels `first`."""
    if isinstance(rule, FormulaRule) and n > _SHORT:
        old, new = rule.old_weight, rule.new_weight
        if not (rule.normalised or old.reads & {"n", "k"} or old.reads_blocks or new.reads_blocks):
            return by_own_weights(rule, n, first)
        if rule.symmetric:
            return row_by_row(n, partial(by_sizes, rule, n, first=first))

    def weights(sizes: Composition) -> Sequence[Value]:
        values, total, _ = rule.weights(sizes)
        _require_probabilities(rule, values, total)
        return values

    return by_compositions(weights, n, first, rule.state)


def _require_probabilities(rule: Rule, values: Sequence[Value], total: Value) -> None:
    """Raise `Undefined` unless these weights are numbers that give a probability vector."""
    if parameters_of(*values) or not rule.gives_probabilities(values, total):
        raise Undefined


@contextmanager
def _blaming(sizes: Sequence[int]) -> Iterator[None]:
    """Turn a weight that is undefined or not allowed into `Improper`, at the state `sizes`.

    A list of sizes is read only when that happens, so it may grow in the meantime.
    """
    try:
        yield
    except Undefined:
        raise Improper(tuple(sizes)) from None


def by_compositions(
    weights: Callable[[Composition], Sequence[Value]],
    n: int,
    first: Labels = (0,),
    state: Callable[[Composition, Labels], Composition] = lambda sizes, _: sizes,
) -> Sampler:
    """Ask for all k + 1 weights at each step, after the items with the labels `first`.

    `state` makes the first state from their sizes and labels, for a rule that reads more than the
    sizes.
    """
    start = state(tuple(Counter(first).values()), first)

    @lru_cache(_REMEMBERED if n <= _MOST_REMEMBERED else 0)
    def choice(sizes: Composition) -> Choice:
        with _blaming(sizes):
            return Choice(weights(sizes))

    def row(source: Source) -> list[int]:
        labels, sizes = list(first), start
        for _ in range(len(first), n):
            labels.append(choice(sizes).one(source))
            sizes = grow(sizes, labels[-1])
        return labels

    return row_by_row(n, row)


def by_sizes(rule: FormulaRule, n: int, source: Source, first: Labels = (0,)) -> list[int]:
    """Draw one row: choose a size, and then a uniform block of that size.

    There are at most sqrt(2n) distinct sizes. The size 0 stands for a new block.
    """
    labels, sizes = list(first), list(Counter(first).values())
    blocks = defaultdict[int, list[int]](list)
    for j, size in enumerate(sizes):
        blocks[size].append(j)
    with _blaming(sizes):
        for _ in range(len(first), n):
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


def by_own_weights(rule: FormulaRule, n: int, first: Labels = (0,)) -> Sampler:
    """Keep all the weights in a tree, where a block's weight depends on that block alone.

    A step then changes at most two of them: that of the block that grew, and that of a new block.
    An argument that a weight does not read is passed as 1, so that its cache is hit.
    """
    old, new, state = rule.old_weight, rule.new_weight, Blocks(Counter[int]())
    reads_j, reads_n = "j" in old.reads, "n" in new.reads
    quickly, start = _as_rational_function(old), Counter(first).values()

    @lru_cache(_REMEMBERED)
    def old_weight(size: int, j: int) -> Value:
        return _nonnegative(quickly(size, j) if quickly else old.at(NO_BLOCKS, size, j)[0])

    @lru_cache(_REMEMBERED)
    def new_weight(seated: int, k: int) -> Value:
        state.n, state.k = seated, k
        return _nonnegative(new.at(state)[0])

    def row(source: Source) -> list[int]:
        labels, sizes, seats, j = list(first), list(start), _Seats(), len(start) - 1
        with _blaming(sizes):
            for i in range(j if n > len(first) else 0):
                seats.weigh(i, old_weight(sizes[i], i + 1 if reads_j else 1))
            for seated in range(len(first), n):
                seats.weigh(j, old_weight(sizes[j], j + 1 if reads_j else 1))
                if reads_n or len(seats.weights) == len(sizes):
                    seats.weigh(len(sizes), new_weight(seated if reads_n else 1, len(sizes)))
                labels.append(j := seats.draw(source))
                if j == len(sizes):
                    sizes.append(0)
                sizes[j] += 1
        return labels

    def rows(source: Source, size: int) -> Array:
        """Many rows go side by side, if a trial shows few blocks and the weights suit a table."""
        table = None
        if size >= _MANY_ROWS and not (reads_j or reads_n):
            with suppress(Undefined, LimitError, Improper):
                if max(row(source_of(0))) < _FEW_BLOCKS:
                    olds = (old_weight(m, 1) for m in range(1, n + 1))
                    table = Choice([ZERO, *olds, *(new_weight(1, k) for k in range(1, n + 1))])
        # No block may weigh 0, a row's cells must fit in a word, and few may be filled in part.
        if (
            table
            and min(table.cells[1 : n + 1])[0]
            and all((high - low) * _CELLS <= low < WORD // n for low, high in table.cells)
        ):
            return by_tabulated_weights(table, n, first, source, size)
        return row_by_row(n, row)(source, size)

    return rows


def _as_rational_function(weight: Formula) -> Callable[[int, int], Value] | None:
    """Give a block's weight as a rational function of n_j and j, if it is one at every block.

    That halves the time of a long row, in which a growing block has a new size at every step.
    """
    with suppress(Undefined, LimitError):
        value, defined_if = weight.at(NO_BLOCKS, N_J, J)
        return rational_function(value, "n_j", "j") if defined_if is True else None
    return None


def _nonnegative(weight: Value) -> Value:
    if sign(weight) < 0:
        raise Undefined
    return weight


class _Seats:
    """A `Choice` whose weights change one at a time.

    As there, each weight times `scale` is rounded up to a whole number of cells, and a draw of a
    cell that the weight fills only in part is kept with that share as its probability. `cells` has
    each weight's bounds, below and above. The upper ones are summed in a binary tree, so a change
    or a draw takes log k steps.
    """

    def __init__(self) -> None:
        self.weights: list[Value] = []
        self.cells: list[tuple[int, int]] = []
        self.scale = fmpq(_CELLS)
        self.sums = [0, 0]  # node i has the children 2i and 2i + 1; the second half are leaves

    def weigh(self, j: int, weight: Value) -> None:
        """Set the weight of seat j, which may be the next new one."""
        if j == len(self.weights):
            self.weights.append(weight)
            self.cells.append((0, 0))
            if j == len(self.sums) // 2:
                self._sum_cells(2 * j)
        cells = bracket(weight * self.scale)
        node, change = len(self.sums) // 2 + j, cells[1] - self.cells[j][1]
        self.weights[j], self.cells[j] = weight, cells
        while node:
            self.sums[node] += change
            node >>= 1

    def _sum_cells(self, leaves: int) -> None:
        """Build the tree afresh, with room for so many seats."""
        self.sums = [0] * (2 * leaves)
        for node, (_, high) in enumerate(self.cells, leaves):
            self.sums[node] = high
        for node in range(leaves - 1, 0, -1):
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1]

    def _refine(self) -> None:
        """Choose the scale at which the heaviest seat has about `_CELLS` cells."""
        exponents = [binary_exponent(w) for w in self.weights if w != 0]
        if not exponents:
            raise Undefined
        self.scale = _CELLS / fmpq(2) ** max(exponents)
        self.cells = [bracket(w * self.scale) for w in self.weights]
        self._sum_cells(len(self.sums) // 2)

    def draw(self, source: Source) -> int:
        """Draw a seat in proportion to its weight."""
        # With few cells, many draws would land on an excess. With many, a draw takes several words.
        if not 8 * len(self.weights) <= self.sums[1] <= WORD:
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
