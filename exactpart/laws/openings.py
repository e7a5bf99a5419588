"""Rules under which an item opens a block with probability B(k)/W(n), for quadratics B and W.

Pitman-Yor's weights have B = θ + kσ and W = n + θ. Gnedin's have k² - γk + ζ and n² + γn + ζ.
Here n items are seated in k blocks. Since W does not depend on k, a sampler can draw a uniform
point of [0, W(n)) for every item at once.

Under a `LinearRule`, block j weighs (slope n_j + intercept) old and a new block weighs `new`, where
`old` and `new` are formulas in n and k.
"""

from __future__ import annotations

from typing import NamedTuple

from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ..candidates.generic import K, N
from ..candidates.structure import LinearRule


class Quadratic(NamedTuple):
    """The polynomial constant + linear x + square x²."""

    constant: Value
    linear: Value
    square: Value

    def __call__(self, x: Value | int) -> Value:
        return self.constant + (self.linear + self.square * x) * x


def opening_odds(rule: LinearRule) -> tuple[Quadratic, Quadratic] | None:
    """Give B and W, scaled so that W(1) = 1, or None if the rule has another form.

    >>> opening_odds(LinearRule(1, 0 * ONE, ONE, ONE))[1]  # the restaurant with α = 1
    Quadratic(constant=1/2, linear=1/2, square=0)
    """
    try:
        new, old = numerator_and_denominator(rule.new / rule.old)
        whole = new + old * (rule.intercept * K + rule.slope * N)
        if parameters_of(new) - {"k"} or parameters_of(whole) - {"n"}:
            return None
        scale = at(whole, {"n": ONE})
        above, below = _quadratic(new / scale, "k"), _quadratic(whole / scale, "n")
    except (Undefined, ZeroDivisionError):
        return None
    return (above, below) if above and below else None


def _quadratic(x: Value, name: str) -> Quadratic | None:
    """Fit a quadratic at the points -1, 0 and 1, and give it if it is x identically."""
    left, middle, right = (at(x, {name: t}) for t in (-ONE, ZERO, ONE))
    fit = Quadratic(middle, (right - left) / 2, (right + left) / 2 - middle)
    return fit if fit(symbol(name)) - x == 0 else None
