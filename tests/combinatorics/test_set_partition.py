import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactpart import InputError, SetPartition

labellings = st.lists(st.sampled_from(["a", "b", 7, None, (1, 2)]), min_size=1, max_size=9)


def as_sets(blocks):
    return {frozenset(block) for block in blocks}


@given(labellings)
def test_items_share_a_block_exactly_when_their_labels_are_equal(labels):
    partition = SetPartition.from_labels(labels)
    blocks = as_sets([i for i, y in enumerate(labels, 1) if y == x] for x in labels)
    sizes = [len(block) for block in sorted(blocks, key=min)]
    assert as_sets(partition.blocks) == blocks
    assert (partition.n, partition.k) == (len(labels), len(blocks))
    assert partition.sizes == tuple(sizes)
    assert partition.shape == tuple(sorted(sizes, reverse=True))
    assert partition.multiplicities == {size: sizes.count(size) for size in sizes}
    assert {partition} == {SetPartition.from_blocks(blocks)}


@given(labellings, st.data())
def test_permuting_and_restricting_act_on_each_block(labels, data):
    partition = SetPartition.from_labels(labels)
    images = data.draw(st.permutations(range(1, len(labels) + 1)))
    moved = as_sets([images[i - 1] for i in block] for block in partition.blocks)
    assert as_sets(partition.permute(images).blocks) == moved
    assert as_sets(partition.permute(dict(enumerate(images, 1))).blocks) == moved
    m = data.draw(st.integers(1, len(labels)))
    kept = as_sets([i for i in block if i <= m] for block in partition.blocks) - {frozenset()}
    assert as_sets(partition.restrict(m).blocks) == kept


def test_an_array_of_many_labels_gives_plain_ints():
    partition = SetPartition.from_labels(np.arange(200_000)[::-1] // 2)
    assert partition.multiplicities == {2: 100_000}
    assert partition.blocks[-1] == (199_999, 200_000)
    assert type(partition.labels[-1]) is int


def test_a_set_partition_is_a_value_and_never_a_tuple():
    partition = SetPartition([[1, 2], [3]])
    assert str(partition) == repr(partition) == f"{partition}" == "{{1, 2}, {3}}"
    assert pickle.loads(pickle.dumps(partition)) == copy.deepcopy(partition) == partition
    assert partition not in {partition.labels, partition.sizes, partition.blocks}
    assert SetPartition([[1], [2]]) < partition <= partition
    with pytest.raises(TypeError):
        sorted([partition, (0, 0, 1)])
    with pytest.raises(AttributeError):
        partition.labels = (0, 1, 2)


@pytest.mark.parametrize(
    ("method", "argument", "cause"),
    [
        ("from_blocks", [[1, 2], [2]], "Item 2 appears twice"),
        ("from_blocks", [[1], [3]], "Item 2 is in no block"),
        ("from_blocks", [[0, 1]], "item=0"),
        ("from_blocks", [[1.5]], "item=1.5"),
        ("from_blocks", [[1], []], "empty"),
        ("from_blocks", [], "empty"),
        ("from_blocks", (2, 1), "block=2 must be a collection"),
        ("from_labels", [], "empty"),
        ("from_labels", 3, "collection"),
        ("from_labels", {1, 2}, "sequence"),
        ("from_labels", np.zeros((2, 2)), "hashable"),
        ("from_labels", np.array([1.0, np.nan]), "NaN"),
        ("restrict", 0, "m=0"),
        ("restrict", 4, "m=4"),
        ("permute", [0, 1, 2], "items 1 to 3"),
        ("permute", [1, 2], "items 1 to 3"),
        ("permute", {1: 2}, "items 1 to 3"),
        ("permute", {1: 4, 4: 1}, "items 1 to 3"),
    ],
)
def test_bad_input_is_refused_with_its_cause(method, argument, cause):
    with pytest.raises(InputError, match=cause):
        getattr(SetPartition([[1, 2], [3]]), method)(argument)
