"""A seating rule: at a state c, a weight w_j for each of the k blocks and one for a new block.

Items arrive one by one. The state c = (n_1, ..., n_k) lists the sizes of the blocks so far, in
order of appearance, and the next item takes seat j with the probability p_j = w_j / W, where W is
the sum of the weights. A `normalised` rule, as `ppf` makes, claims that W is 1.

A weight is an exact `Value`, which may hold parameters. It comes with the `Condition` on them for
it to be defined. A seat's label is the position of its block from 0, and k for a new block.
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
from ..formulas.expression import BINDERS, BLOCK, Call, Expression, free_names, is_call, parts
from .candidate import Candidate


class Weights(NamedTuple):
    """The k + 1 weights at one state."""

    values: Sequence[Value]  # the new block's comes last
    total: Value
    defined_if: Condition = True  # for them to be defined

    @property
    def probabilities(self) -> list[Value]:
        return [w / self.total for w in self.values]


WeightsAt: TypeAlias = Callable[[Composition], Weights]


@dataclass(frozen=True, kw_only=True)
class Rule(Candidate):
    """A seating rule, in formulas or as a Python function."""

    normalised: bool = False  # the weights are claimed to sum to 1
    reads_history: ClassVar[bool] = False  # whether it sees each item's block, and not just sizes

    @abstractmethod
    def weights(self, sizes: Composition) -> Weights:
        """Give the k + 1 weights at a state, or raise `Undefined`."""

    def gives_probabilities(self, weights: Iterable[Value], total: Value) -> bool:
        """Say whether these numbers are >= 0, with a positive total that is 1 if it should be."""
        proper = min(map(sign, weights)) >= 0 and sign(total) > 0
        return proper and (not self.normalised or within(total, ONE, self.tolerance))


@dataclass(frozen=True)
class FormulaRule(Rule):
    """A rule with one formula for the weight of an `old` block, and one for a `new` block.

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
        if "j" not in self.old_weight.reads:  # blocks of one size weigh the same
            by_size, total, defined_if = self.weights_by_size(sizes)
            return Weights([*map(by_size.__getitem__, sizes), by_size[0]], total, defined_if)
        blocks = Blocks(sizes)
        results = [self.old_weight.at(blocks, size, j) for j, size in enumerate(sizes, 1)]
        values, conditions = zip(*results, self.new_weight.at(blocks))
        return Weights(list(values), sum(values[1:], values[0]), both(*conditions))

    def weights_by_size(
        self, state: Composition | Mapping[int, int]
    ) -> tuple[dict[int, Value], Value, Condition]:
        """Give the weight of one block of each size, the total, and where these are defined.

        The size 0 stands for a new block. No weight may read its block's position j. For a
        symmetric rule the state may be given as the number of blocks of each size.
        """
        blocks = Blocks(state)
        by_size = {}
        new, defined_if = self.new_weight.at(blocks)
        total = new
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
    """After a fault at a state, raise unless that state may have the probability 0.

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
        is_call(part, *BINDERS) and _ties_size_to_position(part) for part in parts(expression)
    )


def _ties_size_to_position(binder: Call) -> bool:
    """Say whether one term of a sum, or one factor of a product, reads both j and n_j."""
    (body,) = binder.arguments
    splitting = ["+"] if binder.function == "sum" else ["*", "/"]
    pieces = body.arguments if is_call(body, *splitting) else [body]
    return any(free_names(piece) >= BLOCK for piece in pieces)


def steps(
    rule: Rule | WeightsAt, labels: Iterable[int], start: Composition = (1,)
) -> Iterator[Value]:
    """Give the probability of each of these seats in turn, from a state. Stop after a 0.

    >>> from ..formulas.expression import Name
    >>> list(steps(FormulaRule(Name("n_j"), Name("k")), [0, 1]))
    [1/2, 1/3]
    """
    sizes = list(start)
    counts: Mapping[int, int] = Counter(start)
    for label in labels:
        size = sizes[label] if label < len(sizes) else 0
        if isinstance(rule, FormulaRule) and rule.symmetric:
            by_size, total, _ = rule.weights_by_size(counts)
            step = by_size[size] / total
        else:
            weights = (rule.weights if isinstance(rule, Rule) else rule)(tuple(sizes))
            step = weights.values[label] / weights.total
        yield step
        if step == 0:
            return
        sizes[label : label + 1] = [size + 1]
        counts = grown(counts, size)


def grown(multiplicities: Mapping[int, int], size: int) -> dict[int, int]:
    """Give the number of blocks of each size, after an item joins one of this size. 0 is new.

    >>> grown({1: 2, 3: 1}, 3)
    {1: 2, 4: 1}
    """
    counts = dict(multiplicities)
    counts[size + 1] = counts.get(size + 1, 0) + 1
    counts[size] = counts.get(size, 1) - 1
    return {i: m for i, m in counts.items() if m}
