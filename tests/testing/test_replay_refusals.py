"""What the replay refuses, how it reports a sampler's faults, and what it leaves behind."""

import copy
import math
import os
import random
import secrets
import signal
import sys
from fractions import Fraction
from functools import partial
from itertools import count
from random import random as early_random

import numpy as np
import pytest
from numpy.random import PCG64, Generator, default_rng

from exactpart.testing import (
    CannotFollow,
    NeverReturns,
    NotAPartition,
    SamplerFailed,
    TooManyBranches,
    exact_law,
)
from tests.testing.running import replay, run_for_real

MODULE_NUMPY, MODULE_STDLIB = np.random.default_rng(1), random.Random(1)
HIDDEN = {"private": random.Random(2), "stdlib": random.random, "numpy": np.random.rand}


def law(function, n=3, **options):
    return replay(function, lambda: n, lambda result: result, **options).law


def store_in_array(n, rng):
    array = np.zeros(1)
    array[0] = rng.random()
    return array[0] < 0.5


def swallows_everything(n, rng: Generator):
    try:
        return rng.normal() < 0
    except BaseException:
        return False


def rejection(n, rng):
    while (j := rng.integers(4)) >= n:
        pass
    return j


def seed_twice(n, seed):
    return default_rng(seed).integers(n) == default_rng(seed).integers(n)


@pytest.mark.parametrize(
    ("sampler", "cause"),
    [
        (lambda n, rng: rng.beta(1, 1) < 0.5, "beta.*continuous"),
        (lambda n, rng: [(e := rng.exponential(size=3))[0] < e[1], 3 * e[0] < e[2]][1], "Two cont"),
        (lambda n, rng: rng.random(30).argmax(), "at once"),
        (lambda n, rng: rng.gumbel(size=2).max() < 1, "Two continuous"),
        (lambda n, rng: rng.gumbel(scale=[1, 2]).argmax(), "Two continuous"),
        (lambda n, rng: (rng.exponential(size=2) + np.array([0, 1])).argmin(), "Two continuous"),
        (lambda n: np.random.gamma(1) < 1, "gamma"),
        (lambda n: random.gauss(0, 1) < 1, "gauss"),
        (swallows_everything, "normal"),
        (lambda n, rng: float(rng.random()) < 0.5, r"float\(u\)"),
        (lambda n, rng: math.sqrt(rng.random()) < -1, r"math\.sqrt.*logarithm"),
        (store_in_array, "float array"),
        (lambda n, rng: rng.random(2).max() < 0.5, "Two continuous"),
        (lambda n, rng: (u := rng.random()) < 1 - u, "Two continuous"),
        (lambda n, rng: [(u := rng.random(2))[0] < u[1], 1 - u[0] < u[1]][1], "Two continuous"),
        (lambda n, rng: rng.random() + rng.random() < 1, "added to a draw"),
        (lambda n, rng: (u := rng.random()) * u < 0.5, "multiplied"),
        (lambda n, rng: f"{rng.random():.1f}" == f"{rng.random():.1f}", "continuous draw"),
        (lambda n, rng: len({hash(rng.random()) % 1009 for _ in "ab"}), "continuous draw"),
        (lambda n, rng: len({rng.random() + 1e15, rng.random() + 1e15}), "takes its digits"),
        (lambda n, rng: rng.random() + 1e15 < 1e15 + 0.25, "takes its digits"),
        (lambda n, rng: rng.uniform(-1, 1) ** 2 < 0.5, "power"),
        (lambda n, rng: np.sin(rng.random()) < 0.5, "continuous uniform draw"),
        (lambda n, rng: (np.sin(rng.random()) < 0.5) + rng.integers(2), "no callable sin"),
        (lambda n, rng: isinstance(rng.random(), float), "its type"),
        (lambda n, rng: rng.random(), "returns a continuous draw"),
        (lambda n: np.random.default_rng().integers(n), "of its own"),
        (lambda n, rng: default_rng(0).integers(n), "of its own"),
        (lambda n: Generator(PCG64(0)).integers(n), "of its own"),
        (lambda n: np.random.RandomState(0).randint(n), "of its own"),
        (lambda n: random.Random(0).randrange(n), "of its own"),
        (lambda n, seed: random.Random(seed + 1).randrange(n), "of its own"),
        (seed_twice, "of its own"),
        (lambda n, rng: copy.deepcopy(rng).integers(n), "of its own|copying"),
        (lambda n, rng: Generator(rng.bit_generator).random() < 1e-9, "private generator"),
        (lambda n: MODULE_NUMPY.random() < 1e-9, "private generator, MODULE_NUMPY"),
        (lambda n: MODULE_STDLIB.randrange(n), "private generator, MODULE_STDLIB"),
        (lambda n: HIDDEN["private"].random() < 1e-9, "private generator"),
        (lambda n: HIDDEN["stdlib"]() < 1e-9, "global `random`"),
        (lambda n: HIDDEN["numpy"]() < 1e-9, "global `numpy.random`"),
        (lambda n: random.seed(0), "reseeding"),
        (lambda n: np.random.seed(0), "reseeding"),
        (lambda n, rng: rng.seed(0), "reseeding"),
        (lambda n: os.urandom(1)[0] < 1, "entropy"),
        (lambda n: secrets.randbelow(n), "entropy"),
        (lambda n, calls=count(): next(calls) > 20, "keeps state"),  # noqa: B008
        (lambda n, rng, calls=count(2): rng.integers(next(calls)), "keeps state"),  # noqa: B008
        (lambda n, rng, calls=count(2): rng.random() < 1 / next(calls), "keeps state"),  # noqa: B008
        (rejection, "loop without end"),
    ],
)
def test_what_cannot_be_followed_is_named(sampler, cause):
    with pytest.raises(CannotFollow, match=cause):
        law(sampler)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")
@pytest.mark.parametrize("run", [replay, partial(run_for_real, runs=1)])
def test_a_loop_that_draws_nothing_is_stopped(run, monkeypatch):
    def stuck(n):
        while n:
            pass

    monkeypatch.setattr("exactpart.testing.replay.program.PATIENCE", 0.05)
    with pytest.raises(NeverReturns, match="loop without end"):
        run(stuck, lambda: 1, int)


def test_the_limit_on_branches_is_sharp():
    assert len(law(lambda n, rng: tuple(rng.integers(2, size=n)), max_branches=8)) == 8
    with pytest.raises(TooManyBranches):
        law(lambda n, rng: tuple(rng.integers(2, size=n)), max_branches=7)


@pytest.mark.parametrize("draw", [lambda rng: rng.permutation(20), lambda rng: rng.integers(2**32)])
def test_a_huge_tree_is_refused_long_before_the_limit(draw):
    runs = count()
    with pytest.raises(TooManyBranches):
        replay(lambda n, rng: draw(rng), lambda: next(runs), str)
    assert next(runs) < 3000


@pytest.mark.parametrize(
    "sampler",
    [
        lambda n, rng: rng.choice(2, p=[0.5, 0.499999]),
        lambda n, rng: rng.choice(2, p=[1.5, -0.5]),
        lambda n, rng: rng.choice(3, p=[0.5, 0.5]),
        lambda n, rng: rng.choice(2, size=3, replace=False),
        lambda n, rng: rng.choices("ab", [0, 0]),
        lambda n, rng: rng.multinomial(1, [0.7, 0.7, 0]),
        lambda n, rng: rng.binomial(1, 1.1),
        lambda n, rng: rng.integers(0),
        lambda n, rng: rng.randrange(0),
        lambda n, rng: rng.sample([1], 2),
        lambda n: np.random.choice([]),
    ],
)
def test_arguments_that_a_real_generator_rejects_are_rejected_in_its_words(sampler):
    with pytest.raises(SamplerFailed) as real:
        run_for_real(sampler, lambda: 3, str, runs=1)
    with pytest.raises(SamplerFailed) as replayed:
        law(sampler)
    assert repr(replayed.value.__cause__) == repr(real.value.__cause__)


def walk_along(p):
    def sampler(n, rng):
        u, j, total = rng.random(), 0, p[0]
        while u > total:
            j += 1
            total += p[j]
        return j

    return sampler


def test_a_sliver_is_neither_a_crash_nor_an_outcome():
    assert set(law(walk_along([0.1] * 10))) == set(range(10))
    assert set(law(lambda n, rng: rng.choices("ab", [1, 0.1 + 0.2 - 0.3])[0])) == {"a"}


def test_a_crash_once_in_a_million_is_shown_with_its_choices():
    inner = walk_along([1 / 3, 2 / 3 - 1e-6])
    shown = r"IndexError.* 5e-07, after .*range\(2\) gave 1, then a uniform .* \(0.999999, 1\)"
    with pytest.raises(SamplerFailed, match=shown):
        law(lambda n, rng: rng.integers(2) and inner(n, rng))


def test_an_unreadable_result_is_shown_with_its_choices():
    def read(result):
        if result:
            raise NotAPartition("Unreadable.")

    with pytest.raises(NotAPartition, match=r"Unreadable.*probability 0.5, after .* gave 1"):
        replay(lambda n, rng: rng.integers(2), lambda: 1, read)


def everything_global():
    return (
        [dict(vars(owner)) for owner in (random, np.random, random.Random, os)],
        dict(vars(np.random.bit_generator)),
        early_random,
        default_rng,
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2:],
    )


@pytest.mark.parametrize("run", [replay, partial(run_for_real, runs=3)])
@pytest.mark.parametrize(
    ("ending", "error"),
    [(None, None), (ValueError, SamplerFailed), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_the_globals_are_restored_however_the_run_ends(run, ending, error):
    def sampler(n):
        result = (early_random() < 0.5) + random.randrange(2) + np.random.randint(2)
        if ending:
            raise ending
        return result

    before = everything_global()
    if error:
        with pytest.raises(error):
            run(sampler, lambda: 1, int)
    else:
        run(sampler, lambda: 1, int)
    assert everything_global() == before


def test_a_module_first_imported_by_the_sampler_is_followed_and_unharmed(tmp_path, monkeypatch):
    source = "from random import Random, randrange\nUNUSED = Random()\n"
    (tmp_path / "imported_late.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    def sampler(n):
        import imported_late

        return [imported_late.randrange(n) for _ in range(2)]

    assert list(exact_law(sampler, 2).values()) == [Fraction(1, 2)] * 2
    assert len({sampler(10**9)[0] for _ in range(5)}) > 1
    del sys.modules["imported_late"]
