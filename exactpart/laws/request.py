"""A request for a law of n items, with what is known of the candidate and the limits on the answer.

FLINT aborts the process when memory runs out, so every size is estimated before the work starts.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import comb, log2, log10

from ..arithmetic.digits import require_numbers
from ..arithmetic.sizes import require_memory
from ..arithmetic.values import Symbolic, Value
from ..candidates.candidate import Candidate
from ..combinatorics import Composition, bell, multiplicities, shape_count
from ..errors import LimitError
from ..formulas.presentation import Presentation

MAX_N = 1_000_000
MAX_ROWS = 2_100_000
ROW_BYTES = 2_000  # for an outcome, from its computation to its line in a table
MAX_BITS = 4_000_000_000  # in all the entries of an exact law
MAX_DIGITS_IN_ALL = 200_000_000
_COST_OF_SYMBOLS = 30  # a bit of a polynomial, against a bit of a rational
_SMALL_BITS = 20_000_000

WITH_DIGITS = "ask for decimals with --digits 15 (digits=15)"
BY_BLOCKS = "ask for --of blocks (block_count_law) or for one k with -k (k=)"
BY_SHAPES = "ask for --of shapes (shape_law) or --of blocks (block_count_law)"
FEWER_ITEMS = "take a smaller n"


@dataclass(frozen=True)
class Request:
    """With a sample `given`, the law is that of all n items, given the first ones' blocks."""

    candidate: Candidate
    n: int
    exchangeable: bool = False  # whether it is known to be, for up to n items
    digits: int | None = None
    limit: bool = True
    floats: bool = False  # whether the numbers are handed over as floats, whatever `digits` is
    given: Composition = ()  # the sizes of the first items' blocks
    labels: tuple[int, ...] = ()  # those items' labels, unless they were seated block by block

    @property
    def start(self) -> Composition:
        """The sizes from which the seating starts. The first item is alone in any case."""
        return self.candidate.state(self.given or (1,), self.labels)

    @property
    def to_come(self) -> int:
        return self.n - sum(self.start)

    @property
    def exact(self) -> bool:
        return self.digits is None

    @property
    def by_shape(self) -> bool:
        """Whether the order of the blocks is known to play no part."""
        return self.exchangeable or self.candidate.symmetric

    @property
    def presentation(self) -> Presentation:
        """Ask this after the law is computed: only then has a function shown what it returns."""
        if self.digits:
            require_numbers(self.candidate.parameters)
        digits, symbols = None if self.floats else self.digits, dict(self.candidate.symbols)
        return Presentation.within(digits, self.candidate.rounding, symbols, self.floats)

    def refusal(self, size: str, advice: str) -> LimitError:
        more = f", with {self.to_come:,} items after the sample," * bool(self.given)
        if self.given and advice == FEWER_ITEMS:
            advice = "take fewer further items"
        return LimitError(
            f"n={self.n}{more} is past the limit: {size}. Instead {advice}, or lift the limit with "
            "--no-limit (limit=False)."
        )

    def allow(
        self, size: float, most: float, what: str, advice: str, each: float = ROW_BYTES
    ) -> None:
        """Refuse if size > most or, with the limit lifted, if size * each bytes are not free.

        `what` has a {} for the size.
        """
        if not self.limit:
            require_memory(size * each)
        elif size > most:
            raise self.refusal(
                f"{what.format(about(size))}, and the limit is {about(most)}", advice
            )

    def allow_states(self, by_shape: bool, what: str, advice: str, k: int | None = None) -> None:
        """Refuse to list too many shapes or compositions."""
        count = (count_shapes if by_shape else count_compositions)(self.n, k)
        self.allow(count, MAX_ROWS, f"{what} {'shapes' if by_shape else 'compositions'}", advice)

    def allow_entries(self, count: int, values: Iterable[Value]) -> bool:
        """Refuse `count` entries, each a product of n such values, if they are too large.

        Say whether they are so small that they could be had exactly even if digits were asked for.
        """
        bits = count * _bits_of_product(self.to_come + 1, values := list(values))
        if self.digits:
            what = "the law would have {} digits in all"
            self.allow(
                count * self.digits, MAX_DIGITS_IN_ALL, what, "ask for fewer digits", each=10
            )
        else:
            # A bit of the law takes about a byte by the time that it is printed.
            each = 3 if all(not isinstance(x, Symbolic) for x in values) else 3 / _COST_OF_SYMBOLS
            what = "the exact law would take room for about {} digits"
            self.allow(
                bits * 3 // 10,
                MAX_BITS * 3 // 10,
                what,
                in_decimals(self.candidate.parameters),
                each,
            )
        return self.exact or bits <= _SMALL_BITS


def in_decimals(parameters: Collection[str]) -> str:
    """Give the advice to ask for decimals, which need a value for any parameters."""
    return "give each parameter a value and " * bool(parameters) + WITH_DIGITS


def _bits_of_product(n: int, values: list[Value]) -> int:
    symbolic = [x for x in values if isinstance(x, Symbolic)]
    rationals = [x for x in values if not isinstance(x, Symbolic)]
    rationals += [c for x in symbolic for c in (*x.numerator.coeffs(), *x.denominator.coeffs())]
    bits = n * (int(log2(n)) + max((int(x.height_bits()) for x in rationals), default=1))
    if not symbolic:
        return bits
    atoms = len({atom for x in symbolic for atom in x.atoms})
    return _COST_OF_SYMBOLS * bits * comb(n + atoms, atoms)


def about(size: float) -> str:
    """Write a count in full or, if it is long, as a power of ten below it.

    >>> about(1382958545), about(3 * 10**40)
    ('1,382,958,545', 'over 10^40')
    """
    return f"{int(size):,}" if size < 10**15 else f"over 10^{int(log10(size - 1))}"


# These counts are exact wherever they are below 10^15, and otherwise are lower bounds.


def count_shapes(n: int, k: int | None = None) -> int:
    if k is None:
        return shape_count(min(n, 100_000))
    if k <= 3 or k >= n:
        return (k <= n) * {1: 1, 2: n // 2, 3: (n * n + 6) // 12}.get(k, 1)
    fewer = min(k, 500)
    return shape_count(fewer + min(n - k, 1_000_000 // fewer), fewer)


def count_compositions(n: int, k: int | None = None) -> int:
    if k is None:
        return 1 << min(n - 1, 10_000)
    return comb(n - 1, min(k - 1, n - k, 100)) if k <= n else 0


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
    """Count the ways in which sizes can grow by up to m items. Some may end in the same shape.

    The gains of blocks that are alike, and the sizes of the new ones, are each a partition of a
    number. If order counts, no two blocks are alike, and the new sizes are a composition.

    >>> count_growths((2, 2), 1, by_shape=True), count_growths((2, 2), 1, by_shape=False)
    (3, 4)
    """
    m = min(m, 200)
    ways = [1, *(0 if by_shape else 2**i for i in range(m))]
    groups = [m, *multiplicities(given).values()] if by_shape else [1] * len(given)
    for part in (part for alike in groups[:200] for part in range(1, min(alike, m) + 1)):
        for i in range(part, m + 1):
            ways[i] += ways[i - part]
    return sum(ways)
