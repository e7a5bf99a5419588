"""The law of a user's sampler, and whether it is a model's."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..arithmetic.values import rational
from ..combinatorics import SetPartition
from ..errors import whole_number
from ..formulas.presentation import Presentation
from ..laws.law import Law, law_of
from ..laws.masses import Listed
from ..laws.tables import Caption
from ..models.model import Model
from .comparison import allowing, differences
from .conclusions import Mismatch, Passed, mismatch
from .frequencies import FALSE_ALARM, FrequencyTest, how_found
from .numbers import Numbers, Probabilities, numeric_model
from .replay import (
    MAX_BRANCHES,
    AmbiguousRandint,
    CannotFollow,
    NeverReturns,
    Replayed,
    as_partition,
)
from .replay.generators import Library
from .subject import Make, Read, Subject, either_way, located

__tracebackhide__ = True


def exact_law(sampler: Callable[..., Any], n: int, *, max_branches: int = MAX_BRANCHES) -> Law:
    """Give the law of the set partition that sampler(n, rng), or sampler(n), returns.

    The sampler is run down every branch of its random choices. If that cannot be done,
    CannotFollow names the cause. If it rounds, the law holds floats and has a `tolerance`.

    >>> dict(exact_law(lambda n, rng: [rng.randrange(3) for _ in range(n)], 2))
    {{{1, 2}}: Fraction(1, 3), {{1}, {2}}: Fraction(2, 3)}
    """
    n = whole_number("n", n)
    subject = Subject(sampler, *_case(n))
    found = _replay(subject, n, max_branches=max_branches)
    distinct = {id(p): p for p in found.law.values()}  # equal probabilities are one object
    values = {key: rational(p) for key, p in distinct.items()}
    ordered = sorted(found.law.items(), key=lambda item: item[0].labels)
    masses = Listed({partition: values[id(p)] for partition, p in ordered})
    caption = Caption("partitions", f"Set partitions from the sampler, n = {n}", subject.notes, n)
    return law_of(masses, Presentation(tolerance=found.tolerance), caption)


def assert_samples_from(
    sampler: Callable[..., Any],
    model: Model | str,
    n: int = 5,
    *,
    runs: int = 50_000,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that the sampler has the model's law of set partitions, for 1 to n items.

    Where it cannot be followed, `runs` seeded runs are put to a statistical test.

    >>> assert_samples_from(lambda n, rng: [rng.randrange(3) for _ in range(n)], "coupon(3)")
    The sampler has the law of coupon(3), for up to 5 items.
    The check is exact.
    """
    model, n = numeric_model(model), whole_number("n", n)
    runs, seed = whole_number("runs", runs, least=100), whole_number("seed", seed, least=0)
    return either_way(partial(_judge, sampler, model, n, runs, seed, max_branches))


def _judge(
    sampler: Callable[..., Any],
    model: Model,
    n: int,
    runs: int,
    seed: int,
    max_branches: int,
    library: Library | None,
) -> Passed:
    subject, numbers = Subject(sampler, *_case(n), library), Numbers()
    # Largest first, so that an n past the limit is refused at once.
    laws = {m: numbers.of_model(model, m) for m in range(n, 0, -1)}
    for m in range(1, n + 1):
        try:
            found = _replay(subject, m, max_branches=max_branches, thorough=True)
        except (NeverReturns, AmbiguousRandint):
            raise
        except CannotFollow as error:
            cause = f"At n = {m} the sampler could not be replayed. {error}"
            break
        found = allowing(found, numbers.tolerance)
        if rows := differences(found, laws[m]):
            raise mismatch(_headline(model, m), m, rows, *subject.notes)
        numbers.allow(found.tolerance)
    else:
        claim = f"The sampler has the law of {model!r}, for up to {n} items."
        return Passed(claim, n, tolerance=numbers.tolerance, notes=subject.notes)
    left = {size: laws[size] for size in range(m, n + 1)}
    return _test_frequencies(subject, model, left, runs, seed, cause)


def _case(n: int) -> tuple[Make, Read]:
    return lambda: n, partial(as_partition, n=n)


def _replay(subject: Subject, n: int, **options: Any) -> Replayed[SetPartition]:
    make, read = _case(n)
    with located(lambda: f"At n = {n}"):
        return subject.replay([make], read, **options)[0]


def _headline(model: Model, n: int) -> str:
    return f"At n = {n} the sampler does not have the law of {model!r}."


def _test_frequencies(
    subject: Subject,
    model: Model,
    laws: Mapping[int, Probabilities],
    runs: int,
    seed: int,
    cause: str,
) -> Passed:
    """Spend the runs on the most items, and a tenth as many on each smaller number."""
    n, share = max(laws), FALSE_ALARM / len(laws)

    def failure(m: int, runs: int) -> Mismatch | None:
        with located(lambda: f"At n = {m}"):
            counts = subject.run(*_case(m), runs, seed)
        rows = FrequencyTest(laws[m], runs, share).differences(counts)
        notes = how_found(runs, seed), cause, *subject.notes
        return mismatch(_headline(model, m), m, rows, *notes) if rows else None

    for m in laws:
        if alarm := failure(m, runs if m == n else runs // 10):
            # A closer look at fewer items can only change which case is shown.
            smaller = (failure(fewer, runs) for fewer in laws if fewer < m)
            raise next(filter(None, smaller), alarm)
    return Passed(
        f"The sampler's frequencies fit {model!r}, for up to {n} items.",
        n,
        "statistical",
        runs=runs,
        seed=seed,
        false_alarm=FALSE_ALARM,
        could_miss=FrequencyTest(laws[n], runs, share).could_miss(),
        notes=(cause, *subject.notes),
    )
