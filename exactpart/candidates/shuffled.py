"""Draw block sizes from any law on the compositions of n, then shuffle the items (Example 4).

Each set partition of shape λ then has the probability P(λ)/class_size(λ). The first n - 1 items
have lost one item at random, which was in a block of size a with probability a m_a/n.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ..arithmetic.conditions import Condition, both
from ..arithmetic.values import ZERO, Value
from ..combinatorics import Composition, Shape, class_size, multiplicities, shape_of
from ..errors import InputError, LimitError
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Expression, substitute
from .eppfs import Eppf

MAX_SHAPES = 1_000_000  # in all its margins together


@dataclass(frozen=True)
class Shuffled(Eppf):
    law: tuple[tuple[Composition, Expression], ...]

    @property
    def formulas(self) -> dict[str, Expression]:
        return {str(sizes): p for sizes, p in self.law}

    def subs(self, values: Mapping[str, Expression]) -> Self:
        law = tuple((sizes, substitute(p, values)) for sizes, p in self.law)
        return replace(self, law=law, where=substitute(self.where, values))

    @property
    def symmetric(self) -> bool:
        return True

    @cached_property
    def masses(self) -> list[Value]:
        return [Formula(p).at()[0] for _, p in self.law]

    @cached_property
    def _needs(self) -> Condition:
        return both(*(Formula(p).at()[1] for _, p in self.law))

    @cached_property
    def _margins(self) -> dict[int, dict[Shape, Value]]:
        """The laws of the shape of n, n - 1, ... items, as far as they have been needed."""
        law = defaultdict[Shape, Value](lambda: ZERO)
        for (sizes, _), p in zip(self.law, self.masses):
            law[shape_of(sizes)] += p
        return {sum(self.law[0][0]): law}

    def shape_law(self, n: int) -> Mapping[Shape, Value]:
        margins = self._margins
        if n > (largest := sum(self.law[0][0])):
            raise InputError(f"n={n} is more than this model's {largest} items.")
        while n not in margins:
            if sum(map(len, margins.values())) > MAX_SHAPES:
                raise LimitError(
                    f"The margin of {n} items is past the limit of {MAX_SHAPES:,} shapes."
                )
            least = min(margins)
            margins[least - 1] = _without_one_item(margins[least], least)
        return margins[n]

    def value(self, sizes: Composition) -> Result:
        shape = shape_of(sizes)
        return self.shape_law(sum(shape)).get(shape, ZERO) / class_size(shape), self._needs

    def description(self) -> list[str | Expression]:
        return ["block sizes from ", *spelled(self.law), ", then a uniform shuffle"]


def _without_one_item(law: Mapping[Shape, Value], n: int) -> dict[Shape, Value]:
    margin = defaultdict[Shape, Value](lambda: ZERO)
    for shape, p in law.items():
        for size, m in multiplicities(shape).items():
            last = shape.index(size) + m - 1
            smaller = (*shape[:last], size - 1, *shape[last + 1 :]) if size > 1 else shape[:-1]
            margin[smaller] += p * (size * m) / n
    return margin


def spelled(law: tuple[tuple[Composition, Expression], ...]) -> list[str | Expression]:
    pieces: list[str | Expression] = []
    for sizes, p in law:
        pieces += [", ", f"{sizes}: ", p]
    return ["{", *pieces[1:], "}"]
