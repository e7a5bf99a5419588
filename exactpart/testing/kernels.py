"""Whether a move leaves a law invariant: Σ_x π(x) P(x, y) = π(y) for every set partition y.

`KernelTrial` answers that for one class of generator and one container of labels. Here it is asked
for each of those that the kernel accepts, and the weakest pass is the answer. A failure is then
made useful: it is sought again with fewer items, and the law that the kernel does keep is named.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from ..errors import InputError, read_tolerance, whole_number
from .chains import KernelChain, KernelOptions
from .comparison import SINGLE_PER_ITEM, SINGLE_WITH_DATA, ToleranceCheck
from .conclusions import Mismatch, Passed, SamplerFailed, only_for_a_hint
from .containers import Container, WatchedList, containers_for, with_each_accepted
from .diagnosis import diagnose
from .kernel_trial import KernelTrial
from .libraries import weakest, with_each_library
from .replay.branches import MAX_BRANCHES
from .replay.calling import Function, takes_generator
from .replay.program import Program
from .targets import FractionReader, Likelihood, Prior, Target

__tracebackhide__ = True

_IRREDUCIBLE = {
    True: "The chain is irreducible.",
    False: "The chain is not irreducible: it cannot reach every partition from every other.",
    None: "The moves that were seen do not show the chain to be irreducible.",
}


def assert_invariant(
    kernel: Function,
    model: Prior,
    n: int | None = None,
    likelihood: Likelihood | None = None,
    *,
    log_likelihood: Likelihood | None = None,
    init: Function | None = None,
    labels_of: Function | None = None,
    container: Function | None = None,
    first_label: int = 0,
    relabel: bool = False,
    tolerance: float | None = None,
    exact: bool = False,
    runs: int = 20_000,
    burn_in: int = 0,
    seed: int = 0,
    max_branches: int = MAX_BRANCHES,
) -> Passed:
    """Assert that kernel(labels, rng) moves, and leaves the prior or the posterior invariant.

    n                by default 4, or the number of items that a Law or a marginal has
    likelihood       takes a SetPartition and gives the probability of the data, up to a constant
    log_likelihood   the same, as a logarithm
    init, labels_of  make the kernel's own state from labels, and read the labels from it
    container        list, tuple or np.array; by default a list and an array, if it takes both
    first_label      the labels count from this, in order of appearance
    relabel          say so if your loop renumbers the labels between steps; otherwise the kernel
                     is also given its own results
    tolerance        the relative error to allow in a probability
    exact            raise CannotFollow rather than turn to a statistical test
    burn_in          the fewest steps that a chain of that test discards; raise it for a slow one

    >>> assert_invariant(lambda labels, rng: labels[::-1], "crp(1)", n=3)
    The kernel leaves crp(1) invariant, for 3 items.
    The check is exact.
    The chain is not irreducible: it cannot reach every partition from every other.
    """
    target = Target.of(model, likelihood, log_likelihood)
    n = target.items(n, default=4)
    runs, tolerance = whole_number("runs", runs, least=100), read_tolerance(tolerance)
    burn_in = whole_number("burn_in", burn_in, least=0)
    first_label = whole_number("first_label", first_label, least=0)
    for name, function in ("init", init), ("labels_of", labels_of):
        if function is not None and not callable(function):
            raise InputError(f"{name}={function!r} must be a function.")
    if container is None:
        containers = containers_for(init or kernel, WatchedList, tuple, np.array)
    elif container is list or container is tuple:
        containers = [container]
    elif callable(container) and container in {np.array, np.asarray, np.ndarray}:
        containers = [np.array]
    else:
        raise InputError(f"container={container!r} must be list, tuple or np.array.")

    options = KernelOptions(init, labels_of, first_label, relabel, exact, runs, burn_in)
    functions = [kernel, init] if init and takes_generator(init) else [kernel]
    failed: dict[Exception, KernelTrial] = {}  # the trial that raised each failure

    def answer(n: int, options: KernelOptions = options) -> Passed:
        """Judge the kernel for n items."""
        law = target.law(n, numbers := FractionReader())
        headline = f"At n = {n} the kernel does not leave {target} invariant."
        single = SINGLE_WITH_DATA if target.likelihood else n * SINGLE_PER_ITEM
        check = partial(ToleranceCheck, n, headline, numbers.tolerance or 0, tolerance, single)

        def judge(program: Program, container: Container) -> Passed:
            chain = KernelChain(program, container, options, target, law, n, headline, relabel)
            trial = KernelTrial(chain, check)
            try:
                passed = trial.verdict()
            except Mismatch as failure:
                failed[failure] = trial
                raise
            if not all(isinstance(label, Integral) for label in trial.labels()):
                containers[:] = [container]  # an array of integers would truncate such labels
            return passed

        def judge_with_any(program: Program) -> Passed:
            return weakest(with_each_accepted(containers, partial(judge, program)))

        passed = weakest(*with_each_library(functions, judge_with_any, seed, max_branches))
        return replace(passed, notes=(_IRREDUCIBLE[passed.irreducible], *passed.notes))

    try:
        return answer(n)
    except (Mismatch, SamplerFailed) as error:
        failure = error
    if type(failure) is Mismatch:
        trial = failed[failure]
        containers = [trial.chain.container]
        remarks = diagnose(failure, kept, target, n) if (kept := trial.kept_law()) else []
        # The verdict is about n items. A kernel or a likelihood need not accept fewer.
        for fewer in range(2, n):
            with only_for_a_hint():
                try:
                    answer(fewer)
                except Mismatch as smaller:
                    if type(smaller) is Mismatch:
                        smaller.stationary = failure.stationary
                        remarks = remarks or [f"It fails at n = {n} too."]
                        failure, n = smaller, fewer
                        break
        failure.args = ("\n".join([str(failure), *remarks]),)
    if first_label == 0:  # a hint and no pass, since mishandling the label 0 is a common fault
        with only_for_a_hint():
            answer(n, replace(options, first_label=1))
            failure.add_note(
                f"At n = {n} it passes with labels from 1. If yours are so, pass first_label=1."
            )
    raise failure
