"""A user's EPPF, predictive rule or law of K_n, held against a model's."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from itertools import count
from typing import Any

from ..candidates.rules import Rule
from ..combinatorics import Composition, compositions
from ..errors import InputError, LimitError
from ..models.laws import block_count_law
from ..models.model import Model, candidate_of, validity_of
from .conclusions import Difference, Passed
from .numbers import DIGITS
from .trial import MAX_N, Trial, Unreadable

__tracebackhide__ = True

_ALL_COMPOSITIONS = 8  # items
_MOST_BY_COMPOSITION = 13


def assert_eppf_matches(
    function: Callable[..., Any],
    model: Model | str,
    log: bool = False,
    *,
    max_n: int = MAX_N,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(sizes) is the probability of one set partition, or its logarithm.

    >>> from math import perm
    >>> assert_eppf_matches(lambda c: Fraction(perm(3, len(c)), 3 ** sum(c)), "coupon(3)")
    The function gives the EPPF of coupon(3), in 417 cases of up to 500 items.
    The check is exact.
    """
    trial = Trial(function, model, "the log of the EPPF" if log else "the EPPF", max_n, tolerance)
    compare = trial.log_difference if log else trial.difference

    def differences(n: int) -> Iterator[Difference | None]:
        is_rule = isinstance(candidate_of(trial.model), Rule)
        if is_rule and n > _ALL_COMPOSITIONS and not validity_of(trial.model).is_exchangeable(n):
            raise LimitError(f"It is not known to be exchangeable at n = {n}.")
        for sizes in _sizes(n):
            # Rounding may leave a residue where a block should be impossible. That is a small part
            # of the probability of the blocks before it.
            prefixes = (validity_of(trial.model).eppf(sizes[:k]) for k in range(len(sizes), -1, -1))
            p = trial.expected(next(prefixes))
            scale = p or next(filter(None, map(trial.expected, prefixes)))
            name = f"{'log p' if log else 'p'}({_written(sizes)})"
            yield compare(name, sizes, p, trial.call(sizes), scale)

    return trial.conclude(differences)


def assert_predictive_matches(
    function: Callable[..., Any],
    model: Model | str,
    *,
    empty_blocks: bool = False,
    max_n: int = MAX_N,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(sizes) gives the probability of joining each block, then of a new one.

    With `empty_blocks` the sizes may also hold a 0, which is to get the probability 0.

    >>> assert_predictive_matches(lambda c: [x / (sum(c) + 2) for x in (*c, 2)], "crp(2)").n
    500
    """
    trial = Trial(function, model, "the predictions", max_n, tolerance)

    def compare(sizes: Composition, expected: list[Fraction]) -> Iterator[Difference | None]:
        given = f"given sizes ({_written(sizes)})"
        names = [f"P(block {j}) {given}" for j in range(1, len(sizes) + 1)]
        return _compare_rows(trial, sizes, [*names, f"P(a new block) {given}"], expected, given)

    def differences(n: int) -> Iterator[Difference | None]:
        for sizes in _sizes(n):
            try:
                expected = list(map(trial.expected, validity_of(trial.model).predictive(sizes)))
            except InputError as error:
                if type(error) is not InputError:
                    raise
                continue  # the state has probability 0
            yield from compare(sizes, expected)
            for j in sorted({0, len(sizes) // 2, len(sizes)}) if empty_blocks else ():
                with_gap = [*expected[:j], Fraction(0), *expected[j:]]
                yield from compare((*sizes[:j], 0, *sizes[j:]), with_gap)

    return trial.conclude(differences, looks_ahead=True)


def assert_block_counts_match(
    function: Callable[..., Any],
    model: Model | str,
    *,
    max_n: int = MAX_N,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(n) gives P(K_n = k) for k = 1, ..., n, as a sequence or a mapping.

    >>> two = lambda n: {1: 2 / 2**n, 2: 1 - 2 / 2**n}
    >>> assert_block_counts_match(two, "coupon(2)").n
    500
    """
    trial = Trial(function, model, "the law of the number of blocks", max_n, tolerance)

    def differences(n: int) -> Iterator[Difference | None]:
        candidate = candidate_of(trial.model)
        if n > _MOST_BY_COMPOSITION and not (
            candidate.symmetric
            or candidate.structure.gibbs
            or candidate.structure.linear
            or candidate.structure.components
        ):
            raise LimitError(f"Its law is a sum over 2^{n - 1} compositions.")
        # Sums of irrational terms are far quicker as digits than exactly.
        digits = DIGITS if trial.model_numbers.tolerance else None
        law = trial.model_numbers.of_law(block_count_law(trial.model, n, digits=digits))
        ks = range(1, n + 1)
        names, expected = [f"P(K_{n} = {k})" for k in ks], [law.get(k, Fraction(0)) for k in ks]
        return _compare_rows(trial, n, names, expected, f"for k = 1 to {n}")

    return trial.conclude(differences)


def _compare_rows(
    trial: Trial, case: Any, names: list[str], expected: list[Fraction], which: str
) -> Iterator[Difference | None]:
    row = trial.call(case)
    if isinstance(row, Mapping) and isinstance(case, int):
        strays = [k for k in row if k not in range(1, case + 1) and row[k] != 0]
        row = [row.get(k, 0) for k in range(1, case + 1)] + [row[k] for k in strays]
    if isinstance(row, Unreadable):
        yield Difference(names[0], case, expected[0], row)
    elif not isinstance(row, Collection) or getattr(row, "ndim", None) == 0:
        yield Difference(f"The result {which}", case, "a sequence", reprlib.repr(row))
    elif len(row) != len(expected):
        yield Difference(f"The number of probabilities {which}", case, len(expected), len(row))
    else:
        entries = list(row)
        trial.note_rounding(entries)
        for name, p, entry in zip(names, expected, entries):
            yield trial.difference(name, case, p, entry)


def _sizes(n: int) -> list[Composition]:
    """List all compositions of a small n. Of a large one, list the extremes and some between."""
    if n <= _ALL_COMPOSITIONS:
        return list(compositions(n))
    root, half = math.isqrt(n), n // 2
    steps = next(k for k in count() if (k + 1) * (k + 2) // 2 >= n)
    starts = [(), (1,), (half,), (root,) * (root - 1), range(1, steps + 1), (1,) * (n - 1)]
    return list(dict.fromkeys((*start, n - sum(start)) for start in starts))


def _written(sizes: Composition) -> str:
    if len(sizes) > 12 and len(set(sizes[:-1])) == 1:
        return f"{sizes[0]}, ..., {sizes[0]}, {sizes[-1]}; {len(sizes)} blocks"
    return ", ".join(map(str, sizes))
