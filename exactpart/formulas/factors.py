"""The value of a formula as a `Product`, with its powers and factorials not multiplied out.

An EPPF at n = 10^12 holds numbers such as n!, which cannot be written down. A `Product` keeps such
factors by name, so that they can cancel, or be enclosed in a ball.

It is `Formula` that reads the formula: its names, its cases and its sums and products. Only the
arithmetic is replaced here, and only in those parts that can be factors of the whole. So the two
agree on what a formula means.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..arithmetic.conditions import Condition
from ..arithmetic.factorials import is_whole
from ..arithmetic.products import (
    Product,
    as_product,
    call_product,
    is_rational_in,
    multiplied_out,
    range_product,
)
from ..arithmetic.values import Undefined, Value, parameters_of
from .evaluation import Blocks, Formula, Place, Result

_FEW_TERMS = 30  # for which one factor at a time is as quick


class FactoredFormula(Formula):
    """A formula for states at which it is known to be defined: no condition for that is kept.

    >>> from .reading import read_formula
    >>> FactoredFormula(read_formula("prod((n_j - 1)!)/n!")).product(Blocks({10**12: 1})).value()
    1/1000000000000
    """

    def product(self, blocks: Blocks) -> Product:
        """Give the formula's value for these blocks."""
        return as_product(self.at(blocks)[0])

    def _type_of_argument(self, position: int) -> type[Formula]:
        """A test, an exponent or the argument of a function has to be multiplied out."""
        match self.function, position:
            case ("+" | "*" | "/" | "neg" | "prod", _) | ("^", 0) | ("if", 1 | 2):
                return FactoredFormula
        return Formula

    def apply(self, function: str, *arguments: Any) -> Result:
        return call_product(function, *arguments), True

    def _choose(self, condition: Condition, x: Any, y: Any) -> object:
        if not isinstance(condition, bool):  # so both cases go into one value
            x, y = multiplied_out(x), multiplied_out(y)
        return super()._choose(condition, x, y)

    def _between_numbers(self, i: Value, low: Value, high: Value, place: Place) -> Result:
        """A long product of a quotient of polynomials in i is a few rising factorials."""
        if (
            self.function == "prod over"
            and is_whole(low)
            and is_whole(high)
            and high - low > _FEW_TERMS
        ):
            with suppress(Undefined):  # the term may yet have a value at each i in the range
                term, defined_if = self.arguments[0].at(*place)
                if defined_if is True and is_rational_in(parameters_of(i), term):
                    return range_product(term, i, int(low), int(high) + 1), True
        return super()._between_numbers(i, low, high, place)
