import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from exactpart.errors import InputError, LimitError
from exactpart.formulas.computed import BadNumber, ComputedNumbers
from exactpart.formulas.expression import Name, Number
from exactpart.formulas.inputs import as_expression

TENTH = Fraction(1, 10)


@pytest.mark.parametrize(
    ("given", "exact"),
    [
        (-3, -3),
        ("0.1", TENTH),
        (0.1, TENTH),
        (-1e-20, Fraction(-1, 10**20)),
        (0.123456789012, Fraction(123456789012, 10**12)),
        (-0.0, 0),
        (Fraction(1, 3), Fraction(1, 3)),
        (Decimal("-0.1000000000000000000001"), -TENTH - Fraction(1, 10**22)),
        (np.int64(3), 3),
        (Fraction(np.int64(3)), 3),
        (np.float64(0.1), TENTH),
        (np.float32(0.1), TENTH),
        (np.array(0.1), TENTH),
        (mpmath.mpf("0.1"), TENTH),
        (mpmath.mpf(0), 0),
        (-mpmath.mpf(1) / 3, -Fraction(1 / 3)),
        (sympy.Rational(1, 3), Fraction(1, 3)),
        (sympy.Float(0.1), TENTH),
        (sympy.Float("0.1", 40), TENTH),
        (Number(TENTH), TENTH),
    ],
)
def test_a_number_of_any_type_is_exact(given, exact):
    number = as_expression(given, "alpha").value
    assert number == exact
    assert type(number.numerator) is type(number.denominator) is int


@pytest.mark.parametrize("given", [1 / 3, np.float64(1 / 3), np.float32(1 / 3), sympy.Float(1 / 3)])
def test_a_rounded_float_is_its_binary_value(given):
    assert as_expression(given, "alpha").value == float(given)


@pytest.mark.parametrize(
    "given",
    [
        *[True, np.True_, None, 1j, [1], b"1", np.ones((2, 2)), float("nan"), -float("inf")],
        *[Decimal("NaN"), mpmath.inf, sympy.oo, sympy.nan, sympy.I, sympy.Symbol("a") > 0],
        *["1/2a", "k", Name("k"), sympy.Symbol("k"), sympy.Matrix([1])],
    ],
)
def test_what_is_no_parameter_value_is_refused_by_name_in_one_line(given):
    with pytest.raises(InputError, match=r"^alpha[:=][^\n]*$"):
        as_expression(given, "alpha", state=False)


@pytest.mark.parametrize(
    "given", [Decimal("1e999999999"), mpmath.mpf("1e999999999"), 1 << 10**6], ids=type
)
def test_a_number_past_the_limit_is_refused(given):
    with pytest.raises(LimitError, match="digits"):
        as_expression(given, "alpha")


def test_text_and_python_numbers_load_no_heavy_library():
    script = (
        "import sys; from exactpart.formulas.inputs import as_expression as read;"
        "[read(x, 'x') for x in (1, 0.5, 'n_j^2')];"
        "print({'sympy', 'numpy', 'mpmath', 'flint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("factor", [1, 2])
def test_a_computed_number_may_not_count_the_blocks(factor):
    with pytest.raises(BadNumber, match="not a real number"):
        ComputedNumbers().read(factor * sympy.Function("count")(1))
