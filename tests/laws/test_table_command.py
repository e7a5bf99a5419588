"""exactpart table"""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from exactpart.cli.main import commands


def table(*arguments):
    return CliRunner().invoke(commands, ["table", *arguments])


def rows(*arguments):
    return json.loads(table(*arguments, "--format", "json").stdout)["rows"]


def test_json_gives_each_outcome_with_its_probability():
    assert rows("crp(1)", "-n", "4", "--of", "blocks")[1] == {"outcome": 2, "probability": "11/24"}
    assert rows("crp(1)", "-n", "4", "--digits", "3")[1] == {"outcome": 2, "probability": "0.458"}
    assert rows("crp(1)", "-n", "3", "--of", "partitions")[1]["outcome"] == [[1, 2], [3]]
    assert rows("crp()", "-n", "3", "--of", "shapes")[2] == {
        "outcome": [1, 1, 1],
        "multiplicities": [3, 0, 0],
        "count": "1",
        "eppf": "alpha^2/((alpha + 1)*(alpha + 2))",
        "probability": "alpha^2/((alpha + 1)*(alpha + 2))",
    }


def test_a_range_gives_the_triangle():
    lines = table("coupon(2)", "-n", "1..3", "--of", "blocks").stdout.splitlines()
    assert [x.split() for x in lines[-3:]] == [["1", "1"], ["2", "1/2", "1/2"], ["3", "1/4", "3/4"]]
    assert [row["n"] for row in rows("crp(1)", "-n", "1..4", "-k", "2")] == [2, 3, 4, 4]


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "json", "html", "latex"])
@pytest.mark.parametrize("of", ["blocks", "shapes", "partitions", "predictive"])
def test_the_table_says_that_a_rule_is_not_exchangeable(of, format):
    result = table("weights(n_j^2, 1)", "-n", "2..3", "--of", of, "--format", format)
    assert "not exchangeable" in result.stdout


def test_a_rule_that_is_not_exchangeable_has_no_eppf_column():
    assert "eppf" not in rows("weights(n_j^2, 1)", "-n", "3", "--of", "shapes")[0]


@pytest.mark.parametrize(
    "arguments",
    [
        "-n 0",
        "-n 5..2",
        "-n x",
        "-n 1..100000",
        "-n 15 --of partitions",
        "-n 3 --of blocks -k 2",
        "-n 1..3 --plot law.png",
        "-n 3 --plot law.xyz",
    ],
)
def test_bad_input_gets_one_line(arguments):
    result = table("crp(1)", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_a_plot_is_written_beside_the_table(tmp_path):
    result = table("crp(1)", "-n", "4", "--plot", str(tmp_path / "law.svg"))
    assert "11/24" in result.stdout
    assert "<svg" in (tmp_path / "law.svg").read_text()


def test_a_symbolic_table_is_printed_without_sympy():
    arguments = ["-X", "importtime", "-m", "exactpart", "table", "crp()", "-n", "3"]
    result = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    assert "α²/((α + 1)(α + 2))" in result.stdout
    assert " sympy\n" not in result.stderr
