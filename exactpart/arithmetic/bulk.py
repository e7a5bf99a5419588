"""Make hundreds of thousands of small objects, where Python's overhead is most of the cost."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

_MANY = 50_000  # new objects


@contextmanager
def without_collection() -> Iterator[None]:
    """A growing result holds no garbage, yet Python would spend half its time looking for some."""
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


def coprime_fractions(numerators: Iterable[int], denominators: Iterable[int]) -> list[Fraction]:
    """Fill in each Fraction's two slots, which is four times quicker than its constructor.

    >>> coprime_fractions([1, 2], [2, 3])
    [Fraction(1, 2), Fraction(2, 3)]
    """
    new, fractions = object.__new__, []
    for numerator, denominator in zip(numerators, denominators):
        fraction: Any = new(Fraction)
        fraction._numerator, fraction._denominator = numerator, denominator
        fractions.append(fraction)
    return fractions
