"""One equation of balance: p_i(c) p_j(c + i) = p_j(c) p_i(c + j).

A state c is a list of block sizes, and c + i is that state with one more item in block i, which may
be a new block. A rule gives seat i the weight w_i(c) and the probability p_i(c) = w_i(c)/W(c),
where W is the total. Two more items can take the seats i and j by two routes. Both end in the same
block sizes, so under an exchangeable rule they are equally likely.

The weights are exact `Value`s that may hold parameters, so the answer is a `Condition` on those:
True, False, or signs of values joined by `both` and `either`. The weights are known to be defined
and non-negative, with a positive total, wherever their state is reached. The finite check and the
proof for all n both ask here where the equation fails.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

from ..arithmetic.conditions import Condition, both, either, nonnegative, nonzero, positive, zero
from ..arithmetic.values import ONE, ZERO, Symbolic, Value
from .finite.orbits import agree


class Weight:
    """One value, met at many states. Its signs are worked out once, and simplified by `settle`."""

    def __init__(self, value: Value, settle: Callable[[Condition], Condition]) -> None:
        self.value = value
        self._settle = settle

    @cached_property
    def positive(self) -> Condition:
        return self._settle(positive(self.value))

    @cached_property
    def nonnegative(self) -> Condition:
        return self.positive is True or self._settle(nonnegative(self.value))

    @cached_property
    def zeros(self) -> frozenset[Value] | None:
        """The factors that may vanish in range, or None if it is 0 outright."""
        if self.positive is True:
            return frozenset()
        if not isinstance(self.value, Symbolic):
            return frozenset() if self.value else None
        factors = (factor for factor, exponent in self.value.factors[1] if exponent > 0)
        return frozenset(factor for factor in factors if self._settle(nonzero(factor)) is not True)

    def vanishes_only_with(self, first: Weight, second: Weight) -> bool:
        """Say whether the factors show that, wherever this is 0, one of the other two is."""
        if first.zeros is None or second.zeros is None:
            return True
        return self.zeros is not None and self.zeros <= first.zeros | second.zeros


# w_i(c), and then w_j(c + i) with the total W(c + i), or None if c + i is never reached.
Route: TypeAlias = tuple[Weight, tuple[Weight, Weight] | None]


def imbalance(one: Route, other: Route) -> Condition:
    """Say where the two orders of seating have different probabilities."""
    (w_i, after_i) = one
    (w_j, after_j) = other
    failures = []
    if after_i and after_j:  # the equation, times W(c) W(c + i) W(c + j)
        left = w_i.value * after_i[0].value * after_j[1].value
        right = w_j.value * after_j[0].value * after_i[1].value
        if left != right and (taken := both(w_i.positive, w_j.positive)) is not False:
            failures.append(both(taken, nonzero(left - right)))
    # Where w_i(c) = 0 the rule says nothing at c + i, and seat i must stay shut at c + j.
    for shut, (open_, later) in ((w_i, other), (w_j, one)):
        if later and not shut.vanishes_only_with(open_, later[0]):
            failures.append(both(zero(shut.value), open_.positive, later[0].positive))
    return either(*failures)


def balanced_in_floats(total: Weight, one: Route, other: Route, tolerance: float) -> bool:
    """A step that was rounded to 0 bounds its route by the tolerance times the steps before it."""
    sides = []
    scale: Value = ZERO
    for first, after in (one, other):
        if first.value and not after:
            return True  # the child is too unlikely to have been reached
        step = first.value / total.value
        sides.append(step * after[0].value / after[1].value if step and after else ZERO)
        if not sides[-1]:
            scale = step or ONE
    return agree(sides[0], sides[1], tolerance, scale)
