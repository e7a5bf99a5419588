"""The mean and variance of K_n, the number of blocks, where they have a closed form.

They then need no row of masses, so they can be had at an n for which the row would be refused.
A `lift` says whether a number is wanted exactly, or as a ball: an interval that is sure to hold it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from math import perm
from typing import NamedTuple

from ..arithmetic.lifts import FIRST_PRECISION, Lift, Mass, exactly, summed
from ..arithmetic.precision import at_precision
from ..arithmetic.products import Product
from ..arithmetic.values import Symbolic
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.factored import factored
from ..candidates.structure import structure_of
from ..combinatorics import Composition
from ..formulas.evaluation import Blocks
from .block_counts import block_count_masses
from .closed_forms import closed_moments
from .gibbs.pitman_yor import PitmanYorMoments
from .masses import Masses, Quantity, WithMoments
from .mixed_counts import MixedCounts
from .protocols import EnclosesMoments, KnowsMean
from .request import Request


class MeanAndVariance(NamedTuple):
    mean: Quantity
    variance: Quantity


def closed_form(
    candidate: Candidate, n: int, given: Composition = ()
) -> MeanAndVariance | PitmanYorMoments | MixedCounts | None:
    """Give the moments of K_n under a model that is exchangeable for n items, if it has any.

    `given` holds the sizes of the first items' blocks. Only Pitman-Yor's weights have a form then.
    """
    candidate = structure_of(candidate).simplest
    structure = structure_of(candidate)
    if structure.pitman_yor:
        start = (sum(given), len(given)) if given else (1, 1)
        return PitmanYorMoments(structure.pitman_yor, start, n)
    if given:
        return None
    if structure.components:
        weights, models = zip(*structure.components)
        if not all(closed_form(model, n) for model in models):
            return None
        parts = [MomentsFirst(Request(model, n)) for model in models]
        return MixedCounts(parts, list(map(Product.of, weights)))
    formulas = cache(partial(closed_moments, candidate))

    def at_n(position: int, lift: Lift) -> Mass:
        """Evaluate formula 0, the mean, or 1, the variance, as an EPPF is at one block of n."""
        formula = FormulaEppf((formulas() or ())[position])
        if candidate.parameters:
            return formula.value((n,))[0]
        return factored(formula, Blocks((n,))).value(lift)

    if isinstance(candidate, KnowsMean):
        return MeanAndVariance(partial(candidate.mean_blocks, n), partial(at_n, 1))
    return MeanAndVariance(partial(at_n, 0), partial(at_n, 1)) if formulas() else None


@dataclass(eq=False)
class MomentsFirst(WithMoments):
    """Block counts whose row is not planned, and so not refused, until an entry is asked for."""

    request: Request

    @cached_property
    def row(self) -> Masses:
        return block_count_masses(self.request)

    @cached_property
    def _moments(self) -> MeanAndVariance:
        moments = closed_form(self.request.candidate, self.request.n, self.request.given)
        assert moments
        return MeanAndVariance(moments.mean, moments.variance)

    def mean(self, lift: Lift) -> Mass:
        return self._moments.mean(lift)

    def variance(self, lift: Lift) -> Mass:
        return self._moments.variance(lift)

    @property
    def is_exact(self) -> bool:
        return self.request.exact

    @property
    def outcomes(self) -> Sequence[int]:
        return self.row.outcomes

    def compute(self, lift: Lift) -> Sequence[Mass]:
        return self.row.entries(lift)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        return self.row.mass_of(positions, lift)


@dataclass(eq=False)
class FallingMomentsFirst(MomentsFirst):
    """The same, where the moments are quick only in balls. Exact ones are sums over the row."""

    model: EnclosesMoments

    def _falling(self, j: int, lift: Lift) -> Mass:
        """Give E[K (K - 1) ... (K - j + 1)]."""
        if lift is exactly:
            return summed(p * perm(k, j) for k, p in self.row.by_outcome(lift).items())
        above, below = (self.model.falling_sum(self.request.n, i) for i in (j, 0))
        assert above is not None and below is not None
        return above / below

    def mean(self, lift: Lift) -> Mass:
        return self._falling(1, lift)

    def variance(self, lift: Lift) -> Mass:
        return self._falling(2, lift) + (mean := self.mean(lift)) - mean * mean


def moments_first(request: Request) -> Masses:
    """Give the law of K_n. An exact law with symbols is refused at once if it is too large."""
    model, in_balls = request.candidate, not (request.exact or request.given)
    with at_precision(FIRST_PRECISION):
        if (
            in_balls
            and isinstance(model, EnclosesMoments)
            and model.falling_sum(request.n, 0) is not None
        ):
            return FallingMomentsFirst(request, model)
    few_items = min(request.n, sum(request.given) + 3)  # enough for the symbols to show
    moments = request.exchangeable and closed_form(request.candidate, few_items, request.given)
    if not moments:
        return block_count_masses(request)
    masses = MomentsFirst(request)
    if request.exact and isinstance(moments.mean(exactly), Symbolic):
        masses.row  # noqa: B018  (planning the row is what refuses it)
    return masses
