"""Every road to a law agrees with a listing of the set partitions."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import exactpart as ep

from . import by_listing

CASES = json.loads((Path(__file__).parents[1] / "cases/rules.json").read_text())
MORE = [
    "weights(n_j - 1, 1 + k)",  # σ = 1: only singletons
    "weights(n_j, 0)",
    "weights(0, 1)",
    "weights(2 - n_j, 8 - 2*k)",  # σ = 2: drawing from four pairs
    "weights(n_j + 2/3, 2*(5 - k)/3)",
    "weights(if(k == n, if(n == 1, 1, 0), n_j), if(k == n, 1, 0))",  # one block, or singletons
    "weights(j, n)",
    "weights(n_j + k, 1)",
    "weights(max(3 - n_j, 0), 1)",
    "eppf(prod(3^n_j*rf(1/2, n_j - 1)*(1/2 + j/2))/(3^n*factorial(n)))",
    "eppf(ff(3, k)/3^n)",
    "eppf(ff(n, k)/n^n)",  # a law for each n, with no discount
    "eppf(ff(4, k)*prod(ff(2, n_j))/ff(8, n))",  # some ρ are 0
    "eppf(1/(2^(n - 1)*factorial(n))*prod(factorial(n_j - 1))*prod(n_j)*factorial(k))",
]
CASES += [{"name": model, "model": model} for model in MORE]
VALUES = {"m": 3, "r": 2, "a": Fraction(1, 3), "sigma": Fraction(1, 4), "gamma": Fraction(2, 3)}
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def largest_n(case):
    return min(7, case["n"] - 1) if case.get("condition") == "probability" else 7


def values_for(model):
    return {name: Fraction(VALUES.get(name, "7/5")) for name in model.parameters}


def assert_agree(law, expected, values=None, digits=45):
    assert set(law) == set(expected)
    for outcome, p in law.items():
        if isinstance(p, Fraction) and p == expected[outcome]:
            continue
        if hasattr(p, "free_symbols"):
            p = p.xreplace({x: values[x.name] for x in p.free_symbols})
            p = p.evalf(50) if hasattr(p, "evalf") else p
        assert abs(Fraction(str(p)) / expected[outcome] - 1) < Fraction(10, 10**digits)


def assert_all_agree(model, listed, n, values, digits=None):
    accuracy = {"values": values, "digits": digits or 45}
    shapes = by_listing.image(listed, by_listing.shape_of)
    counts = by_listing.image(shapes, len)
    partitions = by_listing.image(listed, ep.SetPartition.from_labels)
    assert_agree(ep.partition_law(model, n, digits=digits), partitions, **accuracy)
    assert_agree(ep.shape_law(model, n, digits=digits), shapes, **accuracy)
    assert_agree(ep.block_count_law(model, n, digits=digits), counts, **accuracy)
    for k, mass in counts.items():
        given = {shape: p / mass for shape, p in shapes.items() if len(shape) == k}
        assert_agree(ep.shape_law(model, n, k, digits=digits), given, **accuracy)


@each_case
def test_each_law_is_the_sum_over_its_set_partitions(case):
    model = ep.parse(case["model"], case.get("where"))
    values = values_for(model)
    model = model.subs(values)
    irrational = "sqrt" in case["model"] or "log" in case["model"]  # SymPy is slow to evaluate
    for n in range(1, largest_n(case) + 1):
        listed = by_listing.partition_law(case["model"], n, values)
        if n <= 3 or not irrational:
            assert_all_agree(model, listed, n, values)
        if n == (largest_n(case) if irrational else min(5, largest_n(case))):
            assert_all_agree(model, listed, n, values, digits=30)


@pytest.mark.parametrize("case", [c for c in CASES if "where" in c], ids=lambda case: case["name"])
def test_a_symbolic_law_gives_the_numeric_law_at_a_point(case):
    model, n = ep.parse(case["model"], case["where"]), min(4, largest_n(case))
    values = values_for(model) | {"m": Fraction(5)}
    assert_all_agree(model, by_listing.partition_law(case["model"], n, values), n, values)


@pytest.mark.parametrize(
    "case", [c for c in CASES if c.get("condition") == "probability"], ids=lambda case: case["name"]
)
def test_a_model_without_a_law_is_refused_with_its_counterexample(case):
    model, n = ep.parse(case["model"], case.get("where")), case["n"]
    with pytest.raises(ep.RefutedError) as refusal:
        ep.block_count_law(model, n)
    assert (refusal.value.verdict.n, refusal.value.verdict.condition) == (n, "probability")
    if n < 8:
        for law_of in ep.shape_law, ep.partition_law:
            with pytest.raises(ep.RefutedError):
                law_of(model, n)
        with pytest.raises(ep.RefutedError):
            ep.predictive_table(model, n - 1)


def test_a_function_has_the_law_of_its_formula():
    model = ep.weights(lambda sizes: [*range(1, len(sizes) + 1), sum(sizes)])
    assert_all_agree(model, by_listing.partition_law("weights(j, n)", 6, {}), 6, {})


def test_an_eppf_that_is_not_symmetric_has_its_law_over_set_partitions():
    listed = by_listing.partition_law("weights(1/2, 1/2)", 4, {})
    first_block_last = {(2, 2): Fraction(1, 6), (3, 1): Fraction(1, 6)}  # 3 partitions of each
    model = ep.eppf(lambda sizes: first_block_last.get(sizes, int(sum(sizes) == 1)))
    expected = {x: Fraction(1, 6) for x in listed if by_listing.sizes_of(x) in first_block_last}
    assert_all_agree(model, expected, 4, {})
    assert "not symmetric" in ep.partition_law(model, 4).to_text()


@pytest.mark.parametrize("model", ["weights(j, n)", "weights(n_j^2, 2)", "eppf(ff(3, k)/3^n)"])
def test_predictions_are_quotients_of_partition_probabilities(model):
    parents, children = (by_listing.partition_law(model, n, {}) for n in (4, 5))
    expected = {
        (by_listing.sizes_of(labels), j + 1): children.get((*labels, j), 0) / p
        for labels, p in parents.items()
        for j in range(max(labels) + 2)
    }
    if "(j" not in model:
        expected = {key: p for key, p in expected.items() if sorted(key[0])[::-1] == list(key[0])}
    rows = json.loads(ep.predictive_table(model, 4).to_json())["rows"]
    assert {(tuple(r["state"]), r["outcome"]): Fraction(r["probability"]) for r in rows} == expected
