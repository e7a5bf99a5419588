"""The stationary law of an irreducible Markov chain on finitely many states.

The chain is a square array: q[i, j] is the chance, or the rate, of a move from state i to state j.
Its diagonal plays no part. Weights π are stationary if as much flows into each state as out of it:

    Σ_i π_i q[i, j] = π_j Σ_i q[j, i].

That fixes them up to a factor, and here the first is 1.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

Rates: TypeAlias = NDArray[np.float64] | NDArray[np.object_]


def by_solving(q: Rates) -> list[fmpq]:
    """Give the weights for rates that are FLINT's rationals, or ints, by one linear system.

    The equations add up to 0 = 0. So adding π_0 = 1 to the first of them loses nothing.

    >>> by_solving(np.array([[0, fmpq(3)], [fmpq(1), 0]]))
    [1, 3]
    """
    system = q.T - np.diag(q.sum(axis=1))
    system[0, 0] += 1
    first = fmpq_mat([[int(i == 0)] for i in range(len(q))])
    return fmpq_mat(system.tolist()).solve(first).entries()


def by_censoring(q: Rates) -> Rates:
    """Give the weights in any field, by watching the chain on one state fewer at a time.

    Nothing is subtracted, so floats and balls keep their digits (Grassmann, Taksar and Heyman,
    1985). The array is overwritten. The work is least if only nearby states are joined.

    >>> by_censoring(np.array([[0.25, 0.75], [0.25, 0.75]])).tolist()
    [1.0, 3.0]
    """
    for last in range(len(q) - 1, 0, -1):
        # A visit to the last state becomes a direct move, between the states that it is joined to.
        near = slice(np.flatnonzero(q[last, :last] + q[:last, last])[0], last)
        q[near, last] /= q[last, near].sum()
        q[near, near] += q[near, last, None] * q[last, near]
    weights = np.ones_like(q[0])
    for state in range(1, len(q)):
        weights[state] = weights[:state] @ q[:state, state]
    return weights
