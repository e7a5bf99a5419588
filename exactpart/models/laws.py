"""The laws of n items under a model: of the number of blocks, the shape and the set partition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..arithmetic.values import Value
from ..candidates.rules import Rule
from ..combinatorics import Composition, compositions, shapes
from ..display.table import Column, Table
from ..errors import InputError, whole_number
from ..laws.block_counts import block_count_masses
from ..laws.chains import OverSizes, any_weight
from ..laws.law import Law
from ..laws.masses import Masses, Pushforward
from ..laws.request import (
    FEWER_ITEMS,
    MAX_ROWS,
    ROW_BYTES,
    Request,
    count_compositions,
    count_shapes,
)
from ..laws.shapes import partition_masses, shape_masses
from ..laws.tables import Caption
from ..laws.tree import Seats
from .model import Model
from .questions import make_request, presentation, require_law, within_range
from .spelling import as_model

_TITLES = {"blocks": "The number of blocks", "shapes": "Shapes", "partitions": "Set partitions"}


def block_count_law(
    model: Model | str, n: int, *, digits: int | None = None, limit: bool = True
) -> Law:
    """Give the law of K_n, the number of blocks among n items.

    With `digits`, every number has that many certified digits. `limit=False` lifts the limit.

    >>> dict(block_count_law("crp(1)", 3))
    {1: Fraction(1, 3), 2: Fraction(1, 2), 3: Fraction(1, 6)}
    """
    return _law(model, n, digits, limit, "blocks", block_count_masses)


def shape_law(
    model: Model | str,
    n: int,
    k: int | None = None,
    *,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of the block sizes, largest first; with k, their law given k blocks.

    >>> dict(shape_law("crp()", 4, k=2))
    {(3, 1): Fraction(8, 11), (2, 2): Fraction(3, 11)}
    """
    if k is None:
        return _law(model, n, digits, limit, "shapes", shape_masses)
    k = whole_number("k", k)
    if k > whole_number("n", n):
        raise InputError(f"k={k} is more blocks than n={n} items can make.")
    return _law(
        model, n, digits, limit, "shapes", lambda q: shape_masses(q, k, proportional=True), k
    )


def partition_law(
    model: Model | str, n: int, *, digits: int | None = None, limit: bool = True
) -> Law:
    """Give the law of the set partition of n items.

    >>> dict(partition_law("crp(2)", 2))
    {{{1, 2}}: Fraction(1, 3), {{1}, {2}}: Fraction(2, 3)}
    """
    return _law(model, n, digits, limit, "partitions", partition_masses)


def _law(
    model: Model | str,
    n: int,
    digits: int | None,
    limit: bool,
    of: Any,
    plan: Callable[[Request], Masses],
    k: int | None = None,
) -> Law:
    model = as_model(model)
    request = make_request(model, n, digits, limit)
    masses = plan(request)  # this refuses what is too large, before any long work
    exchangeable, notes = require_law(model, request, masses if of == "blocks" else None)
    masses = within_range(model, masses)
    outcomes, given = masses.outcomes, ""
    if k:
        if not outcomes:
            raise InputError(f"k={k} blocks have probability 0 under {model!r} at n={n}.")
        masses = Pushforward(masses, {x: (i,) for i, x in enumerate(outcomes)}, conditional=True)
        given = f", given k = {k}"
    title = f"{_TITLES[of]} under {model.title}, n = {request.n}{given}"
    caption = Caption(of, title, notes, request.n, exchangeable, conditional=bool(k))
    return Law.of(masses, presentation(request), caption)


_COLUMNS = (
    Column("state", "Block sizes", outcome=True),
    Column("outcome", "j", "$j$", outcome=True),
    Column("block", "Block j", "Block $j$"),
    Column("probability", "P(the next item goes there)"),
)


def predictive_table(
    model: Model | str, n: int, *, digits: int | None = None, limit: bool = True
) -> Table:
    """Tabulate where the next item goes, from each state of n items that can be reached.

    A state is a shape or, if the order of the blocks may matter, a composition.

    >>> print(predictive_table("crp(2)", 1))
    Predictive probabilities under crp(2), with n = 1 seated
    <BLANKLINE>
    Block sizes  j  Block j    P(the next item goes there)
    -----------  -  ---------  ---------------------------
    (1)          1  of size 1  1/3
    (1)          2  new        2/3
    """
    model, n = as_model(model), whole_number("n", n)
    request = make_request(model, n + 1, digits, limit)
    by_shape = request.by_shape
    states = (count_shapes if by_shape else count_compositions)(n)
    seated = Request(request.candidate, n, digits=request.digits, limit=limit)
    each = 0 if isinstance(model.candidate, Rule) else ROW_BYTES  # a rule may reach few states
    seated.allow(states * (1 + n // 3), MAX_ROWS, "the table may have {} rows", FEWER_ITEMS, each)
    if not isinstance(model.candidate, Rule):
        model.require_not_refuted(n + 1)
    exchangeable, notes = require_law(model, request)
    predictions = list(_predictions(model, n, by_shape))
    form = presentation(request)
    rows = (
        (sizes, j, f"of size {sizes[j - 1]}" if j <= len(sizes) else "new", form.cell_of_value(p))
        for sizes, probabilities in predictions
        for j, p in enumerate(probabilities, 1)
    )
    title = f"Predictive probabilities under {model.title}, with n = {n} seated"
    extra = {"n": n, "exchangeable": exchangeable}
    return Table(_COLUMNS, rows, title, (*notes, *form.notes), extra)


def _predictions(
    model: Model, n: int, by_shape: bool
) -> Iterator[tuple[Composition, Sequence[Value]]]:
    candidate = model.candidate
    if isinstance(candidate, Rule):
        for sizes in OverSizes(n, candidate, by_shape, ordered=True).run(any_weight):
            probabilities = Seats(candidate)(sizes).probabilities
            if any(p != 0 for p in probabilities):
                yield sizes, probabilities
        return
    for sizes in shapes(n) if by_shape else compositions(n):
        if model.eppf_value(sizes) != 0:
            yield sizes, model.predictive_values(sizes)
