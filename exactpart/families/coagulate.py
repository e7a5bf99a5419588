"""Coagulation: the blocks of one partition are the items of a second, which merges them.

Write p_1 and p_2 for the two EPPFs. A partition c arises when p_1 splits each block j of c into
some t_j finer ones, and p_2 puts just those together:

    p(c) = Σ p_1(the finer blocks) p_2(t_1, ..., t_k).

The blocks of c are split one at a time, and each model's `Tally` merges the terms that it cannot
tell apart, which share a key. For a Gibbs form, V(n, k) ∏ ρ(n_j), the key is (k,) for k blocks so
far, and otherwise it is their shape. A tally's `block(t)` gives one block's key and factor,
`joined` combines two keys, and `closed` gives the factor that completes p: V, or else the whole
EPPF.

The number of blocks is that of p_2 on a random number of items:

    P(K_n = k) = Σ_m P_1(K_n = m) P_2(K_m = k).

A `Lift` says whether the sums are taken exactly or in balls. Pitman (2006), Combinatorial
Stochastic Processes, chapter 5.
"""

from __future__ import annotations

from math import factorial, perm
from typing import TYPE_CHECKING

from ..arithmetic.lifts import Lift, Mass, cached_by_precision
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, ZERO, Value, total
from ..candidates.structure import PitmanYorWeights
from ..certificates.certificate import Theorem
from ..combinatorics import Shape, class_size, shapes
from ..laws import sampling
from ..laws.costs import count_shapes
from ..laws.gibbs.series import top_coefficients
from ..laws.marks import Marks, Polynomial, polynomial, terms_of
from ..models.labels import Words
from ..models.model import Model, ModelLike
from ..typing import RangeLike
from .construction import (
    TwoStages,
    allow_steps,
    gathered,
    sampler_at,
    samplers_at,
)
from .family import Family

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "coagulate",
    "model, by",
    "the model's blocks, taken as items, are partitioned by `by`",
    "any two exchangeable models",
)


class Coagulation(TwoStages):
    theorem = Theorem(
        "coagulation",
        "If $p_1$ and $p_2$ are exchangeable and consistent, then so is the partition that is "
        "left when an independent $p_2$ merges the blocks of $p_1$, taken as its items.",
        "Permuting the items permutes the blocks of $p_1$, which leaves the law of $p_2$ as it "
        "is. Dropping an item drops at most one of those blocks, which takes a margin of $p_2$.",
        "Bertoin (2006), Random Fragmentation and Coagulation Processes",
    )
    identity = Theorem(
        "Pitman's duality",
        "Pitman's duality: if the blocks of Pitman-Yor $(α, θ)$ are merged by Pitman-Yor "
        "$(β, θ/α)$, the result is Pitman-Yor $(αβ, θ)$.",
        "It is stated there for discounts that are not negative. Each probability is a rational "
        "function of the parameters, so it holds wherever both parts are laws.",
        "Pitman (1999), Coalescents with multiple collisions, Annals of Probability 27",
    )

    def dual_discount(self, first: PitmanYorWeights, by: PitmanYorWeights) -> Value | None:
        return first.sigma * by.sigma if by.theta * first.sigma - first.theta == 0 else None

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        """Give p(shape), by the sum over the finer partitions."""
        fine, merging = self.tally(0, lift), self.tally(1, lift)
        n, k = sum(shape), len(shape)
        if fine.gibbs and merging.gibbs:  # so one polynomial counts the finer blocks
            allow_steps(n * max(shape) // 10, shape, "a coagulation")
            whole = polynomial([ONE], lift)
            for size in set(shape):
                # The key ((t,), (1,)) stands for t finer blocks, merged into one.
                masses = [self._splits(size, lift).get(((t,), (1,)), ZERO) for t in range(size + 1)]
                whole *= polynomial(masses, lift) ** shape.count(size)
            terms = terms_of(whole, lift).items()
            return total(x * fine.closed(n, (t,)) * merging.gibbs.v(t, k) for t, x in terms)
        sums, steps = {(fine.empty, merging.empty): lift(ONE)}, 0
        for size in shape:
            steps += len(sums) * (size if fine.gibbs else count_shapes(size))
            allow_steps(steps + size**2, shape, "a coagulation")
            sums = gathered(
                ((fine.joined(a, c), merging.joined(b, d)), x * y)
                for (a, b), x in sums.items()
                for (c, d), y in self._splits(size, lift).items()
            )
        # The second model's items are the finer blocks, whose number the first key tells.
        return total(
            x * fine.closed(n, a) * merging.closed(a[0] if fine.gibbs else len(a), b)
            for (a, b), x in sums.items()
        )

    @cached_by_precision
    def _splits(self, size: int, lift: Lift) -> dict[tuple[Shape, Shape], Mass]:
        """Sum over the ways to split one block, by their keys in the two tallies.

        A split into t finer blocks gives the second model one block of t items.
        """
        ways: list[tuple[Shape, int, Mass]]  # the key in the first tally, t, and the factor
        if gibbs := self.tally(0, lift).gibbs:
            # Σ ∏ ρ(n_j) over the splits into t blocks is size!/t! [x^size] (Σ ρ(m) x^m/m!)^t.
            series = [gibbs.rho(m) / factorial(m) for m in range(1, size + 1)]
            powers = enumerate(top_coefficients(series, size, lift), 1)
            ways = [((t,), t, x * perm(size, size - t)) for t, x in powers]
        else:
            ways = [(shape, len(shape), lift(ONE * class_size(shape))) for shape in shapes(size)]
        merged = self.tally(1, lift).block
        return gathered(((key, merged(t)[0]), x * merged(t)[1]) for key, t, x in ways)

    def mean_of(self, marks: Marks, n: int) -> Polynomial | None:
        """Give the generating function of K_n, or None if the marks count something else."""
        if not marks.count_blocks:
            return None
        counts = terms_of(marks.mean(self.models[0], n), marks.lift)
        return total(marks.mean(self.models[1], m) * counts[m] for m in reversed(counts))

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        first, second = self.models
        return sampling.coagulated(
            sampler_at(first, point, n, limit), samplers_at(second, point, n, limit), n
        )

    def description(self) -> Words:
        return ["the blocks of ", *self.parts[0].label, ", merged by ", *self.parts[1].label]


def coagulate(model: ModelLike, by: ModelLike, *, where: RangeLike | None = None) -> Model:
    """Take the model's blocks as items, and merge those that `by` puts together.

    Two restaurants make the hierarchical restaurant with one group: `by` serves the dishes.

    >>> coagulate("crp(2)", "crp(1)").eppf((2,))  # 1/3 + 2/3 · 1/2
    Fraction(2, 3)
    """
    return Coagulation.of("coagulate", (model, by), where)
