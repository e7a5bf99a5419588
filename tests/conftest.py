import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "coq: needs coqc, and is skipped without it")


def pytest_addoption(parser):
    parser.addoption("--require-coq", action="store_true", help="fail, not skip, without coqc")


def pytest_runtest_setup(item):
    if item.get_closest_marker("coq") and not shutil.which("coqc"):
        (pytest.fail if item.config.getoption("require_coq") else pytest.skip)("needs coqc")


def pytest_collection_modifyitems(items):
    """Run the kit's tests first. It scans the heap for generators, and the heap only grows."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/testing/"))


@pytest.fixture
def impatient_solver(monkeypatch):
    """For a test whose point is a question that z3 cannot answer: do not wait the whole time."""
    monkeypatch.setattr("exactpart.arithmetic.solver._BACKSTOP", 1000)
