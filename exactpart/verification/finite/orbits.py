"""Evaluate a candidate at every composition of a shape, once, and keep only what is news.

A shape is a list of block sizes in decreasing order, and its orbit is the compositions that
rearrange it: (2, 1) and (1, 2). An exchangeable model treats them all alike. So we keep the values
at the shape itself, and at each composition whose values are not plainly a rearrangement of them.
Nothing is refuted here. The caller judges what is kept, so it is always safe to keep too much.
Memory follows the number of shapes, and shapes can go to workers.

A formula that cannot read the order of the blocks is `symmetric`, and is evaluated at the shape
alone. A user's Python function is called at every composition. `Undefined` is kept in place of a
value where a formula has none.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from math import isclose
from typing import Any, Generic, TypeVar

from flint import fmpq

from ...arithmetic.enclosures import sign, within
from ...arithmetic.values import ONE, Undefined, Value, rational
from ...candidates.eppfs import Eppf
from ...candidates.python_functions import FunctionEppf, FunctionRule
from ...candidates.rules import Rule, Weights
from ...combinatorics import Composition, Shape, arrangements
from ...formulas.evaluation import Result

T = TypeVar("T")


@dataclass
class OrbitValues(Generic[T]):
    """The value at the shape, and at the compositions that may disagree with it."""

    own: T | Undefined
    others: dict[Composition, T | Undefined] = field(default_factory=dict)


def attempt(evaluate: Callable[[Composition], T], sizes: Composition) -> T | Undefined:
    """Give the value at a state, or the `Undefined` that says why there is none."""
    try:
        return evaluate(sizes)
    except Undefined as fault:
        return fault.with_traceback(None)


def by_size(sizes: Composition, values: Iterable[T]) -> dict[int, T]:
    """Give the value of the first block of each size. Size 0 stands for a new block."""
    return dict(reversed(list(zip((*sizes, 0), values))))


def rule_on_orbit(rule: Rule, shape: Shape) -> OrbitValues[Weights]:
    """Give a rule's weights on the orbit of a shape."""
    if isinstance(rule, FunctionRule):
        return _function_rule_on_orbit(rule, shape)
    orbit = OrbitValues(own := attempt(rule.weights, shape))
    if not rule.symmetric and isinstance(own, Weights):
        for sizes in arrangements(shape):
            weights = own if sizes == shape else attempt(rule.weights, sizes)
            if not _rearranges(rule, weights, sizes, own, shape):
                orbit.others[sizes] = weights
    return orbit


def _function_rule_on_orbit(rule: FunctionRule, shape: Shape) -> OrbitValues[Weights]:
    """Compare results as they come, before they are read as numbers: this is the hot loop."""
    entries = rule.listed(rule.call(shape), shape)
    orbit = OrbitValues(own := rule.read(entries, shape))
    expected = by_size(shape, entries).__getitem__
    # Even at the shape itself, two blocks of one size may have different weights.
    regular = _rearranges(rule, own, shape, own, shape)
    if not regular:
        orbit.others[shape] = own
    in_floats = regular and all(isinstance(x, float | int) for x in entries) and rule.tolerance
    margin = (rule.tolerance or 0) / 8  # well inside the tolerance, so that it hides no failure
    new = expected(0)
    call = rule.call

    def close(x: object, y: Any) -> bool:
        return isinstance(x, float | int) and isclose(x, y, rel_tol=margin)

    for sizes in islice(arrangements(shape), 1, None):  # the first is the shape
        result = call(sizes)
        if type(result) is not list or len(result) != len(entries):
            result = rule.listed(result, sizes)
        rearranged = [*map(expected, sizes), new]
        if (regular and result == rearranged) or (
            in_floats and all(map(close, result, rearranged))
        ):
            continue
        weights = rule.read(result, sizes)
        if not (regular and _rearranges(rule, weights, sizes, own, shape)):
            orbit.others[sizes] = weights
    return orbit


def _rearranges(
    rule: Rule, weights: Weights | Undefined, sizes: Composition, own: Weights, shape: Shape
) -> bool:
    """Say whether these are plainly as valid as the shape's weights, with its probabilities."""
    if isinstance(weights, Undefined) or weights.defined_if != own.defined_if:
        return False
    expected = list(map(by_size(shape, own.values).__getitem__, (*sizes, 0)))
    if list(weights.values) == expected and weights.total == own.total:
        return True
    # They may yet be proportional, which is plain only for rational weights of the right sign.
    if not all(isinstance(x, fmpq) and x >= 0 for x in (*weights.values, *expected, own.total)):
        return False
    if own.total == 0 or sign(weights.total) <= 0:
        return False
    if rule.normalised and not within(weights.total, ONE, rule.tolerance):
        return False
    pairs = zip(weights.probabilities, expected)
    return all(agree(p, w / own.total, rule.tolerance) for p, w in pairs)


def agree(x: Value, y: Value, tolerance: float | None, scale: Value = ONE) -> bool:
    """Compare two probabilities. With floats, a 0 may stand for up to tolerance × scale."""
    if tolerance and (x == 0 or y == 0):
        return sign(2 * rational(tolerance) * scale - (x + y) * sign(x + y)) >= 0
    return within(x, y, tolerance)


def eppf_on_orbit(eppf: Eppf, shape: Shape) -> OrbitValues[Result]:
    """Give an EPPF's values on the orbit of a shape, and where each is defined."""
    if isinstance(eppf, FunctionEppf) and not eppf.symmetric:
        return _function_eppf_on_orbit(eppf, shape)
    orbit = OrbitValues(own := attempt(eppf.value, shape))
    if not eppf.symmetric and not isinstance(own, Undefined):
        results = ((c, attempt(eppf.value, c)) for c in arrangements(shape) if c != shape)
        orbit.others = {sizes: result for sizes, result in results if result != own}
    return orbit


def _function_eppf_on_orbit(eppf: FunctionEppf, shape: Shape) -> OrbitValues[Result]:
    """Compare results as they come, and read as numbers only those that seem to differ."""
    expected = eppf.call(shape)
    orbit = OrbitValues(eppf.read(expected, shape))
    margin = (eppf.tolerance or 0) / 8 if isinstance(expected, float) else None
    kind: Any = type(expected) if isinstance(expected, Hashable) else None  # a list may be reused
    for sizes in islice(arrangements(shape), 1, None):  # the first is the shape
        result = eppf.call(sizes)
        if type(result) is kind and (
            result == expected or (margin and isclose(result, expected, rel_tol=margin))
        ):
            continue
        if (value := eppf.read(result, sizes)) != orbit.own:
            orbit.others[sizes] = value
    return orbit
