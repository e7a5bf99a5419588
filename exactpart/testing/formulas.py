"""A user's EPPF, predictive rule or law of K_n, held against a model's.

The EPPF p(n_1, ..., n_k) is the probability of one set partition with these block sizes, and K_n is
the number of blocks among n items. The user's function is called for every n up to 30, and then for
a few large n at which integers or floats overflow. Up to 8 items it is given every composition, and
after that the extreme ones and some between.

Exact results must be equal. Floats may err by what a sum of terms lgamma(x) loses, and may be 0
where the true value underflows. A failure is reported at the least n that bisection finds.
"""

from __future__ import annotations

import math
import reprlib
import sys
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property
from itertools import count, islice
from numbers import Real
from typing import Any

import numpy as np
from flint import arb

from ..arithmetic.precision import at_precision
from ..arithmetic.values import Value, rational
from ..candidates.eppfs import Eppf
from ..candidates.rules import Rule
from ..candidates.structure import structure_of
from ..combinatorics import Composition, compositions
from ..errors import InputError, LimitError, UndecidedError, described, read_tolerance, whole_number
from ..families.from_compositions import from_compositions
from ..formulas.computed import DOUBLE_TOLERANCE, BadNumber
from ..laws.law import Law
from ..models.model import candidate_of, validity_of
from ..questions.checking import check
from ..questions.laws import block_count_law
from .conclusions import (
    Difference,
    Mismatch,
    NeverReturns,
    Passed,
    SamplerFailed,
    mismatch,
    only_for_a_hint,
)
from .containers import WatchedList, containers_for, with_first_accepted
from .replay.calling import Function, call_user
from .replay.timing import watchdog
from .results import is_collection
from .targets import DIGITS, FractionReader, Prior, Probabilities, Target

__tracebackhide__ = True

#: One entry for each number that is compared: its difference, or None if it is right.
Findings = Iterator[Difference | None]

_MAX_N = 500
_ALL_COMPOSITIONS = 8  # items
_MOST_BY_COMPOSITION = 13
_EVERY_N = 30  # 64-bit integers have overflowed by then
_LARGE = 50, 100, 171, 300, 500  # 171! is the first factorial that a double cannot hold
_MOST_ROUNDING = 1e-7  # so that an error of one part in a million always shows
_MOST_LISTED = 1000  # differences at one n
_LOG_BITS = 128  # well past a float's 53
_ONE = Fraction(1)
PATIENCE = 20.0  # seconds of CPU time for one call: exact sums over 500 items may take several


def assert_eppf_matches(
    function: Function,
    model: Prior,
    log: bool = False,
    *,
    normalised: bool = True,
    max_n: int | None = None,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(sizes) is the probability of one set partition, or its logarithm.

    If not `normalised`, it need only be right up to a factor that depends on n alone.

    >>> from math import perm
    >>> assert_eppf_matches(lambda c: Fraction(perm(3, len(c)), 3 ** sum(c)), "coupon(3)")
    The function gives the EPPF of coupon(3), in 417 cases of up to 500 items.
    The check is exact.
    """
    subject = "the EPPF" if normalised else "the unnormalised EPPF"
    if log:
        subject = f"the log of {subject}"
    trial = _FormulaTrial(function, model, subject, max_n, tolerance)
    trial.require_sizes_suffice()
    compare = trial.log_difference if log else trial.difference

    def differences(n: int) -> Findings:
        is_rule = isinstance(trial.candidate, Rule)
        if is_rule and n > _ALL_COMPOSITIONS and not trial.validity.is_exchangeable(n):
            raise LimitError(f"It is not known to be exchangeable at n = {n}.")
        law = {sizes: trial.expected(trial.validity.eppf(sizes)) for sizes in _sizes(n)}
        results = {sizes: trial.call(sizes) for sizes in law}
        factor = Fraction(0 if log else 1)
        if not normalised:
            factor = trial.factor(law, results, log) or factor
        for sizes, p in law.items():
            # Rounding may leave a residue where a block should be impossible. That is a small part
            # of the probability of the blocks before it.
            prefixes = (trial.validity.eppf(sizes[:k]) for k in range(len(sizes) - 1, -1, -1))
            scale = p or next(filter(None, map(trial.expected, prefixes)))
            name = f"{'log p' if log else 'p'}({_written(sizes)})"
            yield compare(name, sizes, p, results[sizes], scale, factor)

    try:
        return trial.conclude(differences)
    except Mismatch as failure:
        if normalised and failure.n and failure.n <= _ALL_COMPOSITIONS:
            with only_for_a_hint():
                assert_eppf_matches(function, model, log, normalised=False, max_n=_ALL_COMPOSITIONS)
                failure.add_note(
                    "It is right up to a factor that depends only on n. If that is enough, pass "
                    "normalised=False."
                )
        raise


def assert_predictive_matches(
    function: Function,
    model: Prior,
    *,
    empty_blocks: bool = False,
    max_n: int | None = None,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(sizes) gives the probability of joining each block, then of a new one.

    With `empty_blocks` the sizes may also hold a 0, which is to get the probability 0.

    >>> assert_predictive_matches(lambda c: [x / (sum(c) + 2) for x in (*c, 2)], "crp(2)").n
    500
    """
    trial = _FormulaTrial(function, model, "the predictions", max_n, tolerance)
    trial.require_sizes_suffice()

    def compare(sizes: Composition, expected: list[Fraction]) -> Findings:
        given = f"given sizes ({_written(sizes)})"
        names = [f"P(block {j}) {given}" for j in range(1, len(sizes) + 1)]
        return _compare_rows(trial, sizes, [*names, f"P(a new block) {given}"], expected, given)

    def differences(n: int) -> Findings:
        for sizes in _sizes(n):
            try:
                expected = list(map(trial.expected, trial.validity.predictive(sizes)))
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
    function: Function,
    model: Prior,
    *,
    max_n: int | None = None,
    tolerance: float | None = None,
) -> Passed:
    """Assert that function(n) gives P(K_n = k) for k = 1, ..., n, as a sequence or a mapping.

    >>> two = lambda n: {1: 2 / 2**n, 2: 1 - 2 / 2**n}
    >>> assert_block_counts_match(two, "coupon(2)").n
    500
    """
    trial = _FormulaTrial(function, model, "the law of the number of blocks", max_n, tolerance)

    def differences(n: int) -> Findings:
        form = structure_of(trial.candidate)
        is_quick = trial.candidate.symmetric or form.gibbs or form.linear or form.components
        if n > _MOST_BY_COMPOSITION and not is_quick:
            raise LimitError(f"Its law is a sum over 2^{n - 1} compositions.")
        # Sums of irrational terms are far quicker as digits than exactly.
        digits = DIGITS if trial.model_numbers.tolerance else None
        law = trial.model_numbers.of_law(block_count_law(trial.model, n, digits=digits))
        ks = range(1, n + 1)
        names, expected = [f"P(K_{n} = {k})" for k in ks], [law.get(k, Fraction(0)) for k in ks]
        return _compare_rows(trial, n, names, expected, f"for k = 1 to {n}")

    return trial.conclude(differences)


def _compare_rows(
    trial: _FormulaTrial,
    case: int | Composition,
    names: list[str],
    expected: list[Fraction],
    which: str,
) -> Findings:
    """Compare the sequence that one call gives. `names` name its entries, and `which` the call."""
    row = trial.call(case)
    if isinstance(row, Mapping) and isinstance(case, int):
        strays = [k for k in row if k not in range(1, case + 1) and row[k] != 0]
        row = [row.get(k, 0) for k in range(1, case + 1)] + [row[k] for k in strays]
    if isinstance(row, _Raised):
        yield Difference(names[0], case, expected[0], row)
    elif not is_collection(row):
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
    """Write block sizes, with dots in place of a long run of equal ones."""
    if len(sizes) > 12 and len(set(sizes[:-1])) == 1:
        return f"{sizes[0]}, ..., {sizes[0]}, {sizes[-1]}; {len(sizes)} blocks"
    return ", ".join(map(str, sizes))


class _Raised(str):
    """Stands in for the value of a call that raised."""

    error: BaseException


class _FormulaTrial:
    """One function's trial: the numbers of items to try, and the rounding to allow.

    `subject` says what the function ought to give. `model_numbers` reads the model's values, and
    `_numbers` the function's, so each knows whether its side was rounded.
    """

    _n = 0  # the number of items that is being tried
    _calls = 0  # of the function, in all
    _seconds = 0.0  # that the function has taken at this n

    def __init__(
        self,
        function: Function,
        model: Prior,
        subject: str,
        max_n: int | None,
        tolerance: float | None,
    ) -> None:
        if not callable(function):
            raise InputError(f"function={reprlib.repr(function)} must be a function.")
        self._target, self.model_numbers = Target.of(model), FractionReader()
        if isinstance(prior := self._target.model, Law):
            # A shuffle of the items keeps the number of blocks, and all of an exchangeable law.
            shapes = self.model_numbers.of_law(prior.map(lambda x: x.shape))
            whole = sum(shapes.values())  # which rounding may have moved from 1
            prior = from_compositions({shape: p / whole for shape, p in shapes.items()})
        self.model = prior
        self.candidate, self.validity = candidate_of(self.model), validity_of(self.model)
        self._function = function
        self._subject = f"{subject} of {self._target}"
        self._given = read_tolerance(tolerance)
        self._max_n = None if max_n is None else whole_number("max_n", max_n)
        self._containers = containers_for(function, tuple, WatchedList, np.array)
        self._numbers = FractionReader()

    def require_sizes_suffice(self) -> None:
        """Refuse a Law whose probabilities the block sizes do not determine."""
        if isinstance(law := self._target.model, Law) and not check(law):
            raise InputError("The Law is not exchangeable, as a function of block sizes needs.")

    def expected(self, value: Value) -> Fraction:
        """Read one of the model's values."""
        self.model_numbers.allow(self.candidate.tolerance)
        return self.model_numbers.of_value(value)

    def call(self, case: int | Composition) -> object:
        """Call the function with n, or with a composition."""
        self._calls += 1
        self._seconds -= time.process_time()
        kinds: list[Function] = [int] if isinstance(case, int) else self._containers
        try:
            with watchdog(PATIENCE, lambda: self._calls):
                return with_first_accepted(kinds, lambda x: call_user(self._function, x(case)))
        except NeverReturns as error:
            hint = "If it is only slow, pass a smaller max_n."
            raise NeverReturns(f"At n = {self._n}: {error} {hint}") from None
        except SamplerFailed as failure:
            result = _Raised(described(cause := failure.__cause__ or failure))
            result.error = cause
            return result
        finally:
            self._seconds += time.process_time()

    def factor(
        self, law: Probabilities, results: Mapping[Composition, object], log: bool
    ) -> Fraction | None:
        """Give the function's constant factor, or its logarithm, from the likeliest case."""
        likeliest = max(law, key=law.__getitem__)
        with suppress(BadNumber, ZeroDivisionError, OverflowError):
            found = self._numbers.of_result(results[likeliest])
            if log:
                return found - Fraction(_log(law[likeliest]))
            if found > self._underflow:
                return found / law[likeliest]
        return None

    def note_rounding(self, entries: Iterable[object]) -> None:
        """Look for a float first, since a row of floats may hold a plain 0 where it underflows."""
        for entry in islice((x for x in entries if not isinstance(x, int | Fraction)), 1):
            with suppress(BadNumber):
                self._numbers.of_result(entry)

    @property
    def _floats(self) -> np.finfo[np.floating]:
        """The precision in which the function computes."""
        is_single = (self._numbers.tolerance or 0) > DOUBLE_TOLERANCE
        return np.finfo(np.float32 if is_single else np.float64)

    @property
    def _underflow(self) -> Fraction:
        """The least normal float of the function's precision, or 0 if its results are exact."""
        return Fraction(float(self._floats.tiny) if self._numbers.tolerance else 0)

    @property
    def tolerance(self) -> float:
        """The relative error to allow. A sum of terms lgamma(x) errs by some ε x log x."""
        if self._given or not self._numbers.tolerance:
            return self._given or self.model_numbers.tolerance or 0

        def rounding(x: float) -> float:
            return 8 * float(self._floats.eps) * x * math.log(x + 1)

        least = max(self._numbers.tolerance, self.model_numbers.tolerance or 0)
        return least + rounding(self._n) + min(rounding(self._concentration), _MOST_ROUNDING)

    @cached_property
    def _concentration(self) -> float:
        """Estimate the greatest parameter that goes into lgamma: θ, or θ/σ.

        For Pitman-Yor, p(1, 1)/p(2) = (θ + σ)/(1 - σ) and p(3, 1)/p(2, 2) = (2 - σ)/(1 - σ).
        """
        largest = Fraction(0)
        with only_for_a_hint(), suppress(ZeroDivisionError):
            sizes = (1, 1), (2,), (3, 1), (2, 2)
            p = [FractionReader().of_value(self.validity.eppf(c)) for c in sizes]
            largest, ratio = p[0] / p[1], p[2] / p[3]
            largest *= max(Fraction(1), abs((ratio - 1) / (ratio - 2)))
        return float(min(largest, Fraction(10**12)))

    def _residue(self, scale: Fraction) -> Fraction:
        """Bound what is left of an impossible event by a weight such as 0.3 - 3 * 0.1."""
        return scale * Fraction((self._numbers.tolerance or 0) / 1000)

    def difference(
        self,
        name: str,
        case: object,
        p: Fraction,
        result: object,
        scale: Fraction = _ONE,
        factor: Fraction = _ONE,
    ) -> Difference | None:
        """Compare one probability. Below the least normal float, floats have no digits to keep.

        The result should be p times `factor`. If p is 0, a residue is allowed in proportion to
        `scale`.
        """
        expected, scale = p * factor, scale * factor
        with suppress(BadNumber):
            found = self._numbers.of_result(result)
            if found == expected:
                return None
            allowed = expected * Fraction(self.tolerance) if expected else self._residue(scale)
            if abs(found - expected) <= allowed + self._underflow:
                return None
            result = result if isinstance(result, float) else found
        return Difference(name, case, expected, _brief(result))

    def log_difference(
        self, name: str, case: object, p: Fraction, result: Any, scale: Fraction, term: Fraction
    ) -> Difference | None:
        """Compare one logarithm, whose absolute error is the probability's relative one.

        The result should be log p + `term`.
        """
        if not p and np.ndim(result) == 0 and result == -math.inf:
            return None
        with suppress(BadNumber, OverflowError):
            found = float(self._numbers.of_result(result) - term)
            rounding = 8 * sys.float_info.epsilon * abs(_log(p) + float(term))
            if not p:
                if found <= _log(self._residue(scale)):
                    return None
            elif abs(found - _log(p)) <= self.tolerance + min(rounding, _MOST_ROUNDING):
                return None
        return Difference(name, case, _log(p) + float(term), _brief(result))

    def conclude(self, compare: Callable[[int], Findings], looks_ahead: bool = False) -> Passed:
        """Try each small n, then large ones. From a failure, go back to where failures begin."""

        @cache
        def differences(n: int) -> list[Difference]:
            self._n, self._seconds = n, 0.0
            return list(islice(filter(None, compare(n)), _MOST_LISTED))

        reached = 0
        notes = []
        for n in self._numbers_of_items(looks_ahead):
            # The time that the function took at the last n, unless the user insists.
            before = 0 if self._max_n else self._seconds
            too_slow = f"The function is too slow for n = {n}. Pass max_n= to insist."
            if before > PATIENCE / 10:
                notes = [too_slow]
                break
            try:
                failed = differences(n)
            except NeverReturns:
                if before < PATIENCE / 2000:  # a quick function does not slow down so suddenly
                    raise
                notes = [too_slow]
                break
            except (LimitError, UndecidedError) as error:
                if not reached:
                    raise
                notes = [f"The model gives no values at n = {n}. {error}"]
                break
            if failed:
                between = range(n if self._target.n else reached + 1, n)
                first = between.start + bisect_left(
                    between, True, key=lambda m: bool(differences(m))
                )
                headline = f"At n = {first} the function does not give {self._subject}."
                found = differences(first)[0].found
                cause = found.error if isinstance(found, _Raised) else None
                raise mismatch(headline, first, differences(first)) from cause
            reached = n
        claim = (
            f"The function gives {self._subject}, in {self._calls:,} cases of "
            f"{'' if self._target.n else 'up to '}{reached:,} items."
        )
        self._n = reached
        return Passed(claim, reached, tolerance=self.tolerance or None, notes=tuple(notes))

    def _numbers_of_items(self, looks_ahead: bool) -> list[int]:
        """List the n to try. A function that `looks_ahead` speaks at n of the item n + 1."""
        most = self._max_n or _MAX_N
        if isinstance(self.candidate, Eppf) and (largest := self.candidate.largest_n):
            most = min(most, largest - looks_ahead)
        if most < 1:
            raise InputError(f"model={self.model!r} has one item, so it predicts nothing.")
        if self._target.n:  # a Law says nothing of other numbers of items
            return [self._target.n - looks_ahead]
        doublings = (_LARGE[-1] << i for i in range(most.bit_length()))
        return [
            *sorted({n for n in (*range(1, _EVERY_N + 1), *_LARGE, *doublings) if n < most}),
            most,
        ]


def _log(x: Fraction) -> float:
    """Take a logarithm, in balls since x may lie below every float."""
    with at_precision(_LOG_BITS):
        return float(arb(rational(x)).log()) if x else -math.inf


def _brief(result: object) -> object:
    """Give a result as a failure shows it."""
    return result if isinstance(result, Real | _Raised) else reprlib.repr(result)
