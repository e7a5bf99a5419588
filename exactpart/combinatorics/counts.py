"""How many set partitions and shapes there are. Every count is an int.

A set partition of n items has block sizes. In the order in which the blocks appear they are its
composition, and in decreasing order its shape. m_i is the number of blocks of size i.
"""

from math import comb, factorial, isqrt
from operator import index

from ..errors import InputError, LimitError, whole_number
from .sizes import Composition, Shape

MAX_BITS = 20_000_000  # of a count: enough for bell(1,000,000)
MAX_STEPS = 1_000_000_000


def _allow(bits: float) -> None:
    """FLINT aborts the process when memory runs out, so a count's size is bounded first."""
    if bits > MAX_BITS:
        raise LimitError(f"The count is past the limit of about {MAX_BITS * 3 // 10:,} digits.")


def class_size(shape: Shape) -> int:
    """Count the set partitions with these block sizes: n! / prod(m_i! * i!^m_i).

    >>> class_size((2, 1))  # the pair is {1, 2}, {1, 3} or {2, 3}
    3
    """
    try:
        sizes = sorted(map(index, shape))
    except TypeError:
        sizes = [0]
    if sizes and sizes[0] < 1:
        raise InputError(f"shape={shape!r} must be a sequence of block sizes, such as (2, 1).")
    _allow((n := sum(sizes)) * n.bit_length())
    # The r-th block of one size contributes the factor r, and these make up m_i!.
    symmetries, previous, repeats = 1, 0, 0
    for size in sizes:
        repeats = repeats + 1 if size == previous else 1
        symmetries *= factorial(size) * repeats
        previous = size
    return factorial(n) // symmetries


def composition_class_size(sizes: Composition) -> int:
    """Count the set partitions with these sizes in order of appearance.

    Block j holds the least item left, so the count is prod C(n_j + ... + n_k - 1, n_j - 1).

    >>> composition_class_size((2, 1))  # item 1 is with 2 or with 3
    2
    """
    count, left = 1, sum(sizes)
    for size in sizes:
        count *= comb(left - 1, size - 1)
        left -= size
    return count


def bell(n: int) -> int:
    """Count the set partitions of n items.

    >>> bell(3)
    5
    """
    from flint import fmpz  # here, so that a listing does not wait for FLINT to load

    n = whole_number("n", n, least=0)
    _allow(n * n.bit_length())
    return int(fmpz.bell_number(n))


def stirling2(n: int, k: int) -> int:
    """Count the set partitions of n items with k blocks.

    >>> stirling2(3, 2)
    3
    """
    from flint import fmpz  # here, so that a listing does not wait for FLINT to load

    n, k = whole_number("n", n, least=0), whole_number("k", k, least=0)
    if k == n - 1:  # one pair, among singletons
        return comb(n, 2)
    if k <= 1 or k >= n:  # only singletons, or one block, or no way at all
        return int(k == n or k == 1 <= n)
    _allow(n * (k - 1).bit_length())
    return int(fmpz.stirling_s2(n, k))


def shape_count(n: int, k: int | None = None) -> int:
    """Count the shapes of n items, or only those with k blocks.

    >>> shape_count(4), shape_count(4, k=2)
    (5, 2)
    """
    from flint import fmpz  # here, so that a listing does not wait for FLINT to load

    n = whole_number("n", n, least=0)
    if k is None:
        _allow(4 * isqrt(n))
        return int(fmpz(n).partitions_p())
    k = whole_number("k", k, least=0)
    # Take an item from each block and transpose: what is left is a shape of n - k with no size
    # above k.
    rest = n - k
    if rest < 0:
        return 0
    if rest <= k:
        return shape_count(rest)
    if k <= 2:
        return (0, 1, n // 2)[k]
    if rest * max(k, 100) > MAX_STEPS:
        raise LimitError(f"The count is past the limit of {MAX_STEPS:,} steps.")
    ways = [1] + [0] * rest  # to make each total from the sizes so far
    for size in range(1, k + 1):
        for total in range(size, rest + 1):
            ways[total] += ways[total - size]
    return ways[rest]
