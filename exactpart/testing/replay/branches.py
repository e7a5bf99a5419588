"""The law of a function's result: the sum, over the branches that give it, of their probabilities.

The walk is right only if a run is a function of the answers that it is given, and treats an
undecided draw as it would a float. So branches are run a second time with plain floats, and must
give the same result.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count, cycle, islice
from math import prod
from types import MappingProxyType
from typing import Any, Generic, NoReturn, TypeVar

from flint import fmpq

from ...arithmetic.values import coprime_fraction
from ...errors import InputError, whole_number
from .bystanders import Bystanders, generators_in_memory, global_states_restored
from .calling import Convention
from .draws import Draws
from .generators import Library, stand_ins
from .refusals import CannotFollow, NeverReturns, SamplerFailed, Stop, TooManyBranches
from .stdlib_draws import OwnRandom
from .tracing import GLOBALS_IN_USE, Tracer
from .tree import NOT_REPEATABLE, Step, Walk
from .watchdog import PATIENCE, call_sampler, watchdog

__tracebackhide__ = True

Outcome = TypeVar("Outcome", bound=Hashable)

MAX_BRANCHES = 150_000
_ALL_REPEATED = 256  # so many branches are all run again, and one in _STRIDE of the rest
_STRIDE = 17
_LEAST_REPEATS = 512  # a generator out of sight shows only by chance, so a few will not do
_ESTIMATE_AFTER = 2000
_PROBES = 32


@dataclass(frozen=True)
class Replayed(Generic[Outcome]):
    """A law, whose probabilities are positive and sum to exactly 1.

    `tolerance` is None if the law is exact. Otherwise the sampler rounds, and a probability p is
    right to within tolerance * p + negligible: a running sum of floats has an absolute error, and
    events rarer than that are left out.
    """

    law: Mapping[Outcome, Fraction]
    branches: int
    tolerance: float | None
    negligible: float
    complete: bool = True  # whether no event at all was left out

    def agrees(self, found: Fraction, expected: Fraction | float) -> bool:
        """Say whether two probabilities are equal, as far as the sampler's rounding can show."""
        if self.tolerance is None:
            return found == expected
        return abs(float(found - expected)) <= self.tolerance * float(expected) + self.negligible


def replay(
    function: Callable[..., Any],
    make_argument: Callable[[], Any],
    read_result: Callable[[Any], Outcome],
    *,
    max_branches: int = MAX_BRANCHES,
    patience: float = PATIENCE,
) -> Replayed[Outcome]:
    """Give the law of read_result(function(make_argument(), rng)), or raise CannotFollow.

    A function that takes no generator is called without one. `patience` is the CPU time, in
    seconds, after which one run is taken to be endless.

    >>> dice = replay(lambda n, rng: rng.randrange(n) + (rng.random() < 0.25), lambda: 2, int)
    >>> dict(dice.law), dice.branches, dice.tolerance
    ({1: Fraction(1, 2), 0: Fraction(3, 8), 2: Fraction(1, 8)}, 4, None)
    """
    return replay_each(
        function, [make_argument], read_result, max_branches=max_branches, patience=patience
    )[0]


def replay_each(
    function: Callable[..., Any],
    make_arguments: Sequence[Callable[[], Any]],
    read_result: Callable[[Any], Outcome],
    *,
    max_branches: int = MAX_BRANCHES,
    patience: float = PATIENCE,
    library: Library | None = None,
    thorough: bool = False,
    repeats: int = _LEAST_REPEATS,
    census: list[Any] | None = None,
) -> list[Replayed[Outcome]]:
    """Replay the function on each argument, and then run at least `repeats` branches again.

    If `thorough`, every branch is among them. `census` is filled with the generators in memory,
    and may be given to the next replay, since a sampler can make none while it is replayed.
    """
    census = [] if census is None else census
    limit = whole_number("max_branches", max_branches)
    stride = 1 if thorough else _STRIDE
    with GLOBALS_IN_USE, global_states_restored():
        for _ in range(2):  # the first attempt may have imported a module that holds a generator
            census[:] = census or generators_in_memory()
            convention, walk = Convention(function, library), Walk(limit)
            draws = Draws(walk)
            generators = stand_ins(walk, draws)
            # Multiplying by an odd number is one-to-one, so every run has another seed.
            call = convention.bind(generators, (i * 2654435761 % 2**32 for i in count(1)))
            runner = _Runner(walk, draws, call, read_result)
            tracer, bystanders = Tracer(generators), Bystanders([*census, *generators.of.values()])
            try:
                with tracer.tracing(convention.functions), runner.watched(patience):
                    replayed = [runner.explore(make, stride, repeats) for make in make_arguments]
            except (Stop, SamplerFailed, InputError):
                cause = bystanders.disturbance(convention.functions)
                if cause and not isinstance(walk.refusal, NeverReturns):
                    raise CannotFollow(cause) from None
                if walk.refusal:
                    raise walk.refusal from None
                raise
            finally:
                if tracer.missed_a_generator:
                    census.clear()
            if cause := bystanders.disturbance(convention.functions):
                raise CannotFollow(cause)
            if not tracer.missed_a_generator:
                return replayed
    raise CannotFollow("The sampler imports a new generator, which the replay does not control.")


@dataclass(frozen=True)
class _Failure:
    """The result of a run that raised, in the sampler or while its result was read."""

    error: Exception
    in_sampler: bool

    def __str__(self) -> str:
        return f"{type(self.error).__name__}: {self.error}"


# What it takes to run a branch again: its discrete choices and a float for each uniform draw.
_Script = tuple[list[Step], list[float]]


class _Runner:
    """Runs the sampler down the branches of one walk."""

    def __init__(
        self,
        walk: Walk,
        draws: Draws,
        call: Callable[[Any], Any],
        read_result: Callable[[Any], Any],
    ) -> None:
        self._walk, self._draws = walk, draws
        self._call, self._read_result = call, read_result
        self._runs = 0
        self._to_repeat: list[tuple[_Script, Any]] = []
        self._prober = OwnRandom(0)

    def watched(self, patience: float) -> Any:
        return watchdog(
            patience, lambda: self._runs, lambda cause: self._walk.refuse(cause, NeverReturns)
        )

    def explore(self, make_argument: Callable[[], Any], stride: int, repeats: int) -> Replayed[Any]:
        """Walk every branch. Then run one in `stride` again, and make at least `repeats` runs."""
        walk = self._walk
        self._make_argument, self._least_repeats = make_argument, repeats
        self._to_repeat, walk.if_it_strays = [], NOT_REPEATABLE
        masses: dict[Any, fmpq] = {}
        branches = depth = 0
        while True:
            outcome = self._run()
            if type(outcome) is _Failure:
                self._report(outcome)
            mass = masses.get(outcome)
            masses[outcome] = walk.probability if mass is None else mass + walk.probability
            branches += 1
            if len(walk.path) > depth:
                depth = len(walk.path)
            if (branches <= _ALL_REPEATED or branches % stride == 0) and (script := self._script()):
                self._to_repeat.append((script, outcome))
            if not walk.advance():
                break
            if branches == walk.limit or (branches == _ESTIMATE_AFTER and self._is_far_too_large()):
                walk.refuse(
                    f"The sampler has too many branches for the limit of {walk.limit:,}. Take a "
                    "smaller n, unless it has a loop without end, such as rejection sampling.",
                    TooManyBranches,
                )
        self._repeat_branches()
        fraction = cache(coprime_fraction)  # many outcomes share one probability
        law = {outcome: fraction(int(mass.p), int(mass.q)) for outcome, mass in masses.items()}
        negligible = walk.rounding.sliver + walk.slivers * max(depth, 1)
        tolerance = walk.rounding.tolerance
        return Replayed(MappingProxyType(law), branches, tolerance, negligible, not walk.slivers)

    def _run(self, floats: list[float] | None = None) -> Any:
        """Run the sampler once along the walk's path."""
        walk = self._walk
        self._runs += 1
        self._draws.start(floats)
        walk.start()
        argument = self._make_argument()
        in_sampler = True
        try:
            result = call_sampler(self._call, argument)
            in_sampler = False
            outcome = self._read_result(result)
        except Exception as error:
            outcome = _Failure(error, in_sampler)
        if walk.refusal or next(walk.ahead, None):
            walk.refuse(walk.if_it_strays)
        return outcome

    def _script(self) -> _Script | None:
        floats = self._draws.witnesses()
        return None if floats is None else ([s for s in self._walk.path if not s[0].draw], floats)

    def _run_with_floats(self, script: _Script) -> Any:
        walk, (steps, floats) = self._walk, script
        path, walk.path = walk.path, list(steps)
        outcome = self._run(floats)
        if len(walk.path) != len(steps):
            walk.refuse(walk.if_it_strays)
        walk.path = path
        return outcome

    def _repeat_branches(self) -> None:
        walk = self._walk
        if any(floats for (_, floats), _ in self._to_repeat):
            walk.if_it_strays += " Or it returns a continuous draw, or looks at its type."
        repeats = max(len(self._to_repeat), self._least_repeats)
        for script, outcome in islice(cycle(self._to_repeat), repeats):
            if self._run_with_floats(script) != outcome:
                walk.refuse(walk.if_it_strays)

    def _report(self, failure: _Failure) -> NoReturn:
        """Blame the sampler for an exception, once it is clear that the replay did not cause it."""
        walk = self._walk
        choices, script = walk.describe(), self._script()
        self._repeat_branches()
        if script:
            if script[1]:
                walk.if_it_strays = (
                    f"This use of a continuous uniform draw cannot be followed ({failure})."
                )
            failure = self._run_with_floats(script)
            if type(failure) is not _Failure:
                walk.refuse(walk.if_it_strays)
        error = failure.error
        if failure.in_sampler:
            raise SamplerFailed(f"The sampler raised {failure}. This happens {choices}.") from error
        if isinstance(error, InputError):
            raise type(error)(f"{error} This happens {choices}.") from None
        raise error

    def _is_far_too_large(self) -> bool:
        """Estimate the number of branches, to refuse early what would pass the limit late.

        On a path chosen evenly at each fork, the product of the forks' sizes has that number as its
        mean (Knuth, 1975).
        """
        walk, total = self._walk, 0
        path, first = walk.path, walk.first
        walk.first = self._prober.randrange
        for _ in range(_PROBES):
            walk.path = []
            self._run()
            total += prod(len(fork.answers) for fork, *_ in walk.path)
        walk.path, walk.first = path, first
        return total > 20 * walk.limit * _PROBES
