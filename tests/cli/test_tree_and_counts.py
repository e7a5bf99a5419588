import json
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import pytest
from click.testing import CliRunner

from exactpart.cli.main import commands


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


def test_networkx_reads_the_json_back():
    tree = nx.node_link_graph(json.loads(run("tree", "crp(1)", "-n", 4, "--format", "json").stdout))
    assert len(tree) == 1 + 2 + 5 + 15
    assert sum(Fraction(p) for _, p in tree.nodes(data="probability")) == 4


def test_the_files_ending_chooses_its_format(tmp_path):
    result = run("tree", "crp()", "-n", 3, "--merge", "-o", tmp_path / "tree.graphml")
    assert (result.exit_code, result.stdout) == (0, "")
    assert nx.read_graphml(tmp_path / "tree.graphml").nodes["(2)"]["probability"] == "1/(alpha + 1)"


@pytest.mark.parametrize("request_", [("-n", 8), ("ppf(1, 1)", "-n", 3)])
def test_a_failed_write_leaves_the_file_as_it_was(tmp_path, request_):
    (path := tmp_path / "tree.tex").write_text("precious")
    assert run("tree", *request_, "-o", path).exit_code == 2
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("counts", "-n", 4), 0),
        (("counts", "weights(n_j, a)", "--where", "a > 0", "-n", 4), 0),
        (("counts", "weights(n_j^2, a)", "-n", 4), 1),
        (("counts", "-n", 0), 2),
        (("counts", "-n", 3, "--where", "a > 0"), 2),
        (("tree", "weights(n_j^2, 1)", "-n", 4), 0),
        (("tree", "-n", 15), 2),
        (("tree", "-n", 3, "-o", "tree.doc"), 2),
    ],
)
def test_the_exit_status_says_how_it_went(arguments, status):
    result = run(*arguments)
    assert result.exit_code == status
    assert (bool(result.stdout), result.stderr.count("\n")) == (status < 2, status == 2)


@pytest.mark.parametrize("arguments", [("tree", "-n", "8"), ("counts", "-n", "28")])
def test_a_reader_that_stops_early_causes_no_traceback(arguments):
    command = [sys.executable, "-m", "exactpart", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
