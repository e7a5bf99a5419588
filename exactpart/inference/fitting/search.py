"""Find the highest peak of a likelihood, certify it, and try to prove that it is global.

A `Chart` is a piece of the parameters' range, and a `Surface` is the log likelihood on one. A
`Peak` is where a numerical climb ended. It is `running` if a coordinate was still on its way to an
open or infinite end. A `Maximum` is a peak that is proved to be a strict local maximum.

There are two proofs that a maximum is global: one for Pitman-Yor's weights, and one for a single
bounded parameter. A search that finds no single peak has proved nothing. It raises
`UndecidedError`, and says what it saw.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ...arithmetic.precision import at_precision
from ...candidates.candidate import Candidate
from ...candidates.structure import PitmanYorWeights, structure_of
from ...errors import InputError, UndecidedError
from ...formulas.evaluation import Blocks
from ...models.given import is_possible
from . import critical_points, pitman_yor
from .charts import Chart
from .climbing import Peak, Surface, followed, peaks_on
from .extreme_samples import ADVICE, runs_off
from .jets import jet_of
from .likelihood import Likelihood
from .maxima import Maximum

_TIE = 1e-28  # between logarithms, which a climb finds far more closely
_HUGE = 1e20  # a parameter so large, or so near 0, has gone to its limit


def highest_maximum(
    candidate: Candidate, blocks: Blocks, charts: Sequence[Chart], likelihood: Likelihood
) -> tuple[Maximum, bool]:
    """Give the highest maximum that was found, and whether it is proved to be global."""
    surfaces = [Surface(likelihood, chart) for chart in charts]
    weights = structure_of(structure_of(candidate).simplest).pitman_yor

    def is_global(maximum: Maximum, thorough: bool) -> bool:
        with at_precision(128):
            if weights and pitman_yor.is_global(maximum, charts, weights, blocks, thorough):
                return True
            return all(critical_points.is_highest_on(x, maximum) for x in surfaces)

    # For Pitman-Yor's weights, one climb on each chart usually finds a peak that is proved global.
    peaks: list[Peak] = []
    for surface in surfaces if weights else ():
        peaks += peaks_on(surface, thorough=False)
        best = _highest(peaks)[0] if peaks else None
        if best and not best.running and best.surface.chart is surface.chart:
            with suppress(UndecidedError):
                if is_global(maximum := Maximum(best), thorough=False):
                    return maximum, True
    peaks += [peak for surface in surfaces for peak in peaks_on(surface, thorough=True)]
    if not peaks:
        names = " and ".join(candidate.parameters)
        if not is_possible(candidate, blocks.sizes):
            raise InputError(f"No value of {names} gives the sample a probability above 0.")
        raise UndecidedError(
            f"The sample's probability could not be shown to be above 0 at any {names} of a grid "
            f"over the range, which was as far as the search went. {ADVICE}"
        )
    if (top := _highest(peaks)[0]).running:
        peaks = [*followed(top), *(peak for peak in peaks if not peak.running)]
    maximum = _only(_highest(peaks), weights)
    return maximum, is_global(maximum, thorough=True)


def _highest(peaks: Sequence[Peak]) -> list[Peak]:
    """Give the peaks that tie for the top. Those that do not run off, and have fewest free
    coordinates, come first.
    """
    top = max(peak.height.mid() for peak in peaks)
    tied = (peak for peak in peaks if not top - peak.height > _TIE)
    return sorted(tied, key=lambda peak: (bool(peak.running), len(peak.surface.free)))


def _only(peaks: Sequence[Peak], weights: PitmanYorWeights | None) -> Maximum:
    """Certify the one highest peak. A search that finds none, or several, has proved nothing."""
    reached = {_place(peak): peak for peak in reversed(peaks) if not peak.running}
    maxima = {}
    for place, peak in reached.items():
        with suppress(UndecidedError):
            maxima[place] = Maximum(peak)
    if len(maxima) == len(reached) == 1:
        return maxima[_place(peaks[0])]
    if len(maxima) > 1:
        raise UndecidedError(
            f"As far as 28 digits show, the likelihood is as high at "
            f"{' as at '.join(sorted(maxima)[:2])}: narrow the range with where (--where)."
        )
    if not reached:
        raise UndecidedError(
            f"The search went as far as {_place(peaks[0])}, and the likelihood had not begun to "
            f"fall: it was still rising as {_ways(peaks[0])}. Whether it has a maximum is not "
            f"known. {_limiting_family(peaks[0], weights) or ADVICE}"
        )
    raise UndecidedError(
        f"The search ended near {min(reached.keys() - maxima.keys())}, where no single maximum "
        "could be certified. The sample may not determine every parameter, or the range may have "
        "a curved edge there: give a parameter a value, or change the range with where (--where)."
    )


def _place(peak: Peak) -> str:
    return ", ".join(f"{name} = {float(x.value):.8g}" for name, x in peak.parameters().items())


def _ways(peak: Peak) -> str:
    """Say where the parameters of a peak that runs off are going, by looking one step back."""
    back = {axis.name: peak.stretched[axis.name] - side for axis, side in peak.running.items()}
    before = peak._replace(stretched={**peak.stretched, **back}).parameters()
    ways = []
    for name, jet in peak.parameters().items():
        x, earlier = jet.value, before[name].value
        # A step multiplies by e a parameter that runs off, and so divides one that tends to 0.
        if abs(x) > 1.5 * abs(earlier):
            ways.append(runs_off(name, x))
        elif not x.overlaps(earlier):
            ways.append(f"{name} tends to {0 if abs(earlier) > 1.5 * abs(x) else float(x):.3g}")
    return " and ".join(ways)


def _limiting_family(peak: Peak, weights: PitmanYorWeights | None) -> str | None:
    """Name the family to which Pitman-Yor's weights tend at a peak that runs off, if there is one.

    As σ tends to 0 they become the restaurant's. As σ runs off to minus infinity with θ = -mσ,
    each of the m species gets the same weight.
    """
    if weights and weights.slope:
        sigma, theta = (abs(jet_of(x, peak.parameters()).value) for x in weights[:2])
        if sigma > _HUGE and theta < _HUGE * sigma:
            return "That way the model tends to equally likely species: fit coupon() instead."
        if 0 < sigma < 1 / _HUGE < theta < _HUGE:
            return "That way the model tends to the Chinese restaurant: fit crp() instead."
    return None
