"""Each item stays alone with probability w, and a model partitions the others.

Only a singleton can be dust. If c has m of them,

    p(c) = Σ_i C(m, i) w^i (1 - w)^(n - i) q(c less i singletons).

Camerlenghi, Corradin and Ongaro (2024), "Contaminated Gibbs-type priors".

Here q is the model's EPPF, and a `Lift` says whether a sum is taken exactly or in balls.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from flint import fmpz

from ..arithmetic.lifts import Lift, Mass, is_zero
from ..arithmetic.substitution import Point, at
from ..arithmetic.values import ONE, Value, total
from ..candidates.structure import structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Shape, shape_of
from ..display.report import Row
from ..display.sentences import prose
from ..formulas.evaluation import value_of
from ..formulas.expression import Expression, Name
from ..formulas.reading import read_range
from ..laws import sampling
from ..laws.block_counts import block_count_masses
from ..laws.costs import steps
from ..laws.marks import Marks, Polynomial
from ..laws.masses import Computed, Masses, added_up
from ..laws.request import Request
from ..models.labels import Words, call_label
from ..models.model import Model, ModelLike
from ..typing import FormulaLike, RangeLike
from .composite import Part, model_from
from .construction import MAX_STEPS, Construction, probability_under, samplers_at
from .family import Family, with_values
from .spelling import as_model

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "with_dust",
    "model, w",
    "an item stays alone with probability w, and the model partitions the others",
    "0 <= w <= 1",
)


@dataclass(frozen=True)
class WithDust(Construction):
    w: Expression

    theorem = Theorem(
        "adding dust",
        "Let each item stay alone with probability $w$, independently, and let an exchangeable "
        "and consistent $p_1$ partition the others. The result is exchangeable and consistent.",
        "The items that stay alone are a set whose law no permutation changes. Given that set, "
        "dropping the last item drops a singleton or takes a margin of $p_1$.",
    )

    @property
    def formulas(self) -> dict[str, Expression]:
        return {"w": self.w}

    @cached_property
    def chance(self) -> Value:
        return value_of(self.w, "w")

    def premises(self) -> list[Row]:
        return [Row("Dust", prose("{}, which is between 0 and 1", self.w))]

    def _chances(self, m: int, n: int, lift: Lift) -> list[tuple[int, Mass]]:
        """Give each i, with the chance that just i of m items are dust and no other of the n is."""
        w, rest = lift(self.chance), lift(1 - self.chance)
        return [
            (i, w**i * rest ** (n - i) * fmpz.bin_uiui(m, i))
            for i in range(m + 1)
            if (self.chance != 0 or i == 0) and (self.chance != 1 or i == n)  # or it is 0
        ]

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        return total(
            chance * probability_under(self.models[0], shape[: len(shape) - i], lift)
            for i, chance in self._chances(shape.count(1), sum(shape), lift)
        )

    def mean_of(self, marks: Marks, n: int) -> Polynomial:
        """Give E ∏ f(n_j) for the marks f. Each of the i items in the dust brings f(1)."""
        return total(
            marks.mean(self.models[0], n - i) * marks.f(1) ** i * chance
            for i, chance in self._chances(n, n, marks.lift)
        )

    def block_counts_after(self, request: Request) -> Masses | None:
        """Some i of the sample's singletons are dust, and so are some d of the items to come."""
        shape, m = shape_of(request.given), request.to_come
        if not request.exchangeable:
            return None
        request.admit(steps((shape.count(1) + 1) * (m + 1) ** 2 * (1 + m // 100), MAX_STEPS))
        values = [self.chance, self.value((2,))[0]]
        request.admit(request.cost_of_entries(m + 1, values))
        return Computed(partial(self._posterior_counts, request), request.exact)

    def _posterior_counts(self, request: Request, lift: Lift) -> dict[int, Mass]:
        """Give the law of K_n after a sample.

        Given the sample, i of its singletons are dust with a probability in proportion to term i of
        p(c). The model goes on from the rest of the sample, with those of the m items to come that
        are not dust.
        """
        shape, m = shape_of(request.given), request.to_come
        model = structure_of(self.models[0]).simplest
        whole, terms = self.mass(shape, lift), list[tuple[int, Mass]]()
        for i, chance in self._chances(shape.count(1), sum(shape), lift):
            rest = shape[: len(shape) - i]
            if is_zero(weight := chance * probability_under(model, rest, lift) / whole):
                continue
            for d, later in self._chances(m, m, lift):
                n, given = sum(rest) + m - d, rest if sum(rest) > 1 else ()
                own = replace(request, candidate=model, n=n, given=given, labels=())
                counts = block_count_masses(own).by_outcome(lift) if n else {0: ONE}
                terms += [(i + d + k, weight * later * p) for k, p in counts.items()]
        return added_up(terms)

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        others = samplers_at(self.models[0], point, n, limit)
        return sampling.dusted(at(self.chance, point), others, n)

    def description(self) -> Words:
        return [*self.parts[0].label, ", but an item stays alone with probability ", self.w]


def with_dust(
    model: ModelLike, w: FormulaLike | None = None, *, where: RangeLike | None = None
) -> Model:
    """Let each item stay alone with probability w, and let the model partition the others.

    >>> with_dust("crp(1)", "1/3").eppf((2,))  # (2/3)² · 1/2
    Fraction(2, 9)
    """
    part = Part.of(model := as_model(model))
    template = WithDust((), Name("w"), where=read_range(FAMILY.range))
    eppf, _ = with_values(template, {"w": w}, "the dust", FAMILY.range)
    label = call_label("with_dust", part.label, [eppf.w])
    return model_from(replace(eppf, parts=(part,)), [model], label, where, w)
