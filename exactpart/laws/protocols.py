"""What a family can do by itself. The general algorithms ask for these, and name no family.

A family has one of these abilities by defining its method. A `Request` holds n, any given sample
and the digits asked for. `Masses` are a law's probabilities, exact or as balls, as a `lift` says.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from ..arithmetic.lifts import Lift, Mass
from .masses import Masses
from .request import Request

if TYPE_CHECKING:
    from .sampling.labels import Sampler


@runtime_checkable
class CountsBlocks(Protocol):
    def block_counts(self, request: Request) -> Masses:
        """Give the law of the number of blocks."""


@runtime_checkable
class CountsNewBlocks(Protocol):
    def block_counts_after(self, request: Request) -> Masses | None:
        """Give that law after a sample, or None to leave it to the general methods."""


@runtime_checkable
class KnowsItIsLaw(Protocol):
    def is_law(self, n: int) -> bool:
        """Say whether n items are shown, with no listing, to have a law at every value in range."""


@runtime_checkable
class ListsShapes(Protocol):
    def shapes(self, request: Request) -> Masses:
        """Give the mass of each shape, or of those with `request.k` blocks."""


@runtime_checkable
class Samples(Protocol):
    def sampler(self, n: int, limit: bool) -> Sampler | None:
        """Give an exact sampler of n items, or None to leave it to the general methods."""


@runtime_checkable
class KnowsMean(Protocol):
    def mean_blocks(self, n: int, lift: Lift) -> Mass:
        """Give E[K_n] in closed form."""


@runtime_checkable
class EnclosesMoments(Protocol):
    def falling_sum(self, n: int, j: int) -> Mass | None:
        """Enclose E[K_n (K_n - 1) ... (K_n - j + 1)] up to a factor in n, if that needs no row."""
