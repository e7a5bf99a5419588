"""What a law is the law of, and so how its table is headed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from ..combinatorics import SetPartition, class_size, shape_of
from ..display.cells import Cell, is_rational
from ..display.table import Column, Table
from ..errors import InputError, whole_number

_MOST_PADDED, _MOST_MULTIPLICITIES = 12, 100  # items


@dataclass(frozen=True)
class Caption:
    of: Literal["blocks", "shapes", "partitions", "outcomes"] = "outcomes"
    title: str = ""
    notes: tuple[str, ...] = ()
    n: int = 0
    exchangeable: bool | None = None  # whether a set partition's probability is that of its shape
    conditional: bool = False

    @property
    def outcome_name(self) -> str:
        names = {"blocks": "Blocks, k", "shapes": "Shape", "partitions": "Set partition"}
        return names.get(self.of, "Outcome")

    def mapped(self) -> Caption:
        return replace(self, of="outcomes", title=self.title and f"{self.title}, mapped")

    def conditioned(self) -> Caption:
        title = self.title and f"{self.title}, given an event"
        uniform = self.exchangeable if self.of != "partitions" else None
        return replace(self, title=title, conditional=True, exchangeable=uniform)

    def outcome(self, typed: Any) -> Any:
        """Read an outcome as people type it: sizes in any order, multiplicities, or blocks."""
        if self.of == "outcomes":
            return tuple(typed) if isinstance(typed, list) else typed
        if self.of == "partitions":
            return typed if isinstance(typed, SetPartition) else SetPartition(typed)
        if self.of == "blocks":
            if isinstance(typed, Iterable | SetPartition):
                raise InputError(f"outcome={typed!r} must be one number of blocks, such as 2.")
            return typed
        if isinstance(typed, str) or not isinstance(typed, Iterable):
            raise InputError(f"outcome={typed!r} must be a shape, such as (2, 1).")
        sizes = Counter(typed).elements() if isinstance(typed, Mapping) else typed
        return shape_of(whole_number("A block's size", x) for x in sizes)

    def table(
        self, outcomes: Sequence[Any], positions: Iterable[int], cell: Callable[[int, int], Cell]
    ) -> Table:
        """Lay out some of the outcomes. `cell(i, m)` is the probability of outcome i, over m."""
        given = ", conditional" * self.conditional
        columns = [Column("outcome", self.outcome_name, outcome=True)]
        whole = Column("probability", f"Probability{given}")
        rows: Iterable[Iterable[Cell]]
        if self.of == "shapes":
            listed = self.n <= _MOST_MULTIPLICITIES
            header = "Multiplicities (m₁, m₂, …)", _stacked("Multiplicities", r"$m_1, m_2, \dots$")
            columns += [Column("multiplicities", *header, outcome=True)] * listed
            columns.append(Column("count", "Set partitions", _stacked("Set", "partitions")))
            each = f"P(one set partition){given or ', the EPPF'}"
            below = [given.lstrip(", ")] * self.conditional
            latex = _stacked("P(one set", "partition),", *(below or ["the EPPF"]))
            columns += [Column("eppf", each, latex)] * bool(self.exchangeable)
            latex = _stacked("P(the whole", "shape)" + "," * self.conditional, *below)
            whole = Column("probability", f"P(the whole shape){given}", latex)

            def row(i: int) -> list[Cell]:
                shape, count = outcomes[i], class_size(outcomes[i])
                counts = [_multiplicities(shape)] if listed else []
                eppf = [cell(i, count)] if self.exchangeable else []
                return [shape, *counts, count, *eppf, cell(i, 1)]

            rows = map(row, positions)
        elif self.of == "partitions":
            columns.append(Column("shape", "Shape", outcome=True))
            whole = Column("probability", f"P(this set partition){given}")
            rows = ((outcomes[i], outcomes[i].shape, cell(i, 1)) for i in positions)
        else:
            if self.of == "blocks":
                columns = [Column("outcome", "k", "$k$", outcome=True)]
                whole = Column(
                    "probability", f"P(k blocks){given}", f"$P(K_{{{self.n}}} = k)${given}"
                )
            rows = ((as_cell(outcomes[i]), cell(i, 1)) for i in positions)
        return Table([*columns, whole], rows, self.title, self.notes, self.extra)

    @property
    def extra(self) -> dict[str, Any]:
        return {"n": self.n, "exchangeable": self.exchangeable} if self.n else {}


def _stacked(*lines: str) -> str:
    """Set a LaTeX header on several lines, so that the table fits a page."""
    return r"\shortstack[l]{" + r"\\".join(rf"\strut {line}" for line in lines) + "}"


def _multiplicities(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Give m_1, ..., m_n or, if that is long, stop at the largest size."""
    counts, n = Counter(shape), sum(shape)
    return tuple(counts[size] for size in range(1, (n if n <= _MOST_PADDED else shape[0]) + 1))


def as_cell(outcome: Any) -> Cell:
    """An outcome may be anything hashable. What is no kind of cell is shown as text."""
    if isinstance(outcome, tuple):
        return tuple(map(as_cell, outcome))
    if isinstance(outcome, SetPartition | Decimal | float | str) or is_rational(outcome):
        return outcome.item() if hasattr(outcome, "item") else outcome
    return str(outcome)


_N = Column("n", "n", "$n$", outcome=True)
_BLOCKS = Column("probability", "P(k blocks)", "$P(K_n = k)$")


def stacked(tables: Mapping[int, Table]) -> Table:
    """Give each table's rows in turn, after a column for n."""
    columns = {c.key: c for table in tables.values() for c in table.columns}
    if columns["probability"].header == _BLOCKS.header:
        columns["probability"] = _BLOCKS
    keys = sorted(columns, key=lambda key: key == "probability")
    rows = []
    for n, table in tables.items():
        own = [column.key for column in table.columns]
        rows += [(n, *map(dict(zip(own, row)).get, keys)) for row in table.rows]
    return _joined(tables, [_N, *map(columns.__getitem__, keys)], rows)


def triangle(tables: Mapping[int, Table]) -> Table:
    """Give the laws of the number of blocks, with a row for each n and a column for each k."""
    laws: dict[int, dict[int, Any]] = {n: dict(table.rows) for n, table in tables.items()}
    ks = range(1, max(map(max, laws.values())) + 1)
    columns = [Column(f"k={k}", f"k = {k}", f"$k = {k}$") for k in ks]
    rows = [(n, *(law.get(k, 0) for k in ks[:n])) for n, law in laws.items()]
    return _joined(tables, [_N, *columns], rows)


def _joined(tables: Mapping[int, Table], columns: list[Column], rows: list[Any]) -> Table:
    """The last table's notes will do: what fails for fewer items is known to fail by then."""
    first, last = min(tables), max(tables)
    final = tables[last]
    before, _, after = final.title.rpartition(f"n = {last}")
    exchangeable = [table.extra["exchangeable"] for table in tables.values()]
    extra = {"exchangeable": False if False in exchangeable else all(exchangeable) or None}
    return Table(columns, rows, f"{before}n = {first} to {last}{after}", final.notes, extra)
