"""A request for a law of n items: what is asked, what is known of the model, and the limits.

The model is a `Candidate`: a seating rule or an EPPF, which need not be exchangeable. A method
states what it would take as `Cost`s, and `Request.admit` refuses those that are past a limit.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..arithmetic.digits import require_numbers
from ..arithmetic.sizes import require_memory
from ..arithmetic.values import Symbolic, Value
from ..candidates.candidate import Candidate
from ..combinatorics import Composition
from ..errors import LimitError
from ..formulas.presentation import Presentation
from .costs import (
    COST_OF_SYMBOLS,
    FEWER_ITEMS,
    MAX_DIGITS_IN_ALL,
    MAX_EXACT_DIGITS,
    Cost,
    about,
    bits_of_product,
    in_decimals,
)

_LONG = 1_000  # further items, past which a law in floats may come from a recurrence in floats


@dataclass(frozen=True)
class Request:
    """With a sample `given`, the law is that of all n items, given the first ones' blocks."""

    candidate: Candidate
    n: int
    exchangeable: bool = False  # whether it is known to be, for up to n items
    digits: int | None = None  # None asks for exact values
    limit: bool = True  # False lifts every limit but that of the free memory
    floats: bool = False  # whether the numbers are handed over as floats, whatever `digits` is
    given: Composition = ()  # the sizes of the first items' blocks
    labels: tuple[int, ...] = ()  # those items' labels, unless they were seated block by block
    r: int = 1  # for the law of the number of blocks of one size: that size
    k: int | None = None  # for the law of the shape: list only the shapes with so many blocks
    up_to_a_factor: bool = False  # whether the caller will divide the masses by their total
    advice: str = FEWER_ITEMS  # what to advise if there are too many states to list

    @property
    def start(self) -> Composition:
        """The sizes from which the seating starts. The first item is alone in any case."""
        return self.candidate.state(self.given or (1,), self.labels)

    @property
    def to_come(self) -> int:
        """How many items are still to be seated after `start`."""
        return self.n - sum(self.start)

    @property
    def exact(self) -> bool:
        return self.digits is None

    @property
    def by_shape(self) -> bool:
        """Whether the order of the blocks is known to play no part."""
        return self.exchangeable or self.candidate.symmetric

    @property
    def presentation(self) -> Presentation:
        """How the numbers are handed over.

        Ask this after the law is computed: only then has a Python function shown what it returns.
        """
        if self.digits:
            require_numbers(self.candidate.parameters)
        digits, symbols = None if self.floats else self.digits, dict(self.candidate.symbols)
        form = Presentation.within(digits, self.candidate.rounding, symbols, self.floats)
        return replace(form, rough=self.floats and self.to_come > _LONG)

    def admit(self, *costs: Cost) -> None:
        """Refuse a cost that is past its limit or, if the limits are lifted, past the free memory.

        Every refusal of a law for its size is made here.
        """
        for cost in costs:
            if not self.limit:
                require_memory(cost.size * cost.bytes_each)
            elif cost.size > cost.most:
                raise LimitError(self._refusal(cost))

    def _refusal(self, cost: Cost) -> str:
        asked, advice = f"n={self.n}", cost.advice
        if self.given:
            asked += f", with {self.to_come:,} items after the sample,"
            if advice == FEWER_ITEMS:
                advice = "take fewer further items"
        return (
            f"{asked} is past the limit: {cost.what.format(about(cost.size))}, and the limit is "
            f"{about(cost.most)}. Instead {advice}, or lift the limit with --no-limit "
            "(limit=False)."
        )

    def cost_of_entries(self, count: int, values: Collection[Value]) -> Cost:
        """Give the room for `count` probabilities, each a product of one such value an item."""
        if self.digits:
            what = "the law would have {} digits in all"
            return Cost(count * self.digits, MAX_DIGITS_IN_ALL, what, "ask for fewer digits", 10)
        digits = count * bits_of_product(self.to_come + 1, values) * 3 // 10  # log10(2) ≈ 3/10
        what = "the exact law would take room for about {} digits"
        # A digit takes about 3 bytes by the time that it is printed.
        bytes_each = 3 / COST_OF_SYMBOLS if Symbolic in map(type, values) else 3
        advice = in_decimals(self.candidate.parameters)
        return Cost(digits, MAX_EXACT_DIGITS, what, advice, bytes_each)
