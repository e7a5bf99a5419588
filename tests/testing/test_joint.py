"""The joint test, on small samplers whose faults are gross. tests/fuzz/joint.py has subtle ones."""

import math
import random
import re
from functools import partial

import numpy as np
import pytest
from scipy import stats as scipy_stats

import exactpart as ep
from exactpart.testing import AmbiguousRandint, Mismatch, SamplerFailed, assert_joint_invariant
from tests.testing import neal

X = {"x": float}
quickly = partial(assert_joint_invariant, runs=1000)


def standard(rng):
    return rng.normal()


def observed(x, rng):
    return x + rng.normal()


def posterior(x, y, rng, variance=0.5):
    return rng.normal(y / 2, variance**0.5)


def test_algorithm_8_passes():
    passed = quickly(neal.step, neal.prior, neal.data, stats=neal.STATS)
    assert (passed.exact, passed.runs, passed.false_alarm) == (False, 1000, 1e-6)
    assert passed.could_miss is None and "could have missed" not in str(passed)


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("a missing Jacobian", "alpha"),
        ("a rate for a scale", "alpha"),
        ("a variance for a deviation", "squared error"),
        ("a singleton's parameter is dropped", "clusters"),
    ],
)
def test_a_fault_in_algorithm_8_is_named_by_its_statistic(fault, name):
    with pytest.raises(Mismatch, match=f"the statistic '{name}'") as failure:
        step = partial(neal.step, fault=fault)
        assert_joint_invariant(step, neal.prior, neal.data, stats=neal.STATS)
    assert failure.value.case == name


def test_a_failure_shows_both_laws():
    with pytest.raises(Mismatch, match="After 1 step the") as failure:
        assert_joint_invariant(partial(posterior, variance=0.9), standard, observed, stats=X)
    rows = re.findall(r"P\(x <= (\S+)\): expected (\S+), found (\S+)", str(failure.value))
    runs = int(re.search(r"in (\S+) runs", str(failure.value))[1].replace(",", ""))
    cuts, before, after = np.array(rows, float).T
    assert len(rows) >= 5 and (failure.value.expected, failure.value.found) == (before[0], after[0])
    assert before == pytest.approx(scipy_stats.norm.cdf(cuts), abs=2 / runs**0.5)
    assert after == pytest.approx(scipy_stats.norm.cdf(cuts / 1.4**0.5), abs=2 / runs**0.5)


def test_a_step_that_ignores_the_data_shows_only_in_a_statistic_of_both():
    def blind(x, y, rng):
        return rng.normal()

    assert "ignores data" in str(quickly(blind, standard, observed, stats=X))
    both = {"error": lambda x, y: x - y, "scaled": lambda x, factor=2: factor * x}
    assert "ignores data" not in str(quickly(posterior, standard, observed, stats=both))
    with pytest.raises(Mismatch, match="'error'"):
        quickly(blind, standard, observed, stats=both)


def test_a_fault_from_the_second_step_on_shows_in_the_longer_runs():
    def step(state, rng):  # the density is that of the first state for ever
        state.setdefault("log density", -(state["x"] ** 2) / 2)
        proposal = state["x"] + rng.normal()
        if accepted := math.log(rng.random()) < -(proposal**2) / 2 - state["log density"]:
            state["x"] = proposal
        return accepted

    arguments = {"prior": lambda rng: {"x": rng.normal()}, "stats": {"x": lambda s: s["x"]}}
    assert quickly(step, **arguments, steps=1).runs == 1000
    with pytest.raises(Mismatch, match="After 10 steps"):
        assert_joint_invariant(step, **arguments)


def test_a_right_step_need_not_mix_nor_be_reversible_nor_be_random():
    assert quickly(lambda x, rng: (x + 1) % 3, lambda rng: rng.integers(3), stats=X)
    assert quickly(lambda x, rng: (x + 1e-3) % 1, lambda rng: rng.random(), stats=X)


def test_a_constant_is_no_alarm_if_it_is_rounded_and_is_one_if_it_changes():
    def prior(rng):
        return np.array([u := rng.random(), 1 - u])

    def step(w, rng, total=1.0):
        return total * (w := rng.exponential(size=2)) / w.sum()

    stats = {"total": sum, "excess": lambda w: w.sum() - 1, "share": lambda w: w[0] / w.sum()}
    assert "never moved: 'total', 'excess'." in str(quickly(step, prior, stats=stats))
    for total in 0.999, 1.001:
        with pytest.raises(Mismatch, match=r"P\(total <= \S+\): expected (1, found 0|0, found 1)"):
            quickly(partial(step, total=total), prior, stats=stats)


def test_a_failure_shows_a_rare_value_below_a_common_one():
    with pytest.raises(Mismatch, match=r"P\(x <= 0\): expected 0, found 0.0"):
        assert_joint_invariant(lambda x, rng: rng.random() > 0.001, lambda rng: True, stats=X)


def test_heavy_tails_and_infinities_are_only_ranks():
    stats = {"x": float, "infinite": lambda x: math.inf if x > 1 else -math.inf}
    assert quickly(lambda x, rng: -1 / x, lambda rng: rng.standard_cauchy(), stats=stats)


def test_a_step_that_moves_nothing_is_no_pass():
    def on_a_copy(state, rng):
        state.copy()[0] = rng.normal()

    with pytest.raises(ep.UndecidedError, match="return the copy"):
        quickly(on_a_copy, lambda rng: [rng.normal()], stats={"x": max})


def test_each_library_is_served_and_the_seed_fixes_the_result():
    def failure(draw, seed):
        with pytest.raises(Mismatch) as caught:
            quickly(lambda x, rng: draw(rng) + 1, draw, stats=X, seed=seed)
        return str(caught.value)

    for draw in (
        lambda rng: rng.gauss(0, 1),
        lambda rng: rng.randn(),
        lambda rng: rng.standard_normal(dtype=np.float32),
        lambda rng: np.random.normal() + random.random(),
    ):
        assert quickly(lambda x, rng, draw=draw: draw(rng), draw, stats=X, runs=200)
        assert failure(draw, 1) == failure(draw, 1) != failure(draw, 2)


def test_an_annotation_settles_what_randint_means():
    def annotated(x, rng: random.Random):
        return rng.randint(0, 1)

    def coin(rng):
        return rng.random() < 0.5

    assert quickly(annotated, coin, stats=X)
    with pytest.raises(AmbiguousRandint):
        quickly(lambda x, rng: rng.randint(0, 1), coin, stats=X)


def test_a_crash_or_a_nan_fails_with_its_cause():
    with pytest.raises(SamplerFailed, match="ZeroDivisionError"):
        quickly(lambda x, rng: 1 / int(x), standard, stats=X)
    with pytest.raises(SamplerFailed, match=r"statistic 'x' fails at nan, .* it is nan"):
        quickly(lambda x, rng: x if x < 2 else math.nan, standard, stats=X)


@pytest.mark.parametrize(
    "arguments",
    [{"stats": {}}, {"stats": [float]}, {"data": np.ones(3)}, {"runs": 5}, {"steps": 0}],
)
def test_a_senseless_argument_is_refused(arguments):
    with pytest.raises(ep.InputError, match=next(iter(arguments))):
        quickly(**{"step": posterior, "prior": standard, "data": observed, "stats": X} | arguments)
