"""A model of n items from any law on the compositions of n (Example 4)."""

from typing import Any

from ...candidates.shuffled import Shuffled, spelled
from ...combinatorics import Composition
from ...errors import InputError
from ...formulas.calls import split_arguments
from ..families.family import Entry, model_of
from ..model import Model, as_sizes
from .masses import read_law, read_masses

ENTRY = Entry(
    "from_compositions({(2, 1): 1/2, (3,): 1/2})",
    "block sizes from this law, then a uniform shuffle; for that n and fewer items",
    "probabilities >= 0 that sum to 1, on compositions of one n",
)


def _composition(key: Any) -> Composition:
    if isinstance(key, str):
        key = [int(x) if x.isdecimal() and len(x) < 19 else x for x in split_arguments(key)]
    sizes = as_sizes([key] if isinstance(key, int) else key)
    if not sizes:
        raise InputError("law has a composition with no blocks.")
    return sizes


def from_compositions(law: Any, *, where: Any = None) -> Model:
    """Draw the block sizes from {composition: probability}, and shuffle the n items uniformly.

    It is a model for that n, and for fewer items by its margins.

    >>> model = from_compositions({(2, 1): "1/2", (3,): "1/2"})
    >>> model.eppf((1, 2)), model.eppf((2,))
    (Fraction(1, 6), Fraction(2, 3))
    """
    keys, probabilities = zip(*read_law(law, "{(2, 1): 1/2, (3,): 1/2}"))
    compositions = list(map(_composition, keys))
    seen, n = set(), sum(compositions[0])
    for sizes in compositions:
        if sum(sizes) != n:
            raise InputError(
                f"law has {compositions[0]} with {n} items and {sizes} with {sum(sizes)}: "
                "its compositions must be of one n."
            )
        if sizes in seen:
            raise InputError(f"law lists {sizes} twice.")
        seen.add(sizes)
    masses = read_masses("probability", probabilities)
    eppf = Shuffled(tuple(zip(compositions, masses.formulas)), largest_n=n, where=masses.where)
    return model_of(eppf, ["from_compositions(", *spelled(eppf.law), ")"], where, *probabilities)
