"""The commands `sample` and `calibrate` print what the library gives."""

import json

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


@pytest.mark.parametrize(("n", "size"), [(1, None), (1, 3), (5, 0), (7, 10_000), (70_000, None)])
def test_both_formats_hold_the_librarys_draws(n, size):
    labels = ep.sample("crp(5)", n, size=size, rng=1)
    call = ["sample", "crp(5)", "-n", n, "--seed", 1, *(["--size", size] * (size is not None))]
    lines = [" ".join(map(str, row)) + "\n" for row in labels.reshape(-1, n).tolist()]
    assert run(*call).stdout == "".join(lines)
    assert json.loads(run(*call, "--format", "json").stdout) == {"labels": labels.tolist()}


def test_the_plot_is_written(tmp_path):
    assert run("sample", "paintbox(1/2)", "-n", 50, "--plot", tmp_path / "a.svg").exit_code == 0
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_calibrate_prints_the_certified_digits():
    call = ["calibrate", "crp()", "-n", 50, "--mean", 25, "--digits", 8]
    assert run(*call).stdout == "alpha = 19.233567\n"
    assert json.loads(run(*call, "--format", "json").stdout) == {"alpha": "19.233567"}


@pytest.mark.parametrize(
    "call",
    [
        ["sample", "crp()", "-n", 5],
        ["sample", "crp(1)", "-n", 5, "--seed", -1],
        ["sample", "crp(1)", "-n", 5, "--plot", "a.txt"],
        ["calibrate", "crp()", "-n", 5, "--mean", 6],
        ["calibrate", "crp()", "-n", 5, "--mean", 2, "--digits", 0],
    ],
)
def test_bad_input_gets_one_line_and_the_status_2(call):
    result = run(*call)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
