"""A law: an immutable mapping from each outcome of positive probability to that probability.

A `Law` is three things. Its `Masses` compute the probabilities, its `Presentation` says how numbers
are handed over (exactly, to some digits, or as floats), and its `Caption` says what to call it.

Each question, such as a mean, is written as a *quantity*: a function of a `lift`, which is
`exactly` for the exact value, or `enclose` for a ball that is certain to hold it. The presentation
calls that at rising precision until the digits are settled, so rounded numbers are never added up.

Numbers are checked as they leave: a probability lies in [0, 1], and a law that is read whole sums
to 1. A failure of that is a fault in the package.
"""

from __future__ import annotations

import itertools
import reprlib
from bisect import bisect_left
from collections.abc import (
    Callable,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    ValuesView,
)
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from math import isqrt, nextafter
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias, TypeVar

from flint import arb

from ..arithmetic.digits import rounded
from ..arithmetic.enclosures import enclose, sign, within
from ..arithmetic.functions import apply
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, as_ball, exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, parameters_of, rational
from ..caching import cached
from ..errors import InputError, is_sequence, read_tolerance
from ..formulas.computed import ComputedNumbers
from ..formulas.evaluation import value_of
from ..formulas.floats import floats_in
from ..formulas.inputs import Symbols, as_expression, sympy_context
from ..formulas.parsing.names import canonical_name
from ..formulas.presentation import Presentation, to_python
from ..formulas.printing import plain
from ..formulas.typed_floats import SIGNIFICANT_DIGITS
from ..formulas.writing import formula_of
from ..typing import Answer, FormulaLike
from .masses import Listed, Masses, Pushforward, Quantity, WithMoments, settled
from .second_opinions import confirm_masses, confirm_numbers, confirmed_probability
from .tables import Caption, TabulatedLaw

if TYPE_CHECKING:
    import sympy

_FEW_READS = 100  # of single entries, each checked; one who reads more is reading the whole law

Substitution: TypeAlias = "Mapping[str | sympy.Symbol, FormulaLike]"  # a value for some parameters
Again: TypeAlias = Callable[[Substitution], "Law"]  # makes a model's law anew, at those values
Result = TypeVar("Result")


class Law(Mapping[Any, Answer], TabulatedLaw):
    """A law on finitely many outcomes.

    Its numbers are Fractions or SymPy expressions; with `digits`, each is an `mpmath.mpf` with that
    many certified digits; and with only a `tolerance`, each is a float.

    >>> law = Law({1: "1/3", 2: "1/2", 3: "1/6"})
    >>> law.mean(), law.given(lambda k: k > 1)[2]
    (Fraction(11, 6), Fraction(3, 4))
    """

    _again: Again | None
    _reads: Iterator[int]  # counts the entries that have been read one by one

    def __init__(
        self, probabilities: Mapping[Any, FormulaLike], tolerance: float | None = None
    ) -> None:
        """Take probabilities that sum to 1. Floats need do so only within a relative tolerance."""
        values, symbols, tolerance = _read_probabilities(probabilities, tolerance)
        presentation = Presentation(None, tolerance, symbols)
        vars(self).update(vars(law_of(Listed(values), presentation, Caption())))

    @property
    def digits(self) -> int | None:
        """How many digits each number has, or None if none were asked for."""
        return self._presentation.digits

    @property
    def tolerance(self) -> float | None:
        """The relative error of the floats that it came from, or None if there were none."""
        return self._presentation.tolerance

    # As a mapping.

    def __len__(self) -> int:
        return len(self._masses.outcomes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._masses.outcomes)

    def __contains__(self, outcome: object) -> bool:
        return outcome in self._positions

    def __getitem__(self, outcome: Hashable) -> Answer:
        classes, numbers = self._distinct
        p, reads = numbers[classes[self._positions[outcome]]], next(self._reads)
        if reads == len(classes):  # so checking the whole costs little more
            self._confirm()
        return confirmed_probability(p, self._presentation) if reads <= _FEW_READS else p

    def values(self) -> ValuesView[Answer]:
        """Give the probabilities, in the order of the outcomes."""
        return _Values(self)

    def items(self) -> ItemsView[Any, Answer]:
        """Give the pairs of an outcome and its probability."""
        return _Items(self)

    @cached_property
    def _positions(self) -> dict[object, int]:
        return dict(zip(self, range(len(self))))

    @cached_property
    def _distinct(self) -> tuple[Sequence[int], Sequence[Answer]]:
        """Each outcome's class, and each class's probability as users get it.

        A class is the outcomes that share one mass, such as the set partitions of a shape.
        """
        base, classes = self._masses.distinct
        return classes, base.written(self._presentation)

    def _entries(self) -> Iterator[Answer]:
        """List the probabilities in order, and then check them."""
        classes, numbers = self._distinct
        in_order = isinstance(classes, range)
        yield from numbers if in_order else map(list(numbers).__getitem__, classes)
        self._confirm()

    @cached
    def _confirm(self) -> None:
        """Check the whole law, once: the very numbers that it hands over, unless in SymPy."""
        classes, numbers = self._distinct
        if all(issubclass(kind, Real) for kind in set(map(type, numbers))):
            confirm_numbers(numbers, classes, self._presentation)
        else:
            confirm_masses(self._masses, self._presentation, self._region)

    # As a law.

    def pmf(self, outcome: object) -> Answer:
        """Give the probability of an outcome, which is 0 if the law does not have it."""
        key = self._caption.outcome(outcome)
        if key not in self and self._caption.of == "outcomes":
            key = next((x for x in self if _are_level(x, key)), key)
        return self[key] if key in self else self._number(lambda lift: lift(ZERO))

    def cdf(self, x: FormulaLike) -> Answer:
        """Give the probability of an outcome that is at most x."""
        return self._tail(x, "cdf")

    def sf(self, x: FormulaLike) -> Answer:
        """Give the probability of an outcome above x, as a sum: 1 - cdf(x) would lose a far tail.

        >>> Law({1: "1/3", 2: "1/2", 3: "1/6"}).sf(1)
        Fraction(2, 3)
        """
        return self._tail(x, "sf")

    def _tail(self, x: FormulaLike, side: str) -> Answer:
        """Give the mass above x if the side is "sf", and the rest if it is "cdf"."""
        self._require_numbers(side)
        bound = to_python(ComputedNumbers().value(x, "x")) if isinstance(x, str) else x
        try:
            if bound != bound:  # nan
                raise ValueError
            above = (bool(y > bound) and not _are_level(y, bound) for y in self)
            tail = [i for i, is_above in enumerate(above) if is_above == (side == "sf")]
        except (TypeError, ValueError):
            raise InputError(f"x={x!r} must be a number.") from None
        if len(tail) == len(self):
            return self._number(lambda lift: lift(ONE))
        if side == "sf":
            tail.reverse()  # each tail then starts as the shorter ones do
        p = self._number(lambda lift: self._masses.mass_of(tail, lift))
        return confirmed_probability(p, self._presentation)

    def quantile(self, q: FormulaLike | Iterable[FormulaLike]) -> Any:
        """Give the least outcome x with cdf(x) ≥ q; for several q, a list.

        >>> Law({1: "1/3", 2: "1/2", 3: "1/6"}).quantile(["1/3", 0.5, 1])
        [1, 2, 3]
        """
        if isinstance(q, Iterable) and is_sequence(q):
            return list(map(self.quantile, q))
        self._require_numbers("quantile")
        self._require_values("quantile")
        level = ComputedNumbers().value(_level(q) if isinstance(q, float) and 0 < q < 1 else q, "q")
        if parameters_of(level) or sign(level) < 0 or sign(1 - level) < 0:
            raise InputError(f"q={q!r} must be a probability, from 0 to 1.")
        masses = self._masses
        order = sorted(range(len(self)), key=masses.outcomes.__getitem__)

        def reaches(count: int) -> bool:
            """Say whether the least `count` outcomes have a mass of q or more.

            The smaller tail is compared, since its digits do not cancel.
            """
            if sign(2 * level - 1) <= 0:
                return self._at_least(
                    partial(masses.mass_of, order[:count]), lambda lift: lift(level)
                )
            return self._at_least(
                lambda lift: lift(1 - level), partial(masses.mass_of, order[count:])
            )

        return masses.outcomes[order[bisect_left(range(1, len(self)), True, key=reaches)]]

    def mode(self) -> Any:
        """Give the likeliest outcome: if several are tied, the first that the law lists.

        >>> Law({1: "1/3", 2: "1/2", 3: "1/6"}).mode()
        2
        """
        self._require_values("mode")
        masses, classes = self._masses.distinct
        with at_precision(FIRST_PRECISION):
            balls = masses.entries(enclose)
            # A mass that is certainly below another's lower end is no rival.
            least = max(ball.lower() for ball in balls) * (1 - (self.tolerance or 0))
            best, *rivals = (i for i in dict.fromkeys(classes) if not balls[i] < least)

        def mass(i: int, lift: Lift) -> Mass:
            return masses.entries(lift)[i]

        for i in rivals:
            best = best if self._at_least(partial(mass, best), partial(mass, i)) else i
        return self._masses.outcomes[classes.index(best)]

    def _at_least(self, x: Quantity, y: Quantity) -> bool:
        """Decide x ≥ y by enclosures or, where they are equal, exactly. Floats get their slack."""
        slack = 1 - rational(self.tolerance or 0)

        def excess(lift: Lift) -> Mass:
            return x(lift) - y(lift) * lift(slack)

        for bits in (FIRST_PRECISION, 2 * FIRST_PRECISION):  # a sign is settled before a digit is
            with at_precision(bits):
                if not (ball := as_ball(excess(enclose))).contains(0):
                    return bool(ball > 0)
        return rounded(excess, 1).decimal >= 0

    @cached  # for an f such as (x - law.mean())^3
    def mean(self) -> Answer:
        """Give Σ x P(x)."""
        if isinstance(self._masses, WithMoments):
            return self._number(self._masses.mean)
        self._require_numbers("mean")
        return self.expect(lambda x: x)

    @cached
    def variance(self) -> Answer:
        """Give Σ (x - mean)² P(x)."""
        return self._of_variance("variance", lambda variance: variance)

    def std(self) -> Answer:
        """Give the square root of the variance."""
        if not isinstance(self._masses, WithMoments):
            self._require_numbers("std")
        variance = self.variance()
        if isinstance(variance, Fraction) or not isinstance(variance, Real):  # it was not rounded
            return _exact_root(variance)
        return self._of_variance("std", _square_root)

    def _of_variance(self, method: str, f: Callable[[Mass], Mass]) -> Answer:
        """Give f of the variance, rounded only once. A refusal names the `method`."""
        if isinstance(masses := self._masses, WithMoments):
            return self._number(lambda lift: f(self._or_zero(masses.variance(lift))))
        self._require_numbers(method)
        if len(self) == 1:
            return self._number(lambda lift: lift(ZERO))
        values, presentation = self._read(self)

        def variance(lift: Lift) -> Mass:
            mean = self._expectation(values, lift)
            return f(self._expectation([x * x for x in values], lift) - mean * mean)

        return self._number(variance, presentation)

    def _or_zero(self, variance: Mass) -> Mass:
        """No ball shows that a variance is 0, but having one outcome does."""
        is_zero = isinstance(variance, arb) and variance.contains(0) and len(self) == 1
        return variance * 0 if is_zero else variance

    def expect(self, f: Callable[[Any], FormulaLike]) -> Answer:
        """Give Σ f(x) P(x). If f returns floats, the result has no more digits than they do."""
        values, presentation = self._read(map(_function("f", f), self))
        mean = partial(self._expectation, values)
        with at_precision(FIRST_PRECISION):  # no precision would show a sum to be exactly 0
            if presentation.digits and as_ball(mean(enclose)).contains(0):
                return presentation.number(mean, affordable=True)
        return self._number(mean, presentation)

    def map(self, f: Callable[[Any], Hashable], name: str = "") -> Law:
        """Give the law of f(x), which its tables and plots call `name`."""
        groups: dict[Hashable, list[int]] = {}
        for position, image in enumerate(map(_function("f", f), self)):
            try:
                groups.setdefault(image, []).append(position)
            except TypeError:
                shown = reprlib.repr(image)
                raise InputError(f"f returned {shown}: return a number or a tuple.") from None
        if all(isinstance(image, Real) for image in groups):
            groups = dict(sorted(groups.items()))
        masses, caption = Pushforward(self._masses, groups), self._caption.mapped(str(name))
        return law_of(masses, self._presentation, caption, lambda x: self.subs(x).map(f, name))

    def given(self, predicate: Callable[[Any], object]) -> Law:
        """Give the law conditional on `predicate(x)`."""
        holds = _function("predicate", predicate)
        groups = {outcome: (i,) for i, outcome in enumerate(self) if holds(outcome)}
        if not groups:
            raise InputError("The predicate holds for no outcome: its probability is 0.")
        masses = Pushforward(self._masses, groups, conditional=True)
        caption = self._caption.conditioned()
        return law_of(masses, self._presentation, caption, lambda x: self.subs(x).given(holds))

    def subs(self, values: Substitution | None = None, /, **named: FormulaLike) -> Law:
        """Give some parameters a value. A model's law is that of `model.subs`, range and all.

        Any other law, and one that was pickled, only has its formulas evaluated.

        >>> Law({1: "p", 2: "1 - p"}).subs(p="1/3")[2]
        Fraction(2, 3)
        """
        try:
            given = {**dict({} if values is None else values), **named}
        except (TypeError, ValueError):
            raise InputError(f"values={reprlib.repr(values)} must be a mapping.") from None
        if self._again:
            return self._again(given)
        point = {}
        symbols, floats = dict(self._presentation.symbols), self._presentation.floats
        for key, value in given.items():
            if (name := canonical_name(str(key))) not in self._masses.parameters:
                raise InputError(f"{name} is not a parameter of this law.")
            formula = as_expression(value, name, block=False, state=False)
            point[name] = value_of(formula, name)
            floats = floats or bool(floats_in(formula))
            symbols.update(sympy_context(value)[0])
        where = ", ".join(f"{name} = {plain(formula_of(x))}" for name, x in point.items())
        try:
            masses = Law({x: at(p, point) for x, p in exact_values(self).items()})._masses
        except (Undefined, InputError) as fault:
            cause = fault.step if isinstance(fault, Undefined) else str(fault).rstrip(".")
            raise InputError(f"There is no law at {where}: {cause}.") from None
        presentation = replace(self._presentation, symbols=symbols, floats=floats)
        return law_of(masses, presentation, self._caption.continued(f", at {where}"))

    def _number(self, quantity: Quantity, presentation: Presentation | None = None) -> Answer:
        write = (presentation or self._presentation).number
        return settled(write, quantity, self._masses.is_exact)

    def _read(self, numbers: Iterable[object]) -> tuple[list[Value], Presentation]:
        """Read a user's numbers, and say how a sum of them is handed over."""
        reader = ComputedNumbers(symbols=dict(self._presentation.symbols))
        values = [reader.value(x, "f(x)") for x in numbers]
        presentation = replace(self._presentation, symbols=reader.symbols)
        return values, presentation.of_sum(parameters_of(*values), reader.tolerance)

    def _expectation(self, values: Sequence[Value], lift: Lift) -> Mass:
        masses = self._masses.entries(lift)
        return summed([masses[i] * lift(x) for i, x in enumerate(values) if x != 0])

    def _require_numbers(self, method: str) -> None:
        """Refuse outcomes that are not numbers. The package's own laws have all of one kind."""
        for x in itertools.islice(self, None if self._caption.of == "outcomes" else 1):
            if isinstance(x, str) or not isinstance(x, SupportsFloat):
                raise InputError(
                    f"{method} needs outcomes that are numbers, and {reprlib.repr(x)} is not: "
                    f"use law.map(f).{method}, with an f that gives one."
                )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Law is immutable.")

    def __reduce__(self) -> tuple[object, ...]:
        return law_of, (self._masses, self._presentation, self._caption)


def law_of(
    masses: Masses,
    presentation: Presentation,
    caption: Caption,
    again: Again | None = None,
    region: Region | None = None,
) -> Law:
    """Wrap masses that are known to be a law. `again` makes it anew, for `subs`.

    `region` holds values of its parameters at all of which it is a law, if any such are known.
    """
    law = object.__new__(Law)
    vars(law).update(_masses=masses, _presentation=presentation, _caption=caption)
    vars(law).update(_again=again, _region=region, _reads=itertools.count(1))
    return law


def caption_of(law: Law) -> Caption:
    return law._caption


def masses_of(law: Law) -> Masses:
    return law._masses


def presentation_of(law: Law) -> Presentation:
    return law._presentation


def exact_values(law: Law) -> dict[Any, Value]:
    """Give a law's probabilities in the package's own values."""
    return law._masses.by_outcome(exactly)


class _Values(ValuesView[Answer]):
    _mapping: Law

    def __iter__(self) -> Iterator[Answer]:
        return self._mapping._entries()


class _Items(ItemsView[Hashable, Answer]):
    _mapping: Law

    def __iter__(self) -> Iterator[tuple[Hashable, Answer]]:
        return zip(self._mapping, self._mapping._entries(), strict=True)


def _are_level(x: object, y: object) -> bool:
    """Say whether one is a fraction and the other its nearest float, as 3/10 and 0.3 are."""
    if isinstance(x, float):
        x, y = y, x
    if isinstance(y, float) and isinstance(x, Rational) and not isinstance(x, int):
        return abs(int(x.numerator) // int(x.denominator)) < 2**53 and float(x) == y
    return False


def _level(q: float) -> Fraction:
    """Read a quantile's level. A short decimal is as it was typed.

    Another float stands for the least number that rounds to it, since it may be a rounded cdf(x).
    """
    if float(typed := f"{q:.{SIGNIFICANT_DIGITS}g}") == q:
        return Fraction(typed)
    return (Fraction(q) + Fraction(nextafter(q, 0))) / 2


def _square_root(x: Mass) -> Mass:
    return x.sqrt() if isinstance(x, arb) else apply("sqrt", x)[0]


def _exact_root(x: Answer) -> Answer:
    """SymPy would look for square factors, however long the number is."""
    import sympy

    if not isinstance(x, Fraction):
        return sympy.sqrt(x)
    root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
    return root if root**2 == x else sympy.sqrt(sympy.Rational(x), evaluate=x.denominator < 2**64)


def _function(name: str, f: Callable[[Hashable], Result]) -> Callable[[Hashable], Result]:
    if not callable(f):
        raise InputError(
            f"{name}={f!r} must be a function of the outcome, such as lambda k: k > 2."
        )
    return f


def _read_probabilities(
    probabilities: Mapping[Hashable, FormulaLike], tolerance: float | None
) -> tuple[dict[Hashable, Value], Symbols, float | None]:
    """Check a law, and give its positive entries, its symbols and its tolerance."""
    if not isinstance(probabilities, Mapping):
        shown = reprlib.repr(probabilities)
        raise InputError(f"probabilities={shown} must map each outcome to its probability.")
    tolerance = read_tolerance(tolerance)
    reader = ComputedNumbers()
    values = {x: reader.value(p, "A probability") for x, p in probabilities.items()}
    tolerance = tolerance or reader.tolerance
    if tolerance and parameters_of(*values.values()):
        raise InputError("A law cannot mix symbols with floats or a tolerance.")
    for outcome, p in values.items():
        if not parameters_of(p) and sign(p + rational(tolerance or 0)) < 0:
            raise InputError(f"The probability of {outcome!r} is negative.")
    whole = summed(values.values())
    if whole != 1 and (parameters_of(whole) or not within(whole, ONE, tolerance)):
        shown = (
            str(float(whole))
            if tolerance and not isinstance(whole, Symbolic)
            else plain(formula_of(whole))
        )
        raise InputError(f"The probabilities sum to {shown}, not to 1.")
    kept = {x: p for x, p in values.items() if parameters_of(p) or sign(p) > 0}
    return kept, reader.symbols, tolerance
