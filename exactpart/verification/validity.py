"""Is a candidate a law on n items, and is it exchangeable there?

A candidate is a seating rule or an EPPF as the user gave it, and it may be wrong. Most answers
presume something of it. A rule has an EPPF only if it is exchangeable. It has a law of n items, by
seating them in order, if it gives probabilities at each state that it reaches. A prediction needs a
state of positive probability. Every such answer asks here first.

The first half of `Validity` says what is known: from a `Verdict` of `check`, from the parts of a
construction, or from the theory of Pitman-Yor's weights, n_j - σ for a block and θ + kσ for a new
one. A method named `is_...` answers, and one named `require_...` raises with the counterexample.
The second half gives a model's own probabilities, each only once what it presumes is known.

`structure_of(candidate)` tells which forms a candidate's formulas have. A `Product` is a
probability as unmultiplied factors, and `NOTHING` is the product that is 0. `Blocks` is a state,
kept by the number of blocks of each size.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from flint import fmpq

from ..arithmetic.conditions import both, positive
from ..arithmetic.enclosures import enclose
from ..arithmetic.lifts import FIRST_PRECISION, as_ball, as_exact, exactly
from ..arithmetic.precision import at_precision
from ..arithmetic.products import NOTHING, Product
from ..arithmetic.values import ONE, Undefined, Value, parameters_of, product, total
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.factored import FEW_ITEMS, MAX_ITEMS, chances, factored, pitman_yor_product
from ..candidates.rules import FormulaRule, Rule, Weights
from ..candidates.structure import PitmanYorWeights, structure_of
from ..combinatorics import Composition, grow
from ..errors import InputError, LimitError, RefutedError, UndecidedError
from ..formulas.evaluation import Blocks
from .check import check
from .findings import Caveat
from .finite.consistency import Consistency
from .finite.parameter_range import ParameterRange
from .finite.walk import checked_steps, distinct_seats, walk_everywhere, weights_if_reached
from .prover.attempt import has_probabilities, is_plainly_reached
from .rounding import is_refuted, unless_rounding_decides
from .verdict import Verdict, holds_to, refutation

# How many states are listed, at most, to learn whether a candidate is exchangeable.
QUICK_BUDGET = 2_500
PATIENT_BUDGET = 600_000
_STEPS_OF_A_PROOF = 500  # once so many have been walked, a proof that none is needed is cheaper
_VERDICTS_KEPT = 16  # an older one is worked out again, if it is ever wanted
MAX_PATH = 2_000_000  # items that a rule seats one by one

# Says whether an EPPF is shown to be a law without a listing. It raises if the EPPF is none, or if
# there would be too much to list.
Shortcut: TypeAlias = Callable[[Eppf], bool]


class LawOfItems(NamedTuple):
    """Whether the law of n items is exchangeable, or None if that is not known."""

    exchangeable: bool | None
    caveats: tuple[Caveat, ...] = ()


@runtime_checkable
class ValidByParts(Protocol):
    """A construction that is a law, or exchangeable, wherever its parts are."""

    def is_known_exchangeable(self, n: int) -> bool: ...
    def require_law(self, n: int, shortcut: Shortcut) -> LawOfItems: ...


class Validity:
    """What is known of one candidate. `Validity.of` gives the one that remembers its verdicts.

    It alone records for how many items a candidate is known to be exchangeable, which spares a
    check. Others may add to that in two ways: `accept_proof`, and `inherit`.
    """

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        # The latest verdicts, each after the n and the budget that were asked for.
        self._verdicts: deque[tuple[int, int, Verdict]] = deque(maxlen=_VERDICTS_KEPT)
        self._holds_to = 0.0  # so many items are known to be exchangeable, at every value in range
        self._proved_weights: PitmanYorWeights | None = None  # whose law a proof showed it to have
        self._steps = 0  # that have been walked, to see whether states are reached
        self._blocks_opened = 0  # every state with so many blocks is known to be reached

    @staticmethod
    @cached
    def of(candidate: Candidate) -> Validity:
        return Validity(candidate)

    def accept_proof(self, weights: PitmanYorWeights | None = None) -> None:
        """Record that the candidate is a member of a family that is proved for every n.

        `weights` are given if the proof also showed that it has Pitman-Yor's law.
        """
        self._holds_to = inf
        self._proved_weights = weights

    def inherit(self, wider: Candidate) -> None:
        """Record that the candidate is `wider` at some of the parameter values in its range."""
        self._holds_to = max(self._holds_to, Validity.of(wider)._holds_to)

    def verdict(self, n: int, budget: int = QUICK_BUDGET) -> Verdict:
        """Check n items, or as many as a budget of states allows."""
        for asked, spent, known in list(self._verdicts):
            settled = n > holds_to(known) if is_refuted(known) else n <= holds_to(known)
            if settled or (asked == n and spent == budget):
                return known
        ask = partial(check, n=n, budget=budget)
        verdict = unless_rounding_decides(ask, is_refuted, self.candidate)
        self._verdicts.append((n, budget, verdict))
        return verdict

    def is_exchangeable(self, n: int, budget: int = QUICK_BUDGET) -> bool | None:
        """Say whether every condition holds for up to n items, or None if that is not known."""
        if n <= self._holds_to:
            return True
        if self._has_pitman_yor_seats(n):
            self._holds_to = n
            return True
        verdict = self.verdict(n, budget)
        if is_refuted(verdict):
            return False
        return True if holds_to(verdict) >= n else None

    def is_known_exchangeable(self, n: int) -> bool:
        """The same, as far as a construction's parts or a family's theory tell it.

        A `numerical` candidate is a named family whose values are integrals, such as the
        generalised gamma. Users cannot type one, and a cited theorem makes it exchangeable
        throughout its range.
        """
        if n <= self._holds_to:
            return True
        if isinstance(self.candidate, ValidByParts):
            return self.candidate.is_known_exchangeable(n)
        return self.candidate.numerical or self.is_exchangeable(n) is True

    def _has_pitman_yor_seats(self, n: int) -> bool:
        """Pitman-Yor's weights are exchangeable for as long as they are probabilities."""
        with suppress(UndecidedError):
            if not self.candidate.parameters:
                weights = structure_of(self.candidate).plain_pitman_yor
                return weights is not None and weights.seat(n) is True
        return False

    def require_not_refuted(self, n: int, budget: int = QUICK_BUDGET) -> None:
        """Raise if there is a counterexample of up to n items. A check that stops short passes."""
        if self.is_exchangeable(n, budget) is False:
            raise self.verdict(n, budget).as_error()

    def require_exchangeable(self, n: int) -> None:
        """Raise unless it is shown that n items are exchangeable."""
        if not self.is_exchangeable(n, PATIENT_BUDGET):
            self.require_not_refuted(n, PATIENT_BUDGET)
            raise UndecidedError(
                f"The model is known to be exchangeable only to n = "
                f"{self.verdict(n, PATIENT_BUDGET).n}, not to {n}; "
                "`probability` needs no such thing."
            )

    def seats_everyone(self, n: int) -> bool:
        """Say whether a rule is proved to give probabilities to n items, with no listing."""
        rule = self.candidate
        return isinstance(rule, Rule) and (
            self._has_pitman_yor_seats(n) or has_probabilities(rule, n)
        )

    def require_no_bad_weights(self, n: int) -> None:
        """Raise if the first failure of up to n items is that there are no probabilities."""
        if (verdict := self.verdict(n)).condition == "probability":
            raise verdict.as_error()

    def require_probabilities(self, n: int, start: Composition = (1,)) -> None:
        """For a rule, raise with the counterexample unless it seats n items, from `start` on."""
        if isinstance(self.candidate, Rule) and not self.is_exchangeable(n):
            self.require_no_bad_weights(n)
            if not self.seats_everyone(n):
                walk_everywhere(self.candidate, n, start)

    def require_law(self, n: int, shortcut: Shortcut, start: Composition = (1,)) -> LawOfItems:
        """Raise with the counterexample unless n items have a law, exchangeable or not."""
        candidate = self.candidate
        if self.is_known_exchangeable(n):
            return LawOfItems(True)
        if isinstance(candidate, ValidByParts):
            return candidate.require_law(n, shortcut)
        if not isinstance(candidate, Eppf):
            self.require_probabilities(n, start)
            exchangeable = self.is_exchangeable(n)
            kind = "rule unknown" if exchangeable is None else "rule fails"
            return LawOfItems(exchangeable, (Caveat(kind, self.verdict(n).n),))
        if not shortcut(candidate) and not self.require_law_alone(n):
            return LawOfItems(False, (Caveat("asymmetric"),))
        verdict = self.verdict(n)  # fewer items may have other laws, or none
        caveats = (Caveat(verdict.condition, verdict.n),) if verdict.condition else ()
        return LawOfItems(True, caveats)

    def require_law_alone(self, n: int) -> bool:
        """List an EPPF at n items, whatever fewer have. Say whether it is symmetric there."""
        assert isinstance(self.candidate, Eppf)
        found = Consistency(self.candidate).examine_alone(n)
        if found and found.condition != "symmetry":
            raise refutation(self.candidate, found).as_error()
        return not found

    # The candidate's probabilities, each given only once what it presumes is known.

    def eppf(self, sizes: Composition) -> Value:
        """Give the probability of any one set partition with these sizes."""
        return self.factored(sizes).value()

    def factored(self, sizes: Composition) -> Product:
        """The same, as factors that can be multiplied exactly or in balls."""
        candidate = self.candidate
        n = sum(sizes)
        if not sizes:
            return Product()
        if n > MAX_ITEMS:
            raise LimitError(f"n={n} is past the limit of {MAX_ITEMS:,} items.")
        if not isinstance(candidate, Eppf):
            if n > MAX_PATH and not structure_of(candidate).linear:
                raise LimitError(
                    f"n={n} is past the limit of {MAX_PATH:,} items for a rule's EPPF."
                )
            self.require_exchangeable(n)
            return factored(candidate, Blocks(sizes))
        candidate.require_items(n)
        if self._proved_weights:
            return pitman_yor_product(self._proved_weights, Blocks(sizes))
        try:
            if n > FEW_ITEMS and not candidate.parameters and self._has_sound_parts(n):
                long = factored(candidate, Blocks(sizes))
                if _is_signed(long):
                    return long
            p = candidate.value(sizes)[0]
        except Undefined as fault:
            raise InputError(
                f"p{_shown(sizes)} is undefined: its formula holds {fault.step}."
            ) from None
        if isinstance(p, fmpq) and p < 0 and not candidate.tolerance:
            value = f" = {p}" if p.height_bits() < 200 else ""  # a longer one would not help
            raise RefutedError(f"p{_shown(sizes)}{value} is negative, so it is no probability.")
        return Product.of(p)

    def _has_sound_parts(self, n: int) -> bool:
        """A construction's own `value` says what is wrong with a part, if anything is."""
        return not isinstance(self.candidate, ValidByParts) or self.is_known_exchangeable(n)

    def probability(self, labels: Sequence[int], sizes: Composition) -> Product:
        """Give the probability of the set partition with these labels, and so these sizes."""
        rule = self.candidate
        if not isinstance(rule, Rule) or self.is_exchangeable(len(labels)):
            return self.factored(sizes)
        self.require_no_bad_weights(len(labels))
        return Product.of(product(checked_steps(rule, labels)))

    def predictive(self, sizes: Composition) -> Sequence[Value]:
        """Give the probabilities of the next item's seats, at a state that can be reached."""
        candidate = self.candidate
        n = sum(sizes)
        if not sizes:
            return [ONE]
        if self.predicts_by_size(blocks := Blocks(sizes)):
            distinct = [*blocks.multiplicities, 0]
            by_size = dict(zip(distinct, chances(candidate, blocks, distinct, exactly)))
            return [as_exact(by_size[size]) for size in (*sizes, 0)]
        if not isinstance(candidate, Rule):
            self.require_not_refuted(n + 1)
            impossible = candidate.region().excludes(positive(self.eppf(sizes)))
            weights = None if impossible else self.children(sizes)
        elif self._steps + n > _STEPS_OF_A_PROOF and self._goes_everywhere:
            weights = candidate.weights(sizes)
        else:
            self._steps += n
            # One order of arrival settles whether an exchangeable rule reaches these sizes. Any
            # other rule may reach them only by a detour: the items arriving in another order.
            weights = weights_if_reached(candidate, sizes, detours=False)
            if weights is None and not self.is_exchangeable(n):
                weights = weights_if_reached(candidate, sizes, detours=True)
        if weights is None:
            raise _unreached(sizes)
        return weights.probabilities

    @cached_property
    def _goes_everywhere(self) -> bool:
        """Whether a rule, exchangeable or not, is proved to give every seat a positive chance.

        `is_plainly_reached(rule, k)` proves that every old block has a positive weight, and that a
        new one has too while there are fewer than k blocks. Here k is as large as any request.
        """
        rule = self.candidate
        return (
            isinstance(rule, FormulaRule)
            and not rule.free_parameters
            and has_probabilities(rule, MAX_ITEMS)
            and is_plainly_reached(rule, MAX_ITEMS, exchangeable=False)
        )

    def predicts_by_size(self, blocks: Blocks) -> bool:
        """Say whether the next item's chances can be had quickly, once for each size of block.

        They can at a state that is shown to be reached, with the candidate exchangeable one item
        further. Raise if the state is shown not to be reached.

        If blocks can be opened up to the kth, and any block can grow, then every state with at most
        k blocks is reached: open its blocks first, and then fill them. `_blocks_opened` is the
        greatest k for which that has been shown.
        """
        candidate = self.candidate
        n = blocks.n
        if not n:
            return False
        # The answers for earlier states may already cover this one.
        if n < self._holds_to and blocks.k <= self._blocks_opened:
            return True
        if self._has_pitman_yor_seats(n + 1) and (weights := structure_of(candidate).pitman_yor):
            reached = weights.reach(n, blocks.k)  # a test of the signs of θ + kσ and 1 - σ
            if reached and n > blocks.k:  # so some block has grown, and then any block can
                self._blocks_opened = max(self._blocks_opened, blocks.k)
        elif (
            n <= FEW_ITEMS
            or not (structure_of(candidate).rule or isinstance(candidate, Eppf))
            or not self.is_known_exchangeable(n + 1)
        ):
            return False  # a walk to the state is as quick, or is the only way
        elif self._opens_blocks(blocks):
            reached = True
        elif candidate.parameters:
            return False  # the state's probability may be 0 at some values and not at others
        else:
            reached = self.factored(blocks.sizes) is not NOTHING
        if not reached:
            raise _unreached(blocks.sizes)
        if isinstance(candidate, Eppf):
            candidate.require_items(n + 1)
        # Either branch has shown that n + 1 items are exchangeable. That is kept for the shortcut
        # above, unless it holds only at unstated values, or an EPPF may be given for few items.
        if structure_of(candidate).rule and not candidate.free_parameters:
            self._holds_to = max(self._holds_to, n + 1)
        return True

    def _opens_blocks(self, blocks: Blocks) -> bool:
        """Say whether it is shown, with no probability computed, that a state can be reached.

        A mixture reaches what any of its components does. Pitman-Yor's weights have a test of
        signs. Any other rule needs a proof that its weights are positive up to k blocks.
        """
        structure = structure_of(self.candidate)
        n = blocks.n
        k = blocks.k
        if structure.components:
            parts = (c for w, c in structure.components if not parameters_of(w))
            return not self.candidate.parameters and any(
                Validity.of(c)._opens_blocks(blocks) for c in parts
            )
        if weights := structure.pitman_yor:
            with suppress(UndecidedError):
                needed = both(weights.seat(n + 1), weights.reach(n, k))
                if self.candidate.region().point(needed) is not None:
                    if n > k and not self.candidate.parameters:
                        self._blocks_opened = max(self._blocks_opened, k)
                    return True
        if k > self._blocks_opened and structure.rule and is_plainly_reached(structure.rule, k):
            self._blocks_opened = k
        return k <= self._blocks_opened

    def children(self, sizes: Composition) -> Weights:
        """Give each p(c + j) of an EPPF, with p(c) as their total if the addition rule holds."""
        # Seats that must have one value share a key, and are evaluated once.
        keys = (*sizes, 0) if self.candidate.symmetric else range(len(sizes) + 1)
        seats = reversed(distinct_seats(self.candidate, sizes))
        values = {keys[j]: self.eppf(grow(sizes, j)) for j in seats}
        children = [values[key] for key in keys]
        parent = self.eppf(sizes)
        below = total(children)
        if (
            parent != below
            and ParameterRange(self.candidate).point_apart(parent, below) is not None
        ):
            raise Inconsistent(
                f"The EPPF is not consistent: p{_shown(sizes)} is not the sum of its children."
            )
        return Weights(children, parent)


def _is_signed(p: Product) -> bool:
    """Say whether a ball shows that a number is >= 0."""
    with at_precision(FIRST_PRECISION):
        return p is NOTHING or as_ball(p.value(enclose)) > 0


def _shown(sizes: Composition) -> str:
    """Write sizes for a message, cut short if there are many."""
    return str(sizes) if len(sizes) <= 30 else f"{str(sizes[:30])[:-1]}, ...)"


def _unreached(sizes: Composition) -> InputError:
    return InputError(
        f"sizes={_shown(sizes)} has probability 0, so there is no prediction from it."
    )


class Inconsistent(RefutedError):
    """The addition rule fails at a state that no verdict had reached."""
