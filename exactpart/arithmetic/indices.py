"""The names of the indices of sums and products, which values and formulas share.

An index's name starts with #. No text can spell such a name, so it is never a parameter's.
"""

from collections.abc import Set
from itertools import count


def fresh_index(taken: Set[str]) -> str:
    """Give a name for the index of a sum or product, other than these."""
    return next(name for m in count(1) if (name := f"#i{m}") not in taken)
