"""`solve`, against a brute force over set partitions that shares no code with the package."""

import json
import pickle
import subprocess
import sys
from fractions import Fraction as F
from itertools import product

import pytest
import sympy

import exactpart as ep

QUADRATIC = "weights(a*n_j^2 + b*n_j + c, t + d*k + u*k^2)"


def is_exchangeable(old, new, n):
    """Seat n items in every way. Give False for improper weights, or for two unequal partitions."""
    level = {(1,): F(1)}
    for _ in range(1, n):
        children = {}
        for sizes, p in level.items():
            try:
                weights = [*(old(size, len(sizes)) for size in sizes), new(len(sizes))]
            except ZeroDivisionError:
                return False
            if min(weights) < 0 or not sum(weights):
                return False
            for j, weight in enumerate(weights):
                child = (*sizes[:j], (*sizes, 0)[j] + 1, *sizes[j + 1 :])
                q = p * weight / sum(weights)
                if children.setdefault(tuple(sorted(child)), q) != q:
                    return False
        # A shape with a parent of probability 0 has probability 0.
        for shape, q in children.items():
            parents = (
                tuple(sorted(filter(None, (*shape[:j], size - 1, *shape[j + 1 :]))))
                for j, size in enumerate(shape)
            )
            if q and any(parent not in level for parent in parents):
                return False
        level = {shape: q for shape, q in children.items() if q}
    return True


def holds(solution, point):
    """Say whether a point meets a solution's equations and its range."""
    if any(sympy.sympify(x).subs(point) != point[name] for name, x in solution.values.items()):
        return False
    try:
        solution.model.subs({name: point[name] for name in solution.model.parameters})
    except ep.InputError:
        return False
    return True


def proper(found):
    return [x for x in found.solutions if not x.degenerate]


def written(found):
    return [x.to_dict()["values"] for x in proper(found)]


def test_the_brute_force_tells_right_from_wrong():
    assert is_exchangeable(lambda m, k: m + 1, lambda k: 3 - k, 6)
    assert not is_exchangeable(lambda m, k: m * m, lambda k: 1, 3)
    assert not is_exchangeable(lambda m, k: 1, lambda k: F(5, 2) - k, 4)
    assert not is_exchangeable(lambda m, k: m - 1 + (k > 1), lambda k: 1, 3)


@pytest.mark.parametrize(
    ("model", "values", "families"),
    [
        ("weights(n_j^r, alpha)", [{"r": "1"}], ["crp(alpha)"]),
        ("weights(a*n_j + b, alpha)", [{"b": "0"}], ["crp(alpha/a)"]),
        (
            "weights(n_j - sigma, theta + k*tau)",
            [{"tau": "sigma"}],
            ["pitman_yor(sigma=sigma, theta=theta)"],
        ),
        ("weights(n_j^(2*r + 1), k^s)", [{"r": "0", "s": "0"}], ["crp(1)"]),
        ("weights(n_j^r + b, 2)", [{"r": "1", "b": "0"}], ["crp(2)"]),
        ("weights((n_j + b)^r, 2)", [{"b": "0", "r": "1"}], ["crp(2)"]),
        ("weights(n_j + 2^r - 3, 1)", [{"r": "log(3)/log(2)"}], ["crp(1)"]),
        ("weights(n_j + a^2 - 2, 1)", [{"a": "sqrt(2)"}, {"a": "-sqrt(2)"}], ["crp(1)"] * 2),
        ("weights(n_j + abs(a) - 1, 1)", [{"a": "1"}, {"a": "-1"}], ["crp(1)"] * 2),
        ("weights(n_j + a*floor(n_j/20), 1)", [{"a": "0"}], ["crp(1)"]),
        ("weights(n_j + a^2 + b^2, 1)", [{"a": "0", "b": "0"}], ["crp(1)"]),
        ("weights(max(n_j, c), 2)", [{}], ["crp(2)"]),
        ("ppf((a*n_j + b)/(a*n + b*k + 1), 1/(a*n + b*k + 1))", [{"b": "0"}], ["crp(1/a)"]),
        ("weights(n_j + a*j, 1)", [{"a": "0"}], ["crp(1)"]),
        ("ppf(n_j/(n + a), b/(n + c))", [{"b": "a", "c": "a"}], ["crp(a)"]),
        ("eppf(c*ff(m, k)/q^n)", [{"c": "1", "q": "m"}], ["coupon(m)"]),
        ("weights(n_j, alpha)", [{}], ["crp(alpha)"]),
        ("weights(3*n_j, 2)", [{}], ["crp(2/3)"]),
        ("weights(a^n_j, alpha)", [], []),
        ("weights(exp(a*n_j), 1)", [], []),
        ("weights(log(a + n_j), 1)", [], []),
        ("weights(min(n_j, 500), alpha)", [], []),
        ("weights(n_j^2, 1)", [], []),
    ],
)
def test_every_solution_is_found_and_proved(model, values, families):
    found = ep.solve(model)
    assert found.complete
    assert written(found) == values
    assert [x.family for x in proper(found)] == families
    assert all(x.status == "proved" for x in found.solutions)


def test_a_solution_has_the_keys_and_the_range_that_programs_expect():
    found = ep.solve("weights(n_j^r, alpha)")
    first = json.loads(found.to_json())["solutions"][0]
    expected = {"values": {"r": "1"}, "where": "alpha > 0", "degenerate": False, "status": "proved"}
    assert expected.items() <= first.items()
    assert [x.values for x in found.solutions] == [{"r": F(1)}, {"alpha": F(0)}]
    assert found.solutions[1].degenerate


def test_quadratic_weights_give_pitman_yor_the_coupon_collector_and_two_blocks():
    found = ep.solve(QUADRATIC)
    assert found.complete
    assert written(found) == [
        {"a": "0", "d": "-c", "u": "0"},
        {"a": "0", "d": "(4*c - 3*t)/2", "u": "(t - 2*c)/2"},
        {"a": "0", "b": "0", "d": "-c", "u": "0"},
    ]
    names = [x.family.partition("(")[0] for x in proper(found)]
    assert names == ["pitman_yor", "dirichlet_multinomial", "coupon"]
    assert [x.to_dict().get("family_where") for x in proper(found)] == [None, "b > 0", None]


@pytest.mark.parametrize(
    ("model", "n", "old", "new", "grid"),
    [
        (
            "weights(n_j - sigma, theta + k*tau)",
            n,
            lambda p, m, k: m - p["sigma"],
            lambda p, k: p["theta"] + k * p["tau"],
            {
                "sigma": [-2, -1, 0, F(1, 2), 1, 2],
                "theta": [-1, 0, 2, 3, 7],
                "tau": [-2, -1, 0, F(1, 2)],
            },
        )
        for n in (None, 3, 4)
    ]
    + [
        (
            "weights(a*n_j + b, alpha)",
            n,
            lambda p, m, k: p["a"] * m + p["b"],
            lambda p, k: p["alpha"],
            {"a": [-1, 0, 1], "b": [-1, 0, 1, 4, 6], "alpha": [-1, 0, 1]},
        )
        for n in (None, 5)
    ]
    + [
        (
            QUADRATIC,
            n,
            lambda p, m, k: p["a"] * m * m + p["b"] * m + p["c"],
            lambda p, k: p["t"] + p["d"] * k + p["u"] * k * k,
            {
                "a": [0, 1],
                "b": [-3, 0, 1],
                "c": [0, 1, 3],
                "t": [3, 4],
                "d": [-4, -3, -1, 0],
                "u": [0, 1],
            },
        )
        for n in (None, 9)
    ]
    + [
        (
            f"weights({old}, alpha)",
            n,
            rule,
            lambda p, k: p["alpha"],
            {"a": [-2, -1, F(-1, 2), 0, F(1, 2), 1, 2], "b": [-3, -1, 0, 1, 3], "alpha": [0, 1]},
        )
        for old, rule in [
            ("a^n_j + b", lambda p, m, k: p["a"] ** m + p["b"]),
            ("if(n_j == 1, a, n_j + b)", lambda p, m, k: p["a"] if m == 1 else m + p["b"]),
            ("abs(n_j - b)*a", lambda p, m, k: abs(m - p["b"]) * p["a"]),
        ]
        for n in (None, 10)
    ]
    + [
        (
            f"weights({old}, alpha)",
            None,
            rule,
            lambda p, k: p["alpha"],
            {"r": [-2, -1, 0, 1, 2, 3], "b": [-3, F(-3, 2), -1, F(-1, 2), 0, 1], "alpha": [0, 1]},
        )
        for old, rule in [
            ("n_j^r + b", lambda p, m, k: F(m) ** p["r"] + p["b"]),
            ("(n_j + b)^r", lambda p, m, k: (m + p["b"]) ** p["r"]),
        ]
    ],
)
def test_the_solutions_hold_exactly_the_grid_points_that_brute_force_passes(
    model, n, old, new, grid
):
    found, passed = ep.solve(model, n), 0
    assert found.complete
    for values in product(*grid.values()):
        p = dict(zip(grid, map(F, values)))
        works = is_exchangeable(lambda m, k: old(p, m, k), lambda k: new(p, k), n or 10)  # noqa: B023
        assert works == any(holds(x, p) for x in found.solutions), p
        passed += works
    assert passed >= 4


def test_a_ppf_for_ten_items_has_solutions_on_both_sides_of_its_pole():
    found = ep.solve("ppf((n_j - sigma)/(n + theta), (theta + k*tau)/(n + theta))", 10)
    assert found.complete
    for sigma, theta in product([-1, F(1, 2), 2, F(5, 2), 10], [-100, -10, -8, -4, 0, 3]):
        sign = 1 if theta > -1 else -1  # of n + θ, as long as the rule lasts
        old, new = (lambda m, k: sign * (m - sigma)), (lambda k: sign * (theta + k * sigma))  # noqa: B023
        point = {"sigma": F(sigma), "theta": F(theta), "tau": F(sigma)}
        assert is_exchangeable(old, new, 10) == any(holds(x, point) for x in found), point


def test_a_range_that_cannot_be_written_is_given_in_part_and_is_not_complete():
    found = ep.solve("weights(a^n_j + b*n_j, 0)")
    assert not found.complete
    assert [(x.where, x.status) for x in found] == [("a > 0, b >= 0", "proved")]


def test_a_degenerate_solution_is_not_widened_to_an_empty_range():
    (solution,) = (x for x in ep.solve("weights(n_j + floor(n_j/c), 1)") if x.degenerate)
    assert solution.model.subs(c=-2).predictive((1, 1)) == (0, 0, 1)


def test_a_power_of_1_leaves_a_rule_that_ignores_the_position():
    (solution,) = proper(ep.solve("weights(n_j*a^j, 1)"))
    assert (solution.values, solution.status, solution.family) == ({"a": 1}, "proved", "crp(1)")


def test_a_range_narrows_the_solutions():
    assert ep.solve(ep.weights("n_j^r", "alpha", where="r > 1, alpha > 0")).solutions == ()
    found = ep.solve(ep.weights("n_j - sigma", "theta + k*tau", where="sigma < 0, theta = 2"))
    (solution,) = proper(found)
    assert solution.model.subs(sigma=-1).predictive((1,)) == (F(2, 3), F(1, 3))
    with pytest.raises(ep.InputError):
        solution.model.subs(sigma="-3/4")


def test_a_family_is_its_own_solution_with_the_degenerate_ends_apart():
    found = ep.solve(ep.gnedin())
    assert [(x.values, x.where) for x in found.solutions] == [
        ({}, "0 < gamma < 1"),
        ({"gamma": 1}, ""),
        ({"gamma": 0}, ""),
    ]


@pytest.mark.parametrize("n", [3, 4, 6, 7, 200])
def test_proposition_9_fixes_exactly_the_values_that_n_items_use(n):
    found = ep.solve(ep.weights("f(n_j)", "alpha", unknown="f"), n)
    (solution,) = proper(found)
    assert found.complete
    assert solution.to_dict()["values"] == {f"f({m})": f"{m}*f(1)" for m in range(2, n)}
    assert (solution.status, solution.n, solution.family) == ("verified", n, "crp(alpha/f(1))")
    assert solution.values["f(2)"] == 2 * sympy.Function("f")(1)


@pytest.mark.parametrize(
    ("model", "unknown", "values"),
    [
        ("weights(f(n_j), alpha)", "f", {"f(m)": "m*f(1)"}),
        ("weights(f(n_j)/n_j, 1)", "f", {"f(m)": "f(1)*m^2"}),
        ("weights(n_j, g(k))", "g", {"g(m)": "g(1)"}),
        ("weights(f(n_j), g(n))", "f g", {"f(m)": "m*f(1)", "g(m)": "g(1)"}),
        ("ppf(n_j*g(n), 2*g(n))", "g", {"g(m)": "1/(m + 2)"}),
        ("weights(f(n_j), m)", "f", {"f(i)": "i*f(1)"}),
    ],
)
def test_an_unknown_function_is_derived_for_every_argument(model, unknown, values):
    found = ep.solve(ep.parse(model, unknown=unknown))
    assert found.complete
    assert written(found) == [values]
    assert proper(found)[0].status == "proved"


def test_two_unknown_functions_are_affine_with_linked_slopes():
    found = ep.solve(ep.weights("f(n_j)", "g(k)", unknown=("f", "g")))
    (solution,) = found.solutions
    assert found.complete
    assert solution.family.startswith("pitman_yor")
    f, g, m = sympy.Function("f"), sympy.Function("g"), sympy.Symbol("m")
    start = {f(1): 2, f(2): 5, g(1): 7}
    old, new = (solution.values[name].subs(start) for name in ("f(m)", "g(m)"))
    assert (old.expand(), new.expand()) == (3 * m - 1, m + 6)
    assert is_exchangeable(lambda size, k: 3 * size - 1, lambda k: k + 6, 8)
    with pytest.raises(ep.InputError):  # σ < 0 would make g negative
        solution.model.subs(f1=2, f2=3, g1=7)


def test_a_range_may_use_the_first_values_of_an_unknown_function():
    found = ep.solve(ep.weights("f(n_j)", "alpha", unknown="f", where="f(2) = 6"))
    assert found.complete
    assert written(found) == [{"f(m)": "3*m"}]
    (solution,) = ep.solve(ep.weights("f(n_j)", "g(k)", unknown="f g"))
    (again,) = ep.solve(ep.weights("f(n_j)", "g(k)", unknown="f g", where=solution.where))
    assert again.to_dict() == solution.to_dict()
    with pytest.raises(ep.InputError, match=r"f\(9\)"):
        ep.solve(ep.weights("f(n_j)", 1, unknown="f", where="f(9) = 3"))


def test_a_function_that_is_not_determined_is_not_claimed_to_be():
    found = ep.solve(ep.weights("n_j*h(n)", "h(n)", unknown="h"))
    assert not found.complete
    assert [(x.values, x.status) for x in found.solutions] == [({}, "verified")]


@pytest.mark.parametrize(
    "model",
    [
        "weights(n_j^r + a^n_j, 1 + c^n)",
        "weights(n_j + a^3 - a - 1, 1)",
    ],
)
def test_a_system_that_cannot_be_finished_ends_incomplete(model):
    found = ep.solve(model)
    assert not found.complete
    assert found.to_dict()["open"]


def test_a_search_that_runs_out_of_work_keeps_what_it_found():
    found = ep.solve("weights(n_j + 1, max(m - k, 0))")
    assert not found.complete
    assert [x.values["m"] for x in proper(found)][:3] == [2, 3, 4]


def test_solutions_pickle_and_print():
    found = ep.solve(ep.weights("f(n_j)", "alpha", unknown="f"), 4)
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
    assert "f(3) = 3f(1)" in repr(found)
    assert r"\alpha" in found.to_latex()
    assert "<table>" in found._repr_html_()


def test_what_cannot_be_solved_or_checked_is_refused_with_the_repair():
    unknown = ep.weights("f(n_j)", 1, unknown="f")
    for request in (ep.check, lambda x: x.predictive((1,)), lambda x: x.eppf((2,))):
        with pytest.raises(ep.InputError, match="`solve`"):
            request(unknown)
    with pytest.raises(ep.InputError, match="formulas"):
        ep.solve(ep.weights(lambda sizes: [*sizes, 1]))
    with pytest.raises(ep.InputError, match="argument"):
        ep.solve(ep.weights("f(n_j + a)", 1, unknown="f"))
    with pytest.raises(ep.InputError, match="n=0"):
        ep.solve(unknown, 0)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["weights(f(n_j), g(k))", "--unknown", "f", "--unknown", "g", "-n", "5"], 0),
        (["weights(n_j^r, 1)", "--where", "r > 1"], 1),
        (["weights(n_j + a^3 - a - 1, 1)"], 3),
    ],
)
def test_the_exit_status_says_solved_impossible_or_incomplete(arguments, status):
    command = [sys.executable, "-m", "exactpart", "solve", *arguments, "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == status
    assert json.loads(result.stdout)["complete"] == (status != 3)
