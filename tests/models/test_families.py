"""Each family against its definition, and at the edges of its range."""

import json
from fractions import Fraction as F
from itertools import product
from math import factorial, prod

import mpmath
import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands


def rising(x, m):
    return prod(x + i for i in range(m))


def test_dirichlet_multinomial_and_coupon_are_partitions_of_urn_draws():
    m, gamma, n = 3, F(2, 3), 4
    urn, uniform = dict.fromkeys(ep.set_partitions(n), 0), dict.fromkeys(ep.set_partitions(n), 0)
    for draws in product(range(m), repeat=n):
        partition = ep.SetPartition.from_labels(draws)
        urn[partition] += prod(rising(gamma, draws.count(i)) for i in range(m)) / rising(
            m * gamma, n
        )
        uniform[partition] += F(1, m**n)
    assert {x: ep.dirichlet_multinomial(m=m, gamma=gamma).probability(x) for x in urn} == urn
    assert {x: ep.coupon(m).probability(x) for x in uniform} == uniform


def test_gnedin_has_the_eppf_of_his_paper():
    gamma = F(2, 5)
    for shape in ep.shapes(6):
        n, k = 6, len(shape)
        above = factorial(k - 1) * rising(1 - gamma, k - 1) * rising(gamma, n - k)
        v = above / (factorial(n - 1) * rising(1 + gamma, n - 1))
        assert ep.gnedin(gamma=gamma).eppf(shape) == v * prod(map(factorial, shape))


def test_gnedins_range_is_what_a_scan_over_k_finds():
    def in_range(gamma, zeta):
        weights = [k * k - gamma * k + zeta for k in range(1, 40)]
        first = next((w for w in weights if w <= 0), 0)
        return gamma >= 0 and first == 0 and 2 * gamma + weights[0] > 0

    def accepted(gamma, zeta):
        try:
            return ep.gnedin(gamma=gamma, zeta=zeta).parameters == ()
        except ep.InputError:
            return False

    grid = list(product([F(i, 2) for i in range(-1, 17)], [F(i, 2) for i in range(-3, 35)]))
    assert [x for x in grid if accepted(*x)] == [x for x in grid if in_range(*x)]


def test_gnedin_stops_at_a_whole_root():
    assert ep.gnedin(gamma=7, zeta=10).predictive((1, 1))[-1] == 0
    assert ep.gnedin().where == "0 <= gamma <= 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("coupon(0)", "m=0 is outside .*m >= 1"),
        ("coupon(5/2)", "m=5/2 is outside .*m integer"),
        ("dirichlet_multinomial(m=2, gamma=0)", "gamma=0 is outside .*gamma > 0"),
        ("dirichlet_multinomial(2, 1)", "by keyword"),
        ("gnedin(gamma=3/2)", "gamma=3/2.* is outside .*gamma <= 1"),
        ("gibbs(v=1, sigma=1)", "sigma=1 is outside .*sigma < 1"),
        ("gibbs(v=n_j, sigma=0)", "formula in n and k"),
        ("gibbs(v=prod(n_j), sigma=0)", "formula in n and k"),
        ("gibbs(sigma=0)", "needs v"),
        ("generalized_gamma(sigma=1, beta=1)", "sigma=1.* is outside .*sigma < 1"),
        ("generalized_gamma(sigma=1/2, beta=-1)", "beta=-1 is outside .*beta >= 0"),
        ("mixture([(1/2, crp(1)), (1/3, crp(2))])", "sum to 5/6, but their sum must be 1"),
        ("mixture([(-1/2, crp(1)), (3/2, crp(2))])", "weight=-1/2 is outside"),
        ("mixture([crp(1), crp(2)])", r"\(weight, model\) pairs"),
        ("mixture([(crp(1), 1)])", "a model is written as"),
        ("mixture([])", r"\(weight, model\) pairs"),
        ("mixture([(1/2, crp(a)), (1/2, crp(-a))])", "No parameter value"),
    ],
)
def test_bad_arguments_are_refused_with_the_value_and_the_range(text, message):
    with pytest.raises(ep.InputError, match=message):
        ep.parse(text)


def test_gibbs_trusts_no_v():
    verdict = ep.check(ep.gibbs(v="1/n!", sigma="1/2"))
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 2, "probability")


@pytest.mark.parametrize(("sigma", "beta"), [("1/2", "1"), ("4/5", "6/5"), ("1/7", "30")])
def test_generalized_gamma_agrees_with_quadrature(sigma, beta):
    model, mp = ep.generalized_gamma(sigma=sigma, beta=beta), mpmath.mp.clone()
    mp.dps = 25
    s, b = mp.mpmathify(sigma), mp.mpmathify(beta)
    for n, k in [(2, 1), (7, 3), (19, 19)]:

        def integrand(x, n=n, k=k):
            return x ** (k - 1) * (1 - (b / x) ** (1 / s)) ** (n - 1) * mp.exp(b - x)

        v = s ** (k - 1) / mp.gamma(n) * mp.quad(integrand, [b, b + 10, b + 50, mp.inf])
        p = model.eppf((n - k + 1, *[1] * (k - 1)))
        assert abs(p / (v * mp.rf(1 - s, n - k)) - 1) < 1e-14


def test_generalized_gamma_gives_the_published_figure():
    """From the README of github.com/konkam/GibbsTypePriors."""
    law = ep.block_count_law(ep.generalized_gamma(sigma="0.8", beta="1.2"), 500, digits=15)
    assert abs(law[10] - 8.984618037609e-11) <= 1e-23
    assert float(sum(law.values())) == pytest.approx(1, rel=1e-13)


def test_generalized_gamma_is_listed_only_within_a_tolerance():
    model = ep.generalized_gamma(sigma="1/2", beta=1)
    assert ep.check(model, 6, method="enumerate").tolerance == 1e-9
    verdict = ep.check(model, 6, tolerance=1e-40, method="enumerate")
    assert (verdict.status, verdict.tolerance) == ("verified", 1e-40)
    assert ep.check(ep.generalized_gamma(sigma="1/2"), method="enumerate").status == "undecided"
    assert ep.generalized_gamma().subs(sigma="1/2", beta=1).eppf((2,)) == model.eppf((2,))


def test_generalized_gamma_gives_decimals_in_trees_and_witnesses():
    model = ep.generalized_gamma(sigma="1/2", beta=1)
    leaf = ep.partition_tree(2, model).nodes[ep.partition_of("aa")]
    assert float(leaf["probability"]) == pytest.approx(float(model.eppf((2,))), rel=1e-14)
    verdict = ep.check(ep.mixture([(0.5, model), (0.5, "size_biased_sticks(a=2, b=2)")]))
    first, second = verdict.witness
    assert abs(float(first.probability - second.probability)) == pytest.approx(1 / 40)


def test_generalized_gamma_without_tilt_is_pitman_yor():
    ours, theirs = ep.generalized_gamma(sigma="1/3", beta=0), ep.pitman_yor(sigma="1/3", theta=0)
    assert all(ours.eppf(shape) == theirs.eppf(shape) for shape in ep.shapes(6))


def test_mixture_of_finite_mixtures_has_the_v_of_miller_and_harrison():
    prior = {1: F(1, 2), 2: F(1, 3), 5: F(1, 6)}
    model = ep.mixture((w, ep.dirichlet_multinomial(m=m, gamma=2)) for m, w in prior.items())
    for shape in ep.shapes(6):
        k = len(shape)
        v = sum(w * rising(m - k + 1, k) / rising(2 * m, 6) for m, w in prior.items())
        assert model.eppf(shape) == v * prod(rising(2, size) for size in shape)


def test_mixture_answers_in_the_users_symbols():
    w, a = sympy.Symbol("w", positive=True), sympy.Symbol("a", positive=True)
    model = ep.mixture([(w, ep.crp(a)), (1 - w, ep.coupon(1))])
    assert sympy.cancel(model.eppf((1, 1)) - w * a / (a + 1)) == 0


def test_mixture_in_decimals_needs_a_value_for_each_symbol():
    text = "mixture([(w, generalized_gamma(sigma=1/2, beta=1)), (1 - w, crp(1))])"
    assert ep.check(text).status == "proved"
    with pytest.raises(ep.InputError, match="give w"):
        ep.check(text, 3, method="enumerate")
    with pytest.raises(ep.InputError, match="give one to w"):
        ep.block_count_law(text, 3)


def test_symbolic_weights_are_held_to_a_sum_of_one():
    model = ep.parse("mixture([(u, crp(1)), (w, crp(2))])")
    assert ep.check(model).status == "proved"
    with pytest.raises(ep.InputError, match="outside"):
        model.subs(u="1/2", w="1/3")


def test_mixture_with_a_rule_that_is_not_exchangeable_has_no_eppf():
    model = ep.parse("mixture([(1/2, crp(1)), (1/2, weights(n_j^2, 1))])")
    assert model.eppf((2,)) == F(1, 2)
    with pytest.raises(ep.RefutedError, match="component weights"):
        model.eppf((2, 1))
    with pytest.raises(ep.RefutedError, match="component weights"):
        ep.check(model)


def test_mixture_with_a_wrong_eppf_is_refuted():
    verdict = ep.check("mixture([(1/2, crp(1)), (1/2, size_biased_sticks(a=2, b=2))])")
    assert (verdict.status, verdict.n, verdict.condition) == ("refuted", 3, "symmetry")
    hidden = ep.check("mixture([(1/2, crp(1)), (1/2, eppf((-1/4)^k*prod((n_j-1)!)/rf(-1/4, n)))])")
    assert (hidden.status, hidden.n, hidden.condition) == ("refuted", 2, "probability")


@pytest.mark.parametrize("workers", [None, 2])
def test_mixture_carries_the_tolerance_of_a_component_in_floats(workers):
    model = ep.mixture([(0.3, ep.weights(lambda sizes: [*sizes, 0.1])), (0.7, ep.crp(2))])
    verdict = ep.check(model, 5, workers=workers)
    assert (verdict.status, verdict.tolerance) == ("verified", 1e-9)


def test_families_command_lists_each_with_its_range():
    text = CliRunner().invoke(commands, ["families"]).output
    assert "coupon(m)\n  block j ∝ 1, new block ∝ m - k\n  Range: m >= 1, m integer" in text
    rows = json.loads(CliRunner().invoke(commands, ["families", "--format", "json"]).output)["rows"]
    assert all(row["call"] in text and row["range"] in text for row in rows)
    assert len(rows) == text.count("Range:")


@pytest.mark.parametrize(("sigma", "beta"), [("1/2", 1), ("7/10", 300), ("101/300", 2)])
def test_the_generalised_gamma_is_its_integral(sigma, beta):
    """V(n, k) = σ^(k - 1)/Γ(n) ∫ (1 - (β/t)^(1/σ))^(n - 1) t^(k - 1) e^(β - t) dt, from t = β."""
    s, n, k = float(F(sigma)), 40, 39

    def integrand(t):
        return (1 - (beta / t) ** (1 / s)) ** (n - 1) * t ** (k - 1) * mpmath.exp(beta - t)

    integral = mpmath.quad(integrand, [beta + x for x in range(0, 400, 20)])
    p = (1 - s) * s ** (k - 1) / mpmath.gamma(n) * integral
    found = ep.generalized_gamma(sigma=sigma, beta=beta).eppf((2, *[1] * (k - 1)))
    assert abs(found / p - 1) < 1e-11
