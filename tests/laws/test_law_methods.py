"""What scipy.stats has: each method against plain sums of Fractions."""

import pickle
from fractions import Fraction
from itertools import accumulate
from math import factorial

import numpy
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactpart as ep
from exactpart.display.cells import pretty

MODELS = ["crp(1)", "crp(7/2)", "pitman_yor(sigma=1/2, theta=1)", "gnedin(gamma=1/3)", "coupon(4)"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(-9, 9), st.integers(1, 3), min_size=1), st.integers(0, 24))
def test_a_law_in_any_order_agrees_with_plain_sums(weights, level):
    p = {x: Fraction(w, sum(weights.values())) for x, w in weights.items()}
    law, cdf = ep.Law(p), dict(zip(sorted(p), accumulate(map(p.get, sorted(p)))))
    for q in (Fraction(level, 24), *cdf.values()):
        assert law.quantile(q) == min(x for x in p if cdf[x] >= q)
    assert [law.sf(x) for x in cdf] == [1 - below for below in cdf.values()]
    assert law.mode() == max(p, key=p.get)
    assert sympy.expand(law.std() ** 2) == law.variance()


@pytest.mark.parametrize("model", MODELS)
def test_digits_change_no_quantile_or_mode(model):
    exact, rough = ep.block_count_law(model, 40), ep.block_count_law(model, 40, digits=2)
    levels = list(accumulate(exact.values()))
    assert rough.quantile(levels) == list(exact)
    assert rough.quantile([q + Fraction(1, 10**90) for q in levels[:-1]]) == list(exact)[1:]
    assert rough.mode() == max(exact, key=exact.get)
    assert float(str(rough.std())) == float(f"{float(exact.variance()) ** 0.5:.2g}")


def test_the_far_tail_has_all_its_digits():
    law = ep.block_count_law("crp(1)", 300, digits=15)
    tail = Fraction(1 + 300 * 299 // 2, factorial(300))
    assert 1 - law.cdf(298) == 0
    assert abs(Fraction(str(law.sf(298))) / tail - 1) < 1e-14
    assert (law.sf(300), law.sf(0)) == (0, 1)


def test_a_long_variance_has_a_root_and_a_large_law_its_ties():
    model = "pitman_yor(sigma=1/3, theta=7/5)"
    exact, rounded = (ep.block_count_law(model, 1000, digits=d) for d in (None, 15))
    assert float(exact.std()) == pytest.approx(float(rounded.std()), rel=1e-14)
    uniform = ep.first_block_law("crp(1)", 2000, digits=5)
    assert (uniform.mode(), uniform.quantile(0.5)) == (1, 1000)


def test_a_typed_level_is_its_decimal_and_floats_get_their_slack():
    assert ep.Law({1: "1/10", 2: "9/10"}).quantile(0.1) == 1
    assert ep.Law({1: 0.7, 2: 0.1, 3: 0.2}).quantile(numpy.array([0.7, 0.8, 0.81])) == [1, 2, 3]


@pytest.mark.parametrize("q", [-0.1, 95, float("nan"), "p", None])
def test_a_level_must_be_a_probability(q):
    with pytest.raises(ep.InputError, match="q="):
        ep.block_count_law("crp(1)", 3).quantile(q)


def test_the_mode_may_be_a_partition():
    law = ep.partition_law("crp(2)", 4)
    assert law.mode() == max(law, key=law.get)


def test_an_order_needs_values_for_the_parameters():
    law = ep.block_count_law("crp()", 3)
    for method in (law.mode, law.to_numpy, lambda: law.quantile(0.5)):
        with pytest.raises(ep.InputError, match="needs a value for alpha"):
            method()


def test_subs_gives_the_law_of_the_model_at_those_values():
    def derived(model):
        return ep.shape_law(model, 5).given(lambda shape: shape[0] > 1).map(len, "K")

    law, expected = derived("coupon(m)"), derived("coupon(2)")
    assert law.subs(m=2).to_json() == expected.to_json()
    assert pickle.loads(pickle.dumps(law)).subs({sympy.Symbol("m"): 2}) == expected
    with pytest.raises(ep.InputError, match="range"):
        law.subs(m="9/2")
    assert "not exchangeable" not in ep.shape_law("weights(n_j^r, 1)", 3).subs(r=1).to_text()


@pytest.mark.parametrize("values", [{"p": 2}, {"p": -1}, {"q": 1}])
def test_subs_refuses_what_is_no_law(values):
    with pytest.raises(ep.InputError):
        ep.Law({1: "(1 - p)/(1 + p)", 2: "2*p/(1 + p)"}).subs(values)


def test_arrays_hold_the_outcomes_and_the_nearest_floats():
    law = ep.block_count_law("crp(1)", 4, digits=2)
    outcomes, floats = law.to_numpy()
    assert (outcomes.dtype.kind, floats.tolist()) == ("i", [1 / 4, 11 / 24, 1 / 4, 1 / 24])
    assert ep.shape_law("crp(1)", 4, k=2).to_numpy()[0].tolist() == [(3, 1), (2, 2)]


def test_a_series_is_indexed_by_the_outcomes():
    pytest.importorskip("pandas")
    for law in (ep.shape_law("crp(1)", 4), ep.partition_law("crp(1)", 3)):
        assert law.to_pandas().to_dict() == pytest.approx(dict(law))


def test_a_set_partition_iterates_over_its_blocks():
    for partition in ep.set_partitions(4):
        assert (tuple(partition), len(partition)) == (partition.blocks, partition.k)
        assert ep.SetPartition(partition) == partition


@pytest.mark.parametrize(
    ("model", "last"),
    [
        ("gnedin(gamma=gamma)", "(1 − γ)(2 − γ)(3 − γ)/"),
        ("gnedin(gamma=x)", "(1 − x)(2 − x)(3 − x)/"),
        ("coupon(m)", "(m − 1)(m − 2)(m − 3)/"),
        ("pitman_yor()", "(θ + σ)(θ + 2σ)(θ + 3σ)/"),
    ],
)
def test_a_run_of_factors_has_one_order_and_sign(model, last):
    assert pretty(ep.block_count_law(model, 4).table().rows[-1][-1]).startswith(last)


@pytest.mark.parametrize("parts", [3, 7, 10])
def test_a_float_and_the_fraction_that_it_rounds_are_one_number(parts):
    law = ep.block_count_law("crp(1)", 10)
    exact, floats = law.map(lambda k: Fraction(k, parts)), law.map(lambda k: k / parts)
    for k in law:
        for shares, x in (exact, k / parts), (floats, Fraction(k, parts)):
            assert (shares.pmf(x), shares.cdf(x), shares.sf(x)) == (law[k], law.cdf(k), law.sf(k))
        assert law.quantile(float(law.cdf(k))) == k


@pytest.mark.parametrize("other", ["a", None, (1, 2)])
def test_every_outcome_must_be_a_number(other):
    law = ep.Law({1: "1/2", other: "1/2"})
    for ask in law.mean, law.std, lambda: law.quantile(0.5), lambda: law.sf(0):
        with pytest.raises(ep.InputError, match="outcomes that are numbers"):
            ask()
