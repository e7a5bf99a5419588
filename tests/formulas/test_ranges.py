import re
from itertools import product

import pytest

from exactpart.errors import FormulaError
from exactpart.formulas.expression import EVERYWHERE, Name, call
from exactpart.formulas.reading import read_range
from tests.formulas.arithmetic_by_hand import value

GRID = [-2, -1, -0.5, 0, 0.5, 1, 1.5, 2]
MEANINGS = {
    "0 <= a < 1, b > -a": lambda a, b: 0 <= a < 1 and b > -a,
    "1 > a ≥ 0; b ≠ 1": lambda a, b: 0 <= a < 1 and b != 1,
    "0<a<1,0<b<1": lambda a, b: 0 < a < 1 and 0 < b < 1,
    r"$0 \le a \leq 1 \text{ and } b \neq 0$": lambda a, b: 0 <= a <= 1 and b != 0,
    "a = 1 or a == 2 and b < 0": lambda a, b: a == 1 or (a == 2 and b < 0),
    "(a > 0) & (b > 0) || !(a < 2)": lambda a, b: (a > 0 and b > 0) or a >= 2,
    "not a > 0, b > 0": lambda a, b: a <= 0 < b,
    "a > 0, (b = 0 or b = 1)": lambda a, b: a > 0 and b in (0, 1),
    "(a > 0, b = 0) or b = 1": lambda a, b: (a > 0 and b == 0) or b == 1,
    "a > 0, b = 0, or b = 1": lambda a, b: (a > 0 and b == 0) or b == 1,
    "a > 0, b < 1, and b > -1": lambda a, b: a > 0 and -1 < b < 1,
    "0 <= a < 1, b > -a or a < 0, 2b integer": lambda a, b: (0 <= a < 1 and b > -a) or a < 0,
    "2a integer": lambda a, b: 2 * a % 1 == 0,
    "b a integer": lambda a, b: a * b % 1 == 0,
    "2 a positive": lambda a, b: a > 0,
    "2a positive integer": lambda a, b: a > 0 and 2 * a % 1 == 0,
    "b an integer": lambda a, b: b % 1 == 0,
    "b is a positive integer": lambda a, b: b in (1, 2),
    "a integer": lambda a, b: a % 1 == 0,
    "a is an integer and b in Z": lambda a, b: a % 1 == b % 1 == 0,
    "integer(a), integer b": lambda a, b: a % 1 == b % 1 == 0,
    "-a/2 integer": lambda a, b: a % 2 == 0,
    "a positive integer": lambda a, b: a in (1, 2),
    "a ∈ ℤ⁺": lambda a, b: a in (1, 2),
    r"a \in \mathbb{Z}_{\ge 0}": lambda a, b: a in (0, 1, 2),
    "a ∈ ℕ₀": lambda a, b: a in (0, 1, 2),
    "a is a non-negative whole number": lambda a, b: a in (0, 1, 2),
    "a >= 1 integer": lambda a, b: a in (1, 2),
    "a is not an integer": lambda a, b: a % 1 != 0,
    "a positive and b nonzero": lambda a, b: a > 0 and b != 0,
    "a real, b in R": lambda a, b: True,
    "a in [0, 1), b ∈ (0,1]": lambda a, b: 0 <= a < 1 and 0 < b <= 1,
    r"a \in \left(-\infty, 0\right]": lambda a, b: a <= 0,
    "0 < a < ∞": lambda a, b: a > 0,
    "a in {0, 1/2}": lambda a, b: a in (0, 0.5),
    "a ∉ {0, 1}, b not in [0, 1]": lambda a, b: a not in (0, 1) and not 0 <= b <= 1,
    "a, b > 0": lambda a, b: a > 0 and b > 0,
    "a, b in (0, 1)": lambda a, b: a == b == 0.5,
    "a, b positive integers": lambda a, b: a in (1, 2) and b in (1, 2),
    "|a| < 1": lambda a, b: -1 < a < 1,
}
REFUSALS = {
    "a > 0, b = 0 or b = 1": "brackets",
    "a = 0 or a = 1, b > 0": "brackets",
    "0 < a, b < 1": "two readings",
    "a, b > 2b": "not a condition",
    "0 < a, b": "not a condition",
    "a and b > 0": "not a condition",
    "alpha": "not a condition",
    "a > 0 b > 0": "comma",
    "a > 0\nb > 0": "comma",
    "a < b > 0": "one way",
    "a != b != 0": "one way",
    "0 < a < 0,5": "decimal comma",
    "m a positive integer": "two readings",
    "m in N": ">= 0",
    "a in R+": ">= 0",
    "m in {1, 2, ...}": "dots",
    "a in [0, 1, 2]": "interval",
    "a > b integer": "which side",
    "a > inf": "finite",
    "m > k": "depends on the state",
    "sum(a) > 0": "depends on the state",
    "K > 0": "probably k",
    "a > 0,": "missing after",
}


@pytest.mark.parametrize("typed", MEANINGS)
def test_a_range_holds_exactly_where_it_says(typed):
    condition = read_range(typed)
    for a, b in product(GRID, GRID):
        assert value(condition, {"a": a, "b": b}) == MEANINGS[typed](a, b), (a, b)


@pytest.mark.parametrize("typed", REFUSALS)
def test_a_range_with_a_slip_or_two_readings_is_refused(typed):
    with pytest.raises(FormulaError, match=r"at column \d+: .*" + re.escape(REFUSALS[typed])):
        read_range(typed)


def test_no_text_is_no_condition():
    assert read_range("") == read_range(" \u200b\n") == EVERYWHERE


def test_a_range_is_one_flat_list_of_comparisons_that_point_left():
    a, b = Name("a"), Name("b")
    expected = call("and", call("<", a, 1), call("<=", 0, a), call("<", 0, b))
    assert read_range("1 > a >= 0, b > 0") == expected


def test_the_members_of_one_set_do_not_settle_where_an_or_ends():
    with pytest.raises(FormulaError, match="two readings"):
        read_range("a > 0 or b > 0, a = 1 or a in {1, 2}")
