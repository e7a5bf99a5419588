"""The places at which a formula is read: a state, one of its blocks, and each name's value there.

An argument speaks of a few states, by these names:

    "()"        no state at all, for a formula in the parameters alone
    "(1)"       the first state, of one item
    "c"         any state, of n items in k blocks
    "c + j"     c after an item has joined an old block, which the proof calls "i"
    "c + new"   c after an item has opened a block

A block is named by its seat: "i" or "u" for any block of c, "new" for the one that c would open,
and "0" for the first, or where no block is read. At a place, each of n, k, n_j, j and the
parameters has a `Reading`: a quotient of polynomials, with the proof in Coq that it is that
name's value.

To enter a state or a block is to learn the bounds that hold at every one (`about_state` and
`about_block` in Gibbs.v): 1 <= k <= n and 1 <= n_j <= n - k + 1, since no block is empty.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from ...arithmetic.values import ONE, Value, symbol
from ...candidates.generic import K, N
from .known import Known
from .steps import Lemma, Naming, Reading, Step, split


class Place(NamedTuple):
    values: dict[str, Reading]
    sizes: str = "()"
    seat: str = "0"
    state: Step = ""  # the proof that the sizes are a state
    block: Step = ""  # the proof that the seat is one of its blocks

    def with_state(self, sizes: str, state: Step, n: Value, k: Value) -> Place:
        counts = {
            "n": Reading(n, ONE, Lemma("by_items", state)),
            "k": Reading(k, ONE, Lemma("by_blocks", state)),
        }
        return Place(self.values | counts, sizes, state=state)

    def with_block(self, seat: str, block: Step, size: Value, position: Value) -> Place:
        own = {
            "n_j": Reading(size, ONE, Lemma("by_size", block)),
            "j": Reading(position, ONE, Lemma("by_position", block)),
        }
        return self._replace(values=self.values | own, seat=seat, block=block)

    def polynomials(self, *names: str) -> Iterable[Value]:
        """Give the values of these names, which are to be some of n, k, n_j and j."""
        return (self.values[name].above for name in names)


def named(name: str, value: Value) -> Reading:
    """Read a parameter, or an index, that a hypothesis gives this value."""
    return Reading(value, ONE, Lemma("by_name", Naming(name)))


def literal(x: fmpq) -> Reading:
    """Read a rational number."""
    return Reading(fmpq(x.p), fmpq(x.q), Lemma("by_literal", x.p, x.q))


def with_symbols(parameters: Iterable[str]) -> Place:
    """Give the place at which a range is read, with each parameter as a symbol."""
    return Place({name: named(name, symbol(name)) for name in parameters})


def enter_state(known: Known, place: Place) -> Place:
    """Go to any state c, and learn what holds at all of them."""
    n_is_whole, k_is_whole, bounds = split(Lemma("about_state", "State"), 3)
    some_block, no_empty_block = split(bounds, 2)
    known.learn_whole(N, n_is_whole)
    known.learn_whole(K, k_is_whole)
    known.learn(">=", N - 1, bounds)
    known.learn(">=", K - 1, some_block)
    known.learn(">=", N - K, no_empty_block)
    return place.with_state("c", "State", N, K)


def learn_block(known: Known, place: Place) -> Step:
    """Learn the bounds on the size of the place's block. Give a proof that it is n if k = 1."""
    n, k, size = place.polynomials("n", "k", "n_j")
    is_whole, lower, upper, if_alone = split(Lemma("about_block", place.state, place.block), 4)
    known.learn_whole(size, is_whole)
    known.learn(">=", size - 1, lower)
    known.learn(">=", n - k + 1 - size, upper)
    return if_alone
