"""The value of a model's one parameter at which E[K_n] is a given mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any, TypeAlias

from flint import arb

from ..arithmetic.conditions import Condition, positive
from ..arithmetic.digits import Rounded, read_digits, rounded, rounded_value
from ..arithmetic.enclosures import Ball, bounds, enclose
from ..arithmetic.factorials import is_whole
from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.substitution import at, condition_at
from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, parameters_of, rational
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule
from ..candidates.structure import PitmanYorWeights, structure_of
from ..errors import InputError, InternalError, LimitError, UndecidedError, whole_number
from ..families.spelling import as_model
from ..formulas.evaluation import condition_of, value_of
from ..formulas.expression import EVERYWHERE
from ..formulas.inputs import as_expression
from ..formulas.parsing.refusals import excerpt
from ..formulas.presentation import DEFAULT_DIGITS
from ..formulas.printing import plain
from ..formulas.writing import formula_of
from ..laws.block_counts import block_count_masses
from ..laws.gibbs.pitman_yor import PitmanYorMoments
from ..laws.masses import WithMoments
from ..laws.moments import closed_form
from ..models.model import Model, candidate_of
from ..models.requests import make_request, require_law
from ..verification.validity import Validity
from .calibration.bounds import MeanBounds
from .enclosing.intervals import Interval
from .enclosing.isolation import Bounds, Bracket, Isolation
from .enclosing.open_boxes import OpenBox, Span

Quantity: TypeAlias = Callable[[Lift], Mass]

MAX_DIGITS = 1_000
_FEWEST_SPANS, _MOST_SPANS, _STATES_IN_ALL = 80, 1_500, 1_000_000
_DOUBLINGS, _DOUBLINGS_IN_CLOSED_FORM = 5, 8  # of the precision, to learn a sign
_CLEAR_BITS = 32
_FEW_ITEMS = 30  # whose law costs less than a proof for all n
_MAX_EXACT_N = 20_000
_MOST_SHOWN = 8
_AGREEMENT = 1e-6  # between means, with room for a model that computes in floats


def calibrate(
    model: Model | str, n: int, *, mean: Any, digits: int = 15, limit: bool = True
) -> dict[str, Any]:
    """Give {name: value} for the one parameter, such that n items make `mean` blocks on average.

    The value is proved to be the only one, and is an `mpmath.mpf` whose digits are certified.
    `limit=False` lifts the limits on the work where the mean has no closed form.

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
    excess = _Excess(candidate_of(model), names[0], n, target, limit)
    return {names[0]: _only_root(model, excess, digits).to_python()}


@dataclass
class _Excess:
    """E[K_n] - mean, as a function of the parameter. Its domain is where n items have a law."""

    candidate: Candidate
    name: str
    n: int
    target: Value
    limit: bool
    obstacle: InputError | None = None  # why some value in the stated range gave no mean
    _constants: dict[tuple[int, int], Ball] = field(default_factory=dict)

    @cached_property
    def bounds(self) -> MeanBounds:
        def mean_of(part: Candidate) -> Ball:
            if (key := (id(part), working_bits())) not in self._constants:
                self._constants[key] = arb(self.mean_of(part)(enclose))
            return self._constants[key]

        def is_exchangeable(part: Candidate) -> bool:
            return Validity.of(part).is_exchangeable(self.n) is True

        return MeanBounds(self.candidate, self.name, self.n, self.limit, mean_of, is_exchangeable)

    def over(self, span: Span, closely: bool) -> Bounds | None:
        box = OpenBox({self.name: span})
        if (not closely and box.holds(self._misses_the_end)) or not (
            found := self.bounds.over(box, closely)
        ):
            return None

        def limit(end: Value) -> Ball | None:
            with suppress(UndecidedError):
                return self._signed(end, 64) if box.reaches({self.name: end}) else None
            return None

        return found._replace(values=found.values - Interval.of(self.target), limit=limit)

    @cached_property
    def _misses_the_end(self) -> Condition:
        """A mean of 1 needs that the second item never opens a block, and one of n that it does."""
        if isinstance(rule := self.candidate, Rule) and self.n > 1 and self.target in (1, self.n):
            with suppress(Undefined):
                return positive(rule.weights((1,)).values[self.target == 1])
        return False

    # At one value.

    def at(self, x: Value, bits: int) -> Ball | None:
        return self._signed(x, bits) if condition_at(self._range, {self.name: x}) else None

    @cached_property
    def _range(self) -> Condition:
        return condition_of(self.candidate.stated_range)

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

    def _signed(self, x: Value, bits: int) -> Ball | None:
        """Raise the precision until the sign shows. Only exact arithmetic can show a 0."""
        try:
            if (mean := self._mean_at(x)) is None:
                return None
            exact_is_cheap = self.n <= _MAX_EXACT_N or self._telescopes(x)
            first = 2 * max(bits, x.height_bits() - 128)
            for doubling in range(_DOUBLINGS_IN_CLOSED_FORM if self._weights else _DOUBLINGS):
                with at_precision(first << doubling):
                    ball = arb(mean(enclose)) - enclose(self.target)
                if ball.is_zero() or ball.rel_accuracy_bits() > _CLEAR_BITS:
                    return ball
                if doubling and exact_is_cheap and ball.rad() < arb(2) ** -bits:
                    exact, exact_is_cheap = mean(exactly) - self.target, False
                    if not isinstance(exact, Symbolic):
                        return arb(exact)
        except LimitError as error:
            self.obstacle = error
        except Undefined:
            return None
        except InputError as error:  # there is no law
            self.obstacle = self.obstacle or error
            return None
        raise UndecidedError(f"E[K_{self.n}] could not be told from the mean at some {self.name}.")

    def _telescopes(self, x: Value) -> bool:
        """Say whether σ is one of -1, -2, ..., so that most factors of the exact mean cancel."""
        sigma = self._weights_at(x).sigma if self._weights and self._weights.slope else ZERO
        return is_whole(sigma) and -100 < sigma < 0

    def _weights_at(self, x: Value) -> PitmanYorWeights:
        assert self._weights
        sigma, theta = (at(value, {self.name: x}) for value in self._weights[:2])
        return PitmanYorWeights(sigma, theta, self._weights.slope)

    def _mean_at(self, x: Value) -> Quantity | None:
        point = {self.name: x}

        def model() -> Candidate:
            return replace(self.candidate, where=EVERYWHERE).at(point)

        if not self._weights:
            is_proved = self.n > _FEW_ITEMS and self._is_proved
            return self.mean_of(model(), is_proved and bool(condition_at(self._range, point)))
        if not (weights := self._weights_at(x)).seat(self.n):
            return None
        return PitmanYorMoments(weights, (1, 1), self.n).mean

    def mean_of(self, model: Candidate, is_proved: bool = False) -> Quantity:
        moments = closed_form(model, self.n) if self.n > _FEW_ITEMS else None
        if moments and (is_proved or Validity.of(model).is_exchangeable(self.n)):
            return moments.mean
        return self._by_law(model)

    def _by_law(self, model: Candidate) -> Quantity:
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


def _only_root(model: Model, f: _Excess, digits: int) -> Rounded:
    patience = min(max(_STATES_IN_ALL // f.bounds.cost, _FEWEST_SPANS), _MOST_SPANS)
    with at_precision(128):
        found = Isolation(f, patience if f.limit else _MOST_SPANS)
        if isinstance(f.obstacle, LimitError) and found.doubts and not _has_values(found):
            raise f.obstacle
        roots = [rounded_value(x, digits) for x in found.points]
        roots += [_root(bracket, digits) for bracket in found.brackets]
        if len(roots) == 1 and not found.doubts and not found.stretches:
            # Where the mean is steep, it is near the target only very near the root.
            closer = (_root(bracket, MAX_DIGITS) for bracket in found.brackets)
            centres = (bounds(root.ball.mid())[0] for root in chain(roots, closer))
            _confirm(model, f, found.points or centres)
            return roots[0]
        mean = f"mean={excerpt(plain(formula_of(f.target)))}"
        if found.stretches:
            raise InputError(_constant(f, found, mean, digits))
        values = sorted(root.ball.mid() for root in roots)
        if found.doubts:
            raise UndecidedError(_in_doubt(f, found, mean, values, digits))
        if roots:
            raise InputError(
                f"{mean} is reached at more than one {f.name} ({_listed(values)}): narrow its "
                f'range with where (--where), as in "{f.name} > {_between(*values[-2:])}".'
            )
        raise _unreached(f, found, mean, patience)


def _root(bracket: Bracket, digits: int) -> Rounded:
    """Round a root. If it seems to lie half-way between two decimals, try that very point."""
    to_digits = partial(rounded, lambda lift: bracket.root(), affordable=False)
    try:
        return to_digits(digits)
    except UndecidedError:
        half_way = rational(Fraction(to_digits(digits + 1).decimal))
        if bracket.low[0] < half_way < bracket.high[0] and bracket.f.at(half_way, 64) == 0:
            return rounded_value(half_way, digits)
        raise


def _confirm(model: Model, f: _Excess, approximations: Iterable[Value]) -> None:
    """Compute the mean again, from the model with a number in place of its parameter."""
    for x in approximations:
        try:
            member = candidate_of(model.subs({f.name: formula_of(x)}))
        except InputError as error:
            raise InternalError(f"The value that was found is refused by subs: {error}") from None
        mean = arb(f.mean_of(member, is_proved=True)(enclose))
        if not abs(mean - enclose(f.target)) > _AGREEMENT:
            return
    raise InternalError(
        f"calibrate found {f.name} = {_simple(x)}, but with that value put into the model, "
        f"E[K_{f.n}] is {_short(mean, 9)}."
    )


def _has_values(found: Isolation) -> bool:
    return any(y is not None for y in found.known.values())


def _constant(f: _Excess, found: Isolation, mean: str, digits: int) -> str:
    """Name the stretches on which the mean is as asked, and whatever lies outside them."""
    stretches = _merged(found.stretches, found.points.__contains__)

    def is_outside(x: Value) -> bool:
        return not any((a is None or a < x) and (b is None or x < b) for a, b in stretches)

    values = [*map(arb, filter(is_outside, found.points))]
    values += [_root(bracket, digits).ball.mid() for bracket in found.brackets]
    said = f"{mean} is reached at every {_spans(f.name, stretches)}: the mean is constant there."
    if values:
        said += f" It is also reached at {f.name} = {_listed(sorted(values))}."
    if found.doubts:
        said += f" It could not be settled for {_spans(f.name, _merged(found.doubts))}."
    return said


def _in_doubt(f: _Excess, found: Isolation, mean: str, values: list[Ball], digits: int) -> str:
    said = [f"{mean} is reached at {f.name} = {_listed(values, digits)}"] if values else []
    crossings = []
    for bracket in found.crossings[:_MOST_SHOWN]:
        with suppress(UndecidedError):
            if Span(bracket.low[0], bracket.high[0]) in found.doubts:
                crossings.append(_root(bracket, digits).ball)
    if crossings:
        said.append(f"E[K_{f.n}] passes {mean} at {f.name} = {_listed(crossings, digits)}")
    doubt = f"could not be settled for {_spans(f.name, _merged(found.doubts))}"
    if said:
        return f"{', and '.join(said)}. Whether there are other values {doubt}."
    return f"Whether {mean} can be reached {doubt}. It is reached nowhere else."


def _unreached(f: _Excess, found: Isolation, mean: str, patience: int) -> InputError:
    jumps, tolerance = found.crossings, 2e-7
    least, most = (found.supremum(side, tolerance, patience // 8) for side in (-1, 1))
    if not most.high.is_finite():
        return f.obstacle or InputError(f"No {f.name} gives {f.n} items a law.")

    def shown(excess: Ball) -> str:
        return _short(excess + enclose(f.target))

    low, high = shown(-least.high), shown(most.high)
    span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
    if not all(x.high - x.low < tolerance for x in (least, most)):
        span = f"stays between {low} and {high}"
    where = f.candidate.stated_range != EVERYWHERE and plain(f.candidate.stated_range)
    among = f"its range{f', {where}' * (' or ' not in where)}" if where else "its values"
    message = f"{mean} cannot be reached: E[K_{f.n}] {span} over {among}."
    if jumps:
        first, second = (f"{shown(y)} at {f.name}={_simple(x)}" for x, y in jumps[0][1:])
        if f.over(Span(jumps[0].low[0], jumps[0].high[0]), False) is None:
            return InputError(f"{message} It jumps from {first} to {second}.")
        return InputError(f"{message} It skips that mean on its way from {first} to {second}.")
    if span.startswith("runs") and f.target in (1, f.n) and shown(arb(0)) in (low, high):
        message += " It only approaches that end, to within the digits shown."
    return InputError(message)


def _short(x: Ball, digits: int = 6) -> str:
    if 10**digits <= abs(x) < 1e15:
        return f"{float(x):.0f}"
    if digits <= 15 and 1e-300 < abs(x) < 1e300:
        return f"{float(x):.{digits}g}"
    return str(x.mid().str(digits, radius=False))


def _listed(values: list[Ball], digits: int = 6) -> str:
    """Write the first few, with enough digits to tell them apart."""
    while len({_short(x, digits) for x in values}) < len(values) and digits < 30:
        digits += 3
    texts = [_short(x, digits) for x in values]
    return ", ".join(texts[:_MOST_SHOWN]) + ", ..." * (len(texts) > _MOST_SHOWN)


def _between(low: Ball, high: Ball) -> str:
    return str(Span(bounds(low)[0], bounds(high)[0]).inner) if low < high else _short(low)


def _simple(x: Value) -> str:
    return str(x) if x.height_bits() < 32 else _short(arb(x))


def _merged(spans: list[Span], may_join: Callable[[Value], bool] = lambda x: True) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.inner):
        joins = merged and merged[-1].high == span.low and may_join(span.low)
        merged.append(Span(merged.pop().low, span.high) if joins else span)
    return merged


def _spans(name: str, spans: list[Span]) -> str:
    def text(low: Value, high: Value) -> str:
        ends = "-inf" if low is None else _simple(low), "inf" if high is None else _simple(high)
        return f"near {ends[0]}" if ends[0] == ends[1] else f"in ({', '.join(ends)})"

    texts = list(dict.fromkeys(text(*span) for span in spans))
    return f"{name} {' or '.join(texts[:_MOST_SHOWN])}{' or ...' * (len(texts) > _MOST_SHOWN)}"
