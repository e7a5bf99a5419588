"""The form in which numbers reach the user: exact, as certified digits, or as floats."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ..arithmetic.digits import require_numbers, rounded, rounded_value, supported_digits
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, exactly
from ..arithmetic.precision import at_precision
from ..arithmetic.values import ZERO, Symbolic, Value, as_fraction, parameters_of
from ..display.cells import Cell
from ..errors import InputError
from .expression import Call, Expression, Number, call
from .writing import formula_of, to_cell, to_python

_FLOAT_DIGITS = 20  # more than a float holds


@dataclass(frozen=True)
class Presentation:
    digits: int | None = None
    tolerance: float | None = None
    symbols: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def within(
        cls, digits: int | None, tolerance: float | None, symbols: Mapping[str, Any]
    ) -> Presentation:
        """Give as many of the digits as the tolerance supports."""
        if digits and tolerance:
            digits = min(digits, supported_digits(tolerance))
        return cls(digits, tolerance, symbols)

    @property
    def is_exact(self) -> bool:
        return not self.digits and not self.tolerance

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.tolerance:
            return ()
        return (
            f"These come from floats with a tolerance of {self.tolerance:g}, which supports "
            f"{supported_digits(self.tolerance)} digits.",
        )

    def of_sum(self, parameters: Set[str], rounding: float | None) -> Presentation:
        """Give the form for a sum whose terms hold these parameters, or floats."""
        if not self.is_exact:
            require_numbers(parameters)
        if not rounding:
            return self
        held = sys.float_info.dig if rounding < 1e-8 else supported_digits(rounding)
        digits = self.digits and min(self.digits, held)
        return replace(self, digits=digits, tolerance=self.tolerance or rounding)

    def number(self, quantity: Callable[[Lift], Mass], affordable: bool) -> Any:
        if self.digits:
            return rounded(quantity, self.digits, affordable).to_python()
        if self.tolerance and not affordable:
            with at_precision(FIRST_PRECISION):
                return float(quantity(enclose))
        exact = quantity(exactly)
        if not self.tolerance:
            return to_python(exact, self.symbols)
        if parameters_of(exact):
            return to_python(exact, self.symbols).evalf()
        return float(rounded(lambda lift: lift(exact), _FLOAT_DIGITS).decimal)

    def entries(self, masses: Any) -> Sequence[Any]:
        count = len(masses.outcomes)
        if self.is_exact:
            return masses.to_python(self.symbols)
        from ..laws.masses import OnAccess

        return OnAccess(
            count, lambda i: self.number(lambda lift: masses.entries(lift)[i], masses.affordable)
        )

    def cell(self, masses: Any, position: int, over: int = 1) -> Cell:
        """Give a probability, divided by `over`, for a table."""
        return self._cell(lambda lift: masses.entries(lift)[position] / over, masses.affordable)

    def cell_of_value(self, x: Value) -> Cell:
        return self._cell(lambda lift: lift(x), affordable=True)

    def _cell(self, quantity: Callable[[Lift], Mass], affordable: bool) -> Cell:
        digits = self.digits or (self.tolerance and supported_digits(self.tolerance))
        if digits:
            return rounded(quantity, int(digits), affordable).decimal
        return cell_of(quantity(exactly))

    def heights(self, masses: Any) -> list[float]:
        """Give the probabilities as floats, for a plot."""
        if not self.is_exact:
            return list(map(float, self.entries(masses)))
        exact = masses.entries(exactly)
        if names := parameters_of(*exact):
            raise InputError(f"A plot needs a value for {', '.join(sorted(names))}.")
        return [float(rounded_value(x, _FLOAT_DIGITS).decimal) for x in exact]


_REMEMBERED = 256


def cell_of(x: Value) -> Any:
    """Give what `to_cell` does."""
    if not _is_quotient(x):
        return to_cell(x + ZERO)
    scale = abs(x.numerator.leading_coefficient())
    return _times(_formula(x / scale), as_fraction(scale))


def number_of(x: Value, symbols: Mapping[str, Any]) -> Any:
    """Give what `to_python` does."""
    if not _is_quotient(x):
        return to_python(x, symbols)
    scale = abs(x.numerator.leading_coefficient())
    return _in_sympy(x / scale, tuple(symbols.items())) * as_fraction(scale)


def _is_quotient(x: Value) -> bool:
    """Say whether x is in parameters, and no polynomial: SymPy would multiply 2(a + 1) out."""
    if not isinstance(x, Symbolic) or x.is_polynomial:
        return False
    return all(atom.kind == "parameter" for atom in x.atoms)


_formula = lru_cache(_REMEMBERED)(formula_of)


@lru_cache(_REMEMBERED)
def _in_sympy(x: Symbolic, symbols: tuple[tuple[str, Any], ...]) -> Any:
    return to_python(x, dict(symbols))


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
