"""A law of Gibbs form at one n: p(c) = V(n, k) ∏ ρ(n_j), from a rule or from an EPPF."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, islice, pairwise, repeat, takewhile
from typing import Any

from flint import fmpq

from ...arithmetic.enclosures import enclose, sign
from ...arithmetic.factorials import is_whole
from ...arithmetic.lifts import FIRST_PRECISION, Lift, Mass, is_zero
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.products import NOTHING, Product
from ...arithmetic.values import ONE, ZERO, Undefined, Value, parameters_of, product
from ...caching import cached
from ...candidates.candidate import Candidate
from ...candidates.factored import coefficient
from ...candidates.gibbs_form import GibbsForm
from ...candidates.rules import Rule
from ...candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..request import Request

_PREVIEW_ITEMS = 5_000


class Gibbs(ABC):
    """If `sigma` is not None, then ρ(m) = (s - σ)(2s - σ) ... ((m - 1)s - σ) for the slope s.

    After a sample of n' items in k' blocks, V(n, k) stands for V(n, k)/V(n', k'), and a row starts
    at k = k'.
    """

    n: int
    sigma: Value | None
    slope: int
    start: tuple[int, int] = (1, 1)  # n' and k'
    pitman_yor: PitmanYorWeights | None = None  # the rule's weights, if they are Pitman-Yor's

    @property
    @abstractmethod
    def support(self) -> Sequence[int]:
        """The k at which V(n, k) is not 0."""

    @property
    @abstractmethod
    def typical_values(self) -> list[Value]:
        """A few values of the kind that a probability is a product of."""

    @abstractmethod
    def row(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        """Give an entry for each step: V(n, k) times the product of the steps so far."""

    def entry(self, lift: Lift, steps: Sequence[Value]) -> Mass:
        """Give only the last of the row."""
        return self.row(lift, steps)[-1]

    def block_weights(self, lift: Lift, largest: int) -> list[Mass]:
        """Give ρ(m)/m! for m = 1, ..., largest."""
        assert self.sigma is not None
        growth = (lift((self.slope * m - self.sigma) / (m + 1)) for m in range(1, largest))
        return list(accumulate(growth, operator.mul, initial=lift(ONE)))


@dataclass(frozen=True)
class GibbsFromRule(Gibbs):
    """From an exchangeable rule with the weights (s n_j - σ) A(n, k) and B(n, k).

    V(n, 1) is the product of A/total along the path with one block. Two children of one state
    show that V(n, k + 1)/V(n, k) = B(n - 1, k)/A(n - 1, k).
    """

    n: int
    sigma: Value
    slope: int
    divisors: Sequence[Value]  # 1/V(n, 1) is their product
    ratios: Sequence[Value]
    pitman_yor: PitmanYorWeights | None = None
    start: tuple[int, int] = (1, 1)

    @property
    def support(self) -> Sequence[int]:
        return range(self.start[1], self.start[1] + len(self.ratios) + 1)

    @property
    def typical_values(self) -> list[Value]:
        return [self.sigma, *islice(self.divisors, 2), *islice(self.ratios, 2)]

    def _factors(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        first = lift(steps[0]) / product([lift(ONE), *map(lift, self.divisors)])
        return [first, *(lift(ratio * step) for ratio, step in zip(self.ratios, steps[1:]))]

    def row(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        return list(accumulate(self._factors(lift, steps), operator.mul))

    def entry(self, lift: Lift, steps: Sequence[Value]) -> Mass:
        return product(self._factors(lift, steps))


@dataclass(frozen=True)
class _Progression(Sequence[Value]):
    first: Value
    step: Value
    length: int

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Value]:
        return islice(accumulate(repeat(self.step), initial=self.first), self.length)

    def __getitem__(self, i: Any) -> Any:
        return self.first + self.step * range(self.length)[i]


@dataclass(frozen=True)
class GibbsFromEppf(Gibbs):
    """From an EPPF that states V and ρ."""

    n: int
    candidate: Candidate
    slope: int = 1

    @cached_property
    def form(self) -> GibbsForm:
        form = structure_of(self.candidate).gibbs
        assert form
        return form

    @cached_property
    def sigma(self) -> Value | None:  # type: ignore[override]
        sigma = self.form.sigma
        return sigma if sigma is not None and _keeps_blocks_growing(sigma) else None

    @cached_property
    def exact_row(self) -> Sequence[Value]:
        return self.form.row(self.n)

    @property
    def has_signs(self) -> bool:
        """Whether V and ρ are numbers >= 0. Raises `Undefined` if one of them has no value."""
        cohesions = map(self.form.rho, range(1, self.n + 1)) if self.sigma is None else ()
        with at_precision(FIRST_PRECISION):
            if self.form.balls and not all(x >= 0 for x in self.form.balls(self.n)):
                return False
        row = () if self.form.balls else self.exact_row
        return not any(parameters_of(x) or sign(x) < 0 for x in (*row, *cohesions))

    def rho(self, m: int) -> Value:
        """If the EPPF is a law at n, then no block has a size at which ρ is undefined."""
        try:
            return self.form.rho(m)
        except Undefined:
            return ZERO

    def _lifted(self, lift: Lift) -> Sequence[Mass]:
        if lift is enclose and self.form.balls:
            return self.form.balls(self.n)
        return list(map(lift, self.exact_row))

    @cached_property
    def support(self) -> Sequence[int]:
        with at_precision(FIRST_PRECISION):
            row = self.form.balls(self.n) if self.form.balls else self.exact_row
        return [k for k, v in enumerate(row, 1) if not is_zero(v)]

    @property
    def typical_values(self) -> list[Value]:
        values = [self.rho(m) for m in range(1, min(self.n, 3) + 1)]
        try:
            return [*values, *self.form.row(min(self.n, 2))]
        except Undefined:
            return values

    def row(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        scales = accumulate(map(lift, steps), operator.mul)
        return list(map(operator.mul, self._lifted(lift), scales))

    def block_weights(self, lift: Lift, largest: int) -> list[Mass]:
        if self.sigma is not None:
            return super().block_weights(lift, largest)
        return over_factorials(list(map(self.rho, range(1, largest + 1))), lift)

    def __getstate__(self) -> dict[str, Any]:
        return {"n": self.n, "candidate": self.candidate}


@dataclass(frozen=True)
class GibbsAfterSample(Gibbs):
    """From an exchangeable EPPF with a discount, one V(n, k) at a time."""

    n: int
    candidate: Candidate
    sigma: Value
    start: tuple[int, int]
    slope: int = 1

    @cached_property
    def _coefficients(self) -> dict[int, Product]:
        (n, k), v = self.start, partial(coefficient, self.candidate, sigma=self.sigma)
        first = v(n, k)
        return {i: v(self.n, i) / first for i in range(k, k + self.n - n + 1)}

    @cached_property
    def support(self) -> Sequence[int]:
        return [k for k, v in self._coefficients.items() if v is not NOTHING]

    @property
    def typical_values(self) -> list[Value]:
        return [self.sigma, fmpq(self.n)]

    def row(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        exact = (v.value() for v in self._coefficients.values())
        scales = accumulate(map(lift, steps), operator.mul)
        return list(map(operator.mul, scales, self._balls() if lift is enclose else exact))

    def _balls(self) -> list[Mass]:
        """An entry may cost an integral. So the longest row is kept, and gives those of fewer items
        by the addition rule, V(n, k) = (n - kσ) V(n + 1, k) + V(n + 1, k + 1).
        """
        longest, key = _longest_row(self.candidate), (self.start, working_bits())
        if longest.key != key or longest.n < self.n:
            longest.row = [v.value(enclose) for v in self._coefficients.values()]
            longest.key, longest.n = key, self.n
        n, row = longest.n, longest.row
        discounts = [enclose(self.sigma) * (self.start[1] + j) for j in range(len(row))]
        for seated in range(n - 1, self.n - 1, -1):
            row = [(seated - d) * x + y for d, (x, y) in zip(discounts, pairwise(row))]
        return list(row)


@dataclass
class _LongestRow:
    """The balls V(n, k)/V(n', k') for one sample's (n', k') and one precision."""

    key: tuple[tuple[int, int], int] | None = None
    n: int = 0
    row: Sequence[Mass] = ()


@cached
def _longest_row(candidate: Candidate) -> _LongestRow:
    return _LongestRow()


def over_factorials(cohesions: Sequence[Value], lift: Lift) -> list[Mass]:
    """Give ρ(m)/m! for m = 1, 2, ..."""
    factorials = accumulate(map(fmpq, range(1, len(cohesions) + 1)), operator.mul)
    return [lift(rho / x) for rho, x in zip(cohesions, factorials)]


def gibbs_of(request: Request) -> Gibbs | None:
    """Give the Gibbs form of the law that is asked for, or None if it is not known to have one.

    Given a sample it has none, since the sample's blocks are not like the others.
    """
    return None if request.given else gibbs_for_counts(request)


def gibbs_for_counts(request: Request) -> Gibbs | None:
    """Give a form that is good for the number of blocks, which needs only a sample's n and k."""
    candidate, n, start = request.candidate, request.n, (sum(request.start), len(request.start))
    rule, form = structure_of(candidate).linear, None
    # Pitman-Yor's weights are exchangeable for as long as they are probabilities.
    if rule and (request.exchangeable or (rule.pitman_yor and isinstance(candidate, Rule))):
        grows = _keeps_blocks_growing(-rule.intercept, rule.slope)
        form = _from_rule(rule, n, start) if grows else None
    if form or not structure_of(candidate).gibbs:
        return form
    whole = GibbsFromEppf(n, candidate)
    if not request.given:
        return whole
    if whole.sigma is None or candidate.parameters or not request.exchangeable:
        return None
    return GibbsAfterSample(n, candidate, whole.sigma, start)


def preview(request: Request) -> GibbsFromRule | None:
    """For a very large n, give the form for fewer items if its blocks show no sign of stopping.

    That is enough to refuse a request without first going through all n items.
    """
    if request.to_come <= 10 * _PREVIEW_ITEMS or not request.limit:
        return None
    gibbs = gibbs_for_counts(replace(request, n=sum(request.start) + _PREVIEW_ITEMS))
    if isinstance(gibbs, GibbsFromRule) and len(gibbs.ratios) == _PREVIEW_ITEMS:
        return gibbs
    return None


def _keeps_blocks_growing(sigma: Value, slope: int = 1) -> bool:
    """Say whether no ρ(m) is written as 0 or is a negative number."""
    return bool(parameters_of(sigma)) or sign(slope - sigma) > 0


def _from_rule(rule: LinearRule, n: int, start: tuple[int, int]) -> GibbsFromRule | None:
    sigma, slope, (seated, first) = -rule.intercept, rule.slope, start
    if weights := rule.pitman_yor:
        new, openings = weights.theta + sigma * first, n - seated
        if new == 0 or (sigma != 0 and is_whole(new / sigma) and new / sigma < 0):
            openings = min(openings, 0 if new == 0 else int(-new / sigma))
        totals = _Progression(weights.theta + slope * seated, fmpq(slope), n - seated)
        return GibbsFromRule(
            n, sigma, slope, totals, _Progression(new, sigma, openings), weights, start
        )

    # A rule may be exchangeable only where A = 0, as at one value of a parameter. Then no path has
    # one block, and the ratios say nothing.
    if parameters_of(sigma, rule.old, rule.new) - {"n", "k"} and not rule.is_balanced:
        return None

    def odds(m: int, k: int) -> Value:  # B/A
        old, new = rule.weights(m, k)
        return new * (slope * m - sigma * k) / old

    try:
        divisors = [odds(m, first) + (slope * m - sigma * first) for m in range(seated, n)]
        ratios = _before_zero(odds(n - 1, first + j) for j in range(n - seated))
        j = len(ratios)
        # The row ends at a ratio of 0, unless there is another way to more blocks.
        if seated + j < n and rule.weights(seated + j, first + j)[1] != 0:
            return None
    except (Undefined, ZeroDivisionError):  # some state lets no item join an old block
        return None
    return GibbsFromRule(n, sigma, slope, divisors, ratios, start=start)


def _before_zero(values: Iterable[Value]) -> list[Value]:
    return list(takewhile(lambda x: x != 0, values))
