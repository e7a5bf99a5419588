"""The value of a model's one parameter at which E[K_n] is a given mean."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

from flint import arb

from ..arithmetic.conditions import Condition
from ..arithmetic.digits import Rounded, precision_for, read_digits, rounded_value
from ..arithmetic.enclosures import Ball, enclose
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import ZERO, Symbolic, Undefined, Value, parameters_of, symbol
from ..candidates.rules import Rule
from ..candidates.structure import PitmanYorWeights, is_written_plainly, pitman_yor_weights, seats
from ..errors import InputError, LimitError, RefutedError, UndecidedError, whole_number
from ..formulas.evaluation import condition_of, value_of
from ..formulas.inputs import as_expression
from ..formulas.parsing.refusals import excerpt
from ..formulas.presentation import DEFAULT_DIGITS
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from ..laws.block_counts import block_count_masses
from ..laws.calibration import closed_mean, enclosed_excess
from ..laws.calibration_range import Piece, pieces
from ..laws.calibration_search import Curve
from ..laws.masses import WithMoments
from ..verification.prover import has_probabilities
from .model import Model, candidate_of, validity_of
from .requests import make_request, require_law
from .spelling import as_model

Quantity: TypeAlias = Callable[[Lift], Mass]
Curves: TypeAlias = list[tuple[Callable[[Value], Value], Curve]]  # each with its piece's `place`

MAX_DIGITS = 1_000
# A search goes as far as 10^(2^rounds) towards an end of the range.
_ROUNDS, _ROUNDS_IN_CLOSED_FORM = 5, 10
_DOUBLINGS, _DOUBLINGS_IN_CLOSED_FORM = 5, 8  # of the precision, to learn a sign
_CLEAR_BITS = 32
_FEW_ITEMS = 30  # whose law costs less than a proof for all n
_MAX_EXACT_N = 20_000
_FEW_VALUES = 5  # if a limit stops all but these, it is the limit that the user should hear of


def calibrate(
    model: Model | str, n: int, *, mean: Any, digits: int = 15, limit: bool = True
) -> dict[str, Any]:
    """Give {name: value} for the one parameter, such that n items make `mean` blocks on average.

    The value is an `mpmath.mpf` whose digits are certified. `limit=False` lifts the limits on the
    laws that have to be computed where the mean has no closed form.

    >>> calibrate("crp()", 3, mean="11/6", digits=5)  # 1 + 1/2 + 1/3
    {'alpha': mpf('1.0000')}
    """
    model, n = as_model(model), whole_number("n", n)
    digits = read_digits(digits) or DEFAULT_DIGITS
    if digits > MAX_DIGITS:
        raise LimitError(f"digits={digits} is past the limit of {MAX_DIGITS:,} for a calibration.")
    if len(names := model.parameters) != 1:
        advice = "give all but one a value" if names else "leave one out, as in crp()"
        raise InputError(
            f"calibrate needs exactly one free parameter, and {model!r} has "
            f"{' and '.join(names) or 'none'}: {advice}."
        )
    target = value_of(formula := as_expression(mean, "mean", block=False, state=False), "mean")
    if parameters_of(target):
        raise InputError(f"mean={plain(formula)} must be a number, from 1 to n={n}.")
    return {names[0]: _Calibration(model, names[0], n, target, limit).solve(digits).to_python()}


@dataclass
class _Calibration:
    model: Model
    name: str
    n: int
    target: Value
    limit: bool
    obstacle: InputError | None = None  # why some value in the stated range gave no mean
    doubt: UndecidedError | None = None  # some value may itself be a root

    def solve(self, digits: int) -> Rounded:
        parts = pieces(self._range, self.name)
        curves = [(x.place, Curve(partial(self._excess, x), x.low, x.high, x.whole)) for x in parts]
        with at_precision(precision_for(DEFAULT_DIGITS)):
            for _, curve in curves:
                curve.survey()
            if not (roots := _roots(curves, digits)):
                if isinstance(self.obstacle, LimitError) and len(_excesses(curves)) < _FEW_VALUES:
                    raise self.obstacle
                for _, curve in curves:
                    curve.explore(_ROUNDS_IN_CLOSED_FORM if self._weights else _ROUNDS)
                roots = _roots(curves, digits)
            if len(roots) != 1:
                raise (
                    self._several(roots, curves)
                    if roots
                    else (self.doubt or self._unreached(curves))
                )
        return roots[0]

    # E[K_n] at one value.

    @cached_property
    def _range(self) -> Condition:
        return condition_of(candidate_of(self.model).stated_range)

    @cached_property
    def _weights(self) -> PitmanYorWeights | None:
        """An EPPF's ratios give its law only if it is consistent."""
        candidate = candidate_of(self.model)
        weights = pitman_yor_weights(candidate)
        trusted = weights and (
            isinstance(candidate, Rule) or validity_of(self.model).is_exchangeable(self.n)
        )
        return weights if trusted else None

    @cached_property
    def _is_plain(self) -> bool:
        return self._weights is not None and is_written_plainly(
            candidate_of(self.model), self._weights
        )

    @cached_property
    def _is_proved(self) -> bool:
        """Whether one proof covers every value in the stated range."""
        return not candidate_of(self.model).free_parameters and bool(
            validity_of(self.model).verdict(self.n).proof
        )

    def _excess(self, piece: Piece, t: Value, bits: int) -> Ball | None:
        """Enclose E[K_n] - mean so that its sign is certain, or give None if there is no law."""
        if (x := piece.place(t)) is None or condition_at(self._range, {self.name: x}) is not True:
            return None
        try:
            excess = self._by_weights(x, self._weights) if self._weights else self._by_structure(x)
            return excess and self._signed(excess, bits)
        except (RefutedError, LimitError) as error:
            if not isinstance(self.obstacle, LimitError):
                self.obstacle = error
            return None
        except UndecidedError as error:
            self.doubt = error
            raise

    def _at(self, x: Value) -> Model:
        return Model(candidate_of(self.model).at({self.name: x}), self.model.label)

    def _by_weights(self, x: Value, weights: PitmanYorWeights) -> Quantity | None:
        if not self._is_plain:
            model = self._at(x)
            rule = candidate_of(model) if isinstance(candidate_of(model), Rule) else None
            if not (
                has_probabilities(rule, self.n)
                if rule
                else validity_of(model).is_exchangeable(self.n)
            ):
                return None
        try:
            sigma, theta = (at(value, {self.name: x}) for value in weights[:2])
        except Undefined:  # the weights have another form at this one value
            return self._by_law(x)
        weights = PitmanYorWeights(sigma, theta, weights.slope)
        if self._is_plain and not seats(weights, self.n):
            return None
        return self._enclosed_by(partial(enclosed_excess, weights, self.n, self.target), x)

    def _by_structure(self, x: Value) -> Quantity:
        model = self._at(x)
        mean = closed_mean(candidate_of(model), self.n) if self.n > _FEW_ITEMS else None
        if mean is None or not (self._is_proved or validity_of(model).verdict(self.n).proof):
            return self._by_law(x)
        return self._enclosed_by(lambda: mean() - enclose(self.target), x)

    def _enclosed_by(self, closed_form: Callable[[], Ball], x: Value) -> Quantity:
        return lambda lift: closed_form() if lift is enclose else self._by_law(x)(lift)

    def _by_law(self, x: Value) -> Quantity:
        model = self._at(x)
        question = make_request(model, self.n, DEFAULT_DIGITS, self.limit)
        masses = block_count_masses(question)
        require_law(model, question)
        if isinstance(masses, WithMoments):
            return lambda lift: masses.mean(lift) - lift(self.target)
        weights = [k - self.target for k in masses.outcomes]
        return lambda lift: summed([p * lift(w) for p, w in zip(masses.entries(lift), weights)])

    def _signed(self, excess: Quantity, bits: int) -> Ball:
        """Raise the precision until the sign shows. Only exact arithmetic can show a 0."""
        exact_is_cheap = self.n <= _MAX_EXACT_N
        for doubling in range(_DOUBLINGS_IN_CLOSED_FORM if self._weights else _DOUBLINGS):
            with at_precision(2 * bits << doubling):
                ball = arb(excess(enclose))
            if ball.is_zero() or ball.rel_accuracy_bits() > _CLEAR_BITS:
                return ball
            if doubling and exact_is_cheap and ball.rad() < arb(2) ** -bits:
                exact, exact_is_cheap = excess(exactly), False
                if not isinstance(exact, Symbolic):
                    return arb(exact)
        raise UndecidedError(
            f"At some value of {self.name}, {self._mean} is too close to mean={self._target} to "
            "tell whether they are equal."
        )

    # What to say if there is not exactly one root.

    @property
    def _mean(self) -> str:
        return f"E[K_{self.n}]"

    @property
    def _target(self) -> str:
        return excerpt(plain(formula_of(self.target)))

    def _several(self, roots: list[Rounded], curves: Curves) -> InputError:
        if all(y.is_zero() for y in _excesses(curves)):
            return InputError(f"{self._mean} is {self._target} whatever {self.name} is.")
        values = sorted(float(root.decimal) for root in roots)
        shown = ", ".join(map(_short, values[:6])) + ", ..." * (len(values) > 6)
        return InputError(
            f"mean={self._target} is reached at more than one {self.name} ({shown}): narrow its "
            f'range with where (--where), as in "{self.name} > {sum(values[-2:]) / 2:.6g}".'
        )

    def _unreached(self, curves: Curves) -> InputError:
        if not (means := list(map(self._value, _excesses(curves)))):
            return self.obstacle or InputError(f"No {self.name} was found that gives a law.")
        low, high = _short(min(means)), _short(max(means))
        span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
        where = self.model.where
        among = f"its range{f', {where}' * (' or ' not in where)}" if where else "its values"
        message = f"mean={self._target} cannot be reached: {self._mean} {span} over {among}."
        if not self._is_monotone:
            message = (
                f"No {self.name} was found that can reach mean={self._target}: in a search of "
                f"{among}, {self._mean} {span}."
            )
        for place, curve in curves:
            for ends in curve.jumps:
                first, second = (
                    f"{_short(self._value(curve.known[t]))} at {self.name}={_simple(place(t))}"
                    for t in ends
                )
                return InputError(f"{message} It jumps from {first} to {second}.")
        at_an_end = low != high and _short(self._value(arb(0))) in (low, high)
        return InputError(message + " It only approaches that end." * at_an_end)

    @property
    def _is_monotone(self) -> bool:
        """E[K_n] grows with σ and with θ, so then the ends of the range show all its values."""
        if not self._weights or not self._is_plain:
            return False
        first, second = (_slope(x, self.name) for x in self._weights[:2])
        return first is not None and second is not None and first * second >= 0

    def _value(self, excess: Ball) -> float:
        return float(excess + enclose(self.target))


def _roots(curves: Curves, digits: int) -> list[Rounded]:
    found = [root for _, curve in curves for root in curve.inexact_roots(digits)]
    exact = {place(t) for place, curve in curves for t in curve.zeros()}
    return found + [rounded_value(x, digits) for x in exact]


def _excesses(curves: Curves) -> list[Ball]:
    return [y for _, curve in curves for y in curve.known.values() if y is not None]


def _slope(x: Value, name: str) -> Value | None:
    """Give the rational slope of x in the parameter, or None if it has none."""
    if not parameters_of(x):
        return 0
    slope = (x - at(x, {name: ZERO})) / symbol(name)
    return None if isinstance(slope, Symbolic) else slope


def _short(x: float) -> str:
    return f"{x:.0f}" if 1e5 < abs(x) < 1e15 else f"{x:.6g}"


def _simple(x: Value) -> str:
    return str(x) if x.height_bits() < 32 else _short(float(x))
