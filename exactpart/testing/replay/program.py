"""A user's sampler or kernel, which can be run with real generators or replayed."""

import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import count, takewhile
from numbers import Real
from random import Random
from types import CodeType
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator, RandomState, default_rng

from ...errors import described
from ..conclusions import CannotFollow, NotAPartition, SamplerFailed, WrongGenerator
from .branches import Explorer
from .calling import LIBRARIES, Convention, call_user
from .patching import Patcher, global_generators_restored, is_users
from .stand_ins import OwnRandom, methods_of, stand_in
from .timing import PATIENCE, watchdog
from .tree import ChoiceTree, Stop
from .uniform import UniformDraws

__tracebackhide__ = True

T = TypeVar("T")

CONFIRMING_RUNS = 3000
MISREAD = "With a real generator it does not do what its replay does"
_MAKERS: dict[type, Any] = {Random: OwnRandom, Generator: default_rng, RandomState: RandomState}
_REAL = int, float, Real  # the first two are far quicker to test for


def _has_only_integers(items: Any = None, *rest: Any) -> bool:
    return type(items) in (list, tuple, range) and {int}.issuperset(map(type, items))


# The methods that `random` and NumPy both have, with the arguments on which they agree.
_AGREE: dict[str, Callable[..., bool]] = {
    "choice": _has_only_integers,
    "shuffle": _has_only_integers,
    "uniform": lambda a=0, b=0, *rest: isinstance(a, _REAL) and isinstance(b, _REAL) and not rest,
    "randint": lambda *args: False,
    "triangular": lambda *args: False,
}


def _watch_for_numpy_calls(rng: Any, errors: list[Exception]) -> None:
    """Collect the errors of calls that only NumPy takes, since the code may catch them."""

    def watching(name: str) -> Any:
        method = getattr(rng, name, lambda *args, **kwargs: getattr(Random, name))

        def watched(*args: Any, **kwargs: Any) -> Any:
            try:
                return method(*args, **kwargs) if kwargs else method(*args)
            except (AttributeError, TypeError) as error:
                errors.append(error)
                raise

        return watched

    names = {*methods_of(Generator), *methods_of(RandomState)}
    vars(rng).update({name: watching(name) for name in names})


def _users_frames() -> list[tuple[CodeType, dict[str, Any]]]:
    stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    frames = takewhile(lambda f: f.f_code is not call_user.__code__, stack)
    return [(f.f_code, f.f_globals) for f in frames if is_users(f.f_globals)]


def libraries_for(conventions: list[Convention]) -> list[type]:
    """List the classes of generator that these functions may be meant for."""
    return min((c.libraries for c in conventions if c.parameter), key=len, default=[Random])


class Program:
    """A function, and perhaps an `init` for it, with the class of generator that they are given.

    If `random.Random` is only a guess, and they make a call that NumPy would read otherwise,
    `callers` has the code and the globals that led there.

    >>> dice = Convention(lambda n, rng: rng.randrange(n) + rng.randrange(2))
    >>> program = Program([dice], Random, Patcher, seed=0, branches=10)
    >>> program.replay(lambda explorer: explorer.law(lambda call: call(2))).law
    {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
    """

    def __init__(
        self,
        conventions: list[Convention],
        library: type,
        patcher: Callable[[], Patcher],
        seed: int,
        branches: int,
    ) -> None:
        self._conventions, self._library, self.seed = conventions, library, seed
        self._patcher, self._limit = patcher, branches
        self._is_guess = library is Random and len(libraries_for(conventions)) > 1
        self.callers: list[tuple[CodeType, dict[str, Any]]] | None = None
        self.rng: Any = None  # the generator that is being passed

    def _bind(self, rng: Any, seeds: Iterator[int]) -> Callable[..., Any]:
        def noting(agree: Callable[..., bool], method: Any) -> Any:
            def noted(*args: Any, **kwargs: Any) -> Any:
                if self.callers is None and not agree(*args):
                    self.callers = _users_frames()
                return method(*args, **kwargs) if kwargs else method(*args)

            return noted

        if self._is_guess:
            vars(rng).update({name: noting(_AGREE[name], getattr(rng, name)) for name in _AGREE})
        self.rng, functions = rng, [c.bind(rng, seeds) for c in self._conventions]
        return lambda argument, init=False: call_user(functions[init], argument)

    @contextmanager
    def real(self, *stream: int) -> Iterator[Callable[[Any], Any]]:
        """Give the function of its argument alone, with real generators.

        The seed and the stream fix the generator that is passed and the two global ones, but not
        one that the function makes or keeps for itself.
        """
        seeds = np.random.SeedSequence(self.seed, spawn_key=stream).generate_state(4).tolist()
        rng = _MAKERS[self._library](seeds[0])
        misuses: list[Any] = []
        if self._is_guess:
            _watch_for_numpy_calls(rng, misuses)
        bound = self._bind(rng, iter(partial(Random(seeds[1]).getrandbits, 32), None))
        runs = 0

        def call(argument: Any, init: bool = False) -> Any:
            nonlocal runs
            runs += 1
            try:
                return bound(argument, init)
            except SamplerFailed as crash:
                if getattr(crash.__cause__, "obj", None) is rng:  # it lacks the method
                    misuses.append(crash.__cause__)
                raise
            finally:
                for error in misuses:
                    raise WrongGenerator(f"The sampler raised {described(error)}.") from error

        try:
            with global_generators_restored(), watchdog(PATIENCE, lambda: runs):
                random.seed(seeds[2])
                np.random.seed(seeds[3])
                yield call
        except (SamplerFailed, NotAPartition) as error:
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
                with self._exploring(ChoiceTree(self._limit, keeps_small)) as explorer:
                    return work(explorer)
            except CannotFollow:
                if len(sys.modules) == modules:
                    raise
                self._patcher = cache(Patcher)

    @contextmanager
    def _exploring(self, tree: ChoiceTree) -> Iterator[Explorer]:
        patcher = self._patcher()
        draws = UniformDraws(tree)
        generators = {library: stand_in(library, tree, draws) for library in LIBRARIES}
        # Multiplying by an odd number is one-to-one, so every run has another seed.
        seeds = (i * 2654435761 % 2**32 for i in count(1))
        explorer = Explorer(tree, draws, self._bind(stand_in(self._library, tree, draws), seeds))
        try:
            with (
                global_generators_restored(),
                patcher.patched(tree, generators),
                watchdog(PATIENCE, lambda: explorer.runs),
            ):
                yield explorer
        except Stop:
            pass
        except (SamplerFailed, NotAPartition) as error:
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
            return type(error.__cause__).__module__.startswith("numba.")
        try:
            with self.real(0) as call:
                for _ in range(round(10 / chance)):
                    experiment(call)
        except (SamplerFailed, NotAPartition):
            return False
        return True
