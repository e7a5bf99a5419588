"""A law as users hold it: its methods, its digits, its limits and its table."""

import json
import math
import pickle
from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import numpy
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactpart as ep
from exactpart.arithmetic.digits import rounded
from exactpart.formulas.presentation import to_cell, to_python
from exactpart.laws.law import exact_values

DIE = ep.Law({face: Fraction(1, 6) for face in range(1, 7)} | {7: 0})


def test_a_die_has_the_moments_of_a_die():
    assert (len(DIE), DIE.mean(), DIE.variance()) == (6, Fraction(7, 2), Fraction(35, 12))
    assert [DIE.cdf(x) for x in (0, 2.5, 5, 1, 9)] == [Fraction(i, 6) for i in (0, 2, 5, 1, 6)]
    assert DIE.map(lambda x: x % 3 == 0) == {False: Fraction(2, 3), True: Fraction(1, 3)}
    assert DIE.given(lambda x: x > 4).mean() == Fraction(11, 2)
    assert DIE.expect(lambda x: numpy.int64(x) > 4) == Fraction(1, 3)
    assert DIE.pmf(7) == 0 and 7 not in DIE


def test_a_law_cannot_be_changed():
    with pytest.raises(TypeError):
        DIE[1] = 1
    with pytest.raises(AttributeError):
        DIE.digits = 3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ep.Law({1: "1/2"}), "sum to 1/2"),
        (lambda: ep.Law({}), "sum to 0"),
        (lambda: ep.Law({1: 2, 2: -1}), "negative"),
        (lambda: ep.Law({1: 0.5, 2: 0.51}), "sum to 1.01"),
        (lambda: ep.Law({1: math.nan}), "finite"),
        (lambda: DIE.given(lambda x: x > 6), "no outcome"),
        (lambda: DIE.map(lambda x: [x]), "tuple"),
        (lambda: ep.shape_law("crp(1)", 3).mean(), "map"),
        (lambda: ep.shape_law("coupon(2)", 5, k=3), "probability 0"),
        (lambda: ep.shape_law("crp(1)", 3, k=4), "more blocks"),
        (lambda: ep.block_count_law("crp()", 3, digits=5), "alpha"),
        (lambda: ep.block_count_law("crp()", 3).plot(), "alpha"),
        (lambda: ep.block_count_law("crp(1)", 3, digits=0), "digits=0"),
        (lambda: ep.block_count_law("eppf(1/2)", 50), "no law"),
        (lambda: ep.predictive_table("eppf(ff(n, k)/n^n)", 3), "consistent"),
    ],
)
def test_a_senseless_question_is_refused(attempt, message):
    with pytest.raises(ep.InputError, match=message):
        attempt()


def test_an_outcome_that_the_range_rules_out_is_left_out():
    assert list(ep.block_count_law(ep.dirichlet_multinomial(where="m <= 2"), 4)) == [1, 2]
    assert list(ep.shape_law(ep.weights("n_j", "a", where="a == 0"), 3)) == [(3,)]
    assert len(ep.block_count_law(ep.dirichlet_multinomial(where="m >= 2"), 4)) == 4


def test_pmf_reads_outcomes_as_they_are_typed():
    assert ep.shape_law("crp(1)", 3).pmf([1, 2]) == Fraction(1, 2)
    assert ep.partition_law("crp(1)", 3).pmf([[3], [2, 1]]) == Fraction(1, 6)


def test_a_symbolic_law_is_in_the_users_own_symbols():
    a, z = sympy.Symbol("a", positive=True), sympy.Symbol("z")
    law = ep.block_count_law(ep.crp(a), 3)
    assert law[3] == a**2 / ((a + 1) * (a + 2))
    generating = z * (a * z + 1) * (a * z + 2) / ((a + 1) * (a + 2))
    assert sympy.cancel(law.expect(lambda k: z**k) - generating) == 0
    assert sympy.cancel(law.variance() - law.map(lambda k: k).variance()) == 0


@pytest.mark.parametrize("digits", [None, 12])
@pytest.mark.parametrize("law_of", [ep.block_count_law, ep.shape_law, ep.partition_law])
@pytest.mark.parametrize(
    "model", ["crp(2)", "weights(j, 1)", "weights(1, 2)", "eppf(ff(n, k)/n^n)", "gnedin(gamma=1/2)"]
)
def test_a_law_and_its_numbers_survive_pickling(model, law_of, digits):
    law = law_of(model, 4, digits=digits)
    numbers = pickle.loads(pickle.dumps(list(law.values())))
    copy = pickle.loads(pickle.dumps(law))
    assert copy == law and copy.to_text() == law.to_text()
    assert list(map(repr, numbers)) == list(map(repr, law.values()))


def test_the_law_of_a_lambda_pickles():
    law = ep.shape_law(ep.weights(lambda sizes: [*sizes, 2]), 4, k=2)
    assert pickle.loads(pickle.dumps(law)) == law


@given(
    st.integers(-(10**6), 10**6),
    st.sampled_from([1, 3, 8, 40, 1000, 999_999, 10**400]),
    st.integers(1, 7),
    st.booleans(),
)
def test_rounding_is_that_of_the_decimal_module(above, below, digits, affordable):
    ours = rounded(lambda lift: lift(fmpq(above, below)), digits, affordable).decimal
    assert ours == Context(prec=digits).divide(above, below)
    assert not above or len(ours.as_tuple().digits) == digits


@pytest.mark.parametrize(("x", "expected"), [("1/8", "0.12"), ("3/8", "0.38"), ("199/200", "1.0")])
def test_a_tie_goes_to_the_even_digit(x, expected):
    assert str(rounded(lambda lift: lift(fmpq(x)), 2).decimal) == expected


def test_a_number_just_beside_a_tie_is_not_taken_for_one():
    x = fmpq(1, 8) + fmpq(1, 10**45)
    for affordable in True, False:
        assert str(rounded(lambda lift: lift(x), 2, affordable).decimal) == "0.13"


def test_every_number_of_a_law_with_digits_is_certified():
    exact, law = (ep.block_count_law("crp(7/5)", 30, digits=d) for d in (None, 40))
    for ask in (
        lambda x: x[30],
        lambda x: x.cdf(3),
        lambda x: x.expect(lambda k: (-1) ** k),
        lambda x: x.given(lambda k: k > 25).variance(),
        lambda x: x.map(lambda k: k % 2)[1],
    ):
        number, p = ask(law), ask(exact)
        assert isinstance(number, mpmath.mpf)
        assert Decimal(str(number)) == Context(prec=40).divide(p.numerator, p.denominator)
        assert Decimal(mpmath.nstr(number, 40)) == Decimal(f"{number}")
    assert mpmath.mp.prec == 53


def test_an_exact_zero_is_given_as_zero():
    law = ep.block_count_law("crp(1)", 20, digits=15)
    assert law.expect(lambda k: (-1) ** k) == 0  # half of all permutations are even
    assert law.pmf(21) == law.cdf(0) == law.given(lambda k: k == 3).variance() == 0


def test_floats_give_only_the_digits_that_they_support():
    model = ep.weights(lambda sizes: [size - 0.1 for size in sizes] + [1 + 0.1 * len(sizes)])
    exact = ep.block_count_law("pitman_yor(sigma=0.1, theta=1)", 6, digits=8)
    law = ep.block_count_law(model, 6, digits=30)
    assert (law.digits, law.tolerance, str(law[3])) == (8, 1e-9, str(exact[3]))
    assert type(ep.block_count_law(model, 6)[3]) is float
    assert "supports 8 digits" in law.to_text()
    assert DIE.expect(math.log) == pytest.approx(math.log(720) / 6, rel=1e-15)
    assert len(str(ep.block_count_law("crp(1)", 6, digits=50).expect(math.sqrt))) == len("1.") + 14


def test_exchangeability_is_not_assumed_where_it_is_unknown():
    def late(sizes):  # the restaurant, until the first block has 13 items
        return [sizes[0] + (sizes[0] == 13), *sizes[1:], 1]

    law = ep.shape_law(ep.weights(late), 14)
    assert law[(14,)] == Fraction(1, 13) * Fraction(14, 15)
    assert json.loads(law.to_json())["exchangeable"] is not True


@pytest.mark.parametrize(
    ("attempt", "way_round"),
    [
        (lambda: ep.partition_law("crp(1)", 15), "1,382,958,545 set partitions.*--of shapes"),
        (lambda: ep.shape_law("crp(1)", 100), "190,569,292 shapes.*--of blocks"),
        (lambda: ep.shape_law("crp(1)", 10**4, k=100), "smaller n"),
        (lambda: ep.block_count_law("crp(1)", 30_000), "--digits"),
        (lambda: ep.block_count_law("gnedin(gamma=1/2)", 10**6), "--digits"),
        (lambda: ep.block_count_law("pitman_yor()", 500), "parameter a value"),
        (lambda: ep.block_count_law("weights(j, 1)", 60), "compositions"),
        (lambda: ep.block_count_law("crp(1)", 10**30, digits=3), "smaller n"),
        (lambda: ep.predictive_table("crp(1)", 100), "rows"),
    ],
)
def test_a_request_that_is_too_large_is_refused_with_a_way_round(attempt, way_round):
    with pytest.raises(ep.LimitError, match=f"{way_round}.*--no-limit"):
        len(attempt())


def test_a_limit_can_be_lifted():
    assert ep.block_count_law("crp(1)", 20_000, limit=False)[1] == Fraction(1, 20_000)


def test_a_long_law_shows_only_its_ends():
    law = ep.block_count_law("crp(1)", 1000, digits=3)
    assert len(repr(law).splitlines()) < 30
    assert "20 of 1,000" in law._repr_html_()


def test_values_of_50000_digits_print_in_every_format():
    law = ep.block_count_law(ep.crp(Fraction(1, 10**5000)), 12)
    for format in "text", "markdown", "csv", "json", "html", "latex":
        assert getattr(law, f"to_{format}")().count("0") > 55_000


def test_a_shape_may_be_given_by_its_multiplicities_and_a_bound_as_text():
    assert ep.shape_law("crp(1)", 4).pmf({1: 2, 2: 1}) == Fraction(1, 4)
    assert ep.block_count_law("crp(1)", 4).cdf("5/2") == Fraction(17, 24)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: ep.shape_law("crp(1)", 4).pmf(ep.SetPartition([[1, 2], [3, 4]])),
        lambda: ep.shape_law("crp(1)", 4).pmf((2, 1, 0, 0)),
        lambda: ep.block_count_law("crp(1)", 4).pmf([1, 2]),
        lambda: ep.block_count_law("crp(1)", 4).cdf(float("nan")),
    ],
)
def test_an_outcome_of_the_wrong_kind_is_refused_and_not_given_probability_0(ask):
    with pytest.raises(ep.InputError, match="must be"):
        ask()


def test_the_mean_is_computed_once_however_often_a_function_asks_for_it():
    law = ep.block_count_law("crp(1)", 4)
    assert law.mean() is law.mean()
    assert law.expect(lambda k: (k - law.mean()) ** 2) == law.variance()


@pytest.mark.parametrize(
    "model", ["pitman_yor()", "dirichlet_multinomial()", "weights(2 n_j^2, 3a)"]
)
def test_a_multiple_of_a_known_value_is_written_as_it_would_be_alone(model):
    for p in exact_values(ep.shape_law(model, 5)).values():
        for x in (p, p * 7 / 6, -p, 1 / p):
            assert to_cell(x) == to_cell(x)
            assert to_python(x, {}) == to_python(x)


def test_a_symbolic_law_that_swells_is_refused_unless_the_limit_is_lifted(monkeypatch):
    monkeypatch.setattr("exactpart.laws.seating._MAX_DIGITS_BELOW", 100)
    with pytest.raises(ep.LimitError, match="--no-limit"):
        ep.block_count_law("weights(1, a)", 9)
    assert len(ep.block_count_law("weights(1, a)", 9, limit=False)) == 9
