import json

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands


def explain(*arguments):
    return CliRunner().invoke(commands, ["explain", *map(str, arguments)])


def lines(*arguments):
    return json.loads(explain(*arguments, "--format", "json").output)["lines"]


def test_a_refuted_rule_gets_both_of_its_laws():
    result = explain("weights(n_j^2, alpha)")
    assert result.exit_code == 1
    for words in ("Refuted at n = 3", "α = 1", "989/10800", "3457/1800", "48/31", "α^(k − 1)"):
        assert words in result.output


def test_a_refuted_rule_keeps_its_counterexample():
    output = explain("weights(n_j^2, 1)").output
    assert "P({{1, 2}, {3}}) = 1/2 · 1/5" in output and "P({{1, 3}, {2}}) = 1/2 · 1/3" in output


def test_a_question_past_its_limit_is_answered_for_fewer_items():
    found = lines("weights(n_j^2, 1)", "-n", 100)
    assert found["Asymmetry"].startswith(str(ep.asymmetry("weights(n_j^2, 1)", 10, digits=8)))
    assert found["Asymmetry"].endswith("n = 10") and found["In order"].endswith("n = 20")
    assert [x.split("at ")[1] for x in found["Under Gibbs"].splitlines()] == ["n = 20", "n = 100"]


def test_a_rule_with_no_joint_law_gets_the_two_ways_and_its_stationary_law():
    found = lines("weights(n_j + k, 1)")
    for words in ("no law has these full conditionals", "75 : 1", "80 : 1"):
        assert words in found["Gibbs law"]
    mean = ep.stationary_law("weights(n_j + k, 1)", 4).map(len).mean()
    assert found["Under Gibbs"].startswith(f"{mean} blocks")


def test_a_question_with_no_answer_says_why_and_stops_no_other():
    found = lines("weights(n_j/j, 1)")
    assert "order of the blocks" in found["Under Gibbs"] and "blocks on" in found["In order"]


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("weights(1, 1)", "1"),
        ("weights(n_j^1.01, 2)", "2^(k − 1)·prod(((n_j − 1)!)^(101/100))"),
        ("weights(n_j + 2, 3 - k)", "ff(2, k − 1)prod(rf(3, n_j − 1))"),
    ],
)
def test_a_joint_law_is_written_as_by_hand(rule, formula):
    assert lines(rule)["Gibbs law"] == f"p = {formula}, normalised for each n"


@pytest.mark.parametrize("model", ["with_dust(crp(1), 1/4)", "crp(2)", "weights(n_j*(k - 1), 1)"])
def test_nothing_for_print_shows_code(model):
    output = explain(model, "--format", "latex").output
    assert not any(code in output for code in ("crp(", "weights(", "prod(", "\\_"))


def test_an_inconsistent_family_is_extended_and_a_proved_model_grows():
    extension = lines("product_partition(n_j)")["Extension"]
    assert "12 items" in extension and "that sum is −1/41" in extension
    assert "∝ 1 + k/2" in (output := explain("pitman_yor(sigma=1/2, theta=1)").output)
    assert "4√n/√π" in output
    assert "2log(n)" in lines("crp(2)")["Growth"]
    assert lines("weights(n_j, -1)") == {} and explain("crp(2)").exit_code == 0


@pytest.mark.parametrize(
    ("format", "markup"),
    [("latex", r"\frac{11}{108}"), ("markdown", r"\frac{11}{108}"), ("html", "<td style")],
)
def test_each_format_is_written(format, markup):
    assert markup in explain("weights(1, 1)", "--format", format, "--brief").output


def test_every_command_takes_a_joint_law():
    arguments = ["table", "joint_of(weights(1, 1))", "-n", "4", "--of", "blocks"]
    assert "7/15" in CliRunner().invoke(commands, arguments).output  # S(4, 2) of the 15
