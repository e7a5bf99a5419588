"""The first block and the blocks of one size, after a sample, under Pitman-Yor's weights."""

import pickle
import random
from collections import Counter
from fractions import Fraction as F

import mpmath
import pytest
import sympy

import exactpart as ep

# A spelling, and its σ, θ and slope.
MODELS = [
    ("pitman_yor(sigma=1/3, theta=2)", F(1, 3), 2, 1),
    ("weights(3 n_j - 1, k - 1/2)", F(1, 3), F(-1, 6), 1),
    ("eppf(2^k prod((n_j - 1)!)/rf(2, n))", 0, 2, 1),
    ("dirichlet_multinomial(m=4, gamma=1/2)", F(-1, 2), 2, 1),
    ("dirichlet_multinomial(m=1, gamma=2)", -2, 2, 1),
    ("coupon(3)", -1, 3, 0),
]
WORDS = (400_000, 463_000, *[2] * 3_635, *[1] * 14_377)  # as many as Shakespeare wrote


def by_seating(given, m, sigma, theta, slope):
    """Seat one item at a time. A state is the first size, and then the others in order."""
    law = {tuple(given): F(1)}
    for _ in range(m):
        before, law = law, Counter()
        for sizes, p in before.items():
            weights = [slope * c - sigma for c in sizes] + [theta + sigma * len(sizes)]
            for j, weight in enumerate(weights):
                first, *others = (c + (i == j) for i, c in enumerate((*sizes, 0)))
                if weight:
                    law[first, *sorted(filter(None, others))] += p * weight / sum(weights)
    return law


def assert_image(law, states, f):
    expected = Counter()
    for sizes, p in states.items():
        expected[f(sizes)] += p
    mean = sum(x * p for x, p in expected.items())
    assert dict(law) == expected and list(law) == sorted(expected)
    assert law.mean() == mean
    assert law.variance() == sum((x - mean) ** 2 * p for x, p in expected.items())


@pytest.mark.parametrize(("model", "sigma", "theta", "slope"), MODELS)
def test_both_laws_are_those_of_seating_one_item_at_a_time(model, sigma, theta, slope):
    rng, model = random.Random(model), ep.parse(model)
    for _ in range(25):
        k = rng.randint(1, 5 if sigma >= 0 else int(theta / -sigma))
        given, m = [rng.randint(1 + (k == 1), 4) for _ in range(k)], rng.randint(0, 7)
        n, states = sum(given) + m, by_seating(given, m, sigma, theta, slope)
        assert_image(ep.first_block_law(model, n, given=given), states, lambda x: x[0])
        for r in range(1, 6):
            law = ep.multiplicity_law(model, n, r, given=given)
            assert_image(law, states, lambda x, r=r: x.count(r))


def test_symbols_give_the_same_laws():
    states = by_seating((2, 1), 3, F(1, 3), 2, 1)
    point = {"sigma": sympy.Rational(1, 3), "theta": 2}
    law = ep.multiplicity_law("pitman_yor()", 6, 2, given=(2, 1))
    for count, p in law.items():
        found = p.subs({x: point[x.name] for x in p.free_symbols})
        assert found == sum(q for sizes, q in states.items() if sizes.count(2) == count)


def test_a_long_law_has_the_digits_of_the_exact_one():
    given, model = (9, 3, 3, *[2] * 6, *[1] * 20), "pitman_yor(sigma=2/3, theta=5)"
    exact, rounded = (ep.multiplicity_law(model, 110, 2, given=given, digits=x) for x in (None, 12))
    rounded = pickle.loads(pickle.dumps(rounded))
    assert sum(exact.values()) == 1 and list(exact) == list(rounded)
    assert all(abs(F(str(rounded[x])) / p - 1) < 1e-11 for x, p in exact.items())


def test_the_means_are_had_at_any_size_and_a_long_law_is_refused():
    model, n, k = "pitman_yor(sigma=1/2, theta=100)", sum(WORDS), len(WORDS)
    first = ep.first_block_law(model, 2 * n, given=WORDS)
    assert first.mean() == WORDS[0] + n * (WORDS[0] - F(1, 2)) / (100 + n)
    # A singleton is joined with the weight 1 - σ, and θ + σK opens one: follow both means.
    singletons, blocks = 14_377, k
    for total in range(100 + n, 100 + 2 * n):
        opens = (100 + blocks / 2) / total
        singletons, blocks = singletons + opens - singletons / 2 / total, blocks + opens
    law = ep.multiplicity_law(model, 2 * n, 1, given=WORDS, digits=12)
    assert law.mean() == pytest.approx(mpmath.mpf(singletons), rel=1e-10)
    for long in first, law:
        with pytest.raises(ep.LimitError, match="past the limit"):
            dict(long)


def test_a_mixture_weighs_its_parts_by_the_sample():
    parts, given = [ep.crp(1), ep.coupon(3)], (30, 20)
    odds = [x.eppf(given) for x in parts]
    means = [ep.multiplicity_law(x, 500, 3, given=given).mean() for x in parts]
    law = ep.multiplicity_law(ep.mixture([("1/2", x) for x in parts]), 500, 3, given=given)
    assert law.mean() == (odds[0] * means[0] + odds[1] * means[1]) / sum(odds)


@pytest.mark.parametrize(
    "model",
    [
        "weights(3 n_j - 1, k + 6)",
        "ppf((n_j - 1/3)/(n + 2), (2 + k/3)/(n + 2))",
        "eppf(rf(7, k - 1) prod(3^(n_j - 1) rf(2/3, n_j - 1))/(3^(n - 1) rf(3, n - 1)))",
        "gibbs(v=prod(2 + i/3, i=1..k - 1)/rf(3, n - 1), sigma=1/3)",
        "size_biased_sticks(a=2/3, b=2 + j/3)",
    ],
)
def test_every_spelling_has_the_means_long_after_the_sample(model):
    def means(model):
        far = {"n": 50_000, "given": (30, 2, 1), "digits": 10}
        return ep.first_block_law(model, **far).mean(), ep.multiplicity_law(
            model, r=2, **far
        ).mean()

    assert list(map(str, means(model))) == list(map(str, means(MODELS[0][0])))
