"""Find the parameter values, and the unknown functions, that make a candidate exchangeable.

A candidate is a seating rule or an EPPF in formulas. A `Branch` is a set of parameter values: some
parameters are formulas in the rest, which meet a condition. The whole range is the first branch.

0. If a classical theorem gives the unknown functions' forms, they are put in (characterising.py).
1. In a mixture, each rule is solved first, since only an exchangeable one has an EPPF to be mixed.
2. The branch is split by what the second item may do: join the first, stay apart, or either.
3. A `Search` splits each part until the equations of a few items hold in it.
4. An unknown function is replaced by a closed form, if an induction shows that to be the only one,
   or else by a table of its first values. Then the search goes on.
5. `settle` finds each branch's range, and has `check` confirm it.

Every step keeps every value that works, or records a gap in the `Outcome`. So the solutions that
are listed do work, and if there is no gap then there are no others.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf

from flint import fmpq

from ..arithmetic.conditions import both, either, zero
from ..arithmetic.substitution import Point
from ..arithmetic.values import Undefined, Value, parameters_of, symbol
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.generic import N, NoGenericForm
from ..candidates.python_functions import FromFunction
from ..candidates.rules import FormulaRule, Rule
from ..candidates.structure import structure_of
from ..certificates.citations import LEMMA_8, identities_of
from ..errors import ExactpartError, InputError, LimitError, UndecidedError
from ..formulas.cases import without_excluded_cases
from ..formulas.evaluation import name_of_call
from ..formulas.expression import Expression, Name, call, substitute
from ..formulas.printing import plain
from ..formulas.templates import tidied
from ..formulas.writing import expanded, formula_of, formula_of_condition
from ..verification.check import check, items_asked
from ..verification.findings import WorkingRange
from .branch import Branch, Budget, OutOfWork
from .characterising import Definitions, recursions, reductions, theorem_for
from .constraints import Formulas
from .outcome import Found, Gap, Outcome, Owed
from .quantifying import at_m, reads_m
from .ranges import accept, in_range, settle, stays_degenerate
from .rays import Ray, narrow
from .roots import Roots
from .search import Search
from .solutions import Solution, Solutions
from .tidying import tidy, union, with_values
from .unknowns import (
    guess_forms,
    is_call,
    is_forced,
    positive_calls,
    read_call,
    require_plain_arguments,
    through_earlier_values,
    unused,
    with_forms,
    with_tables,
    written,
)

MAX_VALUES = 100_000  # of an unknown function, which are listed one by one
_WORK_FOR_A_REPORT = 20_000  # a sixth of the usual budget
_STATES_SHOWN = 6  # the shapes of up to 3 items, whose equations are printed on giving up
_LETTERS = "milx"  # for a function's argument, in order of preference
_DEEPEST = 12  # the most items whose every equation is solved, where no closed form is found


def solve(candidate: Candidate, n: int | None = None) -> Solutions:
    """Find every value that makes the candidate exchangeable, for n items or for all."""
    if isinstance(candidate, FromFunction) or not isinstance(candidate, FormulaRule | Eppf):
        raise InputError(
            "`solve` takes a model written in formulas, as in weights(n_j^r, alpha); "
            "`check` takes any other."
        )
    n = items_asked(candidate, n)
    if n and candidate.unknowns and n > MAX_VALUES:
        raise LimitError(
            f"n={n} would list more than {MAX_VALUES:,} values: leave n out for a formula."
        )
    require_plain_arguments(candidate)
    search = Search(candidate, n or inf, Outcome())
    for name in sorted(filter(is_call, parameters_of(candidate.region().condition))):
        if name not in search.calls:
            raise InputError(f"where= mentions {name}; it may use {', '.join(search.calls)}.")
    outcome = search.outcome
    solutions = _by_theorem(candidate, outcome) if candidate.unknowns and not n else None
    if solutions is None:
        _search(candidate, n, Budget(), outcome)
        solutions = [_solution(found, candidate, n) for found in outcome.widest()]
    identities = (x for solution in solutions for x in identities_of(solution.candidate))
    return Solutions(
        tuple(sorted(solutions, key=lambda x: x.degenerate)),
        tuple(outcome.doubts),
        n,
        noun="Rule" if isinstance(candidate, FormulaRule) else "EPPF",
        description=tuple(candidate.description()),
        where=without_excluded_cases(candidate.stated_range),
        unknowns=candidate.unknowns,
        equations=tuple(_first_equations(search) if outcome.doubts else outcome.forced),
        hopeless=() if solutions else tuple(outcome.hopeless),
        known=(*outcome.known, *identities),
    )


def _by_theorem(candidate: Formulas, whole: Outcome) -> list[Solution] | None:
    """Solve for the unknown functions by a characterisation, if that gives the whole answer."""
    solutions = []
    known = [theorem_for(candidate)]
    with suppress(NoGenericForm, Undefined, UndecidedError, LimitError, OutOfWork):
        for reduced, forms in reductions(candidate):
            outcome = Outcome(known=known, asked=candidate.parameters)
            root = Branch(Budget(), reduced.region().condition)
            if root.excludes():  # the user's range allows no function of this form
                continue
            # Only Zabell's f and g can take two arguments each. Nothing more is then asked.
            if [len(f.arguments) for f, _ in forms] == [2, 2]:
                outcome.found.append(Found(root, reduced, None))
            elif reduced.unknowns:
                outcome.found += recursions(Search(reduced, inf, outcome), root)
            elif _search(reduced, None, root.budget, outcome).doubts:
                return None
            solutions += [_solution(x, candidate, None, forms) for x in outcome.widest()]
        whole.known = known
        return solutions
    return None


def _first_equations(search: Search) -> Iterator[Owed]:
    """List what the first states ask of any solution, with nothing assumed."""
    constraints = search.constraints(Branch(Budget()))
    with suppress(ExactpartError, OutOfWork):  # a part of a construction may have no values
        for state in search.states[:_STATES_SHOWN]:
            yield from (
                Owed({}, None, state, x) for x in constraints.equations(state) if x.residual != 0
            )


def working_range(candidate: Formulas, n: int | None) -> WorkingRange:
    """Solve with little work, for the sake of a verdict's report."""
    outcome = _search(candidate, n, Budget(_WORK_FOR_A_REPORT), Outcome())
    found = [x.branch for x in outcome.widest() if x.n == n]
    known = Branch(Budget(), candidate.region().condition)

    def stated(branches: list[Branch]) -> Expression | None:
        cases = [
            both(*(zero(symbol(name) - x) for name, x in branch.values.items()), branch.condition)
            for branch in branches
        ]
        where = either(*cases)
        with suppress(UndecidedError, LimitError, OutOfWork):
            where = union(cases, known)
        return formula_of_condition(where) if branches else None

    proper = [branch for branch in found if not branch.degeneracy]
    return WorkingRange(stated(found), stated(proper), not outcome.doubts, n)


def _search(candidate: Formulas, n: int | None, budget: Budget, outcome: Outcome) -> Outcome:
    """Run the whole search, within a budget of work, and record it in the outcome."""
    root = Branch(budget, candidate.region().condition)
    if isinstance(candidate, Rule):
        outcome.known.append(LEMMA_8)
    with outcome.guarding(root), outcome.within(budget):
        for mixable, branch in _with_exchangeable_parts(candidate, root, n, outcome):
            _start(Search(mixable, n or inf, outcome), branch)
    budget.left = inf  # what follows is bounded by the number of solutions
    return outcome


def _with_exchangeable_parts(
    candidate: Formulas, branch: Branch, n: int | None, outcome: Outcome, done: int = 0
) -> Iterator[tuple[Formulas, Branch]]:
    """List the cases in which each rule of a mixture is exchangeable, or has the weight 0.

    The first `done` rules are already known to be exchangeable in the branch. Anything but a
    mixture has no such rules, and is its own one case.
    """
    rules = [(w, x) for w, x in structure_of(candidate).components if isinstance(x, Rule)]
    if done >= len(rules):
        yield candidate, branch
        return
    weight, rule = rules[done]
    outcome.known.append(LEMMA_8)
    if (verdict := check(rule, n)).status != "refuted" and verdict.n == n:
        yield from _with_exchangeable_parts(candidate, branch, n, outcome, done + 1)
        return
    solved = Outcome(doubts=[] if verdict.status == "refuted" else [Gap("component")])
    if rule.parameters and isinstance(rule, FormulaRule):
        solved = _search(rule, n, Budget(branch.budget.work), Outcome())
    if not solved.found and not solved.doubts:
        outcome.hopeless.append(rule)
    outcome.doubts += solved.doubts
    outcome.known += solved.known
    cases = [(_within(branch, x.branch), done + 1) for x in solved.widest() if x.n == n]
    unweighted = Roots(Search(candidate, 1, outcome).rank).of([weight], branch)
    if unweighted is None:
        outcome.doubt(branch, "zero unknown")
    for case, settled in [*cases, *((case, done) for case in unweighted or ())]:
        if case.values == branch.values and settled == done:
            outcome.doubt(case, "zero weight")
        elif not case.excludes():
            narrower = in_range(candidate.at(case.values), case.condition)
            yield from _with_exchangeable_parts(narrower, case, n, outcome, settled)


def _within(branch: Branch, solution: Branch) -> Branch:
    """Give the values that are in both branches."""
    for name, x in solution.values.items():
        branch = branch.assigning(name, x)
    return branch.assuming(solution.condition)


def _start(search: Search, root: Branch) -> None:
    """Search a candidate's range, with a fresh budget for each choice of the second item."""
    candidate = search.candidate
    root = search.with_positive_functions(root)
    if not candidate.free_parameters and not candidate.unknowns:
        verdict = check(candidate, search.items)
        search.outcome.known += verdict.findings.known
        if verdict.status == "refuted" and not candidate.parameters:
            return
        if verdict.proof or (verdict.status == "verified" and not candidate.parameters):
            # Every value in range works, so it only remains to set the degenerate ones apart.
            search.states = []
            search.add(search.kinds(root))
            for branch in search.survivors():
                if not branch.excludes():
                    accept(search, branch, branch, verdict.n)
            return
    for branch in list(search.kinds(root)):
        with search.outcome.within(root.budget):
            _follow(Search(candidate, search.n, search.outcome), branch)


def _follow(search: Search, start: Branch) -> None:
    """Solve the equations in a branch, and then finish each part of it that survives."""
    search.add([start])
    for branch in search.survivors():
        with search.outcome.guarding(branch):
            if not search.candidate.unknowns:
                settle(search, branch)
            elif not branch.excludes():
                _find_functions(search, through_earlier_values(branch))
                if not branch.guessed:
                    search.settled.append(branch)


def _find_functions(search: Search, branch: Branch) -> None:
    """Put a formula in each unknown function's place, and solve what is left."""
    candidate = search.candidate
    n = search.n
    outcome = search.outcome
    solved = with_values(candidate, branch.values)
    if stays_degenerate(solved, branch, n):
        outcome.found.append(Found(branch, candidate, search.items))
        return
    forms = guess_forms(candidate, branch, search.last_argument)
    if forms and n > search.depth and is_forced(candidate, forms, branch, search.last_argument):
        ranged, left = narrow(branch, [Ray(x, "positive") for x in forms.values()], n - 1)
        if not left:
            closed = {name_of_call(function, [N]): x for function, x in forms.items()}
            ranged = replace(ranged, values={**ranged.values, **closed})
            _follow(Search(with_forms(candidate, forms), n, outcome), ranged)
            return
    if search.depth < n <= _DEEPEST:
        deeper = Search(candidate, n, outcome, depth=int(n))
        _follow(deeper, deeper.with_positive_functions(branch))
        return
    if n > search.depth:
        outcome.doubt(branch, "no formula", search.depth)
    known = with_forms(candidate, forms) if forms else with_tables(candidate, search.calls)
    tabulated = Search(known, search.depth, outcome)
    tabulated.method = "enumerate"  # the formula is not meant for a larger n
    _follow(tabulated, branch)


def _solution(found: Found, asked: Formulas, n: int | None, forms: Definitions = ()) -> Solution:
    """Write down what was found, with its range stated briefly. `forms` are from a theorem."""
    branch = found.branch
    known = positive_calls(branch.condition)
    where = branch.condition
    with suppress(UndecidedError, LimitError):
        where = tidy(branch, known)
    values = _listed(branch.values, asked, n)
    # In a theorem's formulas, a block's size is called m, and n and k keep their names.
    given = {name: formula_of(x) for name, x in branch.values.items()}
    given["n_j"] = Name(unused(_LETTERS, found.candidate))
    values |= {plain(substitute(f, given)): tidied(substitute(x, given)) for f, x in forms}
    solved = with_values(found.candidate, branch.values)
    return Solution(
        formulas={name: written(x) for name, x in values.items()},
        range=written(formula_of_condition(where)),
        degeneracy=branch.degeneracy,
        n=found.n,
        equations=tuple(tidied(substitute(x, given)) for x in found.conditions),
        candidate=in_range(solved, both(positive_calls(*map(symbol, solved.parameters)), where)),
    )


def _listed(values: Point, asked: Formulas, n: int | None) -> dict[str, Expression]:
    """Give the parameters as they were read, then each function: a formula, or value by value."""
    listed = {name: formula_of(values[name]) for name in asked.parameters if name in values}
    for function in asked.unknowns:
        form = values.get(name_of_call(function, [N]))
        if form is None:
            names = (x for x in values if x.startswith(f"{function}("))
            listed |= {name: formula_of(values[name]) for name in sorted(names, key=read_call)}
        elif n is None:
            m = unused(_LETTERS, asked)
            listed[f"{function}({m})"] = substitute(_in_steps(form), {"n": Name(m)})
        else:
            points = ((name_of_call(function, [fmpq(m)]), at_m(form, m)) for m in range(1, n))
            listed |= {name: formula_of(x) for name, x in points if x != symbol(name)}
    return listed


def _in_steps(form: Value) -> Expression:
    """Write a line in n as n f(1), or as f(1) + (n - 1)(f(2) - f(1))."""
    first = at_m(form, 1)
    slope = (form - first) / (N - 1)
    if not parameters_of(slope) or reads_m(slope):
        return formula_of(form)
    if slope == first:
        return call("*", Name("n"), formula_of(slope))
    return call("+", formula_of(first), call("*", formula_of(N - 1), expanded(slope)))
