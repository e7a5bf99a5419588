"""The law of a function's result: the sum, over the branches that give it, of their probabilities.

That is right only if a run is a function of the answers that it is given, and treats an undecided
draw as it would a float. So branches are run a second time with plain floats, and must give the
same result.

The `ChoiceTree` holds the path to the current branch. `UniformDraws` gives the run's continuous
draws, each of which stays undecided until the function compares it with something.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any, NoReturn

from flint import fmpq

from ...arithmetic.values import coprime_fraction, rational
from ...errors import described
from ...formulas.presentation import Presentation
from ...laws.law import Law, law_of
from ...laws.masses import Listed
from ...laws.tables import Caption
from ..conclusions import FAILED_RUNS, TooManyBranches
from .calling import Function
from .stand_ins import OwnRandom
from .timing import affordable
from .tree import NOT_REPEATABLE, ChoiceTree, Step
from .uniform import UniformDraws

__tracebackhide__ = True

# Calls the user's function once, through the callable that it is given, and reads the result.
Experiment = Callable[[Function], Hashable]
# What it takes to run a branch again: its discrete choices, and a float for each uniform draw.
_Script = tuple[list[Step], list[float]]

MAX_BRANCHES = 150_000
_ALL_REPEATED, STRIDE = 256, 17  # so many branches are all run again, and one in 17 of the rest
_REPEAT_SECONDS = 0.25
_ESTIMATE_AFTER = 2000  # branches, after which their whole number is estimated
_PROBES = 32  # the random paths of that estimate


@dataclass(frozen=True)
class Replayed:
    """A law, whose probabilities are positive and sum to exactly 1.

    `tolerance` is None if the law is exact. Otherwise the sampler rounds, and a probability p is
    right to within tolerance * p or `negligible`: a running sum of floats has an absolute error,
    and events rarer than that are left out.
    """

    law: Mapping[Any, Fraction]
    branches: int
    tolerance: float | None
    negligible: float
    complete: bool  # whether no event at all was left out
    depth: int  # the most random choices in one run
    cancels: bool = False  # whether a small probability may have lost its digits in a subtraction

    def as_law(self, outcomes: Iterable[Hashable], caption: Caption) -> Law:
        """Give this as a `Law`, with its outcomes in this order."""
        distinct = {id(p): p for p in self.law.values()}  # equal probabilities are often one object
        values = {key: rational(p) for key, p in distinct.items()}
        masses = Listed({outcome: values[id(self.law[outcome])] for outcome in outcomes})
        return law_of(masses, Presentation(tolerance=self.tolerance), caption)


class Explorer:
    """Runs experiments down the branches of a tree."""

    def __init__(self, tree: ChoiceTree, draws: UniformDraws, call: Function) -> None:
        self._tree, self._draws, self._call = tree, draws, call
        self.runs, self._prober = 0, OwnRandom(0)
        self.crash: tuple[Experiment, float] | None = None  # with the branch's probability

    def law(self, experiment: Experiment, stride: int = STRIDE, repeats: int = 512) -> Replayed:
        """Run every branch, and one in `stride` again.

        A generator out of sight shows only by chance, so if there is time `repeats` are run again.
        """
        tree = self._tree
        self._experiment, self._repeats = experiment, repeats
        self._to_repeat: list[tuple[_Script, Hashable]] = []
        tree.if_path_differs = NOT_REPEATABLE
        masses: dict[Hashable, fmpq] = {}
        branches = depth = 0
        while True:
            outcome = self._run()
            if isinstance(outcome, Exception):
                self._report(outcome)
            mass = masses.get(outcome)
            masses[outcome] = tree.probability if mass is None else mass + tree.probability
            branches += 1
            if len(tree.path) > depth:
                depth = len(tree.path)
            if (branches <= _ALL_REPEATED or branches % stride == 0) and (script := self._script()):
                self._to_repeat.append((script, outcome))
            if not tree.advance():
                break
            if branches == tree.limit or (branches == _ESTIMATE_AFTER and self._is_far_too_large()):
                tree.refuse(
                    f"The sampler has too many branches for the limit of {tree.limit:,}. Take a "
                    "smaller n, unless it has a loop without end, such as rejection sampling.",
                    TooManyBranches,
                )
        self._repeat_branches()
        fraction = cache(coprime_fraction)  # many outcomes share one probability
        law = {outcome: fraction(int(mass.p), int(mass.q)) for outcome, mass in masses.items()}
        negligible = tree.rounding.negligible + tree.left_out * max(depth, 1)
        tolerance = tree.rounding.tolerance
        return Replayed(
            law, branches, tolerance, negligible, not tree.left_out, depth, tree.cancels
        )

    def _run(self, floats: list[float] | None = None) -> Hashable:
        """Run once along the tree's path, and give the outcome or the user's error."""
        tree = self._tree
        self.runs += 1
        self._draws.start(floats)
        tree.start()
        try:
            outcome = self._experiment(self._call)
        except FAILED_RUNS as error:
            outcome = error
        if tree.refusal or next(tree.ahead, None):
            tree.refuse(tree.if_path_differs)
        return outcome

    def _script(self) -> _Script | None:
        """Give what repeats the run just ended with plain floats, unless no floats surely do."""
        floats = self._draws.witnesses()
        return None if floats is None else ([s for s in self._tree.path if not s[0].draw], floats)

    def _run_with_floats(self, script: _Script) -> Hashable:
        """Run a branch again with plain floats, and leave the tree's path as it was."""
        tree, (steps, floats) = self._tree, script
        path, tree.path = tree.path, list(steps)
        outcome = self._run(floats)
        if len(tree.path) != len(steps):
            tree.refuse(tree.if_path_differs)
        tree.path = path
        return outcome

    def _repeat_branches(self) -> None:
        """Refuse unless each branch that was set aside gives its outcome again."""
        tree, known = self._tree, self._to_repeat
        if any(floats for (_, floats), _ in known):
            tree.if_path_differs += " Or it returns a continuous draw, or looks at its type."
        most = max(len(known), self._repeats) if known else 0
        for i in affordable(most, len(known), _REPEAT_SECONDS):
            script, outcome = known[i % len(known)]
            if self._run_with_floats(script) != outcome:
                tree.refuse(tree.if_path_differs)

    def _report(self, error: Exception) -> NoReturn:
        """Blame the sampler for an error, unless the undecided draws caused it."""
        tree = self._tree
        choices, script = tree.describe(), self._script()
        self.crash = self._experiment, float(tree.probability)
        self._repeat_branches()
        if script:
            if script[1]:
                tree.if_path_differs = (
                    "This use of a continuous uniform draw cannot be followed "
                    f"({described(error.__cause__ or error)})."
                )
            again = self._run_with_floats(script)
            if not isinstance(again, Exception):
                tree.refuse(tree.if_path_differs)
            error = again
        error.args = (f"{error} This happens {choices}.",)
        raise error

    def _is_far_too_large(self) -> bool:
        """Estimate the number of branches, to refuse early what would pass the limit late.

        On a path chosen evenly at each fork, the product of the forks' sizes has that number as its
        mean (Knuth, 1975).
        """
        tree, total = self._tree, 0
        path, first = tree.path, tree.first
        tree.first = self._prober.randrange
        for _ in range(_PROBES):
            tree.path = []
            self._run()
            total += prod(len(fork.answers) for fork, *_ in tree.path)
        tree.path, tree.first = path, first
        return total > 20 * tree.limit * _PROBES
