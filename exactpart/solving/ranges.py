"""Settle the range of a branch whose equations hold, and put it through `check`.

A `Branch` is a set of parameter values: some parameters are formulas in the rest, which meet a
condition. In the branches that come here, the equations of exchangeability hold for a few items.
What is left is where the weights have the right signs, and whether more items ask for more.

The range is built from necessary conditions only: the signs at some states, and along two rays of
states, one growing block and a run of singletons (rays.py). So it holds every solution in the
branch. If `check` passes it, it is exact. If not, the state at fault has more to ask, and the
branch goes back to the search with that state. If that does not end, a gap is recorded, and a part
of the range that can be shown to work is offered.

Below, `solved` is the candidate with the branch's formulas put in, and `ranged` is the branch
narrowed to its range. A branch is degenerate if it makes one block for ever, or only singletons.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from math import inf

from ..arithmetic.conditions import (
    Condition,
    Relation,
    both,
    conjuncts,
    integer,
    negation,
    nonnegative,
    nonzero,
    positive,
    zero,
)
from ..arithmetic.values import Undefined, numerator_and_denominator, parameters_of
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import J, N, NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import structure_of
from ..certificates.citations import KINGMAN
from ..errors import LimitError
from ..formulas.expression import Name, all_of, call
from ..formulas.writing import formula_of_condition
from ..verification.check import check
from ..verification.finite.enumeration import ONE_BLOCK
from ..verification.verdict import Verdict, holds_to
from .branch import MAX_BULK, Branch, bulk
from .constraints import Formulas, states_of
from .outcome import Found
from .quantifying import at_m, for_every, in_powers_of_m, up_to
from .rays import Ray, along, narrow, one_block, past_a_pole, rays_of, singletons, surely_positive
from .recognition import first_odds
from .roots import Roots, factors_of
from .search import DEPTH, Search
from .tidying import tidy, with_values
from .unknowns import is_call, positive_calls, written

_CHECK = 4_000  # what one check counts for, in the budget of work
_STATES_A_CHECK = 3_000  # that one check may list
_ROUNDS = 12  # times that a branch is sent back
_ROUNDS_FOR_EVER = 4  # fewer for every n, where a range may shrink without end
_LARGEST_STATE = 2_000  # items, in a state that is sent back


def settle(search: Search, branch: Branch) -> None:
    """Record the solution in this branch, or send the branch back with more states to meet."""
    constraints = search.constraints(branch)
    solved = with_values(search.candidate, branch.values)
    owed = [both(constraints.signs(x), constraints.shut_seats(x)) for x in branch.states]
    rays = _rays(solved, branch, search.n == inf) if search.n > 2 else []
    if rays and search.n == inf and not branch.degeneracy:
        search.outcome.known.append(KINGMAN)
    ranged, left = narrow(branch.assuming(constraints.signs((1,)), *owed), rays, search.n - 1)
    if ranged.excludes():
        search.settled.append(branch)
        return
    # A degenerate rule is settled by its one ray, with no `check`.
    if stays_degenerate(solved, ranged, search.n, is_positive=bool(rays and not left)):
        accept(search, branch, ranged, search.items)
        return
    if sides := _by_pole(ranged, left, search.n - 1):
        search.add(branch.assuming(side) for side in sides)
        return
    ranged = ranged.only(tidy(ranged))
    if ranged.condition is False:  # tidying may show what the solver alone did not
        search.settled.append(branch)
        return
    verdict = _check(search, solved, ranged)
    if verdict.status in ("proved", "verified"):
        accept(search, branch, _widened(search, solved, ranged, verdict), verdict.n)
    elif verdict.status == "refuted" and not in_range(solved, ranged.condition).parameters:
        search.settled.append(branch)
    elif further := _with_more_states(search, branch, verdict):
        search.add([further])
    else:
        if branch.condition is True:
            search.outcome.doubt(branch, "range")
        else:
            search.outcome.doubt(branch, "inside", written(formula_of_condition(tidy(branch))))
        _accept_a_part(search, branch, ranged, solved)


def _by_pole(branch: Branch, rays: list[Ray], last: float) -> list[Condition]:
    """Split a branch by whether a ray of finite length comes to a pole of its weight.

    A divisor that is a line in m is positive at both ends, or negative at both, or has a root
    between. Give those three cases, or none if the branch already lies in one of them.
    """
    divisors = (numerator_and_denominator(ray.weight)[1] for ray in rays if last < inf)
    for factor in factors_of(divisors):
        if len(in_powers_of_m(factor) or ()) == 2:
            x = at_m(factor, 1)
            y = at_m(factor, last)
            sides = [both(positive(s * x), positive(s * y)) for s in (1, -1)]
            between = both(*map(negation, sides))
            if not any(map(branch.implies, [*sides, between])):
                return [*sides, both(between, *(past_a_pole(ray, factor) for ray in rays))]
    return []


def _as_rule(solved: Candidate) -> FormulaRule | None:
    """Give the rule in formulas that a candidate is, or that an EPPF's ratios always are."""
    structure = structure_of(structure_of(solved).simplest)
    return None if structure.ratios and structure.ratios.regular is not True else structure.rule


def _rays(solved: Formulas, branch: Branch, for_ever: bool) -> list[Ray]:
    """List the rays of the candidate's rule, if it has one, with their weights in this branch."""
    with suppress(NoGenericForm, Undefined):
        if rule := _as_rule(solved):
            rays = rays_of(rule, branch.degeneracy, for_ever)
            return [ray._replace(weight=branch.value(ray.weight)) for ray in rays]
    return []


def stays_degenerate(solved: Formulas, branch: Branch, n: float, is_positive: bool = False) -> bool:
    """Prove that a degenerate rule gives all its weight to its ray, for n items.

    It then makes that one partition, and is exchangeable whatever it says at other states.
    `is_positive` says that the weight along the ray is already known to be positive.
    """
    if not branch.degeneracy or not isinstance(solved, FormulaRule):
        return False
    is_block = branch.degeneracy == ONE_BLOCK
    try:
        old, new, total, defined_if = along(solved, one_block() if is_block else singletons())
    except (NoGenericForm, Undefined):
        return False
    taken, shut = (old, new) if is_block else (new, old)
    ray = up_to(branch, n - 1).assuming(positive_calls(taken, defined_if), nonnegative(J - 1))
    if ray.value(shut) != 0 or (solved.normalised and ray.value(total) != 1):
        return False

    def holds(claim: Condition) -> bool:
        if ray.implies(claim) or ray.assuming(integer(N)).implies(claim):
            return True
        whole = for_every(claim, branch, n - 1)
        return whole is not None and branch.implies(whole)

    return all(map(holds, conjuncts(both(defined_if, is_positive or positive(taken)))))


def in_range(solved: Formulas, condition: Condition) -> Formulas:
    """Give the candidate with this condition as its range."""
    return replace(solved, where=all_of(formula_of_condition(condition)))


def _check(search: Search, solved: Formulas, branch: Branch) -> Verdict:
    """Check every value that meets the branch's condition."""
    branch.budget.spend(_CHECK)
    if bulk(branch.condition) > MAX_BULK:
        raise LimitError("its range is too intricate to check")
    candidate = in_range(solved, branch.condition)
    # A parameter that the range does not mention would be free, and excused its bad signs.
    mentions = (call("==", Name(x), Name(x)) for x in candidate.free_parameters)
    candidate = replace(candidate, where=all_of(candidate.where, *mentions))
    # An EPPF that failed at one state often fails just after it. Listing costs less than a proof.
    soon = max(map(sum, branch.states), default=inf) + 3
    if isinstance(solved, FormulaEppf) and soon < min(search.n, 2 * DEPTH):
        verdict = check(candidate, int(soon), method="enumerate", budget=_STATES_A_CHECK)
        if verdict.status == "refuted":
            return verdict
    verdict = check(candidate, search.items, method=search.method, budget=_STATES_A_CHECK)
    search.outcome.known += verdict.findings.known
    return verdict


def _widened(search: Search, solved: Formulas, ranged: Branch, verdict: Verdict) -> Branch:
    """Put back the values that were set aside only to divide by something, if they work too."""
    parts = conjuncts(ranged.condition)
    kept = [x for x in parts if not (isinstance(x, Relation) and x.kind == "!=")]
    if len(kept) == len(parts) or not verdict.proof or any(map(is_call, ranged.values)):
        return ranged
    divisors = (nonzero(numerator_and_denominator(x)[1]) for x in ranged.values.values())
    stated = ranged.condition_of(search.candidate.region().condition)
    kinds = search.kinds(replace(ranged, degeneracy=None).only(*kept, *divisors, stated))
    wider = next(x for x in kinds if x.degeneracy == ranged.degeneracy)
    if wider.implies(ranged.condition) or not _check(search, solved, wider).proof:
        return ranged
    return wider


def _with_more_states(search: Search, branch: Branch, verdict: Verdict) -> Branch | None:
    """Add the state at fault to the branch, or every state of its size if that is small."""
    rounds = _ROUNDS_FOR_EVER if search.n == inf else _ROUNDS
    if verdict.status != "refuted" or verdict.n is None or branch.rounds >= rounds:
        return None
    if verdict.n <= DEPTH - 1 or (verdict.state is None and verdict.n <= 2 * DEPTH):
        states = list(
            states_of(search.candidate, sum(verdict.state or ()) or max(verdict.n - 1, 1))
        )
    else:
        states = [verdict.state] if verdict.state and verdict.n <= _LARGEST_STATE else []
    new = tuple(state for state in states if state not in branch.states)
    return replace(branch, states=branch.states + new, rounds=branch.rounds + 1) if new else None


def _accept_a_part(search: Search, branch: Branch, ranged: Branch, solved: Formulas) -> None:
    """Fall back on the values at which the weights plainly stay positive."""
    rays = _rays(solved, branch, for_ever=True)
    exact, left = narrow(ranged, rays, inf)
    for part in (_surely(exact, left), _surely(ranged, rays)):
        if ranged.implies(part.condition) or part.excludes():
            continue
        part = part.only(tidy(part))
        if (
            stays_degenerate(solved, part, search.n)
            or holds_to(_check(search, solved, part)) >= search.n
        ):
            search.outcome.found.append(Found(part, search.candidate, search.items))
            return


def _surely(branch: Branch, rays: list[Ray]) -> Branch:
    """Narrow a branch to a guess at where these rays stay positive."""
    return branch.assuming(*chain(*map(surely_positive, rays)))


def accept(search: Search, branch: Branch, ranged: Branch, n: int | None) -> None:
    """Record that `ranged` is all that is exchangeable in `branch`, for n items."""
    search.settled.append(branch)
    if n is not None and n < search.n:
        search.outcome.doubt(branch, "verified", n)
    parts = _coupon_apart(search, ranged) if search.n == inf and not branch.degeneracy else None
    search.outcome.found += [Found(part, search.candidate, n) for part in parts or [ranged]]


def _coupon_apart(search: Search, branch: Branch) -> list[Branch] | None:
    """Set apart the edge on which blocks of all sizes attract alike: the coupon collector.

    The odds of joining a lone block cannot fall as it grows from one item to two, since they come
    from moments of its frequency. A solution with a fixed number of blocks is left whole.
    """
    rule = _as_rule(with_values(search.candidate, branch.values))
    if rule is None or not parameters_of(branch.condition):
        return None
    with suppress(Undefined, ZeroDivisionError):
        if any(rule.weights((1,) * k).values[-1] == 0 for k in range(2, DEPTH)):
            return None
        first, second = first_odds(rule)
        gain = second - first
        if gain == 0 or branch.excludes(zero(gain)) or branch.excludes(positive(gain)):
            return None
        edges = Roots(search.rank).of([gain], branch.assuming(zero(gain)))
        if edges is not None:
            search.outcome.known.append(KINGMAN)
            return [branch.assuming(positive(gain)), *(x for x in edges if not x.excludes())]
    return None
