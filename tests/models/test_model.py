import pickle
from fractions import Fraction

import numpy
import numpy as np
import pytest
import sympy

import exactpart as ep

ALPHA = sympy.Symbol("alpha")
EWENS = "alpha^k prod((n_j - 1)!)/rf(alpha, n)"


def test_the_restaurants_eppf_and_ppf_give_each_other():
    rule, formula = ep.crp(), ep.eppf(EWENS, where="alpha > 0")
    for sizes in (c for n in range(1, 6) for c in ep.compositions(n)):
        expected = [size / (ALPHA + sum(sizes)) for size in (*sizes, ALPHA)]
        assert list(formula.predictive(sizes)) == list(rule.predictive(sizes)) == expected
        assert rule.eppf(sizes) == formula.eppf(sizes)
    assert rule.eppf((2, 1)) == ALPHA / ((ALPHA + 1) * (ALPHA + 2))


def test_results_are_in_the_users_own_symbols_whose_assumptions_are_the_range():
    a = sympy.Symbol("a", positive=True)
    assert ep.weights("n_j", a).predictive([1]) == (1 / (a + 1), a / (a + 1))
    assert ep.crp(2 * a).eppf([1, 1]) == 2 * a / (2 * a + 1)
    assert not ep.check(ep.weights("n_j", a - 1))


@pytest.mark.parametrize("half", ["1/2", "0.5", 0.5, Fraction(1, 2), sympy.Rational(1, 2)])
def test_a_parameter_may_be_any_kind_of_number(half):
    assert ep.crp(half).eppf(np.array([1, 1, 1, 1])) == Fraction(1, 105)
    assert ep.crp().subs(α=half) == ep.crp("1/2")


def test_a_rule_that_is_not_exchangeable_has_probabilities_but_no_eppf():
    model = ep.weights("n_j^2", 1)
    assert model.eppf((1, 1)) == Fraction(1, 2)
    assert model.probability([[1, 2], [3]]) == Fraction(1, 10)
    with pytest.raises(ep.RefutedError, match="1/10") as refusal:
        model.eppf((2, 1))
    assert refusal.value.verdict.n == 3


def test_an_inconsistent_eppf_has_values_but_no_predictions():
    model = ep.eppf("n^k prod((n_j - 1)!)/rf(n, n)")
    assert model.eppf((3,)) == Fraction(1, 10)
    with pytest.raises(ep.RefutedError, match="not consistent"):
        model.predictive((2,))


@pytest.mark.parametrize(
    "model", ["ppf(1/2, 1 - k/2)", "eppf(ff(2, k)/2^n)", "weights(1/(3 - k), (2 - k)/(3 - k))"]
)
def test_a_state_of_probability_zero_has_no_prediction(model):
    model = ep.parse(model)
    assert model.eppf((1, 1, 1, 2)) == model.probability([[1], [2], [3], [4]]) == 0
    with pytest.raises(ep.InputError, match="probability 0"):
        model.predictive((1, 1, 1))


def test_a_state_may_be_reached_only_out_of_order():
    model = ep.weights("if(n == 1, 0, 1)", 1)  # (2, 1) is reached through (1, 1) alone
    assert model.predictive((2, 1)) == (Fraction(1, 3),) * 3


def test_a_large_state_of_a_proved_rule_needs_no_walk():
    assert ep.crp(1).predictive((10**12, 2))[1] == Fraction(2, 10**12 + 3)
    with pytest.raises(ep.InputError, match="probability 0"):
        ep.weights(1, "2 - k").predictive((300, 2, 1))


def test_an_improper_rule_gives_no_number():
    with pytest.raises(ep.RefutedError, match="negative"):
        ep.weights("n_j^2", "5/2 - k").probability([[1], [2], [3], [4]])
    with pytest.raises(ep.RefutedError, match="not 1"):
        ep.ppf("n_j/(n + 1)", "2/(n + 1)").predictive((1,))


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: ep.crp(0), "alpha=0 is outside"),
        (lambda: ep.crp("1/0"), "division by 0"),
        (lambda: ep.crp("k"), "state"),
        (lambda: ep.crp().subs(beta=1), "not a parameter"),
        (lambda: ep.crp().subs(alpha=-1), "outside"),
        (lambda: ep.pitman_yor("1/2", 1), "by keyword"),
        (lambda: ep.pitman_yor(sigma="3/2"), "sigma=3/2 is outside Pitman-Yor's range"),
        (lambda: ep.pitman_yor(sigma=-1, theta="5/2"), "outside"),
        (lambda: ep.weights("n_j"), "two formulas"),
        (lambda: ep.weights("n_j", "n_j"), "inside sum"),
        (lambda: ep.weights("n_j", "a", where="a > 1, a < 0"), "No parameter value"),
        (lambda: ep.weights("n_j", "alpha", where="alhpa > 0"), "not a parameter"),
        (lambda: ep.weights("9^9^9^9", 1), "limit"),
        (lambda: ep.weights("n_j + (10^9)!", 1), "limit"),
        (lambda: ep.weights("+".join(f"a{i}" for i in range(201)), 1), "limit of 200"),
        (lambda: ep.weights("*".join(["9^999999"] * 500), 1), "limit"),
        (lambda: ep.weights("missing.py:rule"), "no file"),
        (lambda: ep.parse("crpp(1)"), "did you mean crp"),
        (lambda: ep.parse("crp(0,5)"), "decimal comma"),
        (lambda: ep.check(ep.crp(), 0), "at least 1"),
        (lambda: ep.check(ep.crp(), method="list"), "enumerate"),
        (lambda: ep.check(ep.crp(), tolerance=-1), "tolerance"),
        (lambda: ep.check(ep.crp(), workers=0), "workers"),
        (lambda: ep.check(len), "not a model"),
        (lambda: ep.crp().eppf((2, -1)), "at least 0"),
        (lambda: ep.crp(1).eppf((10**9, 10**9)), "limit"),
        (lambda: ep.eppf("ff(5/2, k)/(5/2)^n").eppf((1, 1, 1, 1)), "negative"),
        (lambda: ep.crp().eppf(3), "sequence"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(ask, words):
    with pytest.raises(ep.InputError, match=words) as refusal:
        ask()
    assert "\n" not in str(refusal.value)


def test_a_lambdas_model_and_its_law_pickle():
    model = ep.weights(lambda sizes: [*sizes, 2])
    assert pickle.loads(pickle.dumps(model)).eppf((1, 1)) == Fraction(2, 3)
    law = pickle.loads(pickle.dumps(ep.block_count_law(model, 2, digits=5)))
    assert str(law[2]) == "0.66667"


def test_a_witness_is_a_set_partition():
    model = ep.weights("n_j^2", 1)
    first, second = pickle.loads(pickle.dumps(ep.check(model).witness))
    assert {first, second} == {ep.SetPartition([[1, 2], [3]]), ep.SetPartition([[1, 3], [2]])}
    assert model.probability(first) == first.probability != second.probability
    assert type(first.restrict(2)) is ep.SetPartition


def test_a_model_pickles_after_use():
    model = ep.weights("n_j - s", "sqrt(2) + k*s", where="0 < s < 1")
    before = model.eppf((3, 2))
    assert pickle.loads(pickle.dumps(model)).eppf((3, 2)) == before


def test_subs_takes_pairs_as_sympy_does():
    assert ep.crp().subs([("alpha", 2)]) == ep.crp(2)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ep.crp(1).eppf(numpy.array(3)),
        lambda: ep.crp(1).predictive(numpy.ones((2, 2), int)),
        lambda: ep.crp().subs(["alpha", 2]),
        lambda: ep.block_count_law("crp(1)", numpy.array([2, 3])),
        lambda: ep.weights("n_j", 1, unknown=3),
        lambda: ep.paintbox("1/2").eppf([10**12]),
        lambda: ep.set_partitions(10**20),
        lambda: ep.DirichletProcess(1, {0: 1}).posterior(numpy.array(0)),
    ],
)
def test_an_argument_of_the_wrong_kind_gets_the_packages_own_error(call):
    with pytest.raises(ep.InputError):
        call()
