"""With a fault planted in the package, a wrong law or probability is withheld."""

import pickle

import pytest

import exactpart as ep
from exactpart.arithmetic.products import Product
from exactpart.arithmetic.values import ONE, ZERO, Undefined
from exactpart.candidates import factored
from exactpart.laws.chains import OverBlockCounts
from exactpart.laws.gibbs.stirling import StirlingRow


@pytest.fixture
def leaking_chain(monkeypatch):
    """The mass of two blocks among two items goes nowhere."""
    chances = OverBlockCounts._chances
    monkeypatch.setattr(
        OverBlockCounts,
        "_chances",
        lambda self, n, k: (ZERO, ZERO) if n == k == 2 else chances(self, n, k),
    )


@pytest.fixture
def doubled_row(monkeypatch):
    numbers = StirlingRow.numbers
    monkeypatch.setattr(StirlingRow, "numbers", lambda *x: [2 * y for y in numbers(*x)])


@pytest.mark.parametrize(
    ("new", "where", "digits"),
    [("k^2", None, None), ("k^2", None, 10), ("a*k^2", "a > 0", None), ("0.1234*k^2", None, 1)],
)
def test_a_short_law_that_loses_mass_is_not_handed_over(leaking_chain, new, where, digits):
    with pytest.raises(ep.InternalError, match="sum"):
        ep.block_count_law(ep.weights("n_j", new, where=where), 4, digits=digits)


@pytest.mark.parametrize("digits", [None, 15])
@pytest.mark.parametrize(
    "read", [dict, lambda x: list(x.values()), lambda x: list(x.items()), lambda x: x.table()]
)
def test_a_long_law_is_checked_when_it_is_read_as_a_whole(doubled_row, read, digits):
    law = ep.block_count_law("pitman_yor(sigma=1/3, theta=2)", 120, digits=digits)
    with pytest.raises(ep.InternalError, match="sum"):
        read(law)


def test_a_law_in_symbols_is_checked_when_it_is_read_as_a_whole(doubled_row):
    with pytest.raises(ep.InternalError, match="sum"):
        dict(ep.block_count_law("crp()", 6))


def test_a_negative_discovery_probability_is_withheld(leaking_chain):
    with pytest.raises(ep.InternalError):
        ep.discovery_probability("weights(n_j, k^2)", 1, given=(1,))


@pytest.mark.parametrize("question", ["eppf", "log_eppf"])
def test_a_probability_above_1_is_withheld(monkeypatch, question):
    monkeypatch.setattr(factored, "pitman_yor_product", lambda *x: Product.of(44 * ONE))
    with pytest.raises(ep.InternalError):
        getattr(ep.crp(1), question)((2, 1))


def test_a_formula_that_is_no_law_is_not_blamed_on_the_package():
    assert ep.eppf("2^n").eppf((2, 1)) == 8


def test_a_formula_with_no_value_can_only_escape_as_a_fault_in_the_package():
    fault = pickle.loads(pickle.dumps(Undefined("a division by 0")))
    assert isinstance(fault, ep.InternalError)
    assert fault.step == "a division by 0"
    assert "bug in exactpart" in str(fault)


def test_a_law_is_not_checked_where_its_sample_has_probability_0():
    law = dict(ep.new_blocks_law("coupon()", 1, given=(2, 1, 1, 1)))  # which needs m >= 4
    assert law[1].subs("m", 8) * 2 == 1
