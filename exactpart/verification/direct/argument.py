"""Prove an EPPF from its definition, or a rule from Lemma 8, on a few patterns of states.

A state c lists the sizes of k blocks of n items, and c + j has one more item in block j, which may
be new. A symmetric formula p is an EPPF if p(1) = 1, p >= 0 and p(c) = Σ_j p(c + j). A symmetric
rule, with weights w_j of total W, is exchangeable if these give probabilities and they balance:
w_i(c) w_j(c + i)/W(c + i) = w_j(c) w_i(c + j)/W(c + j). Each is proved as an identity, with
no division by p, so the formula need not be one product.

The states are covered by patterns (patterns.py). The first try is one pattern for all. If that
fails for a formula with cases, then the states with one block get a pattern of their own, with a
symbol for its size, then those with two, and so on, until one pattern does for the rest. Where the
formula asks about singletons, as count(1) and k = n do, it is the larger blocks that are counted,
and every pattern has m_1 singletons beside them. Any other test forks into cases (cases.py).

A sum over an index whose ends do not read the state is a mixture. Signs and the addition rule pass
to a sum from its terms, so the index becomes a parameter. Only p(1) = 1 is about the whole sum.

A free parameter, one with no stated range, ranges over the values at which p is defined and >= 0.
The equations are then proved wherever p is defined, and the rest at one choice of such values.

Failure here refutes nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from math import inf

from ...arithmetic.conditions import (
    Condition,
    both,
    conjuncts,
    integer,
    negation,
    nonnegative,
    positive,
)
from ...arithmetic.functions import apply
from ...arithmetic.regions import Region
from ...arithmetic.substitution import Point, at
from ...arithmetic.values import ONE, ZERO, Value, parameters_of, symbol
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N_I, N_J, N_U, NoGenericForm
from ...candidates.rules import FormulaRule
from ...candidates.structure import structure_of
from ...candidates.terms import mixed_terms
from ...certificates.certificate import ByTheorem, Theorem
from ...certificates.citations import LEMMA_8, cited
from ...certificates.definitions import assignments, meanings
from ...certificates.proof import Proof
from ...display.report import Row, labelled
from ...display.sentences import Line, prose
from ...formulas.expression import Name, call, calls, free_names, is_call, parts
from ..finite.enumeration import Enumeration
from ..finite.parameter_range import ParameterRange
from ..prover import ProofAttempt
from ..prover.probes import second_opinion
from .cases import NO_ARGUMENT, Case, require, said
from .patterns import Pattern, at_patterns
from .signs import is_nonnegative
from .sums import show_zero

_MOST_LISTED = 5  # blocks with a symbol of their own
_CHOICES_TRIED = 4  # of the free parameters' values

_FIRST_VALUES = 2 * ONE, ONE, ZERO  # from which an induction may start

_CHECKED = Row(
    "Checked",
    prose(
        "The order of the blocks plays no part in the formulas. The rest is shown with symbols "
        "for the sizes, in cases that cover every state. A new block counts as one of size 0. "
        "In each case every value is defined. "
        "Signs are read off the formulas term by term, with the bounds on the sizes and the "
        "parameters. Each equation is an identity between rational functions, once "
        "$Γ(x + 1) = xΓ(x)$ and the like are used, and the sums over the blocks that are named."
    ),
)
ADDITION = Theorem(
    "the addition rule",
    "A symmetric $p$ is exchangeable and consistent if $p(1) = 1$, and at each state $p(c) ≥ 0$ "
    "and $p(c) = Σ_j p(c + j)$, where $j$ runs over the blocks and a new one.",
    "That is the definition. The last two pass to a sum from its terms.",
)


def directly(search: Enumeration) -> ProofAttempt | None:
    """Try the argument. It takes nothing from the listing but choices of the free parameters."""
    given = candidate = search.candidate
    if any(calls(x, "log", "count") for x in given.formulas.values()):
        candidate = structure_of(given).rewritten
    rows = labelled("Notation", meanings(given.formulas.values()))
    if candidate is not given:
        rows.append(Row("Equals", candidate.description()))
    with suppress(*NO_ARGUMENT):
        require(candidate.symmetric and not candidate.unknowns)
        example = search.parameter_range.example()
        if isinstance(candidate, FormulaEppf):
            theorem = ADDITION
            rows += _of_eppf(candidate)
            if candidate.free_parameters:
                example = _valid_choice(candidate, search.parameter_range)
        elif isinstance(candidate, FormulaRule) and not candidate.free_parameters:
            theorem = LEMMA_8
            rows += _at_every_state(candidate, partial(_balance, candidate))
        else:
            return None
        second_opinion(given, example, search.n, inf)
        if example:
            rows.append(Row("Range", ["It is not empty: take ", *assignments(example), "."]))
        certify = partial(ByTheorem, theorem, [_CHECKED], working=rows)
        return ProofAttempt(inf, Proof(certify, tuple(cited([theorem]))), example=example)
    return None


def _valid_choice(eppf: FormulaEppf, parameter_range: ParameterRange) -> Point:
    """Find values of the free parameters at which all is proved, and give a point with them."""
    for values in islice(parameter_range.likely_choices(), _CHOICES_TRIED):
        with suppress(*NO_ARGUMENT):
            _of_eppf(eppf.at(values))
            return parameter_range.example_with(values)
    raise NoGenericForm


def _of_eppf(eppf: FormulaEppf) -> list[Row]:
    """Prove the three conditions, and give the lines that say so."""
    rows = []
    for term in mixed_terms(eppf):
        if term is not eppf:
            rows.append(Row("Term", prose("Take $p = ${}, where {}.", term.formula, term.where)))
        rows += _at_every_state(term, partial(_addition, term))
    return _one_item(eppf) + rows


def _one_item(eppf: FormulaEppf) -> list[Row]:
    """Prove that p(1) = 1: outright, or by induction on a whole parameter, such as a sum's end."""

    def is_one(where: Condition, claim: Line, *ps: FormulaEppf) -> list[Row]:
        """Show that the first p(1) is 1, given that any second one is."""

        def work(case: Case) -> list[Row]:
            excesses = (case.value(p.value((1,)), bool(p.free_parameters)) - 1 for p in ps)
            return [Row("Start", [*claim, *case.words(), ". ", *show_zero(case, *excesses)])]

        return Case(Region(where), eppf.parameters).in_each_case(work)

    stated = eppf.region()
    with suppress(NoGenericForm):
        return is_one(stated.condition, prose("$p(1) = 1$"), eppf)
    require(not eppf.free_parameters)
    for name in eppf.parameters:
        m = symbol(name)
        with suppress(NoGenericForm):
            require(stated.excludes(negation(integer(m))))
            first = next((x for x in _FIRST_VALUES if stated.excludes(positive(x - m))), None)
            if first is None:
                continue
            # The induction passes through each m >= first, whatever else the range asks of m.
            kept = both(*(x for x in conjuncts(stated.condition) if name not in parameters_of(x)))
            base = prose("$p(1) = 1$ at {}$ = {}$", Name(name), int(first))
            step = prose("If $p(1) = 1$ at {}, it is so at {}$ + 1$", Name(name), Name(name))
            following = eppf.subs({name: call("+", Name(name), 1)})
            onwards = both(kept, integer(m), nonnegative(m - first))
            return is_one(kept, base, eppf.at({name: first})) + is_one(
                onwards, step, following, eppf
            )
    raise NoGenericForm


def _at_every_state(
    candidate: FormulaEppf | FormulaRule, prove: Callable[[Pattern], list[Line]]
) -> list[Row]:
    """Cover the states by patterns, and prove something at each."""
    inside = [y for x in candidate.formulas.values() for y in parts(x)]
    tests = [free_names(x) for x in inside if is_call(x, "<", "<=", "==", "!=")]
    has_singletons = any(is_call(x, "count") for x in inside) or any(
        x >= {"n", "k"} or "n_j" in x for x in tests
    )
    rows: list[Row] = []
    opens = False  # a new block may be opened, at some state of the latest patterns

    def work(state: Pattern) -> list[Line]:
        nonlocal opens
        lines = prove(state)
        opens = (
            opens or isinstance(candidate, FormulaEppf) or state.value(candidate.new_weight) != 0
        )
        return [*state.words(), *lines]

    cover = partial(at_patterns, candidate, work, has_singletons)
    for count in range(_MOST_LISTED + 1 if tests else 1):
        opens = False
        if count or has_singletons:
            rows += cover(count, or_more=False)
            if not opens and not has_singletons:
                return [*rows, Row("States", ["No block opens there, so no others are reached."])]
        with suppress(*NO_ARGUMENT):
            return rows + cover(count + 1, or_more=True)
    raise NoGenericForm


def _addition(eppf: FormulaEppf, state: Pattern) -> list[Line]:
    """Prove the addition rule at a pattern, and that p >= 0 there unless that is the range."""
    p, is_range = eppf.probability, bool(eppf.free_parameters)
    own = state.value(p, assumed=is_range)
    new = state.child(ZERO).value(p, assumed=is_range)
    joined = {size: state.child(size).value(p, assumed=is_range) for size in state.sizes}
    below = state.total(lambda size: at(joined[N_J], {"n_j": N_U}) if size == N_U else joined[size])
    why = show_zero(state.case, state.case.simplified(below + new - own))
    require(is_range or is_nonnegative(p, state))
    line = "$p(c + j) = ${}, if block $j$ has size {}."
    return [
        said("$p(c) = ${}" + ("." if is_range else ", which is at least 0."), own),
        *(said(line, x, size) for size, x in joined.items()),
        said("$p(c + new) = ${}.", new),
        prose("Their sum, over the blocks and a new one, is $p(c)$. ") + why,
    ]


def _balance(rule: FormulaRule, state: Pattern) -> list[Line]:
    """Prove that the weights balance at a pattern, and that they give probabilities there."""

    def weight(c: Pattern, size: Value) -> Value:
        return c.value(rule.new_weight if size == 0 else rule.old_weight, size)

    def whole(c: Pattern) -> Value:
        return c.case.simplified(c.total(partial(weight, c)) + weight(c, ZERO))

    def chance(first: Value, second: Value) -> Value:
        """Of two moves in this order, times W(c). Nothing is asked after a move of weight 0."""
        child, step = state.child(first), weight(state, first)
        return step * apply("/", weight(child, second), whole(child))[0] if step != 0 else ZERO

    # If no block opens, most of these states are not reached. It is quicker to list those that are.
    require(not state.others or bool(state.case.forks) or weight(state, ZERO) != 0)
    w = whole(state)
    lines: list[Line] = [said("The weights are at least 0, and their total is $W = ${}$ > 0$.", w)]
    seats = [*state.sizes, N_I, ZERO] if state.others else [*state.sizes, ZERO]
    for one, other in combinations(seats, 2):
        require(state.case.simplified((x := chance(one, other)) - chance(other, one)) == 0)
        line = "Seats in blocks of sizes {} and {} have in either order the chance $1/W$ times {}."
        lines.append(said(line, one, other, x))
    require(w == 1 if rule.normalised else state.holds(positive(w)))
    require(is_nonnegative(rule.new_weight, state))
    require(all(is_nonnegative(rule.old_weight, state, size) for size in state.sizes))
    return lines
