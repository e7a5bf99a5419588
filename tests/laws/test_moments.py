"""Moments in closed form agree with the row, and are given where the row is refused."""

import math
import pickle

import pytest

import exactpart as ep

MODELS = [
    "crp(5/3)",
    "pitman_yor(sigma=1/3, theta=-1/5)",
    "eppf(ff(5, k)/5^n)",
    "gnedin(gamma=1/3)",
    "paintbox(1/2, 1/5, 1/5)",
    "mixture([(1/4, crp(2)), (1/4, gnedin(gamma=1/2)), (1/2, paintbox(1/3, 2/3))])",
    "weights(n_j, 0)",
    "weights(n_j - 1, 1)",
]


@pytest.mark.parametrize("model", [*MODELS, "paintbox(w, 1/4)", "gnedin()"])
def test_moments_are_those_of_the_set_partitions(model):
    for n in (1, 2, 6):
        law, listed = ep.block_count_law(model, n), ep.partition_law(model, n)
        mean = listed.expect(lambda x: x.k)
        assert ep.equal(law.mean(), mean)
        assert ep.equal(law.variance(), listed.expect(lambda x: x.k**2) - mean**2)


@pytest.mark.parametrize("model", [x for x in MODELS if "ff(" not in x])
def test_their_digits_are_those_of_the_exact_values(model):
    exact = ep.block_count_law(model, 400)
    law = pickle.loads(pickle.dumps(ep.block_count_law(model, 400, digits=12)))
    assert float(law.mean()) == pytest.approx(float(exact.mean()), rel=1e-11)
    assert float(law.variance()) == pytest.approx(float(exact.variance()), rel=1e-11)


def test_a_mean_is_given_where_the_row_is_refused():
    law = ep.block_count_law("crp(2)", 50_000)
    assert float(law.mean()) == pytest.approx(math.fsum(2 / (2 + i) for i in range(50_000)))
    with pytest.raises(ep.LimitError, match="digits"):
        law[3]


def test_so_is_a_mean_after_a_sample():
    mean = ep.block_count_law("crp(2)", 50_000, given=(5, 3)).mean()
    assert float(mean) == pytest.approx(2 + math.fsum(2 / (2 + i) for i in range(8, 50_000)))
