import gc

import pytest


@pytest.fixture(scope="module")
def frozen_heap():
    """Hide the objects that exist now from each replay's search of the memory, to save time."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def short_pilot(monkeypatch):
    """Run a fifth of the real steps that confirm a kernel's replay, to save time."""
    monkeypatch.setattr("exactpart.testing.kernel_trial.CONFIRMING_RUNS", 600)
