"""However a command is started or stopped, it leaves behind no process, draft or traceback."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

import exactpart as ep

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sends signals to a session")

RULES = """
import os

def stuck(sizes):  # in one long call, which no signal handler or thread can interrupt
    if sum(sizes) > 2:
        os.write(1, b"started\\n")
        sum(range(10**12))
    return [*sizes, 1]
"""
CHECK = ["-m", "exactpart", "check", "weights(rules.py:stuck)"]
SCRIPT = """
import exactpart as ep, rules
try:
    ep.check(ep.weights(rules.stuck), workers=2)
except KeyboardInterrupt:
    print("caught")
"""
HALF_WRITTEN = """
import time
from exactpart.cli import main
from exactpart.display.tree import formats

def lines(graph):
    yield "half"
    print("started", flush=True)
    time.sleep(600)

formats._SOURCES[".dot"] = lines
main()
"""


@pytest.fixture
def python(tmp_path):
    """Start Python in a session of its own, with some signals ignored."""
    (tmp_path / "rules.py").write_text(RULES)

    @contextmanager
    def start(*arguments, ignoring=()):
        def set_signals():
            for cause in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, *ignoring):
                signal.signal(cause, signal.SIG_IGN if cause in ignoring else signal.SIG_DFL)

        with subprocess.Popen(
            [sys.executable, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            start_new_session=True,
            preexec_fn=set_signals,
        ) as process:
            try:
                yield process
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise

    return start


def ending_of(process):
    """Give the status and stderr. The pipes close only once every descendant has ended."""
    _, errors = process.communicate(timeout=30)
    return process.returncode, errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (CHECK, signal.SIGKILL),
        ([*CHECK, "--workers", "2"], signal.SIGKILL),
        ([*CHECK, "--workers", "2"], signal.SIGTERM),
        (["-c", SCRIPT], signal.SIGKILL),
    ],
)
def test_all_work_ends_with_a_killed_caller_though_sigio_is_ignored(python, arguments, cause):
    with python(*arguments, ignoring=[signal.SIGIO]) as process:  # as it is on macOS
        assert process.stdout.readline() == "started\n"
        process.send_signal(cause)
        assert ending_of(process) == (-cause, "")


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["from a terminal", "from a program"])
def test_ctrl_c_ends_the_workers_quietly(python, send):
    with python(*CHECK, "--workers", "2") as process:
        assert process.stdout.readline() == "started\n"
        send(process.pid, signal.SIGINT)
        status, errors = ending_of(process)
    assert status == 130
    assert errors.startswith("exactpart: Interrupted") and errors.count("\n") == 1


def test_a_script_may_catch_ctrl_c_without_waiting_for_its_workers(python):
    with python("-c", SCRIPT) as process:
        assert process.stdout.readline() == "started\n"
        os.killpg(process.pid, signal.SIGINT)
        assert ending_of(process) == (0, "")


@pytest.mark.parametrize(("model", "status"), [("crp(1)", 0), ("weights(n_j^2, 1)", 1)])
def test_the_status_is_the_verdicts_though_sigchld_is_ignored(python, model, status):
    with python("-m", "exactpart", "check", model, ignoring=[signal.SIGCHLD]) as process:
        assert ending_of(process) == (status, "")


@pytest.mark.parametrize(
    ("cause", "status"),
    [(signal.SIGTERM, -signal.SIGTERM), (signal.SIGHUP, -signal.SIGHUP), (signal.SIGINT, 130)],
)
def test_a_signal_during_a_write_leaves_the_old_file_and_no_draft(python, tmp_path, cause, status):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "t.dot").write_text("old")
    with python("-c", HALF_WRITTEN, "tree", "-n", "2", "-o", path) as process:
        assert process.stdout.readline() == "started\n"
        assert [x.is_file() for x in folder.iterdir()] == [True, True]
        process.send_signal(cause)
        assert ending_of(process)[0] == status
    assert list(folder.iterdir()) == [path] and path.read_text() == "old"


def test_under_nohup_a_hangup_ends_nothing(python):
    with python(*CHECK, ignoring=[signal.SIGHUP]) as process:
        assert process.stdout.readline() == "started\n"
        os.killpg(process.pid, signal.SIGHUP)
        process.terminate()
        assert ending_of(process) == (-signal.SIGTERM, "")


def test_workers_asked_for_inside_a_pool_give_the_serial_verdict():
    model, (reading, writing) = ep.weights(lambda c: [*c, len(c)]), multiprocessing.Pipe()
    daemon = multiprocessing.get_context("fork").Process(  # as each worker of a Pool is
        target=lambda: writing.send(ep.check(model, 6, workers=2).to_json()), daemon=True
    )
    daemon.start()
    daemon.join(60)
    assert daemon.exitcode == 0 and reading.recv() == ep.check(model, 6).to_json()
