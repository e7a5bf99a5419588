"""The classical characterisations, against the definitions: the addition rule, and balance."""

import json
import pickle
import re
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.check import check
from exactpart.cli.solve import solve as solve_command

from ..models.test_stating import all_sizes

N = 5  # items
n, k = sympy.symbols("n k")


def solve(model, unknown, where=None):
    return ep.solve(ep.parse(model, where, unknown=unknown))


def children(c):
    return [(*c[:j], c[j] + 1, *c[j + 1 :]) for j in range(len(c))] + [(*c, 1)]


def is_eppf(p):
    """Say whether p is symmetric, positive and consistent for N items."""
    states = {c for items in range(1, N) for c in all_sizes(items)}
    return p((1,)) == 1 and all(
        p(c) == sum(map(p, children(c))) and 0 < p(x) == p(tuple(sorted(x)))
        for c in states
        for x in children(c)
    )


def table(formula, point, *names):
    """Give a solution's formula as a function of whole numbers, at these parameter values."""
    formula = sympy.sympify(formula).subs(point)
    arguments = product(range(1, N + 1), repeat=len(names))
    return {x: Fraction(formula.subs(dict(zip(names, x))).doit()) for x in arguments}


def meeting(conditions, point, rng):
    """Draw a V that meets the conditions: any last row, the recursion, and then the scale."""
    first, recursion = (x.subs(point) for x in conditions)
    function = sympy.Function("V")
    values = {function(N, j): rng.randint(1, 9) for j in range(1, N + 1)}
    for items, blocks in ((i, j) for i in range(N - 1, 0, -1) for j in range(1, i + 1)):
        equation = recursion.subs({n: items, k: blocks}).subs(values)
        (values[function(items, blocks)],) = sympy.solve(equation, function(items, blocks))
    scale = sympy.solve(first, function(1, 1))[0] / values[function(1, 1)]
    return {tuple(map(int, x.args)): Fraction(scale * y) for x, y in values.items()}


def test_a_gibbs_partition_is_exchangeable_just_if_v_obeys_the_recursion():
    found = solve("gibbs(v=V(n,k), sigma=s)", "V")
    (solution,) = found.solutions
    assert found.complete and (solution.status, solution.where) == ("proved", "s < 1")
    assert json.loads(found.to_json())["solutions"][0]["conditions"] == [
        "V(1, 1) == 1",
        "V(n, k) == (n - k*s)*V(n + 1, k) + V(n + 1, k + 1)",
    ]
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
    for text in (found.to_text(), found.to_latex(), found.to_markdown(), found.to_html()):
        assert "n + 1, k + 1" in text and "Gnedin" in text
    assert "n + 1, k + 1" in found.to_latex(brief=True)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("eppf(V(n,k)*prod(W(n_j)))", lambda v, w, c: v * w),
        (
            "product_partition(n_j/W(n_j), v=V(n,k)/(n + k))",
            lambda v, w, c: v * prod(c) / w / (sum(c) + len(c)),
        ),
    ],
)
def test_gnedin_and_pitman_allow_rising_factorials_and_powers(model, formula):
    found = solve(model, "V W")
    assert found.complete
    assert [x.where for x in found] == ["a > 0, c > 0, sigma < 1", "a > 0, c > 0"]
    rng = Random(1)
    for solution, sigma in zip(found, (Fraction(-3, 2), 0)):
        point = {"a": 2, "c": Fraction(1, 3), "sigma": sigma}
        v, w = meeting(solution.conditions, point, rng), table(solution.values["W(m)"], point, "m")

        def p(c, v=v, w=w):
            return formula(v[sum(c), len(c)], prod(w[m,] for m in c), c)

        assert is_eppf(p)
        for values in (v, w):
            for key, x in values.items():
                values[key] = x * Fraction(101, 100)
                assert not is_eppf(p)
                values[key] = x


@pytest.mark.parametrize(
    ("cohesion", "answers"),
    [
        ("rf(1 - s, n_j - 1)", [({}, "s < 1", False), ({"s": "1"}, "", True)]),
        ("n_j^2", []),
        ("n_j!^2", []),
        ("exp(lgamma(n_j))", [({}, "", False)]),
        ("if(n_j < 40, 1, 2)", []),
        ("ff(50, n_j)", []),  # its ratio is affine, but falls below 0
    ],
)
def test_a_known_cohesion_must_have_an_affine_ratio(cohesion, answers):
    found = solve(f"eppf(prod({cohesion})/T(k, n))", "T", None)
    written = [x.to_dict() for x in found]
    assert found.complete
    assert [(x["values"], x["where"], x["degenerate"]) for x in written] == answers


@pytest.mark.parametrize("point", [(0, 1, 0), ("1/2", "-1/3", "1/7"), ("1/2", 1, "1/2")])
def test_zabell_allows_pitman_yor_mixed_with_one_block(point):
    found = solve("ppf(f(n_j,n), g(k,n))", "f g")
    (solution,) = found.solutions
    assert found.complete and solution.status == "proved"
    point = dict(zip(("alpha", "theta", "gamma"), map(Fraction, point)))
    f = table(solution.values["f(m, n)"], point, "m", "n")
    g = table(solution.values["g(k, n)"], point, "k", "n")

    def p(c):
        """Seat the blocks one after another."""
        steps, seated = [], 0
        for j, size in enumerate(c):
            steps += [g[j, seated]] if j else []
            steps += [f[m, seated + m] for m in range(1, size)]
            seated += size
        return prod(steps)

    assert is_eppf(p) and solution.model.subs(**point).eppf((2, 1)) == p((2, 1))
    f[3, 3] += Fraction(1, 1000)  # the total stays 1
    g[1, 3] -= Fraction(1, 1000)
    assert not is_eppf(p)


@pytest.mark.parametrize(
    ("model", "unknown", "where", "family"),
    [
        ("ppf(old(n, n_j), new(n))", "old new", None, "crp(theta)"),
        ("ppf(f(n_j, n), theta/(n + theta))", "f", "theta > 0", "crp(theta)"),
        ("ppf((n_j - 1/2)/(n + 1), g(k, n))", "g", None, "pitman_yor(sigma=1/2, theta=1)"),
        ("product_partition(W(n_j))", "W", "W(1) = 2, W(2) = 1", "crp(4)"),
        ("eppf(prod(W(n_j)), normalise=true)", "W", None, "crp(a/c)"),
        ("eppf(a^k prod(c(n_j))/Z(n))", "c Z", "a > 0", "crp(a*a1/c1)"),
        ("size_biased_sticks(a=1, b=g(j))", "g", None, "crp(v)"),
        ("size_biased_sticks(a=f(j), b=g(j))", "f g", None, "pitman_yor(sigma=1 - a, theta=v)"),
        ("gibbs(v=U(k)/Z(n), sigma=s)", "U Z", None, "pitman_yor(sigma=s, theta=v)"),
    ],
)
def test_the_relatives_of_those_problems_have_their_known_answers(model, unknown, where, family):
    found = solve(model, unknown, where)
    assert found.complete and [x.family for x in found] == [family]


@pytest.mark.parametrize(
    ("model", "unknown"),
    [("gibbs(v=U(k)/Z(n), sigma=-1)", "U Z"), ("ppf(f(n_j, n), 1/(n + k))", "f")],
)
def test_a_theorem_may_leave_no_solution(model, unknown):
    found = solve(model, unknown)
    assert found.complete and not found.solutions


@pytest.mark.parametrize(("items", "point"), [(None, {"a": 1, "c": 1}), (4, {"W1": 1, "W2": 1})])
def test_a_solved_construction_is_a_model_with_no_unknown_left(items, point):
    (solution,) = ep.solve(ep.product_partition("W(n_j)", unknown="W"), items)
    assert "W(" not in repr(solution.model)
    assert solution.model.subs(**point).eppf((3, 1)) == Fraction(2, 24)


def test_on_giving_up_it_prints_equations_that_a_known_solution_meets():
    found = solve("eppf(V(n) ff(3, k))", "V")
    equations = found.to_dict()["equations"]
    assert not found.complete and len(equations) > 3
    for text in (found.to_text(), found.to_latex(), found.to_markdown(), found.to_html()):
        assert "V(3)" in text or r"V\left(3\right)" in text
    for equation in equations:  # the coupon collector has V = 3^-n
        left = re.sub(r"V\((\d)\)", r"*(1/3**\1)", equation.split(": ")[1].split(" = ")[0])
        left = re.sub(r"(?<=\d)\(", "*(", left.replace("−", "-"))
        assert sympy.sympify(re.sub(r"(^|[( ])\*", r"\1", left)) == 0


@pytest.mark.parametrize(
    "model",
    [
        "weights(f(n_j), 1)",
        "gibbs(v=V(n, k), sigma=0)",
        "product_partition(W(n_j), v=V(n, k))",
        "size_biased_sticks(a=1, b=g(j))",
    ],
)
def test_the_advice_to_declare_a_function_works_when_it_is_followed(model):
    command, options = check, []
    for _ in range(3):
        result = CliRunner().invoke(command, [model, *options, "-n", "2"])
        if advice := re.search(r"`exactpart solve MODEL (--unknown \w+)`", str(result.exception)):
            command, options = solve_command, options + advice[1].split()
    assert result.exit_code == 0 and "There is no other" in result.output


def test_a_range_that_turns_out_empty_is_not_blamed_on_the_user():
    one_block = ep.solve(ep.ppf("f(n_j, n)", "g(k, n)", unknown=("f", "g"), where="f(1, 1) = 1"))
    assert one_block.complete and not one_block.solutions
    squares = ep.solve(ep.eppf("V(n, k)*prod(W(n_j)^2)", unknown=("V", "W")))
    assert squares.solutions or not squares.complete  # W(m)² = (m - 1)! is one
