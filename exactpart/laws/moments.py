"""The mean and variance of K_n, where they have a closed form and so need no row of masses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from ..arithmetic.lifts import Lift, Mass, exactly, summed
from ..arithmetic.values import Symbolic
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.factored import factored
from ..candidates.structure import structure_of
from ..combinatorics import Composition
from ..formulas.evaluation import Blocks
from ..formulas.presentation import Presentation
from .block_counts import block_count_masses
from .closed_forms import closed_moments
from .gibbs.counts import PitmanYorMoments
from .masses import Masses, WithMoments
from .protocols import KnowsMean
from .request import Request

_FEW_ITEMS = 300  # for which a tie in rounding is settled by the exact value


class MeanAndVariance(NamedTuple):
    mean: Callable[[Lift], Mass]
    variance: Callable[[Lift], Mass]


def closed_form(candidate: Candidate, n: int, given: Composition = ()) -> MeanAndVariance | None:
    """Give the moments of K_n under a candidate that is exchangeable for n items."""
    structure = structure_of(structure_of(candidate).simplest)
    candidate = structure.candidate
    if structure.pitman_yor:
        start = (sum(given), len(given)) if given else (1, 1)
        moments = PitmanYorMoments(structure.pitman_yor, start, n)
        return MeanAndVariance(moments.mean, moments.variance)
    if given:
        return None
    if structure.components:
        parts = [(w, found) for w, x in structure.components if (found := closed_form(x, n))]
        return _of_mixture(parts) if len(parts) == len(structure.components) else None
    formulas = cache(partial(closed_moments, candidate))

    def at_n(which: int, lift: Lift) -> Mass:
        formula = FormulaEppf((formulas() or ())[which])
        if candidate.parameters:
            return formula.value((n,))[0]
        return factored(formula, Blocks((n,))).value(lift)

    if isinstance(candidate, KnowsMean):
        return MeanAndVariance(partial(candidate.mean_blocks, n), partial(at_n, 1))
    return MeanAndVariance(partial(at_n, 0), partial(at_n, 1)) if formulas() else None


def _of_mixture(parts: Sequence[tuple[Any, MeanAndVariance]]) -> MeanAndVariance:
    def mean(lift: Lift) -> Mass:
        return summed(lift(w) * x.mean(lift) for w, x in parts)

    def variance(lift: Lift) -> Mass:
        whole = mean(lift)
        gaps = (x.mean(lift) - whole for _, x in parts)
        return summed(lift(w) * (x.variance(lift) + d * d) for (w, x), d in zip(parts, gaps))

    return MeanAndVariance(mean, variance)


@dataclass(frozen=True, eq=False)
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
        return moments

    def mean(self, lift: Lift) -> Mass:
        return self._moments.mean(lift)

    def variance(self, lift: Lift) -> Mass:
        return self._moments.variance(lift)

    @property
    def affordable(self) -> bool:
        if "row" in vars(self):
            return self.row.affordable
        return self.request.exact or self.request.n <= _FEW_ITEMS

    @property
    def outcomes(self) -> Sequence[Any]:
        return self.row.outcomes

    def compute(self, lift: Lift) -> Sequence[Mass]:
        return self.row.entries(lift)

    def written(self, form: Presentation) -> Sequence[Any]:
        return self.row.written(form)

    def mass_of(self, positions: list[int], lift: Lift) -> Mass:
        return self.row.mass_of(positions, lift)


def moments_first(request: Request) -> Masses:
    """Give the law of K_n. An exact law with symbols is refused at once if it is too large."""
    soon = min(request.n, sum(request.given) + 3)
    few = request.exchangeable and closed_form(request.candidate, soon, request.given)
    if not few:
        return block_count_masses(request)
    masses = MomentsFirst(request)
    if request.exact and isinstance(few.mean(exactly), Symbolic):
        masses.row  # noqa: B018
    return masses
