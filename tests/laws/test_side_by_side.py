"""Many rows that are seated side by side have the law of one."""

from collections import Counter

import numpy
import pytest
from flint import fmpq

import exactpart as ep
from exactpart.laws.sampling import draws, sequential
from exactpart.laws.sampling.side_by_side import by_tabulated_weights

from ..spellings.questions import divergence


def assert_follows(outcomes, law):
    """By Chernoff's bound, a right sampler fails each comparison once in e^16."""
    seen, size = Counter(outcomes), len(outcomes)
    assert max(size * divergence(seen[x] / size, float(law.pmf(x))) for x in {*seen, *law}) < 16


@pytest.mark.parametrize(
    ("rule", "given"),
    [
        ("weights(n_j^2, 1)", None),
        ("weights(1/n_j, k/3)", (2, 1)),
        ("weights(sqrt(n_j), max(4 - k, 0))", None),
    ],
)
def test_many_rows_have_the_rules_law(rule, given, monkeypatch):
    monkeypatch.setattr(sequential, "row_by_row", None)  # so that no row is seated by itself
    rows = ep.sample(rule, 13, given=given, size=20_000, rng=1)
    sizes = [numpy.bincount(row) for row in rows]
    assert (numpy.maximum.accumulate(rows, axis=1)[:, :-1] + 1 >= rows[:, 1:]).all()
    assert_follows([len(x) for x in sizes], ep.block_count_law(rule, 13, given=given, digits=5))
    assert_follows([x[0] for x in sizes], ep.first_block_law(rule, 13, given=given, digits=5))


def test_cells_that_are_filled_in_part_are_rejected_in_proportion():
    table = draws.Choice([fmpq(1)])
    table.units = [fmpq(x, 4) for x in (0, 5, 13, 1, 7, 3, 1)]
    table.cells = list(map(draws.bracket, table.units))
    source = draws.source_of(1)
    rows = [by_tabulated_weights(table, 3, (0,), source, 2) for _ in range(800)]
    rule = "weights(if(n_j == 1, 5, 13), if(k == 1, 7, 3))"
    partitions = [ep.SetPartition.from_labels(row) for row in numpy.concatenate(rows).tolist()]
    assert_follows(partitions, ep.partition_law(rule, 3))


@pytest.mark.parametrize("rule", ["weights(2^(n_j^2), 1)", "weights(3 - n_j, 1)"])
def test_weights_that_suit_no_table_are_seated_one_row_at_a_time(rule, monkeypatch):
    monkeypatch.setattr(sequential, "by_tabulated_weights", None)
    assert ep.sample(rule, 20, size=200, rng=1).shape == (200, 20)
