"""The classical characterisations, which say what form an unknown function must have.

One lemma gives them. **If Σ_j r(n_j) depends only on n and k, then r is affine.** For moving an
item from a block of i + 1 to a block of j leaves the sum alone, and so r(i + 1) - r(i) is
r(j + 1) - r(j).

An EPPF of Gibbs form is p = F(n, k) ∏ ρ(n_j). With r(m) = ρ(m + 1)/ρ(m), its addition rule is

    F(n, k) = F(n + 1, k) Σ_j r(n_j) + F(n + 1, k + 1) ρ(1).

If F and ρ are positive, the lemma applies to r. In a rule whose probabilities are f(n_j, n) and
g(k, n), it applies to f at each n, since they sum to 1. The theorems below draw the conclusions.
A third does the same for independent Beta(a, b) sticks.

Each theorem speaks of some of a model's formulas, such as ρ, and gives each a form with a few new
parameters. A formula that is an unknown function times something known is solved for the function.
That loses no solution, and leaves a problem in parameters, for the ordinary search.
Only a function of both n and k in F has no formula. The addition rule is then the answer, and
`recursions` writes it down.

Nothing here is a guess. Whatever does not meet a theorem's hypotheses is left to the search.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..arithmetic.conditions import both, failure, nonnegative, positive
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import ONE, Value, parameters_of
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import ANY_STATE, N_J, GenericState, J, K, N, NoGenericForm
from ..candidates.rules import FormulaRule
from ..candidates.structure import gibbs_factors, structure_of
from ..certificates.certificate import Theorem
from ..formulas.evaluation import Formula
from ..formulas.expression import (
    STATE,
    Expression,
    Name,
    Unknown,
    all_of,
    argument,
    call,
    conjuncts,
    factors_of,
    free_names,
    number,
    parameters,
    product_of,
    substitute,
    unknowns_in,
)
from ..formulas.printing import plain
from ..formulas.reading import read_formula, read_range
from ..formulas.writing import formula_of
from ..verification.finite.enumeration import SINGLETONS
from .branch import Branch
from .constraints import Formulas
from .outcome import Found
from .ranges import in_range
from .roots import Roots
from .search import Search
from .unknowns import is_call, positive_calls, unused

GNEDIN_PITMAN = Theorem(
    "the EPPFs of Gibbs form",
    "Let $p = V(n, k) ∏ W(n_j)$ with $V > 0$ and $W > 0$. It is an EPPF if and only if $p(1) = 1$, "
    "$W(m + 1)/W(m) = bm − a$ for some $a$ and $b$, and $V(n, k) = (bn − ak) V(n + 1, k) + W(1) "
    "V(n + 1, k + 1)$ for $1 ≤ k ≤ n$. Such a $V$ exists whenever $b ≥ 0$ and $b > a$. If it is "
    "$U(k)/Z(n)$, then $U(k + 1)/U(k)$ and $Z(n + 1)/Z(n)$ are affine too, and $b > 0$.",
    "By the addition rule, the sum of $W(n_j + 1)/W(n_j)$ depends only on $n$ and $k$. Moving one "
    "item between two blocks then shows that its terms are affine.",
    source="Gnedin and Pitman (2006), Journal of Mathematical Sciences 138",
)
ZABELL = Theorem(
    "Zabell's characterisation",
    "Let block $j$ have the probability $f(n_j, n) > 0$, and a new block $g(k, n) > 0$. The rule "
    "is exchangeable if and only if it makes one block for ever with some probability below 1, and "
    "otherwise follows Pitman-Yor's rule with a discount $0 ≤ α < 1$ and $θ > −α$.",
    "The sum of $f(n_j, n)$ is $1 − g(k, n)$. Moving one item between two blocks then shows that "
    "$f$ is affine in $n_j < n$, and balance ties each $n$ to the next.",
    source="Zabell (1997), The continuum of inductive methods revisited",
)
PITMAN = Theorem(
    "Pitman's characterisation of stick-breaking",
    "Independent sticks in $(0, 1)$ break off the frequencies of an exchangeable partition, in "
    "order of appearance, only if stick $j$ is Beta$(1 − σ, θ + jσ)$.",
    source="Pitman (1996), Advances in Applied Probability 28",
)

# The forms of ρ, and of U and 1/Z. Each has an affine ratio from one argument to the next.
_RISING = "a c^(n_j - 1) rf(1 - sigma, n_j - 1)"
_POWER = "a c^(n_j - 1)"
_OF_K = "u prod(v + i w, i=1..k - 1)"
_OF_N = "1/(z d^(n - 1) rf(theta + 1, n - 1))"

# Zabell's rule, in his letters. One block for ever has the prior probability γ/(α + θ). While
# k = 1, it moves this much of the probability from a new block to the old one.
_SHIFT = (
    "gamma*(alpha + theta)/((n + theta)*"
    "(gamma + (alpha + theta - gamma) rf(1 - alpha, n - 1)/rf(1 + theta, n - 1)))"
)
_OLD = f"(n_j - alpha)/(n + theta) + if(n_j == n, {_SHIFT}, 0)"
_NEW = f"(theta + k alpha)/(n + theta) - if(k == 1, {_SHIFT}, 0)"

# The forms are positive just where their parameters meet these conditions.
_RANGES = (
    "a > 0, c > 0, sigma < 1, u > 0, v + w > 0, w >= 0, z > 0, d > 0, theta > -1, "
    "0 <= alpha < 1, 0 <= gamma < alpha + theta"
)

_LARGEST_BLOCK = 100  # at which a ratio that is not plainly affine is tested

#: Unknown functions as the model applies them, such as f(n_j, n), each with its formula.
Definitions = Sequence[tuple[Unknown, Expression]]


def theorem_for(candidate: Formulas) -> Theorem:
    """Choose by the names of its formulas: a rule has "old" and "new", and sticks have "a"."""
    names = candidate.formulas
    return ZABELL if "old" in names else PITMAN if "a" in names else GNEDIN_PITMAN


def reductions(candidate: Formulas) -> Iterator[tuple[Formulas, Definitions]]:
    """Put forms in the place of the unknown functions, in each way that a theorem allows.

    Give each model that results, with the forms. Between them they hold all the solutions. Raise
    `NoGenericForm` if no theorem applies.
    """
    if len(candidate.unknowns) < len(candidate.unknown_calls()):
        raise NoGenericForm  # a function in two places may be read where its form does not hold
    for demands in _demands(candidate):
        asked = [(x, read_formula(form)) for x, form in demands if unknowns_in(x)]
        new = {*parameters(*(form for _, form in asked))}
        ranges = [x for x in conjuncts(read_range(_RANGES)) if new >= {*parameters(x)}]
        names = {x: Name(unused([x], candidate)) for x in new}
        forms = [_solved_for(x, substitute(form, names)) for x, form in asked]
        where = all_of(candidate.where, substitute(all_of(*ranges), names))
        definitions = {
            f.key: substitute(form, {plain(x): argument(i) for i, x in enumerate(f.arguments)})
            for f, form in forms
        }
        yield replace(candidate, where=where).subs(definitions), forms


def _demands(candidate: Formulas) -> Iterator[list[tuple[Expression, str]]]:
    """List a theorem's cases. Each pairs some of the model's formulas with their forms."""
    if isinstance(candidate, FormulaRule):
        old, new = candidate.old, candidate.new
        if not candidate.normalised or _reads(old) - {"n_j", "n"} or _reads(new) - {"k", "n"}:
            raise NoGenericForm
        _require_positive(candidate, old, new)
        yield [(old, _OLD), (new, _NEW)]
        return
    if "a" in candidate.formulas:  # Beta(a, b) sticks
        a, b = candidate.formulas.values()
        _require_positive(candidate, a, b)
        yield [(a, "a"), (b, "v + j w")]
        return
    whole, cohesion = _factors(candidate.undivided)
    _require_positive(candidate, whole)
    factors = factors_of(whole)
    separated = []
    if all(len(_reads(x)) < 2 for x in factors):  # F is U(k)/Z(n)
        separated.append((product_of([x for x in factors if "k" in _reads(x)]), _OF_K))
        if candidate.undivided is candidate:  # or else a function of n cancels, and has no form
            separated.append((product_of([x for x in factors if "k" not in _reads(x)]), _OF_N))
    elif not unknowns_in(cohesion):
        yield []  # `recursions` looks after a known ρ, and its sign
        return
    _require_positive(candidate, cohesion)
    yield [(cohesion, _RISING), *separated]
    if unknowns_in(cohesion):
        yield [(cohesion, _POWER), *separated]


def _factors(eppf: Formulas) -> tuple[Expression, Expression]:
    """Give F and ρ."""
    if not isinstance(eppf, FormulaEppf):
        raise NoGenericForm
    return gibbs_factors(eppf.formula)


def _reads(x: Expression) -> frozenset[str]:
    """Give those of n, k, n_j and j that a formula reads. It may not look at the other blocks."""
    if Formula(x).reads_blocks:
        raise NoGenericForm
    return free_names(x) & STATE


def _require_positive(candidate: Formulas, *formulas: Expression) -> None:
    """Go on only if each factor is proved positive at every state, as an unknown function is."""
    for factor in factors_of(call("*", *formulas)):
        x, defined_if = Formula(factor).at(GenericState(), N_J, J)
        states = Region(both(ANY_STATE, positive_calls(x)), candidate.region())
        if not states.excludes(failure(both(defined_if, positive(x)))):
            raise NoGenericForm


def _solved_for(formula: Expression, form: Expression) -> tuple[Unknown, Expression]:
    """Solve formula = form for its one unknown function, which must be a factor or a divisor.

    Its arguments must be plain variables, each once, so that it is free at each of their values. A
    variable that it does not take may have any value, so one is chosen that makes a state.
    """
    f, *others = unknowns_in(formula)
    factors = factors_of(formula)
    known = [x for x in factors if x not in (f, call("/", 1, f))]
    if others or known == factors or sorted(map(plain, f.arguments)) != sorted(_reads(f)):
        raise NoGenericForm
    quotient = call("/", form, product_of(known))
    values = {x: f.arguments[0] if x == "n" else number(1) for x in STATE - _reads(f)}
    return f, substitute(quotient if f in factors else call("/", 1, quotient), values)


def recursions(search: Search, root: Branch) -> Iterator[Found]:
    """Solve F(n, k) ∏ ρ(n_j), where ρ is known, and F is positive and free at each n and k.

    If ρ(2) = 0, there are only singletons, and F(n, n) ρ(1)^n = 1 is all that is asked.
    """
    whole, cohesion = _factors(eppf := search.candidate)
    free, _ = _solved_for(whole, whole)
    if len(free.arguments) < 2 or any(map(is_call, parameters_of(root.condition))):
        raise NoGenericForm  # the recursion might then have no solution
    (first, has_first), (second, has_second) = (Formula(cohesion).at(size=m) for m in (1, 2))
    root = root.assuming(has_first, has_second, positive(first), nonnegative(second))
    ratios = structure_of(in_range(FormulaEppf(call("prod", cohesion)), root.condition)).ratios
    if not ratios or not ratios.holds(both(ratios.defined, ratios.regular)):
        raise NoGenericForm
    r = ratios.rule.old_weight.at(GenericState(), N_J, J)[0]
    start = second / first
    slope = at(r, {"n_j": 2 * ONE}) - start
    values = {
        "F/2": substitute(whole, {"n": argument(0), "k": argument(1)}),
        "R": formula_of(start * K + slope * (N - K)),  # which is Σ r(n_j)
        "x": formula_of(first),
    }

    def equation(*sides: str) -> Expression:
        return substitute(call("==", *(read_formula(x, "F") for x in sides)), values)

    addition = equation("F(n, k)", "R F(n + 1, k) + x F(n + 1, k + 1)")
    growing = root.assuming(positive(start), nonnegative(slope))
    for branch in _vanishing(search, r - start - slope * (N_J - 1), growing):
        yield Found(branch, eppf, None, (equation("x F(1, 1)", "1"), addition))
    for branch in _vanishing(search, second, replace(root, degeneracy=SINGLETONS)):
        yield Found(branch, eppf, None, (equation("x^n F(n, n)", "1"),))


def _vanishing(search: Search, x: Value, branch: Branch, size: int = 1) -> Iterator[Branch]:
    """List the cases in which x is 0 at every n_j. It is already so below `size`."""
    if branch.excludes():
        return
    if (x := branch.value(x)) == 0:
        yield branch
        return
    cases = Roots(search.rank).of([at(x, {"n_j": size * ONE})], branch)
    if cases is None or size > _LARGEST_BLOCK:
        raise NoGenericForm
    for case in cases:
        yield from _vanishing(search, x, case, size + 1)
