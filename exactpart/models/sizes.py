"""Read a sample's block sizes from Python's containers. A size of 0 is a species not seen."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from itertools import chain, repeat
from typing import Any, Protocol, TypeGuard, runtime_checkable

from ..combinatorics import Composition, SetPartition, Shape
from ..errors import InputError, LimitError, briefly, is_sequence

MAX_BLOCKS = 10_000_000
MAX_COUNT = 2**53  # past it, a float is whole only by rounding


@runtime_checkable
class HasAxes(Protocol):
    """An array of NumPy's, or a Series or DataFrame of pandas', told without importing either."""

    ndim: int
    shape: tuple[int, ...]


@runtime_checkable
class Listable(Protocol):
    """An array or a Series, which can give its entries as Python numbers."""

    def tolist(self) -> list[Any]: ...


def is_table(given: object) -> TypeGuard[HasAxes]:
    """Say whether this is an array or a data frame with more than one axis."""
    return isinstance(given, HasAxes) and given.ndim > 1


def as_sizes(sizes: Any, name: str = "sizes") -> Composition:
    """Read the argument `name`: a sequence, array or Series of whole numbers, or a SetPartition.

    >>> as_sizes([3.0, 0, 1])
    (3, 1)
    """
    if isinstance(sizes, SetPartition):
        return sizes.sizes
    if not isinstance(sizes, tuple | list):
        sizes = _listed(sizes, name)
    kinds = set(map(type, sizes))
    if kinds != {int} or min(sizes) < 0:
        # Each distinct number is read once. Other kinds may not hash, or hash alike as True and 1.
        if kinds <= {int, float}:
            sizes = map({x: _count(x, name) for x in dict.fromkeys(sizes)}.__getitem__, sizes)
        else:
            sizes = (_count(x, name) for x in sizes)
    return tuple(filter(None, sizes))


def shape_of(multiplicities: Mapping[int, int]) -> Shape:
    """Give the shape with so many blocks of each size, from {size: number of blocks}.

    >>> shape_of({1: 3, 4: 2})
    (4, 4, 1, 1, 1)
    """
    if not hasattr(multiplicities, "items") or is_table(multiplicities):
        raise InputError(
            f"multiplicities={briefly(multiplicities)} must map each size to its number of blocks, "
            "as {1: 346, 2: 57} does. A list of sizes can be used as it is."
        )
    runs = ([_count(x, "multiplicities") for x in run] for run in multiplicities.items())
    return repeated(sorted(runs, reverse=True))


def repeated(runs: Iterable[Iterable[int]]) -> Composition:
    """Write out each pair of a size and how many blocks have it."""
    seen = [(size, times) for size, times in runs if size]
    if (k := sum(times for _, times in seen)) > MAX_BLOCKS:
        raise LimitError(f"The sample has {k:,} blocks, and the limit is {MAX_BLOCKS:,}.")
    return tuple(chain.from_iterable(repeat(size, times) for size, times in seen))


def _listed(sizes: Any, name: str) -> list[Any]:
    """Give the entries of any other container as a list, or say why it is no list of sizes."""
    if isinstance(sizes, Mapping):
        raise InputError(
            f"{name}={briefly(sizes)} is a mapping, which has two readings. If it gives each "
            f"species its count, pass list({name}.values()). If it gives each size its number of "
            f"blocks, pass exactpart.shape_of({name})."
        )
    if is_table(sizes):
        raise InputError(
            f"{name} is a table of shape {sizes.shape}: pass one row or column, or their sum."
        )
    if isinstance(sizes, Set | bytes) or not is_sequence(sizes):
        raise InputError(
            f"{name}={briefly(sizes)} must be a sequence of block sizes, such as (2, 1)."
        )
    return sizes.tolist() if isinstance(sizes, Listable) else list(sizes)


def _count(x: Any, name: str) -> int:
    """Read one whole number from 0. It may be a float such as 3.0, but not a bool or a NaN."""
    if isinstance(x, numbers.Integral) and not isinstance(x, bool) and int(x) >= 0:
        return int(x)
    real = isinstance(x, numbers.Real | Decimal) and not isinstance(x, bool)
    if real and x == x and 0 <= x <= MAX_COUNT and x == int(x):
        return int(x)
    raise InputError(
        f"{name} holds {briefly(x)}, but a block's size or count must be a whole number, "
        "at least 0."
    )
