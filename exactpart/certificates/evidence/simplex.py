"""Write a vector as a sum of given ones with coefficients >= 0, exactly, by the simplex method.

This is the method's first phase, for M x = b with x >= 0. Rows are negated until b >= 0. Each row
gets an artificial variable, and these form the first basis. Their sum is then lowered by pivoting,
and there is a solution if and only if it reaches 0. Bland's rule (the first column that helps
enters; of tied rows, the one with the first variable leaves) rules out cycling.

A vector is a polynomial's coefficients, by monomial. An entry that is absent is 0.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import fmpq, fmpq_mat

from ...arithmetic.values import ZERO
from .polynomials import Monomial

Vector = Mapping[Monomial, fmpq]


def combination(columns: Sequence[Vector], target: Vector) -> dict[int, fmpq] | None:
    """Give the coefficients that are not 0, by column. The earlier columns are preferred.

    >>> combination([{"x": 1, "y": -1}, {"y": 2}], {"x": 1})
    {0: 1, 1: 1/2}
    """
    used = _of_use(dict(enumerate(columns)), target)
    keys = dict.fromkeys([*target, *(key for i in used for key in columns[i])])
    if not keys:
        return {}
    rows = [[*(columns[i].get(key, ZERO) for i in used), target.get(key, ZERO)] for key in keys]
    rows = [[-x for x in row] if row[-1] < 0 else row for row in rows]
    # The last column is b. The last row is what the artificial variables still sum to.
    table = fmpq_mat([*rows, [sum(column, ZERO) for column in zip(*rows)]])
    height, width = len(rows), len(used)
    basis = list(range(width, width + height))
    while table[height, width] != 0:
        entering = next((j for j in range(width) if table[height, j] > 0), None)
        if entering is None:
            return None
        column = [table[i, entering] for i in range(height + 1)]
        *_, leaving = min(
            (table[i, width] / column[i], basis[i], i) for i in range(height) if column[i] > 0
        )
        # To pivot is to subtract one matrix of rank 1, which leaves this column a unit vector.
        unit = fmpq_mat([[int(i == leaving) for i in range(height + 1)]])
        table -= (fmpq_mat([column]) - unit).transpose() * (unit * table / column[leaving])
        basis[leaving] = entering
    found = sorted((used[j], table[i, width]) for i, j in enumerate(basis) if j < width)
    return {j: x for j, x in found if x}


def _of_use(columns: dict[int, Vector], target: Vector) -> list[int]:
    """Drop each column with an entry that neither the target asks for nor another can cancel."""
    while True:
        # The keys at which a positive entry (True), or a negative one (False), can be of use.
        wanted = {(key, x < 0) for column in columns.values() for key, x in column.items()}
        wanted |= {(key, x > 0) for key, x in target.items()}
        kept = {
            i: column
            for i, column in columns.items()
            if all((key, x > 0) in wanted for key, x in column.items())
        }
        if len(kept) == len(columns):
            return list(kept)
        columns = kept
