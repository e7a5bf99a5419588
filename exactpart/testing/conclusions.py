"""How an assertion ends: with what was shown, or with the case that fails.

There are four ends. `Passed` says what was shown, and how surely. `Mismatch` says that the code
disagrees with the model. A crash, one of `CRASHES`, says that the code gave no partition at all.
`CannotFollow` says nothing about the code: its law could not be found by replaying it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from ..errors import ExactpartError, InputError, InternalError
from ..laws.law import Law

__tracebackhide__ = True

MOST_ROWS = 6  # that a failure lists
_SHORT = 10**12  # a fraction is printed as one if its terms are below this


@dataclass(frozen=True, repr=False)
class Passed:
    """What an assertion showed.

    n             the most items that were tried; None for the joint test, which counts none
    method        "exact" if probabilities were compared, and "statistical" if frequencies were.
                  It is "partial" for a kernel whose labels grow: its probabilities were compared
                  only in the states that a long run reached
    tolerance     the relative error allowed for floats, or None if there were none
    largest_error   the greatest relative error that was seen, if there were floats
    irreducible   for a kernel, whether it joins all partitions of the support; None if unknown
    runs, seed    the number of runs of a statistical test, and its seed
    claim, notes  the first sentence of its text, and the remarks that follow
    false_alarm   a bound on the chance that the statistical test fails correct code
    could_miss    a greater error in one partition's probability is caught 999 times in 1000
    """

    claim: str
    n: int | None
    method: Literal["exact", "partial", "statistical"] = "exact"
    tolerance: float | None = None
    irreducible: bool | None = None
    runs: int | None = None
    seed: int | None = None
    false_alarm: float = 0.0
    could_miss: float | None = None
    notes: tuple[str, ...] = ()
    largest_error: float | None = None

    @property
    def exact(self) -> bool:
        """Whether the check was neither statistical nor partial."""
        return self.method == "exact"

    def __repr__(self) -> str:
        if self.method == "statistical":
            how = (
                f"This is a statistical test: {runs_in_words(self.runs, self.seed)}, and a "
                f"false-alarm rate of at most {self.false_alarm:g}."
            )
            if self.could_miss is not None:
                how += (
                    f"\nIt could have missed an error of up to {self.could_miss:g} in the "
                    "probability of a set partition."
                )
        elif self.tolerance:
            how = "The check is exact but for floats" if self.exact else "The check is partial"
            how += f", with a tolerance of {self.tolerance:.2g}."
            if self.largest_error is not None:
                how += f" The largest error is {self.largest_error:.2g}."
        else:
            how = f"The check is {self.method}."
        return "\n".join([self.claim, how, *self.notes])


class Difference(NamedTuple):
    """One quantity, by its name, that is not what it should be."""

    name: str
    case: object
    expected: object
    found: object


class Mismatch(ExactpartError, AssertionError):
    """The code disagrees with the model.

    n            the number of items in the smallest case that fails
    case         the first partition, sizes or statistic at which they disagree
    expected     the model's value in that case
    found        the code's value in that case
    stationary   for a kernel that was replayed and is irreducible, the `Law` that it does keep,
                 for the number of items that was asked about
    """

    n: int | None = None
    case: Any = None
    expected: Any = None
    found: Any = None
    stationary: Law | None = None


class NeverMoves(Mismatch):
    """The kernel leaves every partition as it is, and so would keep any law."""


class SamplerFailed(ExactpartError, AssertionError):
    """The user's code raised an exception, which is the `__cause__` of this one."""


class WrongGenerator(SamplerFailed):
    """The user's code made a call that this library's generator does not take."""


class NotAPartition(InputError, AssertionError):
    """The sampler's result is no partition of the items: it is at fault, or is of another kind."""


class CannotFollow(ExactpartError):
    """The sampler may well be right, but its law cannot be found by replaying it."""


class TooManyBranches(CannotFollow):
    """The sampler has more branches than the limit."""


class AmbiguousRandint(CannotFollow):
    """The code does one thing with `random` and another with NumPy, as `randint` makes it do."""


class NeverReturns(CannotFollow, AssertionError):
    """One run of the sampler did not end, so running it for real will not help either."""


FAILED_RUNS = SamplerFailed, NotAPartition  # a run that ended, and gave no partition
CRASHES = *FAILED_RUNS, NeverReturns


@contextmanager
def located(place: Callable[[], str]) -> Iterator[None]:
    """Put the case before the message of a crash."""
    try:
        yield
    except CRASHES as error:
        error.args = (f"{place()}: {error}",)
        raise


@contextmanager
def only_for_a_hint() -> Iterator[None]:
    """Skip work that is not needed for the verdict, if it is refused. A bug is still raised."""
    try:
        yield
    except InternalError:
        raise
    except ExactpartError:
        pass


def is_from_numba(error: BaseException) -> bool:
    """Say whether a crash began in numba, which could not compile a call."""
    return type(error.__cause__).__module__.startswith("numba.")


def is_about_types(error: BaseException) -> bool:
    """Say whether a crash suggests that the code was written for another kind of argument."""
    return isinstance(error, SamplerFailed) and (
        is_from_numba(error) or isinstance(error.__cause__, TypeError | AttributeError)
    )


def most_telling(errors: dict[str, Exception]) -> Exception:
    """Of the errors with each kind of argument, give the one that is likeliest to be the fault.

    The keys name the kinds, such as "a list". An error about types says least. If there is no
    other, the rest are added to it as notes.
    """
    chosen = min(errors.values(), key=lambda x: (type(x) is WrongGenerator, is_about_types(x)))
    for name, error in errors.items():
        if is_about_types(chosen) and str(error) != str(chosen):
            chosen.add_note(f"Given {name}, it fails too. {error}")
    return chosen


def mismatch(
    headline: str, n: int | None, differences: Sequence[Difference], *notes: str
) -> Mismatch:
    """Lay out a failure.

    >>> print(mismatch("Wrong.", 2, [Difference("p(2)", (2,), Fraction(1, 2), 0.4)]))
    Wrong.
      p(2): expected 1/2 = 0.5, found 0.4
    """
    rows = [
        f"  {row.name}: expected {shown(row.expected)}, found {shown(row.found)}"
        for row in differences[:MOST_ROWS]
    ]
    if len(differences) > MOST_ROWS:
        rows.append(f"  and {len(differences) - MOST_ROWS:,} more")
    error = Mismatch("\n".join([headline, *rows, *notes]))
    error.n, (_, error.case, error.expected, error.found) = n, differences[0]
    return error


def runs_in_words(runs: int | None, seed: int | None) -> str:
    return f"{runs:,} draws" if seed is None else f"{runs:,} runs with seed {seed}"


def shown(x: object) -> str:
    """Write a number to 12 digits, however small it is, and as a fraction too if that is short."""
    if not isinstance(x, Fraction):
        return f"{x:.12g}" if isinstance(x, float) else str(x)
    context = Context(prec=12, Emin=MIN_EMIN, Emax=MAX_EMAX)
    decimal = context.divide(x.numerator, x.denominator).normalize(context)
    if max(abs(x.numerator), x.denominator) >= _SHORT:
        return f"{decimal:g}"
    if x.denominator == 1:
        return str(x)
    return f"{x} {'=' if Fraction(decimal) == x else '≈'} {decimal:g}"
