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


def test_a_line_with_no_answer_says_why_and_stops_no_other():
    found = lines("weights(1, 1)", "-n", 100)
    assert "past the limit" in found["Asymmetry"] and "blocks" in found["Under Gibbs"]
    found = lines("weights(n_j + k, 1)")
    assert "no law has these full conditionals" in found["Gibbs law"]
    mean = ep.stationary_law("weights(n_j + k, 1)", 4).map(len).mean()
    assert found["Under Gibbs"].startswith(f"{mean} blocks")


def test_an_inconsistent_family_is_extended_and_a_proved_model_grows():
    assert "12 items" in lines("product_partition(n_j)")["Extension"]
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
