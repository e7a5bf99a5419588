"""Concrete counterexamples. Each is worked out afresh at its parameter values, and confirmed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from typing import TypeAlias

from ..arithmetic.enclosures import sign, tightening, within
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, Undefined, Value, product
from ..candidates.rules import FormulaRule, Weights
from ..combinatorics import Composition, SetPartition
from ..display.cells import Cell
from ..display.report import EQUALS, PLUS, Line, joined
from ..errors import UndecidedError
from ..formulas.writing import to_cell

WeightsAt: TypeAlias = Callable[[Composition], Weights]  # with no parameters left


@dataclass(frozen=True)
class Seating:
    """A set partition whose probability is the product of `steps`, from the second item on."""

    partition: SetPartition
    steps: tuple[Value, ...]

    @property
    def probability(self) -> Value:
        return product(self.steps)

    def shared_steps(self, other: Seating) -> int:
        """Count the steps before the two part ways."""
        labels = zip(self.partition.labels[1:], other.partition.labels[1:], self.steps[:-1])
        return len(list(takewhile(lambda pair: pair[0] == pair[1], labels)))


@dataclass(frozen=True)
class Counterexample:
    n: int
    condition: str
    point: Point
    state: Composition | None = None
    witness: tuple[Seating, Seating] | None = None
    explanation: tuple[Line, ...] = ()


def in_order(sizes: Composition) -> tuple[int, ...]:
    """Give the labels that fill the blocks one after another."""
    return tuple(label for label, size in enumerate(sizes) for _ in range(size))


def steps(rule: FormulaRule | WeightsAt, labels: Sequence[int]) -> tuple[Value, ...]:
    """Give the probability of each item's seat, from the second on. Stop after a 0."""
    sizes, counts, found = [1], Counter({1: 1}), []
    for label in labels[1:]:
        size = sizes[label] if label < len(sizes) else 0
        if isinstance(rule, FormulaRule) and rule.symmetric:
            by_size, total, _ = rule.weights_by_size(counts)
            found.append(by_size[size] / total)
        else:
            weights = (rule.weights if isinstance(rule, FormulaRule) else rule)(tuple(sizes))
            found.append(weights.values[label] / weights.total)
        if found[-1] == 0:
            break
        sizes[label : label + 1] = [size + 1]
        counts[size + 1] += 1
        if size:
            counts[size] -= 1
            if not counts[size]:
                del counts[size]
    return tuple(found)


def unequal_seatings(
    condition: str,
    rule: FormulaRule | WeightsAt,
    point: Point,
    state: Composition,
    first: Sequence[int],
    second: Sequence[int],
) -> Counterexample:
    """Show two label sequences, of one shape, whose probabilities differ."""
    witness = [Seating(SetPartition.from_labels(x), steps(rule, x)) for x in (first, second)]
    return unequal(condition, point, state, *witness)


def unequal(
    condition: str, point: Point, state: Composition, first: Seating, second: Seating
) -> Counterexample:
    # Steps that the two share are left out, since their product may be huge.
    shared = first.shared_steps(second)
    gap = product(first.steps[shared:]) - product(second.steps[shared:])
    if first.partition.shape != second.partition.shape or not all(
        map(sign, [gap, *first.steps[:shared]])
    ):
        raise UndecidedError("A counterexample was found, but could not be confirmed.")
    return Counterexample(first.partition.n, condition, point, state, (first, second))


def unbalanced(
    rule: FormulaRule | WeightsAt, point: Point, state: Composition, i: int, j: int
) -> Counterexample:
    """Seat two more items at blocks i and j of `state`, in either order."""
    i, j = sorted((i, j))
    start = in_order(state)
    return unequal_seatings("balance", rule, point, state, (*start, i, j), (*start, j, i))


def no_probability_vector(
    weights_at: WeightsAt,
    point: Point,
    state: Composition,
    normalised: bool,
    tolerance: float | None,
) -> Counterexample:
    """Say why the rule gives no probabilities at this state, which it reaches."""
    noun = "probability" if normalised else "weight"
    lines: list[Line]
    try:
        values, total, _ = weights_at(state)
    except Undefined as fault:
        lines = [[f"a {noun} is undefined: its formula holds {fault}"]]
    else:
        shown = [approximate(w, tolerance) for w in values]
        negative = [j for j, w in enumerate(values) if sign(w) < 0]
        if negative:
            j = negative[0]
            seat = "a new block" if j == len(state) else f"block {j + 1}"
            lines = [[f"{seat} has the {noun} ", shown[j], ", which is negative"]]
        elif sign(total) == 0 and not normalised:
            lines = [["every weight is 0, so the next item has no seat"]]
        elif normalised and not within(total, ONE, tolerance):
            terms = [*joined(shown, PLUS), EQUALS] if len(shown) <= 12 else []
            lines = [
                ["the probabilities sum to ", *terms, approximate(total, tolerance), ", not 1"]
            ]
        else:
            raise UndecidedError("A counterexample was found, but could not be confirmed.")
    return Counterexample(sum(state) + 1, "probability", point, state, explanation=tuple(lines))


def approximate(x: Value, tolerance: float | None) -> Cell:
    """Give a cell: exact, or to 15 digits where the value is only good to a tolerance."""
    if not tolerance or x == 0:
        return to_cell(x)
    ball = next((b for b in tightening(x) if b.rel_accuracy_bits() > 56), None)
    if ball is None:
        return 0
    digits, _, exponent = ball.str(15, radius=False).partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    written = f"{digits}e{exponent}" if exponent else digits
    return Decimal(written) if len(exponent) < 18 else written  # a Decimal's exponent is bounded
