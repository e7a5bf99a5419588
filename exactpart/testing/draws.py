"""Draws that were made elsewhere: a matrix with a row of labels for each draw.

A few items have few set partitions, and each is tested. For more items the test is of the number of
blocks, and of the partitions of subsets of four that cover the items. If the model is
exchangeable, every such subset has the model's own law of four items, whatever n is.

The counts go to a `FrequencyTest`, which compares them with their probabilities at a stated rate of
false alarms. The draws of a Markov chain are correlated, so they count as fewer independent ones:
their number divided by the chain's autocorrelation time, which batch means estimate.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..candidates.rules import Rule
from ..combinatorics import SetPartition, set_partitions
from ..delimited.choices import Choice
from ..display.sentences import counted
from ..errors import UndecidedError, whole_number
from ..laws.law import Law
from ..models.model import candidate_of, validity_of
from ..questions.laws import block_count_law
from .conclusions import Mismatch, Passed
from .frequencies import FrequencyTest, pooled
from .matrices import DrawsLike, Matrix, read_draws
from .targets import MOST_ITEMS, FractionReader, Likelihood, Prior, Target

__tracebackhide__ = True

# What is counted: a set partition of few items; or else a number of blocks, or the name of a way
# to partition one of the subsets.
Event: TypeAlias = SetPartition | int | str
Counts: TypeAlias = NDArray[np.number]  # of one event, in each batch of the draws

_FEW_ITEMS = 6  # which have 203 set partitions
_SUBSET = 4  # items, whose 15 set partitions are each seen often
_SUBSETS = 256  # at most
_CHUNK = 1 << 17  # labels, which fit in the processor's cache
_MOST_BATCHES, _LEAST_BATCHES = 1024, 32


def assert_draws_fit(
    draws: DrawsLike,
    model: Prior,
    chain: bool = False,
    likelihood: Likelihood | None = None,
    *,
    log_likelihood: Likelihood | None = None,
    columns: Choice | None = None,
    chain_column: str | int | None = None,
    burn_in: int = 0,
) -> Passed:
    """Assert that the rows of an array, a DataFrame or a CSV file are draws of the model.

    With a likelihood they are to be draws of the posterior. They must be independent, unless
    `chain` says that they are the successive states of a Markov chain. `columns` picks the labels
    from among other columns. Several chains come as a list of files, or with a `chain_column`, and
    the first `burn_in` draws of each are left out. Any of these three implies `chain`.

    >>> assert_draws_fit(np.random.default_rng(0).integers(3, size=(5000, 4)), "coupon(3)").runs
    5000
    """
    target = Target.of(model, likelihood, log_likelihood)
    labels, chains, notes = read_draws(
        draws, columns, chain_column, whole_number("burn_in", burn_in, 0)
    )
    chain = chain or chains > 1 or chain_column is not None or burn_in > 0
    runs, n = labels.shape
    target.require_items(n)
    law, subsets = _expected(target, n)
    if n > _FEW_ITEMS:
        tested = "the number of blocks"
        if subsets:
            tested += f" and the partitions of {counted(len(subsets), 'set')} of {_SUBSET} items"
        notes.append(f"The test is of {tested}.")
    batches = _counts(labels, subsets, min(runs, _MOST_BATCHES) if chain else 1)
    worth = runs / _autocorrelation_time(batches, runs, n) if chain else runs
    if chain:
        assumed = "one chain" if chains == 1 else f"{chains:,} chains, each"
        notes.append(
            f"The draws are taken to be worth {worth:,.0f} independent ones, by batch means. The "
            f"rates are approximate, and assume {assumed} past its burn-in and mixing well within "
            "its length."
        )
    counts = Counter({outcome: int(count.sum()) for outcome, count in batches.items()})
    claim = f"The draws fit {target}, for {n} items."
    try:
        test = FrequencyTest(law, n, runs, worth=worth)
        return test.conclude(counts, claim, claim.replace("fit", "do not fit", 1), None, *notes)
    except Mismatch as failure:
        hints = {
            "If they are a Markov chain's, pass chain=True (--chain).": not chain,
            "If each draw is a column, and not a row, transpose them.": n > runs,
        }
        failure.args = ("\n".join([str(failure), *filter(hints.get, hints)]),)
        raise


def _expected(
    target: Target, n: int
) -> tuple[dict[Event, Fraction | float], list[tuple[int, ...]]]:
    """Choose the subsets of the items, and give the probability of each event of `_counts`."""
    if n <= _FEW_ITEMS:
        return dict(target.law(n, FractionReader()).items()), [tuple(range(n))]
    # The runs of neighbours overlap, so that every item is seen with the one before it.
    starts = np.linspace(0, n - _SUBSET, min((n + 1) // 3, _SUBSETS)).round().astype(int)
    gap = (n - 1) // (_SUBSET - 1)
    subsets = [tuple(range(start, start + _SUBSET)) for start in starts]
    subsets += [(0, gap, 2 * gap, n - 1), (1, gap + 1, n - 2, n - 1)]
    subsets = list(dict.fromkeys(subsets))
    model = None if target.likelihood or isinstance(target.model, Law) else target.model
    exchangeable = model is not None and validity_of(model).is_exchangeable(n)
    if model is None or (n <= MOST_ITEMS and not exchangeable):
        law = target.law(n, FractionReader())
        labels, weights = np.array([x.labels for x in law]), np.array([*map(float, law.values())])
        return {x: float(p[0]) for x, p in _counts(labels, subsets, 1, weights).items()}, subsets
    if not exchangeable:  # a rule seats its first items in the same way whatever n is
        subsets = subsets[:1] if isinstance(candidate_of(model), Rule) else []
    events = {k: float(p) for k, p in block_count_law(model, n, digits=15).items()}
    small = target.law(_SUBSET, FractionReader()) if subsets else {}
    return events | {_on(items, x): p for items in subsets for x, p in small.items()}, subsets


def _on(items: Sequence[int], partition: SetPartition) -> str:
    """Name the event that some items, counted from 0, are partitioned in this way.

    >>> _on((0, 4, 8), SetPartition([[1, 3], [2]]))
    '{{1, 9}, {5}}'
    """
    blocks = (", ".join(str(items[i - 1] + 1) for i in block) for block in partition.blocks)
    return "{{" + "}, {".join(blocks) + "}}"


def _counts(
    labels: Matrix, subsets: list[tuple[int, ...]], batches: int, weights: Counts | None = None
) -> dict[Event, Counts]:
    """Count each outcome that occurs, in each of so many consecutive batches of the rows."""
    (runs, n), size = labels.shape, len(subsets[0]) if subsets else 1
    partitions = list(set_partitions(size))
    index = np.zeros(2 ** (size * (size - 1) // 2), np.uint8)
    index[_ties(np.array([x.labels for x in partitions]).T)] = range(len(partitions))
    outcomes: list[Sequence[Event]] = [partitions]
    if n > _FEW_ITEMS:
        outcomes = [*([_on(items, x) for x in partitions] for items in subsets), range(1, n + 1)]
    values = np.empty((len(outcomes), runs), np.min_scalar_type(max(n, 255)))
    items = np.array(subsets, int).reshape(-1, size).T
    for start in range(0, runs, step := _CHUNK // n + 1):
        rows, out = labels[start : start + step], values[:, start : start + step]
        out[: len(subsets)] = index.take(_ties(rows.T[items]))
        if n > _FEW_ITEMS:
            columns = np.sort(rows, axis=1).T
            out[-1] = np.einsum("ij->j", columns[1:] != columns[:-1], dtype=out.dtype)  # K - 1
    batch, counts = np.arange(runs) * batches // runs, dict[Event, Counts]()
    for names, row in zip(outcomes, values):
        cells = batch * len(names) + row if batches > 1 else row
        table = np.bincount(cells, weights, batches * len(names))
        counts |= {x: c for x, c in zip(names, table.reshape(batches, -1).T) if c.any()}
    return counts


def _ties(columns: Matrix) -> NDArray[np.uint16]:
    """Give for each draw a number, whose bits say which pairs of these items share a label."""
    bits = np.zeros(columns.shape[1:], np.uint16)
    for a, b in combinations(columns, 2):
        bits += bits + (a == b)
    return bits


def _autocorrelation_time(batches: Mapping[Event, Counts], runs: int, n: int) -> float:
    """Estimate how many steps of the chain are worth one independent draw, for the slowest event.

    The frequency in a long batch of m steps has the variance τ p (1 - p)/m. Batches are merged
    until they are long beside τ, and the fewer are left, the more the estimate is raised.
    """
    table = np.array([x for x in pooled(batches, n).values() if 0 < np.sum(x) < runs])
    if not len(table):
        return 1.0
    sizes, p = np.bincount(np.arange(runs) * table.shape[1] // runs), table.sum(axis=1) / runs
    while (count := len(sizes)) >= _LEAST_BATCHES:
        squares = ((table - np.outer(p, sizes)) ** 2 / sizes).sum(axis=1)
        time = max(float((squares / (count - 1) / (p * (1 - p))).max()), 1)
        if runs / count >= (3 if count < 2 * _LEAST_BATCHES else 10) * time:
            return time * (1 + 20 / count)
        table, sizes = (np.add.reduceat(x, range(0, count, 2), axis=-1) for x in (table, sizes))
    raise UndecidedError(
        f"The chain's {runs:,} steps are too few beside its autocorrelation, so nothing can be "
        "said. Run it for longer, and leave out its burn-in."
    )
