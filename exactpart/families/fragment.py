"""Fragmentation: each block of one partition is split by a second model, independently.

Write p_1 and p_2 for the two EPPFs. A partition c arises when p_1 gathers its blocks into groups,
and p_2 splits each group into just those blocks:

    p(c) = Σ p_1(the groups' sizes) ∏ p_2(the blocks of a group).

The first block's group is chosen, and the other blocks are gathered in the same way. Blocks of one
size are alike, so only their numbers are chosen: `selections(shape)` lists each sub-multiset of the
blocks, with the blocks left over and the number of ways to choose it. A `Tally` merges the terms
that p_1 cannot tell apart, and a `Lift` says whether the sums are taken exactly or in balls.

Pitman (2006), Combinatorial Stochastic Processes, chapter 5.
"""

from __future__ import annotations

from functools import cache
from math import comb, prod
from typing import TYPE_CHECKING

from ..arithmetic.lifts import Lift, Mass, cached_by_precision
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, Value, total
from ..caching import ByShape
from ..candidates.structure import PitmanYorWeights
from ..certificates.certificate import Theorem
from ..combinatorics import Shape, multiplicities
from ..combinatorics.sizes import selections
from ..laws import sampling
from ..laws.costs import count_shapes
from ..laws.marks import Marks, Polynomial
from ..models.labels import Words
from ..models.model import Model, ModelLike
from ..typing import RangeLike
from .construction import (
    TwoStages,
    allow_steps,
    gathered,
    probability_under,
    sampler_at,
    samplers_at,
)
from .family import Family

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "fragment",
    "model, by",
    "each of the model's blocks is partitioned by `by`, independently",
    "any two exchangeable models",
)


class Fragmentation(TwoStages):
    most_items = 60, 300
    theorem = Theorem(
        "fragmentation",
        "If $p_1$ and $p_2$ are exchangeable and consistent, then so is the partition that is "
        "left when each block of $p_1$ is split by an independent copy of $p_2$.",
        "Permuting the items permutes them within each block of $p_1$, which leaves the law of "
        "$p_2$ as it is. Dropping an item takes a margin of $p_1$, and of $p_2$ in its block.",
        "Bertoin (2006), Random Fragmentation and Coagulation Processes",
    )
    identity = Theorem(
        "Pitman's duality",
        "Pitman's duality: if each block of Pitman-Yor $(σ, θ)$ is split by Pitman-Yor $(α, −σ)$, "
        "the result is Pitman-Yor $(α, θ)$.",
        "It is stated there for discounts that are not negative. Each probability is a rational "
        "function of the parameters, so it holds wherever both parts are laws.",
        "Pitman (1999), Coalescents with multiple collisions, Annals of Probability 27",
    )

    def dual_discount(self, first: PitmanYorWeights, by: PitmanYorWeights) -> Value | None:
        return by.sigma if by.theta + first.sigma == 0 else None

    @cached_by_precision
    def _sums(self, lift: Lift) -> ByShape[dict[Shape, Mass]]:
        """For each shape that has been met, the sum over its gatherings, by the tally's keys."""
        return ByShape()

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        coarse = self.tally(0, lift)
        sums = self._sums(lift).table(sum(shape))
        sums[()] = {coarse.empty: lift(ONE)}
        pairs = prod(comb(m + 2, 2) for m in multiplicities(shape).values())
        keys = len(shape) if coarse.gibbs else count_shapes(len(shape))
        allow_steps(pairs * keys // 10, shape, "a fragmentation")

        @cache
        def grouped(group: Shape) -> tuple[Shape, Mass]:
            """Give a group's key in the tally, and its factor there times p_2(group)."""
            key, factor = coarse.block(sum(group))
            return key, factor * probability_under(self.models[1], group, lift)

        for blocks, _, _ in selections(shape):  # each comes after all that it holds
            if blocks not in sums:
                sums[blocks] = gathered(
                    (coarse.joined(key, own), x * factor * ways)
                    for others, rest, ways in selections(blocks[1:])
                    for own, factor in [grouped(blocks[:1] + others)]
                    for key, x in sums[rest].items()
                )
        return total(x * coarse.closed(sum(shape), key) for key, x in sums[shape].items())

    def mean_of(self, marks: Marks, n: int) -> Polynomial:
        """Give E ∏ f(n_j): a coarse block of m items is marked by that mean under p_2 at m."""
        return marks.split_by(self.models[1]).mean(self.models[0], n)

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        first, second = self.models
        return sampling.fragmented(
            sampler_at(first, point, n, limit), samplers_at(second, point, n, limit), n
        )

    def description(self) -> Words:
        return ["the blocks of ", *self.parts[0].label, ", each split by ", *self.parts[1].label]


def fragment(model: ModelLike, by: ModelLike, *, where: RangeLike | None = None) -> Model:
    """Let `by` partition each of the model's blocks, independently of the others.

    Two restaurants make the second level of the nested restaurant.

    >>> fragment("crp(1)", "crp(1)").eppf((2,))  # 1/2 · 1/2
    Fraction(1, 4)
    """
    return Fragmentation.of("fragment", (model, by), where)
