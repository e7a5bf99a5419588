"""A result claims what was proved, states what it assumed, and no more."""

import pickle
import random
from fractions import Fraction
from math import factorial

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.verification.finite import lemma8

from . import brute_force
from .edge_rules import cases_that_cancel, partial_function
from .random_rules import SIZE, A, number

GRID = [Fraction(i, 2) for i in range(-6, 9)]


def run(*arguments):
    result = CliRunner().invoke(commands, arguments)
    return result.exit_code, result.output


def test_equal_does_not_read_a_branch_at_its_pole():
    assert not ep.equal("if(a == 0, 1, 0)*if(a > 0, a*Gamma(a), factorial(a))", 0)


def test_equal_survives_a_gamma_far_out():
    with pytest.raises(ep.UndecidedError):
        ep.equal("rf(a*b, exp(a))*rf(a*b + exp(a), a^(a + b))", "rf(a*b, exp(a) + a^(a + b))")


def test_a_whole_count_in_disguise_gives_a_finite_product():
    assert ep.equal("rf(-2, sqrt(3 + 2*sqrt(2)) - sqrt(2))", -2)


def test_solve_does_not_read_a_branch_at_its_pole():
    found = ep.solve("weights(n_j, if(a > 0, 1/(sqrt(a^2) + a), 1/(sqrt(a^2) - a)))")
    assert found.complete and [x.where for x in found] == ["a > 0 or a < 0"]


@pytest.mark.parametrize("seed", range(25))
def test_solve_keeps_exactly_the_values_at_which_a_formula_works(seed):
    draw = random.Random(seed)
    x = draw.choice([A, A - 1, number(2) - A])
    new = cases_that_cancel(draw, x) if seed % 2 else partial_function(draw, x)
    new = new - draw.randint(0, 1)
    found = ep.solve(ep.weights("n_j", new.formula), 3)
    for a in GRID:
        works = not brute_force.first_failure(
            brute_force.python_rule(SIZE.python, new.python, a=a), 3
        )
        listed = any(s.values.get("a", a) == a and _meets(s.where, a) for s in found)
        assert listed <= works and (listed == works or not found.complete)


def _meets(where, a):
    try:
        return bool(ep.weights("n_j", "1 + 0*a", where=where or None).subs(a=a))
    except ep.InputError:
        return False


def test_a_solution_that_is_only_verified_leaves_the_answer_open():
    model = "eppf(a^k*prod((n_j - 1 + j - j)!)/rf(a, n))"
    found = ep.solve(model)
    assert not found.complete and [x.status for x in found] == ["verified"]
    assert run("solve", model)[0] == 3
    assert ep.solve(model, 6).complete


def test_a_cap_inside_a_factorial_is_no_complete_solution():
    found = ep.solve("eppf(a^k*prod((min(n_j, 25) - 1)!)/rf(a, n))")
    assert not found.complete or not found.solutions


def test_every_format_says_that_unknown_functions_are_positive():
    found = ep.solve(ep.weights("f(n_j)", "g(k)", unknown=("f", "g")))
    assert "There is no other with positive f and g." in found.to_text()
    assert "f > 0" in found.to_latex() and "f &gt; 0" in found._repr_html_()
    assert found.to_dict()["assumptions"] == ["f > 0", "g > 0"]


def test_what_could_not_be_solved_is_not_said_to_have_no_solution():
    status, text = run("solve", "eppf(V(n, k) prod(W(n_j - 1)))", "--unknown", "V W")
    assert status == 3 and "could not be solved" in text and "No solution" not in text


def test_an_interrupted_solve_claims_nothing(monkeypatch):
    examine = lemma8.Lemma8.examine

    def interrupted(self):
        if self.n == 6:
            raise KeyboardInterrupt
        return examine(self)

    monkeypatch.setattr(lemma8.Lemma8, "examine", interrupted)
    assert run("solve", "weights(n_j^r, 1)") == (130, "exactpart: Interrupted.\n")
    assert "holds for up to n = 6" in run("check", "weights(n_j, 1)")[1]


@pytest.mark.parametrize(
    ("components", "values"),
    [
        ("(1/2, crp(1)), (1/2, weights(n_j^r, 1))", [{"r": 1}]),
        (
            "(1/2, weights(n_j + b, 1)), (1/2, weights(n_j^r, 1))",
            [{"b": 0, "r": 1}, {"b": -1, "r": 1}],
        ),
        ("(1 - w, crp(1)), (w, weights(n_j^2, 1))", [{"w": 0}]),
        ("(1/2, crp(1)), (1/2, weights(n_j^2, 1))", []),
    ],
)
def test_a_mixture_is_solved_through_its_components(components, values):
    found = ep.solve(f"mixture([{components}])")
    assert found.complete and [x.values for x in found] == values
    assert values or "never exchangeable" in found.to_text()


def test_a_verdict_states_the_range_of_a_free_parameter():
    verdict = pickle.loads(pickle.dumps(ep.check("weights(n_j + 1, m - k)")))
    assert [a for a in GRID if _meets(verdict.range.replace("m", "a"), a)] == [1, 2, 3, 4]
    assert "that is, m integer, m ≥ 1" in run("check", "weights(n_j + 1, m - k)")[1]


@pytest.mark.parametrize(
    ("model", "fails_for", "words"),
    [
        ("weights(n_j + b, t) where b > -1, t > 0", "some", "it works where b = 0"),
        ("weights(n_j + b, t) where b > 0, t > 0", "all", "Every value in range fails"),
        ("weights(n_j^2, alpha)", "all but degenerate", "except where α = 0"),
        ("weights(n_j^2 + 0*sum(j*n_j), 1)", None, "not exchangeable."),
    ],
)
def test_a_refutation_says_whether_it_is_about_one_value_or_all(model, fails_for, words):
    verdict = ep.check(model)
    assert verdict.fails_for == fails_for
    assert verdict.to_dict().get("works_where") == ("b == 0" if fails_for == "some" else None)
    assert words in verdict.to_text()
    assert ("not for all" in verdict.to_text().splitlines()[0]) == (fails_for == "some")


def test_sticks_are_named_by_check_as_by_solve():
    assert ep.check("size_biased_sticks(a=1, b=2)").family == "crp(2)"


@pytest.mark.parametrize("c", [5, 22])
def test_a_cohesion_is_not_extended_past_where_its_ratio_holds(c):
    model = ep.product_partition(f"(n_j - 1)!*binomial({c} - n_j, {c} - n_j)")
    law = ep.block_count_law(model, c + 1)
    # Only the one block of c + 1 items, with c! of the (c + 1)! permutations, is lost.
    assert law.pmf(1) == 0
    assert law[c + 1] == Fraction(1, factorial(c + 1) - factorial(c))


@pytest.mark.parametrize("n", [25, 125])
@pytest.mark.parametrize(
    "formula",
    [
        "prod((n_j - 1)!)/n!*if(n == {n}, 1 + sqrt(2)/10^100, 1)",
        "prod((n_j - 1)!)/n!*if(n == {n}, 1 - 1/10^100, 1)",
        "ff(2, k)/2^n*prod(if(n_j <= 10, 1, 0))",
    ],
)
def test_a_total_is_not_taken_for_1_on_an_enclosure(formula, n):
    model = ep.eppf(formula.format(n=n))
    with pytest.raises(ep.RefutedError):
        ep.block_count_law(model, n, digits=10)
    with pytest.raises(ep.RefutedError):
        ep.sample(model, n)


@pytest.mark.parametrize(
    "factor", ["prod((n_j - 15)/(n_j - 15))", "prod(Gamma(15 - n_j))/prod(Gamma(15 - n_j))"]
)
def test_a_fast_path_gives_no_law_where_the_formula_is_undefined(factor):
    model = ep.eppf(f"prod((n_j - 1)!)/n!*{factor}")
    with pytest.raises(ep.RefutedError):
        ep.block_count_law(model, 22)
    with pytest.raises(ep.RefutedError):
        ep.sample(model, 22)


def test_a_squared_gamma_below_the_line_loses_no_mass():
    law = ep.block_count_law(ep.weights("n_j", "1/Gamma(3 - k)/Gamma(3 - k)"), 7)
    assert list(law) == [1, 2, 3] and sum(law.values()) == 1
