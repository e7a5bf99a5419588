"""Make hundreds of thousands of small objects, without Python's search for garbage among them.

Python looks for cycles of garbage after every few hundred new objects, and now and then goes
through all the old ones too. While a large table or tree is being built, that finds nothing.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 50_000  # new objects


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the garbage collector, and leave it afterwards as it was found."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
                gc.freeze()  # with the next line, this makes them old at once, without a scan
                gc.unfreeze()
            gc.enable()
