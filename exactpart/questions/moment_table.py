"""The mean and variance of the number of blocks, over a grid of n and of parameter values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from ..display.cells import Cell
from ..display.table import Table
from ..errors import InputError, LimitError, whole_number
from ..families.spelling import as_model
from ..formulas.expression import Expression, Float, Number
from ..formulas.inputs import as_expression
from ..laws.law import caption_of
from ..laws.tables import moments_table, title_for
from ..models.model import Model, title_of
from ..models.parameters import read_values
from ..models.probabilities import listed
from .laws import block_count_law

MAX_GRID = 100_000


def moment_table(
    model: Model | str,
    ns: Any,
    digits: int | None = None,
    *,
    given: Any = None,
    limit: bool = True,
    **values: Any,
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
    ns: Sequence[int],
    axes: Mapping[str, Sequence[Any]],
    digits: int | None,
    given: Any,
    limit: bool,
) -> Table:
    if limit and (size := len(ns) * prod(map(len, axes.values()))) > MAX_GRID:
        raise LimitError(f"The grid has {size:,} points, past the limit of {MAX_GRID:,}.")
    points = [dict(zip(axes, point)) for point in product(*axes.values())]
    members = [(read_values(point)[0], model.subs(point)) for point in points]
    rows, notes = [], dict[str, None]()
    for (point, member), n in product(members, [whole_number("n", n) for n in ns]):
        law = block_count_law(member, n, given=given, digits=digits, limit=limit)
        rows.append((*map(_as_typed, point.values()), n, _cell(law.mean()), _cell(law.variance())))
        notes |= dict.fromkeys((caption := caption_of(law)).notes)
    title = title_for("moments", title_of(model), given=caption.given)
    return moments_table(title, list(members[0][0]), rows, notes)


def _as_typed(x: Expression) -> Cell:
    if not isinstance(x, Number):
        return x
    return Decimal(typed) if (typed := x.name if isinstance(x, Float) else x.typed) else x.value


def _cell(x: Any) -> Cell:
    """An mpf prints exactly its certified digits."""
    if hasattr(x, "free_symbols"):
        return as_expression(x, "moment", block=False, state=False)
    return x if isinstance(x, Fraction | float) else Decimal(str(x))


def _listed(name: str, given: Any) -> Sequence[Any]:
    entries = given if isinstance(given, range) else listed(given)
    if entries is not None and not entries:
        raise InputError(f"{name} is empty: give it at least one value.")
    return entries or [given]
