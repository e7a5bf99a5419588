"""Correct formulas pass in double precision, and the published faults do not."""

import math
import signal
from fractions import Fraction
from functools import partial
from math import lgamma, log

import mpmath
import numpy as np
import pytest
import sympy

import exactpart as ep
from exactpart import testing
from exactpart.testing import (
    assert_block_counts_match,
    assert_eppf_matches,
    assert_exchangeable,
    assert_predictive_matches,
)

PITMAN_YOR = ep.pitman_yor(sigma="1/2", theta=1)


def failure(assertion, *arguments, **options):
    with pytest.raises(testing.Mismatch) as caught:
        assertion(*arguments, **options)
    return caught.value


def log_ewens(sizes, alpha, once=False):
    blocks = (1 if once else len(sizes)) * log(alpha)
    return blocks + sum(map(lgamma, sizes)) + lgamma(alpha) - lgamma(alpha + sum(sizes))


def log_pitman(sizes, sigma, theta):
    k, ratio = len(sizes), theta / sigma
    opened = (k - 1) * log(sigma) + lgamma(ratio + k) - lgamma(ratio + 1)
    joined = sum(lgamma(m - sigma) - lgamma(1 - sigma) for m in sizes)
    return opened + joined + lgamma(theta + 1) - lgamma(theta + sum(sizes))


def recursion(n, sigma=0.0, theta=1.0, dtype=float):
    row = np.ones(1, dtype)
    for m in range(1, n):
        opens = ((theta + sigma * np.arange(1, m + 1)) / (theta + m)).astype(dtype)
        stays = ((m - sigma * np.arange(1, m + 1)) / (theta + m)).astype(dtype)
        row = np.append(row * stays, dtype(0)) + np.append(dtype(0), row * opens)
    return row


def stirling(n, dtype=object):
    row = np.ones(1, dtype)
    for m in range(1, n):
        row = np.append(row * m, 0) + np.append(0, row)
    return [int(x) for x in row]


@pytest.mark.parametrize("alpha", ["1e-6", "0.5", "19.233", "1e6"])
def test_lgamma_sums_pass_and_one_part_in_a_million_does_not(alpha):
    model, right = ep.crp(alpha), partial(log_ewens, alpha=float(alpha))
    assert assert_eppf_matches(right, model, log=True).n == 500
    assert assert_eppf_matches(lambda c: math.exp(right(c)), model).n == 500
    wrong = partial(log_ewens, alpha=float(alpha) * (1 + 1e-6))
    assert failure(assert_eppf_matches, wrong, model, log=True).n == 2


def test_a_small_discount_may_cost_lgamma_its_digits():
    function = partial(log_pitman, sigma=0.001, theta=1000)
    assert assert_eppf_matches(function, "pitman_yor(sigma=0.001, theta=1000)", log=True)


def test_log_alpha_added_once_is_caught():
    error = failure(assert_eppf_matches, partial(log_ewens, alpha=0.5, once=True), "crp(1/2)", True)
    assert (error.case, error.expected) == ((1, 1), pytest.approx(log(1 / 3)))


def test_the_log_of_an_underflow_is_a_lost_tail():
    def function(sizes):
        p = math.exp(log_ewens(sizes, 1))
        return log(p) if p else -math.inf

    assert 170 < failure(assert_eppf_matches, function, "crp(1)", log=True).n < 180


def test_an_impossible_partition_may_keep_a_residue_of_rounding_and_no_more():
    def function(sizes, m=3):
        opened = math.prod(0.3 - 0.1 * 3 / m * k for k in range(1, min(len(sizes), 5)))
        joined = sum(lgamma(x + 0.1) - lgamma(1.1) for x in sizes)
        return opened * math.exp(joined + lgamma(1.3) - lgamma(0.3 + sum(sizes)))

    model = "dirichlet_multinomial(m=3, gamma=0.1)"
    assert function((1, 1, 1, 1)) != 0
    assert assert_eppf_matches(function, model)
    error = failure(assert_eppf_matches, lambda c: function(c) + 1e-9 * (len(c) > 3), model)
    assert (error.case, error.expected) == ((1, 1, 1, 1), 0)


@pytest.mark.parametrize(
    "function",
    [
        lambda c: [Fraction(x, sum(c) + 2) for x in (*c, 2)],
        lambda c: [x / (sum(c) + 2) for x in c + [2]],  # noqa: RUF005
        lambda c: np.append(c, 2) / (c.sum() + 2),
        lambda c: np.float32([*c, 2]) / np.float32(sum(c) + 2),
        lambda c: (mpmath.mpf(x) / (sum(c) + 2) for x in (*c, 2)),
        lambda c: [sympy.Rational(x, sum(c) + 2) for x in (*c, 2)],
    ],
)
def test_predictions_may_take_any_container_and_give_any_numbers(function):
    assert assert_predictive_matches(function, "crp(2)", max_n=40).n == 40
    assert failure(assert_predictive_matches, function, "crp(2.001)").case == (1,)


def test_predictions_are_not_asked_at_impossible_states():
    def function(sizes):
        return [1 / 3] * len(sizes) + [[2 / 3, 1 / 3, 0][len(sizes) - 1]]

    assert assert_predictive_matches(function, "coupon(3)").n == 500


def test_a_last_block_skipped_when_a_count_is_zero_is_caught():
    def function(counts, skip=False):
        k = sum(map(bool, counts)) if skip else len(counts)
        weights = [m * (j < k) for j, m in enumerate(counts)] + [1]
        return [w / sum(weights) for w in weights]

    check = partial(assert_predictive_matches, model="crp(1)", empty_blocks=True, max_n=9)
    assert check(function)
    assert failure(check, partial(function, skip=True)).case == (0, 1)


@pytest.mark.parametrize(
    ("function", "model"),
    [
        (recursion, "crp(1)"),
        (partial(recursion, dtype=np.float32), "crp(1)"),
        (partial(recursion, theta=2**0.5), "crp(sqrt(2))"),
        (partial(recursion, sigma=0.5), PITMAN_YOR),
        (lambda n: [Fraction(s, math.factorial(n)) for s in stirling(n)], "crp(1)"),
        (partial(ep.block_count_law, PITMAN_YOR), PITMAN_YOR),
    ],
)
def test_a_stable_law_of_block_counts_passes_though_its_tail_underflows(function, model):
    assert assert_block_counts_match(function, model).n == 500


def test_a_model_that_stops_short_of_the_large_cases_says_so():
    result = assert_block_counts_match(recursion, ep.weights(lambda sizes: [*sizes, 1]))
    assert result.n == 13
    assert "no values at n = 14" in str(result)


def test_a_factorial_that_overflows_a_double_is_caught_at_171():
    def function(n):
        factorial = math.prod(map(float, range(1, n + 1)))
        return [s / 2**10 / factorial * 2**10 for s in stirling(n)]

    error = failure(assert_block_counts_match, function, "crp(1)")
    assert (error.n, error.expected, error.found) == (171, Fraction(1, 171), 0)
    error = failure(
        assert_block_counts_match, lambda n: [s / math.gamma(n + 1) for s in stirling(n)], "crp(1)"
    )
    assert (error.n, type(error.__cause__)) == (171, OverflowError)


def test_a_stirling_number_that_overflows_64_bits_is_caught_where_it_first_does():
    def function(n):
        return [s / math.factorial(n) for s in stirling(n, np.int64)]

    first = next(n for n in range(1, 27) if max(stirling(n)) >= 2**63)
    assert failure(assert_block_counts_match, function, "crp(1)").n == first


def test_a_far_tail_that_is_lost_only_at_500_is_caught():
    def function(n):
        row = recursion(n, sigma=0.5)
        row[-1] = 1.8e-38 if n == 500 else row[-1]
        return row

    message = str(failure(assert_block_counts_match, function, PITMAN_YOR))
    assert "P(K_500 = 500): expected 1.53" in message
    assert "e-148, found 1.8e-38" in message


@pytest.mark.parametrize(
    "value", [math.nan, math.inf, -math.inf, None, "1", 1j, [1, 0], [math.nan]]
)
def test_what_is_no_probability_is_a_failure(value):
    for assertion in assert_eppf_matches, partial(assert_eppf_matches, log=True):
        assert failure(assertion, lambda c: value, "crp(1)").case == (1,)
    assert failure(assert_block_counts_match, lambda n: value, "crp(1)").n == 1
    assert failure(assert_predictive_matches, lambda c: value, "crp(1)").n == 1


@pytest.mark.parametrize(
    "assertion", [assert_eppf_matches, assert_predictive_matches, assert_block_counts_match]
)
def test_a_symbolic_model_is_refused(assertion):
    with pytest.raises(ep.InputError, match="symbolic"):
        assertion(len, "pitman_yor(sigma=1/2)")


def test_exchangeability_is_asserted_for_the_n_that_is_asked():
    late = ep.weights("if(n_j < 4, n_j, 5)", 1)
    assert assert_exchangeable(late, 4).status == "verified"
    error = failure(assert_exchangeable, late)
    assert error.n == 5
    assert str(error.case[0].partition) in str(error)


def test_a_verdict_that_stops_short_is_no_pass(monkeypatch):
    monkeypatch.setattr("exactpart.verification.check.LONG_SHOT_BUDGET", 100)
    error = failure(assert_exchangeable, ep.weights(lambda sizes: [*sizes, 1]), 100)
    assert str(error).startswith("Undecided")


def test_an_undecided_verdict_is_no_pass():
    model = ep.weights("n_j + Gamma(1/3)*Gamma(2/3) - 2*pi/sqrt(3)", 1)
    assert ep.check(model).status == "undecided"
    assert "ndecided" in str(failure(assert_exchangeable, model))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")
def test_a_function_that_never_returns_is_stopped(monkeypatch):
    def stuck(n):
        while n == 3:
            pass
        return {1: 1}

    monkeypatch.setattr("exactpart.testing.formulas.PATIENCE", 0.25)
    with pytest.raises(AssertionError, match=r"At n = 3.*without returning.*max_n"):
        assert_block_counts_match(stuck, "coupon(1)")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")
def test_a_slow_function_passes_as_far_as_there_is_time(monkeypatch):
    def cycles(n, k):
        return int(n == k) if k in (0, n) else cycles(n - 1, k - 1) + (n - 1) * cycles(n - 1, k)

    def law(n):
        return [cycles(n, k) / math.factorial(n) for k in range(1, n + 1)]

    monkeypatch.setattr("exactpart.testing.formulas.PATIENCE", 0.25)
    result = assert_block_counts_match(law, "crp(1)")
    assert f"too slow for n = {result.n + 1}" in str(result)
    with pytest.raises(testing.NeverReturns):
        assert_block_counts_match(law, "crp(1)", max_n=500)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (lambda c, a: sum(log(a) + lgamma(m) for m in c), {"log": True}),
        (lambda c, a: math.prod(a * math.factorial(m - 1) for m in c), {}),
    ],
)
def test_an_eppf_may_be_right_up_to_a_factor_in_n(function, options):
    right, wrong = partial(function, a=2), partial(function, a=Fraction(2001, 1000))
    assert assert_eppf_matches(right, "crp(2)", normalised=False, **options).n == 500
    assert failure(assert_eppf_matches, wrong, "crp(2)", normalised=False, **options).n == 2
    assert (
        "normalised=False" in failure(assert_eppf_matches, right, "crp(2)", **options).__notes__[0]
    )


@pytest.mark.parametrize("value", [0, -1, math.nan])
def test_the_factor_must_be_positive(value):
    assert failure(assert_eppf_matches, lambda c: value, "coupon(1)", normalised=False).n == 1


@pytest.mark.parametrize(("value", "log"), [(-1e30, True), (1e-320, False)])
def test_a_factor_that_leaves_no_digits_is_no_pass(value, log):
    with pytest.raises(AssertionError):
        assert_eppf_matches(lambda sizes: value, "crp(2)", log, normalised=False)
