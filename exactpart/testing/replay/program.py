"""A user's sampler or kernel, which can be run with real generators or replayed.

A real run is given a seeded generator, and the global generators are seeded too. A replay is given
a stand-in, whose draws are the choices of a `ChoiceTree`, and the global generators are switched to
stand-ins. Either way they are left as they were found, and a run that never ends is stopped.
"""

import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, takewhile
from numbers import Real
from random import Random
from types import CodeType
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator, RandomState, default_rng

from ...errors import described
from ..conclusions import (
    FAILED_RUNS,
    CannotFollow,
    SamplerFailed,
    WrongGenerator,
    is_from_numba,
)
from .branches import Explorer
from .calling import LIBRARIES, Convention, Function, call_user
from .patching import Patcher, global_generators_restored, is_users
from .stand_ins import OwnRandom, methods_of, stand_in
from .timing import PATIENCE, watchdog
from .tree import ChoiceTree, Stop
from .uniform import UniformDraws

__tracebackhide__ = True

T = TypeVar("T")
Callers = list[tuple[CodeType, dict[str, object]]]  # the code and the globals of some frames

CONFIRMING_RUNS = 3000  # the real runs that a replayed law is held against
MISREAD = "With a real generator it does not do what its replay does"
_MAKERS: dict[type, Function] = {
    Random: OwnRandom,
    Generator: default_rng,
    RandomState: RandomState,
}
_REAL = int, float, Real  # the first two are far quicker to test for


def _has_only_integers(items: Any = None, *rest: object) -> bool:
    return type(items) in (list, tuple, range) and {int}.issuperset(map(type, items))


# The methods that `random` and NumPy both have, with the arguments on which they agree.
_AGREE: dict[str, Function] = {
    "choice": _has_only_integers,
    "shuffle": _has_only_integers,
    "uniform": lambda a=0, b=0, *rest: isinstance(a, _REAL) and isinstance(b, _REAL) and not rest,
    "randint": lambda *args: False,
    "triangular": lambda *args: False,
}


def _watch_for_numpy_calls(rng: object, errors: list[Exception]) -> None:
    """Collect the errors of calls that only NumPy takes, since the code may catch them."""

    def watching(name: str) -> Function:
        method = getattr(rng, name, lambda *args, **kwargs: getattr(Random, name))

        def watched(*args: object, **kwargs: object) -> object:
            try:
                return method(*args, **kwargs) if kwargs else method(*args)  # which is quicker
            except (AttributeError, TypeError) as error:
                errors.append(error)
                raise

        return watched

    names = {*methods_of(Generator), *methods_of(RandomState)}
    vars(rng).update({name: watching(name) for name in names})


def _users_frames() -> Callers:
    """List the user's own functions that are running, the innermost first."""
    stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    frames = takewhile(lambda f: f.f_code is not call_user.__code__, stack)
    return [(f.f_code, f.f_globals) for f in frames if is_users(f.f_globals)]


def libraries_for(conventions: list[Convention]) -> list[type]:
    """List the classes of generator that these functions may be meant for."""
    return min((c.libraries for c in conventions if c.parameter), key=len, default=[Random])


@dataclass
class Program:
    """A function, and perhaps an `init` for it, with the class of generator that they are given.

    If `random.Random` is only a guess, and they make a call that NumPy would read otherwise,
    `callers` has the code and the globals that led there.

    >>> dice = Convention(lambda n, rng: rng.randrange(n) + rng.randrange(2))
    >>> program = Program([dice], Random, Patcher, seed=0, branches=10)
    >>> program.replay(lambda explorer: explorer.law(lambda call: call(2))).law
    {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
    """

    conventions: list[Convention]
    library: type
    patcher: Callable[[], Patcher]
    seed: int
    branches: int  # the most that one replay may have

    def __post_init__(self) -> None:
        self._is_guess = self.library is Random and len(libraries_for(self.conventions)) > 1
        self.callers: Callers | None = None
        self.rng: object = None  # the generator that is being passed

    def _bind(self, rng: object, seeds: Iterator[int]) -> Function:
        """Give call(argument, init=False), which passes this generator to the user's function."""

        def noting(agree: Function, method: Function) -> Function:
            def noted(*args: object, **kwargs: object) -> object:
                if self.callers is None and not agree(*args):
                    self.callers = _users_frames()
                return method(*args, **kwargs) if kwargs else method(*args)  # which is quicker

            return noted

        if self._is_guess:
            vars(rng).update({name: noting(_AGREE[name], getattr(rng, name)) for name in _AGREE})
        self.rng, functions = rng, [c.bind(rng, seeds) for c in self.conventions]
        return lambda argument, init=False: call_user(functions[init], argument)

    @contextmanager
    def real(self, *stream: int) -> Iterator[Function]:
        """Give the function of its argument alone, with real generators.

        The seed and the stream fix the generator that is passed and the two global ones, but not
        one that the function makes or keeps for itself.
        """
        seeds = np.random.SeedSequence(self.seed, spawn_key=stream).generate_state(4).tolist()
        rng = _MAKERS[self.library](seeds[0])
        misuses: list[Exception] = []
        if self._is_guess:
            _watch_for_numpy_calls(rng, misuses)
        bound = self._bind(rng, iter(partial(Random(seeds[1]).getrandbits, 32), None))
        runs = 0

        def call(argument: object, init: bool = False) -> object:
            nonlocal runs
            runs += 1
            try:
                return bound(argument, init)
            except SamplerFailed as crash:
                cause = crash.__cause__
                if isinstance(cause, AttributeError) and cause.obj is rng:  # it lacks the method
                    misuses.append(cause)
                raise
            finally:
                for error in misuses:
                    raise WrongGenerator(f"The sampler raised {described(error)}.") from error

        try:
            with global_generators_restored(), watchdog(PATIENCE, lambda: runs):
                random.seed(seeds[2])
                np.random.seed(seeds[3])
                yield call
        except FAILED_RUNS as error:
            error.args = (f"{error} This happened with a real generator, on run {runs:,}.",)
            raise

    def replay(self, work: Callable[[Explorer], T], keeps_small: bool = False) -> T:
        """Do some work with an explorer of the function's branches, or raise CannotFollow.

        With `keeps_small`, no event is left out as the work of rounding. A module that is first
        imported during a replay has not been patched, so a refusal then does not count.
        """
        while True:
            modules = len(sys.modules)
            try:
                with self._exploring(ChoiceTree(self.branches, keeps_small)) as explorer:
                    return work(explorer)
            except CannotFollow:
                if len(sys.modules) == modules:
                    raise
                self.patcher = cache(Patcher)

    @contextmanager
    def _exploring(self, tree: ChoiceTree) -> Iterator[Explorer]:
        """Put the stand-ins in place. A refusal that the tree has noted outranks any crash."""
        patcher = self.patcher()
        draws = UniformDraws(tree)
        generators = {library: stand_in(library, tree, draws) for library in LIBRARIES}
        # Multiplying by an odd number is one-to-one, so every run has another seed.
        seeds = (i * 2654435761 % 2**32 for i in count(1))
        explorer = Explorer(tree, draws, self._bind(stand_in(self.library, tree, draws), seeds))
        try:
            with (
                global_generators_restored(),
                patcher.patched(tree, generators),
                watchdog(PATIENCE, lambda: explorer.runs),
            ):
                yield explorer
        except Stop:
            pass
        except FAILED_RUNS as error:
            if not tree.refusal:
                if self._is_spurious(explorer, error):
                    raise CannotFollow(f"{MISREAD}. In the replay: {error}") from None
                raise
        if tree.refusal:
            raise tree.refusal from None

    def _is_spurious(self, explorer: Explorer, error: Exception) -> bool:
        """Say whether real runs fail to show a crash that the replay says is common."""
        if explorer.crash is None:
            return False
        experiment, chance = explorer.crash
        if chance * CONFIRMING_RUNS < 10:  # numba cannot compile a call of a switch
            return is_from_numba(error)
        try:
            with self.real(0) as call:
                for _ in range(round(10 / chance)):
                    experiment(call)
        except FAILED_RUNS:
            return False
        return True
