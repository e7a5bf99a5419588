import os
import signal
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from math import exp, lgamma, log

import numpy as np
import pytest
import sympy

import exactpart as ep


def pitman_yor(sizes):
    return [3 * size - 1 for size in sizes] + [3 + len(sizes)]


def wrong_at(state):
    return lambda sizes: [w + (sizes == state and j == 1) for j, w in enumerate(pitman_yor(sizes))]


def test_a_function_is_called_once_at_each_reachable_composition():
    calls = Counter()

    def two_species(sizes):
        calls[sizes] += 1
        return [size + 1 for size in sizes] + [2 - len(sizes)]

    assert ep.check(ep.weights(two_species), 9)
    assert calls == Counter(c for n in range(1, 9) for c in ep.compositions(n) if len(c) <= 2)


def test_a_refutation_calls_the_function_no_second_time():
    calls, rule = Counter(), wrong_at((1, 2, 1))
    assert not ep.check(ep.weights(lambda sizes: calls.update([sizes]) or rule(sizes)))
    assert set(calls.values()) == {1}


@pytest.mark.parametrize(
    ("convert", "tolerance"),
    [
        (tuple, None),
        (iter, None),
        (sympy.Matrix, None),
        (np.array, None),
        (lambda w: [Fraction(x, 7) for x in w], None),
        (lambda w: [np.int64(x) for x in w], None),
        (lambda w: [sympy.sqrt(2) * x for x in w], None),
        (lambda w: [x / 3 for x in w], 1e-9),
        (lambda w: [Decimal(x) / 3 for x in w], 1e-9),
        (lambda w: np.array(w) / np.sum(w), 1e-9),
        (lambda w: np.array(w, dtype=np.float32) / 3, 1e-5),
        (lambda w: [np.float32(x) / 3 for x in w], 1e-5),
    ],
)
def test_any_kind_of_number_is_read(convert, tolerance):
    verdict = ep.check(ep.weights(lambda sizes: convert(pitman_yor(sizes))), 7)
    assert (verdict.status, verdict.n, verdict.tolerance) == ("verified", 7, tolerance)
    wrong = ep.check(ep.weights(lambda sizes: convert(wrong_at((1, 2, 1))(sizes))), 7)
    assert (wrong.status, wrong.n, wrong.tolerance) == ("refuted", 5, tolerance)


def test_a_weight_within_the_tolerance_of_zero_is_zero():
    assert 0.3 + 3 * -0.1 < 0
    assert ep.check(ep.weights(lambda c: [s + 0.1 for s in c] + [0.3 + len(c) * -0.1]), 9)


@pytest.mark.parametrize("alpha", [1e-12, 1.5e-9, 3e-9, 1e-6, 1e9, 3e9])
def test_weights_that_cross_the_threshold_are_no_refutation(alpha):
    assert ep.check(ep.weights(lambda sizes: [*sizes, alpha]), 8)


def test_a_small_weight_is_kept_in_a_prediction():
    model = ep.weights(lambda sizes: np.array([*sizes, 0.001], dtype="float32"))
    assert model.predictive((199,)) == pytest.approx((1, 0.001 / 199), rel=1e-5, abs=0)


def test_rounded_floats_beside_symbols_are_refused():
    a = sympy.Symbol("a", positive=True)
    with pytest.raises(ep.InputError, match="cannot be mixed"):
        ep.check(ep.weights(lambda sizes: [size * 0.1 * a for size in sizes] + [a]))
    with pytest.raises(ep.InputError, match="cannot be mixed"):
        ep.check(ep.weights(lambda sizes: [*sizes, a if len(sizes) < 3 else 0.0]))
    assert ep.check(ep.weights(lambda sizes: [*map(float, sizes), sympy.sqrt(2)]), 6)


def test_an_eppf_may_return_one_list_again_and_again():
    result, values = [0], {(3,): 8, (2, 1): 5, (1, 2): 2, (1, 1, 1): 4, (2,): 12, (1, 1): 12}

    def p(sizes):
        result[0] = Fraction(values.get(sizes, 24), 24)
        return result

    assert ep.check(ep.eppf(p), 3).condition == "symmetry"


def test_assumptions_that_contradict_the_range_are_bad_input():
    a = sympy.Symbol("a", positive=True)
    with pytest.raises(ep.InputError, match="No parameter value"):
        ep.check(ep.weights(lambda sizes: [*sizes, a], where="a < 0"))


def test_a_function_that_exits_gives_an_error():
    with pytest.raises(ep.FunctionError, match="SystemExit"):
        ep.check(ep.weights(lambda sizes: sys.exit(0)))


def test_the_tolerance_can_be_set():
    model = ep.weights(lambda sizes: [size + 1e-7 for size in sizes] + [1.0])
    assert not ep.check(model)
    assert ep.check(model, tolerance=1e-4).tolerance == 1e-4


def test_a_log_gamma_eppf_passes_and_is_never_proved():
    def ewens(c):
        return exp(len(c) * log(0.7) + sum(map(lgamma, c)) + lgamma(0.7) - lgamma(0.7 + sum(c)))

    assert ep.check(ep.eppf(ewens)).status == "verified"
    assert ep.check(ep.eppf(lambda c: ewens(c) * (1 + 1e-7 * (len(c) == 2)))).n == 2


def test_a_function_may_return_symbols_whose_assumptions_are_the_range():
    positive, real = sympy.Symbol("a", positive=True), sympy.Symbol("a", real=True)
    assert ep.weights(lambda sizes: [*sizes, positive]).parameters == ("a",)
    assert ep.check(ep.weights(lambda sizes: [*sizes, positive]), 6)
    assert not ep.check(ep.weights(lambda sizes: [*sizes, positive - 1]), 6)
    verdict = ep.check(ep.weights(lambda sizes: [s + real for s in sizes] + [1]))
    assert (verdict.n, verdict.parameters) == (3, {"a": 1})


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ([1], "must return 2 values"),
        ([1, 1, 1], "must return 2 values"),
        (None, "must return 2 values"),
        ({0: 1, 1: 1}, "must return 2 values"),
        ([1, float("nan")], "NaN"),
        (np.array([1, np.inf]), "finite"),
        ([1, "1"], "not a real number"),
        ([1, sympy.sqrt(-0.5)], "not a real number"),
        ([1, sympy.true], "not a real number"),
        ([1, Decimal("sNaN")], "NaN"),
        ([1, 1j], "not a real number"),
    ],
)
def test_a_bad_result_is_named_with_its_state(result, words):
    with pytest.raises(ep.InputError, match=rf"\(\(1,\)\) returned .*{words}"):
        ep.check(ep.weights(lambda sizes: result))


def test_a_bad_result_at_a_later_arrangement_is_named_too():
    def rule(sizes):
        return [*sizes, float("nan") if sizes == (1, 1, 2) else 1.0]

    with pytest.raises(ep.InputError, match=r"rule\(\(1, 1, 2\)\).*NaN"):
        ep.check(ep.weights(rule))


@pytest.mark.parametrize("workers", [None, 2])
def test_an_exception_is_shown_with_the_state_that_raised_it(workers):
    def rule(sizes):
        return [*sizes, 1 // (sizes != (1, 2))]

    with pytest.raises(ep.FunctionError, match=r"rule\(\(1, 2\)\) raised ZeroDivisionError"):
        ep.check(ep.weights(rule), workers=workers)


def test_an_interrupt_reports_the_n_reached():
    def rule(sizes):
        if sum(sizes) == 6:
            raise KeyboardInterrupt
        return [*sizes, 1]

    with pytest.raises(KeyboardInterrupt, match="up to n = 6"):
        ep.check(ep.weights(rule))


MODELS = [
    ep.weights(lambda sizes: [*sizes, 0.1]),
    ep.weights(lambda c: [s + (c == (1, 2, 1, 3, 1, 1, 2, 1, 1) and s == 3) for s in c] + [1]),
    ep.weights("n_j + if(n > 6 and j == 2, sqrt(a), 0)", 1, where="a > 0"),
    ep.eppf(lambda c: Fraction(len(c) == 1)),
    ep.pitman_yor(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_workers_give_the_serial_verdict(model):
    serial = ep.check(model, 14, method="enumerate").to_json()
    assert ep.check(model, 14, method="enumerate", workers=2).to_json() == serial
    with ThreadPoolExecutor(2) as threads:
        assert ep.check(model, 14, method="enumerate", workers=threads).to_json() == serial


def dying_rule(marker=None):
    """Kill the worker at one state: every time, or only the first if given a file to note it."""
    parent = os.getpid()

    def rule(sizes):
        if sizes == (1, 3, 2) and os.getpid() != parent and not (marker and marker.exists()):
            if marker:
                marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [size**2 if sum(sizes) > 7 else size for size in sizes] + [1]

    return ep.weights(rule)


def test_a_killed_worker_gives_a_clear_error():
    with ProcessPoolExecutor(2) as pool, pytest.raises(ep.WorkerError, match="no verdict"):
        ep.check(dying_rule(), 10, workers=pool)


def test_a_dask_cluster_gives_the_serial_verdict_though_a_worker_dies(tmp_path):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for model in (MODELS[1], dying_rule(tmp_path / "died")):
            verdict = ep.check(model, 14, workers=client.get_executor())
            assert verdict.status == "refuted"
            assert verdict.to_json() == ep.check(model, 14).to_json()
    assert (tmp_path / "died").exists()
