"""Write a vector as a sum of given ones with coefficients >= 0, exactly, by the simplex method."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq_mat

from ...arithmetic.values import ZERO, Value

Vector = Mapping[Hashable, Value]


def combination(columns: Sequence[Vector], target: Vector) -> dict[int, Value] | None:
    """Give the coefficients that are not 0, by column. The earlier columns are preferred.

    >>> combination([{"x": 1, "y": -1}, {"y": 2}], {"x": 1})
    {0: 1, 1: 1/2}
    """
    used = _of_use(dict(enumerate(columns)), target)
    keys = list(dict.fromkeys([*target, *(key for i in used for key in columns[i])]))
    rows = [[*(columns[i].get(key, ZERO) for i in used), target.get(key, ZERO)] for key in keys]
    rows = [[-x for x in row] if row[-1] < 0 else row for row in rows]
    if not rows:
        return {}
    # The last row is what the artificial variables, which are the first basis, still sum to.
    table = fmpq_mat([*rows, [sum(column, ZERO) for column in zip(*rows)]])
    height, width = len(rows), len(used)
    basis = list(range(width, width + height))
    while table[height, width] != 0:
        entering = next((j for j in range(width) if table[height, j] > 0), None)  # Bland's rule
        if entering is None:
            return None
        column = [table[i, entering] for i in range(height + 1)]
        *_, leaving = min(
            (table[i, width] / column[i], basis[i], i) for i in range(height) if column[i] > 0
        )
        row = fmpq_mat([[int(i == leaving) for i in range(height + 1)]]) * table / column[leaving]
        table -= fmpq_mat([[x - (i == leaving)] for i, x in enumerate(column)]) * row
        basis[leaving] = entering
    found = {used[j]: table[i, width] for i, j in enumerate(basis) if j < width}
    return {j: found[j] for j in sorted(found) if found[j]}


def _of_use(columns: dict[int, Vector], target: Vector) -> list[int]:
    """Drop each column with an entry that neither the target asks for nor another can cancel."""
    while True:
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
