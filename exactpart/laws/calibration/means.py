"""E[K_n] where it has a closed form, in a time that does not grow with n."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import arb

from ...arithmetic.enclosures import Ball, enclose
from ...arithmetic.factorials import is_whole, rising
from ...arithmetic.values import ONE, Value
from ...candidates.candidate import Candidate
from ...candidates.structure import PitmanYorWeights
from ..openings import opening_odds
from ..protocols import KnowsMean


def closed_mean(candidate: Candidate, n: int) -> Callable[[], Ball] | None:
    """Give a way to enclose E[K_n] or None, for a candidate that is to be proved exchangeable."""
    if isinstance(candidate, KnowsMean):
        return partial(candidate.mean_blocks, n, enclose)
    if components := candidate.structure.components:
        means = [(w, mean) for w, part in components if (mean := closed_mean(part, n))]
        if len(means) < len(components):
            return None
        return lambda: sum(enclose(w) * mean() for w, mean in means)
    if equivalent := candidate.structure.equivalent:
        return closed_mean(equivalent, n)
    rule = candidate.structure.linear
    if rule and rule.old == 0:
        return partial(arb, n)
    if rule and rule.pitman_yor:
        return partial(pitman_yor_mean, rule.pitman_yor, n)
    if rule and (odds := opening_odds(rule)):
        new, whole = odds
        if (
            new.constant
            == whole.constant
            == new.linear + whole.linear
            == 0
            != new.square
            == whole.square
        ):
            return partial(_gnedin_mean, whole.linear / whole.square, n)
    return None


def _gnedin_mean(gamma: Value, n: int) -> Ball:
    """If a block opens with probability k(k - γ)/(n(n + γ)), then E[K_n] = n!/(1 + γ)_(n - 1)."""
    if gamma in (0, 1):  # only singletons, or one block: an exact ball can meet a mean exactly
        return arb(1 if gamma else n)
    return arb(2).rising(n - 1) / enclose(1 + gamma).rising(n - 1)


def pitman_yor_mean(weights: PitmanYorWeights, n: int) -> Ball:
    """Enclose E[K_n]. With m items seated, the next multiplies E[θ + Kσ] by 1 + σ/(sm + θ):

        E[K_n] = ((θ + σ) (θ + σ + 1)_(n - 1)/(θ + 1)_(n - 1) - θ)/σ,

    which tends to 1 + θ (ψ(θ + n) - ψ(θ + 1)) at σ = 0. For s = 0 the factors are all alike.

    >>> from flint import fmpq
    >>> pitman_yor_mean(PitmanYorWeights(fmpq(0), fmpq(1)), 3).str(5, radius=False)  # 11/6
    '1.8333'
    """
    sigma, theta, slope = weights
    if n == 1 or theta + sigma == 0 or sigma == slope:  # one block, or only singletons
        return arb(n if sigma == slope else 1)
    if sigma == 0:
        harmonic = enclose(theta + n).digamma() - enclose(theta + 1).digamma()
        return enclose(theta) * harmonic + 1
    if slope:
        growth = enclose(theta + sigma + 1).rising(n - 1) / enclose(theta + 1).rising(n - 1)
    else:
        growth = enclose(1 + sigma / theta) ** (n - 1)
    return enclose(1 + theta / sigma) * growth - enclose(theta / sigma)


def telescopes(weights: PitmanYorWeights) -> bool:
    """Say whether σ is one of -1, -2, ..., so that most factors of the mean cancel."""
    return weights.slope == 1 and is_whole(weights.sigma) and bool(-100 < weights.sigma < 0)


def telescoped_mean(weights: PitmanYorWeights, n: int) -> Value:
    """Give the exact E[K_n] = m (1 - (θ - γ)_γ/(θ + n - γ)_γ), for γ = -σ and m = θ/γ."""
    gamma, theta = -weights.sigma, weights.theta
    if n == 1:
        return ONE
    return theta / gamma * (1 - rising(theta - gamma, gamma) / rising(theta + n - gamma, gamma))
