"""Growth is held against the literature, and against exact laws of many items."""

import json
from fractions import Fraction
from math import cosh, exp, expm1, pi, sqrt

import pytest
import sympy
from flint import fmpq

import exactpart as ep
from exactpart.candidates.generic import N
from exactpart.consequences.frequency import Frequency
from exactpart.models.model import candidate_of

C = pi / cosh(sqrt(3) * pi / 2)


@pytest.mark.parametrize(
    ("model", "mean", "dust", "species"),
    [
        ("crp(2)", "2*log(n)", 0, (0, 0, 0)),
        ("pitman_yor(sigma=1/2, theta=1)", "4*sqrt(n/pi)", 0, (0, 0, 0)),
        ("gnedin(gamma=1/2)", "sqrt(pi*n)/2", 0, (1 / 2, 1 / 8, 1 / 16)),
        ("gnedin(gamma=1, zeta=1)", "log(n)", 0, (C, C / 2, C / 4)),
        ("gnedin(gamma=3, zeta=3)", "3/2", 0, (3 * C / 2, 3 * C / 4, C / 8)),
        ("with_dust(crp(1), 1/4)", "n/4", Fraction(1, 4), (0, 0, 0)),
        ("with_dust(with_dust(coupon(1), 1/2), 1/2)", "3*n/4", Fraction(3, 4), (0, 0, 0)),
        ("with_dust(coupon(2), 0)", "2", 0, (0, 1, 0)),
        ("eppf(ff(3, k)/3^n)", "3", 0, (0, 0, 1)),
        ("weights(n_j + 1/3, (2 - k)/3)", "2", 0, (0, 1, 0)),
        ("weights(1, 0)", "1", 0, (1, 0, 0)),
        ("weights(0, 1)", "n", 1, (0, 0, 0)),
        ("paintbox([1/2, 1/4, 1/4])", "3", 0, (0, 0, 1)),
        ("paintbox([1/2, 1/4])", "n/4", Fraction(1, 4), (0, 0, 0)),
        (
            "mixture([(1/2, crp(1)), (1/4, coupon(2)), (1/4, crp(3))])",
            "5*log(n)/4",
            0,
            (0, 0.25, 0),
        ),
        ("mixture([(1/2, weights(0, 1)), (1/2, coupon(1))])", "n/2", Fraction(1, 2), (0.5, 0, 0)),
        ("weights(n_j, if(n == 31, 2, 2*(n + 1)/(n + 1)))", "2*log(n)", 0, (0, 0, 0)),
        ("product_partition(2*(n_j - 1)!)", "2*log(n)", 0, (0, 0, 0)),
    ],
)
def test_known_growth(model, mean, dust, species):
    growth = ep.growth_of(model)
    assert growth.mean.subs("n", 7) == sympy.S(mean).subs("n", 7)
    assert growth.dust == dust
    assert [float(growth.species(m)) for m in (1, 2, 3)] == pytest.approx(species, rel=1e-12)


@pytest.mark.parametrize(
    "model",
    [
        "weights(n_j - 2/3, 5/2 + 2*k/3)",
        "pitman_yor(sigma=sqrt(2)/2, theta=-1/2)",
        "crp(7/3)",
        "gnedin(gamma=1/5)",
        "weights((n_j + 1)*(n - k + 1/2), k^2 - k/2 + 1)",
        "gnedin(gamma=1/3, zeta=-1/2)",
        "gnedin(gamma=1, zeta=2)",
        "gibbs(v=rf(1, k - 1)*rf(1/2, k - 1)*rf(1/2, n - k)/((n - 1)!*rf(3/2, n - 1)), sigma=-1)",
    ],
)
def test_the_certified_mean_gains_what_the_asymptote_gains(model):
    """A difference takes out the constant term, which is slow to fade beside log n."""
    asymptote = ep.growth_of(model).mean
    low, high = 1000, 2000
    means = [float(ep.block_count_law(model, n, digits=10).mean()) for n in (low, high)]
    gain = float(asymptote.subs("n", high) - asymptote.subs("n", low))
    assert means[1] - means[0] == pytest.approx(gain, rel=0.01)


@pytest.mark.parametrize(
    "model", ["gnedin(gamma=3, zeta=5)", "gnedin(gamma=7, zeta=12)", "gnedin(gamma=5/2, zeta=2)"]
)
def test_the_law_of_many_items_is_near_that_of_the_species(model):
    growth, law = ep.growth_of(model), ep.block_count_law(model, 1000, digits=10)
    assert float(growth.mean) == pytest.approx(float(law.mean()), rel=0.01)
    for m in range(1, 5):
        assert float(growth.species(m)) == pytest.approx(float(law.pmf(m)), rel=0.03)


def test_an_eppf_that_holds_a_sum_has_its_mean_read_off_one_block():
    tilted = "eppf(t^k*prod((n_j - 1)!)*(t + 1)*(t + sum(n_j*(n_j + 1)))/rf(t, n + 2))"
    assert str(ep.growth_of(ep.parse(tilted, "t > 0")).mean) == "t*log(n)"


@pytest.mark.parametrize("beta", [fmpq(1, 3), fmpq(1)])
def test_a_double_pole_brings_a_logarithm(beta, monkeypatch):
    """No model at hand has one. So take W = XY/2, for X and Y from Beta(β, 1), and integrate."""
    restaurant = candidate_of(ep.crp(1))
    frequency = Frequency(restaurant, restaurant)
    monkeypatch.setattr(frequency, "eppf", lambda sizes: (beta / (beta + 1)) ** 2 / 2)
    monkeypatch.setattr(frequency, "_staying", lambda m: ((N + beta) / (N + beta + 1)) ** 2 / 2)
    constant, power, logs = frequency.order()
    b, log_n = float(beta), 500

    def blocks(t):
        """Give (1 - (1 - W)^n)/W at XY = e^-t, times the density of t, over n^(1 - β)."""
        found = -expm1(-exp(log_n - t) / 2)
        return 2 * found * b**2 * t * exp((1 - b) * (t - log_n))

    assert power == 1 - beta
    mean = sum(blocks(t / 10) for t in range(10 * (log_n + 200))) / 10
    assert mean == pytest.approx(float(constant) * log_n**logs, rel=0.01)


@pytest.mark.parametrize(
    ("model", "where", "values"),
    [
        ("crp(a)", None, {"a": "3/2"}),
        ("pitman_yor()", "0 < sigma < 1", {"sigma": "1/3", "theta": "0"}),
        ("gnedin()", "0 < gamma < 1", {"gamma": "1/3"}),
        ("gnedin(gamma=1/2, zeta=z)", "z > 0", {"z": "2"}),
        ("dirichlet_multinomial(m=2, gamma=g)", None, {"g": "1/3"}),
        ("mixture([(w, crp(1)), (1 - w, coupon(2))])", None, {"w": "0"}),
    ],
)
def test_a_formula_in_symbols_has_the_values_of_the_members(model, where, values):
    family = ep.parse(model, where)
    general, member = ep.growth_of(family), ep.growth_of(family.subs(values))
    point = {sympy.Symbol(name): sympy.S(x) for name, x in (values | {"n": 9}).items()}
    for x, y in (general.mean, member.mean), (general.species(2), member.species(2)):
        assert complex(sympy.S(x).subs(point)) == pytest.approx(complex(sympy.S(y).subs(point)))


@pytest.mark.parametrize(
    ("model", "where"),
    [
        ("pitman_yor()", None),  # σ may have either sign
        ("pitman_yor()", "sigma >= 0"),
        ("gnedin()", None),
        ("gnedin(gamma=g, zeta=3)", "0 < g < 2 and g != 1"),
        ("generalized_gamma(sigma=1/2, beta=1)", None),
        ("from_compositions({(3, 3): 1})", None),
    ],
)
def test_what_the_argument_does_not_settle_is_undecided(model, where):
    with pytest.raises(ep.UndecidedError):
        ep.growth_of(ep.parse(model, where))


def test_the_species_may_be_unsettled_where_the_mean_is_not():
    growth = ep.growth_of("with_dust(coupon(2), w)")
    assert str(growth.dust) == "w"
    with pytest.raises(ep.UndecidedError):
        growth.species(2)  # 1 at w = 0, and otherwise 0


def test_bad_questions_are_refused():
    with pytest.raises(ep.RefutedError):
        ep.growth_of("weights(n_j^2, 1)")
    for m, error in (0, ep.InputError), (1.5, ep.InputError), (1001, ep.LimitError):
        with pytest.raises(error):
            ep.growth_of("crp(1)").species(m)


def test_growth_says_itself():
    growth = ep.growth_of("crp(2)")
    assert str(growth).endswith("asymptotic to 2log(n).")
    assert json.loads(growth.to_json()) == {"mean": "2*log(n)", "dust": "0"}
    assert str(ep.growth_of("gnedin(gamma=1/2, zeta=1)")).endswith("a constant times √n.")
