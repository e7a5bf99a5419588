"""What is printed can be read one way only, and lists no case that cannot arise."""

import re
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import exactpart as ep
from exactpart.formulas.cases import without_excluded_cases
from exactpart.formulas.printing import latex, plain
from exactpart.formulas.reading import read_formula, read_range
from exactpart.formulas.typesetting import BookLatex, MathMl


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(n_j^2)", r"\sum_{j=1}^{k} n_j^{2}"),
        ("sum(n_j^2) + 2*n_j", r"\sum_{i=1}^{k} n_{i}^{2} + 2 n_j"),
        ("j + prod(j*n_j)", r"j + \prod_{i=1}^{k} i n_{i}"),
        ("sum(n_j) + n_j + i", r"\sum_{l=1}^{k} n_{l} + n_j + i"),
        ("sum(i, i=1..n) + i", r"\sum_{l=1}^{n} l + i"),
        ("sum(n_j + sum(n_j))", r"\sum_{j=1}^{k} \left(n_j + \sum_{i=1}^{k} n_{i}\right)"),
        (
            "n_j + sum(prod(i, i=1..n_j))",
            r"n_j + \sum_{i=1}^{k} \left(\prod_{l=1}^{n_{i}} l\right)",
        ),
        (
            "n_j + sum(sum(i*n_j), i=1..n)",
            r"n_j + \sum_{i=1}^{n} \left(\sum_{l=1}^{k} i n_{l}\right)",
        ),
    ],
)
def test_a_bound_index_is_never_also_a_free_one(formula, expected):
    x = read_formula(formula)
    assert latex(x) == expected
    indices = re.findall(r"_\{(\w)=", expected)
    assert re.findall(r"_\{(\w)=", BookLatex().whole(x)) == indices
    assert re.findall(r"<mi>(\w)</mi><mo>=", MathMl().whole(x)) == indices


def test_every_report_leaves_out_the_negative_discounts_of_a_positive_one():
    model = ep.parse("pitman_yor(sigma=a, theta=t)", "0 < a < 1")
    verdict = ep.check(ep.with_dust(model, "1/2"))
    texts = [model.where, repr(model), model._repr_html_(), repr(ep.eppf_of(model))]
    for result in verdict, ep.check(model), ep.same_law(model, model), ep.solve(model):
        texts += [result.to_text(), result.to_json()]
    texts += [verdict.to_latex(), str(ep.partition_tree(2, model).graph)]
    assert [text for text in texts if re.search(r"a (<|&lt;) 0|integer\b|mathbf\{Z", text)] == []
    assert "integer" in ep.check("pitman_yor(sigma=a, theta=t)").to_text()


def test_a_range_without_its_excluded_cases_holds_at_the_same_values():
    random, dropped = Random(21), 0
    grid = [Fraction(i, 2) for i in range(-4, 5)]

    def bound():
        return f"{random.choice('ab')} {random.choice(['<', '<=', '>'])} {random.randint(-1, 1)}"

    def points(text):
        code = compile(text.replace(",", " and"), "range", "eval")
        return [(a, b) for a, b in product(grid, grid) if eval(code, {"a": a, "b": b})]

    for _ in range(40):
        text = f"({bound()} or ({bound()} and {bound()})), ({bound()} or {bound()}), {bound()}"
        where = read_range(text)
        shown = plain(without_excluded_cases(where))
        assert points(shown) == points(text)
        dropped += shown != plain(where)
    assert dropped >= 10


def test_a_model_s_range_still_mentions_a_parameter_that_only_an_excluded_case_bounds():
    model = ep.weights("n_j", "a + b", where="(a > 0 or (a < 0 and b > 0)), a > 1")
    again = ep.weights("n_j", "a + b", where=model.where)
    assert ep.check(model).status == ep.check(again).status == "refuted"
