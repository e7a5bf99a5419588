"""The one writer of numbers: exact, as certified digits, or as floats.

Python gets a Fraction, a SymPy expression, an mpf or a float. A table gets a cell: a rational, a
formula or a Decimal, which is printed without SymPy.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import arb, fmpq

from ..arithmetic.digits import require_numbers, rounded, rounded_value, supported_digits
from ..arithmetic.enclosures import enclose, tightening
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, exactly
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.products import NOTHING, Product
from ..arithmetic.values import ONE, Symbolic, Value, as_fraction, lacks_closed_form, parameters_of
from ..typing import Answer
from .expression import Call, Expression, Number, call
from .inputs import Symbols
from .writing import formula_of, formula_of_factors

if TYPE_CHECKING:
    import mpmath
    import sympy

#: A number as a table holds it. It is text only if its exponent is too long for a Decimal.
NumberCell: TypeAlias = fmpq | Expression | Decimal | int | str

DEFAULT_DIGITS = 15  # of a number that has no closed form
_FLOAT_DIGITS = 20  # more than a float holds
_REMEMBERED = 256


@dataclass(frozen=True)
class Presentation:
    """`tolerance` is the relative error of the floats that the numbers came from, if any did.

    With `floats`, the numbers are known exactly, and are rounded to floats only to be handed over.
    """

    digits: int | None = None
    tolerance: float | None = None
    symbols: Symbols = field(default_factory=dict)  # the user's, in SymPy
    floats: bool = False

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
        """Give the form for a sum whose terms hold these parameters, or floats."""
        if not self.is_exact:
            require_numbers(parameters)
        if not rounding:
            return self
        held = sys.float_info.dig if rounding < 1e-8 else supported_digits(rounding)
        digits = self.digits and min(self.digits, held)
        return replace(self, digits=digits, tolerance=self.tolerance or rounding)

    def number(self, quantity: Callable[[Lift], Mass], affordable: bool = True) -> Answer:
        """Write what `quantity(lift)` computes. With digits, exactly only if `affordable`."""
        if self.digits:
            return rounded(quantity, self.digits, affordable).to_python()
        if not self.is_exact and not affordable:
            return _nearest_float(quantity, affordable)
        return self.value(quantity(exactly))

    def numbers(
        self, quantities: Callable[[Lift], Sequence[Mass]], count: int, affordable: bool
    ) -> list[Answer]:
        """Write each of the numbers that `quantities(lift)` computes together."""
        if self.is_exact:
            exact = quantities(exactly)
            return [as_fraction(x) if type(x) is fmpq else self.value(x) for x in exact]
        known: dict[tuple[Lift, int], Sequence[Mass]] = {}

        def entry(i: int, lift: Lift) -> Mass:
            if (key := (lift, working_bits())) not in known:
                known[key] = quantities(lift)
            return known[key][i]

        return [self.number(partial(entry, i), affordable) for i in range(count)]

    def product(self, x: Product) -> Answer:
        if not x.is_short and (factors := x.polynomial_factors()):
            from .to_sympy import to_sympy

            written = to_sympy(formula_of_factors(*factors), dict(self.symbols))
            return written if self.is_exact else _in_floats(written)
        if self.is_exact:
            exact = x.exact()
            return exact if isinstance(exact, Fraction) else self.value(exact)
        return self.number(x.value, x.is_small if self.digits else x.is_short or x.has_parameters)

    def logarithm(self, x: Product) -> Answer:
        """Write log x. No ball shows that it is 0 or -inf, so there the exact value is asked."""
        import mpmath

        with at_precision(FIRST_PRECISION):
            ball = arb(x.value(enclose))
        if x.is_small and (ball.contains(1) or not ball > 0):
            x = Product.of(x.value())
        if x is NOTHING or ball < 0:  # a function's floats may fall just below 0
            return mpmath.mpf("-inf") if self.digits else -inf
        return self.number(lambda lift: arb(x.value(lift)).log(), affordable=False)

    def value(self, x: Value) -> Answer:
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
        if digits := self.digits or (self.tolerance and supported_digits(self.tolerance)):
            return rounded(quantity, int(digits), affordable).decimal
        if self.floats and not affordable:
            return rounded(quantity, DEFAULT_DIGITS, affordable).decimal
        exact = quantity(exactly)
        if self.floats and not parameters_of(exact):  # though some may have cancelled on the way
            return rounded_value(exact, DEFAULT_DIGITS).decimal
        return to_cell(exact)


def _nearest_float(quantity: Callable[[Lift], Mass], affordable: bool) -> float | mpmath.mpf:
    """Give a float, or an mpf past a float's range."""
    with at_precision(FIRST_PRECISION):
        ball = arb(quantity(enclose))
    if ball.rel_accuracy_bits() < 70:
        ball = rounded(quantity, _FLOAT_DIGITS, affordable).ball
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
    return _formula(x) if scale == 1 else _times(_formula(x / scale), as_fraction(scale))


def _approximately(x: Value) -> Decimal | str | int:
    ball = next((b for b in tightening(x) if b.rel_accuracy_bits() > 56), None)
    if ball is None:
        return 0
    digits, _, exponent = ball.str(DEFAULT_DIGITS, radius=False).partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    written = f"{digits}e{exponent}" if exponent else digits
    return Decimal(written) if len(exponent) < 18 else written  # a Decimal's exponent is bounded


def _content(x: Symbolic) -> Value:
    """Give the rational to take out of x, so that its multiples are factored only once.

    Under the restaurant, every shape with k blocks has a multiple of α^k/(α)_n as its probability.
    A polynomial keeps its content, since SymPy would multiply 2(a + 1) out.
    """
    plain = not x.is_polynomial and all(atom.kind == "parameter" for atom in x.atoms)
    return abs(x.numerator.leading_coefficient()) if plain else ONE


_formula = lru_cache(_REMEMBERED)(formula_of)


@lru_cache(_REMEMBERED)
def _in_sympy(x: Symbolic, symbols: tuple[tuple[str, sympy.Symbol], ...]) -> sympy.Expr:
    from .to_sympy import to_sympy

    return to_sympy(formula_of(x), dict(symbols))


def _times(formula: Any, scale: Fraction) -> Expression:
    """Multiply the numbers that lead the two sides of a quotient."""
    if formula.function == "neg":
        return call("neg", _times(formula.arguments[0], scale))
    (p, above), (q, below) = map(_split, formula.arguments)
    scale *= p / q
    return call("/", _joined(scale.numerator, above), _joined(scale.denominator, below))


def _split(side: Expression) -> tuple[Fraction, tuple[Expression, ...]]:
    factors = side.arguments if isinstance(side, Call) and side.function == "*" else (side,)
    return (
        (factors[0].value, factors[1:])
        if isinstance(factors[0], Number)
        else (Fraction(1), factors)
    )


def _joined(number: int, factors: tuple[Expression, ...]) -> Expression:
    if number != 1 or not factors:
        factors = (Number(Fraction(number)), *factors)
    return factors[0] if len(factors) == 1 else call("*", *factors)
