"""What is known of a reachable generic state, and the least n at which one meets a condition.

A generic state has n items in k blocks, where n and k are symbols. So are n_j and n_i, the sizes of
two different blocks, and n_u and j, the size and position of any block. A sum or a product over the
blocks gets a symbol of its own. A flaw of a rule is then a `Condition` on these symbols and the
parameters, and the solver (z3) is asked whether anything meets it. It is told only things that are
true of every real state. So if it finds nothing there is nothing, while what it finds is just a
hint. `Region.guess` gives None in the first case, and a point, or {} if it cannot tell, in the
second.

The proof is an induction: a state of n items is examined once n items are known to be exchangeable.
Then every order of seating reaches it, so every part of it is reachable too. That gives the
invariants. For instance, k blocks occur only if a new block has positive weight beside i
singletons, for each i < k. Such parts are hooks: `Hook(m, s)` is one block of m items beside s
singletons.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

from flint import fmpq

from ...arithmetic.conditions import (
    Condition,
    both,
    has_total_atoms,
    implies,
    integer,
    negation,
    nonnegative,
    nonzero,
    positive,
    relations,
    zero,
)
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point, at, condition_at
from ...arithmetic.values import ONE, ZERO, Symbolic, Undefined, Value, parameters_of, symbol
from ...candidates.generic import (
    COUNTS_ARE_POSITIVE,
    N_I,
    N_J,
    N_U,
    BlockSymbols,
    Hook,
    J,
    K,
    N,
    NoGenericForm,
    is_block_symbol,
)
from ...candidates.rules import FormulaRule
from ...errors import UndecidedError
from ...formulas.evaluation import Formula

_SPARE = symbol("spare{}")  # n - k - (n_j - 1), the items that neither open a block nor are in j
_FURTHEST = 10**18  # items, past which no bound is sought
_REFINEMENTS = 4  # invariants that may be learnt from the solver's hints, for one condition
_SCAN = 300  # blocks, among which a hint is searched for one that cannot have been opened


class Obligation(NamedTuple):
    """A flaw that a proof has to rule out: a generic state that meets `condition`."""

    kind: str  # "sign", "sum", "balance", "difference", or "form": the argument itself breaks down
    condition: Condition
    two_blocks: bool = False  # it speaks of n_i as well as n_j
    reachable_only: bool = True  # it is harmless at a state of probability 0

    @property
    def lag(self) -> int:
        """How many items more than the state's it takes to show the flaw."""
        return 2 if self.kind == "balance" else 1


class LeastN(NamedTuple):
    """No flaw shows in fewer than `n` items. These may show in exactly n."""

    n: float
    obligations: tuple[Obligation, ...] = ()


class States:
    """The states that a rule may reach, at the parameter values in its range that meet `given`.

    `exchangeable` says whether the induction may be used.
    """

    def __init__(
        self, rule: FormulaRule, symbols: BlockSymbols, given: Condition, exchangeable: bool
    ) -> None:
        self.rule = rule
        self.symbols = symbols
        self.exchangeable = exchangeable
        self.parameters = Region(given, within=rule.region())
        self._box = Region(both(COUNTS_ARE_POSITIVE, nonnegative(_SPARE)), within=self.parameters)
        self.facts: list[Condition] = []  # true of every state
        self.support: Condition = True  # true of every reachable state, and of each block there
        terms = [x.value for x in relations(self.parameters.condition) if x.kind == "integer"]
        # The values of i at which the invariant is stated.
        self.openings: list[Value] = [K - 1, ONE, *filter(has_total_atoms, terms)]

    def settle(self, condition: Condition) -> Condition:
        """Give True or False where the signs of the factors decide a condition at every state."""
        if isinstance(condition, bool):
            return condition
        box = self._box
        if any(map(is_block_symbol, condition.parameters)):
            box = Region(both(*self._signs_of_sums()), within=box)
        plain = box.simplify(condition_at(condition, {"n": K + N_J - 1 + _SPARE}))
        return plain if isinstance(plain, bool) else condition

    def _signs_of_sums(self, by_solver: bool = False) -> Iterator[Condition]:
        """A sum or a product over the blocks has any sign that all its terms have."""
        for known in (self.symbols.sums, self.symbols.products, self.symbols.whole_sums):
            for term, whole in known.items():
                signs = (positive, zero, nonnegative)
                test = next((x for x in signs if self._always(x(term), by_solver)), None)
                yield test(whole) if test else True

    def _always(self, condition: Condition, by_solver: bool) -> bool:
        """Say whether a condition on n_u is shown to hold for every block."""
        return self._box.simplify(condition) is True or (
            by_solver and self._box.excludes(integer(N_U), negation(condition))
        )

    def facts_about_sum(self, term: Value, whole: Value) -> Iterator[Condition]:
        """Tie a sum to the blocks in hand: it is one term if k = 1, and at least any term >= 0."""
        if "j" not in parameters_of(term):
            yield implies(zero(K - 1), zero(whole - at(term, {"n_u": N})))
            if self._always(nonnegative(term), by_solver=True):
                yield from (nonnegative(whole - at(term, {"n_u": size})) for size in (N_J, N_U))

    def _shape(self, names: frozenset[str], two_blocks: bool) -> Iterator[Condition]:
        """Say that the symbols are the sizes of a real state."""
        blocks = [N_J, N_I] if two_blocks else [N_J]
        spare = N - K - sum(size - 1 for size in blocks)
        yield both(*map(integer, (N, K, *blocks)), *(nonnegative(size - 1) for size in blocks))
        yield both(nonnegative(K - len(blocks)), nonnegative(spare))
        yield implies(zero(K - len(blocks)), zero(spare))
        if "n_u" in names:
            yield both(integer(N_U), nonnegative(N_U - 1), nonnegative(N - K + 1 - N_U))
            yield implies(zero(K - 1), zero(N - N_U))
        if "j" in names:
            yield both(integer(J), nonnegative(J - 1), nonnegative(K - J))
        if any(map(is_block_symbol, names)):
            yield from self._signs_of_sums(by_solver=True)
            yield from map(nonzero, self.symbols.products.values())

    def _invariants(self, two_blocks: bool) -> Iterator[Condition]:
        """List what holds at every state that is reached.

        Without exchangeability, a weight that reads only k, or only n_j, was still positive at each
        smaller value of that count, since counts grow by steps of 1.
        """
        old = self.rule.old_weight
        new = self.rule.new_weight
        yield both(self.support, not two_blocks or condition_at(self.support, {"n_j": N_I}))
        if self.exchangeable or (new.reads <= {"k"} and not new.reads_blocks):
            for i in self.openings:
                opened = both(
                    integer(i) if i != K - 1 else True, nonnegative(i - 1), positive(K - i)
                )
                yield implies(opened, self.is_open(new, Hook(ONE, i - 1)))
        if self.exchangeable or (old.reads <= {"n_j"} and not old.reads_blocks):
            yield implies(positive(N - K), self.is_open(old, Hook(ONE, ZERO)))
            for size in [N_J, N_I] if two_blocks else [N_J]:
                yield implies(positive(size - 1), self.is_open(old, Hook(size - 1, ZERO)))
                yield implies(positive(size - 1), self.is_open(old, Hook(size - 1, K - 1)))

    def is_open(self, weight: Formula, state: Hook) -> Condition:
        """Say where the large block of a hook, or a new block, is not known to be shut.

        A value says nothing where its formula is undefined, so no state is ruled out there.
        """
        try:
            value, defined_if = weight.at(state, state.size)
            return implies(defined_if, positive(value))
        except (Undefined, NoGenericForm, UndecidedError):
            return True

    def region(self, flaw: Obligation, *more: Condition) -> Region:
        """Give the states and parameter values with a flaw that meet `more`, and maybe others."""
        condition = both(flaw.condition, *more)
        invariants = [
            x
            for x in self._invariants(flaw.two_blocks)
            if flaw.reachable_only and not self._is_plain(x)
        ]
        names = parameters_of(condition)
        # Facts about symbols that the condition does not hold would only slow the solver.
        facts = [
            x
            for x in self.facts
            if parameters_of(x) - {"n", "k", "n_j"} <= names | set(self.rule.parameters)
        ]
        known = both(*self._shape(names, flaw.two_blocks), *invariants, *facts)
        return Region(both(condition, known), within=self.parameters)

    def _is_plain(self, invariant: Condition) -> bool:
        """Say whether an invariant holds anyway. It speaks of k - 1 and n_j - 1, so shift those."""
        shifted = {name: symbol(name) + 1 for name in ("k", "n_j", "n_i")}
        return self.settle(condition_at(invariant, shifted)) is True and (
            self.settle(condition_at(invariant, dict.fromkeys(shifted, ONE))) is True
        )

    def may_meet(self, flaw: Obligation) -> bool:
        """Say False if it is proved that no state has the flaw."""
        if self.settle(flaw.condition) is False:
            return False
        region = self.region(flaw)
        return region.guess(region.condition) is not None

    def least_n(self, flaws: Iterable[Obligation], known: int, horizon: float) -> LeastN:
        """Bound from below the number of items, past `known`, that it takes to show a flaw.

        The bound is inf if there is no flaw. It is not refined beyond `horizon`.
        """
        best = LeastN(inf)
        for flaw in flaws:
            low = max(known + 1 - flaw.lag, 1)
            high = min(horizon, best.n) + 1 - flaw.lag
            n = flaw.lag + self._least_state(flaw, low, high)
            if n < best.n:
                best = LeastN(n, (flaw,))
            elif n == best.n < inf:
                best = LeastN(n, (*best.obligations, flaw))
        return best

    def _least_state(self, flaw: Obligation, low: int, high: float) -> float:
        """Bound from below the n >= low of a state with the flaw. The search stops at `high`."""
        if self.settle(flaw.condition) is False:
            return inf
        for _ in range(_REFINEMENTS):
            region = self.region(flaw, nonnegative(N - low))
            guess = region.guess(region.condition)
            if guess is None:
                return inf
            if not (flaw.reachable_only and self._learn_from(guess)):
                break
        return least(region, N, low, high, guess)

    def _learn_from(self, guess: Point) -> bool:
        """If the guess has more blocks than its parameters allow, add an invariant to say so."""
        k = guess.get("k", ZERO)
        for i in map(fmpq, range(2, _SCAN if isinstance(k, Symbolic) else min(int(k), _SCAN))):
            with suppress(UndecidedError):
                shut = condition_at(self.is_open(self.rule.new_weight, Hook(ONE, i - 1)), guess)
                if shut is False and i not in self.openings:
                    self.openings.append(i)
                    return True
        return False


def least(
    region: Region, variable: Value, low: int, high: float, guess: Point | None = None
) -> int:
    """Bound an integer variable from below in a region, by bisection. It is at least `low`.

    The bound rises only when the solver proves that nothing lies below, so it is always valid.
    `guess` is a point of the region that the solver has already given.
    """
    (name,) = parameters_of(variable)
    high = int(min(high, _FURTHEST))
    if guess is None:
        guess = region.guess(region.condition) or {}
    seen = guess.get(name)
    is_turn_of_seen = True
    while low < high:
        if isinstance(seen, fmpq) and seen <= high:
            high = max(int(seen), low)
            if high == low:
                break
            # The solver's own value is often the least, so every other question is about that.
            middle = high - 1 if is_turn_of_seen else (low + high - 1) // 2
        else:
            middle = min(2 * low, high - 1)
        is_turn_of_seen = not is_turn_of_seen
        answer = region.guess(both(region.condition, nonnegative(middle - variable)))
        if answer is None:
            low = middle + 1
            continue
        seen = answer.get(name)
        if not isinstance(seen, fmpq) or seen > middle:  # the solver cannot tell
            break
    return low
