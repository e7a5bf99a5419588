"""Progress on a terminal, Ctrl-C, and refusals that come before the work."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.display import table_formats

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses a pseudo-terminal")

RULES = """
import os, sys, time

def stuck(sizes):  # in one long call, which no signal handler can interrupt
    print("started", file=sys.stderr, flush=True)
    return sum(range(10**12))

def slow(sizes, since=time.monotonic()):
    while not os.path.exists("go"):
        time.sleep(0.01)
    return [*sizes, 1]

def aborts(sizes):
    os.abort()
"""


class Terminal:
    def __init__(self, process, screen):
        self.process, self.screen, self.shown = process, screen, b""

    def until(self, text):
        while text not in self.shown:
            assert select.select([self.screen], [], [], 60)[0], self.shown
            self.shown += os.read(self.screen, 4096)

    def status(self):
        with suppress(OSError):  # which is how a terminal ends
            self.until(b"\0")
        return self.process.wait(60)


@pytest.fixture
def on_a_terminal(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)

    @contextmanager
    def run(*arguments):
        screen, its_end = pty.openpty()
        process = subprocess.Popen(
            [sys.executable, "-m", "exactpart", *arguments],
            stdout=its_end,
            stderr=its_end,
            cwd=tmp_path,
            env={**os.environ, "TERM": "xterm"},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        os.close(its_end)
        try:
            yield Terminal(process, screen)
        finally:
            process.kill()
            process.wait()
            os.close(screen)

    return run


def test_a_long_check_shows_the_n_reached_and_ctrl_c_reports_it(on_a_terminal):
    with on_a_terminal("check", "crp()", "-n", "70", "--enumerate") as terminal:
        terminal.until(b" of 70")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == 130
    assert b"Interrupted: every condition holds for up to n = " in terminal.shown
    assert b"Traceback" not in terminal.shown


def test_progress_is_cleared_before_the_result(on_a_terminal, tmp_path):
    with on_a_terminal("table", "weights(rules.py:slow)", "-n", "3") as terminal:
        terminal.until(b"1 s")
        (tmp_path / "go").touch()
        assert terminal.status() == 0
    erased, result = terminal.shown.rsplit(b"\x1b[2K", 1)
    assert b"blocks" not in erased and result.startswith(b"The number of blocks")
    assert result.endswith(b"1/6\r\n")


def test_ctrl_c_stops_a_call_that_ignores_it(on_a_terminal):
    with on_a_terminal("check", "weights(rules.py:stuck)") as terminal:
        terminal.until(b"started")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == 130
    assert terminal.shown.endswith(b"exactpart: Interrupted.\r\n")


def test_the_work_ends_if_the_command_is_killed(on_a_terminal):
    with on_a_terminal("check", "weights(rules.py:stuck)") as terminal:
        terminal.until(b"started")
        (worker,) = psutil.Process(terminal.process.pid).children()
        terminal.process.kill()
        with suppress(psutil.NoSuchProcess):
            deadline = time.monotonic() + 30
            while worker.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
            survived = worker.status() != psutil.STATUS_ZOMBIE
            worker.kill()
            assert not survived


def test_an_abort_is_explained_and_is_no_refutation(on_a_terminal):
    with on_a_terminal("check", "weights(rules.py:aborts)") as terminal:
        assert terminal.status() == 2
    assert b"SIGABRT, most likely for lack of memory" in terminal.shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tree", "-n", "11", "-o", "t.svg"], "820,987 nodes"),
        (["tree", "-n", "11", "-o", "absent/t.dot"], "Cannot write"),
        (["table", "crp(1)", "-n", "9", "--plot", "absent/t.svg"], "Cannot write"),
    ],
)
def test_a_file_that_cannot_be_made_is_refused_first(arguments, words, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("exactpart.questions.tree.partition_tree", None)
    monkeypatch.setattr("exactpart.families.spelling.parse", None)
    result = CliRunner().invoke(commands, arguments)
    assert result.exit_code == 2 and words in result.output


@pytest.mark.parametrize(("model", "n"), [("crp(1)", 51), ("crp()", 38), ("pitman_yor()", 27)])
def test_counts_with_too_many_terms_are_refused(model, n):
    with pytest.raises(ep.LimitError, match=r"terms.*--no-limit"):
        ep.check_counts(n, model)


def test_too_many_items_to_normalise_are_refused():
    with pytest.raises(ep.LimitError, match="5,000 items"):
        ep.product_partition("n_j").eppf((500_000, 500_000))


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_table_too_long_to_keep_is_written_alike(format, monkeypatch):
    table = ep.shape_law("crp(7/5)", 9).table()
    kept = table.render(format)
    monkeypatch.setattr(table_formats, "_MOST_ROWS_KEPT", 3)
    assert table.render(format) == kept
    monkeypatch.setattr(table_formats, "_WIDEST_COLUMN", 5)
    narrow = table.render(format)
    monkeypatch.setattr(table_formats, "_OVERHANGING", 10**5)
    assert table.render(format) == narrow != kept
