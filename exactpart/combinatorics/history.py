"""Block sizes that remember where each item sat.

Most seating rules read only the block sizes. One that reads the whole past is given a `History`,
which serves as a tuple of sizes too. An item's label is the position of its block, from 0.
"""

from __future__ import annotations

from collections import Counter

from ..errors import LimitError

MAX_N_BY_HISTORY = 11  # which has 678,570 set partitions


class History(tuple[int, ...]):
    """The sizes that `labels` make. Two are equal only if their labels are.

    >>> state = History((0, 1, 0))
    >>> tuple(state), state == History((0, 0, 1))
    ((2, 1), False)
    """

    labels: tuple[int, ...]

    def __new__(cls, labels: tuple[int, ...]) -> History:
        state = super().__new__(cls, Counter(labels).values())
        state.labels = labels
        return state

    def __reduce__(self) -> tuple[object, ...]:
        return History, (self.labels,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History) and self.labels == other.labels

    __ne__ = object.__ne__  # which asks __eq__, as that of a tuple does not

    def __hash__(self) -> int:
        return hash(self.labels)

    def __repr__(self) -> str:
        return repr(self.labels)

    def require_few_continuations(self, n: int) -> None:
        """Refuse to list the histories of n items that begin with this one, if they are many."""
        if n - len(self.labels) >= MAX_N_BY_HISTORY:
            raise LimitError(
                f"n={n} is past the limit of {MAX_N_BY_HISTORY} for a rule that reads the whole "
                "history, since every set partition is a state. It can be sampled at any n."
            )
