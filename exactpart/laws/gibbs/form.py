"""A law of Gibbs form at one n: p(c) = V(n, k) ∏ ρ(n_j), from a rule or from an EPPF.

Here p(c) is the probability of one set partition of n items whose k blocks have the sizes
c = (n_1, ..., n_k). A `Gibbs` gives the *row* V(n, 1), V(n, 2), ... and the block weights ρ. Its
three kinds differ in where V comes from: a seating rule, a formula that states it, or single values
of an EPPF. `gibbs_for_counts` picks one, given the model and n in a `Request`.

A `lift` takes exact values into the field that is worked in: `exactly` leaves them as they are, and
`enclose` makes them balls, which are intervals that are certain to hold them. A `Mass` is either.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, islice, pairwise, repeat, takewhile
from operator import mul
from typing import Any

from flint import arb, fmpq, fmpz

from ...arithmetic.enclosures import enclose, sign
from ...arithmetic.factorials import is_whole
from ...arithmetic.lifts import FIRST_PRECISION, Lift, Mass, cached_by_precision, exactly, is_zero
from ...arithmetic.precision import at_precision
from ...arithmetic.products import NOTHING, Product
from ...arithmetic.values import ONE, Undefined, Value, parameters_of, product
from ...candidates.candidate import Candidate
from ...candidates.factored import coefficient
from ...candidates.gibbs_form import GibbsForm
from ...candidates.rules import Rule
from ...candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..masses import Field, Lifted
from ..request import Request

_PREVIEW_ITEMS = 5_000  # few enough to go through in a moment


class Gibbs(ABC):
    """If there is a discount `sigma`, then ρ(m) = (s - σ)(2s - σ) ... ((m - 1)s - σ).

    The slope s is 1, or it is 0 for a rule that weighs all blocks alike.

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
        """A few values of the kind that a probability is a product of, to estimate its size."""

    @property
    def sizes(self) -> Sequence[int]:
        """The m up to n at which ρ(m) is not 0."""
        return range(1, self.n + 1)

    @abstractmethod
    def row(self, lift: Lifted[Field], steps: Sequence[Value]) -> list[Field]:
        """Give V(n, k) steps[0] ... steps[j] at each place j of the row, as far as the steps go.

        Callers pass the ratios of their own factor, such as 1/k for 1/k!, since much of it may
        cancel with V's before the long products are formed.
        """

    def entry(self, lift: Lift, steps: Sequence[Value]) -> Mass:
        """Give only the last of that row."""
        return self.row(lift, steps)[-1]

    def exponential_row(self, lift: Lift) -> list[Mass]:
        """Give V(n, k) n!/k! for k = 1, 2, ..."""
        steps = [factorial(self.n), *(fmpq(1, k) for k in range(2, self.n + 1))]
        return self.row(lift, steps)

    def block_weights(self, lift: Lifted[Field], largest: int) -> list[Field]:
        """Give ρ(m)/m! for m = 1, ..., largest."""
        assert self.sigma is not None
        growth = (lift((self.slope * m - self.sigma) / (m + 1)) for m in range(1, largest))
        return list(accumulate(growth, mul, initial=lift(ONE)))


@dataclass(frozen=True)
class GibbsFromRule(Gibbs):
    """From an exchangeable rule with the weights (s n_j - σ) A(n, k) and B(n, k).

    Those are the weights of block j and of a new block, with n items in k blocks. V(n, 1) is the
    product of A/total along the path with one block. From one state of n - 1 items, joining block j
    and opening a block have the odds V(n, k) (s n_j - σ) to V(n, k + 1). So
    V(n, k + 1)/V(n, k) = B(n - 1, k)/A(n - 1, k).
    """

    n: int
    sigma: Value
    slope: int
    divisors: Sequence[Value]  # 1/V(n, 1) is their product
    ratios: Sequence[Value]  # V(n, k + 1)/V(n, k), up to the first that is 0
    pitman_yor: PitmanYorWeights | None = None
    start: tuple[int, int] = (1, 1)

    @property
    def support(self) -> Sequence[int]:
        return range(self.start[1], self.start[1] + len(self.ratios) + 1)

    @property
    def typical_values(self) -> list[Value]:
        return [self.sigma, *islice(self.divisors, 2), *islice(self.ratios, 2)]

    def _factors(self, lift: Lift, steps: Sequence[Value]) -> list[Mass]:
        """Give the first entry of the row, and then the ratio of each to the one before."""
        divisor = product(map(lift, self.divisors))
        ratios = map(mul, self.ratios, steps[1:])
        return [lift(steps[0]) / divisor, *map(lift, ratios)]

    def row(self, lift: Lifted[Field], steps: Sequence[Value]) -> list[Field]:
        return list(accumulate(self._factors(lift, steps), mul))

    def entry(self, lift: Lift, steps: Sequence[Value]) -> Mass:
        return product(self._factors(lift, steps))


@dataclass(frozen=True)
class _Progression(Sequence[Value]):
    """An arithmetic progression, which is not listed since it may have a million terms."""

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
    """From an EPPF that states V and ρ. Its `form` gives V exactly and, for some, in balls."""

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
        sizes = range(1, self.n + 1) if self.sigma is None else ()
        unclear = [self.form.rho(m) for m in sizes if not self.form.cohesion(m).is_positive]
        if not all(x >= 0 for x in self._first_balls):
            return False
        row = () if self.form.balls else self.exact_row
        return not any(parameters_of(x) or sign(x) < 0 for x in (*row, *unclear))

    @cached_property
    def sizes(self) -> Sequence[int]:
        if self.sigma is not None:
            return super().sizes
        return [m for m in super().sizes if self._cohesion(m).is_positive or self.rho(m) != 0]

    def _cohesion(self, m: int) -> Product:
        """If the EPPF is a law at n, then no block has a size at which ρ is undefined."""
        try:
            return self.form.cohesion(m)
        except Undefined:
            return NOTHING

    def rho(self, m: int) -> Value:
        """Give ρ(m), or 0 where it is undefined."""
        return self._cohesion(m).value()

    @cached_property
    def _first_balls(self) -> Sequence[arb]:
        with at_precision(FIRST_PRECISION):
            return self.form.balls(self.n) if self.form.balls else ()

    @cached_property
    def support(self) -> Sequence[int]:
        row = self._first_balls or self.exact_row
        return [k for k, v in enumerate(row, 1) if not is_zero(v)]

    @property
    def typical_values(self) -> list[Value]:
        values = [self.rho(m) for m in range(1, min(self.n, 3) + 1)]
        try:
            return [*values, *self.form.row(min(self.n, 2))]
        except Undefined:
            return values

    def row(self, lift: Lifted[Field], steps: Sequence[Value]) -> list[Field]:
        balls = self.form.balls if lift is not exactly else None
        return _scaled(balls(self.n) if balls else map(lift, self.exact_row), steps, lift)

    def block_weights(self, lift: Lifted[Field], largest: int) -> list[Field]:
        if self.sigma is not None:
            return super().block_weights(lift, largest)
        cohesions = [self._cohesion(m).value(lift) for m in range(1, largest + 1)]
        return _scaled(cohesions, [fmpq(1, m) for m in range(1, largest + 1)], lift)

    def __getstate__(self) -> dict[str, object]:
        """Leave out the form and the rows, which hold functions and balls."""
        return {"n": self.n, "candidate": self.candidate}


@dataclass(frozen=True)
class GibbsAfterSample(Gibbs):
    """From an exchangeable EPPF with a discount, one V(n, k) at a time.

    `coefficient` gives that as a `Product`, which is not multiplied out and is `NOTHING` for 0.
    """

    n: int
    candidate: Candidate
    sigma: Value
    start: tuple[int, int]
    slope: int = 1

    @cached_property
    def _coefficients(self) -> dict[int, Product]:
        seated, blocks = self.start
        v = partial(coefficient, self.candidate, sigma=self.sigma)
        first = v(seated, blocks)
        return {k: v(self.n, k) / first for k in range(blocks, blocks + self.n - seated + 1)}

    @cached_property
    def support(self) -> Sequence[int]:
        return [k for k, v in self._coefficients.items() if v is not NOTHING]

    @property
    def typical_values(self) -> list[Value]:
        return [self.sigma, fmpq(self.n)]

    def row(self, lift: Lifted[Field], steps: Sequence[Value]) -> list[Field]:
        exact = (v.value() for v in self._coefficients.values())
        return _scaled(exact if lift is exactly else self._balls(), steps, lift)

    def _balls(self) -> Sequence[Mass]:
        """An entry may cost an integral. So the longest row is kept, and gives those of fewer items
        by the addition rule, V(n, k) = (n - kσ) V(n + 1, k) + V(n + 1, k + 1).
        """
        seated, k = self.start
        row = _longest_row(self.candidate, self.start)  # that of n items has n - n' + 1 entries
        if len(row) <= self.n - seated:
            row[:] = [v.value(enclose) for v in self._coefficients.values()]
        discounts = [enclose(self.sigma) * (k + j) for j in range(len(row))]
        for n in reversed(range(self.n, seated + len(row) - 1)):
            row = [(n - d) * x + y for d, (x, y) in zip(discounts, pairwise(row))]
        return row


@cached_by_precision
def _longest_row(candidate: Candidate, start: tuple[int, int]) -> list[Mass]:
    """Give the list in which that row is kept."""
    return []


def _scaled(row: Iterable[Mass], steps: Sequence[Value], lift: Lifted[Field]) -> list[Field]:
    """Multiply each entry by the product of the steps so far."""
    return list(map(mul, row, accumulate(map(lift, steps), mul)))


def factorial(n: int) -> fmpq:
    return fmpq(fmpz.fac_ui(fmpz(n)))


def gibbs_of(request: Request) -> Gibbs | None:
    """Give the Gibbs form of the law that is asked for, or None if it is not known to have one.

    Given a sample it has none, since the sample's blocks are not like the others.
    """
    return None if request.given else gibbs_for_counts(request)


def gibbs_for_counts(request: Request) -> Gibbs | None:
    """Give a form that is good for the number of blocks, which needs only a sample's n and k."""
    candidate, n = request.candidate, request.n
    start = sum(request.start), len(request.start)
    rule = structure_of(candidate).linear
    # Pitman-Yor's weights are exchangeable for as long as they are probabilities.
    is_exchangeable = request.exchangeable or (
        rule and rule.pitman_yor and isinstance(candidate, Rule)
    )
    if rule and is_exchangeable and (form := _from_rule(rule, n, start)):
        return form
    if not structure_of(candidate).gibbs:
        return None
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
    """Give the form of a rule that is exchangeable, or None if its weights do not reveal V."""
    sigma, slope = -rule.intercept, rule.slope
    seated, first = start
    if not _keeps_blocks_growing(sigma, slope):
        return None
    if weights := rule.pitman_yor:
        # Here A = 1. A new block weighs θ + kσ, and the row ends where that reaches 0.
        new, openings = weights.theta + sigma * first, n - seated
        if new == 0:
            openings = 0
        elif sigma != 0 and is_whole(until_zero := -new / sigma) and until_zero > 0:
            openings = min(openings, int(until_zero))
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
        last_odds = (odds(n - 1, first + j) for j in range(n - seated))
        ratios = list(takewhile(lambda x: x != 0, last_odds))
        j = len(ratios)
        # The row ends at a ratio of 0, unless there is another way to more blocks.
        if seated + j < n and rule.weights(seated + j, first + j)[1] != 0:
            return None
    except (Undefined, ZeroDivisionError):  # some state lets no item join an old block
        return None
    return GibbsFromRule(n, sigma, slope, divisors, ratios, start=start)
