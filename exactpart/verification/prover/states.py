"""What is known of a reachable generic state, and the least n at which one meets a condition.

The proof is an induction: a state of n items is examined once n items are known to be
exchangeable. Then every order of seating reaches it, so every part of it is reachable too. That
gives the invariants. For instance, k blocks occur only if a new block has positive weight beside
i singletons, for each i < k.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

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
_FURTHEST = 10**18
_REFINEMENTS, _SCAN = 4, 300


class States:
    def __init__(
        self, rule: FormulaRule, symbols: BlockSymbols, given: Condition, exchangeable: bool
    ) -> None:
        self.rule, self.symbols, self.exchangeable = rule, symbols, exchangeable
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
        for known in (self.symbols.sums, self.symbols.products, self.symbols.whole_sums):
            for term, whole in known.items():
                signs = (positive, zero, nonnegative)
                test = next((x for x in signs if self._always(x(term), by_solver)), None)
                yield test(whole) if test else True

    def _always(self, condition: Condition, by_solver: bool) -> bool:
        return self._box.simplify(condition) is True or (
            by_solver and self._box.excludes(integer(N_U), negation(condition))
        )

    def facts_about_sum(self, term: Value, whole: Value) -> Iterator[Condition]:
        """Tie a sum to the blocks in hand: it is one term if k = 1, and at least any term >= 0."""
        if "j" not in term.parameters:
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
        old, new = self.rule.old_weight, self.rule.new_weight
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

    def region(
        self, condition: Condition, two_blocks: bool = False, reachable: bool = True
    ) -> Region:
        """Give the states and parameter values that meet a condition, and maybe some more."""
        invariants = [
            x for x in self._invariants(two_blocks) if reachable and not self._is_plain(x)
        ]
        names = parameters_of(condition)
        facts = [
            x
            for x in self.facts
            if parameters_of(x) - {"n", "k", "n_j"} <= names | set(self.rule.parameters)
        ]
        known = both(*self._shape(names, two_blocks), *invariants, *facts)
        return Region(both(condition, known), within=self.parameters)

    def _is_plain(self, invariant: Condition) -> bool:
        """Say whether an invariant holds anyway. It speaks of k - 1 and n_j - 1, so shift those."""
        shifted = {name: symbol(name) + 1 for name in ("k", "n_j", "n_i")}
        return self.settle(condition_at(invariant, shifted)) is True and (
            self.settle(condition_at(invariant, dict.fromkeys(shifted, ONE))) is True
        )

    def may_meet(self, condition: Condition, two_blocks: bool, reachable: bool) -> bool:
        if self.settle(condition) is False:
            return False
        region = self.region(condition, two_blocks, reachable)
        return region.guess(region.condition) is not None

    def least_n(
        self,
        condition: Condition,
        low: int,
        high: float,
        two_blocks: bool = False,
        reachable: bool = True,
    ) -> float:
        """Bound from below the n >= low at which a state meets the condition; inf if none does.

        The search stops at `high`.
        """
        if self.settle(condition) is False:
            return inf
        for _ in range(_REFINEMENTS):
            region = self.region(both(condition, nonnegative(N - low)), two_blocks, reachable)
            guess = region.guess(region.condition)
            if guess is None:
                return inf
            if not (reachable and self._learn_from(guess)):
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
    """Bound an integer variable from below in a region, by bisection. It is at least `low`."""
    (name,) = variable.parameters
    high = int(min(high, _FURTHEST))
    if guess is None:
        guess = region.guess(region.condition) or {}
    step = 1
    seen: Any = guess.get(name)
    while low < high:
        met = isinstance(seen, fmpq) and seen <= high
        if met:
            high = max(int(seen), low)
            if high == low:
                break
        # The solver's own value is often the least, so every other question is about that.
        middle = (
            high - 1
            if met and step % 2
            else (low + high - 1) // 2
            if met
            else min(2 * low, high - 1)
        )
        step += 1
        answer = region.guess(both(region.condition, nonnegative(middle - variable)))
        if answer is None:
            low = middle + 1
        elif not answer:  # the solver cannot tell
            break
        else:
            seen = answer[name]
            if isinstance(seen, Symbolic) or seen > middle:
                break
    return low
