"""The one writer of numbers: exact, as certified digits, or as floats.

Python gets an `Answer`: a Fraction, a SymPy expression, an mpf or a float. A table gets a cell: a
rational, a formula or a Decimal, which is printed without SymPy. A number arrives in one of three
forms:

    a `Value`     It is exact: a rational (`fmpq`), or a `Symbolic` in parameters and irrationals.
    a `Product`   It is exact too, but its powers and factorials are not multiplied out.
    a quantity    This is a computation, `quantity(lift)`. With the lift `exactly` it gives a
                  value, and with `enclose` a ball (`arb`) that is proved to hold that value.

A quantity is `affordable` if its exact value can be had in reasonable time. Digits come from
`rounded`, which tightens the ball until all its points round alike, so that each digit is proved.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from math import inf
from typing import TYPE_CHECKING, TypeAlias

from flint import arb, fmpq

from ..arithmetic.digits import require_numbers, rounded, rounded_value, supported_digits
from ..arithmetic.enclosures import enclose, tightening
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, as_ball, as_exact, exactly
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.products import NOTHING, Product
from ..arithmetic.values import (
    ONE,
    Symbolic,
    Value,
    as_fraction,
    is_rational_function,
    lacks_closed_form,
    parameters_of,
)
from ..typing import Answer
from .expression import Expression
from .inputs import Symbols
from .runs import Factored, factored
from .writing import formula_of, formula_of_factors

if TYPE_CHECKING:
    import mpmath
    import sympy

#: A number as a table holds it. It is text only if its exponent is too long for a Decimal.
NumberCell: TypeAlias = fmpq | Expression | Decimal | int | str

DEFAULT_DIGITS = 15  # of a number that has no closed form
_FLOAT_DIGITS = 20  # more than a float holds
_FLOAT_BITS = 70  # a ball that is this accurate is well inside one step between floats
ROUGH_BITS, _ROUGH_DIGITS = 31, 8  # what a recurrence in floats keeps after 250,000 steps
_SHOWN_BITS = 56  # enough for DEFAULT_DIGITS digits
_SINGLE_PRECISION = 1e-8  # a rounding of at least this comes from floats shorter than a double
_REMEMBERED = 256  # formulas, since the entries of a table are multiples of a few


@dataclass(frozen=True)
class Presentation:
    """The form in which a question's numbers are handed over.

    `digits` is the number of significant digits that were asked for. `tolerance` is the relative
    error of the floats that the numbers came from, if any did. `symbols` are the user's own SymPy
    symbols. With `floats`, the numbers are known exactly, and are rounded only to be handed over.
    If they are `rough` too, a float may be off by a relative 2^-30, which is less than 10^-9.
    """

    digits: int | None = None
    tolerance: float | None = None
    symbols: Symbols = field(default_factory=dict)
    floats: bool = False
    rough: bool = False

    @classmethod
    def within(
        cls,
        digits: int | None,
        tolerance: float | None,
        symbols: Symbols,
        floats: bool = False,
    ) -> Presentation:
        """Give as many of the digits as the tolerance supports."""
        if digits and tolerance:
            digits = min(digits, supported_digits(tolerance))
        return cls(digits, tolerance, symbols, floats)

    @property
    def is_exact(self) -> bool:
        return not (self.digits or self.tolerance or self.floats)

    def of_sum(self, parameters: Set[str], rounding: float | None) -> Presentation:
        """Give the form for a mean of the user's own values.

        Those hold these `parameters`, and have the relative error `rounding` if some were floats.
        No more digits are shown than such floats hold.
        """
        if not self.is_exact:
            require_numbers(parameters)
        if not rounding:
            return self
        held = sys.float_info.dig if rounding < _SINGLE_PRECISION else supported_digits(rounding)
        digits = self.digits and min(self.digits, held)
        return replace(self, digits=digits, tolerance=self.tolerance or rounding)

    def number(self, quantity: Callable[[Lift], Mass], affordable: bool = True) -> Answer:
        """Write what `quantity(lift)` computes. With digits, exactly only if `affordable`."""
        if self.digits:
            return rounded(quantity, self.digits, affordable).to_python()
        if not self.is_exact and not affordable:
            return _nearest_float(quantity, affordable, ROUGH_BITS if self.rough else _FLOAT_BITS)
        return self.value(as_exact(quantity(exactly)))

    def numbers(
        self, quantities: Callable[[Lift], Sequence[Mass]], count: int, affordable: bool
    ) -> list[Answer]:
        """Write each of the `count` numbers that `quantities(lift)` computes together.

        Each is rounded by itself, but the list is computed only once at each precision.
        """
        if self.is_exact:
            exact = quantities(exactly)
            return [as_fraction(x) if type(x) is fmpq else self.value(as_exact(x)) for x in exact]
        known: dict[tuple[Lift, int], Sequence[Mass]] = {}

        def entry(i: int, lift: Lift) -> Mass:
            if (key := (lift, working_bits())) not in known:
                known[key] = quantities(lift)
            return known[key][i]

        return [self.number(partial(entry, i), affordable) for i in range(count)]

    def product(self, x: Product) -> Answer:
        """Write a product. A long one of polynomials keeps its factors, and is never expanded."""
        if not x.is_short and (factors := x.polynomial_factors()):
            from .to_sympy import to_sympy

            content, powers = factors
            written = to_sympy(formula_of_factors(content, powers), self.symbols)
            return written if self.is_exact else _in_floats(written)
        if self.is_exact:
            exact = x.exact()
            return exact if isinstance(exact, Fraction) else self.value(exact)
        # Digits need the exact value only to settle a tie. With parameters there is no ball.
        affordable = x.is_small if self.digits else x.is_short or x.has_parameters
        return self.number(x.value, affordable)

    def logarithm(self, x: Product) -> Answer:
        """Write log x. No ball shows that it is 0 or -inf, so there the exact value is asked."""
        import mpmath

        with at_precision(FIRST_PRECISION):
            ball = as_ball(x.value(enclose))
        if x.is_small and (ball.contains(1) or not ball > 0):
            x = Product.of(x.value())
        if x is NOTHING or ball < 0:  # a function's floats may fall just below 0
            return mpmath.mpf("-inf") if self.digits else -inf
        return self.number(lambda lift: as_ball(x.value(lift)).log(), affordable=False)

    def value(self, x: Value) -> Answer:
        """Write an exact value. One that no formula can write is given by its digits."""
        if self.digits or (lacks_closed_form(x) and not self.floats):
            return rounded_value(x, self.digits or DEFAULT_DIGITS).to_python()
        if self.is_exact:
            return to_python(x, self.symbols)
        if parameters_of(x):
            return _in_floats(to_python(x, self.symbols))
        if isinstance(x, fmpq) and x.height_bits() < 1000:  # which is well within a float's range
            return int(x.p) / int(x.q)
        return _nearest_float(lambda lift: lift(x), True)

    def cell(self, quantity: Callable[[Lift], Mass], affordable: bool = True) -> NumberCell:
        """Write what `quantity(lift)` computes, for a table."""
        if digits := self.digits or (self.tolerance and supported_digits(self.tolerance)):
            return rounded(quantity, int(digits), affordable).decimal
        if self.floats and not affordable:
            return rounded(quantity, _ROUGH_DIGITS if self.rough else DEFAULT_DIGITS, False).decimal
        exact = as_exact(quantity(exactly))
        if self.floats and not parameters_of(exact):  # though some may have cancelled on the way
            return rounded_value(exact, DEFAULT_DIGITS).decimal
        return to_cell(exact)


def _nearest_float(
    quantity: Callable[[Lift], Mass], affordable: bool, bits: int = _FLOAT_BITS
) -> float | mpmath.mpf:
    """Give a float, from a ball that is accurate to so many bits."""
    with at_precision(FIRST_PRECISION):
        ball = as_ball(quantity(enclose))
    if ball.rel_accuracy_bits() < bits:
        ball = rounded(quantity, _FLOAT_DIGITS, affordable).ball
    return middle_of(ball)


def middle_of(ball: arb) -> float | mpmath.mpf:
    """Give a ball's middle as a float, or as an mpf past a float's range."""
    if ball.is_zero() or sys.float_info.min < abs(float(ball)) < inf:
        return float(ball)
    import mpmath

    return mpmath.mpf(tuple(map(int, ball.mid().man_exp())), prec=sys.float_info.mant_dig)


def _in_floats(expression: sympy.Expr) -> Answer:
    """Round a SymPy product, once each sum in it has been scaled to a leading coefficient of 1."""
    import sympy

    factors = []
    for base, exponent in (x.as_base_exp() for x in sympy.Mul.make_args(expression)):
        scale = abs(base.as_ordered_terms()[0].as_coeff_Mul()[0]) if base.is_Add else 1
        factors += [scale**exponent, (base / scale) ** exponent]
    number = sympy.Mul(*factors).evalf()
    return float(number) if number.is_Float and float(number) else number


def to_python(x: Value, symbols: Symbols | None = None) -> Answer:
    """Give a Fraction if the value is rational, and else SymPy, in the user's symbols."""
    if not isinstance(x, Symbolic):
        return as_fraction(fmpq(x))
    if lacks_closed_form(x):
        return Presentation().value(x)
    scale = _content(x)
    written = _in_sympy(x / scale, tuple((symbols or {}).items()))
    return written if scale == 1 else written * as_fraction(scale)


def to_cell(x: Value, tolerance: float | None = None) -> NumberCell:
    """Give a cell: exact or, if the value is only good to a tolerance, to at most 15 digits."""
    if tolerance and x != 0:
        return _approximately(x)
    if not isinstance(x, Symbolic):
        return x
    if lacks_closed_form(x):
        return rounded_value(x, DEFAULT_DIGITS).decimal
    scale = _content(x)
    if scale == 1:
        return _formula(x)
    coefficient, above, below = _factored(x / scale)
    return Factored(coefficient * as_fraction(scale), above, below).formula()


def _approximately(x: Value) -> Decimal | str | int:
    """Write x to 15 digits with no trailing zeros, or as 0 if no ball tells it from 0."""
    ball = next((b for b in tightening(x) if b.rel_accuracy_bits() > _SHOWN_BITS), None)
    if ball is None:
        return 0
    digits, _, exponent = ball.str(DEFAULT_DIGITS, radius=False).partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    written = f"{digits}e{exponent}" if exponent else digits
    # The exponent of a Decimal is less than 10^18.
    return Decimal(written) if len(exponent) < 18 else written


def _content(x: Symbolic) -> fmpq:
    """Give the rational to take out of x, so that its multiples are factored only once.

    Under the restaurant, every shape with k blocks has a multiple of α^k/(α)_n as its probability.
    A polynomial keeps its content, since SymPy would multiply 2(a + 1) out.
    """
    plain = not x.is_polynomial and is_rational_function(x)
    return abs(x.numerator.leading_coefficient()) if plain else ONE


_formula = lru_cache(_REMEMBERED)(formula_of)


@lru_cache(_REMEMBERED)
def _factored(x: Symbolic) -> Factored:
    return factored(formula_of(x))


@lru_cache(_REMEMBERED)
def _in_sympy(x: Symbolic, symbols: tuple[tuple[str, sympy.Symbol], ...]) -> sympy.Expr:
    from .to_sympy import to_sympy

    return to_sympy(formula_of(x), dict(symbols))
