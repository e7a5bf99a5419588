"""The laws of the theory, over models and partitions from `exactpart.strategies`."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

import exactpart as ep
from exactpart.strategies import (
    compositions,
    labelings,
    models,
    non_exchangeable_rules,
    set_partitions,
)


@given(models(), compositions(max_n=7))
def test_a_probability_is_the_sum_of_its_childrens(model, sizes):
    children = [(*sizes[:j], size + 1, *sizes[j + 1 :]) for j, size in enumerate(sizes)]
    assert model.eppf(sizes) == sum(map(model.eppf, [*children, (*sizes, 1)]))


@given(models(), set_partitions(max_n=7), st.data())
def test_renaming_the_items_changes_no_probability(model, partition, data):
    renamed = partition.permute(data.draw(st.permutations(range(1, partition.n + 1))))
    assert model.probability(renamed) == model.probability(partition)


@given(models() | non_exchangeable_rules(), st.integers(1, 5))
def test_the_block_counts_are_those_of_the_set_partitions(model, n):
    expected = Counter()
    for partition in ep.set_partitions(n):
        expected[partition.k] += model.probability(partition)
    assert dict(ep.block_count_law(model, n)) == +expected


@given(models())
def test_no_model_is_refuted(model):
    assert ep.check(model, 6).status == "verified"


@given(non_exchangeable_rules())
def test_a_refutation_is_the_smallest_and_its_witness_holds(rule):
    verdict = ep.check(rule)
    first, second = verdict.witness
    assert first.partition.shape == second.partition.shape
    assert rule.probability(first.partition) != rule.probability(second.partition)
    assert ep.check(rule, verdict.n - 1, method="enumerate")


@given(labelings(max_n=12))
def test_items_share_a_block_exactly_when_they_share_a_label(labels):
    canonical = ep.SetPartition.from_labels(labels).labels
    assert len(set(zip(labels, canonical))) == len(set(labels)) == len(set(canonical))
