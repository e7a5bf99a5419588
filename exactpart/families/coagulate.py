"""Coagulation: the blocks of one partition are the items of a second, which merges them.

p(c) sums over the ways to split each block j of c into some t_j finer ones:

    p(c) = Σ p_1(the finer blocks) p_2(t_1, ..., t_k).

The blocks are split one at a time. A Gibbs form needs to remember only how many there are so far.
The number of blocks is that of p_2 on a random number of items:

    P(K_n = k) = Σ_m P_1(K_n = m) P_2(K_m = k).

Pitman (2006), Combinatorial Stochastic Processes, chapter 5.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import factorial, perm
from typing import TYPE_CHECKING, Any

from ..arithmetic.lifts import Lift, Mass, cached_by_precision
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, ZERO, total
from ..candidates.candidate import Candidate
from ..candidates.structure import structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Shape, class_size, shapes
from ..formulas.expression import Expression
from ..laws import sampling
from ..laws.costs import count_shapes
from ..laws.gibbs.series import top_coefficients
from ..laws.marks import Marks, Polynomial, polynomial, terms_of
from ..models.model import Model
from .composite import Part, model_from
from .construction import Construction, Tally, allow_steps, gathered, sampler_at, samplers_at
from .family import Family
from .spelling import as_model

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "coagulate",
    "model, by",
    "the model's blocks, taken as items, are partitioned by `by`",
    "any two exchangeable models",
)


@dataclass(frozen=True)
class Coagulation(Construction):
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

    def equivalent(self) -> Candidate | None:
        first, second = (structure_of(model).plain_pitman_yor for model in self.models)
        if first and second and first.slope == second.slope == 1:
            is_dual = second.theta * first.sigma - first.theta == 0
            return self.pitman_yor(first.sigma * second.sigma, first.theta) if is_dual else None
        return None

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        fine, merging, splits = self._tallies(lift)
        n, k = sum(shape), len(shape)
        if fine.gibbs and merging.gibbs:  # so one polynomial counts the finer blocks
            allow_steps(n * max(shape) // 10, shape, "a coagulation")
            whole = polynomial([ONE], lift)
            for size in set(shape):
                masses = [splits(size).get(((t,), (1,)), ZERO) for t in range(size + 1)]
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
                for (c, d), y in splits(size).items()
            )
        return total(
            x * fine.closed(n, a) * merging.closed(a[0] if fine.gibbs else len(a), b)
            for (a, b), x in sums.items()
        )

    @cached_by_precision
    def _tallies(self, lift: Lift) -> tuple[Tally, Tally, Callable[[int], dict[Any, Mass]]]:
        fine, merging = (Tally(model, lift) for model in self.models)

        @cache
        def splits(size: int) -> dict[Any, Mass]:
            """Sum over the set partitions of one block, by their keys in the two tallies."""
            ways: list[tuple[Shape, int, Mass]]
            if fine.gibbs:
                ways = [((t,), t, x) for t, x in enumerate(_bell(fine.gibbs.rho, size, lift), 1)]
            else:
                ways = [(x, len(x), lift(ONE * class_size(x))) for x in shapes(size)]
            return gathered(((a, merging.block(t)[0]), x * merging.block(t)[1]) for a, t, x in ways)

        return fine, merging, splits

    def mean_of(self, marks: Marks, n: int) -> Polynomial | None:
        if not marks.count_blocks:
            return None
        counts = terms_of(marks.mean(self.models[0], n), marks.lift)
        return total(marks.mean(self.models[1], m) * counts[m] for m in reversed(counts))

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        first, second = self.models
        return sampling.coagulated(
            sampler_at(first, point, n, limit), samplers_at(second, point, n, limit), n
        )

    def description(self) -> list[str | Expression]:
        return ["the blocks of ", *self.parts[0].label, ", merged by ", *self.parts[1].label]


def _bell(rho: Callable[[int], Mass], n: int, lift: Lift) -> list[Mass]:
    """Sum ∏ ρ(n_j) over the set partitions of n items into 1, ..., n blocks."""
    weights = [rho(m) / factorial(m) for m in range(1, n + 1)]
    powers = enumerate(top_coefficients(weights, n, lift), 1)
    return [x * perm(n, n - k) for k, x in powers]


def coagulate(model: Model | str, by: Model | str, *, where: Any = None) -> Model:
    """Take the model's blocks as items, and merge those that `by` puts together.

    Two restaurants make the hierarchical restaurant with one group: `by` serves the dishes.

    >>> coagulate("crp(2)", "crp(1)").eppf((2,))  # 1/3 + 2/3 · 1/2
    Fraction(2, 3)
    """
    models = as_model(model), as_model(by)
    first, second = parts = tuple(map(Part.of, models))
    label = ["coagulate(", *first.label, ", ", *second.label, ")"]
    return model_from(Coagulation(parts), models, label, where)
