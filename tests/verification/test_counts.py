import json
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import product
from math import factorial, prod
from pathlib import Path

import pytest

import exactpart as ep
from exactpart.laws import proposition_5 as counts

CASES = json.loads((Path(__file__).parents[1] / "cases" / "rules.json").read_text())
BOTH_TREES = [5, counts.MAX_N_UNMERGED + 1]


def test_the_counts_for_six_items_are_the_published_ones():
    """OEIS A036040, which lists shapes by their number of blocks."""
    rows = sorted(ep.check_counts(6).rows, key=lambda row: len(row["outcome"]))
    assert [row["count"] for row in rows] == [1, 6, 15, 10, 15, 60, 15, 20, 45, 15, 1]


@pytest.mark.parametrize("n", range(1, 7))
def test_paths_are_the_distinct_ways_to_group_labelled_items(n):
    labellings = product(range(n), repeat=n)
    groupings = {tuple(map(labels.index, labels)) for labels in labellings}
    expected = Counter(tuple(sorted(Counter(x).values(), reverse=True)) for x in groupings)
    result = ep.check_counts(n)
    assert result and {row["outcome"]: row["paths"] for row in result.rows} == expected


@pytest.mark.parametrize("n", [1, 7, 16])
def test_both_columns_are_ewens_formula(n):
    result = ep.check_counts(n, "crp(2)")
    assert (result.status, result.n, list(result.compared.values())) == ("verified", n, [True] * 5)
    for row in result.rows:
        m = Counter(row["outcome"])
        ewens = prod(F(2, i) ** m[i] / factorial(m[i]) for i in m) / (n + 1)
        assert row["probability"] == row["mass"] == ewens


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("n", [4, 10])
def test_the_result_is_refuted_exactly_when_the_model_is(case, n):
    result = ep.check_counts(n, ep.parse(case["model"], case.get("where")))
    if case["status"] == "refuted" and case["n"] <= n:
        assert (bool(result), result.n, result.condition) == (False, case["n"], case["condition"])
    else:
        assert (result.status, result.n) == ("verified", n)
    assert json.loads(result.to_json())["status"] == result.status


def test_errors_that_cancel_in_every_total_are_refuted():
    """At n = 3 the three set partitions of shape (2, 1) have 1/6, 1/4 and 1/12."""
    rule = ep.ppf(lambda c: {(1,): [F(1, 2)] * 2, (2,): [F(2, 3), F(1, 3)]}.get(c, third))
    third = [F(1, 2), F(1, 6), F(1, 3)]
    result = ep.check_counts(3, rule)
    assert result.compared["shape_law"] and not result
    first, second = result.witness
    assert first.partition.shape == second.partition.shape
    assert first.probability != second.probability


@pytest.mark.parametrize("n", BOTH_TREES)
@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("class_size", "count"),
        ("stirling2", "stirling"),
        ("bell", "bell"),
        ("_multinomial", "block_count_law"),
    ],
)
@pytest.mark.parametrize("model", ["crp(1)", "crp()", ep.weights(lambda c: [*c, 0.5])])
def test_a_planted_wrong_count_is_refuted(monkeypatch, n, name, condition, model):
    right = getattr(counts, name)
    monkeypatch.setattr(counts, name, lambda *arguments: right(*arguments) + 1)
    result = ep.check_counts(n, model)
    assert (result.status, result.condition) == ("refuted", condition)
    assert " is not " in result.to_text()


@pytest.mark.parametrize(
    "model",
    [
        ep.weights("n_j^r", "1", where="r == 1"),
        ep.weights("n_j + (abs(a) - a)*n_j^2", "1", where="a > 0"),
        ep.weights("n_j + 1", "m - k", where="m integer, 1 <= m <= 2"),
        ep.weights(lambda c: [*(x - 0.3 for x in c), 0.7 + 0.3 * len(c)]),
        ep.eppf(lambda c: prod(factorial(x - 1) for x in c) / factorial(sum(c))),
    ],
    ids=repr,
)
def test_sides_that_are_equal_only_in_range_or_to_a_tolerance_agree(model):
    assert ep.check_counts(5, model).status == "verified"


def test_an_equality_that_cannot_be_settled_is_undecided():
    result = ep.check_counts(4, "weights(n_j + (Gamma(1/3)*Gamma(2/3) - 2*pi/sqrt(3))*n_j^2, 1)")
    assert result.status == "undecided"
    with pytest.raises(ep.UndecidedError):
        bool(result)


def test_a_result_pickles_and_is_written_in_every_format():
    result = pickle.loads(pickle.dumps(ep.check_counts(3, ep.weights(lambda c: [*c, 1]))))
    assert result.to_dict()["rows"][1] == {
        "outcome": [2, 1],
        "count": "3",
        "paths": "3",
        "probability": "1/2",
        "mass": "1/2",
    }
    for text in (result.to_csv(), result.to_markdown(), result._repr_html_(), repr(result)):
        assert "1/2" in text and "Stirling" in text
    assert r"\frac{1}{2}" in result.to_latex()


def test_too_many_shapes_are_refused():
    with pytest.raises(ep.LimitError, match=r"190,569,292 shapes.*--no-limit"):
        ep.check_counts(100)
