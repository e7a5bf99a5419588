"""A depth-first walk over the tree of a sampler's random choices.

A run cannot be resumed, so each branch is run from the start. The tree holds the path to the
current branch: a run is given the path's answers in turn, and past its end takes the first answer
of each new fork. A branch's probability is the product of the chances along its path.

Floats can make events that the code's author never meant: the gap above a cumulative sum that ends
at 0.9999999999999999, or the weight 0.1 + 0.2 - 0.3. Such events are negligible, and are left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from numbers import Rational
from typing import Any, NoReturn, SupportsFloat

import numpy as np
from flint import fmpq

from ...arithmetic.values import ONE, rational
from ...formulas.computed import DOUBLE_TOLERANCE, TOLERANCES
from ..conclusions import CannotFollow, TooManyBranches

MAX_CHOICES = 200  # in one run: more are taken for a loop without end
# For floats of each size in bytes: the relative tolerance, and the greatest negligible probability.
_TOLERANCE = {2: TOLERANCES["float16"], 4: TOLERANCES["float32"], 8: DOUBLE_TOLERANCE}
_NEGLIGIBLE = {2: 2e-3, 4: 1e-6, 8: 1e-12}
_UNDERFLOW = 1e-250  # is negligible even when small probabilities are kept
NOT_REPEATABLE = (
    "The sampler behaved differently on two runs with the same random choices: it keeps state "
    "between calls, or draws from a generator that the replay does not control."
)


class Stop(BaseException):
    """Ends a replay, past any `except Exception` of the user's."""


class Rounding:
    """Reads numbers exactly, and remembers whether any of them had been rounded.

    >>> rounding = Rounding()
    >>> rounding.exact(0.1), rounding.tolerance
    (1/10, None)
    >>> rounding.exact(1 / 3), rounding.tolerance
    (6004799503160661/18014398509481984, 1e-09)
    """

    def __init__(self, keeps_small: bool = False) -> None:
        self._keeps_small = keeps_small
        self._declared: set[int] = set()  # the sizes of rounded floats whose type is narrow
        self._apparent: set[int] = set()  # the least sizes that hold the other rounded floats

    def exact(self, number: SupportsFloat) -> fmpq:
        """Give a finite number as a rational. A short decimal, such as 0.1, is that decimal."""
        if isinstance(number, Rational):
            return rational(number)
        if isinstance(number, Decimal):
            return fmpq(*number.as_integer_ratio())
        value = float(number)
        numerator, denominator = value.as_integer_ratio()
        # Rounding fills the mantissa, so a float that leaves most of it empty is as it was meant.
        if isinstance(number, np.float32 | np.float16):
            if max(abs(numerator), denominator) >= 8**number.itemsize:
                self._declared.add(number.itemsize)
        elif value and not 1e-15 < abs(value) < 1e15:  # added to 1, it or the 1 is rounded away
            self._apparent.add(8)
        elif float(decimal := f"{value:.9g}") == value:
            return fmpq(*Decimal(decimal).as_integer_ratio())
        elif abs(numerator) >= 2**16:
            self._apparent.add(4 if abs(numerator) < 2**24 else 8)
        elif denominator > 2**32:  # what is left when rounded numbers cancel
            self._apparent.add(8)
        return fmpq(numerator, denominator)

    @property
    def _size(self) -> int:
        """The size in bytes of the floats that were rounded, or 0 if none was."""
        # NumPy widens a float32 before it compares it with an object, so the type may be lost.
        # Such floats are known by their values: every one of them fits in 24 bits.
        return min(self._declared, default=0) or max(self._apparent, default=0)

    @property
    def tolerance(self) -> float | None:
        """The relative error to allow in a probability, or None if nothing was rounded."""
        return _TOLERANCE.get(self._size)

    @property
    def negligible(self) -> float:
        """The greatest probability that is put down to rounding, or else to underflow."""
        return _UNDERFLOW if self._keeps_small else _NEGLIGIBLE.get(self._size, 0.0)


class Fork:
    """A random choice: its answers and their chances, which are positive and sum to 1.

    One question always gets the same Fork object, so a run that leaves the path is seen.
    """

    def __init__(
        self, name: str, answers: Sequence[Any], chances: list[fmpq], draw: object = None
    ) -> None:
        self.name, self.answers, self.chances = name, answers, chances
        self.certain = len(answers) == 1
        self.draw = draw  # the uniform draw that this fork narrows, if any


# A fork, the answer taken, that answer's index, and the probability of the path so far.
Step = tuple[Fork, Any, int, fmpq]


class ChoiceTree:
    """The path to the current branch, and a run's place on it.

    >>> tree = ChoiceTree(limit=10)
    >>> coin = tree.fork("coin", [fmpq(1), fmpq(2)])
    >>> tree.start(); tree.choose(coin), tree.probability, tree.advance()
    (0, 1/3, True)
    >>> tree.start(); tree.choose(coin), tree.probability, tree.advance()
    (1, 2/3, False)
    """

    def __init__(self, limit: int, keeps_small: bool = False) -> None:
        self.limit = limit
        self.rounding = Rounding(keeps_small)
        # Whether a small chance may have lost its digits, as in a running sum or in 1 - p.
        self.cancels = False
        self.path: list[Step] = []
        self.ahead: Iterator[Step] = iter(())
        self.first: Callable[[int], int] = lambda count: 0  # which answer a new fork gives
        self.left_out = 0.0  # the greatest chance that any one fork left out
        self.refusal: CannotFollow | None = None
        self.if_path_differs = NOT_REPEATABLE  # the cause to name when a run leaves the path
        self._even: dict[int, Fork] = {}

    def fork(self, name: str, weights: list[fmpq]) -> Fork:
        """Make a choice of an index, in proportion to the weights that are not negligible."""
        total, negligible = sum(weights), self.rounding.negligible
        kept, left_out = {}, 0.0
        for i, weight in enumerate(weights):
            if abs(weight.p) < 2**40 and weight * 10**7 < total:  # 0, or a float with few digits
                self.cancels = True
            if negligible and (chance := float(weight / total)) <= negligible:
                left_out += abs(chance)
            elif weight > 0:
                kept[i] = weight
        self.left_out = max(self.left_out, left_out)
        total = sum(kept.values())
        return Fork(name, list(kept), [weight / total for weight in kept.values()])

    def require_room(self, count: int) -> None:
        """Refuse a single choice that has more answers than the limit on branches."""
        if count > self.limit:
            self.refuse(
                f"One draw has {count:,} outcomes, past the limit of {self.limit:,} branches. "
                "If it seeds another generator, draw from rng itself.",
                TooManyBranches,
            )

    def start(self) -> None:
        """Begin a run along the current path."""
        self.ahead = iter(self.path)

    def choose(self, fork: Fork) -> Any:
        """Give the running sampler this branch's answer."""
        if fork.certain:
            return fork.answers[0]
        for step in self.ahead:
            if step[0] is not fork:
                self.refuse(self.if_path_differs)
            return step[1]
        if len(self.path) >= MAX_CHOICES:
            self.refuse(
                f"One run made {MAX_CHOICES} random choices and went on: a loop without end, "
                "such as rejection sampling, has infinitely many branches."
            )
        i = self.first(len(fork.answers))
        self.path.append((fork, fork.answers[i], i, self.probability * fork.chances[i]))
        return fork.answers[i]

    def below(self, count: int) -> int:
        """Choose evenly among 0, ..., count - 1."""
        fork = self._even.get(count)
        if fork is None:
            self.require_room(count)
            chances = [fmpq(1, count)] * count
            fork = self._even[count] = Fork(f"a pick from range({count})", range(count), chances)
        return self.choose(fork)

    def arrangement(self, count: int, length: int) -> list[int]:
        """Choose evenly among the sequences of `length` distinct numbers below `count`."""
        left = list(range(count))
        return [left.pop(self.below(len(left))) for _ in range(length)]

    @property
    def probability(self) -> fmpq:
        """The probability of the current path."""
        return self.path[-1][3] if self.path else ONE

    def advance(self) -> bool:
        """Move to the next branch, or say that there is none."""
        path = self.path
        while path:
            fork, _, i, _ = path.pop()
            i += 1
            if i < len(fork.answers):
                path.append((fork, fork.answers[i], i, self.probability * fork.chances[i]))
                return True
        return False

    def note_refusal(self, cause: str, kind: type[CannotFollow] = CannotFollow) -> None:
        """End the replay after this run. The caller may be C code, which cannot take an error."""
        self.refusal = self.refusal or kind(cause)

    def refuse(self, cause: str, kind: type[CannotFollow] = CannotFollow) -> NoReturn:
        """End the replay now. The refusal is kept, in case the sampler catches everything."""
        self.note_refusal(cause, kind)
        raise Stop

    def describe(self) -> str:
        """Put the current path into words, with one interval for each uniform draw."""
        last = {fork.draw or i: (fork, answer) for i, (fork, answer, *_) in enumerate(self.path)}
        choices = [
            f"{fork.name} fell in {answer[0]}" if fork.draw else f"{fork.name} gave {answer}"
            for fork, answer in last.values()
        ]
        if not choices:
            return "before any random choice"
        return f"with probability {float(self.probability):.3g}, after {', then '.join(choices)}"
