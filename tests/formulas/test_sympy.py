from fractions import Fraction

import pytest
import sympy
from sympy import Rational, Symbol

from exactpart.errors import InputError, LimitError
from exactpart.formulas.expression import EVERYWHERE, Number
from exactpart.formulas.from_sympy import assumed_range, from_sympy, symbols_of
from exactpart.formulas.printing import plain
from exactpart.formulas.reading import read_formula, read_range
from exactpart.formulas.to_sympy import to_sympy
from tests.formulas.arithmetic_by_hand import value

a, b = sympy.symbols("a b")
POINT = {"a": 2.5, "b": 0.75}
ZERO = "(log(6) - log(2) - log(3))"


@pytest.mark.parametrize(
    "expr",
    [
        -3 * a**2 / (2 * (a + 1) * (b - 2) ** 3) - Rational(1, 3),
        1 / sympy.sqrt(a) + a**-b + 2 ** Rational(-1, 3),
        sympy.gamma(a) * sympy.factorial(b) / sympy.binomial(a, b),
        sympy.rf(a, b) - sympy.ff(a, b),
        sympy.Min(a, b, 1) + sympy.Max(a, b) * abs(b - a) + sympy.floor(a) / sympy.ceiling(a),
        sympy.exp(-a) + sympy.log(b) * sympy.pi + sympy.E + sympy.log(a, 3, evaluate=False),
        sympy.Piecewise((1, (a > 3) | sympy.Eq(b, 1)), (a, (a >= 1) & ~(b > 1)), (b, True)),
    ],
    ids=str,
)
def test_a_sympy_expression_keeps_its_value_there_and_back(expr):
    expected = pytest.approx(float(expr.subs(POINT)))
    assert value(from_sympy(expr), POINT) == expected
    assert float(to_sympy(from_sympy(expr)).subs(POINT)) == expected


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        (sympy.sin(a), "sin"),
        (a + sympy.oo, "Infinity"),
        (sympy.Integral(a, (a, 1, b)), "Integral"),
        (Symbol("n_i"), "probably n_j"),
        (Symbol("e"), "sympy.E"),
        (Symbol("a b"), "not a name"),
        (sympy.Function("f")(a), "--unknown f"),
        (sympy.Piecewise((1, a > 0)), "True"),
    ],
    ids=str,
)
def test_what_the_language_lacks_is_refused_by_name(expr, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(expr)


def test_a_deep_sympy_expression_is_refused():
    expr = a
    for _ in range(200):
        expr = sympy.Pow(b, expr, evaluate=False)
    with pytest.raises(LimitError):
        from_sympy(expr)


def test_symbols_are_unified_by_name_and_come_back_as_the_users_own():
    sigma = Symbol(r"\sigma", positive=True)
    expr = sympy.Function("f")(sigma) + 1
    assert plain(from_sympy(expr, ["f"])) == "f(sigma) + 1"
    assert to_sympy(from_sympy(expr, ["f"]), symbols_of(expr)) == expr
    assert plain(assumed_range(sigma + Symbol("σ", integer=True))) == "sigma > 0, sigma integer"


@pytest.mark.parametrize(
    ("assumptions", "where"),
    [
        ({"real": True}, ""),
        ({"nonnegative": True, "integer": True}, "a integer, a >= 0"),
        ({"negative": True}, "a < 0"),
        ({"nonzero": True}, "a != 0"),
        ({"positive": False}, "a <= 0"),
        ({"even": True}, "a integer, a/2 integer"),
    ],
)
def test_assumptions_become_a_range(assumptions, where):
    assert assumed_range(Symbol("a", **assumptions)) == read_range(where)


def test_assumptions_on_the_state_are_no_range():
    assert assumed_range(Symbol("n_j", positive=True)) == EVERYWHERE


@pytest.mark.parametrize("text", ["2*(a + 1)", "(a + 1)/2", "-3*(a + 1)", "a/(2*(a + 1)*(a + 2))"])
def test_a_factored_product_stays_factored(text):
    assert to_sympy(read_formula(text)) == sympy.factor(sympy.sympify(text))


def test_sympy_decides_nothing_about_a_zero_that_it_cannot_see():
    tiny = f"log(1 + {ZERO} + 10^-200)"
    assert isinstance(to_sympy(read_range(f"{tiny} = 0")), sympy.Eq)
    assert isinstance(to_sympy(read_formula(f"floor({ZERO})")), sympy.floor)
    assert len(to_sympy(read_range(f"{tiny} = 0 or a > 0")).args) == 2
    assert to_sympy(read_range("1/2 < 1, 4/2 integer")) is sympy.true
    assert to_sympy(read_range("0 <= a < 1")) == (sympy.Le(0, a) & (a < 1))


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "2*9^9^9", "2*sqrt(10^5000 + 1)", "exp(10^12 log(2))", "(2a)^(10^12)"]
)
def test_a_huge_power_is_refused(text):
    with pytest.raises(LimitError):
        to_sympy(read_formula(text))


def test_a_huge_factorial_is_left_unevaluated():
    assert to_sympy(read_formula("2*(10^9)!")).has(sympy.factorial)


def test_a_long_rational_is_carried_over_exactly():
    number = Fraction(2**100_000, 3**50_000)
    result = to_sympy(Number(number))
    assert (result.p, result.q) == (number.numerator, number.denominator)
