"""Each fast algorithm agrees with a slow one, and is chosen from structure and not from a name."""

from decimal import Context, Decimal
from fractions import Fraction
from math import comb, factorial, prod

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.lifts import exactly
from exactpart.candidates.structure import structure_of
from exactpart.formulas.presentation import to_python
from exactpart.laws.chains import OverSizes, Seats
from exactpart.laws.gibbs.stirling import StirlingRow
from exactpart.laws.law import exact_values
from exactpart.models.model import candidate_of


def seated_block_counts(n, old, new):
    """The number of blocks as a Markov chain; `old(m, k)` weighs all the old blocks together."""
    law = {1: fmpq(1)}
    for m in range(1, n):
        opened = {k: p * new(m, k) / (old(m, k) + new(m, k)) for k, p in law.items()}
        law = {k: law.get(k, 0) - opened.get(k, 0) + opened.get(k - 1, 0) for k in range(1, m + 2)}
        law = {k: p for k, p in law.items() if p}
    return {k: Fraction(str(p)) for k, p in law.items()}


def to_digits(p, digits):
    return Context(prec=digits, Emin=-(10**9)).divide(p.numerator, p.denominator)


def assert_is_law(model, n, expected):
    mean = sum(k * p for k, p in expected.items())
    variance = sum((k - mean) ** 2 * p for k, p in expected.items())
    for k in min(expected), len(expected) // 2 + 1, max(expected):
        assert ep.block_count_law(model, n)[k] == expected[k]  # asked alone, so computed alone
    law = ep.block_count_law(model, n)
    assert (dict(law), law.mean(), law.variance()) == (expected, mean, variance)
    law = ep.block_count_law(model, n, digits=25)
    for number, p in zip(
        [*law.values(), law.mean(), law.variance()],
        [*expected.values(), mean, variance],
        strict=True,
    ):
        assert Decimal(str(number)) == to_digits(p, 25)


@pytest.mark.parametrize(
    ("sigma", "theta", "method"),
    [
        ("0", "1", "tree"),
        ("0", "12/35", "tree"),
        ("0", "6", "tree"),
        ("1/3", "7/5", "recurrence"),
        ("1/2", "0", "recurrence"),
        ("3/4", "-1/2", "recurrence"),
        ("-3/2", "150", "recurrence"),
        ("-1", "1000", "recurrence"),
        ("7/10", "2", "differences"),
        ("1/40", "1", "differences"),
        ("613/1000", "1000", "differences"),
        ("-7/3", "70", "differences"),
    ],
)
def test_pitman_yor_block_counts_are_those_of_the_chain(sigma, theta, method):
    s, t, n = fmpq(sigma), fmpq(theta), 90
    expected = seated_block_counts(n, lambda m, k: m - k * s, lambda m, k: t + k * s)
    assert StirlingRow(n, len(expected), s).method(exact=True) == method
    assert_is_law(ep.pitman_yor(sigma=sigma, theta=theta), n, expected)


@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        ("coupon(30)", lambda m, k: k, lambda m, k: 30 - k),
        (
            "gnedin(gamma=1/2)",
            lambda m, k: (m + k) * (2 * m - 2 * k + 1),
            lambda m, k: k * (2 * k - 1),
        ),
        ("weights(n_j, k)", lambda m, k: m, lambda m, k: k),
        ("weights(1, 3)", lambda m, k: k, lambda m, k: 3),
        ("eppf(n^k*prod((n_j - 1)!)/rf(n, n))", lambda m, k: m, lambda m, k: 40),
        ("eppf(ff(n, k)/n^n)", lambda m, k: k, lambda m, k: 40 - k),
    ],
)
def test_other_block_counts_are_those_of_the_chain(model, old, new):
    assert_is_law(model, 40, seated_block_counts(40, old, new))


@pytest.mark.parametrize(
    "model",
    ["crp(7/5)", "pitman_yor(sigma=1/3, theta=2)", "gnedin(gamma=1/3)", "coupon(4)", "crp()"],
)
def test_shapes_in_product_form_are_those_of_pushing_the_mass(model):
    model = ep.parse(model)
    pushed = OverSizes(13, Seats(candidate_of(model)), by_shape=True).run(exactly)
    law = ep.shape_law(model, 13)
    assert list(exact_values(law).items()) == list(pushed.items())
    assert list(law.values()) == list(map(to_python, pushed.values()))


@pytest.mark.parametrize(
    "model",
    [
        "weights(n_j - 1/3, 7/5 + k/3)",
        "ppf((n_j - 1/3)/(n + 7/5), (7/5 + k/3)/(n + 7/5))",
        "weights((15 n_j - 5)*sum(n_j^2), (21 + 5k)*sum(n_j^2))",
        "weights(sqrt(n)*(n_j - 1/3), sqrt(n)*(7/5 + k/3))",
        "eppf(prod(7/5 + (j - 1)/3)*prod(rf(2/3, n_j - 1))/rf(7/5, n))",
    ],
)
def test_pitman_yor_is_recognised_however_it_is_written(model):
    assert structure_of(candidate_of(ep.parse(model))).pitman_yor == (fmpq(1, 3), fmpq(7, 5), 1)
    assert (
        ep.block_count_law(model, 400)[3]
        == ep.block_count_law("pitman_yor(sigma=1/3, theta=7/5)", 400)[3]
    )


@pytest.mark.parametrize(
    "model",
    [
        "weights(n_j^2, 1)",
        "weights(min(n_j, 500), 1)",
        "weights(n_j + j, 1)",
        "weights(n_j, 1 + count(1))",
    ],
)
def test_a_rule_that_is_not_linear_is_not_taken_for_one(model):
    assert structure_of(candidate_of(ep.parse(model))).linear is None


def test_a_geometric_factor_in_rho_leaves_the_discount_as_it_is():
    form = structure_of(candidate_of(ep.eppf("prod(5 * 2^n_j * Gamma(n_j - 1/4))"))).gibbs
    assert form.sigma == fmpq(1, 4)
    assert structure_of(candidate_of(ep.eppf("prod(n_j^2 + 1)"))).gibbs.sigma is None
    assert structure_of(candidate_of(ep.eppf("prod(n_j + k)"))).gibbs is None


def test_a_mixture_has_the_mixture_of_its_laws():
    mixture = ep.mixture([("1/4", "crp(1)"), ("3/4", "coupon(3)")])
    for law_of, n in (ep.block_count_law, 60), (ep.shape_law, 8), (ep.partition_law, 4):
        first, second = law_of("crp(1)", n), law_of("coupon(3)", n)
        assert law_of(mixture, n) == {x: p / 4 + 3 * second.pmf(x) / 4 for x, p in first.items()}
    assert ep.shape_law(mixture, 8, 3) == ep.shape_law(mixture, 8).given(lambda x: len(x) == 3)


def test_shapes_given_k_need_no_list_of_the_others():
    law = ep.shape_law("crp()", 1000, k=2)
    harmonic = sum(Fraction(1, i) for i in range(1, 1000))
    assert (len(law), law[999, 1]) == (500, Fraction(1000, 999) / harmonic)


def test_a_model_that_reaches_few_states_is_not_refused():
    assert len(ep.shape_law("coupon(2)", 300)) == 151
    assert len(ep.partition_law("coupon(2)", 13)) == 2**12
    assert ep.block_count_law("weights(n_j^2, 0)", 500) == {1: 1}


def within_last_place(number, published):
    published = Decimal(published)
    return abs(Decimal(str(number)) - published) <= Decimal(1).scaleb(published.as_tuple().exponent)


@pytest.mark.parametrize(
    ("model", "published"),
    [
        ("crp(1.2)", "0.0984448739391737"),
        ("pitman_yor(sigma=0.8, theta=1.2)", "2.56237264065416e-5"),
    ],
)
def test_ten_blocks_among_500_items_have_the_published_probability(model, published):
    """From the README of github.com/konkam/GibbsTypePriors."""
    assert within_last_place(ep.block_count_law(model, 500, digits=20)[10], published)


@pytest.mark.parametrize("model", ["crp(19.233)", "pitman_yor(sigma=0.25, theta=12.2157)"])
def test_fifty_items_make_25_blocks_on_average(model):
    """From the README of github.com/konkam/GibbsTypePriors."""
    assert abs(ep.block_count_law(model, 50).mean() - 25) < 0.005


def test_slatkins_exact_test_has_the_published_value():
    """From github.com/mmadsen/slatkin-exact-tools, for the sample (9, 2, 1, 1, 1, 1, 1)."""
    law = ep.shape_law("crp()", 16, k=7)
    assert law.expect(lambda shape: prod(shape) >= 18) == Fraction(2246897, 2271089)


def test_expected_ranked_sizes_are_the_published_ones():
    """From the tests of the R package untb."""
    law = ep.shape_law("crp(1)", 3)
    sizes = [law.expect(lambda shape, i=i: (*shape, 0, 0)[i]) for i in range(3)]
    assert sizes == [Fraction(13, 6), Fraction(4, 6), Fraction(1, 6)]


def test_the_shapes_table_counts_the_set_partitions():
    """OEIS A036040, row 6, which lists the shapes by their number of blocks."""
    rows = sorted(ep.shape_law("crp(1)", 6).table().rows, key=lambda row: len(row[0]))
    assert [row[2] for row in rows] == [1, 6, 15, 10, 15, 60, 15, 20, 45, 15, 1]


def test_the_stirling_numbers_for_one_half_are_the_published_ones():
    """OEIS A132062, row 8. For σ = 1/2 and θ = 0, V(n, k) = (k - 1)!/(2^(k - 1) (n - 1)!)."""
    law = ep.block_count_law("pitman_yor(sigma=1/2, theta=0)", 8)
    row = [p * 2**7 * factorial(7) / factorial(k - 1) for k, p in law.items()]
    assert row == [135135, 135135, 62370, 17325, 3150, 378, 28, 1]


def test_values_that_other_software_gets_wrong_are_right():
    assert ep.shape_law("crp(1/2)", 4)[1, 1, 1, 1] == Fraction(1, 105)
    assert ep.block_count_law("crp(1)", 10).mean() == Fraction(7381, 2520)
    assert ep.block_count_law("crp(1)", 171)[1] == Fraction(1, 171)
    assert ep.block_count_law("crp(1)", 26)[10] * factorial(26) == 196928100451110820242880
    tail = ep.block_count_law("pitman_yor(sigma=1/2, theta=1)", 500, digits=3)[500]
    assert str(tail) == "1.53e-148"


@pytest.mark.parametrize(
    ("model", "where"),
    [
        ("weights(a*n_j, n)", "a == 0"),
        ("weights(a*n_j, a + (1 - a)*n)", "a == 0 or a == 1"),
        ("weights(n_j - (1 - a), a*n + 1)", "a == 0"),
    ],
)
def test_a_rule_that_is_exchangeable_only_where_no_item_joins_has_only_singletons(model, where):
    law = ep.block_count_law(ep.parse(model, where), 6)
    assert {k: p.subs("a", 0) for k, p in law.items() if p.subs("a", 0)} == {6: 1}


def test_a_cohesion_may_be_undefined_at_a_size_that_no_block_has():
    model = "eppf(if(k == n, prod(2/(3 - n_j)), 0))"
    assert dict(ep.block_count_law(model, 6)) == {6: 1}
    assert dict(ep.shape_law(model, 6)) == {(1,) * 6: 1}


@pytest.mark.parametrize(
    ("formula", "n"),
    [("prod(1/(n_j - 3))", 6), ("prod((n_j - 1)! (n_j - 28)/(n_j - 28))/n!", 30)],
)
def test_an_eppf_that_is_undefined_at_a_size_that_a_block_has_is_no_law(formula, n):
    with pytest.raises(ep.RefutedError):
        ep.block_count_law(ep.eppf(formula), n)


def test_powers_of_a_series_give_the_digits_of_a_long_row_with_an_awkward_discount():
    s, theta = fmpq(613, 1000), 10
    expected = seated_block_counts(310, lambda m, k: m - k * s, lambda m, k: theta + k * s)
    law = ep.block_count_law(ep.pitman_yor(sigma="0.613", theta=theta), 310, digits=25)
    assert {k: Decimal(str(p)) for k, p in law.items()} == {
        k: to_digits(p, 25) for k, p in expected.items()
    }


@pytest.mark.parametrize("n", [2, 8, 18, 32])
def test_blocks_of_even_size_are_never_more_than_half_the_items(n):
    model = "product_partition(if(floor(n_j/2) == n_j/2, n_j!, 0))"
    # In order, the blocks are a composition of n/2, and any k blocks have k! orders.
    weights = {k: Fraction(comb(n // 2 - 1, k - 1), factorial(k)) for k in range(1, n // 2 + 1)}
    expected = {k: w / sum(weights.values()) for k, w in weights.items()}
    assert dict(ep.block_count_law(model, n)) == expected
    assert list(ep.block_count_law(model, n, digits=5)) == list(expected)


@pytest.mark.parametrize("sigma", ["1/(2*s)", "3/(2*pi)"])
def test_a_discount_may_be_a_fraction_over_a_symbol(sigma):
    model = ep.pitman_yor(sigma=sigma, theta=1)
    assert ep.equal(ep.block_count_law(model, 3)[1], model.eppf((3,)))
