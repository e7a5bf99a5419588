"""What makes a candidate quick to work with, read off its formulas and never off its name.

Nothing here judges a candidate: whether its values are probabilities is for the caller to ask.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import NamedTuple

from ..arithmetic.conditions import Condition, both, either, integer, nonnegative, positive
from ..arithmetic.substitution import Point, at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
    rational,
)
from ..caching import cached
from ..errors import UndecidedError
from ..formulas.evaluation import Blocks, Formula
from ..formulas.expression import Call, Expression, Number, call, parts
from ..formulas.writing import formula_of
from .candidate import Candidate
from .eppfs import FormulaEppf
from .generic import N_J, GenericState, J, K, N, NoGenericForm, is_state_name, reads_state
from .gibbs_form import GibbsForm
from .product_form import ProductForm, product_form
from .rewriting import rewritten
from .rules import FormulaRule

_ZERO, _ONE = Number(Fraction(0)), Number(Fraction(1))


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

    @cached_property
    def formulas(self) -> tuple[Formula, Formula]:
        return Formula(formula_of(self.old)), Formula(formula_of(self.new))

    def at(self, point: Point) -> LinearRule:
        return LinearRule(self.slope, *(at(x, point) for x in (self.intercept, self.old, self.new)))

    def weights(self, n: int, k: int) -> tuple[Value, Value]:
        """Give the weight of all the old blocks together, and that of a new one."""
        state = hook(n, k)
        old, new = self.formulas
        return old.at(state)[0] * (self.intercept * k + self.slope * n), new.at(state)[0]

    @cached_property
    def opening(self) -> Value:
        """The chance of a new block, in n and k."""
        return self.new / self.total if self.total != 0 else ZERO

    @property
    def total(self) -> Value:
        return self.old * (self.intercept * K + self.slope * N) + self.new

    @property
    def is_balanced(self) -> bool:
        """Say whether, as an identity, joining and opening have one chance in either order."""
        try:
            join, opening = self.old / self.total, self.opening
            after_joining = at(opening, {"n": N + 1})
            return bool(join * after_joining - opening * at(join, {"n": N + 1, "k": K + 1}) == 0)
        except (Undefined, ZeroDivisionError):
            return False

    @cached_property
    def pitman_yor(self) -> PitmanYorWeights | None:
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
        return self.linear.pitman_yor if self.linear else None

    @cached_property
    def plain_pitman_yor(self) -> PitmanYorWeights | None:
        """The same, if it is those weights times a positive number, with nothing cancelled."""
        rule = self.candidate
        if not isinstance(rule, FormulaRule) or rule.normalised or not (weights := self.pitman_yor):
            return None
        state, (sigma, theta, slope) = GenericState(), weights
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
        weight, new = candidate.old_weight.at(state, N_J, J)[0], candidate.new_weight.at(state)[0]
        first, second = (at(weight, {"n_j": ONE * size}) for size in (1, 2))
    except (NoGenericForm, Undefined, UndecidedError):
        return None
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
    try:
        v, rho = map(Formula, _separated(candidate.formula))
        first, second = (rho.at(size=m)[0] for m in (1, 2))
    except (NoGenericForm, Undefined):
        return None

    def row(n: int) -> list[Value]:
        return [v.at(hook(n, k))[0] for k in range(1, n + 1)]

    blocks = structure_of(FormulaEppf(call("prod", rho.expression), where=candidate.where))
    ratios = blocks.linear if blocks.ratios and blocks.ratios.holds(blocks.ratios.defined) else None
    if ratios is None or not ratios.slope or first == 0 or second == 0:
        return GibbsForm(row, lambda m: rho.at(size=m)[0])
    # ρ(m) = ρ(1) c^(m - 1) (1 - σ)_(m - 1), and the first two factors multiply to ρ(1)^k c^(n - k).
    return GibbsForm.with_discount(
        -ratios.intercept,
        lambda n: [x * first**k * ratios.old ** (n - k) for k, x in enumerate(row(n), 1)],
    )


def _separated(expression: Expression) -> tuple[Expression, Expression]:
    """Write a formula as V(n, k) ∏ ρ(n_j), and give V and ρ."""
    if not isinstance(expression, Call) or not _reads_sizes(expression):
        return expression, _ONE
    function, inside = expression.function, expression.arguments
    if function == "*":
        vs, rhos = zip(*map(_separated, inside))
        return Call(function, vs), Call(function, rhos)
    if function == "/":  # as a power, since 1/prod(Γ(...)) is undefined at a pole where 1/Γ is 0
        (v, rho), (below, rho_below) = map(_separated, inside)
        return call("/", v, below), call("*", rho, call("^", rho_below, -1))
    if function == "^" and isinstance(inside[1], Number) and rational(inside[1].value).q == 1:
        v, rho = _separated(inside[0])
        return call("^", v, inside[1]), call("^", rho, inside[1])
    if function == "if" and _ZERO in inside[1:] and not _reads_sizes(inside[0]):
        v, rho = _separated(inside[2] if inside[1] == _ZERO else inside[1])
        return call("if", inside[0], *(x if x == _ZERO else v for x in inside[1:])), rho
    if function == "prod":
        body = Formula(inside[0])
        if body.reads == {"n_j"} and not body.reads_blocks:
            return _ONE, inside[0]
        if isinstance(inside[0], Call) and inside[0].function in ("*", "/"):
            factors = tuple(call("prod", x) for x in inside[0].arguments)
            return _separated(Call(inside[0].function, factors))
    raise NoGenericForm


def _reads_sizes(expression: Expression) -> bool:
    return any(
        getattr(part, "name", "") == "n_j" or getattr(part, "function", "") == "count"
        for part in parts(expression)
    )


def _reads_blocks(*values: Value) -> bool:
    return any(map(is_state_name, parameters_of(*values) - {"n", "k"}))
