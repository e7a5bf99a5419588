"""A law that was found by replay, held against the one that is expected.

Without floats the two must be equal. With floats they may differ by what single precision leaves,
since a float32 that was widened to a double cannot be told from one. The error of a probability q,
where p is expected, is the relative one |q - p|/p, cut off at 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from .conclusions import Difference, Mismatch, Passed, mismatch
from .frequencies import event_name
from .replay.branches import Replayed
from .targets import Probabilities

SINGLE_PER_ITEM = 2e-7  # two or three roundings of each item's weights
SINGLE_WITH_DATA = 1e-5  # exp turns the absolute error of a log-likelihood into a relative one
_MAY_BE_ROUNDING = 1e-3  # a failure by less than this suggests a greater tolerance


@dataclass
class ToleranceCheck:
    """Compares laws of `n` items, and remembers the largest relative error.

    headline   the first line of a failure
    rounded    the relative error of the floats that have been seen, or 0 if there were none
    given      the user's tolerance, if there is one
    single     the allowance for single precision, which applies once any float has been seen
    """

    n: int
    headline: str
    rounded: float
    given: float | None = None
    single: float = 0
    largest: float = 0.0

    @property
    def _allowed(self) -> float:
        return self.given or (self.rounded and max(self.rounded, self.single))

    def failure(
        self, found: Replayed, expected: Probabilities, when: str = "", *notes: str
    ) -> Mismatch | None:
        """Give the failure that lists the outcomes on which the two disagree, if there are any."""
        self.rounded = max(self.rounded, found.tolerance or 0)
        allowed = self._allowed
        # The error of a smaller probability is absolute, and is measured against this.
        least = min(found.negligible / allowed, 0.1 if self.given else 1) if allowed else 0
        rows = []
        for outcome in sorted({*expected, *found.law}):
            p, q = (law.get(outcome, Fraction(0)) for law in (expected, found.law))
            if p != q:
                error = float(abs(q - p) / max(p, Fraction(least), abs(q - p)))
                self.largest = max(self.largest, error)
                if not allowed or error > allowed:
                    name = f"{event_name(outcome)} {when}".strip()
                    rows.append(Difference(name, outcome, p, float(q) if allowed else q))
        if allowed and self.largest < _MAY_BE_ROUNDING:
            notes += (
                f"The largest relative error is {self.largest:.2g}, and the tolerance is "
                f"{allowed:.2g}. Pass tolerance= if that is rounding.",
            )
        return mismatch(self.headline, self.n, rows, *notes) if rows else None

    def passed(self, claim: str, *notes: str) -> Passed:
        """Give the pass. It states the tolerance of the floats that were seen, if that sufficed."""
        sufficed = not self.given and self.largest <= self.rounded
        tolerance = (self.rounded if sufficed else self._allowed) or None
        error = tolerance and self.largest
        return Passed(claim, self.n, tolerance=tolerance, largest_error=error, notes=notes)
