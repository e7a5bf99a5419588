"""The ways to call a sampler, the finer points of each draw, and the ways to read a result."""

import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from exactpart.combinatorics.set_partition import SetPartition
from exactpart.errors import InputError
from exactpart.testing.results import as_partition
from tests.testing.running import replay, run_for_real

THIRDS = dict.fromkeys(range(3), Fraction(1, 3))


def seeds_the_globals(n, seed=None):
    random.seed(seed)
    np.random.seed(seed)
    return np.random.randint(0, n)


def checks_the_type(n, rng):
    assert isinstance(rng, np.random.Generator)
    assert np.random.default_rng(rng) is rng
    return rng.choice(n)


def takes_random_state(n, random_state=None):
    if not isinstance(random_state, np.random.RandomState):
        random_state = np.random.RandomState(random_state)
    return random_state.randint(0, n)


class Sampler:
    def __call__(self, n, draw=random.randrange):
        return draw(n)

    def method(self, n, rng):
        return rng.integers(n)


CONVENTIONS = [
    lambda n, alpha=1.0: random.randrange(n) * int(alpha),
    lambda n, rng=None: rng.integers(n),
    lambda n, alpha=1.0, rng=None: rng.integers(n),
    lambda n, *, rng: rng.randrange(n),
    lambda n, g: g.integers(n),
    lambda rng, n: rng.integers(n),
    lambda n, alpha=1, rng=None, /: rng.integers(n),
    lambda *args: args[1].integers(args[0]),
    partial(lambda n, alpha, rng: rng.integers(n), alpha=2),
    partial(lambda alpha, n, rng: rng.integers(n), 2),
    lambda n, seed=0: np.random.default_rng(seed).integers(n),
    lambda n, seed=None: random.Random(seed).randint(0, n - 1),
    lambda n, random_state: random_state.choice(n),
    lambda n, rng=random: rng.randint(0, n - 1),
    lambda n, rng=np.random: rng.randint(0, n),
    lambda n, rng: rng.randint(0, n - 1) + rng.randrange(1),
    lambda n, rng: rng.randint(0, n) + rng.binomial(1, 0),
    lambda n, rng: rng.choice(1, p=[1]) + rng.randint(0, n),
    lambda n, rng=None: (rng or random.Random()).randint(0, n - 1),
    lambda n, rng=None: (rng or np.random.RandomState()).randint(0, n),
    seeds_the_globals,
    checks_the_type,
    takes_random_state,
    Sampler(),
    Sampler().method,
]


@pytest.mark.parametrize("sampler", CONVENTIONS)
def test_each_convention_is_followed_and_seeded(sampler):
    assert replay(sampler, lambda: 3, int).law == THIRDS
    real = partial(run_for_real, sampler, lambda: 3, int, runs=200)
    assert set(real()) == set(THIRDS)
    assert real(seed=1) == real(seed=1) != real(seed=2)


@pytest.mark.parametrize("sampler", [lambda n, alpha: 0, lambda n, alpha, rng: 0])
def test_a_parameter_without_a_value_is_named(sampler):
    with pytest.raises(InputError, match=r"partial\(sampler, alpha=...\)"):
        replay(sampler, lambda: 3, int)


def test_each_run_gets_a_fresh_argument():
    def kernel(labels, rng):
        labels[rng.integers(2)] += 1
        return labels

    assert set(replay(kernel, lambda: [0, 0], tuple).law) == {(0, 1), (1, 0)}


def shuffled_rows(rng):
    rows = np.arange(6).reshape(3, 2)
    rng.shuffle(rows)
    return rows


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.choice(3, size=2, replace=False, p=[0.7, 0.2, 0.1]),
        lambda rng: np.random.choice([5, 6, 7], size=2, replace=False, p=[0.7, 0.2, 0.1]),
        lambda rng: rng.choice(4, size=3, replace=False),
        lambda rng: rng.choice([[1, 2], [3, 4]], size=(1, 2), p=[0.2, 0.8]),
        lambda rng: rng.multinomial(2, [0.2, 0.3, 0.1]),  # the last takes what is left
        lambda rng: rng.binomial([1, 2], [0.2, 0.7]),
        lambda rng: rng.integers([1, 2], [3, 5]),
        lambda rng: rng.choices("abc", [2, -1, 2]),  # `random` does not reject this
        lambda rng: rng.choices("ab", k=2),
        lambda rng: rng.choices("abc", np.array([False, True, True])),
        lambda rng: rng.choices("abc", np.array([200, 100, 50], np.uint8)),
        lambda rng: rng.sample("ab", 2, counts=[1, 3]),
        lambda rng: rng.randrange(1, 8, 3),
        lambda rng: int(rng.uniform(-2.5, 1.5)),
        lambda rng: round(3 * rng.random()),
        lambda rng: (u := 3 * rng.random()) // 2 + (u % 1 < 0.2) / 2,
        lambda rng: abs(rng.uniform(-1, 3)) < 0.5,
        lambda rng: -np.log(1 - rng.random()) / 2 > 0.3,
        lambda rng: np.log(rng.random()) < np.array([-np.inf, -1, 0, np.nan]),
        lambda rng: rng.uniform([0, 1], 2) < 1.5,
        lambda rng: [rng.random() ** 2 < 0.5, 1 / rng.uniform(-1, 2) < 3, np.exp(rng.random()) > 2],
        lambda rng: [rng.exponential(2) < 1, rng.gumbel(1, 2) < 2],
        lambda rng: rng.expovariate(2) < 1,
        lambda rng: rng.gumbel([0, 1, -1, 0.5], 2).argmax(),
        lambda rng: np.argmin(1 - np.array([1, 2, 4]) / rng.standard_exponential(3)),
        lambda rng: np.argmin(rng.exponential([1, 2, 4]) ** 2),
        lambda rng: np.argsort(rng.gumbel([0, 0.5, -0.5])),
        lambda rng: rng.exponential([1, 2, 4, 3]).argmax(),
        lambda rng: (e := rng.exponential([1, 2, 4])) != e.min(),
        lambda rng: [(u := rng.random(4))[0] < u[1], u[2] < u[3], u[1] < u[3], u[2] < u[0]],
        lambda rng: np.random.rand(2, 1) < np.array([0.2, 0.6]),
        shuffled_rows,
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_the_replayed_law_is_that_of_a_real_generator(draw):
    def sampler(n, rng):
        return repr(np.asarray(draw(rng)).tolist())

    law = replay(sampler, lambda: 1, str).law
    counts = run_for_real(sampler, lambda: 1, str, runs=3000)
    assert set(counts) == set(law)
    for outcome, p in law.items():
        assert abs(counts[outcome] - 3000 * p) <= 5 * (3000 * p * (1 - p)) ** 0.5


@pytest.mark.parametrize(
    "result",
    [
        [1, 2, 1],
        (7.0, -3.5, 7.0),
        ["x", "y", "x"],
        "aba",
        np.array([4, 0, 4]),
        np.array([[4.0], [0.0], [4.0]]),
        iter([0, 1, 0]),
        [np.array([4]), np.array([0]), np.array([4])],
        [np.array([0.5, 1]), np.array([0.5, 2]), np.array([0.5, 1])],
        [(0.1, 2), (0.2, 2), (0.1, 2)],
        {2: "y", 1: "x", 3: "x"},
        [[0, 2], [1]],
        [[2], [], [3, 1]],
        [np.array([0, 2]), range(1, 2)],
        {frozenset({1, 3}), frozenset({2})},
        {"x": {0, 2}, "y": (1,)},
        SetPartition([[1, 3], [2]]),
    ],
)
def test_labels_and_blocks_of_any_kind_are_read(result):
    assert as_partition(result, 3) == SetPartition([[1, 3], [2]])


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ([2, 1], 'returns="sizes"'),
        ([0, 1, 0, 0], "4 entries"),
        (None, "not a sequence"),
        (np.int64(2), "not a sequence"),
        ({0, 1, 2}, "no order"),
        ({0: 2, 1: 1}, "keys are not the items"),
        ([[0, 1], [1, 2]], "once"),
        ([[0, 1], [3]], "once"),
        (([0, 1, 0], [2, 1]), "only the labels"),
        ([0, float("nan"), 0], "NaN"),
    ],
)
def test_any_other_result_is_refused(result, cause):
    with pytest.raises(InputError, match=cause):
        as_partition(result, 3)
