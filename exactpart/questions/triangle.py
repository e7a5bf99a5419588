"""The numbers of set partitions, as a table.

The Stirling number S(n, k) counts the partitions of n items into k blocks, and the Bell number B_n
is its sum over k. Each has at most about n log n bits, which bounds the memory that a table needs.
"""

from __future__ import annotations

from collections.abc import Iterable

from ..arithmetic.sizes import require_memory
from ..combinatorics import bell, stirling2
from ..display.grid import Column
from ..display.sentences import sentence
from ..display.table import Table
from ..errors import InputError, LimitError, is_sequence, whole_number

MAX_N = 500


def stirling_table(ns: Iterable[int], *, limit: bool = True) -> Table:
    """Count the set partitions of n items by their number of blocks, S(n, k), and in all, B_n.

    >>> stirling_table(range(1, 5)).rows[3]
    (4, 1, 7, 6, 1, 15)
    """
    if not is_sequence(ns) or not (ns := ns if isinstance(ns, range) else list(ns)):
        raise InputError(f"ns={ns!r} must be some numbers of items, such as range(1, 9).")
    ends = (ns[0], ns[-1]) if isinstance(ns, range) else ns
    if (last := max(whole_number("n", n) for n in ends)) > MAX_N and limit:
        raise LimitError(
            f"n={last} is past the limit of {MAX_N} for a triangle: lift it with --no-limit "
            "(limit=False)."
        )
    require_memory(len(ns) * last * last * last.bit_length())
    ks = range(1, last + 1)
    columns = [
        Column("n", sentence("$n$"), outcome=True),
        *(Column(f"k={k}", sentence("$k = {}$", k)) for k in ks),
        Column("bell", "Bell number"),
    ]
    rows = ((n, *(stirling2(n, k) if k <= n else None for k in ks), bell(n)) for n in map(int, ns))
    title = sentence(
        "Set partitions of $n$ items with $k$ blocks: Stirling numbers of the second kind"
    )
    return Table(columns, rows, title)
