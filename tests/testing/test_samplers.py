"""`exact_law` and `assert_samples_from` pass correct samplers and catch planted faults."""

import math
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from importlib.util import find_spec
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import scipy.stats

import exactpart as ep
from exactpart import testing
from exactpart.testing import assert_samples_from, exact_law
from exactpart.testing.conclusions import NotAPartition
from exactpart.testing.frequencies import FrequencyTest
from exactpart.testing.results import as_partition
from tests.testing.test_replay_idioms import PICKS, annotated, ewens, restaurant, samplers, urn

pytestmark = pytest.mark.usefixtures("frozen_heap")


def blocks(*listed):
    return ep.SetPartition(listed)


def failure(sampler, model, **options):
    with pytest.raises(testing.Mismatch) as caught:
        assert_samples_from(sampler, model, **options)
    return caught.value


@pytest.mark.parametrize("idiom", ["choice with p", "running sum", "Gumbel-max", "integers"])
def test_a_sampler_passes_and_one_part_in_a_million_is_caught(idiom):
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
    test = FrequencyTest({blocks([1, 2]): Fraction(1)}, 2, 10**6)
    assert not test.differences({blocks([1, 2]): 10**6})
    assert test.differences({blocks([1, 2]): 10**6 - 1, blocks([1], [2]): 1})


@pytest.mark.parametrize("p", [Fraction(1, 2), Fraction(1, 7), Fraction(1, 1000)])
def test_the_stated_rates_hold_for_the_exact_binomial_law(p):
    runs, together, apart = 300, blocks([1, 2]), blocks([1], [2])
    test = FrequencyTest({together: p, apart: 1 - p}, 2, runs)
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


def test_a_list_that_numpy_turns_into_strings_is_no_pass():
    def sampler(n, rng):
        labels = []
        for i in range(n):
            seat = rng.choice([*labels, "new"])
            labels.append(i if seat == "new" else seat)
        return labels

    with pytest.raises(testing.AmbiguousRandint, match="Generator only"):
        assert_samples_from(sampler, "crp(1)")
    with pytest.raises(testing.AmbiguousRandint, match="another with NumPy"):
        exact_law(sampler, 2)
    assert assert_samples_from(annotated(random.Random, sampler), "crp(1)").exact
    assert failure(annotated(np.random.Generator, sampler), "crp(1)").found == 0


def test_code_that_catches_every_error_still_gets_its_own_library():
    def sampler(n, rng):
        try:
            return rng.choice(2, n, p=[0.5, 0.5])
        except Exception:
            return [0] * n

    assert assert_samples_from(sampler, "coupon(2)", n=3).exact


def with_a_real_generator(real, replayed):
    """Make a sampler that the stand-in misreads."""
    return lambda n, rng: (real if type(rng) is np.random.Generator else replayed)(n, rng)


def colours(m):
    return lambda n, rng: rng.integers(m, size=n)


def test_the_real_generator_has_the_last_word():
    for real in 2, 4:  # frequencies that do not fit, and outcomes that the replay does not have
        sampler = with_a_real_generator(colours(real), colours(3))
        assert "real generator" in str(failure(sampler, "coupon(3)", runs=3000))
        assert not assert_samples_from(sampler, f"coupon({real})", runs=1000).exact
        with pytest.raises(testing.CannotFollow, match="real runs"):
            exact_law(sampler, 4)
    with pytest.raises(testing.SamplerFailed, match=r"ValueError.*real generator"):
        assert_samples_from(with_a_real_generator(colours(0), colours(3)), "coupon(3)")
    sampler = with_a_real_generator(colours(3), colours(0))
    assert not assert_samples_from(sampler, "coupon(3)", runs=1000).exact


def table_sizes(n, rng, alpha=1):
    return Counter(restaurant(PICKS["choices"], alpha)(n, rng))


def padded_sizes(n, rng):
    return np.bincount(list(table_sizes(n, rng).elements()), minlength=n).astype(float)


@pytest.mark.parametrize("sampler", [table_sizes, lambda n, rng: [*table_sizes(n, rng).values()]])
def test_block_sizes_are_held_against_the_law_of_shapes(sampler):
    sixths = {(3,): 2, (2, 1): 3, (1, 1, 1): 1}
    assert dict(exact_law(sampler, 3)) == {x: Fraction(m, 6) for x, m in sixths.items()}
    assert "shapes" in str(assert_samples_from(sampler, "crp(1)"))
    assert failure(sampler, "crp(2)").case == (1, 1)


def test_block_sizes_that_cannot_be_followed_get_a_statistical_test():
    def sampler(n, rng):
        return table_sizes(n, rng, 1 + 0 * rng.gauss(0, 1))

    assert not assert_samples_from(sampler, "crp(1)", 4, runs=2000).exact
    assert "block sizes" in str(failure(sampler, "crp(2)", n=4, runs=2000))


@pytest.mark.parametrize("sampler", [padded_sizes, lambda n: dict.fromkeys(range(n), 1)])
def test_a_result_with_two_readings_is_not_guessed(sampler):
    with pytest.raises(ep.InputError, match='returns="labels" or returns="sizes"'):
        exact_law(sampler, 2)
    assert exact_law(sampler, 2, returns="sizes")[1, 1] > 0


def test_returns_settles_the_reading():
    assert assert_samples_from(padded_sizes, "crp(1)", returns="sizes").exact
    assert assert_samples_from(lambda n: [1] * n, "coupon(1)", returns="labels").exact
    paths = lambda n, rng: [(0,) * rng.randrange(3) for _ in range(n)]  # noqa: E731
    assert assert_samples_from(paths, "coupon(3)", 3, returns="labels").exact
    for returns in "blocks", "sizes":
        with pytest.raises(testing.NotAPartition):
            exact_law(colours(2), 3, returns=returns)
    with pytest.raises(ep.InputError, match="returns='counts'"):
        exact_law(colours(2), 3, returns="counts")


def test_labels_from_one_need_no_help_though_some_sum_to_n():
    assert assert_samples_from(lambda n, rng: 1 + rng.integers(2, size=n), "coupon(2)", 2).exact


def test_boolean_weights_are_added_as_the_standard_library_adds_them():
    def sampler(n, rng: random.Random):
        return rng.choices("abc", np.ones(3, bool), k=n)  # True + True is True, so "a" always wins

    assert failure(sampler, "coupon(3)").found == 1


@pytest.mark.parametrize(
    "sampler",
    [
        lambda n, rng: [rng.integers(2, size=1) for _ in range(n)],
        lambda n, rng: pd.DataFrame({"z": rng.integers(2, size=n)}),
    ],
)
def test_labels_may_come_as_a_column(sampler):
    assert assert_samples_from(sampler, "coupon(2)", 3).exact


def test_a_sampler_that_needs_two_items_is_told_how_to_ask():
    def sampler(n, rng):
        return colours(2)(n, rng)[[1, 0, *range(2, n)]]

    with pytest.raises(testing.SamplerFailed, match="min_n="):
        assert_samples_from(sampler, "coupon(2)")
    assert "for 2 to 5 items" in str(assert_samples_from(sampler, "coupon(2)", min_n=2))


def test_single_precision_passes_though_it_was_widened_and_a_tolerance_tightens_that():
    sampler = samplers(float(np.float32(0.7)))["choice with p"]
    assert 1e-9 < assert_samples_from(sampler, "crp(0.7)").largest_error < 1e-7
    assert "tolerance=" in str(failure(sampler, "crp(0.7)", tolerance=1e-9))


def test_draws_that_were_stored_get_a_statistical_test():
    rows = ep.sample("crp(1)", 4, size=6000, rng=1)

    def reader():
        remaining = iter(rows)
        return lambda n: next(remaining)[:n]

    for make in (lambda: rows), reader, lambda: lambda n, rng: rows[rng.integers(2000), :n]:
        assert not assert_samples_from(make(), "crp(1)", 4).exact
        assert "statistical" in str(failure(make(), "crp(2)", n=4))


def test_a_search_that_sometimes_finds_nothing_is_no_reader_that_ran_out():
    def sampler(n, rng):
        return [next(j for j in [0] if rng.gauss(0, 1) < 3.9)] * n

    with pytest.raises(testing.SamplerFailed, match="StopIteration"):
        assert_samples_from(sampler, "coupon(1)", n=1)


def test_a_name_imported_by_a_module_in_a_closure_is_followed():
    module = ModuleType("colours")
    exec("from numpy.random import randint\ndef draw(n): return randint(3, size=n)", vars(module))
    assert assert_samples_from(lambda n: module.draw(n), "coupon(3)", n=3).exact


def test_scipy_keeps_its_real_generator_afterwards():
    made = []

    def sampler(n):
        made.append(scipy.stats.multinomial(1, [0.5, 0.5]))
        return made[-1].rvs(n)

    assert assert_samples_from(sampler, "coupon(2)", n=2).exact
    assert made[-1].random_state is scipy.stats.bernoulli.random_state is np.random.mtrand._rand


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are deferred from Python 3.14")
def test_an_annotation_may_name_what_was_never_imported():
    def sampler(n, rng: RandomState):  # noqa: F821
        return [rng.randint(0, 2) for _ in range(n)]

    assert assert_samples_from(sampler, "coupon(2)").exact


@pytest.mark.skipif(not find_spec("numba"), reason="needs numba")
def test_compiled_code_gets_a_verdict():
    script = """if True:
        import numba, numpy as np
        from exactpart.testing import assert_invariant, assert_samples_from

        add = numba.njit(lambda a, b: a + b)
        own = numba.njit(lambda n: np.random.randint(0, 3, n))
        handed = numba.njit(lambda n, rng: rng.integers(0, 3, n))
        kernel = numba.njit(lambda z: np.random.randint(0, 3, z.size))
        for sampler in own, handed, lambda n, rng: rng.integers(add(1, 2), size=n):
            print(assert_samples_from(sampler, "coupon(3)", runs=1000).method)
        print(assert_invariant(kernel, "coupon(3)", runs=1000).method)
    """
    result = run_python("-c", script)
    assert result.stdout.split() == ["statistical", "statistical", "exact", "statistical"]


def test_a_mapping_to_vectors_is_read_by_its_items_and_not_in_the_order_of_its_keys():
    assert as_partition({1: (5,), 0: (7,), 2: (7,)}, 3) == ep.SetPartition([[1, 3], [2]])
    assert as_partition({"a": {2}, "b": {0}, "c": {1}}, 3) == ep.SetPartition([[1], [2], [3]])
    with pytest.raises(NotAPartition, match="as blocks"):
        as_partition({"a": {0}, "b": {0}, "c": {2}}, 3)
