from fractions import Fraction

import pytest
import sympy
from sympy import Symbol, log, symbols

import exactpart as ep

a, b, n = symbols("a b n")
ZERO = log(6) - log(2) - log(3)


@pytest.mark.parametrize(
    ("x", "y", "where"),
    [
        (0.1, Fraction(1, 10), None),
        ((a + b) ** 2, "a^2 + 2 a b + b^2", None),
        (Symbol("σ"), "sigma", None),
        ((1 - a) ** -1, "1/(1 - a)", None),
        (ZERO, 0, None),
        ("4^a", "(2^a)^2", None),
        (n + 1, "n + 1", None),
        ("Gamma(a + n + 1)", "(a + n) Gamma(a + n)", None),
        ("a^(k + 1)", "a a^k", "a > 0"),
        ("rf(a, n + 1)", "(a + n) rf(a, n)", "a > 0"),
        ("ff(a, k + 1)", "(a - k) ff(a, k)", "a >= 0"),
        ("binomial(a + 1, k + 1)", "binomial(a, k) + binomial(a, k + 1)", "a >= 0"),
        ("a^2", "a", "a == 0 or a == 1"),
        ("abs(n)", "n", n > 0),
        ("abs(n)", Symbol("n", positive=True), None),
        ("abs(a)", Symbol("a", positive=True), None),
    ],
)
def test_what_is_equal_is_proved_so(x, y, where):
    assert ep.equal(x, y, where) is True
    assert ep.equal(y, x, where) is True


@pytest.mark.parametrize(
    ("x", "y", "where"),
    [
        ("1/3", 0.333333333333, None),
        (a, b, None),
        ("n", "k", None),
        ("abs(n)", n, None),
        ("sqrt(a^2)", "a", None),
        ("(a^2)^b", "a^(2 b)", "b == 1/2"),
        (log(1 + ZERO + sympy.Rational(1, 10**200)), 0, None),
        ("exp(pi sqrt(163))", 262537412640768744, None),
        ("a^2", "a", "a integer"),
        ("a^(k + 1)", "a^k", "a > 0"),
        ("rf(a, n)", "ff(a, n)", "a > 0"),
        ("max(a, 10^6)", "10^6", None),
    ],
)
def test_a_difference_is_found(x, y, where):
    assert ep.equal(x, y, where) is False


def test_a_true_identity_that_is_beyond_it_is_undecided_and_not_false():
    with pytest.raises(ep.UndecidedError):
        ep.equal("Gamma(1/3) Gamma(2/3)", "2 pi/sqrt(3)")


def test_a_sum_may_be_longer_than_a_typed_formula():
    x = symbols("x:130")
    terms = [2 * u * v * a / b for i, u in enumerate(x) for v in x[:i]]
    square = (sum(x) ** 2 - sum(u**2 for u in x)) * a / b
    assert ep.equal(sympy.Add(*terms), square)
    assert not ep.equal(sympy.Add(*terms[1:]), square)


def test_many_denominators_may_telescope():
    assert ep.equal(
        sympy.Add(*(1 / ((a + i) * (a + i + 1)) for i in range(60))), "1/a - 1/(a + 60)"
    )


@pytest.mark.parametrize(
    ("x", "where", "message"),
    [
        ("1/0", None, "division by 0"),
        (1 / ((a + 1) ** 2 - a**2 - 2 * a - 1), None, "has no value"),
        ("log(a)", "a < 0", "no value in range"),
        ("a", "a > 1, a < 0", "no value in range"),
        ("sum(n_j)", None, "need a state"),
        ([1, 2], None, "must be a number or a formula"),
        (sympy.Matrix([a]), None, "x"),
        (a > 1, None, "condition"),
        (sympy.Dummy("a"), None, "by name"),
        ((a + b + n + 1) ** 5000, None, "limit"),
        (sympy.Add(*symbols("x:501")), None, "limit"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_a_senseless_comparison_is_refused(x, where, message):
    with pytest.raises(ep.InputError, match=message):
        ep.equal(x, x, where)
