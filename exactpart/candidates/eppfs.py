"""A candidate EPPF: p(c), the probability of one set partition whose block sizes are c.

EPPF stands for exchangeable partition probability function. The sizes c are a composition: they
are listed in the order in which the blocks appear. A true EPPF is symmetric in them, is >= 0, and
obeys p(1) = 1 and p(c) = Σ_j p(c + j), over the k + 1 seats of the next item. A candidate only
claims so. Each of its values comes with the condition on the parameters for it to be defined.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

from ..arithmetic.conditions import Condition, nonnegative
from ..arithmetic.products import Product
from ..arithmetic.values import Value
from ..combinatorics import Composition
from ..display.sentences import sentence
from ..errors import InputError
from ..formulas.evaluation import Blocks, Formula, Result
from ..formulas.expression import Expression
from ..formulas.factors import FactoredFormula
from .candidate import Candidate
from .rules import ignores_order


@dataclass(frozen=True, kw_only=True)
class Eppf(Candidate):
    """A candidate EPPF: a formula, a Python function, or a family's own construction."""

    largest_n: int | None = None  # the greatest number of items that it speaks of

    @property
    def undivided(self) -> Eppf:
        """What it is before each n is divided by its total, if that is done."""
        return self

    def require_items(self, n: int) -> None:
        """Refuse more items than it speaks of."""
        if self.largest_n and n > self.largest_n:
            raise InputError(f"n={n} is more than this model's {self.largest_n} items.")

    @abstractmethod
    def value(self, sizes: Composition) -> Result:
        """Give p(sizes) and the condition for it to be defined, or raise `Undefined`."""

    def factored(self, sizes: Composition) -> Product:
        """Give p(sizes) as factors, which may be far quicker to enclose than to multiply out."""
        return Product.of(self.value(sizes)[0])

    def has_sign(self, p: Value) -> Condition:
        """Give the condition for one of its values to be >= 0, in range and where it is defined."""
        return nonnegative(p)


@dataclass(frozen=True)
class FormulaEppf(Eppf):
    """An EPPF that is one formula in n, k, and sums or products over the blocks.

    >>> from ..formulas.expression import Name, call
    >>> FormulaEppf(call("/", 1, Name("n"))).value((2, 1))
    (1/3, True)
    """

    formula: Expression

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"formula": self.formula}

    @cached_property
    def probability(self) -> Formula:
        """The formula, ready to be evaluated at many states."""
        return Formula(self.formula)

    @cached_property
    def in_factors(self) -> FactoredFormula:
        """The same, for results that are kept as their factors."""
        return FactoredFormula(self.formula)

    @cached_property
    def symmetric(self) -> bool:
        return ignores_order(self.formula)

    def value(self, sizes: Composition) -> Result:
        return self.probability.at(Blocks(sizes))

    def description(self) -> list[str | Expression]:
        return [sentence("$p$ = "), self.formula]
