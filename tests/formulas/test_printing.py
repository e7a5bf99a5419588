import sys
import zlib
from contextlib import suppress
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactpart.errors import FormulaError
from exactpart.formulas.expression import EVERYWHERE, Call, Name, Number, Unknown, call
from exactpart.formulas.printing import latex, plain, pretty
from exactpart.formulas.reading import read_formula, read_range
from tests.formulas.arithmetic_by_hand import OPERATIONS, value

PARAMETERS = ["alpha", "gamma", "beta", "alpha0", "a", "x", "f", "G1", "e1", "rate", "mu_max"]
UNARY = ["neg", "sqrt", "exp", "log", "Gamma", "factorial", "abs", "floor", "ceil"]


def scrambled(name):
    return lambda *xs: Fraction(zlib.crc32(repr((name, xs)).encode()) % 997 + 1, 101)


# Exact arithmetic, with every other function arbitrary: no misreading can hide behind an identity.
FREE = {name: scrambled(name) for name in OPERATIONS} | {
    name: OPERATIONS[name] for name in ["+", "neg", "if", "<", "<=", "==", "!=", "not", "and", "or"]
}
FREE |= {"*": lambda *xs: prod(xs), "/": lambda x, y: x / y, "integer": OPERATIONS["integer"]}


def exact(expression):
    try:
        return value(expression, operations=FREE, number=Fraction)
    except ZeroDivisionError:
        return None


def calls(names, *arguments):
    return st.builds(call, st.sampled_from(names), *arguments)


def conditions(formulas):
    tests = calls(["<", "<=", "==", "!="], formulas, formulas) | calls(["integer"], formulas)
    chains = st.builds(
        lambda a, b, c: call("and", call("<", a, b), call("<=", b, c)), *[formulas] * 3
    )
    return st.recursive(
        tests | chains, lambda x: calls(["not"], x) | calls(["and", "or"], x, x), max_leaves=3
    )


def formulas(state):
    names = st.sampled_from(PARAMETERS + ["n", "k", "n_j", "j"] * state).map(Name)
    numbers = st.sampled_from([0, 1, 2, 10, -1, -3, "1/2", "-3/2"]).map(Fraction).map(Number)

    def larger(x):
        return st.one_of(
            calls(["*"], x, x),
            calls(["+", "*", "/", "^"], x, x),
            calls(["+", "*", "min"], x, x, x),
            calls(UNARY + ["sum", "prod", "count"] * state, x),
            calls(["binomial", "rf", "ff", "max"], x, x),
            calls(["if"], calls(["<", "=="], x, x), x, x),
        )

    return st.recursive(names | numbers | calls(["pi", "e"]), larger, max_leaves=8)


@settings(max_examples=200)
@given(formulas(state=True))
def test_a_printed_formula_reads_back_to_the_same_value(formula):
    assert plain(formula).isascii()
    assert exact(read_formula(plain(formula))) == exact(formula)
    assert exact(read_formula(pretty(formula))) == exact(formula)


@settings(max_examples=200)
@given(formulas(state=True))
def test_printed_latex_is_never_read_as_another_value(formula):
    with suppress(FormulaError):  # the language has no cases, and no marks for rf and ff
        assert exact(read_formula(latex(formula))) == exact(formula)


@given(conditions(formulas(state=False)))
def test_a_printed_range_reads_back_to_the_same_truth(condition):
    assert exact(read_range(plain(condition))) == exact(condition)
    assert exact(read_range(pretty(condition))) == exact(condition)


def test_every_two_kinds_of_factor_read_back_side_by_side():
    texts = """2 -2 1/2 -a -alpha alpha gamma alpha0 e1 mu_max a x n j n_j e pi a^2 alpha^2 a^b a^-1
        2^a a+1 alpha+1 gamma+1 (alpha+1)^2 (a+1)^alpha j! (a+1)! sqrt(2) sqrt(a+1) abs(a) floor(a)
        log(a) exp(a) Gamma(a) if(a<1,2,3)"""
    factors = [read_formula(text) for text in texts.split()]
    for product in (call("*", x, y) for x in factors for y in factors):
        assert exact(read_formula(pretty(product))) == exact(product), pretty(product)


@pytest.mark.parametrize(
    ("typed", "in_unicode", "in_latex"),
    [
        (
            "alpha^2/((alpha + 1)*(alpha + 2))",
            "α²/((α + 1)(α + 2))",
            r"\frac{\alpha^{2}}{\left(\alpha + 1\right) \left(\alpha + 2\right)}",
        ),
        ("k*(k - gamma)", "k(k − γ)", r"k \left(k - \gamma\right)"),
        ("theta + 2*k*sigma", "θ + 2kσ", r"\theta + 2 k \sigma"),
        ("-3/2*n_j^2", "−(3/2)n_j²", r"-\frac{3}{2} n_j^{2}"),
        ("sqrt(G1) - (a - b)", "√G₁ − (a − b)", r"\sqrt{G_{1}} - \left(a - b\right)"),
        ("prod(factorial(n_j))", "prod(n_j!)", r"\prod_{j=1}^{k} n_j!"),
        ("rate_max*2", "rate_max·2", r"\mathit{rate}_{\mathit{max}} \cdot 2"),
    ],
)
def test_a_formula_prints_as_on_paper(typed, in_unicode, in_latex):
    formula = read_formula(typed)
    assert (plain(formula), pretty(formula), latex(formula)) == (typed, in_unicode, in_latex)


def test_a_range_prints_with_chains_and_commas():
    typed = "0 <= sigma < 1, theta > -sigma, m integer, (a == 0 or a >= 1)"
    assert plain(read_range(typed)) == typed
    assert pretty(read_range(typed)) == "0 ≤ σ < 1, θ > −σ, m integer, (a = 0 or a ≥ 1)"
    assert latex(read_range("0 < a, m in Z")) == r"a > 0,\ m \in \mathbf{Z}"
    assert plain(EVERYWHERE) == ""
    assert value(read_range(plain(Call("or")))) is False


def test_an_unknown_function_prints_under_its_own_name():
    assert pretty(call("*", 2, Unknown("phi", (Name("n_j"),)))) == "2φ(n_j)"


def test_a_name_stays_text_in_latex():
    assert latex(Name(r"\input{x}%")) == r"\text{\textbackslash{}input\{x\}\%}"


def test_a_number_of_fifty_thousand_digits_prints_and_reads_back():
    limit, number = sys.get_int_max_str_digits(), Fraction(-(10**50_000) - 1, 3**100_000)
    top, bottom = read_formula(plain(Number(number))).arguments[0].arguments
    assert (-top.value, bottom.value) == (number.numerator, number.denominator)
    assert latex(Number(number)).startswith(r"-\frac{1000")
    assert sys.get_int_max_str_digits() == limit
