"""What can be proved of values and conditions while their one parameter runs over an open span.

A `Value` is a rational, or a quotient of polynomials in atoms. An `Atom` is the parameter, or a
function such as exp, floor or `if` of other values. A `Condition` is built from the signs of
values, and from whether they are integers, with `and` and `or`.

There are three kinds of question. Is the value one analytic formula on the span (`smooth`)? Between
which bounds does it lie (`enclose`, by interval arithmetic)? Which signs can it take (`signs`,
factor by factor)? Each helps the others, on smaller values. Every answer is safe but may be weak,
and gets better as the span shrinks.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import prod

from flint import arb

from ...arithmetic.conditions import SIGNS, Condition, Junction, both, positive
from ...arithmetic.enclosures import Ball, enclose, integer_part, sign
from ...arithmetic.functions import apply
from ...arithmetic.polynomials import replace_atoms
from ...arithmetic.rings import Atom, Polynomial
from ...arithmetic.substitution import Point, as_call, at
from ...arithmetic.values import (
    ZERO,
    Symbolic,
    Undefined,
    Value,
    factors_of,
    gamma_scale,
    generator,
    has_parameters,
    numerator_and_denominator,
    parameters_of,
    symbol,
    total,
)
from ...caching import cached
from ...errors import LimitError, UndecidedError
from .derivatives import derivative
from .intervals import AT_ONE, AT_ZERO, NONNEGATIVE, NONPOSITIVE, REALS, Interval
from .spans import Span

# Each of these makes an answer weaker, never stronger: None, all three signs, or the whole line.
_UNSETTLED = (Undefined, UndecidedError, LimitError)


class OpenBox:
    """The parameter `name`, anywhere in `span`. The values may hold no other parameter.

    Use a box at one working precision, since it remembers its answers.

    >>> from ...arithmetic.values import ONE
    >>> a = symbol("a")
    >>> box = OpenBox("a", Span(ONE))
    >>> box.holds(positive(a - 1)), float(box.enclose(a / (a + 1)).low)
    (True, 0.5)
    """

    def __init__(self, name: str, span: Span) -> None:
        self.name, self.span = name, span
        self.centre = {name: span.inner}
        self._branches: dict[Atom, Value | None] = {}  # what atoms such as floor(a) are in this box

    @property
    def condition(self) -> Condition:
        """That the parameter lies in the span."""
        x, (low, high) = symbol(self.name), self.span
        return both(low is None or positive(x - low), high is None or positive(high - x))

    @cached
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

    @cached
    def signs(self, x: Value) -> set[int]:
        """Give a set that holds the sign of x wherever it is defined."""
        if (smooth := self.smooth(x)) is not None:
            x = smooth
        if not parameters_of(x):
            with suppress(*_UNSETTLED):
                return {sign(x)}
            return REALS.signs
        content, factors = factors_of(x)
        signs = {sign(content)}
        for factor, power in factors:
            own = self._signs_of_factor(factor) - ({0} if power < 0 else set())
            signs = {s * t ** abs(power) for s in signs for t in own}
        return signs

    def _signs_of_factor(self, x: Symbolic) -> set[int]:
        """Where an enclosure leaves the sign open, use what is known of the function."""
        signs, atom = self._quotient(x).signs, x.atoms[0]
        if len(signs) == 1 or not self._has_smooth_atoms(x):
            return signs
        if x == generator(atom):
            if atom.kind in ("exp", "root", "^"):
                return {1}
            if atom.kind == "rgamma":  # 1/Γ(u) is positive for u > 0
                u = atom.arguments[0] + atom.order
                return self.signs(gamma_scale(atom)) if self.signs(u) == {1} else signs
        # An increasing factor is positive if it is at least 0 at the lower end, which the span
        # leaves out, and negative if it is at most 0 at the upper end. Likewise if it decreases.
        slope = derivative(x, self.name)
        if slope is not None and (trends := self._quotient(slope).signs) in ({1}, {-1}):
            (trend,) = trends
            for side, end in zip((trend, -trend), self.span):
                with suppress(*_UNSETTLED):
                    if end is not None and sign(at(x, {self.name: end})) * side >= 0:
                        return {side}
        return signs

    def _has_smooth_atoms(self, x: Symbolic) -> bool:
        return all(self._branch(atom) == generator(atom) for atom in x.atoms)

    def _floor(self, x: Value) -> Value | None:
        """Give the floor of x, if it is shown to be the same throughout the box."""
        with suppress(*_UNSETTLED):
            m = integer_part(at(x, self.centre))
            if -1 not in self.signs(x - m) and self.signs(m + 1 - x) == {1}:
                return m
        return None

    # Where a value is one analytic formula.

    @cached
    def smooth(self, x: Value) -> Value | None:
        """Write x with no cases, if it is then defined and analytic throughout the box.

        For 1 < a < 2, floor(a) + abs(a) is 1 + a. For 0 < a < 2 there is no such formula.
        """
        if not has_parameters(x):
            return x
        branches = {atom: y for atom in x.atoms if (y := self._branch(atom)) is not None}
        if len(branches) < len(x.atoms):
            return None
        if not self._has_smooth_atoms(x):
            with suppress(*_UNSETTLED):
                return self.smooth(replace_atoms(x, branches.__getitem__))
            return None
        below = numerator_and_denominator(x)[1]
        return x if below == 1 or 0 not in self.signs(below) else None

    def _branch(self, atom: Atom) -> Value | None:
        """Give the analytic formula that an atom is throughout the box, and keep it for
        `reaches`.
        """
        if atom not in self._branches:
            is_plain = atom.kind == "parameter" or not atom.parameters
            self._branches[atom] = generator(atom) if is_plain else self._case(atom)
        return self._branches[atom]

    def _case(self, atom: Atom) -> Value | None:
        """Choose the case of a function that has cases, and make sure that any other is
        analytic.
        """
        match atom.kind, atom.arguments:
            case "if", (test, x, y):
                answer = self.holds(test)
                return None if answer is None else self.smooth(x if answer else y)
            case "abs", (x,):
                return self._greater(x, -x, 1)
            case "max" | "min", (x, y):
                return self._greater(x, y, 1 if atom.kind == "max" else -1)
        if (arguments := self._all_smooth(atom.arguments)) is None:
            return None
        match atom.kind, arguments:
            case "floor", (x,):
                return self._floor(x)
            case "^", (0, y):
                return ZERO if self.signs(y) == {1} else None
            case "log" | "root" | "^" | "digamma", (x, *_) if self.signs(x) != {1}:
                return None
            case "rf" | "binomial" | "bell" | "stirling2" | "sum over" | "prod over", _:
                return None
        if arguments == atom.arguments:
            return generator(atom)
        with suppress(*_UNSETTLED):
            function, inside = as_call(atom)
            if plain := self._all_smooth(inside):
                return self.smooth(apply(function, *plain)[0] / gamma_scale(atom))
        return None

    def _all_smooth(self, values: Sequence[Value]) -> tuple[Value, ...] | None:
        smooth = tuple(y for y in map(self.smooth, values) if y is not None)
        return smooth if len(smooth) == len(values) else None

    def _greater(self, x: Value, y: Value, side: int) -> Value | None:
        """Give max(x, y), or min(x, y) if the side is -1, provided that they do not cross."""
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

    def trend(self, *drivers: Value) -> Interval | None:
        """Enclose the slope of anything that grows with each driver, if they all move one way."""
        slopes = AT_ZERO
        for x in drivers:
            if (slope := self.slope(x)) is None:
                return None
            slopes |= slope
        if slopes.low < 0:
            return None if slopes.high > 0 else NONPOSITIVE
        return NONNEGATIVE if slopes.high > 0 else AT_ZERO

    @cached
    def slope(self, x: Value) -> Interval | None:
        """Enclose a derivative of x, if x is analytic throughout the box."""
        smooth = self.smooth(x)
        slope = None if smooth is None else derivative(smooth, self.name)
        return None if slope is None else AT_ZERO if slope == 0 else self.enclose(slope)

    # Enclosures.

    @cached
    def enclose(self, x: Value) -> Interval:
        """Enclose x wherever it is defined."""
        interval = self._quotient(x if (smooth := self.smooth(x)) is None else smooth)
        if interval.low < 0 < interval.high and len(signs := self.signs(x) - {0}) == 1:
            return interval & (NONNEGATIVE if 1 in signs else NONPOSITIVE)
        return interval

    @cached
    def _quotient(self, x: Value) -> Interval:
        """Enclose x as it is written, in up to two ways, and intersect the results.

        Dividing each side of the quotient by its largest term is tight near infinity or a pole: for
        large a, (a + 1)/(a + 2) is (1 + 1/a)/(1 + 2/a). Expanding about the middle is tight
        elsewhere.
        """
        if not has_parameters(x):
            return Interval.of(x)
        (up, above), (down, below) = (self._by_largest(x, p) for p in (x.numerator, x.denominator))
        interval = self._monomial(x, [i - j for i, j in zip(up, down)]) * above * below**-1
        if len(x.numerator) == len(x.denominator) == 1:
            return interval
        if x.is_polynomial:
            return interval & self._expanded(x)
        top, bottom = numerator_and_denominator(x)
        return interval & self._quotient(top) * self.enclose(bottom) ** -1

    def _by_largest(self, x: Symbolic, p: Polynomial) -> tuple[list[int], Interval]:
        """Give the exponents of the term that is largest at the centre, and p over its monomial."""
        sizes = [self.size(generator(a)) if a in x.atoms else 1 for a in x.ring.atoms]
        terms = [(list(map(int, exponents)), c) for exponents, c in p.terms()]
        lead, _ = max(terms, key=lambda t: (arb(abs(t[1])) * prod(map(pow, sizes, t[0]))).mid())
        shares = (
            self._monomial(x, [i - j for i, j in zip(exponents, lead)]) * Interval.of(c)
            for exponents, c in terms
        )
        return lead, sum(shares, AT_ZERO)

    @cached
    def size(self, x: Value) -> Ball:
        """Give about |x| at the centre. It only chooses what to divide by, so it need not
        be right.
        """
        with suppress(*_UNSETTLED):
            return abs(enclose(at(x, self.centre))).mid()
        return arb(1)

    def _monomial(self, x: Symbolic, exponents: list[int]) -> Interval:
        """Enclose a product of powers of x's atoms.

        Exponentials are joined into one, so that 3^r/2^r is known to grow.
        """
        powers = {atom: e for atom, e in zip(x.ring.atoms, exponents) if e}
        joined = [atom for atom in powers if atom.kind == "exp" and atom.parameters]
        interval = AT_ONE
        if len(joined) > 1:
            exponent = total(atom.arguments[0] * powers.pop(atom) / atom.order for atom in joined)
            interval = self.enclose(exponent).image(arb.exp) & NONNEGATIVE
        return prod((self._atom(atom) ** e for atom, e in powers.items()), start=interval)

    def _expanded(self, x: Symbolic) -> Interval:
        """Enclose a polynomial term by term, in powers of the distance from the span's middle."""
        low, high = self.span
        middle = ZERO if low is None or high is None else (low + high) / 2
        images, ranges = [], []
        for atom, variable in x.ring.generators.items():
            if atom.name == self.name:
                images.append(variable + middle)
                ranges.append(self.span.interval(middle))
            else:
                images.append(variable)
                ranges.append(self._atom(atom) if atom in x.atoms else REALS)
        terms = (
            prod((t ** int(e) for t, e in zip(ranges, exponents) if e), start=Interval.of(c))
            for exponents, c in x.numerator.compose(*images).terms()
        )
        return sum(terms, AT_ZERO)

    @cached
    def _atom(self, atom: Atom) -> Interval:
        """Enclose an atom from its arguments. Most of the functions are monotone; 1/Γ falls from 2
        on.
        """
        if not atom.parameters:
            return Interval.of(generator(atom))
        if atom.kind == "parameter":
            return self.span.interval()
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
