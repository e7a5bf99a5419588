"""What a computation would take, estimated before it starts.

FLINT aborts the process when memory runs out, and a long call into it ignores Ctrl-C. So each
method states its `Cost`s beforehand, and `Request.admit` compares them with their limits. This
module holds that type, the advice that a refusal may give, and the counts that costs are made of.
"""

from __future__ import annotations

from collections.abc import Collection
from math import comb, log2, log10
from typing import NamedTuple

from ..arithmetic.values import Symbolic, Value
from ..combinatorics import Composition, bell, multiplicities, shape_count

MAX_N = 1_000_000
MAX_ROWS = 2_100_000  # outcomes of one law: the compositions of 22 items just fit
ROW_BYTES = 2_000  # for an outcome, from its computation to its line in a table
MAX_EXACT_DIGITS = 1_200_000_000  # in all the entries of an exact law
MAX_DIGITS_IN_ALL = 200_000_000  # in all the entries of a law in decimals
COST_OF_SYMBOLS = 30  # a bit of a polynomial's coefficients, against a bit of a rational

# What a refusal advises. Each completes the sentence "Instead ...".
WITH_DIGITS = "ask for decimals with --digits 15 (digits=15)"
BY_BLOCKS = "ask for --of blocks (block_count_law) or for one k with -k (k=)"
BY_SHAPES = "ask for --of shapes (shape_law) or --of blocks (block_count_law)"
FEWER_ITEMS = "take a smaller n"


class Cost(NamedTuple):
    """One measure of a computation, such as its number of steps, beside the limit on it."""

    size: float
    most: float
    what: str  # the measure in words, with a {} for the size: "there are {} shapes"
    advice: str = FEWER_ITEMS
    bytes_each: float = ROW_BYTES  # a user may lift the limit, but the memory must still be free


def steps(count: int, most: int) -> Cost:
    """Give the cost of work that takes time, and no memory to speak of."""
    return Cost(count, most, "it would take {} steps", bytes_each=0)


def in_decimals(parameters: Collection[str]) -> str:
    """Give the advice to ask for decimals, which need a value for any parameters."""
    return f"give each parameter a value and {WITH_DIGITS}" if parameters else WITH_DIGITS


def bits_of_product(n: int, values: Collection[Value]) -> int:
    """Estimate the size of a product of n factors, each one of these values plus a number to n."""
    symbolic = [x for x in values if isinstance(x, Symbolic)]
    rationals = [x for x in values if not isinstance(x, Symbolic)]
    rationals += [c for x in symbolic for c in (*x.numerator.coeffs(), *x.denominator.coeffs())]
    bits = n * (int(log2(n)) + max((x.height_bits() for x in rationals), default=1))
    if not symbolic:
        return bits
    variables = len({atom for x in symbolic for atom in x.atoms})
    monomials = comb(n + variables, variables)
    return COST_OF_SYMBOLS * bits * monomials


def about(size: float) -> str:
    """Write a count in full or, if it is long, as a power of ten below it.

    >>> about(1382958545), about(3 * 10**40)
    ('1,382,958,545', 'over 10^40')
    """
    return f"{int(size):,}" if size < 10**15 else f"over 10^{int(log10(size - 1))}"


# The counts below are exact wherever they are under 10^15. A greater one is past every limit, so a
# lower bound will do, and each `min` caps an argument to keep the counting itself quick.


def count_shapes(n: int, k: int | None = None) -> int:
    """Count the shapes of n items, or those with k blocks."""
    if k is None:
        return shape_count(min(n, 100_000))
    if k > n:
        return 0
    if k <= 3:  # closed forms, since n may be huge
        return (1, n // 2, (n * n + 6) // 12)[k - 1]
    blocks = min(k, 500)
    return shape_count(blocks + min(n - k, 1_000_000 // blocks), blocks)


def count_compositions(n: int, k: int | None = None) -> int:
    """Count the compositions of n items, or those with k blocks."""
    if k is None:
        return 2 ** min(n - 1, 10_000)
    return comb(n - 1, min(k - 1, n - k, 100)) if k <= n else 0


def count_states(n: int, by_shape: bool, k: int | None = None) -> tuple[int, str]:
    """Count the shapes or, if the order of the blocks matters, the compositions; and name them."""
    if by_shape:
        return count_shapes(n, k), "shapes"
    return count_compositions(n, k), "compositions"


def count_set_partitions(n: int) -> int:
    return bell(min(n, 1000))


def count_seatings(k: int, m: int) -> int:
    """Count the ways to seat m more items after k blocks: some i of them fill the new blocks.

    >>> count_seatings(1, 3) == bell(4)
    True
    """
    m = min(m, 100)
    return sum(comb(m, i) * k ** (m - i) * bell(i) for i in range(m + 1))


def count_growths(given: Composition, m: int, by_shape: bool) -> int:
    """Count the ways in which the sizes `given` can grow by up to m items.

    By shape, the gains of g blocks of one size form a partition of a number into at most g parts,
    and the new blocks form a partition with any number of parts. If order counts, each old block
    is a group of its own, and the new blocks form a composition. Two ways may end in one shape.

    >>> count_growths((2, 2), 1, by_shape=True), count_growths((2, 2), 1, by_shape=False)
    (3, 4)
    """
    m = min(m, 200)
    # ways[i] counts the ways to add exactly i items. A group of g multiplies its generating
    # function by 1/((1 - x)(1 - x^2)...(1 - x^g)).
    if by_shape:
        ways, groups = [1, *[0] * m], [m, *multiplicities(given).values()]
    else:
        ways, groups = [1, *(2**i for i in range(m))], [1] * len(given)
    for group in groups[:200]:
        for part in range(1, min(group, m) + 1):
            for i in range(part, m + 1):
                ways[i] += ways[i - part]
    return sum(ways)
