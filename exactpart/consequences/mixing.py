"""Write a law of shapes as a mixture of the laws of some urns, or find a score that forbids it.

The law is a vector b, and each urn's law is a vector a. Of all the sums of those with weights ≥ 0,
take the one nearest to b, and let r be b less that sum. If r = 0, the law is a mixture. Otherwise
r·a ≤ 0 for every urn, or more of that urn would bring the sum nearer, and yet r·b = r·r > 0.

The nearest sum is found by the method of Lawson and Hanson (1974), "Solving Least Squares
Problems", chapter 23, in exact arithmetic. It holds a few urns, and asks for another with r·a > 0.
Each round comes strictly nearer, so it ends. The simplex method needs ten times as many rounds
here, and stalls on a law under which some shapes are impossible.
"""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from ..arithmetic.values import ONE, ZERO
from .urns import Urn, Urns


def nearest_mixture(
    law: fmpq_mat, urns: Urns, extra: Sequence[Urn] = ()
) -> tuple[dict[Urn, fmpq], fmpq_mat]:
    """Give the weights that are not 0, and r. The law and r are columns. `extra` adds some urns.

    >>> nearest_mixture(fmpq_mat([[1], [5]]) / 6, Urns(2, 3))[0]  # the chances of (2) and (1, 1)
    {(): 5/6, (3,): 1/6}
    """
    weights: dict[Urn, fmpq] = {}
    rest = law
    while any(rest) and (urn := urns.with_positive_mean(rest, extra)) is not None:
        weights[urn] = step = ZERO
        while step < 1:
            # Move towards the best weights of either sign. An urn whose weight comes to 0 leaves.
            held = fmpq_mat([urns.law(x).entries() for x in weights])
            best = (held * held.transpose()).solve(held * law)
            moves = list(zip(weights, weights.values(), best))
            step = min((now / (now - to) for _, now, to in moves if to < 0), default=ONE)
            weights = {x: w for x, now, to in moves if (w := now + step * (to - now))}
        rest = law - held.transpose() * best
    return weights, rest
