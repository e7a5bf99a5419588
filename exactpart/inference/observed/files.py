"""Read block sizes from a table: a column of counts or of labels, a row, or multiplicities.

A file with one reading is read. One with two is refused, with the option that picks each.
"""

from __future__ import annotations

import os

from ...delimited.choices import Choice, names_in
from ...delimited.sheet import read_sheet
from ...errors import InputError
from .readings import Readings, Sample


def read_sizes(
    path: str | os.PathLike[str],
    *,
    column: str | int | None = None,
    row: str | int | None = None,
    multiplicities: bool = False,
    columns: Choice | None = None,
    by: Choice | None = None,
    labels: bool = False,
    blank_is_zero: bool = False,
    header: bool | None = None,
    totals: Choice | None = None,
) -> Sample:
    """Read a sample's block sizes from a CSV or TSV file, or from the standard input for "-".

    If the file has several columns of counts, choose a `column`, or a `row` and the `columns` that
    hold its counts, by name or by number from 1. With `multiplicities`, two columns hold a size and
    how many blocks have it. With `labels`, the column has a label for each individual. Rows that
    agree in the column `by` are added up.

    `header` says whether the first line is a header, and `totals` names the totals or is "none".
    They are needed only where the file leaves that open. The result's `report` says what was read.
    """
    if (column is not None) + (row is not None) + bool(multiplicities) > 1:
        raise InputError("Give only one of --column, --row and --multiplicities.")
    if column is not None and columns is not None:
        raise InputError("--columns goes with --row or --multiplicities, and not with --column.")
    if labels and (multiplicities or (row, by, totals) != (None,) * 3):
        raise InputError("--labels reads whole columns: choose with --column or --columns alone.")
    if multiplicities and (by, totals) != (None, None):
        raise InputError("--by and --totals do not go with --multiplicities.")
    headings = [*names_in(column), *names_in(columns), *names_in(by)]
    is_list = row == "all" or not (headings or multiplicities or row is not None)
    sheet = read_sheet(path, headings, header=header, may_wrap=is_list, as_text=labels)
    table = Readings(sheet, blank_is_zero, totals)
    if labels:
        return table.labels(columns if column is None else [column])
    if multiplicities:
        return table.multiplicities(columns)
    is_one_row = len(sheet.cells) == 1 and len(table.numeric) > 1 and column is None
    if row is not None or columns is not None or is_one_row or sheet.is_wrapped:
        return table.row(row, columns, by)
    return table.column(column, by)
