"""A seating rule that reads where each earlier item sat, and not only the block sizes.

Its states are therefore `History`s: tuples of sizes that also carry the labels, the block of each
item in turn. The user's function is called with those labels.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..candidates.python_functions import FunctionRule
from ..candidates.rules import Weights
from ..combinatorics import Composition, in_order
from ..combinatorics.history import History
from ..verification.validity import Validity
from .labels import Words


class HistoryRule(FunctionRule):
    """Its states are histories. Bare sizes stand for one only if the rule is exchangeable."""

    reads_history = True

    def state(self, sizes: Composition, labels: Sequence[int] = ()) -> Composition:
        return History(tuple(labels or in_order(sizes)))

    def weights(self, sizes: Composition) -> Weights:
        """Give the weights at a history, or at bare sizes where those say enough.

        One block, or all singletons, have just one history. For other sizes the rule must be
        exchangeable, and then any history with those sizes will do.
        """
        if not isinstance(sizes, History):
            if len(sizes) not in (1, sum(sizes)):
                Validity.of(self).require_exchangeable(sum(sizes) + 1)
            sizes = self.state(sizes)
        return super().weights(sizes)

    def call(
        self, sizes: Composition, rest: Callable[[Composition], object] | None = None
    ) -> object:
        assert isinstance(sizes, History)
        return super().call(sizes.labels, rest)

    def description(self) -> Words:
        return [f"the weights that {self.name} returns for the labels so far"]
