"""The number of blocks under a paintbox, with no list of the shapes.

With atoms w_i and dust d, the generating function of K_n is

    Σ_k P(K_n = k) y^k = n! [x^n] e^(d x y) ∏_i (1 + y (e^(w_i x) - 1)).

Every coefficient is a sum of positive terms, so balls stay tight.
"""

from __future__ import annotations

import operator
from itertools import accumulate

from flint import fmpq, fmpz

from ..arithmetic.values import ONE, ZERO, Value
from ..candidates.paintbox import Paintbox
from .masses import Lift, Mass, summed
from .powers import times


def paintbox_counts(paintbox: Paintbox, n: int, lift: Lift) -> dict[int, Mass]:
    """Give P(K_n = k) for each k."""

    def exponential(w: Value) -> list[Mass]:
        steps = (lift(w / m) for m in range(1, n + 1))
        return list(accumulate(steps, operator.mul, initial=lift(ONE)))

    # by_atoms[r] is the coefficient of y^r in the product so far, divided by x^r.
    by_atoms = [exponential(ZERO)]
    for w in paintbox.masses:
        hit = exponential(w)[1:]
        more = [times(series, hit, n - r, lift) for r, series in enumerate(by_atoms[:n])]
        sums = (list(map(operator.add, *pair)) for pair in zip(by_atoms[1:], more))
        by_atoms = [by_atoms[0], *sums, *more[len(by_atoms) - 1 :]]
    dust, scale = exponential(paintbox.dust), lift(fmpq(fmpz.fac_ui(n)))
    return {
        k: scale * summed(x[n - k] * dust[k - r] for r, x in enumerate(by_atoms[: k + 1]))
        for k in range(1, n + 1)
    }
