"""What makes a candidate quick to work with, read off its formulas and never off its name.

A candidate is a seating rule or an EPPF. At a state of n items in k blocks, a rule gives a weight
to each block j, of size n_j, and to a new block. An EPPF gives the probability p(c) of one set
partition with the sizes c. These are the forms that are looked for, the most special first:

    Pitman-Yor's weights   n_j - σ, and θ + kσ
    a linear rule          (n_j + b) · old(n, k), and new(n, k)
    a Gibbs form           p(c) = V(n, k) ∏ ρ(n_j)
    a product form         p(c + j)/p(c) is a formula, so the EPPF is the law of a rule

A form is found by evaluating the formulas at a `GenericState`, whose n, k and n_j are symbols, so
it holds as an identity. None means only that it was not found.

Nothing here judges a candidate: whether its values are probabilities is for the caller to ask.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lcm
from typing import NamedTuple

from flint import fmpq

from ..arithmetic.conditions import Condition, both, either, integer, nonnegative, positive
from ..arithmetic.products import as_product
from ..arithmetic.substitution import Point, at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
)
from ..caching import cached
from ..errors import UndecidedError
from ..formulas.evaluation import Blocks, Formula
from ..formulas.expression import (
    STATE,
    Call,
    Expression,
    Number,
    call,
    calls,
    free_names,
    is_call,
    number,
    uses,
)
from ..formulas.factors import FactoredFormula
from .candidate import Candidate
from .eppfs import FormulaEppf
from .generic import N_J, GenericState, J, K, N, NoGenericForm, is_state_name, reads_state
from .gibbs_form import GibbsForm
from .product_form import ProductForm, product_form
from .rewriting import rewritten
from .rules import FormulaRule

_ZERO, _ONE = number(0), number(1)


class PitmanYorWeights(NamedTuple):
    """Weights in proportion to s n_j - σ and θ + kσ, whose total is s n + θ.

    The slope s is 1, but for the coupon collector, who has s = 0, σ = -1 and θ = m.
    """

    sigma: Value
    theta: Value
    slope: int = 1

    def seat(self, n: int) -> Condition:
        """Say when these weights give probabilities to each of n items.

        No block may weigh less than 0, and θ + kσ must not be negative before it has been 0.

        >>> [PitmanYorWeights(-2 * ONE, 5 * ONE).seat(n) for n in (3, 4)]
        [True, False]
        """
        sigma, theta, slope = self
        # θ + kσ comes down to exactly 0, after which no block is opened.
        lands = sigma != 0 and both(positive(-sigma), integer(theta / sigma))
        starts = nonnegative(slope - sigma), nonnegative(theta + sigma), positive(slope + theta)
        return n == 1 or both(*starts, either(nonnegative(theta + sigma * (n - 1)), lands))

    def seat_all(self) -> Condition:
        """Say when they do so for every n."""
        sigma, theta, _ = self
        return both(self.seat(2), either(nonnegative(sigma), sigma != 0 and integer(theta / sigma)))

    def reach(self, n: int, k: int) -> Condition:
        """Say when, if they seat n items, they can put them in k blocks."""
        sigma, theta, slope = self
        opens = k == 1 or both(positive(theta + sigma), positive(theta + sigma * (k - 1)))
        return both(opens, k == n or positive(slope - sigma))

    def in_integers(self) -> tuple[int, int, int] | None:
        """Give σ, θ and s times their common denominator, if they are rational."""
        sigma, theta, slope = self
        if isinstance(sigma, Symbolic) or isinstance(theta, Symbolic):
            return None
        p, q, r, s = int(sigma.p), int(sigma.q), int(theta.p), int(theta.q)
        scale = lcm(q, s)
        return p * scale // q, r * scale // s, slope * scale


@dataclass(frozen=True)
class LinearRule:
    """Block j weighs (slope * n_j + intercept) * old, and a new block weighs `new`.

    The slope is 1, or else it is 0 and the intercept is 1. `old` and `new` are written in n and k.
    """

    slope: int
    intercept: Value
    old: Value
    new: Value

    def at(self, point: Point) -> LinearRule:
        """Give the rule with these values for some of its parameters."""
        return LinearRule(self.slope, *(at(x, point) for x in (self.intercept, self.old, self.new)))

    def weights(self, n: int, k: int) -> tuple[Value, Value]:
        """Give the weight of all the old blocks together, and that of a new one."""
        state = {"n": fmpq(n), "k": fmpq(k)}
        return at(self.old, state) * (self.intercept * k + self.slope * n), at(self.new, state)

    @cached_property
    def opening(self) -> Value:
        """The chance of a new block, in n and k."""
        return self.new / self.total if self.total != 0 else ZERO

    @property
    def total(self) -> Value:
        """The sum of all k + 1 weights, in n and k."""
        return self.old * (self.intercept * K + self.slope * N) + self.new

    @property
    def is_balanced(self) -> bool:
        """Say whether, as an identity, joining and opening have one chance in either order."""
        try:
            join, opening = self.old / self.total, self.opening
            after_joining = at(opening, {"n": N + 1})
            return join * after_joining - opening * at(join, {"n": N + 1, "k": K + 1}) == 0
        except (Undefined, ZeroDivisionError):
            return False

    @cached_property
    def pitman_yor(self) -> PitmanYorWeights | None:
        """Its weights as Pitman-Yor's, if new/old is θ + kσ for σ = -intercept and a constant θ."""
        if self.old == 0:
            return None
        theta = self.new / self.old + self.intercept * K
        return None if reads_state(theta) else PitmanYorWeights(-self.intercept, theta, self.slope)


class Structure:
    """A candidate's forms, each worked out when it is first asked for.

    >>> from ..formulas.reading import read_formula
    >>> rule = FormulaRule(read_formula("3 n_j - 1"), read_formula("k + 6"))
    >>> structure_of(rule).pitman_yor
    PitmanYorWeights(sigma=1/3, theta=2, slope=1)
    >>> eppf = FormulaEppf(read_formula("prod(2^n_j (n_j - 1)!)/(2^n n!)"))
    >>> form = structure_of(eppf).gibbs
    >>> form.sigma, form.row(3)
    (0, [1/6, 1/6, 1/6])
    """

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate

    @cached_property
    def equivalent(self) -> Candidate | None:
        """A simpler candidate that is declared to have the same law."""
        return self.candidate.equivalent()

    @cached_property
    def components(self) -> Sequence[tuple[Value, Candidate]]:
        """The weights and candidates whose mixture it is declared to be, if any."""
        return self.candidate.components()

    @cached_property
    def simplest(self) -> Candidate:
        """The simplest candidate that it equals, which may be itself."""
        match self.components:
            case [(weight, only)] if weight == 1:
                return structure_of(only).simplest
        return structure_of(self.equivalent).simplest if self.equivalent else self.candidate

    @cached_property
    def rewritten(self) -> Candidate:
        """The same, in formulas that show their recurrences: equal in value and in domain."""
        candidate = self.candidate
        if not isinstance(candidate, FormulaRule | FormulaEppf) or candidate.unknowns:
            return candidate
        result: Candidate = rewritten(candidate)
        structure_of(result).rewritten = result  # there is no more to gain
        return result

    @cached_property
    def ratios(self) -> ProductForm | None:
        """An EPPF's ratios p(c + j)/p(c), if it is in product form."""
        return product_form(self.rewritten) if isinstance(self.rewritten, FormulaEppf) else None

    @cached_property
    def rule(self) -> FormulaRule | None:
        """The rule in formulas that it is, or that its ratios are shown to be at every state.

        An EPPF has that rule's law for as many items as it is exchangeable and consistent.
        """
        if self.ratios:
            return self.ratios.rule if self.ratios.holds(self.ratios.regular) else None
        return self.candidate if isinstance(self.candidate, FormulaRule) else None

    @cached_property
    def linear(self) -> LinearRule | None:
        """Its rule, if the weights are linear in n_j. Then K_n is a Markov chain."""
        rule = self.rewritten if isinstance(self.rewritten, FormulaRule) else self.rule
        return None if self.candidate.unknowns or not rule else linear_rule(rule)

    @cached_property
    def pitman_yor(self) -> PitmanYorWeights | None:
        """Its weights, if they are in proportion to Pitman-Yor's at every state."""
        return self.linear.pitman_yor if self.linear else None

    @cached_property
    def plain_pitman_yor(self) -> PitmanYorWeights | None:
        """The same, if it is those weights times a positive number, with nothing cancelled."""
        rule = self.candidate
        if not isinstance(rule, FormulaRule) or rule.normalised or not (weights := self.pitman_yor):
            return None
        sigma, theta, slope = weights
        state = GenericState()
        try:
            old, has_old = rule.old_weight.at(state, N_J, J)
            new, has_new = rule.new_weight.at(state)
        except NoGenericForm:  # the weights were found only by rewriting the rule
            return None
        factor = old / (N_J * slope - sigma)
        plain = has_old is has_new is True and new - factor * (theta + K * sigma) == 0
        return weights if plain and not isinstance(factor, Symbolic) and factor > 0 else None

    @cached_property
    def gibbs(self) -> GibbsForm | None:
        """An EPPF's V and ρ, as it declares them or as its formula shows them."""
        if isinstance(self.candidate, FormulaEppf) and not self.candidate.unknowns:
            return _gibbs_form(self.candidate)
        return self.candidate.gibbs_form()


@cached
def structure_of(candidate: Candidate) -> Structure:
    """Give the candidate's structure, which remembers each form that has been worked out."""
    return Structure(candidate)


def hook(n: int, k: int) -> Blocks:
    """Give the state with n items in k blocks, all but one of them singletons."""
    return Blocks({1: n} if k == n else {n: 1} if k == 1 else {n - k + 1: 1, 1: k - 1})


def linear_rule(candidate: FormulaRule) -> LinearRule | None:
    """Give the rule's weights if, as they are written, they are linear in n_j."""
    state = GenericState()
    try:
        weight = candidate.old_weight.at(state, N_J, J)[0]
        new = candidate.new_weight.at(state)[0]
        first, second = (at(weight, {"n_j": ONE * size}) for size in (1, 2))
    except (NoGenericForm, Undefined, UndecidedError):
        return None
    # It is linear if it lies on the line through its values at n_j = 1 and 2.
    step = second - first
    if weight - first - step * (N_J - 1) != 0:
        return None
    slope, intercept, old = (0, ONE, first) if step == 0 else (1, first / step - 1, step)
    if _reads_blocks(old, new) and old != 0:  # a common factor may read them, since it cancels
        new, old = numerator_and_denominator(new / old)
    if reads_state(intercept) or _reads_blocks(old, new):
        return None
    return LinearRule(slope, intercept, old, new)


def _gibbs_form(candidate: FormulaEppf) -> GibbsForm | None:
    """Read V and ρ off a formula, and the discount σ too if ρ(m + 1)/ρ(m) is linear in m."""
    try:
        v, rho = map(Formula, gibbs_factors(candidate.formula))
        first, second = (rho.at(size=m)[0] for m in (1, 2))
    except (NoGenericForm, Undefined):
        return None

    def row(n: int) -> list[Value]:
        return [v.at(hook(n, k))[0] for k in range(1, n + 1)]

    # The ratios of ∏ ρ(n_j) by itself are ρ(n_j + 1)/ρ(n_j), which is to be c (n_j - σ).
    blocks = structure_of(FormulaEppf(call("prod", rho.expression), where=candidate.where))
    ratios = blocks.linear if blocks.ratios and blocks.ratios.holds(blocks.ratios.defined) else None
    if ratios is None or not ratios.slope or first == 0 or second == 0:
        long = FactoredFormula(rho.expression)
        return GibbsForm(
            row, lambda m: rho.at(size=m)[0], factors=lambda m: as_product(long.at(size=m)[0])
        )
    # ρ(m) = ρ(1) c^(m - 1) (1 - σ)_(m - 1), and the first two factors multiply to ρ(1)^k c^(n - k).
    return GibbsForm.with_discount(
        -ratios.intercept,
        lambda n: [x * first**k * ratios.old ** (n - k) for k, x in enumerate(row(n), 1)],
    )


def gibbs_factors(expression: Expression) -> tuple[Expression, Expression]:
    """Write a formula as V(n, k) ∏ ρ(n_j), and give V and ρ. Else raise `NoGenericForm`."""
    match expression:
        case _ if not _reads_sizes(expression):
            return expression, _ONE
        case Call("*", factors):
            vs, rhos = zip(*map(gibbs_factors, factors))
            return Call("*", vs), Call("*", rhos)
        case Call("/", sides):
            (v, rho), (below, rho_below) = map(gibbs_factors, sides)
            # As a power, since 1/prod(Γ(...)) is undefined at a pole, where 1/Γ is 0.
            return call("/", v, below), call("*", rho, call("^", rho_below, -1))
        case Call("^", [base, Number(m) as power]) if m.denominator == 1:
            v, rho = gibbs_factors(base)
            return call("^", v, power), call("^", rho, power)
        case Call("if", [test, x, y]) if _ZERO in (x, y) and not _reads_sizes(test):
            v, rho = gibbs_factors(y if x == _ZERO else x)
            return call("if", test, *(case if case == _ZERO else v for case in (x, y))), rho
        case Call("prod", [body]):
            if free_names(body) & STATE == {"n_j"} and not Formula(body).reads_blocks:
                return _ONE, body
            if is_call(body, "*", "/"):
                return gibbs_factors(
                    call(body.function, *(call("prod", x) for x in body.arguments))
                )
    raise NoGenericForm


def _reads_sizes(expression: Expression) -> bool:
    return uses(expression, "n_j") or calls(expression, "count")


def _reads_blocks(*values: Value) -> bool:
    """Say whether values from a generic state depend on more of it than n and k."""
    return any(map(is_state_name, parameters_of(*values) - {"n", "k"}))
