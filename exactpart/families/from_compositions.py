"""Draw block sizes from any law on the compositions of n, then shuffle the items (Example 4).

Each set partition of shape λ then has the probability P(λ)/class_size(λ). The first n - 1 items
have lost one item at random, which was in a block of size a with probability a m_a/n.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ..arithmetic.lifts import Lift, Mass
from ..arithmetic.values import ZERO, Value
from ..combinatorics import Composition, Shape, class_size, multiplicities, shape_of
from ..errors import InputError, LimitError
from ..formulas.evaluation import Result
from ..formulas.parsing.calls import split_arguments
from ..laws import sampling
from ..laws.masses import Computed, Masses
from ..laws.request import Request
from ..models.labels import Words, call_label, with_commas
from ..models.model import Model
from ..models.probabilities import read_distribution, read_law
from ..models.sizes import as_sizes
from ..typing import FormulaLike, RangeLike
from ..verification.prover.attempt import ProofAttempt
from .family import Family, WithEntries, model_of

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

MAX_SHAPES = 1_000_000  # in all its margins together


@dataclass(frozen=True)
class Shuffled(WithEntries):
    """Its entries are the probabilities of the `compositions`."""

    compositions: tuple[Composition, ...]

    symmetric = True

    @cached_property
    def _margins(self) -> dict[int, dict[Shape, Value]]:
        """The laws of the shape of n, n - 1, ... items, as far as they have been needed."""
        law = defaultdict[Shape, Value](lambda: ZERO)
        for sizes, p in zip(self.compositions, self.numbers):
            law[shape_of(sizes)] += p
        return {sum(self.compositions[0]): law}

    def shape_law(self, n: int) -> Mapping[Shape, Value]:
        """Give the law of the shape of the first n items, by dropping one item at a time."""
        margins = self._margins
        self.require_items(n)
        while n not in margins:
            if sum(map(len, margins.values())) > MAX_SHAPES:
                raise LimitError(
                    f"The margin of {n} items is past the limit of {MAX_SHAPES:,} shapes."
                )
            least = min(margins)
            margins[least - 1] = _without_one_item(margins[least], least)
        return margins[n]

    def value(self, sizes: Composition) -> Result:
        shape = shape_of(sizes)
        return self.shape_law(sum(shape)).get(shape, ZERO) / class_size(shape), self.defined_if

    def prove(self) -> ProofAttempt | None:
        """If the entries are probabilities, it is exchangeable and consistent by construction."""
        is_law = self.region().has_only_probabilities(self.numbers)
        return ProofAttempt(self.largest_n or 0) if is_law else None

    def shapes(self, request: Request) -> Masses:
        return Computed(partial(self._shapes, request.n, request.k), request.exact)

    def _shapes(self, n: int, k: int | None, lift: Lift) -> dict[Shape, Mass]:
        law = self.shape_law(n)
        return {x: lift(law[x]) for x in sorted(law, reverse=True) if k in (None, len(x))}

    def sampler(self, n: int, limit: bool) -> Sampler:

        return sampling.from_shapes(self.shape_law(self.largest_n or n), n)

    def spelled(self) -> Words:
        """Give the law as it is typed, in braces."""
        pairs = ([f"{sizes}: ", p] for sizes, p in zip(self.compositions, self.entries))
        return ["{", *with_commas(pairs), "}"]

    def description(self) -> Words:
        return ["block sizes from ", *self.spelled(), ", then a uniform shuffle"]


def _without_one_item(law: Mapping[Shape, Value], n: int) -> dict[Shape, Value]:
    """Give the law of the shape after one of the n items is dropped at random."""
    margin = defaultdict[Shape, Value](lambda: ZERO)
    for shape, p in law.items():
        for size, m in multiplicities(shape).items():
            last = shape.index(size) + m - 1
            smaller = (*shape[:last], size - 1, *shape[last + 1 :]) if size > 1 else shape[:-1]
            margin[smaller] += p * (size * m) / n
    return margin


FAMILY = Family(
    "from_compositions",
    "{(2, 1): 1/2, (3,): 1/2}",
    "block sizes from this law, then a uniform shuffle; for that n and fewer items",
    "probabilities >= 0 that sum to 1, on compositions of one n",
)


def _composition(key: object) -> Composition:
    """Read a key of the law: a tuple of sizes, one size, or the text of either."""
    if isinstance(key, str):
        key = [int(x) if x.isdecimal() and len(x) < 19 else x for x in split_arguments(key)]
    sizes = as_sizes(key := [key] if isinstance(key, int) else key, "A composition")
    if not sizes:
        raise InputError("law has a composition with no blocks.")
    if isinstance(key, tuple | list) and len(sizes) < len(key):
        raise InputError("A block's size=0 must be a whole number, at least 1.")
    return sizes


def from_compositions(
    law: Mapping[Any, FormulaLike] | str, *, where: RangeLike | None = None
) -> Model:
    """Draw the block sizes from {composition: probability}, and shuffle the n items uniformly.

    It is a model for that n, and for fewer items by its margins.

    >>> model = from_compositions({(2, 1): "1/2", (3,): "1/2"})
    >>> model.eppf((1, 2)), model.eppf((2,))
    (Fraction(1, 6), Fraction(2, 3))
    """
    keys, probabilities = zip(*read_law(law, "{(2, 1): 1/2, (3,): 1/2}"))
    compositions = tuple(map(_composition, keys))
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
    masses = read_distribution("probability", probabilities)
    eppf = Shuffled(compositions, entries=masses.formulas, largest_n=n, where=masses.where)
    return model_of(eppf, call_label("from_compositions", eppf.spelled()), where, *probabilities)
