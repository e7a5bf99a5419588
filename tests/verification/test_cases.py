import json
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import exactpart as ep

RULES = json.loads((Path(__file__).parent.parent / "cases" / "rules.json").read_text("utf-8"))
each_rule = pytest.mark.parametrize("row", RULES, ids=lambda row: row["name"])


def outcome(verdict):
    return verdict.status, verdict.n, verdict.condition


@each_rule
def test_each_listed_rule_gets_its_verdict(row):
    verdict = ep.check(ep.parse(row["model"], row.get("where")))
    if row["status"] == "verified":
        assert verdict.status == "proved" or (verdict.status == "verified" and verdict.n >= 12)
    else:
        assert outcome(verdict) == (row["status"], row.get("n"), row.get("condition"))
    assert pickle.loads(pickle.dumps(verdict)).to_json() == verdict.to_json()
    assert verdict.to_latex().isascii()


@each_rule
def test_listing_the_states_gives_the_same_verdict(row):
    verdict = ep.check(ep.parse(row["model"], row.get("where")), 11, method="enumerate")
    if row.get("n", 12) <= 11:
        assert outcome(verdict) == ("refuted", row["n"], row["condition"])
    else:
        assert outcome(verdict) == ("verified", 11, None)


def test_the_json_of_a_refutation_is_concrete():
    assert json.loads(ep.check(ep.weights("n_j^2", "alpha")).to_json()) == {
        "status": "refuted",
        "n": 3,
        "condition": "balance",
        "parameters": {"alpha": "1"},
        "tolerance": None,
        "state": [1],
        "witness": [
            {"partition": [[1, 2], [3]], "probability": "1/10"},  # 1/2 · 1/5
            {"partition": [[1, 3], [2]], "probability": "1/6"},  # 1/2 · 1/3
        ],
    }


# Each n is worked out by hand: the first state whose weight is off has n - 1 items.
@pytest.mark.parametrize(
    ("model", "where", "n", "condition"),
    [
        ("weights(min(n_j, 5000), alpha)", None, 5002, "balance"),
        ("weights(min(n_j, c), 1)", "c >= 100", 102, "balance"),
        ("weights(n_j + floor(n_j/700), 1)", None, 701, "balance"),
        ("weights(n_j + floor(log(n_j)/5), 1)", None, 150, "balance"),  # e^5 = 148.4
        ("weights(min(n_j, sqrt(60 n_j)), 1)", None, 62, "balance"),
        ("weights((min(n_j, 300) + 1)(n - k + 1/2), k(k - 1/2))", None, 302, "balance"),
        ("weights(n_j - 1/2, 1 + min(k, 300)/2)", None, 302, "balance"),
        ("weights(n_j, if(n < 1000, 1, 2))", None, 1001, "balance"),
        ("weights(n_j, if(k < 1000, 1, 0))", None, 1001, "balance"),
        ("weights(n_j, if(n - k == 40 and k == 30, 2, 1))", None, 71, "balance"),
        ("weights(n_j, 1 + floor(n*k/10000))", None, 101, "balance"),
        ("weights(n_j + count(40), 1)", None, 41, "balance"),
        ("weights(n_j, 1 + max(0, sum(n_j^2) - 10000))", None, 102, "balance"),
        ("ppf(min(n_j, 500)/(n + 1), 1/(n + 1))", None, 502, "probability"),
        ("weights(n_j*(n_j - 77)/(n_j - 77), 1)", None, 78, "probability"),
        ("weights(n_j/(n - 10^6)^2, 1/(n - 10^6)^2)", None, 10**6 + 1, "probability"),
        ("weights(n_j/(count(1) - 12)^2, 1/(count(1) - 12)^2)", None, 13, "probability"),
        ("weights(n_j*if(count(1) == 12, 1/(count(1) - 12), 1), 1)", None, 13, "probability"),
        ("weights(n_j*(sum(1/n_j) - 10)^2, (sum(1/n_j) - 10)^2)", None, 11, "probability"),
        ("weights(n_j + 0*sum(log(30 - n_j)), 1)", None, 31, "probability"),
        ("ppf(min(n_j, 50)/(n + 1), 1 - sum(min(n_j, 50))/(n + 1))", None, 52, "balance"),
        ("eppf(if(n < 40, 1, 2) prod((n_j - 1)!)/n!)", None, 40, "probability"),
        (
            "weights(n_j - s + if(s == 0 and n_j > 20, 1, 0), t + k*s)",
            "(0 <= s < 1 and t > -s) or (s < 0 and t > 0 and -t/s integer)",
            22,
            "balance",
        ),
        ("weights(n_j*(40 - n), 40 - n)", None, 41, "probability"),
        ("weights(n_j*(5 - log(n)), 5 - log(n))", None, 150, "probability"),
        ("weights(n_j + 1, m - k)", "m > 50", 52, "probability"),
        ("weights(a*(n_j + 1), a*(201/2 - k))", None, 102, "probability"),
        ("eppf(ff(201/2, k) prod(n_j!)/rf(201/2, n))", None, 102, "probability"),
    ],
)
def test_a_late_failure_is_found_at_its_smallest_n(model, where, n, condition):
    model = ep.parse(model, where)
    assert outcome(ep.check(model)) == ("refuted", n, condition)
    assert outcome(ep.check(model, n - 1)) == ("verified", n - 1, None)


def test_a_long_witness_has_its_true_probabilities():
    first, second = ep.check(ep.weights("min(n_j, 500)", 1)).witness
    together = Fraction(1, 500)  # 1/2 · 2/3 ··· 499/500
    assert first.probability == together * Fraction(500, 501) * Fraction(1, 501)
    assert second.probability == together * Fraction(1, 501) * Fraction(500, 502)
    assert first.partition.shape == second.partition.shape == (501, 1)


@pytest.mark.parametrize(
    ("model", "where"),
    [
        ("pitman_yor()", None),
        ("weights((n_j + 1)(n - k + γ), k^2 - γ*k + ζ)", None),
        ("weights((n_j + 1)(n - k + γ), k^2 - γ*k + ζ)", "0 < γ < 1, ζ >= 0"),
        ("weights(n_j + 1, max(m - k, 0))", "m integer, m > 0"),
        ("weights(n_j + 1, if(k <= 3, 3 - k, 17))", None),
        ("weights(n_j + 1, (2 - k) + if(k > 9, 5, 0))", None),
        ("weights(n_j + a, theta - k*a)", "a > 0"),
        ("weights(n_j*prod(n_j), prod(n_j))", None),
        ("weights(n_j*2^n, a*2^n)", None),
        ("weights(Gamma(n_j + 1 - s)/Gamma(n_j - s), t + k*s)", "0 < s < 1, t > 0"),
        ("weights(n_j + sqrt(3 + 2 sqrt(2)) - 1 - sqrt(2), 1)", None),
        ("weights(n_j^r, 1)", "r == 1"),
        ("weights(n_j + a^2 - 2, 1)", "a^2 == 2"),
        ("eppf(a^k prod(Gamma(n_j)) Gamma(a)/Gamma(a + n))", None),
        ("eppf(s^k Gamma(t/s + k) prod(rf(1 - s, n_j - 1))/(Gamma(t/s) rf(t, n)))", "0<s<1, t>0"),
        ("eppf(m!/(m - k)!/m^n)", "m integer, m >= 1"),
        ("eppf(binomial(m, k) k! prod(rf(g, n_j))/rf(m*g, n))", "m integer, m >= 1, g > 0"),
        ("eppf((k-1)! rf(1-g, k-1) rf(g, n-k) prod(n_j!)/((n-1)! rf(1+g, n-1)))", "0 < g < 1"),
    ],
)
def test_an_exchangeable_model_is_proved_and_survives_listing(model, where):
    model = ep.parse(model, where)
    assert outcome(ep.check(model)) == ("proved", None, None)
    assert outcome(ep.check(model, 10_000)) == ("verified", 10_000, None)
    assert outcome(ep.check(model, 9, method="enumerate")) == ("verified", 9, None)


def test_the_proof_holds_the_total_and_the_two_identities():
    proof = ep.check(ep.weights("n_j - 1/2", "1 + k/2")).proof.to_dict()
    assert proof["total"] == "n + 1"
    assert proof["identities"] == [
        "(k + 2)*(2*n_j - 1)/(4*(n + 1)*(n + 2))",
        "(2*n_i - 1)*(2*n_j - 1)/(4*(n + 1)*(n + 2))",
    ]


@pytest.mark.parametrize(
    ("model", "where", "n", "condition", "values"),
    [
        # wrong at one value only, on the boundary or inside
        ("weights(n_j, 1/a)", "a >= 0", 2, "probability", {"a": 0}),
        (
            "weights(n_j + if(a == 7/11, 1, 0), 1)",
            "0 < a < 1",
            3,
            "balance",
            {"a": Fraction(7, 11)},
        ),
        ("weights(n_j + s*(s - 1), 1)", "s integer, 0 <= s <= 2", 3, "balance", {"s": 2}),
        # no value of the free parameter will do
        ("weights(n_j, -1 - a^2)", None, 2, "probability", {"a": 1}),
        ("weights(n_j - s, t + k*s)", "s > 0", 2, "probability", {"s": 2, "t": 1}),
        # every weight vanishes at one state, at one value
        (
            "weights(n_j*if(n == 2 and k == 1, a, 1), a*if(n == 2 and k == 1, a, 1))",
            "0 <= a <= 1",
            3,
            "probability",
            {"a": 0},
        ),
    ],
)
def test_a_refutation_names_a_value_inside_the_range(model, where, n, condition, values):
    verdict = ep.check(ep.parse(model, where))
    assert (*outcome(verdict), verdict.parameters) == ("refuted", n, condition, values)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("weights(n_j^2, 0)", "one block for ever"),
        ("weights(0, k^2)", "only singletons"),
        ("weights(n_j, -a^2)", "one block for ever"),
        ("eppf(if(k == n, 1, 0))", "only singletons"),
    ],
)
def test_a_degenerate_pass_says_so(model, words):
    verdict = ep.check(model)
    assert verdict and verdict.degenerate and words in str(verdict)
    assert not ep.check("weights(n_j, a)").degenerate


def test_an_equality_that_cannot_be_settled_is_undecided():
    verdict = ep.check(ep.weights("n_j + Gamma(1/3) Gamma(2/3) - 2 pi/sqrt(3)", 1))  # it is 0
    assert outcome(verdict) == ("undecided", 2, None)
    assert "could not be settled" in str(verdict)
    with pytest.raises(ep.UndecidedError):
        bool(verdict)


@pytest.mark.parametrize("factor", ["abs(23/2 - prod(n_j))", "(a - n)"])
def test_a_flaw_that_no_real_state_shows_is_no_refutation(factor):
    assert ep.check(ep.weights(f"n_j*{factor}", factor)).status == "verified"


def test_a_parameter_stays_in_its_range_when_another_is_given_a_value():
    assert not ep.check(ep.weights("n_j", "a*b", where="a > 0 or b > 0").subs(a=1))


def test_a_witness_of_astronomical_smallness_can_be_written():
    assert "e-" in str(ep.check(ep.weights(1, "Gamma(rf(k, log(10^9)))")))


@pytest.mark.parametrize("factor", ["ff(m, k) rf(m + 1, -k)", "ff(m, n) rf(m + 1, -n)"])
def test_a_pole_narrows_a_free_parameters_range_and_refutes_nothing(factor):
    assert ep.check(ep.eppf(f"{factor} prod((n_j - 1)!)/n!"))


@pytest.mark.parametrize("new", ["a - b^2", "a*b - 1", "a - 1/b"])
def test_a_free_parameter_may_have_to_follow_a_mentioned_one(new):
    assert ep.check(ep.weights("n_j", new, where="b > 0")).status == "proved"


def test_no_free_value_rescues_a_mentioned_value_at_which_its_coefficient_vanishes():
    verdict = ep.check(ep.weights("n_j", "a*b - 1", where="b >= 0"))
    assert (*outcome(verdict), verdict.parameters["b"]) == ("refuted", 2, "probability", 0)


def test_without_a_proof_or_a_failure_the_n_reached_is_given():
    verdict = ep.check(ep.weights("n_j + 0*j", 1), 10_000)
    assert verdict.status == "verified" and 12 <= verdict.n < 10_000
    assert "stops short" in str(verdict)
