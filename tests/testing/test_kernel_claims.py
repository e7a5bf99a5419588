"""What `assert_invariant` says is true, and a wrong kernel is told which law it does keep."""

import math
import random
from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import exactpart as ep
from exactpart import testing
from exactpart.testing import CannotFollow, Mismatch
from exactpart.testing.mixing import mixing_time
from exactpart.testing.targets import Target

pytestmark = pytest.mark.usefixtures("frozen_heap")

assert_invariant = partial(testing.assert_invariant, runs=2000)  # a tenth, to save time


def failure(*arguments, **options):
    with pytest.raises(Mismatch) as caught:
        assert_invariant(*arguments, first_label=1, container=list, **options)
    return caught.value


def gibbs(z, rng: random.Random, join=lambda m: m, new=lambda k: 1.5, fresh=None):
    i = rng.randrange(len(z))
    sizes = Counter(x for j, x in enumerate(z) if j != i)
    label = fresh(z) if fresh else min(set(range(len(z))) - set(sizes))
    z[i] = rng.choices([*sizes, label], [*map(join, sizes.values()), new(len(sizes))])[0]


def metropolis(z, rng: np.random.Generator):
    i = rng.integers(len(z))
    others = np.delete(z, i)
    sizes = np.bincount(others, minlength=len(z) + 1)
    old, new = z[i], rng.choice(np.append(np.unique(others), np.argmin(sizes)))
    proposal = z[:]  # of an array, this is a view
    proposal[i] = new
    return proposal if rng.random() < (sizes[new] or 0.5) / (sizes[old] or 0.5) else z


def test_a_kernel_that_is_right_only_with_a_list_must_say_which_it_is_given():
    def annotated(z: list[int], rng: np.random.Generator):
        return metropolis(z, rng)

    with pytest.raises(CannotFollow, match="fails with an array and passes with a list"):
        assert_invariant(metropolis, "crp(1/2)", 2)
    assert assert_invariant(annotated, "crp(1/2)", 2).exact
    with pytest.raises(Mismatch):
        assert_invariant(metropolis, "crp(1/2)", 2, container=np.array, first_label=1)


def test_labels_that_are_floats_are_not_put_into_an_array_of_integers():
    def step(z, rng: random.Random):
        gibbs(z, rng, fresh=lambda z: max(z) + 0.5)

    assert assert_invariant(step, "crp(1.5)", 2).method == "partial"  # for its labels grow


def test_a_step_that_changes_its_argument_and_returns_its_counts_is_refused():
    def step(z, rng: random.Random):
        gibbs(z, rng)
        return np.bincount(z, minlength=len(z))

    with pytest.raises(ep.InputError, match=r"changed its argument to \[.*something else, \["):
        assert_invariant(step, "crp(1.5)", 3)


@pytest.mark.parametrize("followed", [True, False])
def test_labels_that_leak_up_to_a_ceiling_are_caught(followed):
    def step(z, rng: random.Random):
        if not followed:
            rng.gauss(0, 1)
        gibbs(z, rng, fresh=lambda z: min(max(z) + 1, 99))

    assert failure(step, "crp(1.5)", 2).found == 1


def test_a_pass_says_how_far_labels_were_followed_unless_the_states_close_up():
    growing = partial(gibbs, fresh=lambda z: max(z) + 1)
    passed = assert_invariant(growing, "crp(1.5)", 3)
    assert "grow without bound. They were followed" in str(passed)
    assert "The check is partial" in str(passed)
    assert (passed.exact, passed.method, passed.false_alarm) == (False, "partial", 0)
    assert assert_invariant(growing, "crp(1.5)", 3, relabel=True).exact
    assert assert_invariant(gibbs, "crp(1.5)", 3).notes == ("The chain is irreducible.",)


def seldom(z, rng: random.Random, alpha, threshold):
    if rng.gauss(0, 1) > threshold:
        gibbs(z, rng, new=lambda k: alpha)


def test_a_kernel_that_seldom_moves_is_undecided_until_it_is_given_time():
    with pytest.raises(ep.UndecidedError, match=r"did not mix.*Raise burn_in="):
        assert_invariant(partial(seldom, alpha=3, threshold=2.878), "crp(1.5)", 3)
    slow = partial(seldom, alpha=15, threshold=2.2)
    with pytest.raises(ep.UndecidedError):
        assert_invariant(slow, "crp(1.5)", 2)
    assert "long run" in str(failure(slow, "crp(1.5)", 2, burn_in=600))


def test_a_rare_move_that_is_followed_is_judged_by_its_stationary_law():
    def step(z, rng: random.Random):
        if rng.random() < 1e-7 / 3:
            gibbs(z, rng, new=lambda k: 3)

    assert "keeps crp(3)" in str(failure(step, "crp(1.5)", 3))


@pytest.mark.parametrize(("scale", "start", "shape"), [(0.03, 0.1, 2), (0.03, None, 1)])
def test_a_slow_hyperparameter_gives_neither_a_false_alarm_nor_a_false_pass(scale, start, shape):
    def init(z, rng: random.Random):
        while not start:
            a = rng.gammavariate(2, 1)
            if rng.random() < (1 if z[0] == z[1] else a) / (1 + a):
                return {"z": z, "a": a}
        return {"z": z, "a": start}

    def step(state, rng: random.Random):
        a, b = state["a"], state["a"] * math.exp(rng.gauss(0, scale))
        state["z"] = [0, apart := int(rng.random() * (1 + a) > 1)]
        if rng.random() < (b / a) ** (shape + apart) * math.exp(a - b) * (1 + a) / (1 + b):
            state["a"] = b  # the shape 1 is the shape 2 without its Jacobian

    model = "with_prior(crp(), alpha=Gamma(shape=2, rate=1))"
    with pytest.raises(ep.UndecidedError, match="did not mix"):
        assert_invariant(step, model, 2, init=init, labels_of=lambda state: state["z"])


@pytest.mark.parametrize("relaxation", [2, 10, 50])
def test_the_mixing_time_is_a_few_relaxation_times_of_a_chain_of_two_states(relaxation):
    flips = np.random.default_rng(0).random((32, 2048)) < (1 - math.exp(-1 / relaxation)) / 2
    states = ep.SetPartition([[1, 2]]), ep.SetPartition([[1], [2]])
    paths = [[states[x] for x in path] for path in (flips.cumsum(axis=1) % 2).tolist()]
    assert relaxation <= mixing_time(paths) <= 8 * relaxation


def judge_separated(alpha, gap, pick, judge):
    y = [-gap, 0, gap]

    def log_marginal(items):
        m, total = len(items), sum(y[i] for i in items)
        return -0.5 * math.log(1 + 100 * m) + 2 * total**2 / (m + 0.01)

    def step(z, rng: random.Random):
        i = rng.randrange(3)
        blocks = {c: [j for j in range(3) if j != i and z[j] == c] for c in z}
        blocks = {c: b for c, b in blocks.items() if b}
        blocks[min({0, 1, 2} - set(blocks))] = []
        odds = [
            (len(b) or alpha) * math.exp(log_marginal([*b, i]) - log_marginal(b))
            for b in blocks.values()
        ]
        z[i] = list(blocks)[pick(np.array(odds) / sum(odds), rng)]

    def log_likelihood(partition):
        return sum(log_marginal([i - 1 for i in block]) for block in partition.blocks)

    return judge(step, "crp(1.5)", 3, log_likelihood=log_likelihood, relabel=True)


def test_small_probabilities_are_compared_relatively():
    def pick(p, rng):
        return rng.choices(range(len(p)), p)[0]

    assert judge_separated(1.5, 6, pick, assert_invariant).exact
    assert "keeps the posterior under crp(15)." in str(judge_separated(15, 6, pick, failure))


def test_probabilities_that_a_running_sum_has_lost_give_no_verdict():
    def pick(p, rng):
        u = rng.random()
        return sum(u > x for x in p.cumsum()[:-1])

    with pytest.raises(ep.UndecidedError, match="nearly a point mass"):
        judge_separated(15, 7, pick, assert_invariant)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"new": lambda k: Fraction(5, 6)}, "crp(5/6)"),
        ({"new": lambda k: 5 / 6}, "crp(5/6)"),
        ({"join": lambda m: m - 0.5, "new": lambda k: 1 + k / 2}, "pitman_yor(sigma=1/2, theta=1)"),
        ({"join": lambda m: m + 1, "new": lambda k: 1}, "are 1, 2, 6, 24"),
    ],
)
def test_a_failure_names_the_law_that_is_kept(options, name):
    error = failure(partial(gibbs, **options), "crp(1.5)", 4, relabel=True)
    assert str(error).endswith(f"{name}.")
    if "(" in name:
        expected = ep.partition_law(name, 4)
        assert dict(error.stationary) == pytest.approx(dict(expected), rel=1e-12)


def test_a_reducible_kernel_has_no_one_stationary_law():
    assert failure(lambda z, rng: [z[0], *z[:-1]], "crp(1)", 3).stationary is None


def test_exact_forbids_a_statistical_test():
    with pytest.raises(CannotFollow, match="gauss"):
        assert_invariant(partial(seldom, alpha=1, threshold=0), "crp(1)", 2, exact=True)
    with pytest.raises(CannotFollow, match="beta"):
        testing.assert_samples_from(lambda n, rng: [rng.beta(1, 1)] * n, "coupon(1)", exact=True)
    assert assert_invariant(gibbs, "crp(1.5)", 2, exact=True).exact


def test_a_kernel_that_crashes_is_called_a_kernel():
    with pytest.raises(testing.SamplerFailed, match="The kernel raised ZeroDivisionError"):
        assert_invariant(lambda z, rng: 1 / 0, "crp(1)", 2)


@pytest.mark.parametrize("call", [2, 3], ids=["fewer items", "labels from 1"])
def test_a_bug_of_the_package_is_not_swallowed_in_the_search_for_a_hint(call, monkeypatch):
    law, calls = Target.law, []

    def failing(target, n, numbers):
        if target.model is model:
            calls.append(n)
            if len(calls) == call:
                raise ep.InternalError("Planted.")
        return law(target, n, numbers)

    model = ep.crp(1)
    monkeypatch.setattr(Target, "law", failing)
    with pytest.raises(ep.InternalError, match="Planted"):
        assert_invariant(gibbs, model, 3, relabel=True)
