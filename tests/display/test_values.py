import sys
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
import sympy
from flint import fmpq, fmpz
from hypothesis import given
from hypothesis import strategies as st

from exactpart import SetPartition
from exactpart.display.cells import cell_of, jsonable, latex, plain, pretty
from exactpart.formulas.expression import Name, call


@given(st.fractions())
def test_every_library_s_rational_prints_as_python_s(x):
    for cell in (x, fmpq(x.numerator, x.denominator), sympy.Rational(x)):
        assert plain(cell) == pretty(cell) == jsonable(cell) == str(x)


@pytest.mark.parametrize("kind", [int, fmpz, Fraction, fmpq, sympy.Integer])
def test_50000_digits_print_under_python_s_limit(kind):
    limit = sys.get_int_max_str_digits()
    for write in (plain, pretty, latex, jsonable):
        assert write(kind(10**50_000 - 1)) == "9" * 50_000
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize(
    ("digits", "typeset"),
    [
        ("0.500", "0.500"),
        ("1.530e-148", r"1.530 \times 10^{-148}"),
        ("2.00000e-456789", r"2.00000 \times 10^{-456789}"),
        ("1.2e+3", r"1.2 \times 10^{3}"),
    ],
)
def test_a_decimal_prints_exactly_the_digits_that_it_holds(digits, typeset):
    with localcontext(prec=2):
        assert plain(Decimal(digits)) == jsonable(Decimal(digits)) == digits
        assert latex(Decimal(digits)) == typeset


def test_partitions_and_sizes_print_as_on_paper_and_are_lists_in_json():
    partition = SetPartition([[1, 2], [3]])
    assert (plain(partition), latex(partition)) == ("{{1, 2}, {3}}", r"\{\{1, 2\}, \{3\}\}")
    assert jsonable(partition) == [[1, 2], [3]]
    assert (plain((3,)), jsonable((3,))) == ("(3)", [3])
    assert jsonable((Fraction(1, 2), Fraction(1, 2))) == ["1/2", "1/2"]
    assert jsonable((1, 0)) == ["1", "0"]
    assert jsonable((1, 0), outcome=True) == [1, 0]


def test_a_symbolic_cell_is_greek_only_for_a_reader():
    for cell in (call("^", Name("alpha"), 2), cell_of(sympy.Symbol("alpha") ** 2)):
        assert (jsonable(cell), pretty(cell)) == ("alpha^2", "α²")
        assert latex(cell).startswith(r"\alpha^")
