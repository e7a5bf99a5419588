"""Conditions, boxes and the solver, each against plain evaluation at points."""

from contextlib import suppress
from itertools import product

import pytest
from flint import arb, fmpq

from exactpart.arithmetic.box import Box, moderate_bounds
from exactpart.arithmetic.conditions import failure, is_total, negation
from exactpart.arithmetic.enclosures import (
    Unsettled,
    _bits_of_conjugates,
    bounds,
    integer_part,
    sign,
    within,
)
from exactpart.arithmetic.regions import Region, Undecidable
from exactpart.arithmetic.smtlib import Inconclusive
from exactpart.arithmetic.solver import Solver
from exactpart.arithmetic.substitution import condition_at
from exactpart.formulas.evaluation import Formula, condition_of
from exactpart.formulas.reading import read_formula, read_range

GRID = [fmpq(i, 2) for i in range(-5, 6)]
NEARLY_ZERO = "(sqrt(3 + 2 sqrt(2)) - 1 - sqrt(2))"  # it is 0, but is not written as 0


def value(text):
    return Formula(read_formula(text)).at()[0]


def condition(text):
    return condition_of(read_range(text))


@pytest.mark.parametrize("test", ["> 0", ">= 0", "== 0", "!= 0", "integer"])
def test_a_condition_fails_at_a_pole_where_its_negation_fails_too(test):
    given = Formula(read_range(f"(a - 1)/a {test}")).at()[0]
    for a in GRID:
        holds = condition_at(given, {"a": a})
        assert condition_at(failure(given), {"a": a}) is not holds
        assert condition_at(negation(given), {"a": a}) is (a != 0 and not holds)


@pytest.mark.parametrize(
    ("text", "total"),
    [("2", True), ("log(2)", True), ("a/log(2)", True), ("max(a, exp(b))", True),
     ("if(a > 0, 1, b)", True), ("1/a", False), ("log(a)", False), ("a + sqrt(a)", False),
     ("max(a, 1/b)", False), ("if(a > 0 or 1/b > 0, 1, 2)", False)],
)  # fmt: skip
def test_a_total_value_is_defined_at_every_real_point(text, total):
    assert is_total(value(text)) == total


@pytest.mark.parametrize(
    "box",
    ["a > 0", "a >= 0", "a <= -1", "2a + 1 > 0, a <= 2", "a == 1", "a >= 1, a > 1, a > -2",
     "a^2 >= 1", "1/a >= 1", "(a - 1)/(a + 2) > 0", "a + b >= 1", "a != 1", "a > 0 or a < -1",
     "2a >= 1", "a - b >= 0"],
)  # fmt: skip
def test_a_box_keeps_the_truth_of_a_sign_at_each_of_its_points(box):
    given = Formula(read_range(box)).at()[0]
    points = [{"a": a, "b": b} for a, b in product(GRID, GRID[::5])]
    points = [point for point in points if condition_at(given, point)]
    values = "a; a - 1; a + 1; a - 2; a^2 + b^2; 1/a^2; -2(a + 3)^3; b + 1; abs(b); exp(b) - a"
    for x, test in product(
        f"{values}; abs(b) + a; a + 2 - pi; a*b^2 + abs(b); a*b + 1".split("; "), [">", ">=", "=="]
    ):
        asked = Formula(read_range(f"{x} {test} 0")).at()[0]
        simplified = Box(given).simplify(asked)
        assert all(condition_at(simplified, p) == condition_at(asked, p) for p in points), asked


def test_rational_bounds_lie_on_either_side():
    low, high = moderate_bounds(value("sqrt(2)").atoms[0])
    assert low**2 < 2 < high**2
    low, high = bounds(arb(3, 1))
    assert low <= 2 and high >= 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [(f"3 + {NEARLY_ZERO}", 3), ("3 - exp(-200)", 2), ("3 + exp(-200)", 3), ("-sqrt(2)", -2),
     ("10^30 + sqrt(2)", 10**30 + 1)],
)  # fmt: skip
def test_a_floor_is_exact_beside_an_integer(text, expected):
    assert integer_part(value(text)) == expected


def test_a_value_too_small_to_enclose_is_not_taken_for_zero():
    with pytest.raises(Unsettled):
        sign(value(f"{NEARLY_ZERO} + exp(-10^6)"))
    assert sign(value(f"{NEARLY_ZERO}/7")) == 0


@pytest.mark.parametrize(("x", "y"), [(7, 9), (9, 7), (-7, -9)])
def test_a_tolerance_is_a_share_of_the_mean_size(x, y):
    assert within(fmpq(x), fmpq(y), 0.25)
    assert not within(fmpq(x), fmpq(y), 0.24)


@pytest.mark.parametrize(
    "text",
    [
        "a > 0, exp(a) <= 1",
        "a < 0, exp(a) >= 1",
        "exp(a) < 1 + a",
        "log(a) > a - 1",
        "a*log(a) < a - 1",
        "a > 0, a^b <= 0",
        "a > 1, b < 0, a^b >= 1",
        "0 <= a <= 0, b > 0, a^b != 0",
        "a < 0, 0 <= b <= 0, a^b != 1",
        "1 <= b <= 1, a^b != a",
        "a > 0, 1/Gamma(a) == 0",
        "a <= 0, a integer, 1/Gamma(a) != 0",
        "-1 < a < 0, 1/Gamma(a) == 0",
        "a > 0, b > 0, rf(a, b) <= 0",
        "0 <= b <= a, binomial(a, b) <= 0",
        "floor(a) <= a - 1",
        "0 < floor(a) < 1",
        "sqrt(a) + b^2 < 0",
        "a > 4, sqrt(a) <= 2",
        "a^2 < -exp(-10^6)",
        "a integer, b integer, 0 < a*b < 1",
        "a*b integer, a*b + 1/2 integer",
        "a*b integer, not a*b + 1 integer",
        "a*b integer, not -a*b integer",
        "not a*b integer, 2 <= a*b <= 2",
    ],
)
def test_the_solver_knows_enough_to_exclude(text):
    assert Solver().solve(condition(text)) is None


@pytest.mark.parametrize(
    "text",
    [
        "a integer, 0 < a/2 + 1/4 < 1/2",
        "a integer, 0 < a + b < 1",
        "a > 0, 0 <= sqrt(a - 1) <= 0",
        "a*b integer, 1 < a*b < 3, a > 7",
        "a*b integer, not a integer, b > 5, 0 < a < 1/5",
        "a*b integer, a/b integer, 3 < a < 4, b > 1",
        "not a*b integer, not a integer, 2 < a < 3, 1 <= b <= 1",
        "a/b integer, 5 < b < 6, 10 < a < 12",
        "a == b^2 + 7, b > 11",
        "a == 2b + 1/7",
        "a*b == 3, b > 11",
        "a + floor(a) == 41/2",
        "a + floor(a) + b == 41/2, b > 3",
        "1/(a - 17) == 2",
        "max(a, b)*a == -30, b > 20",
        "a^2 == 2, a < 0",
        "a^2 + 3a == 1, a > 0",
        "2a^2 + 3a == 1, a < 0",
        "2a^3 == 5",
    ],
)
def test_the_solvers_point_meets_an_algebraic_condition(text):
    given = condition(text)
    assert condition_at(given, Solver().solve(given)) is True


def test_a_condition_that_can_be_met_is_never_called_impossible():
    given = condition("exp(a) == 3 + a")  # at a = 1.505..., which has no closed form
    assert not Region().excludes(given)
    with pytest.raises(Undecidable):
        Region().point(given)


def test_a_point_lies_in_each_region_around_it():
    inner = Region(condition("a*b > 50"), within=Region(condition("a < -7")))
    point = inner.point(condition("c > a*b"), names=["d"])
    assert condition_at(condition("a < -7, c > a*b > 50"), point) is True
    assert "d" in point


@pytest.mark.parametrize("tiny", ["(sqrt(2) - 1)^100", "log(1 + 10^-25)"])
def test_a_root_very_near_one_is_not_taken_for_one(tiny, monkeypatch):
    x, found = value(f"sqrt(1 + {tiny}) - 1"), None
    monkeypatch.setattr("exactpart.arithmetic.enclosures.MAX_PRECISION", 64)
    with suppress(Unsettled):
        found = sign(x)
    assert found in (1, None)


@pytest.mark.parametrize(
    "branch",
    [
        "exp(1/a)",
        "max(1/a, 1)",
        "if(b > 0, 1/a, 2/a)",
        "if(1/a > 0 and 1/b > 0, 1, 2)",
        "log(a - 1)",
    ],
)
def test_a_branch_that_is_not_taken_rules_out_no_point(branch):
    assert Solver().solve(condition(f"0 <= a <= 0, b > 1, if(a > 1, {branch}, 5) == 5")) is not None


def test_cases_are_not_split_on_a_test_that_may_be_undefined():
    given = condition("(a < 0 or max(log(a)/b, 1) > 5), if(a == -1, 1, 0)*b^2 > 1")
    assert condition_at(given, {"a": fmpq(-1), "b": fmpq(2)}) is True
    assert Solver().solve(given) is not None


@pytest.mark.parametrize("text", ["a*b > 7, a + b < 1", "a*max(a, b) > 7, a + b < 1"])
def test_a_solver_that_runs_out_of_work_excludes_nothing(text, monkeypatch):
    monkeypatch.setattr("exactpart.arithmetic.solver.WORK", 1)
    with pytest.raises(Inconclusive):
        Solver().solve(condition(text))


def test_a_region_excludes_what_only_its_own_condition_and_all_the_others_rule_out():
    assert Region(condition("a > b")).excludes(condition("b > c"), condition("c > a"))


def test_a_comparison_with_no_value_is_false_in_a_range():
    assert condition("a > 0 or 1/0 > 1") == condition("a > 0")


def test_the_zero_test_bounds_only_algebraic_integers_and_bounds_them_above():
    assert sign(2 ** _bits_of_conjugates(x := value("1000 + sqrt(2)")) - x) > 0
    for text in ("1 + sqrt(2)/3", "1/(3 + sqrt(2))", "sqrt(1 + pi)"):
        assert _bits_of_conjugates(value(text)) is None
