"""A depth-first walk over the tree of a sampler's random choices.

A run cannot be resumed, so each branch is run from the start. The walk holds the path to the
current branch: a run is given the path's answers in turn, and past its end takes the first answer
of each new fork. A branch's probability is the product of the chances along its path.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from flint import fmpq

from .refusals import CannotFollow, Stop, TooManyBranches
from .rounding import Rounding

MAX_CHOICES = 200
ONE = fmpq(1)
NOT_REPEATABLE = (
    "The sampler behaved differently on two runs with the same random choices: it keeps state "
    "between calls, or draws from a generator that the replay does not control."
)


class Fork:
    """A random choice: its answers and their chances, which are positive and sum to 1.

    One question always gets the same Fork object, so a run that strays is seen by identity.
    """

    __slots__ = ("answers", "certain", "chances", "draw", "name")

    def __init__(
        self, name: str, answers: list[Any], chances: list[fmpq], draw: object = None
    ) -> None:
        self.name, self.answers, self.chances = name, answers, chances
        self.certain = len(answers) == 1
        self.draw = draw  # the uniform draw that this fork narrows, if any


# A fork, the answer taken, that answer's index, and the probability of the path so far.
Step = tuple[Fork, Any, int, fmpq]


class Walk:
    """The path to the current branch, and a run's place on it.

    >>> walk = Walk(limit=10)
    >>> coin = walk.fork("coin", "HT", [fmpq(1), fmpq(2)])
    >>> walk.start(); walk.choose(coin), walk.probability, walk.advance()
    ('H', 1/3, True)
    >>> walk.start(); walk.choose(coin), walk.probability, walk.advance()
    ('T', 2/3, False)
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.rounding = Rounding()
        self.path: list[Step] = []
        self.ahead: Iterator[Step] = iter(())
        self.first: Callable[[int], int] = lambda count: 0  # which answer a new fork gives
        self.slivers = 0.0  # the greatest chance that any one fork left out
        self.refusal: CannotFollow | None = None
        self.if_it_strays = NOT_REPEATABLE  # the cause to name when a run leaves the path
        self._even: dict[int, Fork] = {}

    def fork(self, name: str, answers: Iterable[Any], weights: list[fmpq]) -> Fork:
        """Make a fork whose chances are in proportion to the weights, slivers left out."""
        total, sliver = sum(weights), self.rounding.sliver
        kept, slivers = [], 0.0
        for answer, weight in zip(answers, weights):
            if sliver and (chance := float(weight / total)) <= sliver:
                slivers += abs(chance)
            elif weight > 0:
                kept.append((answer, weight))
        self.slivers = max(self.slivers, slivers)
        total = sum(weight for _, weight in kept)
        return Fork(name, [a for a, _ in kept], [weight / total for _, weight in kept])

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
                self.refuse(self.if_it_strays)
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
            fork = Fork(f"a pick from range({count})", list(range(count)), chances)
            self._even[count] = fork
        answer: int = self.choose(fork)
        return answer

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

    def refuse(self, cause: str, kind: type[CannotFollow] = CannotFollow) -> NoReturn:
        """End the replay. The refusal is kept, in case the sampler catches everything."""
        self.refusal = self.refusal or kind(cause)
        raise Stop

    def refusing(self, cause: str) -> Callable[..., NoReturn]:
        """Make a function that ends the replay whenever it is called."""
        return lambda *args, **kwargs: self.refuse(cause)

    def describe(self) -> str:
        """Put the current path into words, with one interval for each uniform draw."""
        last = {fork.draw or i: (fork, answer) for i, (fork, answer, *_) in enumerate(self.path)}
        choices = [
            f"a uniform draw fell in {answer[0]}" if fork.draw else f"{fork.name} gave {answer}"
            for fork, answer in last.values()
        ]
        if not choices:
            return "before any random choice"
        return f"with probability {float(self.probability):.3g}, after {', then '.join(choices)}"
