"""`exact_law` and `assert_samples_from` pass correct samplers and catch planted faults."""

import math
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import exactpart as ep
from exactpart import testing
from exactpart.testing import assert_samples_from, exact_law
from exactpart.testing.frequencies import FrequencyTest
from tests.testing.test_replay_idioms import PICKS, ewens, restaurant, samplers, urn

IDIOMS = list(samplers(1))


def blocks(*listed):
    return ep.SetPartition(listed)


def failure(sampler, model, **options):
    with pytest.raises(testing.Mismatch) as caught:
        assert_samples_from(sampler, model, **options)
    return caught.value


@pytest.mark.parametrize("idiom", IDIOMS)
def test_each_idiom_passes_and_one_part_in_a_million_is_caught(idiom):
    assert assert_samples_from(samplers(0.7)[idiom], ep.crp(0.7), n=3).exact
    assert failure(samplers(0.7 * (1 + 1e-6))[idiom], "crp(0.7)").n == 2


def test_exact_probabilities_give_a_law_of_fractions():
    law = exact_law(samplers(Fraction(2, 3))["running sum"], 4)
    assert isinstance(law, ep.Law)
    assert law.tolerance is None
    assert [(x.labels, p) for x, p in law.items()] == list(ewens(4, Fraction(2, 3)).items())


def test_floats_give_a_law_with_a_tolerance():
    law = exact_law(samplers(1 / 3)["choice with p"], 3)
    assert law.tolerance == 1e-9
    assert law.pmf([[1, 2, 3]]) == pytest.approx(9 / 14, rel=1e-12)


def test_blocks_weighted_by_size_plus_one_are_caught():
    def pick(w, rng):
        return rng.choices(range(len(w)), [size + 1 for size in w[:-1]] + w[-1:])[0]

    law = exact_law(restaurant(pick, 1), 3)
    assert (law[blocks([1, 2], [3])], law[blocks([1, 3], [2])]) == (Fraction(1, 6), Fraction(2, 15))
    error = failure(restaurant(pick, 1), "crp(1)")
    assert (error.n, error.expected, error.found) == (2, Fraction(1, 2), Fraction(2, 3))
    assert "P({{1, 2}}): expected 1/2 = 0.5, found 2/3" in str(error)


def test_a_denominator_one_item_short_is_caught():
    def sampler(n, rng):
        labels = [0]
        for i in range(1, n):
            labels.append(i if rng.random() < 1 / (i - 1 + 1) else rng.choice(labels))
        return labels

    assert "P({{1}, {2}}): expected 1/2 = 0.5, found 1" in str(failure(sampler, "crp(1)"))


def uniform_old_block(n, rng, draw=lambda rng: rng.random()):
    labels = [0]
    for i in range(1, n):
        k = max(labels) + 1
        labels.append(k if draw(rng) < Fraction(1, i + 1) else rng.randrange(k))
    return labels


def test_an_old_block_chosen_uniformly_is_caught_though_the_block_counts_are_right():
    law = exact_law(uniform_old_block, 4)
    assert dict(law.map(lambda x: x.k)) == dict(ep.block_count_law("crp(1)", 4))
    error = failure(uniform_old_block, "crp(1)")
    assert (error.n, error.case) == (4, blocks([1, 2, 4], [3]))
    assert (error.expected, error.found) == (Fraction(1, 12), Fraction(1, 16))


def test_the_statistical_test_sees_it_too():
    hidden = partial(uniform_old_block, draw=lambda rng: float(rng.random()))
    error = failure(hidden, "crp(1)", runs=20_000)
    assert error.n == 4
    assert "statistical" in str(error)


def sticks(n, rng, sigma=0.5, theta=1, first=1):
    breaks, labels = [], []
    for _ in range(n):
        j = 0
        while j < 30:
            if j == len(breaks):
                breaks.append(rng.betavariate(1 - sigma, theta + (j + first) * sigma))
            if rng.random() < breaks[j]:
                break
            j += 1
        labels.append(j if j < 30 else -1 - len(labels))
    return labels


def test_stick_breaking_gets_a_statistical_test_that_says_what_it_is():
    with pytest.raises(testing.CannotFollow, match="betavariate"):
        exact_law(sticks, 2)
    result = assert_samples_from(partial(sticks, sigma=0), "crp(1)", runs=5000)
    assert (result.exact, result.false_alarm, result.runs) == (False, 1e-6, 5000)
    assert 0.03 < result.could_miss < 0.08
    for words in "statistical", "1e-06", "could have missed", "betavariate":
        assert words in str(result)


def test_a_stick_index_off_by_one_is_caught_in_the_same_way_each_time():
    model, faulty = "pitman_yor(sigma=1/2, theta=1)", partial(sticks, first=0)
    assert assert_samples_from(sticks, model, n=3, runs=4000)
    first, second = (failure(faulty, model, n=3, runs=4000) for _ in range(2))
    assert first.n == 2
    assert str(first) == str(second)


def test_a_rejection_sampler_gets_a_statistical_test():
    def pick(w, rng):
        while rng.random() * max(w) >= w[j := rng.randrange(len(w))]:
            pass
        return j

    assert not assert_samples_from(restaurant(pick, 2), "crp(2)", n=4, runs=3000).exact
    assert failure(restaurant(pick, 4), "crp(2)", n=4, runs=3000).n == 2


def test_one_impossible_outcome_fails_the_statistical_test():
    test = FrequencyTest({blocks([1, 2]): Fraction(1)}, 10**6, 1e-6)
    assert not test.differences({blocks([1, 2]): 10**6})
    assert test.differences({blocks([1, 2]): 10**6 - 1, blocks([1], [2]): 1})


@pytest.mark.parametrize("p", [Fraction(1, 2), Fraction(1, 7), Fraction(1, 1000)])
def test_the_stated_rates_hold_for_the_exact_binomial_law(p):
    runs, together, apart = 300, blocks([1, 2]), blocks([1], [2])
    test = FrequencyTest({together: p, apart: 1 - p}, runs, 1e-6)
    alarms = [bool(test.differences({together: x, apart: runs - x})) for x in range(runs + 1)]

    def chance(q):
        return sum(
            math.comb(runs, x) * q**x * (1 - q) ** (runs - x) * alarms[x] for x in range(301)
        )

    assert 0 < chance(p) <= 1e-6
    assert chance(float(p) + test.could_miss()) >= 0.999


def test_randint_is_read_in_the_only_way_that_runs():
    inclusive = urn(lambda i, rng: rng.randint(0, i - 1), 2)
    exclusive = urn(lambda i, rng: rng.randint(0, i), 2)
    assert "as in random.Random" in str(assert_samples_from(inclusive, "crp(2)"))
    assert "as in numpy.random.RandomState" in str(assert_samples_from(exclusive, "crp(2)"))
    assert dict(exact_law(inclusive, 3)) == pytest.approx(dict(ep.partition_law("crp(2)", 3)))


def test_randint_is_refused_if_both_readings_run():
    with pytest.raises(testing.AmbiguousRandint, match="Annotate"):
        assert_samples_from(lambda n, rng: [rng.randint(0, 2) for _ in range(n)], "coupon(3)")


def test_randint_is_read_by_the_module_but_never_against_a_crash():
    def defined(source, **names):
        return eval(f"lambda n, rng: {source}", names)

    colours = "[rng.randint(0, 2) for _ in range(n)]"
    assert assert_samples_from(defined(colours, random=random), "coupon(3)").exact
    assert assert_samples_from(defined(colours, State=np.random.RandomState), "coupon(2)").exact
    with pytest.raises(testing.AmbiguousRandint):
        exact_law(defined(colours, np=np), 2)
    with pytest.raises(testing.AmbiguousRandint):
        exact_law(defined("['ab'[rng.randint(0, 2)] for _ in range(n)]", random=random), 2)


def test_a_crash_and_a_short_result_are_failures_at_the_smallest_n():
    with pytest.raises(AssertionError, match=r"At n = 3.*IndexError"):
        assert_samples_from(lambda n: [[0, 0][i] for i in range(n)], "coupon(1)")
    with pytest.raises(AssertionError, match=r"At n = 3.*2 entries"):
        assert_samples_from(lambda n: [0, 0][:n], "coupon(1)")


@pytest.mark.parametrize(
    "model", ["crp(sqrt(2))", "generalized_gamma(sigma=1/2, beta=1)", "weights(n_j^2, 1)"]
)
def test_irrational_and_unexchangeable_models_can_be_targets(model):
    model, pick = ep.parse(model), PICKS["choices"]
    table = {c: list(map(float, model.predictive(c))) for m in (1, 2) for c in ep.compositions(m)}
    sampler = restaurant(lambda w, rng: pick(table.get(tuple(w[:-1]), [1]), rng), 1)
    assert assert_samples_from(sampler, model, n=3).exact


def test_a_symbolic_model_is_refused():
    with pytest.raises(ep.InputError, match=r"symbolic.*subs\(alpha="):
        assert_samples_from(uniform_old_block, ep.crp())


def test_too_many_items_are_refused_at_once():
    with pytest.raises(ep.LimitError, match="n=30"):
        assert_samples_from(uniform_old_block, "crp(1)", n=30)


def run_python(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_the_kit_needs_neither_hypothesis_nor_pytest_nor_assert_statements():
    script = """if True:
        import sys
        import exactpart as ep
        try:
            ep.testing.assert_samples_from(lambda n: [0] * n, "crp(1)")
        except AssertionError as error:
            print(error.n, {"hypothesis", "pytest"} & set(sys.modules))
        sys.modules["hypothesis"] = None
        ep.strategies
    """
    result = run_python("-O", "-c", script)
    assert result.stdout == "2 set()\n"
    assert 'pip install ".[testing]"' in result.stderr


def test_pytest_shows_none_of_the_kits_frames():
    for sampler in (lambda n: [0] * n), (lambda n: 1 / 0):
        with pytest.raises(AssertionError) as caught:
            assert_samples_from(sampler, "crp(1)")
        assert "exactpart/testing" not in str(caught.getrepr(style="short"))


def test_a_sampler_that_is_wrong_with_either_randint_fails():
    error = failure(lambda n, rng: [rng.randint(0, 2) for _ in range(n)], "coupon(4)")
    assert (error.n, error.expected) == (2, Fraction(1, 4))


def test_a_guard_against_zero_weights_is_rounding_and_no_fault():
    def sampler(n, rng):
        return rng.choices("abc", [w + 1e-300 for w in (1, 1, 0)], k=n)

    assert assert_samples_from(sampler, "coupon(2)").tolerance == 1e-9


@pytest.mark.parametrize(
    "sampler",
    [
        lambda n, rng: [(0, rng.randrange(2)) for _ in range(n)],
        lambda n, rng: rng.multinomial(1, [0.5, 0.5], size=n),
    ],
)
def test_labels_may_be_vectors(sampler):
    assert assert_samples_from(sampler, "coupon(2)", n=4).exact


def test_a_private_generator_first_used_at_three_items_is_seen():
    private = random.Random(0)
    passed = assert_samples_from(
        lambda n: [n > 2 and private.random() < 1e-9] * n, "coupon(1)", n=3, runs=100
    )
    assert "At n = 3 the sampler could not be replayed" in str(passed)
