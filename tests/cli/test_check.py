import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from exactpart.cli.main import commands

EXACTPART = [sys.executable, "-m", "exactpart"]


def check(*arguments):
    return CliRunner().invoke(commands, ["check", *map(str, arguments)])


@pytest.mark.parametrize(
    ("arguments", "status", "exit_code"),
    [
        (["crp()"], "proved", 0),
        (["weights(n_j - σ, θ + kσ)", "--where", "0 <= σ < 1", "--where", "θ > 0"], "proved", 0),
        (["crp(3/2)", "-n", 20, "--enumerate"], "verified", 0),
        (["weights(n_j^2, alpha)"], "refuted", 1),
        (["weights(n_j + Gamma(1/4) Gamma(3/4) - pi*sqrt(2), 1)"], "undecided", 3),
    ],
)
def test_the_exit_status_follows_the_verdict(arguments, status, exit_code):
    result = check(*arguments, "--format", "json")
    assert (json.loads(result.stdout)["status"], result.exit_code) == (status, exit_code)


@pytest.mark.parametrize(
    "arguments",
    [["weights(1/2n, 1)"], ["crp()", "-n", 0], ["crp()", "-n", "x"],
     ["crp()", "--where", "alpha < 0"], ["weights(nowhere.py:f)"], ["weights(9^9^9^9, 1)"],
     ["crp()", "--format", "csv"], []],
)  # fmt: skip
def test_bad_input_is_one_line_on_standard_error(arguments):
    result = check(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_function_in_a_file_may_print_and_go_to_workers(tmp_path, encoding):
    source = "print('α')\r\ndef mine(sizes):\r\n    print(sizes)\r\n    return [*sizes, 2]\r\n"
    (tmp_path / "my rules.py").write_bytes(source.encode(encoding))
    for more in ([], ["--workers", "2"]):
        command = [*EXACTPART, "check", "weights(my rules.py:mine)", "-n", "5", "--format", "json"]
        result = subprocess.run([*command, *more], cwd=tmp_path, capture_output=True, check=True)
        assert json.loads(result.stdout)["status"] == "verified"


@pytest.mark.parametrize(
    ("source", "words"),
    [("def mine(:", "SyntaxError"), ("mine = 3", "no function mine"), ("exit(0)", "SystemExit")],
)
def test_a_broken_file_is_bad_input(tmp_path, source, words):
    (tmp_path / "rules.py").write_text(source)
    result = check(f"weights({tmp_path / 'rules.py'}:mine)")
    assert result.exit_code == 2 and words in result.stderr


def test_a_fault_in_the_package_is_not_taken_for_a_refutation(monkeypatch):
    monkeypatch.setattr("exactpart.questions.checking.check", None)
    assert check("crp()").exit_code == 70


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["sympy", "flint", "numpy", "lark"]),
        (["check", "crp()"], ["sympy", "numpy", "z3"]),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "exactpart", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "click" in loaded and loaded.isdisjoint(unwanted)
