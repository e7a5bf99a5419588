"""Put the tables for several n together."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..display.table import Column, Table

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
