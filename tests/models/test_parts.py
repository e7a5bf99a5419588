"""Coagulation, fragmentation, dust, sticks and normalised products, against their definitions."""

import gc
import weakref
from collections import Counter
from fractions import Fraction
from fractions import Fraction as F
from math import factorial, log, sqrt

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.families.construction import sampler_at
from exactpart.models.model import candidate_of

from .by_construction import (
    added,
    broken,
    coagulated,
    coloured,
    dusted,
    fragmented,
    normalised,
    rising,
    seated,
)

PARTS = {
    "pitman_yor(sigma=1/3, theta=-1/4)": seated(
        lambda m, n, k: m - F(1, 3), lambda n, k: F(k, 3) - F(1, 4)
    ),
    "crp(2)": seated(lambda m, n, k: m, lambda n, k: 2),
    "coupon(2)": seated(lambda m, n, k: 1, lambda n, k: 2 - k),
    "gnedin(gamma=1/3)": seated(
        lambda m, n, k: (m + 1) * (n - k + F(1, 3)), lambda n, k: k * (k - F(1, 3))
    ),
    "gnedin(gamma=0)": seated(lambda m, n, k: 0, lambda n, k: 1),
    "paintbox(1/2, 1/5)": coloured(F(1, 2), F(1, 5)),
    "iid_sticks(2/5)": broken(lambda i, r: F(2, 5) ** i * F(3, 5) ** r),
    "iid_sticks(Beta(a=2, b=1/2))": broken(
        lambda i, r: rising(2, i) * rising(F(1, 2), r) / rising(F(5, 2), i + r)
    ),
    # These two are laws at each n, but are not consistent.
    "product_partition(if(n_j == 2, 0, n_j))": normalised(lambda m: m * (m != 2), lambda n, k: 1),
    "product_partition(rf(2, n_j), v=k!/6^k, normalise=true)": normalised(
        lambda m: rising(2, m), lambda n, k: F(factorial(k), 6**k)
    ),
}
MODELS = dict(PARTS)
NAMES = list(PARTS)
for i, first in enumerate(NAMES):
    MODELS[f"with_dust({first}, 1/3)"] = dusted(PARTS[first], F(1, 3))
    for second in NAMES[(i + 1) % 10], NAMES[(i + 5) % 10]:
        MODELS[f"coagulate({first}, {second})"] = coagulated(PARTS[first], PARTS[second])
        MODELS[f"fragment({first}, {second})"] = fragmented(PARTS[first], PARTS[second])
INNER = [
    "with_dust(crp(2), 1/3)",
    "coagulate(crp(2), coupon(2))",
    "fragment(coupon(2), gnedin(gamma=1/3))",
]
NESTED = {}
for first, second in zip(INNER, INNER[1:] + INNER):
    NESTED[f"with_dust({first}, 1/4)"] = dusted(MODELS[first], F(1, 4))
    NESTED[f"coagulate({first}, {second})"] = coagulated(MODELS[first], MODELS[second])
    NESTED[f"fragment({first}, {second})"] = fragmented(MODELS[first], MODELS[second])
MODELS |= NESTED


def shape_of(partition):
    return tuple(sorted(map(len, partition), reverse=True))


@pytest.mark.parametrize("text", MODELS)
def test_the_laws_are_those_of_the_definition(text):
    model, law = ep.parse(text), MODELS[text](tuple(range(6)))
    counts = added((len(x), p) for x, p in law.items())
    assert dict(ep.shape_law(model, 6)) == added((shape_of(x), p) for x, p in law.items())
    assert dict(ep.block_count_law(model, 6)) == counts
    decimals = {k: float(p) for k, p in ep.block_count_law(model, 6, digits=15).items()}
    assert decimals == pytest.approx(counts, rel=1e-14)


@pytest.mark.parametrize("text", [*NESTED, *(x for x in MODELS if "k!/6" in x), *NAMES[6:8]])
def test_the_draws_have_the_law_of_the_definition(text):
    size, law = 4000, MODELS[text](tuple(range(5)))
    counts = Counter(map(tuple, ep.sample(text, 5, size=size, rng=2).tolist()))
    expected = {
        ep.SetPartition([[i + 1 for i in block] for block in x]).labels: p for x, p in law.items()
    }
    assert set(counts) <= set(expected)
    bound = log(2 * len(law) / 1e-6)  # Bernstein's inequality, at the level 1e-6
    for labels, p in expected.items():
        assert abs(counts[labels] - size * p) <= sqrt(2 * size * p * bound) + 2 * bound / 3


@pytest.mark.parametrize(
    ("text", "two", "two_and_one"),
    [
        ("product_partition(rf(2, n_j), v=k!*(1/6)^k, normalise=true)", "9/11", "3/28"),
        ("coagulate(crp(2), crp(1))", "2/3", "5/36"),
        ("fragment(crp(1), crp(1))", "1/4", "5/36"),
        ("with_dust(pitman_yor(sigma=1/2, theta=1), 1/4)", "9/64", "45/512"),
        ("iid_sticks(1/3)", "1/5", "14/95"),
        ("iid_sticks(Beta(a=2, b=2))", "3/7", "5/28"),
    ],
)
def test_models_from_the_literature_have_their_values(text, two, two_and_one):
    assert (ep.parse(text).eppf((2,)), ep.parse(text).eppf((2, 1))) == (F(two), F(two_and_one))


@pytest.mark.parametrize(
    "text",
    [
        "coagulate(gnedin(gamma=1/3), coupon(3))",
        "fragment(gnedin(gamma=1/3), crp(2))",
        "fragment(pitman_yor(sigma=1/3, theta=1), iid_sticks(1/2))",
        "fragment(with_dust(dirichlet_multinomial(m=4, gamma=1), 1/2), coupon(2))",
    ],
)
def test_block_counts_agree_with_the_shapes_where_the_series_are_long(text):
    counts = added((len(shape), p) for shape, p in ep.shape_law(text, 13).items())
    assert dict(ep.block_count_law(text, 13)) == counts
    decimals = {k: float(p) for k, p in ep.block_count_law(text, 13, digits=15).items()}
    assert decimals == pytest.approx(counts, rel=1e-14)


DUALS = {
    "coagulate({}, pitman_yor(sigma=1/3, theta=2))": "pitman_yor(sigma=1/6, theta=1)",
    "fragment({}, pitman_yor(sigma=3/4, theta=-1/2))": "pitman_yor(sigma=3/4, theta=1)",
}


@pytest.mark.parametrize(("text", "dual"), DUALS.items())
def test_pitman_yor_is_closed_under_its_dualities(text, dual):
    assert ep.check(text.format("pitman_yor(sigma=1/2, theta=1)")).family == dual
    disguised = ep.parse(text.format("gibbs(v=k!/(2^(k - 1)*n!)*(k + 1)/2, sigma=1/2)"))
    sizes = (20, 7, 7, 2, 1, 1, 1)
    assert disguised.eppf(sizes) == ep.parse(dual).eppf(sizes)
    assert disguised.log_eppf(sizes) == ep.parse(dual).log_eppf(sizes)
    laws = (dict(ep.block_count_law(x, 50, digits=12)) for x in (disguised, dual))
    assert list(map(str, next(laws).values())) == list(map(str, next(laws).values()))


def test_a_nest_with_symbols_is_proved_from_its_parts():
    model = ep.parse("with_dust(fragment(coagulate(crp(a), iid_sticks(Beta(a=2, b=b))), crp(a)))")
    verdict = ep.check(model)
    assert (verdict.status, model.parameters) == ("proved", ("a", "b", "w"))
    assert all(name in str(verdict) for name in ("stay alone", "is split", "merges", "sticks"))


@pytest.mark.parametrize(
    "text", ["with_dust({}, 1/2)", "coagulate(crp(1), {})", "fragment({}, crp(1))"]
)
@pytest.mark.parametrize("part", ["weights(n_j^2, 1)", "size_biased_sticks(a=2, b=2)", "eppf(1/n)"])
def test_a_part_that_is_no_exchangeable_law_is_refused_with_its_counterexample(text, part):
    for ask in ep.check, lambda x: ep.block_count_law(x, 30), lambda x: ep.sample(x, 30):
        with pytest.raises(ep.RefutedError, match="The part") as caught:
            ask(text.format(part))
        assert caught.value.verdict.n == 3


def test_a_part_that_fails_late_is_never_proved():
    model = ep.parse("with_dust(weights(min(n_j, 40), 1), 1/2)")
    assert ep.check(model).status == "verified"
    with pytest.raises(ep.RefutedError, match="n = 42"):
        ep.block_count_law(model, 50, digits=5)


def test_an_inconsistent_part_makes_the_whole_inconsistent():
    text = "with_dust(product_partition(n_j), 1/2)"
    assert (ep.check(text).condition, ep.check(text).n) == ("consistency", 3)
    assert "not consistent" in str(ep.block_count_law(text, 4).table())


@pytest.mark.parametrize(
    "text",
    [
        "with_dust(crp(1), 3/2)",
        "iid_sticks(0)",
        "iid_sticks(Gamma(shape=1, rate=1))",
        "iid_sticks(Uniform(low=1/2, high=2))",
        "iid_sticks(Beta(a=0, b=1))",
        "iid_sticks(2*Beta(a=1, b=1))",
    ],
)
def test_a_value_out_of_range_is_refused(text):
    with pytest.raises(ep.InputError, match="outside"):
        ep.parse(text)


@pytest.mark.parametrize(
    ("text", "n", "mean"),
    [
        ("with_dust(crp(1))", 60, 20),
        ("with_dust(crp(), 1/10)", 60, 20),
        ("coagulate(crp(), crp(3))", 60, 5),
        ("coagulate(crp(a), crp(a))", 60, 5),
        ("fragment(crp(), iid_sticks(1/2))", 40, 12),
        ("iid_sticks()", 60, 10),
        ("iid_sticks(Beta(a=a, b=2))", 40, 5),
        ("fragment(paintbox(x), crp(1))", 8, 6),
        ("product_partition(rf(2, n_j), v=k!*q^k, normalise=true) where q > 0", 12, 4),
    ],
)
def test_calibration_meets_the_mean(text, n, mean):
    model = ep.parse(text)
    values = {name: str(x) for name, x in ep.calibrate(model, n, mean=mean, digits=12).items()}
    law = ep.block_count_law(model.subs(values), n, digits=15)
    assert float(law.mean()) == pytest.approx(mean, rel=1e-10)


MICROCLUSTERING = "product_partition(rf(2, n_j), v=k!*(1/6)^k{})"


def test_a_microclustering_prior_has_a_law_at_each_n_but_is_not_consistent():
    model = ep.parse(MICROCLUSTERING.format(", normalise=true"))
    verdict = ep.check(model)
    assert (verdict.condition, verdict.n) == ("consistency", 3)
    assert "9/11" in str(verdict) and "3/4" in str(verdict)
    assert list(ep.block_count_law(model, 4).values()) == [F(x, 553) for x in (270, 225, 54, 4)]
    assert str(ep.block_count_law(model, 100, digits=8).mean()) == "26.587206"
    sizes = (30, 5, 5, 1)
    assert float(model.log_eppf(sizes)) == pytest.approx(log(model.eppf(sizes)), rel=1e-13)


def test_a_wrong_total_points_to_normalise():
    text = MICROCLUSTERING.format("")
    assert "normalise=true" in str(ep.check(text))
    for ask in ep.block_count_law, ep.sample:
        with pytest.raises(ep.RefutedError, match="normalise=true"):
            ask(text, 60)
    assert "normalise=true" in str(ep.check(ep.product_partition(lambda size: size, v="1/k")))
    assert "normalise" not in str(ep.check("product_partition(2 - n_j, v=1)"))


def test_a_normalised_product_that_is_consistent_is_proved():
    verdict = ep.check("product_partition((n_j - 1)!, v=2^k, normalise=true)")
    assert (verdict.status, verdict.family) == ("proved", "crp(2)")


@pytest.mark.parametrize("v", ["1/(k - 3)^2", "k - 4", "0"])
def test_a_normalised_product_with_no_law_gives_no_numbers(v):
    model = ep.product_partition("n_j", v=v, normalise=True)
    assert ep.check(model).status == "refuted"
    for digits in None, 10:
        with pytest.raises(ep.InputError):
            dict(ep.block_count_law(model, 24, digits=digits))


@pytest.mark.parametrize("text", [*(x for x in MODELS if x.startswith("with_dust")), *INNER[1:]])
@pytest.mark.parametrize("given", [[[0], [1], [2]], [[0, 1], [2], [3]]])
def test_the_law_after_a_sample_is_the_conditional_law(text, given):
    start, first = frozenset(map(frozenset, given)), frozenset().union(*given)
    law = MODELS[text](tuple(range(6)))
    joint = added(
        (len(x), p) for x, p in law.items() if {b & first for b in x} - {frozenset()} == start
    )
    if joint:
        expected = {k: p / sum(joint.values()) for k, p in joint.items()}
        assert dict(ep.block_count_law(text, 6, given=list(map(len, given)))) == expected
    else:
        with pytest.raises(ep.InputError, match="probability 0"):
            ep.block_count_law(text, 6, given=list(map(len, given)))


def test_fit_finds_the_share_of_dust():
    """With one colour, p(3, 1) = w (1 - w)³."""
    assert str(ep.fit("with_dust(coupon(1))", (3, 1), digits=6)["w"]) == "0.250000"


def test_a_microclustering_prior_is_fitted_to_more_items_than_can_be_listed():
    model = ep.product_partition("rf(2, n_j)", v="k! q^k", normalise=True, where="q > 0")
    sizes = (3,) * 10 + (2,) * 15 + (1,) * 10
    law = ep.block_count_law(model.subs(q=str(ep.fit(model, sizes)["q"])), 70, digits=15)
    assert float(law.mean()) == pytest.approx(35, rel=1e-12)  # k is sufficient for q


def test_a_range_for_no_parameter_is_refused():
    with pytest.raises(ep.InputError, match="not a parameter"):
        ep.coagulate("crp(a)", "crp(1)", where="b < 1")


@pytest.mark.parametrize(
    "spelling", ["coagulate({}, {})", "fragment({}, {})", "mixture([(1/2, {}), (1/2, {})])"]
)
@pytest.mark.parametrize("n", [2, 3, 7])
def test_parts_that_are_laws_at_no_common_value_make_no_law(spelling, n):
    with pytest.raises(ep.RefutedError):
        ep.block_count_law(spelling.format("weights(n_j, a)", "weights(n_j, -1 - a)"), n)


def test_parts_with_a_common_value_keep_their_law():
    symbolic = ep.block_count_law("coagulate(weights(n_j, a), weights(n_j, 1 - a))", 3)
    member = ep.block_count_law("coagulate(crp(1/4), crp(3/4))", 3)
    assert [symbolic[k].subs("a", Fraction(1, 4)) for k in (1, 2, 3)] == list(member.values())


def test_the_samplers_kept_for_drawn_values_are_bounded():
    part = candidate_of(ep.weights("n_j^2", "a", where="a > 0"))
    samplers = [weakref.ref(sampler_at(part, {"a": fmpq(a)}, 2, True)) for a in range(1, 301)]
    gc.collect()
    assert sum(ref() is not None for ref in samplers) == 256
