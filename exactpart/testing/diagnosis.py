"""The law that a wrong kernel does keep, and its name, which is usually the fault itself.

A law has a product form if a set partition's probability is proportional to the product of c(n_j)
over its blocks. The cohesions c(m) can be multiplied by any a^m, so take c(1) = 1. Then c(m) is the
odds of one block of m items and singletons, against singletons only. Under crp(α), c(2) = 1/α.
"""

import math
from fractions import Fraction

from ..combinatorics import SetPartition, set_partitions
from ..families.pitman_yor import pitman_yor
from ..laws.tables import Caption
from .conclusions import Mismatch
from .replay.branches import Replayed
from .targets import FractionReader, Probabilities, Target

_CLOSE = Fraction(1e-6)  # the relative error within which a name fits a law of floats


def diagnose(failure: Mismatch, kept: Replayed, target: Target, n: int) -> list[str]:
    """Give the failure its `stationary` law, and return the sentence that names it, if any does.

    With a likelihood, it is first divided out, to see whether only the prior is wrong.
    """
    caption = Caption("partitions", f"The law that the kernel keeps, n = {n}", (), n)
    failure.stationary = kept.as_law(sorted(kept.law), caption)
    if target.likelihood:
        prior, posterior = (t.law(n, FractionReader()) for t in (Target(target.model), target))
        implied = {x: kept.law.get(x, 0) * prior[x] / p for x, p in posterior.items()}
        if name := _name(implied, n, _CLOSE):
            return [f"For {n} items it keeps the posterior under {name}."]
    name = _name(kept.law, n, _CLOSE if kept.tolerance else Fraction(0))
    return [f"For {n} items it keeps {name}."] if name else []


def _name(weights: Probabilities, n: int, tolerance: Fraction) -> str | None:
    """Name the law in proportion to these weights: a restaurant, or else a product form."""
    # The m-th hook has one block of m items, and singletons.
    hooks = [SetPartition.from_labels([0] * m + list(range(m, n))) for m in range(1, n + 1)]
    if n < 2 or not all(map(weights.get, hooks)):
        return None
    c = {m: weights[x] / weights[hooks[0]] for m, x in enumerate(hooks, 1)}

    def fits(odds: Probabilities) -> bool:
        """Say whether the weights are in proportion to these odds."""
        scale = weights[hooks[0]] / odds[hooks[0]]
        found = ((scale * p, weights.get(x, 0)) for x, p in odds.items())
        return all(abs(p - w) <= tolerance * w for p, w in found)

    def restaurant(sigma: Fraction | int, theta: Fraction) -> Probabilities:
        return Target(pitman_yor(sigma=sigma, theta=theta)).law(n, FractionReader())

    def written(x: Fraction) -> str:
        short = x.limit_denominator(1000)
        return str(short) if abs(short - x) <= tolerance * abs(x) else f"{float(x):.6g}"

    if fits(restaurant(0, 1 / c[2])):
        return f"crp({written(1 / c[2])})"
    # Under Pitman-Yor, c(m + 1)/c(m) = (m - σ)/(θ + (n - m)σ). Any law of 3 items is of that form.
    # The cases m = 1 and m = 2 are two linear equations for σ and θ.
    if n > 3 and (slope := 1 + (a := 1 / c[2]) - (b := c[2] / c[3])):
        sigma = (a - 2 * b) / slope
        theta = (1 - sigma) * a - (n - 1) * sigma
        if 0 < sigma < 1 and theta > -sigma and fits(restaurant(sigma, theta)):
            return f"pitman_yor(sigma={written(sigma)}, theta={written(theta)})"
    if fits({x: math.prod((c[size] for size in x.shape), start=c[1]) for x in set_partitions(n)}):
        cohesions = ", ".join(map(written, c.values()))
        return f"the product form whose cohesions, for blocks of 1 to {n} items, are {cohesions}"
    return None
