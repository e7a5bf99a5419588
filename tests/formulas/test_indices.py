"""Sums and products with an index of their own, against Python's loops."""

from fractions import Fraction
from math import factorial, prod

import pytest
import sympy

import exactpart as ep
from exactpart.formulas.printing import latex, plain, pretty
from exactpart.formulas.reading import read_formula

RANGE = "0 <= sigma < 1, theta > -sigma"
PITMAN_YOR = [
    "prod(theta + i*sigma, i=1..k-1)*prod(rf(1-sigma, n_j-1))/rf(theta+1, n-1)",
    "prod(θ + jσ, j = 1...k-1) prod(prod(l - σ, l=1..n_i-1), i=1..k)/prod(θ + i, 0 < i < n)",
    r"\frac{\prod_{i=1}^{k-1}(\theta+i\sigma)}{\prod_{i=1}^{n-1}(\theta+i)}"
    r"\prod_{i=1}^k\prod_{j=1}^{n_i-1}(j-\sigma)",
    r"\frac1{rf(\theta+1, n-1)}\prod_{1\le l\le k-1}(\theta+l\sigma)"
    r"\prod_{j=1}^k rf(1-\sigma,n_j-1)",
    "(∏ᵢ₌₁ᵏ⁻¹ (θ + iσ)) prod(rf(1 − σ, nⱼ − 1))/rf(θ + 1, n − 1)",
]


def pitman_yor_in_sympy():
    i, j, k, n, n_j, sigma, theta = sympy.symbols("i j k n n_j sigma theta")
    blocks = sympy.Product(sympy.rf(1 - sigma, n_j - 1), (j, 1, k))
    return sympy.Product(theta + i * sigma, (i, 1, k - 1)) * blocks / sympy.rf(theta + 1, n - 1)


@pytest.mark.parametrize("printed", [*PITMAN_YOR, pitman_yor_in_sympy()], ids=range(6))
def test_pitman_yor_as_printed_is_proved_and_named(printed):
    model = ep.eppf(printed, where=RANGE)
    verdict = ep.check(model)
    assert (verdict.status, verdict.family) == ("proved", "pitman_yor(sigma=sigma, theta=theta)")
    assert set(model.parameters) == {"sigma", "theta"}
    s = Fraction(1, 3)
    expected = (2 + s) * (2 + 2 * s) * (1 - s) ** 2 * (2 - s) / prod(range(3, 8))
    assert model.subs(sigma=s, theta=2).eppf((3, 1, 2)) == expected


def test_gnedin_as_printed_is_proved_and_named_from_the_command_lines_spelling():
    verdict = ep.check(
        r"eppf(\prod_{j=1}^k n_j! \prod_{i=1}^{k-1}(i^2-\gamma i+\zeta)"
        r"\prod_{m=1}^{n-1}\frac{1}{m^2+\gamma m+\zeta} \prod_{i=1}^{n-k}(\gamma+i-1))"
        " where 0 < gamma < 1, zeta >= 0"
    )
    assert (verdict.status, verdict.family) == ("proved", "gnedin(gamma=gamma, zeta=zeta)")


CASES = {
    "sum(1/i, i=1..n)": lambda c, n, k: sum(Fraction(1, i) for i in range(1, n + 1)),
    "sum(i^2, i=-n..k)": lambda c, n, k: sum(i * i for i in range(-n, k + 1)),
    "sum(1, i=n..2)": lambda c, n, k: len(range(n, 3)),
    "prod(1/(i - 1), i=4..k)": lambda c, n, k: Fraction(1, prod(range(3, k))),
    "prod(n - i, i=0..k-1)": lambda c, n, k: factorial(n) // factorial(n - k),
    "sum(i^2*count(i), i=1..n)": lambda c, n, k: sum(m * m for m in c),
    "sum(sum(n_j^i), i=0..2)": lambda c, n, k: k + n + sum(m * m for m in c),
    "sum(j*sum(i, i=1..n_j))": lambda c, n, k: sum(
        j * m * (m + 1) // 2 for j, m in enumerate(c, 1)
    ),
    "sum(i*n_i, i=1..k)": lambda c, n, k: sum(i * m for i, m in enumerate(c, 1)),
    "sum(i*sum(i, i=1..2), i=1..k)": lambda c, n, k: 3 * sum(range(k + 1)),
    "sum(sum(l, l=1..i), i=1..n)": lambda c, n, k: sum(sum(range(i + 1)) for i in range(n + 1)),
    "sum(k*n, k=1..3) + k": lambda c, n, k: 6 * n + k,
    "sum(j*sum(n_j*j), j=1..2)": lambda c, n, k: 3 * sum(j * m for j, m in enumerate(c, 1)),
}


@pytest.mark.parametrize("text", CASES)
def test_the_value_is_the_loops_and_every_printed_form_reads_back(text):
    formula = read_formula(text)
    for written in (text, plain(formula), pretty(formula), latex(formula)):
        model = ep.eppf(written)
        for c in (c for n in range(1, 7) for c in ep.compositions(n)):
            assert model.eppf(c) == CASES[text](c, sum(c), len(c))


@pytest.mark.parametrize("term", ["i^3 - a*i", "2*i + a", "(3 - i)*(a + 2*i)^2", "a*i + 1", "a"])
@pytest.mark.parametrize("function", ["sum", "prod"])
def test_a_closed_form_agrees_with_the_loop_at_every_last_value(function, term):
    symbolic = ep.weights(1, f"{function}({term}, i=2..m)^2 + 1", where="m integer, a > 0")
    a, i, m = sympy.symbols("a i m")
    joins = symbolic.predictive((1,))[0]
    for last in range(-2, 6):
        terms = [sympy.sympify(term).subs({a: 2, i: x}) for x in range(2, last + 1)]
        whole = (sum if function == "sum" else prod)(terms)
        assert joins.subs({a: 2, m: last}).doit() == sympy.Rational(1, whole**2 + 2)


def test_sympy_runs_backwards_past_an_empty_range_and_so_does_its_translation():
    i, n = sympy.symbols("i n")
    for whole in (sympy.Sum(i - 9, (i, 5, n)) + 40, sympy.Product(i + 1, (i, 5, n))):
        for items in range(1, 8):
            assert ep.eppf(whole).eppf((items,)) == whole.subs(n, items).doit()


def test_a_parameter_with_an_indexs_name_is_not_captured():
    model = ep.eppf("sum(a*l, l=1..n)").subs(a="l")
    assert ep.parse(repr(model)).subs(l=5).eppf((3,)) == 30


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sum(1/i^2, i=1..oo)", "with_prior"),
        (r"\sum_{i=1}^\infty 2^{-i}", "with_prior"),
        ("sum(k, k=1..k)", "another name"),
        ("sum(n_i, i=2..k)", "from 1 to k"),
        ("sum(sum(n_i*n_j), i=1..k)", "only one block"),
        ("sum(n_l, i=1..k)", "probably n_j"),
        ("sum(i, i)", "i=1..n"),
        ("1..n", "dots"),
        (r"\prod_{i=1}^{k-1} (1 + i)/n!", "where prod ends"),
        (r"\prod_{i=1}^10 i", "braces"),
        ("sum(1/i, i=1..10^9)", "100,000 terms"),
        ("sum(sum(1/(i + l), l=1..5000), i=1..5000)", "100,000 terms"),
    ],
)
def test_what_cannot_be_summed_is_refused_with_its_cause(text, cause):
    with pytest.raises(ep.InputError, match=cause):
        ep.eppf(text)


@pytest.mark.parametrize(
    ("model", "n"),
    [
        ("weights(n_j, sum(1, i=1..n/2) + 1)", 2),
        ("weights(n_j, 1 + 0*sum(1/(i - 40), i=1..n))", 41),
        ("weights(n_j, if(sum(1/i, i=1..n) > 4, 2, 1))", 32),
        ("eppf(prod(if(i == 30, 2, 1), i=1..k-1)*prod((n_j - 1)!)/n!)", 31),
    ],
)
def test_a_failure_inside_an_index_is_found_at_its_n(model, n):
    verdict = ep.check(model)
    assert (verdict.status, verdict.n) == ("refuted", n)
