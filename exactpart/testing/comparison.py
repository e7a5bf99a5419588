"""A law that was found by replay, held against the one that is expected.

Without floats the two must be equal. With floats they may differ by what single precision leaves,
since a float32 that was widened to a double cannot be told from one.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from .conclusions import Difference, Mismatch, Passed, mismatch
from .frequencies import event_name
from .replay.branches import Replayed
from .targets import Probabilities

SINGLE_PER_ITEM = 2e-7  # two or three roundings of each item's weights
SINGLE_WITH_DATA = 1e-5  # exp turns the absolute error of a log-likelihood into a relative one


class ToleranceCheck:
    """Compares laws, and remembers the largest relative error.

    `given` is the user's tolerance, `single` the allowance for single precision, and `rounded` the
    relative error of the expected laws, or None if they are exact.
    """

    def __init__(self, given: float | None, single: float, rounded: float | None) -> None:
        self._given, self._single, self._rounded = given, single, rounded or 0.0
        self._largest = 0.0

    @property
    def _allowed(self) -> float:
        return self._given or (self._rounded and max(self._rounded, self._single))

    def differences(
        self, found: Replayed, expected: Probabilities, when: str = ""
    ) -> list[Difference]:
        """List the outcomes on whose probability the two disagree, in order."""
        self._rounded = max(self._rounded, found.tolerance or 0)
        allowed, rows = self._allowed, []
        # The error of a smaller probability is absolute, and is measured against this.
        least = min(found.negligible / allowed, 0.1 if self._given else 1) if allowed else 0
        for outcome in sorted({*expected, *found.law}):
            p, q = (law.get(outcome, Fraction(0)) for law in (expected, found.law))
            if p != q:
                error = float(abs(q - p) / max(p, Fraction(least), abs(q - p)))
                self._largest = max(self._largest, error)
                if not allowed or error > allowed:
                    name = f"{event_name(outcome)} {when}".strip()
                    rows.append(Difference(name, outcome, p, float(q) if allowed else q))
        return rows

    def passed(self, claim: str, n: int, **details: Any) -> Passed:
        """Report the tolerance of the floats that were seen, if that was enough."""
        enough = not self._given and self._largest <= self._rounded
        tolerance = (self._rounded if enough else self._allowed) or None
        error = tolerance and self._largest
        return Passed(claim, n, tolerance=tolerance, largest_error=error, **details)

    def failure(self, headline: str, n: int, rows: list[Difference], *notes: str) -> Mismatch:
        if self._allowed and self._largest < 1e-3:
            hint = f"The largest relative error is {self._largest:.2g}, and the tolerance is"
            notes = (*notes, f"{hint} {self._allowed:.2g}. Pass tolerance= if that is rounding.")
        return mismatch(headline, n, rows, *notes)
