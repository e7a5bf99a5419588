"""A name or a spelling from a book or another language means what it does there, or is refused."""

import math
from fractions import Fraction
from itertools import product

import pytest
import sympy
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.formulas.reading import read_formula, read_range


@pytest.mark.parametrize(
    ("model", "repair"),
    [
        ("weights(n_j, theta + m_1)", "count(1)"),
        ("weights(n_j, 1 + M₁)", "count(1)"),
        ("ppf(n_j/(n + f_{2}), f_2/(n + f_2))", "count(2)"),
        ("weights(n_j, 1 + m_r)", "count(r)"),
        ("eppf(a^m_1/n!)", "count(1)"),
        ("gibbs(v=f1/n!, sigma=0)", "count(1)"),
        ("weights(n_j, 1 + singletons)", "count(1)"),
        ("weights(n_j, 1 + n_clusters)", "write k"),
        ("weights(n_j, num_tables)", "write k"),
        ("product_partition(size!)", "write n_j"),
        ("weights(n_j, i)", "write j"),
        ("size_biased_sticks(a=1/2, b=1 + i/2)", "write j"),
        ("weights(n_j + 1L, 3L - k)", "write 1 or 1*L"),
        ("crp(1e3L)", "write 1e3 or"),
        ("weights(n_j - 0.5f, 1)", "write 0.5 or"),
        ("crp(1.5d0)", "write 1.5 or"),
        ("crp(1.5d2)", "write 1.5e2 or"),
        ("crp(M_PI)", "probably pi"),
        ("crp(NULL)", "neither a number"),
        ("crp(choose(5, 1.5))", "write binomial"),
        ("weights(np.max(n_j, 0), 1)", "write max(a, b)"),
        ("weights(ifelse(k < 3 | |n - 5| > 2, 1, 2), 1)", "write or"),
    ],
)
def test_it_is_refused_with_a_repair(model, repair):
    with pytest.raises(ep.FormulaError) as error:
        ep.parse(model)
    result = CliRunner().invoke(commands, ["check", model])
    assert repair in str(error.value) and repair in result.stderr and result.exit_code == 2


def test_the_singletons_refute_the_rule_and_a_range_makes_their_name_a_parameter():
    assert ep.check("weights(n_j, theta + count(1))").n == 3
    assert ep.check(ep.weights("n_j", "m_1 + i", where="m_1 > 0, i > 0")).status == "proved"
    assert ep.weights("n_j", sympy.Symbol("m_1", positive=True)).parameters == ("m1",)
    with pytest.raises(ep.FormulaError, match="count"):
        ep.weights("n_j", sympy.Symbol("m_1"))


def test_other_numbered_names_are_parameters():
    assert len(ep.weights("n_j + a_1 + m + m0", "2 L + 2d + 2Lambda + k_max").parameters) == 7
    assert ep.mixture([("1/2", "coupon(m_1)"), ("1/2", "coupon(m_2)")]).parameters == ("m1", "m2")


@pytest.mark.parametrize(
    ("typed", "means"),
    [
        ("ifelse(k < 3 | k > 5, 1, 2)", "if(k < 3 or k > 5, 1, 2)"),
        ("np.where((k < 3) | (k > 5) | (n == 2), 1, 2)", "if(k < 3 or k > 5 or n == 2, 1, 2)"),
        ("ifelse(k<3|k>5 & n>1, |n - 9|, 2)", "if(k < 3 or (k > 5 and n > 1), abs(n - 9), 2)"),
        ("if(k < 2|n - 9|, 1, 2|if(n > 1, a, b)|)", "if(k < 2*abs(n-9), 1, 2*abs(if(n>1, a, b)))"),
        ("comb(n_j + 1, 2) + math.comb(n - 1, k - 1)", "binomial(n_j+1, 2) + binomial(n-1, k-1)"),
        ("special.perm(3, k) special.factorial(n - k)", "ff(3, k) (n - k)!"),
        ("choose(a, k - 2)", "binomial(a, k - 2)"),
    ],
)
def test_it_reads_as_at_home(typed, means):
    assert read_formula(typed) == read_formula(means)


def test_a_bar_is_or_in_a_range():
    assert read_range("a < 0 | a > 1") == read_range("a < 0 or a > 1")


@pytest.mark.parametrize(("x", "m"), list(product(range(-2, 4), repeat=2)))
def test_comb_perm_and_factorial_have_their_librarys_values(x, m):
    """SciPy's documentation gives 0 for a negative argument, and the math module's an error."""

    def value(text):
        return ep.eppf(f"10 + {text}".replace("X", f"n + {x - 1}")).eppf([1]) - 10

    for name in ("comb", "perm"):
        at_home = getattr(math, name)(x, m) if min(x, m) >= 0 else None
        assert value(f"scipy.special.{name}(X, {m})") == (at_home or 0)
        if at_home is None:
            with pytest.raises(ep.InputError, match="undefined"):
                value(f"math.{name}(X, {m})")
        else:
            assert value(f"math.{name}(X, {m})") == at_home
    assert value("scipy.special.factorial(X)") == (math.factorial(x) if x >= 0 else 0)


def test_scipys_comb_is_0_above_a_fraction():
    assert ep.equal("comb(5/2, 3)", 0) and ep.equal("comb(5/2, 2)", Fraction(15, 8))
