"""Coefficients and substitution, against SymPy's and against evaluation at points."""

import pickle
import random

import pytest
import sympy
from flint import fmpq

from exactpart.arithmetic.conditions import positive
from exactpart.arithmetic.enclosures import Unsettled
from exactpart.arithmetic.indexed import factors_and_slopes
from exactpart.arithmetic.polynomials import coefficients_in, collect, put
from exactpart.arithmetic.powers import exp
from exactpart.arithmetic.regions import Undecidable
from exactpart.arithmetic.substitution import at
from exactpart.arithmetic.values import ONE, Undefined, as_rational, as_symbolic, symbol
from exactpart.errors import InternalError

A, B, Y = map(symbol, "aby")


def polynomial(seed, a, b, y):
    """The same random polynomial, in whichever symbols are given."""
    rng = random.Random(seed)
    terms = [[rng.randint(-3, 3), *rng.choices(range(4), k=3)] for _ in range(6)]
    return sum(c * a**i * b**j * y**m for c, i, j, m in terms) + y**5


@pytest.mark.parametrize("seed", range(10))
def test_the_coefficients_are_those_of_sympy(seed):
    y = sympy.Symbol("y")
    expected = sympy.Poly(polynomial(seed, 2, 7, y), y).all_coeffs()[::-1]
    found = coefficients_in(polynomial(seed, A, B, Y) / (A + B), "y")
    assert [at(c, {"a": fmpq(2), "b": fmpq(7)}) * 9 for c in found] == list(map(int, expected))


@pytest.mark.parametrize("seed", range(10))
def test_collected_terms_add_up_and_have_coefficients_free_of_the_variable(seed):
    x = polynomial(seed, A, exp(Y), Y)
    pairs = collect(x, {"y"})
    assert sum(c * monomial for c, monomial in pairs) - x == 0
    assert all(at(c, {"y": ONE}) == c for c, _ in pairs)
    assert len({monomial for _, monomial in pairs}) == len(pairs)


@pytest.mark.parametrize("seed", range(10))
def test_putting_a_value_for_an_atom_composes_the_polynomials(seed):
    inner = (A + 1) / B
    assert put(polynomial(seed, A, B, Y), "y", inner) - polynomial(seed, A, B, inner) == 0


def test_an_atom_is_replaced_but_not_looked_into():
    assert put(Y + exp(Y), "y", ONE) - 1 - exp(Y) == 0
    with pytest.raises(Undefined):
        put(1 / (Y - A), "y", A)


def test_only_a_linear_factor_has_a_constant_slope():
    found = {
        f: (e, slope) for f, e, slope in factors_and_slopes((A * Y + 1) ** 2 / (Y**2 + 1), "y")
    }
    assert found == {A * Y + 1: (2, A), Y**2 + 1: (-1, 2 * Y + 1)}


def test_a_value_of_the_wrong_kind_is_a_fault_of_the_package():
    for narrow, wrong in (as_rational, A), (as_symbolic, ONE):
        with pytest.raises(InternalError):
            narrow(wrong)


@pytest.mark.parametrize("error", [Unsettled(exp(ONE)), Undecidable(positive(A))])
def test_an_open_question_comes_back_from_a_worker_as_it_was(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), vars(copy), str(copy)) == (type(error), vars(error), str(error))
