"""Long indexed products, switches on a parameter and empty products change no law."""

from fractions import Fraction
from math import exp, factorial

import pytest

import exactpart as ep
from exactpart.candidates.structure import LinearRule

MANY = (30, 8, 4, 2, 2) + (1,) * 30  # more blocks than a product is multiplied out for
JOIN = "prod(rf(1-s, n_j-1))"
SWITCHED = ep.eppf(f"if(s==0, 1, s^(k-1)*rf(1/s+1, k-1))*{JOIN}/n!", where="0 <= s < 1")
NAMED = ep.pitman_yor(sigma="s", theta=1, where="0 <= s < 1")


def test_a_long_indexed_product_keeps_its_parameter_in_a_fit():
    found = ep.fit(ep.eppf(f"prod(1 + i*s, i=1..k-1)*{JOIN}/rf(2, n-1)", where="0 <= s < 1"), MANY)
    assert float(found["s"]) == pytest.approx(0.829680, abs=1e-6)
    assert float(found.log_eppf) == pytest.approx(-102.204, abs=1e-3)


def test_a_long_indexed_product_keeps_its_parameter_under_a_prior():
    model = ep.eppf("prod(t + i/2, i=1..k-1)*prod(rf(1/2, n_j-1))/rf(t+1, n-1)", where="t > 0")
    p = ep.with_prior(model, t="Gamma(shape=2, rate=1)").eppf(MANY)
    assert str(p) == "9.43920910339724e-48"


def test_a_long_indexed_product_keeps_its_parameter_in_a_construction():
    model = ep.eppf("a^k*prod((n_j-1)!)/prod(a+i, i=0..n-1)", where="a > 0")
    assert ep.with_dust(model, "1/2").eppf((40,)).subs("a", 1) == Fraction(1, 40 * 2**40)


def test_a_switch_on_a_parameter_under_a_prior():
    assert ep.with_prior(SWITCHED, s="Beta(a=1, b=1)").eppf((1, 1)) == 0.75  # E (1 + s)/2


def test_a_switch_that_a_discrete_prior_reaches_is_kept():
    model = ep.with_prior(ep.weights("n_j", "if(a == 0, 5, a)", where="a >= 0"), a="Poisson(1)")
    expected = sum(exp(-1) / factorial(a) / (1 + (a or 5)) for a in range(20))
    assert float(model.eppf((2,))) == pytest.approx(expected, rel=1e-12)


def test_a_switch_inside_the_support_of_a_density_is_refused():
    rule = ep.weights("n_j", "if(a > 1, 2, 1)", where="a >= 0")
    with pytest.raises(ep.UndecidedError):
        ep.with_prior(rule, a="Gamma(shape=1, rate=1)").eppf((2,))


def test_a_switch_on_a_parameter_in_a_fit():
    assert float(ep.fit(SWITCHED, (5, 2, 1, 1, 1, 1))["s"]) == pytest.approx(0.517766, abs=1e-6)


def test_a_switch_on_a_parameter_in_a_construction():
    dusty, named = (ep.with_dust(model, "1/2") for model in (SWITCHED, NAMED))
    assert ep.check(dusty, 4).status != "refuted"
    assert ep.same_law(dusty, named, 4).status != "refuted"
    third = Fraction(1, 3)
    assert dusty.eppf((2, 1, 1)).subs("s", third) == named.subs(s=third).eppf((2, 1, 1))


def test_a_switch_on_a_parameter_in_the_sampler_of_a_prior():
    draws = ep.sample(ep.with_prior(SWITCHED, s="Beta(a=1, b=1)"), 2, size=4000, rng=1)
    assert draws[:, 1].mean() == pytest.approx(0.75, abs=0.03)


def test_an_empty_product_has_no_pole():
    rule = ep.weights("n_j", "prod(1/(k-2), i=3..k)")  # which is 1 for up to three blocks
    assert dict(ep.block_count_law(rule, 4)) == dict(ep.block_count_law("crp(1)", 4))
    assert ep.discovery_probability(rule, 1, given=(2,)) == Fraction(1, 4)


def test_a_product_that_is_empty_at_the_first_item_has_no_pole():
    law = ep.block_count_law("weights(n_j, prod(i/(n-1), i=1..n-1))", 3)
    assert dict(law) == {1: Fraction(1, 3), 2: Fraction(1, 2), 3: Fraction(1, 6)}


def test_a_rule_is_asked_itself_where_its_linear_form_has_no_value(monkeypatch):
    rule, weights = ep.weights("n_j", "k^2"), LinearRule.weights
    expected = ep.shape_law(rule, 5).map(len)

    def with_a_pole(self, n, k):
        return [x * (k - 2) / (k - 2) for x in weights(self, n, k)]

    monkeypatch.setattr(LinearRule, "weights", with_a_pole)
    assert dict(ep.block_count_law(rule, 5)) == dict(expected)


def test_a_pole_behind_a_step_of_probability_0_is_not_reached():
    rule = ep.weights("n_j + 1", "(m - k)*(k - 3)/(k - 3)", where="m == 1 or m == 2")
    assert dict(ep.block_count_law(rule, 5).subs(m=2)) == {1: Fraction(1, 3), 2: Fraction(2, 3)}
    assert rule.subs(m=2).eppf((1, 1, 1, 1, 10**9)) == 0


def test_a_sample_at_which_an_eppf_is_undefined_is_not_called_impossible():
    with pytest.raises(ep.InputError, match="undefined"):
        ep.block_count_law("eppf(prod((n_j-1)!)/n!*(k-2)/(k-2))", 2, given=(1, 1))


def test_a_prior_may_draw_a_slope_of_0():
    model = ep.parse("with_prior(weights(m*n_j+1, 3-k), m=Poisson(1))")
    draws = ep.sample(model, 12, size=2000, rng=1)
    assert draws.max() == 2
    assert (draws[:, 1] == 0).mean() == pytest.approx(float(model.eppf((2,))), abs=0.04)


def test_parts_that_are_laws_for_no_common_value_are_refuted():
    assert ep.check("coagulate(weights(n_j, a), weights(n_j, -1-a))").status == "refuted"


def test_a_law_in_floats_and_symbols_is_tabulated_where_its_symbols_cancel():
    law = ep.block_count_law(ep.pitman_yor(sigma=1 / 7), 3).given(lambda k: k == 2)
    assert law.table().rows == ((2, 1),)
