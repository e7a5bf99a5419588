from fractions import Fraction

import pytest
from sympy import Symbol

import exactpart as ep

STATES = [c for n in range(1, 5) for c in ep.compositions(n)]


@pytest.mark.parametrize(
    "spelling",
    [
        "crp(3/2)",
        "pitman_yor(sigma=1/3, theta=2)",
        "gnedin(gamma=1/2)",
        "weights(n_j^2, 1)",
        "weights(j + n_j, k)",
        "weights(j n_j, 1)",
        "weights(n_j/sum(n_j^2), count(1) + 1)",
        "weights(1/(n + n_j), 1)",
        "ppf(n_j/(n + 2), 2/(n + 2))",
        "eppf(ff(5, k)/5^n)",
        "eppf(2^k prod((n_j - 1)!)/rf(2, n))",
        "gibbs(v=sigma^(k - 1) (k - 1)!/(n - 1)!, sigma=1/2)",
    ],
)
def test_the_closed_form_predicts_as_the_model_does(spelling):
    model, rule = ep.parse(spelling), ep.ppf_of(spelling)
    assert [rule.predictive(c) for c in STATES] == [model.predictive(c) for c in STATES]
    assert ep.parse(repr(rule)).predictive((2, 1)) == model.predictive((2, 1))


def test_the_range_and_the_users_symbols_are_kept():
    theta = Symbol("theta", positive=True)
    rule = ep.ppf_of(ep.crp(theta))
    old, new = ep.formulas_of(rule)
    assert ep.check(rule).status == "proved"
    assert old.subs({theta: 1, "n": 3, "n_j": 2}) == Fraction(1, 2)
    assert new.subs({theta: 1, "n": 3}) == Fraction(1, 4)


@pytest.mark.parametrize(
    ("model", "error"),
    [
        ("eppf(2 prod((n_j - 1)!)/n!)", ep.RefutedError),
        ("eppf((k - 2)^2)", ep.RefutedError),
        ("weights(-n_j, -1)", ep.RefutedError),
        ("paintbox(1/2, 1/4)", ep.InputError),
        (ep.weights(lambda sizes: [*sizes, 1]), ep.InputError),
    ],
)
def test_a_model_with_no_ppf_in_closed_form_is_refused(model, error):
    with pytest.raises(error):
        ep.ppf_of(model)


@pytest.mark.parametrize("model", ["eppf(ff(3, k)/3^n)", "weights(n_j, sum(n_j^2))"])
def test_formulas_that_sympy_cannot_hold_are_refused(model):
    with pytest.raises(ep.InputError):
        ep.formulas_of(model)
