"""Runs of a sampler with real generators, for when it cannot be replayed."""

import random
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NoReturn, TypeVar

import numpy as np

from ...errors import whole_number
from .bystanders import global_states_restored
from .calling import Convention
from .generators import Generators, Library
from .refusals import CannotFollow, NeverReturns, SamplerFailed, Stop
from .tracing import GLOBALS_IN_USE
from .watchdog import PATIENCE, call_sampler, watchdog

__tracebackhide__ = True

Outcome = TypeVar("Outcome", bound=Hashable)


def run_for_real(
    function: Callable[..., Any],
    make_argument: Callable[[], Any],
    read_result: Callable[[Any], Outcome],
    *,
    runs: int,
    seed: int = 0,
    patience: float = PATIENCE,
    library: Library | None = None,
) -> Counter[Outcome]:
    """Count the outcomes of so many runs, calling the function as `replay` does.

    The seed fixes the generator that is passed and the two global ones, but not one that the
    function makes or keeps for itself.

    >>> counts = run_for_real(lambda n, rng: rng.randrange(n), lambda: 2, int, runs=100)
    >>> sorted(counts), counts.total()
    ([0, 1], 100)
    """
    runs, seed = whole_number("runs", runs), whole_number("seed", seed, least=0)
    streams = np.random.SeedSequence(seed).generate_state(6).tolist()

    def refuse(cause: str, kind: type[CannotFollow] = CannotFollow) -> NoReturn:
        raise Stop(kind(cause))

    generators = {
        Library.STDLIB: random.Random(streams[0]),
        Library.GENERATOR: np.random.default_rng(streams[1]),
        Library.LEGACY: np.random.RandomState(streams[2]),
    }
    seeder = random.Random(streams[3])
    seeds = iter(lambda: seeder.getrandbits(32), None)
    call = Convention(function, library).bind(Generators(generators, refuse), seeds)
    counts: Counter[Outcome] = Counter()
    run = 0
    try:
        with (
            GLOBALS_IN_USE,
            global_states_restored(),
            watchdog(patience, lambda: run, lambda cause: refuse(cause, NeverReturns)),
        ):
            random.seed(streams[4])
            np.random.seed(streams[5])
            for run in range(1, runs + 1):
                argument = make_argument()
                try:
                    result = call_sampler(call, argument)
                except Exception as error:
                    raise SamplerFailed(
                        f"The sampler raised {type(error).__name__}: {error}. "
                        f"This happened on run {run} with seed {seed}."
                    ) from error
                counts[read_result(result)] += 1
    except Stop as stop:
        raise stop.args[0] from None
    return counts
