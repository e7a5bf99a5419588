"""A restaurant sampler in each idiom has Ewens' law. The benchmarks time the same samplers."""

import math
import random
from bisect import bisect, bisect_left
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import accumulate, product
from random import choices
from random import random as early_random

import numpy as np
import pytest
import scipy
from numpy.random import choice as early_choice

from exactpart.testing.results import as_partition
from tests.testing.running import replay, run_for_real

pytestmark = pytest.mark.usefixtures("frozen_heap")


def ewens(n, alpha):
    """alpha^k prod (n_j - 1)! / (alpha)_n, by canonical labels."""
    alpha, law = Fraction(str(alpha)), {}
    for labels in product(range(n), repeat=n):
        if all(label <= max(labels[:i], default=-1) + 1 for i, label in enumerate(labels)):
            weight = math.prod(alpha * math.factorial(m - 1) for m in Counter(labels).values())
            law[labels] = weight / math.prod(alpha + i for i in range(n))
    return law


def restaurant(pick, alpha):
    """Make a sampler from a way to pick an index by its weight."""

    def sampler(n, rng):
        labels, sizes = [], []
        for _ in range(n):
            j = pick([*sizes, alpha], rng)
            if j == len(sizes):
                sizes.append(0)
            sizes[j] += 1
            labels.append(j)
        return labels

    return sampler


def urn(earlier, alpha):
    """Make a sampler that opens a block, or copies the label of an earlier item."""

    def sampler(n, rng):
        labels = [0]
        for i in range(1, n):
            labels.append(i if rng.random() < alpha / (i + alpha) else labels[earlier(i, rng)])
        return labels

    return sampler


def normalised(w):
    return np.array(w) / sum(w)


def running_sum(w, u):
    total = 0
    for j, weight in enumerate(w):
        total += weight
        if u < total:
            return j


def subtracting(w, rng):
    u, j = rng.uniform(0, sum(w)), -1
    while u > 0:
        j += 1
        u -= w[j]
    return j


def coin_by_coin(heads):
    return lambda w, rng: next(j for j in range(len(w)) if heads(w[j] / sum(w[j:]), rng))


@cache
def discrete(w):
    return scipy.stats.rv_discrete(values=(range(len(w)), normalised(w)))


def shuffled(i, rng):
    items = list(range(i))
    rng.shuffle(items)
    return items[0]


def annotated(kind, sampler):
    def with_annotation(n, rng: kind):
        return sampler(n, rng)

    return with_annotation


PICKS = {
    "choice with p": lambda w, rng: rng.choice(len(w), p=normalised(w)),
    "choice from a list": lambda w, rng: rng.choice(list(range(len(w))), p=list(normalised(w))),
    "choice with size": lambda w, rng: rng.choice(len(w), 1, False, normalised(w))[0],
    "choices": lambda w, rng: rng.choices(range(len(w)), w)[0],
    "cum_weights": lambda w, rng: rng.choices(range(len(w)), cum_weights=list(accumulate(w)))[0],
    "multinomial, argmax": lambda w, rng: rng.multinomial(1, normalised(w)).argmax(),
    "multinomial, nonzero": lambda w, rng: np.nonzero(rng.multinomial(1, normalised(w), 1))[1][0],
    "multinomial, dot": lambda w, rng: rng.multinomial(1, normalised(w)).dot(np.arange(len(w))),
    "binomial": coin_by_coin(lambda p, rng: rng.binomial(1, p)),
    "np.log": coin_by_coin(lambda p, rng: np.log(rng.random()) < np.log(p)),
    "math.log": coin_by_coin(lambda p, rng: math.log(rng.random(), 2) < math.log(p, 2)),
    "running sum": lambda w, rng: running_sum(w, rng.random() * sum(w)),
    "running sum of p": lambda w, rng: running_sum(normalised(w), rng.rand()),
    "one minus u": lambda w, rng: running_sum(w, sum(w) * (1 - rng.random())),
    "random(size)": lambda w, rng: running_sum(w, (rng.random(2) * sum(w))[1]),
    "subtracting": subtracting,
    "count of u > cumsum": lambda w, rng: (rng.random() > normalised(w).cumsum()).sum(),
    "argmax of u < cumsum": lambda w, rng: np.argmax(rng.random() < normalised(w).cumsum()),
    "cumsum - u": lambda w, rng: np.argmax(normalised(w).cumsum() - rng.random() > 0),
    "searchsorted": lambda w, rng: np.searchsorted(normalised(w).cumsum(), rng.random()),
    "searchsorted method": lambda w, rng: np.cumsum(w).searchsorted(rng.random() * sum(w), "right"),
    "bisect": lambda w, rng: bisect(list(accumulate(w)), rng.random() * sum(w)),
    "bisect_left": lambda w, rng: bisect_left(np.cumsum(w), rng.uniform(high=sum(w))),
    "Gumbel-max": lambda w, rng: np.argmax(np.log(w) + rng.gumbel(size=len(w))),
    "Gumbel-max by hand": lambda w, rng: np.argmax(
        np.log(w) - np.log(-np.log(rng.random(len(w)) + 1e-20) + 1e-20)
    ),
    "Gumbel-max in a loop": lambda w, rng: max(
        range(len(w)), key=lambda j: math.log(w[j]) - math.log(-math.log(rng.random()))
    ),
    "global Gumbel-max": lambda w, _: np.random.gumbel(np.log(w)).argmax(),
    "race": lambda w, rng: np.argmin(rng.exponential(size=len(w)) / w),
    "race by scale": lambda w, rng: rng.exponential(1 / np.array(w)).argmin(),
    "race of reciprocals": lambda w, rng: np.argmax(w / rng.standard_exponential(len(w))),
    "race of powers": lambda w, rng: np.argmax([rng.random() ** (1 / x) for x in w]),
    "expovariate": lambda w, rng: min((rng.expovariate(x), j) for j, x in enumerate(w))[1],
    "scipy multinomial": lambda w, _: scipy.stats.multinomial.rvs(1, normalised(w)).argmax(),
    "scipy bernoulli": coin_by_coin(lambda p, _: scipy.stats.bernoulli.rvs(p)),
    "scipy rv_discrete": lambda w, _: discrete(tuple(w)).rvs(),
    "global random": lambda w, _: running_sum(w, random.random() * sum(w)),
    "global choices": lambda w, _: random.choices(range(len(w)), weights=w)[0],
    "global numpy choice": lambda w, _: np.random.choice(len(w), p=normalised(w)),
    "global numpy rand": lambda w, _: running_sum(w, np.random.rand() * sum(w)),
    "imported random": lambda w, _: running_sum(w, early_random() * sum(w)),
    "imported choices": lambda w, _: choices(range(len(w)), w)[0],
    "imported numpy choice": lambda w, _: early_choice(len(w), p=normalised(w)),
}
EARLIER = {
    "integers": lambda i, rng: rng.integers(i),
    "integers with endpoint": lambda i, rng: rng.integers(1, i, endpoint=True) - 1,
    "randrange": lambda i, rng: rng.randrange(i),
    "randint of one bound": lambda i, rng: rng.randint(i),
    "global randint": lambda i, _: random.randint(0, i - 1),
    "global numpy randint": lambda i, _: np.random.randint(0, i),
    "choice": lambda i, rng: rng.choice(range(i)),
    "sample": lambda i, rng: rng.sample(range(i), 1)[0],
    "int": lambda i, rng: int(rng.random() * i),
    "floor": lambda i, rng: math.floor(rng.uniform(0, i)),
    "np.floor": lambda i, rng: int(np.floor(i * rng.random())),
    "ceil": lambda i, rng: math.ceil(i - rng.random() * i) - 1,
    "astype": lambda i, rng: (rng.random(1) * i).astype(int)[0],
    "shuffle": shuffled,
    "permutation": lambda i, rng: rng.permutation(i)[-1],
}


def samplers(alpha):
    return {
        **{name: restaurant(pick, alpha) for name, pick in PICKS.items()},
        **{name: urn(earlier, alpha) for name, earlier in EARLIER.items()},
        "Random.randint": annotated(random.Random, urn(lambda i, r: r.randint(0, i - 1), alpha)),
        "RandomState.randint": annotated(
            "np.random.RandomState", urn(lambda i, r: r.randint(0, i), alpha)
        ),
    }


def law_of(sampler, n):
    return replay(sampler, lambda: n, lambda result: as_partition(result, n).labels)


def agrees(found, expected):
    return set(found.law) == set(expected) and all(
        abs(found.law[labels] - p) <= (found.tolerance or 0) * p + found.negligible
        for labels, p in expected.items()
    )


@pytest.mark.parametrize("idiom", samplers(1))
def test_each_idiom_has_ewens_law_and_shows_one_part_in_a_million(idiom):
    found = law_of(samplers(0.7)[idiom], 4)
    assert found.tolerance in (None, 1e-9)
    assert sum(found.law.values()) == 1
    assert agrees(found, ewens(4, 0.7))
    assert not agrees(found, ewens(4, 0.7000007))


@pytest.mark.parametrize("idiom", samplers(1))
def test_each_idiom_has_ewens_law_when_run_for_real(idiom):
    counts = run_for_real(
        samplers(0.7)[idiom], lambda: 3, lambda result: as_partition(result, 3).labels, runs=600
    )
    for labels, p in ewens(3, 0.7).items():
        assert counts[labels] / 600 == pytest.approx(p, abs=0.08)


@pytest.mark.parametrize("alpha", [Fraction(1, 3), Fraction(1, 10**30), 2, 1.5])
@pytest.mark.parametrize(
    "idiom", ["choices", "cum_weights", "running sum", "subtracting", "bisect"]
)
def test_exact_weights_give_an_exact_law(idiom, alpha):
    found = law_of(samplers(alpha)[idiom], 5)
    assert (found.law, found.tolerance, found.branches) == (ewens(5, alpha), None, 52)


@pytest.mark.parametrize("idiom", ["choice from a list", "binomial", "integers"])
def test_numpy_keeps_fractions_exact(idiom):
    found = law_of(samplers(Fraction(2, 7))[idiom], 4)
    assert (found.law, found.tolerance) == (ewens(4, Fraction(2, 7)), None)


@pytest.mark.parametrize(
    "pick",
    [
        lambda p, rng: rng.choice(len(p), p=p),
        lambda p, rng: running_sum(p, rng.random()),
        lambda p, rng: p.cumsum().searchsorted(rng.random()),
    ],
)
def test_float32_has_its_own_tolerance(pick):
    found = law_of(restaurant(lambda w, rng: pick(normalised(w).astype("f4"), rng), 0.7), 5)
    assert found.tolerance == 1e-5
    assert agrees(found, ewens(5, 0.7))


def test_uniform_draws_serve_as_labels():
    def polya(n, rng):
        atoms = []
        for i in range(n):
            j = int(rng.random() * (i + 2))
            atoms.append(atoms[j] if j < i else rng.random())
        return atoms

    assert law_of(polya, 4).law == ewens(4, 2)


def outcomes(function):
    return replay(function, lambda: 3, tuple).law


@pytest.mark.parametrize(
    "search",
    [np.searchsorted, lambda sums, u: sums.searchsorted(u), lambda sums, u: np.digitize(u, sums)],
)
def test_an_array_of_draws_may_be_searched_for(search):
    p = [Fraction(3, 10), Fraction(5, 10), Fraction(2, 10)]
    found = outcomes(lambda n, rng: search(np.array([0.3, 0.8, 1]), rng.random(5)))
    assert found == {z: math.prod(p[j] for j in z) for z in product(range(3), repeat=5)}


def test_sorting_draws_gives_each_order_equally():
    found = outcomes(lambda n, rng: np.argsort(-rng.random(4)))
    assert list(found.values()) == [Fraction(1, 24)] * 24


def test_draws_with_different_ranges_are_compared_by_area():
    found = outcomes(lambda n, rng: [2 * rng.random() < 3.5 - 3 * rng.random()])
    assert found[True,] == 1 - Fraction(3, 2) ** 2 / 2 / 6  # all of a 2 by 3 box but one corner


def test_a_draw_may_be_rounded_by_numpy_and_printed():
    found = outcomes(lambda n, rng: [np.round(2 * rng.random(1))[0], not f"{rng.random():.3f}"])
    assert found == {(0, False): 0.25, (1, False): 0.5, (2, False): 0.25}


def test_np_searchsorted_takes_one_branch_for_each_result():
    found = replay(lambda n, rng: np.searchsorted([0.5, 1], rng.random(n)), lambda: 6, tuple)
    assert found.branches == len(found.law) == 2**6
