"""A sample's spectrum beside a model's: how many blocks have each size, as seen and as expected.

M_r is the number of blocks of size r among n items. A model that fits has each count within a few
standard deviations of E[M_r]. Under Pitman-Yor's weights, both have closed forms. For any other
model the means alone are read off one law, that of the first item's block: since the items are
exchangeable, E[M_r] = n/r P(that block has size r).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from ..candidates.candidate import Candidate
from ..candidates.structure import structure_of
from ..display.cells import Cell, cell_of
from ..display.grid import Column
from ..display.table import Table
from ..errors import LimitError, UndecidedError
from ..formulas.evaluation import Blocks
from ..laws.costs import MAX_N
from ..models.model import Model, candidate_of
from ..questions.laws import first_block_law, multiplicity_law

# Items. A spectrum comes with every printed fit, so it must not take more than a few seconds.
_MAX_GIBBS, _MAX_LISTED = 1_000, 25
_COLUMNS = (
    Column("size", "Size", outcome=True),
    Column("seen", "Seen", outcome=True),
    Column("expected", "Expected"),
    Column("std", "Standard deviation"),
)


def spectrum_table(model: Model, blocks: Blocks, sizes: Sequence[int], digits: int) -> Table:
    """Give a row to each of these sizes. If the model's columns are past a limit, say so."""
    rows: list[tuple[Cell, ...]] = [(r, blocks.multiplicities.get(r, 0)) for r in sizes]
    notes = []
    try:
        rows = [row + x for row, x in zip(rows, _expected(model, blocks.n, sizes, digits))]
    except (LimitError, UndecidedError):
        notes.append(f"For this model, the expected counts at {blocks.n:,} items are past a limit.")
    title = "The blocks of each size, as seen and as the fitted model expects"
    return Table(_COLUMNS[: len(rows[0])], rows, title, notes)


def _expected(
    model: Model, n: int, sizes: Sequence[int], digits: int
) -> Iterator[tuple[Cell, ...]]:
    """List E[M_r] for each size r, with the standard deviation if that is cheap."""
    most = _most_items(candidate_of(model))
    if n > most:
        raise LimitError
    first = None if most == MAX_N else first_block_law(model, n, digits=digits)
    for r in sizes:
        if first is None:
            law = multiplicity_law(model, n, r, digits=digits)
            yield cell_of(law.mean()), cell_of(law.std())
        else:
            yield (cell_of(first.expect(partial(_blocks_of_size, r, n))),)


def _blocks_of_size(r: int, n: int, size: int) -> Fraction:
    """Give a function of the first block's size whose mean is that of the blocks of size r."""
    return Fraction(n if size == r else 0, r)


def _most_items(candidate: Candidate) -> int:
    structure = structure_of(structure_of(candidate).simplest)
    if structure.components:
        return min(_most_items(part) for _, part in structure.components)
    if structure.pitman_yor:
        return MAX_N
    return _MAX_GIBBS if structure.linear or structure.gibbs else _MAX_LISTED
