"""A digit that no ball can settle is settled by the exact value, if that is within the limits."""

import pickle
from fractions import Fraction

import pytest

import exactpart as ep


def test_the_whole_table_of_a_large_law_with_a_tie_is_given():
    law = ep.block_count_law("crp(1)", 8000, digits=2)  # P(K = 1) = 1/8000 = 0.000125
    assert str(law[1]) == str(law.cdf(1)) == "0.00012"
    assert len(list(law.table().rows)) == 8000


def test_a_first_entry_is_had_exactly_where_the_exact_row_is_refused():
    with pytest.raises(ep.LimitError):
        ep.block_count_law("crp(1)", 40_000)[1]
    assert float(str(ep.block_count_law("crp(1)", 40_000, digits=1)[1])) == 2e-5


def test_a_tie_after_a_sample_is_settled():
    law = ep.new_blocks_law("crp(1)", 23_997, given=(2, 1), digits=2)
    assert str(law[0]) == "0.00012"  # 3/4 · 4/5 ··· 23999/24000


def test_the_law_of_a_block_size_settles_its_ties():
    assert str(ep.first_block_law("crp(1)", 800, digits=2)[5]) == "0.0012"  # each size has 1/800


def test_a_law_keeps_the_means_to_settle_a_tie_when_pickled_or_mapped():
    law = pickle.loads(pickle.dumps(ep.block_count_law("crp(1)", 800, digits=2)))
    assert str(law.map(lambda k: min(k, 2))[1]) == "0.0012"


def test_a_near_tie_is_rounded_to_its_true_side():
    """One block of n items has the probability 1/8 + (7/8)/2^(n - 1)."""
    law = ep.block_count_law("mixture([(1/8, coupon(1)), (7/8, coupon(2))])", 20_000, digits=2)
    assert str(law[1]) == "0.13"


def test_a_quantile_at_a_tie_is_exact():
    law = ep.block_count_law("crp(1)", 8000, digits=15)
    assert law.quantile(Fraction(1, 8000)) == 1


def test_a_tie_past_the_exact_limits_is_refused():
    law = ep.first_block_law("crp(1)", 16_000, digits=2)
    with pytest.raises(ep.UndecidedError, match="one more digit"):
        law[5]


def test_an_expectation_of_exactly_zero_needs_only_the_first_precision():
    law = ep.block_count_law("crp(1)", 200, digits=8)
    assert law.expect(lambda k: (-1) ** k) == 0  # as many permutations are odd as even
    assert len(law._masses._known) == 2  # one row of balls, and the exact one
