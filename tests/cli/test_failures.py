"""Whatever goes wrong round a command, it gives a message and never the status of a refutation."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactpart.cli.main import commands

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses /dev/full and ulimit -v")


def shell(line, before=""):
    command = f"{before}{shlex.quote(sys.executable)} -m exactpart {line}"
    return subprocess.run(command, shell=True, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "line",
    ["check 'crp(1)' >/dev/full", "check 'crp(1)' >&-", "--help >/dev/full", "--version >&-",
     "check 'weights(n_j^2, 1)' >/dev/full", "sample 'crp(1)' -n 50000 >/dev/full"],
)  # fmt: skip
def test_a_result_that_cannot_be_written_is_one_line_and_status_2(line):
    result = shell(line)
    assert result.returncode == 2
    assert re.fullmatch("exactpart: The result could not be written: .*\n", result.stderr)


@pytest.mark.parametrize(
    ("line", "status"),
    [("check 'crp(1)' 2>&-", 0), ("check 'weights(n_j^2, 1)' 2>&-", 1), ("2>/dev/full", 2),
     ("check 'crp(1' 2>/dev/full", 2), ("check 'crp(1' 2>&-", 2), ("--nothing 2>/dev/full", 2),
     ("check 'crp(1)' >&- 2>&-", 2)],
)  # fmt: skip
def test_a_message_that_cannot_be_written_changes_no_status(line, status):
    assert shell(line).returncode == status


def test_help_into_a_closed_pipe_is_no_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-m", "exactpart", "--help"]
        assert subprocess.run(command, stdout=pipe).returncode == 141


@pytest.mark.parametrize("size", ["-n 15000", "-n 30 --of partitions"])
def test_a_lifted_limit_stops_at_the_memory_that_the_process_may_have(size):
    result = shell(f"table 'crp(3/2)' {size} --no-limit", before="ulimit -v 500000; ")
    assert result.returncode == 2 and "does not fit in memory" in result.stderr


@pytest.mark.parametrize(
    "line",
    ["table crp(3/2) -n 600000", "table crp() -n 100000", "table crp(1) -n 200 --of shapes",
     "table crp(1) -n 1000000000000 --digits 5",
     "table crp(1) -n 1..1000000000000",
     "tree -n 30", "tree -n 300 --merge", "counts -n 300", f"sample crp(1) -n {10**30}",
     f"tree -n {10**400}", "sample product_partition(n_j) -n 10000000"],
)  # fmt: skip
def test_a_lifted_limit_refuses_what_no_machine_holds(line):
    result = CliRunner().invoke(commands, [*line.split(), "--no-limit"])
    assert result.exit_code == 2 and "does not fit in memory" in result.stderr


@pytest.mark.parametrize(("new", "has_parameter"), [("1", False), ("a", True)])
def test_only_a_model_with_a_parameter_is_told_to_give_it_a_value(new, has_parameter):
    result = CliRunner().invoke(commands, ["table", f"weights(sqrt(n_j), {new})", "-n", "15"])
    assert "--digits" in result.stderr and ("parameter" in result.stderr) == has_parameter


def test_the_set_up_command_in_the_readme_ends_in_a_proof():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    result = CliRunner().invoke(commands, re.search(r"&& \.venv/bin/exactpart (.*)", readme)[1])
    assert result.exit_code == 0 and result.stdout.startswith("Proved")
