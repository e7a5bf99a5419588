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
    Root,
    as_product,
    call_product,
    is_rational_in,
    multiplied_out,
    range_product,
)
from ..arithmetic.values import ONE, Undefined, Value, parameters_of
from ..caching import cached
from .evaluation import Blocks, Formula, Place, Result

_FEW_TERMS = 8  # for which one factor at a time is as quick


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
            case ("+" | "*" | "/" | "neg" | "prod" | "sqrt", _) | ("^", 0) | ("if", 1 | 2):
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
            body, count = self.arguments[0], int(high - low) + 1
            is_fixed = not (body.reads or body.reads_blocks) and count < self._most_terms
            if is_fixed and (run := self._run(int(low), count, count.bit_length())):
                return run, True
        return super()._between_numbers(i, low, high, place)

    @cached
    def _run(self, first: int, count: int, share: int) -> Product | None:
        """Multiply so many terms, if all are positive numbers. They must read nothing of the state.

        Exactly, (1 + √2)(1 + √3)... doubles in length with each prime. So it is left as two runs,
        cut where one of them has a power of 2 as its length, and longer products share those.
        """
        if count == 1:
            term = Product.of(self._term(first, share).at()[0])
            return term if term.is_positive else None
        last = min(count & -count, count // 2)  # the lowest binary digit, or half of the only one
        left = self._run(first, count - last, share)
        right = left and self._run(first + count - last, last, share)
        return left and right and Product([(Root(left * right, ONE), 1)])
