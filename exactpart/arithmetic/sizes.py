"""Limits on a value's size. FLINT aborts the process when memory runs out, so we look first.

A value is measured by three numbers: the bits of its longest coefficient, its total degree, and its
number of terms. Each `allow_` function bounds these for a result that is not yet computed, and
raises `LimitError` if one could be past its limit. Bits and degrees add up under multiplication,
and a polynomial of degree d in a atoms has at most C(d + a, a) terms.
"""

from collections.abc import Collection
from contextlib import suppress
from math import comb, prod
from pathlib import Path

from flint import fmpq

from ..errors import LimitError
from .values import Symbolic, Value, atoms_of

MAX_BITS = 4_000_000  # of a rational: about 1.2 million digits
MAX_DEGREE = 10_000
MAX_TERMS = 20_000
MAX_POLYNOMIAL_BITS = 50_000_000
_FEW_BYTES = 20_000_000  # so many are taken without asking the system
_WEBASSEMBLY_BYTES = 2**31  # half of all that it can address


def require_memory(size: float) -> None:
    """Refuse work that would take about so many bytes, if the process cannot have them."""
    if size < _FEW_BYTES:
        return
    if size > (free := _free_bytes()):
        needed = f"about {size / 1e9:,.2f}" if size < 10**18 else "over a billion"
        raise LimitError(
            f"The result does not fit in memory: it would take {needed} GB, and {free / 1e9:.2f} "
            "GB are free."
        )


def _free_bytes() -> int:
    """Give the least of what the machine, the process and its container may still take."""
    try:
        import psutil
    except ImportError:  # Pyodide has none
        return _WEBASSEMBLY_BYTES

    process, free = psutil.Process(), psutil.virtual_memory().available
    used = process.memory_info()
    with suppress(AttributeError):  # `ulimit -v`, where there is such a thing
        if (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free = min(free, most - used.vms)
    with suppress(OSError, ValueError):  # a container's own limit
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return free


def bytes_of(x: Value) -> int:
    """Give about how much memory an exact value takes."""
    bits, _, terms = _measure(x)
    return terms * (bits // 4 + 100)


def _require(bits: int, degree: int = 0, terms: int = 1) -> None:
    """Refuse a value of these measures if it is past a limit. A bit is about 3/10 of a digit."""
    if bits > MAX_BITS:
        what = f"{MAX_BITS * 3 // 10:,} digits"
    elif degree > MAX_DEGREE:
        what = f"degree {MAX_DEGREE:,}"
    elif terms > MAX_TERMS:
        what = f"{MAX_TERMS:,} terms"
    elif bits * terms > MAX_POLYNOMIAL_BITS:
        what = f"{MAX_POLYNOMIAL_BITS * 3 // 10:,} digits in one polynomial"
    else:
        return
    raise LimitError(f"A value is past the limit on a number's size: more than {what}.")


def _measure(x: Value) -> tuple[int, int, int]:
    """Give the bits of a coefficient, the degree and the number of terms."""
    if not isinstance(x, Symbolic):
        return x.height_bits(), 0, 1
    sides = x.numerator, x.denominator
    bits = max(c.height_bits() for side in sides for c in side.coeffs())
    return bits, int(max(side.total_degree() for side in sides)), max(map(len, sides))


def allow_operands(bits: int) -> None:
    """Refuse before the rest of a long sum or product is computed, if this much is held already."""
    _require(bits // 8)


def allow_product(factors: Collection[Value]) -> None:
    """Refuse if the product of these could be past a limit. Their sum is no larger."""
    heights = [x.height_bits() for x in factors if isinstance(x, fmpq)]
    if len(heights) == len(factors):
        return _require(sum(heights))
    bits, degrees, terms = zip(*map(_measure, factors))
    degree = sum(degrees)
    atoms = len(atoms_of(*factors))
    _require(sum(bits), degree)  # first, so that the binomial below is of moderate size
    _require(sum(bits), degree, min(prod(terms), comb(degree + atoms, atoms)))


def allow_sum(terms: Collection[Value]) -> None:
    """Refuse if the common denominator of these could be past a limit."""
    symbolic = [x for x in terms if isinstance(x, Symbolic)]
    _require(sum([q.bit_length() for q in {x.q for x in terms if not isinstance(x, Symbolic)}]))
    below = {Symbolic(x.ring, x.denominator, x.ring.one) for x in symbolic if not x.is_polynomial}
    if len(below) > 1:
        allow_product(below)


def allow_power(x: Value, count: int, spread: int = 0) -> None:
    """Refuse if a product of `count` factors, each within `spread` of x, could be past a limit."""
    bits, degree, terms = _measure(x)
    bits = count * (bits + spread.bit_length() + (terms - 1).bit_length() - 1)
    _require(bits, count * degree)
    if isinstance(x, Symbolic):
        if spread:
            terms += 1  # each factor may have a constant term that x lacks
        atoms = len(x.atoms)
        by_terms, by_degree = comb(count + terms - 1, count), comb(count * degree + atoms, atoms)
        _require(bits, count * degree, min(by_terms, by_degree))
