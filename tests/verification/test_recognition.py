"""A proved model is named from its probabilities, and the name is never wrong."""

import pytest

import exactpart as ep
from exactpart.models.model import candidate_of

NAMED = [
    ("weights(3*n_j, 2)", "crp(2/3)"),
    ("weights(n_j*(n + k), sqrt(2)*sum(n_j + 1))", "crp(sqrt(2))"),
    ("ppf(n_j/(n + 5), 5/(n + 5))", "crp(5)"),
    ("eppf(2^k*prod((n_j - 1)!)/rf(2, n))", "crp(2)"),
    ("pitman_yor(sigma=0, theta=3)", "crp(3)"),
    ("weights(2*n_j - 1, k + 3)", "pitman_yor(sigma=1/2, theta=3/2)"),
    ("pitman_yor(sigma=-2, theta=6)", "dirichlet_multinomial(m=3, gamma=2)"),
    ("weights(n_j + 1, max(3 - k, 0))", "dirichlet_multinomial(m=3, gamma=1)"),
    ("weights(n_j + 1, if(k == 1, 1, 0))", "dirichlet_multinomial(m=2, gamma=1)"),
    ("eppf(ff(3, k)/3^n)", "coupon(3)"),
    ("weights((n_j + 1)*(2*n - 2*k + 1), 2*k^2 - k)", "gnedin(gamma=1/2, zeta=0)"),
]


@pytest.mark.parametrize(("spelling", "family"), NAMED)
def test_the_name_reads_back_as_a_model_with_the_same_probabilities(spelling, family):
    model, verdict = ep.parse(spelling), ep.check(spelling)
    assert verdict.family == family
    assert f"It is {family}." in verdict.to_text()
    for shape in ep.shapes(5):
        assert (model.eppf(shape) - ep.parse(family).eppf(shape)) == 0


def test_a_name_that_holds_in_part_of_the_range_says_where():
    written = ep.check("weights(a*n_j, alpha)").to_dict()
    assert (written["family"], written["family_where"]) == ("crp(alpha/a)", "alpha/a > 0")
    narrowed = ep.check(ep.weights("a*n_j", "alpha", where="a > 0, alpha > 0")).to_dict()
    assert narrowed["family"] == "crp(alpha/a)"
    assert "family_where" not in narrowed


def test_a_name_is_read_on_the_side_of_a_max_that_the_range_lies_on():
    model = ep.weights("max(n_j, c)", "alpha", where="c <= 1, alpha > 0")
    assert ep.check(model).family == "crp(alpha)"


@pytest.mark.parametrize(
    "spelling",
    ["weights(n_j, 0)", "weights(0, 1)", "weights(n_j^2, 1)", "weights(min(n_j, 500), 1)"],
)
def test_a_degenerate_or_refuted_rule_has_no_name(spelling):
    assert ep.check(spelling).family is None


def test_agreeing_at_the_first_states_is_not_enough_for_a_name():
    from exactpart.questions.checking import family_of

    assert family_of(candidate_of(ep.weights("min(n_j, 500)", 1))) is None
    assert family_of(candidate_of(ep.weights("n_j", "if(k < 40, 1, 2)"))) is None
