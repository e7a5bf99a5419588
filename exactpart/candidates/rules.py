"""A seating rule: at a state c, a weight w_j for each of the k blocks and one for a new block.

The probabilities are p_j = w_j / W. For `weights`, W is their sum. For `ppf`, the sum is claimed
to be 1.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias

from ..arithmetic.conditions import Condition, both
from ..arithmetic.enclosures import sign, within
from ..arithmetic.values import ONE, Value
from ..combinatorics import Composition
from ..display.sentences import sentence
from ..errors import InternalError
from ..formulas.evaluation import Blocks, Formula
from ..formulas.expression import BINDERS, Call, Expression, free_names, parts
from .candidate import Candidate


class Weights(NamedTuple):
    values: Sequence[Value]  # the new block's comes last
    total: Value
    defined_if: Condition = True  # for them to be defined

    @property
    def probabilities(self) -> list[Value]:
        return [w / self.total for w in self.values]


WeightsAt: TypeAlias = Callable[[Composition], Weights]


@dataclass(frozen=True, kw_only=True)
class Rule(Candidate):
    normalised: bool = False  # the weights are claimed to sum to 1
    reads_history: ClassVar[bool] = False  # its `state` is then a `History`

    @abstractmethod
    def weights(self, sizes: Composition) -> Weights:
        """Give the k + 1 weights at a state, or raise `Undefined`."""

    def gives_probabilities(self, weights: Iterable[Value], total: Value) -> bool:
        """Say whether these numbers are >= 0, with a positive total that is 1 if it should be."""
        proper = min(map(sign, weights)) >= 0 and sign(total) > 0
        return proper and (not self.normalised or within(total, ONE, self.tolerance))


@dataclass(frozen=True)
class FormulaRule(Rule):
    """
    >>> from ..formulas.expression import Name
    >>> FormulaRule(Name("n_j"), Name("a")).weights((2, 1))
    Weights(values=[2, 1, (a)], total=(a + 3), defined_if=True)
    """

    old: Expression
    new: Expression

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"old": self.old, "new": self.new}

    @cached_property
    def old_weight(self) -> Formula:
        return Formula(self.old)

    @cached_property
    def new_weight(self) -> Formula:
        return Formula(self.new)

    @cached_property
    def symmetric(self) -> bool:
        return ignores_order(self.old) and ignores_order(self.new)

    def weights(self, sizes: Composition) -> Weights:
        blocks = Blocks(sizes)
        if "j" not in self.old_weight.reads:
            by_size, total, defined_if = self._by_size(blocks)
            return Weights([*map(by_size.__getitem__, sizes), by_size[0]], total, defined_if)
        results = [self.old_weight.at(blocks, size, j) for j, size in enumerate(sizes, 1)]
        values, conditions = zip(*results, self.new_weight.at(blocks))
        return Weights(list(values), sum(values[1:], values[0]), both(*conditions))

    def weights_by_size(
        self, multiplicities: Mapping[int, int]
    ) -> tuple[dict[int, Value], Value, Condition]:
        """For a symmetric rule: each size's weight (0 is a new block), the total, their needs."""
        return self._by_size(Blocks(multiplicities))

    def _by_size(self, blocks: Blocks) -> tuple[dict[int, Value], Value, Condition]:
        by_size = {}
        total, defined_if = self.new_weight.at(blocks)
        new = total
        for size, m in blocks.multiplicities.items():
            weight, defined = self.old_weight.at(blocks, size)
            by_size[size] = weight
            total = total + (weight if m == 1 else weight * m)
            if defined is not True:
                defined_if = both(defined_if, defined)
        by_size[0] = new
        return by_size, total, defined_if

    def description(self) -> list[str | Expression]:
        sign = "=" if self.normalised else "∝"
        return [sentence("block $j$ {} ", sign), self.old, f", new block {sign} ", self.new]


def require_unreached(rule: Rule, fault: ArithmeticError) -> None:
    """Make sure that a state has probability 0, where the rule itself gives no probabilities.

    The rule is known to give them wherever it goes, and the way to the state has no step that is
    written as 0. With parameters, its steps may yet have a product of 0 throughout the range, as
    (m - 1)(m - 2) has if m is 1 or 2; with floats, a step may be a rounding error. Nothing else
    explains the fault.
    """
    if not rule.parameters and not rule.tolerance:
        raise InternalError("A rule has no probabilities at a state that it reaches.") from fault


def ignores_order(expression: Expression) -> bool:
    """Say whether j is absent, but for sums and products like prod(h(j)) that depend only on k."""
    return "j" not in free_names(expression) and not any(
        isinstance(part, Call) and part.function in BINDERS and _ties_size_to_position(part)
        for part in parts(expression)
    )


def _ties_size_to_position(binder: Call) -> bool:
    (body,) = binder.arguments
    splits = isinstance(body, Call) and body.function in (
        ("+",) if binder.function == "sum" else ("*", "/")
    )
    pieces = body.arguments if isinstance(body, Call) and splits else (body,)
    return any({"j", "n_j"} <= free_names(piece) for piece in pieces)


def steps(
    rule: FormulaRule | WeightsAt, labels: Iterable[int], start: Composition = (1,)
) -> Iterator[Value]:
    """Give the probability of each of these seats in turn, from a state. Stop after a 0.

    >>> from ..formulas.expression import Name
    >>> list(steps(FormulaRule(Name("n_j"), Name("k")), [0, 1]))
    [1/2, 1/3]
    """
    sizes, counts = list(start), Counter(start)
    for label in labels:
        size = sizes[label] if label < len(sizes) else 0
        if isinstance(rule, FormulaRule) and rule.symmetric:
            by_size, total, _ = rule.weights_by_size(counts)
            step = by_size[size] / total
        else:
            weights = (rule.weights if isinstance(rule, FormulaRule) else rule)(tuple(sizes))
            step = weights.values[label] / weights.total
        yield step
        if step == 0:
            return
        sizes[label : label + 1] = [size + 1]
        counts[size + 1] += 1
        if size:
            counts[size] -= 1
            if not counts[size]:
                del counts[size]
