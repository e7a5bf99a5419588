import gc

import pytest


@pytest.fixture(scope="module")
def frozen_heap():
    """Hide the objects that exist now from each replay's search of the memory, to save time."""
    gc.freeze()
    yield
    gc.unfreeze()
