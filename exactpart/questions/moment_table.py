"""The mean and variance of the number of blocks, over a grid of n and of parameter values.

K_n is the number of blocks among n items. Each row puts one point of the grid into the model, and
reads E[K_n] and Var[K_n] from `block_count_law`, so a row is exactly what that law would give.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod

from ..display.cells import Cell, cell_of
from ..display.table import Table
from ..errors import InputError, LimitError, whole_number
from ..families.spelling import as_model
from ..formulas.expression import Expression, Float, Number
from ..laws.law import caption_of
from ..laws.tables import moments_table, title_for
from ..models.model import Model, ModelLike, title_of
from ..models.parameters import read_values
from ..models.probabilities import listed
from ..typing import FormulaLike, SizesLike
from .laws import block_count_law

MAX_GRID = 100_000


def moment_table(
    model: ModelLike,
    ns: int | Iterable[int],
    digits: int | None = None,
    *,
    given: SizesLike | None = None,
    limit: bool = True,
    **values: FormulaLike | Iterable[FormulaLike],
) -> Table:
    """Tabulate E[K_n] and Var[K_n] for each n, and each of the values given to a parameter.

    >>> print(moment_table("crp()", [2, 3], alpha=[1, 2]))
    The mean and variance of the number of blocks under crp(α)
    <BLANKLINE>
    α  n  E[K_n]  Var[K_n]
    -  -  ------  --------
    1  2  3/2     1/4
    1  3  11/6    17/36
    2  2  5/3     2/9
    2  3  13/6    17/36
    """
    axes = {name: _listed(name, x) for name, x in values.items()}
    return grid_of_moments(as_model(model), _listed("ns", ns), axes, digits, given, limit)


def grid_of_moments(
    model: Model,
    ns: Sequence[object],
    axes: Mapping[str, Sequence[object]],
    digits: int | None,
    given: SizesLike | None,
    limit: bool,
) -> Table:
    """Do as `moment_table` does. `axes` lists each parameter's values, whatever its name."""
    if limit and (size := len(ns) * prod(map(len, axes.values()))) > MAX_GRID:
        raise LimitError(f"The grid has {size:,} points, past the limit of {MAX_GRID:,}.")
    points = [dict(zip(axes, point)) for point in product(*axes.values())]
    members = [(read_values(point)[0], model.subs(point)) for point in points]
    rows, notes = [], dict[str, None]()
    for (point, member), n in product(members, [whole_number("n", n) for n in ns]):
        law = block_count_law(member, n, given=given, digits=digits, limit=limit)
        rows.append(
            (*map(_as_typed, point.values()), n, cell_of(law.mean()), cell_of(law.variance()))
        )
        notes |= dict.fromkeys((caption := caption_of(law)).notes)
    title = title_for("moments", title_of(model), given=caption.given)
    return moments_table(title, list(members[0][0]), rows, notes)


def _as_typed(x: Expression) -> Cell:
    """Show a parameter's value as the user wrote it: 0.5 stays a decimal, and 1/2 a fraction."""
    if not isinstance(x, Number):
        return x
    return Decimal(typed) if (typed := x.name if isinstance(x, Float) else x.typed) else x.value


def _listed(name: str, given: object) -> Sequence[object]:
    """Read one value, or several, as a list."""
    entries = given if isinstance(given, range) else listed(given)
    if entries is not None and not entries:
        raise InputError(f"{name} is empty: give it at least one value.")
    return entries or [given]
