"""Follow each branch until its equations hold, then hand it on to have its range settled.

A `Branch` is a set of parameter values: some parameters are formulas in the rest, which meet a
condition. Each small state, a list of block sizes, asks for some `Equation`s if the model is to be
exchangeable (constraints.py). The search takes a branch, finds the simplest equation that does not
hold identically in it, and replaces the branch by the ways in which that equation can hold
(roots.py). Those cover every value at which it does hold, so no solution is lost.

A branch in which all the equations hold is a survivor. It is not yet a solution: the signs and the
larger states are for ranges.py. A branch whose equations cannot be solved is handed on with them as
a part of its condition, or is recorded as a gap in the `Outcome`.

The value of an unknown function at a point, such as f(3), is a parameter of that name: a call.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import count, groupby, islice
from math import inf

from ..arithmetic.conditions import Relation, both, conjuncts, positive, zero
from ..arithmetic.values import Value, parameters_of, product, symbol, varying_functions
from ..candidates.rules import FormulaRule
from ..combinatorics import Composition
from ..errors import UndecidedError
from ..formulas.writing import formula_of_condition
from ..verification.finite.enumeration import ONE_BLOCK, SINGLETONS
from .branch import Branch, size
from .combining import by_convexity, by_elimination, guesses
from .constraints import (
    Constraints,
    EppfConstraints,
    Equation,
    Formulas,
    RuleConstraints,
    states_of,
    values_at,
)
from .outcome import BRIEF, Outcome, Owed
from .roots import MAX_EQUATION, Rank, Roots, factors_of, is_always_zero
from .unknowns import is_call, positive_calls, read_call

DEPTH = 6  # the equations of this many items are tried before `check` is asked for more

_KEPT = 8  # of the equations that cannot be solved alone
_RESULTANTS = 12  # that are derived from those, in one round
_MOST_EQUATIONS = 40  # that are kept for a reader
# The kinds of function that z3 can reason about.
_ALGEBRAIC = ("root", "floor", "abs", "min", "max", "if")


class Search:
    """The search for one candidate and `n` items."""

    def __init__(self, candidate: Formulas, n: float, outcome: Outcome, depth: int = DEPTH) -> None:
        self.candidate = candidate
        self.n = n
        self.outcome = outcome
        self.items = None if n == inf else int(n)
        self.depth = int(min(n, depth))  # the number of items whose equations are all imposed
        self.states = self._states_up_to(max(self.depth - 1, 1))
        self.method = "auto"  # of `check`
        self.settled: list[Branch] = []  # whose solutions are all known
        self._waiting: list[tuple[int, int, Branch]] = []
        self._origins: dict[Equation, Composition] = {}  # the state that asks for each
        self._tickets = count()  # so that branches of equal width are taken in order
        self._order = {x: i for i, x in enumerate((*candidate.parameters, *candidate.unknowns))}

    def _states_up_to(self, n: int) -> list[Composition]:
        return [state for size in range(n) for state in states_of(self.candidate, size + 1)]

    def constraints(self, branch: Branch) -> Constraints:
        """Give the demands in a branch. An unknown function is read only as far as the depth."""
        kind = RuleConstraints if isinstance(self.candidate, FormulaRule) else EppfConstraints
        return kind(self.candidate, branch, self.depth if self.candidate.unknowns else self.n)

    def rank(self, name: str) -> Rank:
        """Solve for a function's latest value first, and else for the parameter read last.

        The user's own parameters are kept in preference to any that a theorem introduced.
        """
        if not is_call(name):
            return 0, name not in self.outcome.asked, self._order.get(name, -1)
        function, arguments = read_call(name)
        return 1, sum(arguments), self._order.get(function, -1), arguments

    @property
    def last_argument(self) -> int:
        """The largest state at which the formulas are read. A rule is not read at the last."""
        return max(self.depth - isinstance(self.candidate, FormulaRule), 1)

    @cached_property
    def calls(self) -> list[str]:
        """The values of unknown functions that those states ask for."""
        if not self.candidate.unknowns:
            return []
        known = (values_at(self.candidate, x) for x in self._states_up_to(self.last_argument))
        values = (x for weights in known if weights for x in (*weights.values, weights.defined_if))
        return sorted(filter(is_call, parameters_of(*values)), key=read_call)

    def with_positive_functions(self, branch: Branch) -> Branch:
        """Add that every value of an unknown function is positive."""
        return branch.assuming(branch.condition_of(positive_calls(*map(symbol, self.calls))))

    def kinds(self, branch: Branch) -> Iterator[Branch]:
        """Split by what the second item can do. If it has one choice, so has every later item."""
        if self.n == 1:
            yield branch
        elif second := self.constraints(branch).second_item():
            joins, opens = second
            yield branch.assuming(positive(joins), positive(opens))
            yield replace(branch, degeneracy=ONE_BLOCK).assuming(positive(joins), zero(opens))
            yield replace(branch, degeneracy=SINGLETONS).assuming(zero(joins), positive(opens))

    def add(self, branches: Iterable[Branch]) -> None:
        """Queue some branches. Those with the fewest parameters assigned come first."""
        for branch in branches:
            if branch.condition is not False:
                heappush(self._waiting, (len(branch.values), next(self._tickets), branch))

    def survivors(self) -> Iterator[Branch]:
        """List the branches in which every equation holds, the widest first."""
        while self._waiting:
            *_, branch = heappop(self._waiting)
            with self.outcome.guarding(branch):
                is_new = not any(wider.contains(branch) for wider in self.settled)
                if is_new and (survivor := self._explore(branch)):
                    yield survivor

    def _explore(self, branch: Branch) -> Branch | None:
        """Split the branch and give None, or give it back if its equations hold."""
        constraints = self.constraints(branch)
        seen = set[Equation]()
        stated = [
            Equation(branch.value(part.value))
            for part in conjuncts(branch.condition)
            if isinstance(part, Relation) and part.kind == "=="
        ]
        stated = list(filter(_is_open, stated))  # the equations that are in the range itself
        if self._split(stated, branch):
            return None
        stubborn: list[Equation] = []
        states = sorted({*self.states, *branch.states}, key=lambda state: (sum(state), state))
        for _, level in groupby(states, key=sum):
            found = {e: state for state in level for e in constraints.equations(state)}
            equations = [e for e in found if e not in seen and _is_open(e)]
            self._origins |= found
            seen.update(equations)
            if equations and (branch.excludes() or self._split(equations, branch)):
                return None
            stubborn += equations
        if not stubborn:
            return branch
        return self._persist(branch, stubborn, constraints, stated)

    def _split(self, equations: Iterable[Equation], branch: Branch, bold: bool = False) -> bool:
        """Replace the branch by the cases of the simplest equation that can be solved."""
        for equation in sorted(equations, key=_difficulty):
            split = Roots(self.rank, bold).of((equation.residual, *equation.unless), branch)
            if split is not None and branch not in split:
                self._note(branch, equation)
                self.add(split)
                return True
        return False

    def _note(self, branch: Branch, *equations: Equation) -> None:
        """Keep the first equations that narrow the search, so that a reader can follow it."""
        forced = self.outcome.forced
        for e in equations:
            if not branch.guessed and len(forced) < _MOST_EQUATIONS:
                forced.append(Owed(branch.values, branch.degeneracy, self._origins.get(e), e))

    def _persist(
        self,
        branch: Branch,
        equations: list[Equation],
        constraints: Constraints,
        stated: list[Equation],
    ) -> Branch | None:
        """No equation can be solved alone, so try harder. Give the branch back if it survives.

        In turn: bring in the signs of the first states, use convexity, take resultants, and allow
        square roots. At last, leave the equations to `check` as a part of the range if z3 can read
        them, and else record a gap.
        """
        proper = branch.assuming(*(constraints.signs(x) for x in self.states if sum(x) <= 3))
        self._note(branch, *equations[:_KEPT])
        equations = _distinct(equations, proper)
        if stated and all(proper.implies(e.condition) for e in equations):
            return branch
        simplest = [*stated, *equations]
        if proper.excludes(*(e.condition for e in simplest)) or self._split(equations, proper):
            return None
        curved = by_convexity(simplest, proper)
        if curved and self._split([curved], branch):
            return None
        derived = simplest
        for _ in range(2):  # each round eliminates one parameter
            derived = list(islice(by_elimination(derived, branch), _RESULTANTS))
            if self._split(derived, branch):
                return None
        if self._split(simplest, branch, bold=True):
            return None
        unsolved = both(*(e.condition for e in equations[:3]))
        if not branch.guessed:
            self.add(guesses(equations[0], replace(branch, guessed=True)))
        if all(atom.kind in _ALGEBRAIC for atom in varying_functions(unsolved)):
            return branch.assuming(unsolved)
        residual = equations[0].residual
        if size(residual) <= BRIEF:
            self.outcome.doubt(branch, "equation", formula_of_condition(zero(residual)))
        else:
            self.outcome.doubt(branch, "long equation")
        return None


def _distinct(equations: list[Equation], branch: Branch) -> list[Equation]:
    """Take out the factors that are never 0, and keep the simplest equations."""
    vanishes = cache(lambda factor: not branch.excludes(zero(factor)))
    kept: dict[Value, Equation] = {}
    for residual, unless in sorted(equations, key=_difficulty):
        if len(kept) < _KEPT:
            core = product(filter(vanishes, factors_of([residual])))
            kept.setdefault(core, Equation(core, tuple(filter(vanishes, factors_of(unless)))))
    return list(kept.values())


def _difficulty(equation: Equation) -> tuple[int, int]:
    """An equation is simpler if it has fewer ways out, and then if it is shorter."""
    return len(equation.unless), size(equation.residual)


def _is_open(equation: Equation) -> bool:
    """Say whether an equation has yet to be made to hold.

    A constant that cannot be told from 0 is passed over: `check` has the last word.
    """
    try:
        return size(equation.residual) > MAX_EQUATION or not is_always_zero(equation.residual)
    except UndecidedError:
        return False
