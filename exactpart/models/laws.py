"""The laws of n items under a model: of the number of blocks, the shape and the set partition."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..errors import InputError, whole_number
from ..laws.block_counts import block_count_masses
from ..laws.captions import Caption
from ..laws.law import Law
from ..laws.masses import Masses, Regrouped
from ..laws.question import Question
from ..laws.shapes import partition_masses, shape_masses
from .model import Model
from .questions import ask, presentation, require_law, within_range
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
    plan: Callable[[Question], Masses],
    k: int | None = None,
) -> Law:
    model = as_model(model)
    question = ask(model, n, digits, limit)
    masses = plan(question)  # this refuses what is too large, before any long work
    exchangeable, notes = require_law(model, question, masses if of == "blocks" else None)
    masses = within_range(model, masses)
    outcomes, given = masses.outcomes, ""
    if k:
        if not outcomes:
            raise InputError(f"k={k} blocks have probability 0 under {model!r} at n={n}.")
        masses = Regrouped(masses, {x: (i,) for i, x in enumerate(outcomes)}, conditional=True)
        given = f", given k = {k}"
    title = f"{_TITLES[of]} under {model.title}, n = {question.n}{given}"
    caption = Caption(of, title, notes, question.n, exchangeable, conditional=bool(k))
    return Law.of(masses, presentation(question), caption)
