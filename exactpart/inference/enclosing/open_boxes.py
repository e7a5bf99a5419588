"""What can be proved of values and conditions while each parameter runs over an open interval.

Every answer is safe but may be weak, and gets better as the box shrinks.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq

from ...arithmetic.conditions import SIGNS, Condition, Junction, both, positive
from ...arithmetic.enclosures import enclose, integer_part, sign
from ...arithmetic.functions import apply
from ...arithmetic.powers import log
from ...arithmetic.rings import Atom, Polynomial
from ...arithmetic.substitution import Point, as_call, at, replace_atoms
from ...arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    gamma_scale,
    generator,
    numerator_and_denominator,
    parameters_of,
    quotient,
    symbol,
    total,
)
from ...errors import LimitError, UndecidedError
from .intervals import AT_ONE, AT_ZERO, NONNEGATIVE, REALS, Interval

_UNSETTLED = (Undefined, UndecidedError, LimitError)


class Span(NamedTuple):
    """The numbers strictly between two rationals. An end that is None is infinite."""

    low: Any = None
    high: Any = None

    @property
    def inner(self) -> Value:
        """A simple rational well inside, so that repeated splitting meets any simple rational.

        >>> Span().inner, Span(fmpq(3, 10), fmpq(2, 5)).inner, Span(fmpq(4)).inner
        (0, 1/3, 16)
        """
        low, high = self
        if low is None or low < 0:
            is_negative = high is not None and high <= 0
            return -Span(-high, None if low is None else -low).inner if is_negative else ZERO
        if high is None:
            return ONE if low < 1 else fmpq(max(low.ceil() ** 2, 2))
        if low == 0 and high < fmpq(1, 8):
            return 1 / fmpq((1 / high).floor() ** 2)
        if high > 64 * low > 0:  # halve the number of digits between them
            return fmpq(2) ** (sum(x.p.bit_length() - x.q.bit_length() for x in self) // 2)
        return _simplest((3 * low + high) / 4, (low + 3 * high) / 4)

    @property
    def bits(self) -> int:
        """How long its ends are."""
        return max((int(end.height_bits()) for end in self if end is not None), default=0)

    def interval(self, shift: Value = ZERO) -> Interval:
        return Interval.between(*(arb("nan" if x is None else x - shift) for x in self))


def _simplest(low: Value, high: Value) -> Value:
    """Give a fraction with the least denominator in [low, high], by its continued fraction."""
    if (middle := ((low + high) / 2).round()) >= low and middle <= high:
        return fmpq(middle)
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while (last := low.ceil()) > high:
        digit = last - 1
        p, q, earlier_p, earlier_q = digit * p + earlier_p, digit * q + earlier_q, p, q
        low, high = 1 / (high - digit), 1 / (low - digit)
    return fmpq(last * p + earlier_p, last * q + earlier_q)


class OpenBox:
    """A span for each parameter. Use it at one working precision, since it remembers.

    >>> a = symbol("a")
    >>> box = OpenBox({"a": Span(ONE)})
    >>> box.holds(positive(a - 1)), float(box.enclose(a / (a + 1)).low)
    (True, 0.5)
    """

    def __init__(self, spans: Mapping[str, Span]) -> None:
        self.spans, self.centre = spans, {name: span.inner for name, span in spans.items()}
        self._branches: dict[Atom, Value | None] = {}  # what atoms such as floor(a) are in this box
        for method in (
            "holds",
            "signs",
            "smooth",
            "enclose",
            "_atom",
            "_quotient",
            "size",
            "slope",
        ):
            setattr(self, method, cache(getattr(self, method)))

    @property
    def condition(self) -> Condition:
        ends = ((name, *x) for name, span in self.spans.items() for x in zip((1, -1), span))
        return both(*(positive((symbol(x) - end) * s) for x, s, end in ends if end is not None))

    def holds(self, condition: Condition) -> bool | None:
        """Say whether the condition holds everywhere or nowhere, or give None."""
        if isinstance(condition, bool):
            return condition
        if isinstance(condition, Junction):
            decisive, answers = condition.kind == "or", set(map(self.holds, condition.parts))
            return decisive if decisive in answers else None if None in answers else not decisive
        x, kind = self.smooth(condition.value), condition.kind
        if kind in SIGNS:
            signs = self.signs(condition.value)
            if signs.isdisjoint(SIGNS[kind]):
                return False
            return True if signs <= SIGNS[kind] and x is not None else None
        if x is None or (m := self._floor(x)) is None:
            return None
        signs = self.signs(x - m)
        return (signs == {0}) == (kind == "integer") if len(signs) == 1 else None

    def signs(self, x: Value) -> set[int]:
        """Give a set that holds the sign of x wherever it is defined."""
        if (smooth := self.smooth(x)) is not None:
            x = smooth
        if not parameters_of(x):
            with suppress(*_UNSETTLED):
                return {sign(x)}
            return REALS.signs
        return self._signs_by_factors(x)

    def _signs_by_factors(self, x: Value) -> set[int]:
        content, factors = x.factors
        signs = {sign(content)}
        for factor, power in factors:
            own = self._signs_of_factor(factor) - ({0} if power < 0 else set())
            signs = {s * t ** abs(power) for s in signs for t in own}
        return signs

    def _signs_of_factor(self, x: Value) -> set[int]:
        signs, (atom, *_) = self._quotient(x).signs, x.atoms
        if len(signs) == 1 or not self._has_smooth_atoms(x):
            return signs
        if x == generator(atom) and atom.kind in ("exp", "root", "^"):
            return {1}
        if x == generator(atom) and atom.kind == "rgamma":
            u = atom.arguments[0] + atom.order
            return self.signs(gamma_scale(atom)) if self.signs(u) == {1} else signs
        if len(x.parameters) == 1:  # a monotone factor may be 0 at an end, which is left out
            (name,) = x.parameters
            slope: Any = derivative(x, name)
            for trend in (1, -1) if slope is not None else ():
                if self._quotient(slope).signs == {trend}:
                    for side, end in zip((trend, -trend), self.spans[name]):
                        with suppress(*_UNSETTLED):
                            if end is not None and sign(at(x, {name: end})) * side >= 0:
                                return {side}
        return signs

    def _has_smooth_atoms(self, x: Value) -> bool:
        return all(self._branch(atom) == generator(atom) for atom in x.atoms)

    def _floor(self, x: Value) -> Value | None:
        with suppress(*_UNSETTLED):
            m = integer_part(at(x, self.centre))
            if -1 not in self.signs(x - m) and self.signs(m + 1 - x) == {1}:
                return m
        return None

    # Where a value is one analytic formula.

    def smooth(self, x: Value) -> Value | None:
        """Write x with no cases, if it is then defined and analytic throughout the box."""
        if not parameters_of(x):
            return x
        branches: dict[Atom, Any] = {atom: self._branch(atom) for atom in x.atoms}
        if any(branch is None for branch in branches.values()):
            return None
        if not self._has_smooth_atoms(x):
            with suppress(*_UNSETTLED):
                return self.smooth(replace_atoms(x, branches.__getitem__))
            return None
        below = numerator_and_denominator(x)[1]
        return x if below == 1 or 0 not in self.signs(below) else None

    def _branch(self, atom: Atom) -> Value | None:
        if atom not in self._branches:
            is_plain = atom.kind == "parameter" or not atom.parameters
            known = atom.parameters <= self.spans.keys()
            self._branches[atom] = (
                None if not known else generator(atom) if is_plain else self._case(atom)
            )
        return self._branches[atom]

    def _case(self, atom: Atom) -> Value | None:
        match atom.kind, atom.arguments:
            case "if", (test, x, y):
                answer = self.holds(test)
                return None if answer is None else self.smooth(x if answer else y)
            case "abs", (x,):
                return self._greater(x, -x, 1)
            case "max" | "min", (x, y):
                return self._greater(x, y, 1 if atom.kind == "max" else -1)
        arguments: list[Any] = list(map(self.smooth, atom.arguments))
        if any(x is None for x in arguments):
            return None
        match atom.kind, arguments:
            case "floor", (x,):
                return self._floor(x)
            case "^", (0, y):
                return ZERO if self.signs(y) == {1} else None
            case "log" | "root" | "^" | "digamma", (x, *_) if self.signs(x) != {1}:
                return None
            case "rf" | "binomial" | "sum over" | "prod over", _:
                return None
        if tuple(arguments) == atom.arguments:
            return generator(atom)
        with suppress(*_UNSETTLED):
            name, inside = as_call(atom)
            return self.smooth(
                apply(name, *list[Any](map(self.smooth, inside)))[0] / gamma_scale(atom)
            )
        return None

    def _greater(self, x: Value, y: Value, side: int) -> Value | None:
        signs = self.signs(x - y)
        if self.smooth(x - y) is None or {-1, 1} <= signs:
            return None
        return self.smooth(y if -side in signs else x)

    def reaches(self, point: Point) -> bool:
        """Say whether the cases that were chosen so far also hold at a point on the boundary."""
        cases = [(generator(atom), x) for atom, x in self._branches.items() if x is not None]
        with suppress(*_UNSETTLED):
            return all(x == y or at(x, point) - at(y, point) == 0 for x, y in cases)
        return False

    def trend(self, name: str, *drivers: Value) -> Interval | None:
        """Enclose the slope, in the parameter `name`, of anything that grows with each driver."""
        slopes = [slope for x in drivers if (slope := self.slope(x, name))]
        signs = set[int]().union(*(slope.signs for slope in slopes)) - {0}
        if len(slopes) < len(drivers) or len(signs) > 1:
            return None
        return AT_ZERO if not signs else NONNEGATIVE if 1 in signs else -NONNEGATIVE

    def slope(self, x: Value, name: str) -> Interval | None:
        """Enclose a derivative of x, if x is analytic throughout the box."""
        smooth = self.smooth(x)
        slope = None if smooth is None else derivative(smooth, name)
        return None if slope is None else AT_ZERO if slope == 0 else self.enclose(slope)

    # Enclosures.

    def enclose(self, x: Value) -> Interval:
        """Enclose x wherever it is defined."""
        interval = self._quotient(x if (smooth := self.smooth(x)) is None else smooth)
        if interval.low < 0 < interval.high and len(signs := self.signs(x) - {0}) == 1:
            return interval & (NONNEGATIVE if 1 in signs else -NONNEGATIVE)
        return interval

    def _quotient(self, x: Value) -> Interval:
        """Near infinity or a pole, take out the largest terms. Elsewhere, expand at the centre."""
        if not parameters_of(x):
            return Interval.of(x)
        (up, above), (down, below) = (self._by_largest(x, p) for p in (x.numerator, x.denominator))
        interval = self._monomial(x, [i - j for i, j in zip(up, down)]) * above * below**-1
        if len(x.numerator) == len(x.denominator) == 1:
            return interval
        if x.is_polynomial:
            return interval & self._expanded(x)
        top, bottom = numerator_and_denominator(x)
        return interval & self._quotient(top) * self.enclose(bottom) ** -1

    def _by_largest(self, x: Value, p: Polynomial) -> tuple[list[int], Interval]:
        """Give the exponents of the term that is largest at the centre, and p over its monomial."""
        sizes = [self.size(generator(a)) if a in x.atoms else 1 for a in x.ring.atoms]
        terms = [(list(map(int, exponents)), c) for exponents, c in p.terms()]
        lead, _ = max(terms, key=lambda t: (arb(abs(t[1])) * prod(map(pow, sizes, t[0]))).mid())
        shares = (
            self._monomial(x, [i - j for i, j in zip(exponents, lead)]) * Interval.of(c)
            for exponents, c in terms
        )
        return lead, sum(shares, AT_ZERO)

    def size(self, x: Value) -> Value:
        """Give about |x| at the centre."""
        with suppress(*_UNSETTLED):
            return abs(enclose(at(x, self.centre))).mid()
        return arb(1)

    def _monomial(self, x: Value, exponents: list[int]) -> Interval:
        """Exponentials are joined, so that 3^r/2^r is known to grow."""
        powers = {atom: e for atom, e in zip(x.ring.atoms, exponents) if e}
        joined = [atom for atom in powers if atom.kind == "exp" and atom.parameters]
        interval = AT_ONE
        if len(joined) > 1:
            exponent = total(atom.arguments[0] * powers.pop(atom) / atom.order for atom in joined)
            interval = self.enclose(exponent).image(arb.exp) & NONNEGATIVE
        return prod((self._atom(atom) ** e for atom, e in powers.items()), start=interval)

    def _expanded(self, x: Value) -> Interval:
        images, ranges = [], []
        for atom, variable in x.ring.generators.items():
            span = self.spans.get(atom.name, Span())
            is_bounded = None not in span
            shift = (span.low + span.high) / 2 if is_bounded else ZERO
            images.append(variable + shift)
            is_used = atom in x.atoms
            ranges.append(span.interval(shift) if is_bounded else is_used and self._atom(atom))
        terms = (
            prod((t ** int(e) for t, e in zip(ranges, exponents) if e), start=Interval.of(c))
            for exponents, c in x.numerator.compose(*images).terms()
        )
        return sum(terms, AT_ZERO)

    def _atom(self, atom: Atom) -> Interval:
        if not atom.parameters:
            return Interval.of(generator(atom))
        if atom.kind == "parameter":
            return self.spans.get(atom.name, Span()).interval()
        if atom.kind == "if":
            (_, x, y), answer = atom.arguments, self.holds(atom.arguments[0])
            return self.enclose(y if answer is False else x) | self.enclose(x if answer else y)
        u, *others = map(self.enclose, atom.arguments)
        match atom.kind:
            case "exp":
                return u.image(lambda t: (t / atom.order).exp()) & NONNEGATIVE
            case "log":
                return u.image(arb.log)
            case "root":
                return u.image(lambda t: t.root(atom.order)) & NONNEGATIVE
            case "^" if u.low >= 0 and u.high > 0:
                return (u.image(arb.log) * others[0]).image(arb.exp) & NONNEGATIVE
            case "digamma" if u.low >= 0:
                return u.image(arb.digamma)
            case "rgamma":
                u += Interval.of(atom.order)
                if u.low >= 2:
                    own = -u.image(lambda t: -t.rgamma()) & NONNEGATIVE
                else:
                    own = Interval.of(u.low.union(u.high).rgamma())
                return own * self.enclose(gamma_scale(atom)) ** -1
            case "floor":
                return u.image(arb.floor)
            case "abs":
                return abs(u)
            case "min" | "max":
                return Interval(*map(min if atom.kind == "min" else max, u, others[0]))
        return REALS


@lru_cache(maxsize=1 << 12)
def derivative(x: Value, name: str) -> Value | None:
    """Differentiate, or give None if the parameter is inside a function with cases.

    >>> derivative(log(symbol("a") ** 2 + 1), "a")
    (2*a)/(a^2 + 1)
    """
    if name not in parameters_of(x):
        return ZERO
    p, q, terms = x.numerator, x.denominator, []
    for i, atom in enumerate(x.ring.atoms):
        if atom in x.atoms and name in atom.parameters:
            if (inner := _derivative_of_atom(atom, name)) is None:
                return None
            terms.append(quotient(x.ring, p.derivative(i) * q - p * q.derivative(i), q * q) * inner)
    return total(terms)


def _derivative_of_atom(atom: Atom, name: str) -> Value | None:
    if atom.kind == "parameter":
        return ONE
    if atom.kind not in ("exp", "log", "root", "^", "rgamma"):
        return None
    g, (u, *rest) = generator(atom), atom.arguments
    du, *others = list[Any](derivative(x, name) for x in (u, *rest, gamma_scale(atom)))
    if any(x is None for x in (du, *others)) or u == 0:
        return None
    match atom.kind:
        case "exp":
            return g * du / atom.order
        case "log":
            return du / u
        case "root":
            return g * du / (u * atom.order)
        case "^":
            return g * (others[0] * log(u) + rest[0] * du / u)
    digamma = generator(Atom.of("digamma", u + atom.order))
    return -g * (digamma * du + others[0] / gamma_scale(atom))
