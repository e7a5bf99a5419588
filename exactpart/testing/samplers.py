"""The law of a user's sampler, and whether it is a model's.

The sampler is first run with a real generator. Then it is replayed: run down every branch of its
random choices, which gives its law as fractions, a `Replayed`. That law counts only if the real
frequencies fit it. From the first number of items at which the replay fails, frequencies are tested
instead.

An outcome is a set partition, or a shape if the sampler returns block sizes. A `Program` is the
sampler with one class of generator, and a `Target` is the law that it ought to have.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Literal

from ..errors import InputError, read_tolerance, whole_number
from ..laws.law import Law
from ..laws.tables import Caption
from .comparison import SINGLE_PER_ITEM, ToleranceCheck
from .conclusions import (
    FAILED_RUNS,
    CannotFollow,
    Mismatch,
    NeverReturns,
    NotAPartition,
    Passed,
    SamplerFailed,
    is_about_types,
    located,
)
from .draws import assert_draws_fit
from .frequencies import FrequencyTest, confirm
from .libraries import ambiguity, weakest, with_each_library
from .replay.branches import MAX_BRANCHES, STRIDE, Experiment, Replayed
from .replay.calling import Function
from .replay.program import CONFIRMING_RUNS, Program
from .replay.timing import affordable
from .results import as_partition, as_shape, sizes_in
from .targets import FractionReader, Prior, Probabilities, Target

__tracebackhide__ = True

Returns = Literal["labels", "blocks", "sizes"] | None

Counts = Counter[object]  # of the outcomes of real runs

_LEAST_RUNS = 100
_LEAST_TABLE = 1000  # rows


def exact_law(
    sampler: Function,
    n: int,
    *,
    returns: Returns = None,
    max_branches: int = MAX_BRANCHES,
) -> Law:
    """Give the law of the set partition, or shape, that sampler(n, rng) or sampler(n) returns.

    The sampler is run down every branch of its random choices. If that cannot be done,
    CannotFollow names the cause. If it rounds, the law holds floats and has a `tolerance`.

    >>> dict(exact_law(lambda n, rng: [rng.randrange(3) for _ in range(n)], 2))
    {{{1, 2}}: Fraction(1, 3), {{1}, {2}}: Fraction(2, 3)}
    """
    n = whole_number("n", n)

    def replay(program: Program) -> tuple[Replayed, bool]:
        subject = _Sampler(program, [n], returns)
        return subject.replay(n, stride=STRIDE), subject.returns == "sizes"

    ((found, of_sizes), *others), notes = with_each_library([sampler], replay, 0, max_branches)
    if any(ToleranceCheck(n, "", found.tolerance or 0).failure(x, found.law) for x, _ in others):
        raise ambiguity("It has one law with `random` and another with NumPy")
    if of_sizes:
        caption = Caption("shapes", f"Shapes from the sampler, n = {n}", notes, n)
        return found.as_law(sorted(found.law, reverse=True), caption)
    caption = Caption("partitions", f"Set partitions from the sampler, n = {n}", notes, n)
    return found.as_law(sorted(found.law, key=lambda x: x.labels), caption)


def assert_samples_from(
    sampler: Function,
    model: Prior,
    n: int | None = None,
    *,
    returns: Returns = None,
    min_n: int = 1,
    tolerance: float | None = None,
    exact: bool = False,
    runs: int = 50_000,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that the sampler has the model's law of set partitions, for `min_n` to n items.

    By default n is 5. A `Law` in place of the model is the target at its own n alone. A sampler
    that returns block sizes must have the law of shapes. Where it cannot be followed, `runs`
    seeded runs are put to a statistical test, unless `exact=True` asks for CannotFollow. A matrix
    of draws goes to `assert_draws_fit`.

    >>> assert_samples_from(lambda n, rng: [rng.randrange(3) for _ in range(n)], "coupon(3)")
    The sampler has the law of coupon(3), for up to 5 items.
    The check is exact.
    """
    if not callable(sampler) and isinstance(sampler, Sized) and returns in (None, "labels"):
        if exact:
            raise CannotFollow("Draws that were made elsewhere can be tested only statistically.")
        return assert_draws_fit(sampler, model)
    target, min_n = Target.of(model), whole_number("min_n", min_n)
    n = whole_number("n", target.items(n, default=5), least=min_n)
    ns = range(n if target.n else min_n, n + 1)
    runs, tolerance = whole_number("runs", runs, least=_LEAST_RUNS), read_tolerance(tolerance)
    numbers = FractionReader()
    # Largest first, so that an n past the limit is refused at once.
    partitions = {m: target.law(m, numbers) for m in reversed(ns)}
    items = f"for {n} items" if target.n else f"for {'up' if min_n == 1 else min_n} to {n} items"

    def judge(program: Program) -> Passed:
        subject = _Sampler(program, ns, returns)
        of_sizes = subject.returns == "sizes"
        laws = {m: target.shapes(m, numbers) for m in ns} if of_sizes else partitions
        name = f"shapes under {target}" if of_sizes else target
        headlines = {m: f"At n = {m} the sampler does not have the law of {name}." for m in ns}
        passes = []
        for m in ns:
            check = ToleranceCheck(
                m, headlines[m], numbers.tolerance or 0, tolerance, m * SINGLE_PER_ITEM
            )
            try:
                if failure := check.failure(found := subject.replay(m), laws[m]):
                    if _is_table(found) and _is_table(table := subject.replay(n)):
                        if exact:
                            raise CannotFollow("It only picks one row of a table of draws.")
                        return _test_table(table, laws[n], n, f"the law of {name}")
                    subject.sample(m, share=1)  # a failure too must be borne out by real runs
                    subject.confirm(found, m)
                    raise failure
            except CannotFollow as error:
                if exact or isinstance(error, NeverReturns):
                    raise
                cause = f"At n = {m} the sampler could not be replayed. {error}"
                break
            passes.append(check.passed(f"The sampler has the law of {name}, {items}."))
        else:
            return replace(weakest(passes), n=n)

        left = range(m, n + 1)

        def test(m: int, runs: int) -> Passed:
            counts = subject.frequencies(m, runs)
            claim = f"The sampler's frequencies fit {name}, {items}."
            frequencies = FrequencyTest(laws[m], m, counts.total(), len(left))
            return frequencies.conclude(counts, claim, headlines[m], program.seed, cause)

        # Spend the runs on the most items, and a tenth as many on each smaller number.
        for m in left:
            try:
                passed = test(m, runs if m == n else runs // 10)
            except Mismatch:
                for fewer in range(left[0], m):  # a closer look changes only which case is shown
                    test(fewer, runs)
                raise
        return passed

    return weakest(*with_each_library([sampler], judge, seed, max_branches))


class _Sampler:
    """A sampler, with what it returned in real runs for each number of items."""

    def __init__(self, program: Program, ns: Sequence[int], returns: Returns) -> None:
        if returns not in (None, "labels", "blocks", "sizes"):
            raise InputError(f'returns={returns!r} must be "labels", "blocks" or "sizes".')
        self.program, self.ns = program, ns
        self.returns = returns or ("sizes" if self._returns_sizes(ns[-1]) else None)
        self._samples: dict[int, Counts] = {}
        self._crashes: dict[int, Exception] = {}
        for n in ns:
            self.sample(n, share=1 if n == ns[-1] else 0.1)

    def sample(self, n: int, share: float) -> None:
        """Make this share of the real runs that confirm a replay. A crash is kept for later."""
        runs = affordable(int(share * CONFIRMING_RUNS), int(share * _LEAST_RUNS), share)
        self._samples[n] = Counter()
        try:
            self._run(n, runs, self._samples[n], 1)
        except FAILED_RUNS as crash:
            if is_about_types(crash):
                raise
            self._crashes[n] = crash

    def _returns_sizes(self, n: int) -> bool:
        """Say whether every result is block sizes, and refuse if every one is also labels."""
        may_be_labels = True
        with suppress(SamplerFailed), located(lambda: f"At n = {n}"), self.program.real(2) as call:
            for run in affordable(CONFIRMING_RUNS, _LEAST_RUNS, 1):
                if sizes_in(result := call(n), n) is None:
                    return False
                try:
                    as_partition(result, n)
                except NotAPartition:
                    may_be_labels = False
                if run >= _LEAST_RUNS and not may_be_labels:
                    break
            if may_be_labels and n > 1:
                raise InputError(
                    f"Every result for {n} items, such as {result}, can be read both as labels and "
                    'as block sizes. Pass returns="labels" or returns="sizes".'
                )
        return not may_be_labels

    def _experiment(self, n: int) -> Experiment:
        """Give the function that calls the sampler once, and reads its outcome."""
        if (returns := self.returns) == "sizes":
            return lambda call: as_shape(call(n), n)
        return lambda call: as_partition(call(n), n, returns)

    def _run(self, n: int, runs: Iterable[int], counts: Counts, *stream: int) -> None:
        """Add to the counts the outcomes of real runs, whose random numbers the stream fixes."""
        experiment = self._experiment(n)
        with self._located(n), self.program.real(*stream) as call:
            for _ in runs:
                counts[experiment(call)] += 1

    def _located(self, n: int) -> AbstractContextManager[None]:
        hint = " (if it needs more items, pass min_n=)" if n == self.ns[0] < self.ns[-1] else ""
        return located(lambda: f"At n = {n}{hint}")

    def replay(self, n: int, stride: int = 1) -> Replayed:
        """Give the replayed law, if the real runs bear it out. One branch in `stride` is rerun."""
        with self._located(n):
            found = self.program.replay(lambda explorer: explorer.law(self._experiment(n), stride))
        self.confirm(found, n)
        return found

    def confirm(self, found: Replayed, n: int) -> None:
        """Raise the crash of a real run, or CannotFollow if the real runs do not fit the law."""
        if n in self._crashes:
            raise self._crashes[n]
        confirm(found.law, self._samples[n], n, self._samples[n].total())

    def frequencies(self, n: int, runs: int) -> Counts:
        """Count the results of so many real runs, or of all that a reader of stored draws has."""
        counts = Counts()
        if n in self._crashes:
            raise self._crashes[n]
        try:
            self._run(n, range(runs), counts)
        except SamplerFailed as crash:
            if not isinstance(crash.__cause__, StopIteration):
                raise
            for again in range(_LEAST_RUNS):  # a search that sometimes finds nothing raises it too
                with suppress(SamplerFailed):
                    self._run(n, range(1), counts, 3, again)
                    break
            else:
                return counts + self._samples[n]
            raise
        return counts


def _is_table(found: Replayed) -> bool:
    """Say whether the sampler only picks one of many rows: draws that were made elsewhere."""
    whole = all((p * found.branches).denominator == 1 for p in found.law.values())
    return found.depth == 1 and found.branches >= _LEAST_TABLE and whole


def _test_table(table: Replayed, expected: Probabilities, n: int, law: str) -> Passed:
    """Test the rows of such a table as draws. `law` names what is expected."""
    counts = Counter({x: int(p * table.branches) for x, p in table.law.items()})
    return FrequencyTest(expected, n, table.branches).conclude(
        counts,
        f"The sampler's rows fit {law}, for {n} items.",
        f"At n = {n} the sampler's rows do not fit {law}.",
        None,
        "It only picks one row of a table, so the rows were taken as independent draws.",
    )
