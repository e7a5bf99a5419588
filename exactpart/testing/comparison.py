"""A law that was found by replay, held against the one that is expected."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..combinatorics import SetPartition
from .conclusions import Difference
from .numbers import Probabilities
from .replay import Replayed


def allowing(found: Replayed[SetPartition], tolerance: float | None) -> Replayed[SetPartition]:
    """Widen the tolerance to that of the numbers with which the law is to be compared."""
    return replace(found, tolerance=max(found.tolerance or 0, tolerance or 0) or None)


def differences(
    found: Replayed[SetPartition], expected: Probabilities, name: str = "P({})"
) -> list[Difference]:
    """List the set partitions on whose probability the two disagree, in order."""
    rows = []
    for partition in sorted({*expected, *found.law}):
        p, q = (law.get(partition, Fraction(0)) for law in (expected, found.law))
        if not found.agrees(q, p):
            rounded = float(q) if found.tolerance else q
            rows.append(Difference(name.format(partition), partition, p, rounded))
    return rows
