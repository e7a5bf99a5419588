"""Each function has the textbook's value on exactly its domain, and each axiom is true of it."""

import re
from fractions import Fraction
from itertools import product
from math import ceil, exp, factorial, floor, gamma, log, prod, sqrt

import pytest
from flint import fmpq

from exactpart.arithmetic.axioms import facts_about
from exactpart.arithmetic.enclosures import enclose
from exactpart.arithmetic.substitution import at, condition_at
from exactpart.arithmetic.values import Undefined, rational
from exactpart.arithmetic.values import product as multiply
from exactpart.formulas.evaluation import Formula
from exactpart.formulas.reading import read_formula

GRID = [
    Fraction(x) for x in ["-3", "-2", "-3/2", "-1", "-1/2", "0", "1/3", "1/2", "1", "3/2", "2", "3"]
]


def over_gamma(x):
    return 0 if x <= 0 and x == int(x) else 1 / gamma(x)


def rf(x, m):
    if m != int(m):
        return gamma(x + m) * over_gamma(x)
    return prod(x + i for i in range(int(m))) / prod(x - i - 1 for i in range(-int(m)))


def binomial(x, m):
    if m != int(m):
        return gamma(x + 1) * over_gamma(m + 1) * over_gamma(x - m + 1)
    return rf(x - m + 1, m) / factorial(int(m)) if m >= 0 else 0


MEANINGS = {
    "a^b": lambda a, b: float(a**b),  # a complex number has no float
    "(2a)^(b + 1/2)": lambda a, b: float((2 * a) ** (b + Fraction(1, 2))),
    "rf(a, b)": rf,
    "ff(a, b)": lambda a, b: rf(a - b + 1, b),
    "binomial(a, b)": binomial,
    "Gamma(a/b + 1)": lambda a, b: gamma(a / b + 1),
    "b/(a! b^2)": lambda a, b: over_gamma(a + 1) / b,
    "min(a, 1/b)": lambda a, b: min(a, 1 / b),
    "max(a, b, 1)": lambda a, b: max(a, b, 1),
    "if(a > 0, 1/b, log(b))": lambda a, b: 1 / b if a > 0 else log(b),
    "if(a != 0 and 1/a < b, 1, 2)": lambda a, b: 1 if a != 0 and 1 / a < b else 2,
    "if(a == 0 or 1/a <= b, 1, 2)": lambda a, b: 1 if a == 0 or 1 / a <= b else 2,
    "if(1/a > b, 1, 2)": lambda a, b: 1 if 1 / a > b else 2,
    "if(a > 0, 1/0, 2)": lambda a, b: 1 / 0 if a > 0 else 2,
    "if(a > 0 and 1/0 > 1, 1, 2)": lambda a, b: 1 / 0 if a > 0 else 2,
    "if(a > 0, b, -b)": lambda a, b: b if a > 0 else -b,
    "if(1/a > 0 and b > 0, 1, 2)": lambda a, b: 1 if 1 / a > 0 and b > 0 else 2,
    "max(a, -a)": lambda a, b: abs(a),
    "exp(a) + sqrt(a)": lambda a, b: exp(a) + sqrt(a),
    "log(sqrt(a))": lambda a, b: log(sqrt(a)),
    "binomial(3, a)": lambda a, b: binomial(3, a),
    "a^0": lambda a, b: 1,
    "a^-1": lambda a, b: 1 / a,
    "0^a": lambda a, b: 0**a,
    "(-1)^a": lambda a, b: float((-1) ** a),
    "(1 + sqrt(2))^a": lambda a, b: (1 + sqrt(2)) ** a,
    "(1 - sqrt(2))^a": lambda a, b: float((1 - sqrt(2)) ** a),
    "(e/pi^2)^a": lambda a, b: (exp(1) / gamma(0.5) ** 4) ** a,
    "log(sqrt(1 + pi)*a)": lambda a, b: log(sqrt(1 + gamma(0.5) ** 2) * a),
    "log(exp(a/2)/3)": lambda a, b: a / 2 - log(3),
    "exp(-a/121)*2^(a/127)": lambda a, b: exp(-a / 121) * 2 ** (a / 127),
    "exp(log(3)^2*a)": lambda a, b: exp(log(3) ** 2 * a),
    "(1/a)^(2/3)": lambda a, b: float((1 / a) ** Fraction(2, 3)),
    "rf(a, 0)": lambda a, b: 1,
    "rf(a, -2)": lambda a, b: rf(a, Fraction(-2)),
    "binomial(a, 2)": lambda a, b: a * (a - 1) / 2,
    "Gamma(a + 2)/Gamma(a)": lambda a, b: gamma(a + 2) * over_gamma(a),
    "a!": lambda a, b: gamma(a + 1),
    "sqrt(a)": lambda a, b: sqrt(a),
    "log(a)": lambda a, b: log(a),
    "exp(a/2)": lambda a, b: exp(a / 2),
    "abs(a)": lambda a, b: abs(a),
    "floor(a)": lambda a, b: floor(a),
    "ceil(a)": lambda a, b: ceil(a),
}


def evaluate(text):
    return Formula(read_formula(text)).at()


def points(text):
    for a, b in product(GRID, GRID if re.search(r"\bb\b", text) else GRID[:1]):
        try:
            expected = pytest.approx(float(MEANINGS[text](a, b)))
        except (ValueError, TypeError, ZeroDivisionError):
            expected = None
        yield {"a": rational(a), "b": rational(b)}, expected


@pytest.mark.parametrize("text", MEANINGS)
def test_a_symbolic_value_is_defined_and_right_exactly_where_the_function_is(text):
    x, defined_if = evaluate(text)
    for point, expected in points(text):
        found = float(enclose(at(x, point))) if condition_at(defined_if, point) else None
        assert found == expected, point


@pytest.mark.parametrize("text", MEANINGS)
def test_the_axioms_about_an_atom_are_true_wherever_it_is_defined(text):
    x, _ = evaluate(text)
    atoms = [a for a in getattr(x, "atoms", ()) if a.parameters and a.kind != "parameter"]
    facts = list(map(facts_about, atoms))
    for point, expected in points(text):
        if expected is not None:
            assert all(condition_at(fact, point) is True for fact in facts), point


def test_a_value_at_a_pole_is_undefined():
    with pytest.raises(Undefined):
        at(evaluate("1/(a - 1)")[0], {"a": fmpq(1)})
    with pytest.raises(Undefined):  # one of the two is at a pole, whatever a is
        evaluate("1/(sqrt(a^2) - a)")[0] * evaluate("1/(sqrt(a^2) + a)")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(1/sqrt(2))^2", fmpq(1, 2)),
        ("sqrt(a + sqrt(1 + sqrt(2)))^4 - (a + sqrt(1 + sqrt(2)))^2", 0),
    ],
)
def test_a_power_of_a_root_reduces_to_a_rational(text, expected):
    assert evaluate(text)[0] == expected


def test_a_polynomial_too_large_to_factor_is_still_the_product_of_its_factors():
    x = evaluate("1 - 2 a^600*a^600")[0]
    content, factors = x.factors
    assert content * multiply(factor**exponent for factor, exponent in factors) == x
