"""What the prover reaches: models as papers print them, and failures that come late."""

from pathlib import Path

import pytest

import exactpart as ep

LINES = (Path(__file__).parents[1] / "cases" / "printed_models.txt").read_text("utf-8").splitlines()
PRINTED = [line for line in LINES if not line.startswith("#")]
RESTAURANT = "prod((n_j-1)!)/n!"


def test_at_least_95_percent_of_the_printed_models_are_proved_and_the_rest_verified():
    statuses = [ep.check(model).status for model in PRINTED]
    assert set(statuses) <= {"proved", "verified"}
    assert statuses.count("proved") >= 0.95 * len(PRINTED)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("eppf(prod((n_j-1)!)*(1/(2*n!) + 2^k/(2*(n+1)!)))", None),
        ("eppf(w*a^k*prod((n_j-1)!)/rf(a,n) + (1-w)*ff(2,k)/2^n) where 0 < w < 1, a > 0", None),
        ("eppf(w*a^k*prod((n_j-1)!)/rf(a,n) + (1-w)*ff(2,k)/2^n)", None),
        ("eppf(prod((n_j-1)!)/(2*(n+1)!) + n*prod((n_j-1)!)/(2*(n+1)!) + ff(2,k)/2^(n+1))", None),
        ("eppf(if(k<=3, ff(3,k)/3^n, 0))", "coupon(3)"),
        ("eppf(if(n==1, 1, if(k==1, 1/2, if(k==n, 1/2, 0))))", None),
        ("eppf(exp(k*log(a) + lgamma(a) - lgamma(a+n) + sum(lgamma(n_j)))) where a > 0", "crp(a)"),
        (
            "weights(rf(1-s,n_j)/rf(1-s,n_j-1), t + k*s) where 0 <= s < 1, t > -s",
            "pitman_yor(sigma=s, theta=t)",
        ),
        ("weights(exp(lgamma(n_j + 1) - lgamma(n_j)), a) where a > 0", "crp(a)"),
    ],
)
def test_terms_cases_logarithms_and_ratios_are_proved(model, family):
    verdict = ep.check(model)
    assert (verdict.status, verdict.family) == ("proved", family)
    assert "Proved" in verdict.to_text() and verdict.to_dict()["proof"]["steps"]


@pytest.mark.parametrize(
    ("model", "n"),
    [
        ("weights(n_j + binomial(n_j, 20), 1)", 21),
        ("weights(n_j + binomial(n_j, 200), 1)", 201),
        ("weights(n_j, 1 + binomial(k, 25))", 26),
        ("weights(n_j, sum(count(i), i=1..20)/k)", 22),
        ("weights(n_j, sum(i*count(i), i=1..40)/n)", 42),
        ("eppf(prod((min(n_j, 400) - 1)!)/n!)", 401),
        ("eppf(prod((n_j - 1 + floor(n_j/50))!)/n!)", 50),
        ("eppf(prod((n_j-1)!)/min(n, 300)!)", 301),
        (f"eppf({RESTAURANT}*(1 + binomial(n, 30)))", 30),
        (f"eppf(if(n <= 40, {RESTAURANT}, 0))", 41),
        ("eppf(if(k <= 29, ff(30, k)/30^n, 0))", 30),
    ],
)
def test_a_late_failure_inside_a_factorial_a_binomial_or_a_case_is_found(model, n):
    verdict = ep.check(model)
    assert (verdict.status, verdict.n) == ("refuted", n)


@pytest.mark.parametrize(
    "formula",
    [
        f"{RESTAURANT}/2 + (k - 25)/(k - 25)*if(k == 1, 1/2, 0)",
        f"{RESTAURANT}/2 + if(k == 1, 1/2, 0) + 2^n*if(1/(n - 25) > 0, 0, 0)",
        f"{RESTAURANT} + 0*(25 - n)!",
        "prod((n_j-1)!)*(1000001/n! - 2^k/(n+1)!)/10^6",
        f"{RESTAURANT}*(1 + 0/if(n == 1, 23!, Gamma(25 - n)))",
    ],
)
def test_a_late_pole_or_sign_is_not_lost_in_rewriting(formula):
    verdict = ep.check(ep.eppf(formula))
    assert verdict.status == "refuted" or (verdict.status == "verified" and verdict.n < 26)


def test_no_step_is_written_that_takes_one_case_of_the_state_for_all():
    verdict = ep.check("eppf(if(n==1, 1, if(k==1, 1/2, if(k==n, 1/2, 0))))")
    assert "This cannot be" not in verdict.to_latex()
    with pytest.raises(ep.InputError, match="cannot be written for Coq"):
        verdict.to_coq()
