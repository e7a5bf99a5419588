"""The table of a model's predictive probabilities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..arithmetic.values import Value
from ..candidates.rules import Rule
from ..combinatorics import Composition, compositions, shapes
from ..display.table import Column, Table
from ..errors import whole_number
from ..laws.pushing import OverSizes, any_weight
from ..laws.question import (
    FEWER_ITEMS,
    MAX_ROWS,
    ROW_BYTES,
    Question,
    count_compositions,
    count_shapes,
)
from ..laws.tree_mass import Seats
from .model import Model
from .questions import ask, presentation, require_law
from .spelling import as_model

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
    question = ask(model, n + 1, digits, limit)
    by_shape = question.by_shape
    states = (count_shapes if by_shape else count_compositions)(n)
    seated = Question(question.candidate, n, digits=question.digits, limit=limit)
    each = 0 if isinstance(model.candidate, Rule) else ROW_BYTES  # a rule may reach few states
    seated.allow(states * (1 + n // 3), MAX_ROWS, "the table may have {} rows", FEWER_ITEMS, each)
    if not isinstance(model.candidate, Rule):
        model.require_not_refuted(n + 1)
    exchangeable, notes = require_law(model, question)
    predictions = list(_predictions(model, n, by_shape))
    form = presentation(question)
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
