"""E[K_n] less the wanted mean, as a function f of a model's one parameter.

K_n is the number of blocks among n items. The domain of f is where the parameter is in its stated
range and n items have a law. The search for roots asks two things of f: its sign at a rational
point, and bounds over a span, which come from `MeanBounds`.

To put a point outside the domain is a claim, on which "cannot be reached" may rest. So it is made
only when the model itself is refused there. A method that merely fails leaves the point undecided.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from flint import arb, fmpq

from ...arithmetic.conditions import Condition, positive
from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.factorials import is_whole
from ...arithmetic.lifts import Lift, Mass, as_ball, exactly, summed
from ...arithmetic.precision import at_precision
from ...arithmetic.substitution import at, condition_at
from ...arithmetic.values import ONE, Symbolic, Undefined, Value
from ...candidates.candidate import Candidate
from ...candidates.rules import Rule
from ...candidates.structure import PitmanYorWeights, structure_of
from ...errors import InputError, LimitError, UndecidedError
from ...formulas.expression import EVERYWHERE
from ...formulas.presentation import DEFAULT_DIGITS
from ...laws.block_counts import block_count_masses
from ...laws.gibbs.pitman_yor import PitmanYorMoments
from ...laws.masses import WithMoments
from ...laws.moments import closed_form
from ...models.requests import make_request, require_law
from ...verification.validity import Validity
from ..enclosing.intervals import Interval
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox
from ..enclosing.spans import Span
from .bounds import MeanBounds

Quantity: TypeAlias = Callable[[Lift], Mass]  # a number that can be had exactly, or in a ball

_DOUBLINGS, _DOUBLINGS_IN_CLOSED_FORM = 5, 8  # of the precision, to learn a sign
_CLEAR_BITS = 32  # that a ball must have right, for the secant steps to be of use
_FEW_ITEMS = 30  # whose law costs less than a proof for all n
_MAX_EXACT_N = 20_000  # past it, the exact mean is too long a fraction


@dataclass
class Excess:
    """E[K_n] - mean, as a function of the parameter. Its domain is where n items have a law."""

    candidate: Candidate
    name: str
    n: int
    target: Value
    limit: bool
    obstacle: InputError | None = None  # why some value in the stated range gave no mean

    @cached_property
    def bounds(self) -> MeanBounds:
        return MeanBounds(
            self.candidate,
            self.name,
            self.n,
            self.limit,
            lambda x: as_ball(self.mean_of(x)(enclose)),
        )

    def over(self, span: Span, closely: bool) -> Bounds | None:
        """Bound f on a span. None says that it has no root there and, if `closely`, no value."""
        box = OpenBox(self.name, span)
        if not closely and box.holds(self._misses_the_end):
            return None
        if not (found := self.bounds.over(box, closely)):
            return None

        def limit(end: fmpq) -> Ball | None:
            return self._signed(end, 64) if box.reaches({self.name: end}) else None

        return found._replace(values=found.values - Interval.of(self.target), limit=limit)

    @cached_property
    def _misses_the_end(self) -> Condition:
        """A condition under which the mean is not the target, if that is 1 or n.

        A mean of 1 needs that the second item never opens a block, and a mean of n that it never
        joins.
        """
        if isinstance(rule := self.candidate, Rule) and self.n > 1 and self.target in (1, self.n):
            with suppress(Undefined):
                return positive(rule.weights((1,)).values[self.target == 1])
        return False

    # At one value.

    def at(self, x: fmpq, bits: int) -> Ball | None:
        """Give f(x) as an exact 0 or as a ball that excludes 0, or None if x is not in
        the domain.
        """
        return self._signed(x, bits) if self._is_in_range(x) else None

    def _is_in_range(self, x: fmpq) -> bool:
        return bool(condition_at(self.bounds.stated_range, {self.name: x}))

    @cached_property
    def _weights(self) -> PitmanYorWeights | None:
        """σ and θ, if they alone decide whether there is a law."""
        return structure_of(self.candidate).plain_pitman_yor

    @cached_property
    def _is_proved(self) -> bool:
        """Whether one proof covers every value in the stated range."""
        return not self.candidate.free_parameters and bool(
            Validity.of(self.candidate).verdict(self.n).proof
        )

    def _signed(self, x: fmpq, bits: int) -> Ball | None:
        """Raise the precision until the sign shows. Only exact arithmetic can show a 0."""
        try:
            if (mean := self._mean_at(x)) is None:
                return None
            exact_is_cheap = self.n <= _MAX_EXACT_N or self._telescopes(x)
            first = 2 * max(bits, x.height_bits() - 128)
            for doubling in range(_DOUBLINGS_IN_CLOSED_FORM if self._weights else _DOUBLINGS):
                with at_precision(first << doubling):
                    ball = as_ball(mean(enclose)) - enclose(self.target)
                if ball.is_zero() or ball.rel_accuracy_bits() > _CLEAR_BITS:
                    return ball
                if doubling and exact_is_cheap and ball.rad() < arb(2) ** -bits:
                    exact, exact_is_cheap = mean(exactly) - self.target, False
                    if not isinstance(exact, Symbolic):
                        return arb(exact)
        except LimitError as error:
            self.obstacle = error
        except Undefined:  # a method's formula has no value, though the model may have a law
            pass
        except InputError as error:  # there is no law
            self.obstacle = self.obstacle or error
            return None
        raise UndecidedError(f"E[K_{self.n}] could not be told from the mean at some {self.name}.")

    def _telescopes(self, x: fmpq) -> bool:
        """Say whether σ is one of -1, -2, ..., so that most factors of the exact mean cancel."""
        if not (self._weights and self._weights.slope):
            return False
        sigma = at(self._weights.sigma, {self.name: x})
        return is_whole(sigma) and -100 < sigma < 0

    def _mean_at(self, x: fmpq) -> Quantity | None:
        """Give E[K_n] at x, which may be an end just outside the range, or None if there
        is no law.
        """
        point = {self.name: x}
        if not self._weights:
            is_proved = self.n > _FEW_ITEMS and self._is_proved and self._is_in_range(x)
            return self.mean_of(replace(self.candidate, where=EVERYWHERE).at(point), is_proved)
        sigma, theta, slope = self._weights
        # These are the rule's own weights, and they are defined wherever the parameter is.
        weights = PitmanYorWeights(at(sigma, point), at(theta, point), slope)
        return PitmanYorMoments(weights, (1, 1), self.n).mean if weights.seat(self.n) else None

    def mean_of(self, model: Candidate, is_proved: bool = False) -> Quantity:
        """Give E[K_n] for a model with no parameter, in closed form or from the law of K_n.

        `is_proved` says that the model is already known to be exchangeable.
        """
        moments = closed_form(model, self.n) if self.n > _FEW_ITEMS else None
        if moments and (is_proved or Validity.of(model).is_exchangeable(self.n)):
            return moments.mean
        request = make_request(model, self.n, DEFAULT_DIGITS, self.limit)
        try:
            masses = block_count_masses(request)
            require_law(request)
        except LimitError:
            self._refute_quickly(model)
            raise
        if isinstance(masses, WithMoments):
            return masses.mean
        if len(masses.outcomes) == 1:
            return lambda lift: lift(ONE * masses.outcomes[0])
        return lambda lift: summed([p * k for p, k in zip(masses.entries(lift), masses.outcomes)])

    def _refute_quickly(self, model: Candidate) -> None:
        """Raise if there is plainly no law, since then it does not matter how large it would be."""
        if isinstance(model, Rule):
            Validity.of(model).require_no_bad_weights(self.n)
        elif Validity.of(structure_of(self.candidate).simplest).is_exchangeable(self.n):
            Validity.of(model).require_not_refuted(self.n)
        else:
            for sizes in (self.n,), (self.n - 1, 1):
                Validity.of(model).eppf(sizes)
