"""Is a candidate a law on n items, and is it exchangeable there?

Every answer that presumes either asks here first, and so do a model's own probabilities.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from flint import fmpq

from ..arithmetic.conditions import nonzero, positive
from ..arithmetic.enclosures import within
from ..arithmetic.values import ONE, ZERO, Undefined, Value, product, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.rules import FormulaRule, Rule, Weights, steps
from ..combinatorics import Composition, grow, in_order
from ..errors import InputError, LimitError, RefutedError, UndecidedError
from .check import check
from .findings import Caveat
from .finite.consistency import Consistency
from .finite.walk import checked_steps, walk_everywhere, weights_if_reached
from .prover.attempt import has_probabilities, is_plainly_reached
from .verdict import Verdict, refutation

# How many states are listed, at most, to learn whether a candidate is exchangeable.
QUICK_BUDGET, PATIENT_BUDGET = 2_500, 600_000
_SHORT_PATH, MAX_PATH = 200, 2_000_000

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
    """What is known of one candidate. `Validity.of` gives the one that remembers its verdicts."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self._verdicts: dict[tuple[int, int], Verdict] = {}

    @staticmethod
    def of(candidate: Candidate) -> Validity:
        validity: Validity = candidate.memory.setdefault(Validity, Validity(candidate))
        return validity

    def verdict(self, n: int, budget: int = QUICK_BUDGET) -> Verdict:
        """Check n items, or as many as a budget of states allows."""
        for asked, known in self._verdicts.items():
            settled = known.n is not None and (
                known.n <= n if known.status == "refuted" else known.n >= n
            )
            if known.proof or settled or asked == (n, budget):
                return known
        self._verdicts[n, budget] = check(self.candidate, n, budget=budget)
        return self._verdicts[n, budget]

    def is_exchangeable(self, n: int, budget: int = QUICK_BUDGET) -> bool | None:
        """Say whether every condition holds for up to n items, or None if that is not known."""
        if self._has_pitman_yor_seats(n):
            return True
        verdict = self.verdict(n, budget)
        if verdict.status == "refuted":
            return False
        return True if verdict.proof or (verdict.n or 0) >= n else None

    def is_known_exchangeable(self, n: int) -> bool:
        """The same, as far as a construction's parts or a family's theory tell it."""
        if isinstance(self.candidate, ValidByParts):
            return self.candidate.is_known_exchangeable(n)
        return self.candidate.numerical or self.is_exchangeable(n) is True

    def _has_pitman_yor_seats(self, n: int) -> bool:
        """Pitman-Yor's weights are exchangeable for as long as they are probabilities."""
        with suppress(UndecidedError):
            weights = not self.candidate.parameters and self.candidate.structure.plain_pitman_yor
            return bool(weights and weights.seat(n) is True)
        return False

    def require_not_refuted(self, n: int, budget: int = QUICK_BUDGET) -> None:
        if self.is_exchangeable(n, budget) is False:
            raise self.verdict(n, budget).as_error()

    def require_exchangeable(self, n: int) -> None:
        self.require_not_refuted(n, PATIENT_BUDGET)
        if not self.is_exchangeable(n, PATIENT_BUDGET):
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
        if (verdict := self.verdict(n)).condition == "probability":
            raise verdict.as_error()

    def require_probabilities(self, n: int) -> None:
        """For a rule, raise with the counterexample unless it seats each of n items."""
        if isinstance(self.candidate, Rule) and not self.is_exchangeable(n):
            self.require_no_bad_weights(n)
            if not self.seats_everyone(n):
                walk_everywhere(self.candidate, n)

    def require_law(self, n: int, shortcut: Shortcut) -> LawOfItems:
        """Raise with the counterexample unless n items have a law, exchangeable or not."""
        candidate = self.candidate
        if self.is_known_exchangeable(n):
            return LawOfItems(True)
        if isinstance(candidate, ValidByParts):
            return candidate.require_law(n, shortcut)
        if not isinstance(candidate, Eppf):
            self.require_probabilities(n)
            exchangeable = self.is_exchangeable(n)
            kind = "rule unknown" if exchangeable is None else "rule fails"
            return LawOfItems(exchangeable, (Caveat(kind, self.verdict(n).n),))
        if not shortcut(candidate) and not self.require_law_alone(n):
            return LawOfItems(False, (Caveat("asymmetric"),))
        verdict = self.verdict(n)  # fewer items may have other laws, or none
        return LawOfItems(
            True, (Caveat(verdict.condition, verdict.n),) if verdict.condition else ()
        )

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
        candidate, n = self.candidate, sum(sizes)
        if not sizes:
            return ONE
        if not isinstance(candidate, Eppf):
            if n > MAX_PATH:
                raise LimitError(
                    f"n={n} is past the limit of {MAX_PATH:,} items for a rule's EPPF."
                )
            self.require_exchangeable(n)
            return self.probability(in_order(sizes), sizes)
        candidate.require_items(n)
        try:
            p = candidate.value(sizes)[0]
        except Undefined as fault:
            raise InputError(f"p{sizes} is undefined: its formula holds {fault}.") from None
        if isinstance(p, fmpq) and p < 0 and not candidate.tolerance:
            raise RefutedError(f"p{sizes} = {p} is negative, so it is no probability.")
        return p

    def probability(self, labels: Sequence[int], sizes: Composition) -> Value:
        """Give the probability of the set partition with these labels, and so these sizes."""
        rule = self.candidate
        if not isinstance(rule, Rule):
            return self.eppf(sizes)
        if not self.is_exchangeable(len(labels)):
            self.require_no_bad_weights(len(labels))
            return product(checked_steps(rule, labels))
        try:
            return product(
                steps(rule if isinstance(rule, FormulaRule) else rule.weights, labels[1:])
            )
        except (Undefined, ZeroDivisionError):  # a proper rule is defined wherever it goes
            return ZERO

    def predictive(self, sizes: Composition) -> Sequence[Value]:
        """Give the probabilities of the next item's seats, at a state that can be reached."""
        candidate, n = self.candidate, sum(sizes)
        if not sizes:
            return [ONE]
        if not isinstance(candidate, Rule):
            self.require_not_refuted(n + 1)
            impossible = candidate.region().excludes(positive(self.eppf(sizes)))
            weights = None if impossible else self.children(sizes)
        elif (
            n > _SHORT_PATH and self.is_exchangeable(n + 1) and is_plainly_reached(candidate, sizes)
        ):
            weights = candidate.weights(sizes)
        else:
            weights = weights_if_reached(candidate, sizes, detours=False)
            if weights is None and not self.is_exchangeable(n):
                weights = weights_if_reached(candidate, sizes, detours=True)
        if weights is None:
            raise InputError(f"sizes={sizes} has probability 0, so there is no prediction from it.")
        return weights.probabilities

    def children(self, sizes: Composition) -> Weights:
        """Give each p(c + j) of an EPPF, with p(c) as their total if the addition rule holds."""
        children = [self.eppf(grow(sizes, j)) for j in range(len(sizes) + 1)]
        parent, below, tolerance = self.eppf(sizes), total(children), self.candidate.tolerance
        if parent - below != 0 and (
            not within(parent, below, tolerance)
            if tolerance
            else self.candidate.region().point(nonzero(parent - below)) is not None
        ):
            raise Inconsistent(
                f"The EPPF is not consistent: p{sizes} is not the sum of its children."
            )
        return Weights(children, parent)


class Inconsistent(RefutedError):
    """The addition rule fails at a state that no verdict had reached."""
