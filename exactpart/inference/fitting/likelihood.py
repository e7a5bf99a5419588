"""The logarithm of one partition's probability p, as a function of the model's parameters.

A `Jet` encloses a value with its gradient and Hessian, for every point of some balls, and `Jets`
gives one to each parameter. A run is a product a (a + b) ... (a + (m - 1)b), which costs the same
for any m. Most probabilities are a few runs and powers, so a million items cost no more than ten.

There are two ways to fail. `Undefined` says only that log p could not be enclosed, and no claim may
rest on it. `Impossible` says that p is proved to be 0.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from flint import arb

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.lifts import as_ball
from ...arithmetic.products import NOTHING, Deferred, OnePlus, Product, Rising
from ...arithmetic.values import (
    Symbolic,
    Undefined,
    Value,
    numerator_and_denominator,
)
from .jets import NOUGHT, UNIT, Jet, Jets, jet_of
from .runs import log_runs, run_sums


class Impossible(Undefined):
    """The probability is exactly 0, here and nearby."""


class Likelihood(ABC):
    """log p for one sample, with how far the search for its maximum may go."""

    far = 100  # a parameter is followed to e^far, and to within e^-far of an open end
    farthest = 300  # the same, once the likelihood is seen to be still rising there
    bits = 128  # the precision at which a maximum is proved
    is_cheap = True  # enough to be bounded over a whole range, for a proof that a peak is highest

    @abstractmethod
    def at(self, point: Jets) -> Jet:
        """Give log p, or raise `Undefined`. The point is one at which the model is a law."""

    def estimate(self, point: Jets) -> Jet:
        """Give log p for a search, on which no claim rests. The balls need not hold it."""
        return self.at(point)

    def ceiling(self, point: Jets) -> Ball:
        """Bound log p from above on some balls, even if p is 0 at some of their points."""
        return self.at(point).value


class Factors(Likelihood):
    """A constant, times powers of polynomials, times runs, times sums of other such products."""

    def __init__(self, product: Product) -> None:
        self.is_zero = product is NOTHING
        self.powers = Counter[Value]()  # the exponent of each polynomial
        # For a first term, a step, and a side of the line (1 above, -1 below): the runs' lengths.
        self.runs: dict[tuple[Value, Value, int], Counter[int]] = defaultdict(Counter)
        self.sums: list[tuple[list[Factors], int]] = []  # each is (1 + Σ terms)^exponent
        constants: list[tuple[Value | Deferred, int]] = []
        waiting = list(product.powers)  # it grows as the loop goes
        for x, e in waiting:
            if isinstance(x, Rising):
                # A denominator is taken out of the run, so that it can cancel. Otherwise
                # (1/a)^m/((1 + 1/a) ... (m + 1/a)) would have no value at a = 0.
                below = numerator_and_denominator(x.first)[1]
                below *= numerator_and_denominator(x.step * below)[1]
                if below != 1:
                    waiting.append((below, -e * x.count))
                self.runs[x.first * below, x.step * below, 1 if e > 0 else -1][x.count] += abs(e)
            elif isinstance(x, OnePlus):
                self.sums.append(([Factors(term) for term in x.terms], e))
            elif isinstance(x, Symbolic) and x.parameters:
                content, factors = x.factors
                constants.append((content, e))
                for factor, power in factors:
                    self.powers[factor] += power * e
            else:
                constants.append((x, e))
        self.constant = Product(constants, product.runs)

    def at(self, point: Jets) -> Jet:
        sign, log = self._signed(point)
        if sign < 0:
            raise Undefined("a negative probability")
        return log

    def _signed(self, point: Jets) -> tuple[int, Jet]:
        """Give the product's sign, and the logarithm of its absolute value.

        A factor of 0 makes it `Impossible` only once all the others are seen to be finite.
        """
        if self.is_zero:
            raise Impossible
        factors = [(Jet(as_ball(self.constant.value(enclose))), 1)]
        factors += [(jet_of(x, point), e) for x, e in self.powers.items() if e]
        for terms, e in self.sums:
            whole = UNIT
            for term in terms:
                with suppress(Impossible):
                    sign, log = term._signed(point)
                    whole += log.exp().times(sign)
            factors.append((whole, e))
        total, minuses, has_zero = NOUGHT, 0, False
        for x, e in factors:
            if sign := x.sign():
                total += x.times(sign).log().times(e)
                minuses += e if sign < 0 else 0
            elif e > 0:
                has_zero = True
            else:
                raise Undefined
        for (first, step, side), lengths in self.runs.items():
            a, b = jet_of(first, point), jet_of(step, point)
            if a.value < 0:
                a, b = -a, -b
                minuses += sum(m * e for m, e in lengths.items())
            if a.value > 0 and a.value + b.value * (max(lengths) - 1) > 0:
                total += log_runs(a, b, lengths).times(side)
            elif side > 0 and (has_zero or _holds_zero(first, step, max(lengths), point)):
                has_zero = True
            else:
                raise Undefined
        if has_zero:
            raise Impossible
        return (-1) ** (minuses % 2), total

    def ceiling(self, point: Jets) -> Ball:
        """Bound |p| factor by factor: from above for those above the line, and else from below.

        The terms of a run are linear in their place. So their absolute values are at most those of
        the run between the bounds on its two ends, and at least those, if it keeps one sign.
        """
        if self.is_zero or self.sums:
            return super().ceiling(point)
        total = abs(as_ball(self.constant.value(enclose))).log()
        for factor, e in self.powers.items():
            x = jet_of(factor, point).value
            total += (x.abs_upper() if e > 0 else x.abs_lower()).log() * e if e else 0
        for (first, step, side), lengths in self.runs.items():
            a, b = (jet_of(x, point).value for x in (first, step))
            steps = max(lengths) - 1
            ends = a, a + b * steps
            if side < 0 and not (all(x > 0 for x in ends) or all(x < 0 for x in ends)):
                raise Undefined
            low, high = (x.abs_upper() if side > 0 else x.abs_lower() for x in ends)
            total += run_sums(low, (high - low) / max(steps, 1), lengths, False).log * side
        return total


def _holds_zero(first: Value, step: Value, count: int, point: Jets) -> bool:
    """Say whether first + i · step is exactly 0 for some whole i from 0 to count - 1."""
    if jet_of(first, point).sign() == 0:
        return True
    place = jet_of(-first / step, point)
    return (place - place.floor()).sign() == 0 and bool(0 <= place.value < count)


class Mixed(Likelihood):
    """A weighted sum of probabilities. A part that is `Impossible` adds nothing."""

    def __init__(self, parts: Sequence[tuple[Value, Likelihood]]) -> None:
        self.parts = parts
        self.is_cheap = all(part.is_cheap for _, part in parts)

    def at(self, point: Jets) -> Jet:
        terms = []
        for weight, part in self.parts:
            with suppress(Impossible):
                terms.append(jet_of(weight, point) * part.at(point).exp())
        if not terms:
            raise Impossible
        return sum(terms, NOUGHT).log()

    def ceiling(self, point: Jets) -> Ball:
        total = arb(0)
        for weight, part in self.parts:
            with suppress(Impossible):
                top = part.ceiling(point).upper().exp()
                total += jet_of(weight, point).value.abs_upper() * top
        return total.log()
