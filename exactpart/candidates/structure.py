"""Structure that makes a model quick to work with, read off its formulas and never off its name.

- `linear_rule`: block j weighs (s n_j + t) A(n, k), and a new block B(n, k). The number of blocks
  is then a Markov chain, whether or not the rule is exchangeable.
- `pitman_yor_weights`: the special case in which the weights are n_j - σ and θ + kσ.
- `structure_of`: an EPPF V(n, k) ∏ ρ(n_j), which is a `GibbsForm`, or a `Mixture` of candidates.

Nothing here judges a candidate: whether its values are probabilities is for the caller to ask.

A subclass of `Candidate` declares what it knows of itself by defining one method:

    def structure(self) -> GibbsForm | Mixture | None:
        return GibbsForm.with_discount(self.sigma, self.exact_row, balls=self.enclosed_row)
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

from ..arithmetic.conditions import both, integer
from ..arithmetic.enclosures import Ball, sign
from ..arithmetic.factorials import rising
from ..arithmetic.substitution import at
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
from ..formulas.evaluation import Blocks, Formula
from ..formulas.expression import Call, Expression, Number, Unknown, call, parts
from ..formulas.writing import formula_of
from .candidate import Candidate
from .eppfs import FormulaEppf
from .generic import N_J, GenericState, J, K, N, NoGenericForm, is_state_name, reads_state
from .product_form import product_form
from .rules import FormulaRule

_ZERO, _ONE = Number(Fraction(0)), Number(Fraction(1))


class PitmanYorWeights(NamedTuple):
    """Weights in proportion to s n_j - σ and θ + kσ, whose total is s n + θ.

    The slope s is 1, but for the coupon collector, who has s = 0, σ = -1 and θ = m.
    """

    sigma: Value
    theta: Value
    slope: int = 1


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

    def weights(self, n: int, k: int) -> tuple[Value, Value]:
        """Give the weight of all the old blocks together, and that of a new one."""
        state = hook(n, k)
        old, new = self.formulas
        return old.at(state)[0] * (self.intercept * k + self.slope * n), new.at(state)[0]

    @cached_property
    def opening(self) -> Value:
        """The chance of a new block, in n and k."""
        return self.new / self._total if self._total != 0 else ZERO

    @property
    def _total(self) -> Value:
        return self.old * (self.intercept * K + self.slope * N) + self.new

    @property
    def is_balanced(self) -> bool:
        """Say whether, as an identity, joining and opening have one chance in either order."""
        try:
            join, opening = self.old / self._total, self.opening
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


@dataclass(frozen=True)
class GibbsForm:
    """p(c) = V(n, k) ∏ ρ(n_j). If `sigma` is given, then ρ(m) is exactly (1 - σ)_(m - 1).

    `row(n)` gives V(n, 1), ..., V(n, n) exactly. `balls(n)`, if given, encloses the same row at
    FLINT's working precision, and must give exactly `arb(0)` where V is 0.
    """

    row: Callable[[int], Sequence[Value]]
    rho: Callable[[int], Value]
    sigma: Value | None = None
    balls: Callable[[int], Sequence[Ball]] | None = None
    normalised: bool = False  # whether V is, by its definition, what makes p sum to 1 at each n

    @classmethod
    def with_discount(
        cls,
        sigma: Value,
        row: Callable[[int], Sequence[Value]],
        balls: Callable[[int], Sequence[Ball]] | None = None,
    ) -> GibbsForm:
        return cls(row, lambda m: rising(1 - sigma, ONE * (m - 1)), sigma, balls)


class Mixture(NamedTuple):
    """Σ weight * component, where each component is a law at every n that the mixture is."""

    components: Sequence[tuple[Value, Candidate]]


@runtime_checkable
class Structured(Protocol):
    def structure(self) -> GibbsForm | Mixture | None: ...


def hook(n: int, k: int) -> Blocks:
    """Give the state with n items in k blocks, all but one of them singletons."""
    return Blocks({1: n} if k == n else {n: 1} if k == 1 else {n - k + 1: 1, 1: k - 1})


def linear_rule(candidate: Candidate) -> LinearRule | None:
    """Describe a rule whose weights are linear in n_j, or give None.

    An EPPF is described through its ratios p(c + j)/p(c), which say what its law is only for as
    many items as it is exchangeable.

    >>> from ..formulas.reading import read_formula
    >>> linear_rule(FormulaRule(read_formula("2 n_j + 2"), read_formula("k")))
    LinearRule(slope=1, intercept=1, old=2, new=(k))
    """
    if _has_unknowns(candidate):
        return None
    if isinstance(candidate, FormulaEppf) and (form := product_form(candidate)):
        if not form.holds(form.regular):  # or else p(c + j) may be other than p(c) times the ratio
            return None
        candidate = form.rule
    if not isinstance(candidate, FormulaRule):
        return None
    state = GenericState()
    try:
        weight, new = candidate.old_weight.at(state, N_J, J)[0], candidate.new_weight.at(state)[0]
        first, second = (at(weight, {"n_j": ONE * size}) for size in (1, 2))
    except (NoGenericForm, Undefined, ZeroDivisionError):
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


def pitman_yor_weights(candidate: Candidate) -> PitmanYorWeights | None:
    """Give σ and θ, however the model was written. For an EPPF, see `linear_rule`.

    >>> from ..formulas.reading import read_formula
    >>> pitman_yor_weights(FormulaRule(read_formula("3 n_j - 1"), read_formula("k + 6")))
    PitmanYorWeights(sigma=1/3, theta=2, slope=1)
    """
    rule = linear_rule(candidate)
    return rule.pitman_yor if rule else None


def structure_of(candidate: Candidate) -> GibbsForm | Mixture | None:
    """Give the structure that a candidate declares, or the Gibbs form of its formula.

    >>> from ..formulas.reading import read_formula
    >>> form = structure_of(FormulaEppf(read_formula("prod(2^n_j (n_j - 1)!)/(2^n n!)")))
    >>> form.sigma, form.row(3)
    (0, [1/6, 1/6, 1/6])
    """
    if isinstance(candidate, Structured):
        return candidate.structure()
    if not isinstance(candidate, FormulaEppf) or _has_unknowns(candidate):
        return None
    try:
        v, rho = map(Formula, _separated(candidate.formula))
        first, second = (rho.at(size=m)[0] for m in (1, 2))
    except (NoGenericForm, Undefined):
        return None

    def row(n: int) -> list[Value]:
        return [v.at(hook(n, k))[0] for k in range(1, n + 1)]

    form = product_form(FormulaEppf(call("prod", rho.expression), where=candidate.where))
    ratios = (
        linear_rule(form.rule) if form and form.holds(both(form.defined, form.regular)) else None
    )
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


def _has_unknowns(candidate: Candidate) -> bool:
    return any(isinstance(x, Unknown) for f in candidate.formulas.values() for x in parts(f))


def unwrapped(candidate: Candidate) -> Candidate:
    """Give the simplest candidate that this one is declared to equal, which may be itself."""
    match candidate.structure() if isinstance(candidate, Structured) else None:
        case Mixture([(weight, only)]) if weight == 1:
            return unwrapped(only)
    return candidate


def is_written_plainly(candidate: Candidate, weights: PitmanYorWeights) -> bool:
    """Say whether the rule is these weights times a positive number, with nothing cancelled."""
    if not isinstance(candidate, FormulaRule) or candidate.normalised:
        return False
    state, (sigma, theta, slope) = GenericState(), weights
    old, has_old = candidate.old_weight.at(state, N_J, J)
    new, has_new = candidate.new_weight.at(state)
    factor = old / (N_J * slope - sigma)
    plain = has_old is has_new is True and new - factor * (theta + K * sigma) == 0
    return plain and not isinstance(factor, Symbolic) and factor > 0


def seats(weights: PitmanYorWeights, n: int) -> bool:
    """Say whether these weights give probabilities to each of n items.

    No block may weigh less than 0, and θ + kσ must not be negative before it has been 0.

    >>> from flint import fmpq
    >>> [seats(PitmanYorWeights(fmpq(-2), fmpq(5)), n) for n in (3, 4)]
    [True, False]
    """
    sigma, theta, slope = weights
    if sign(slope - sigma) < 0 or sign(theta + sigma) < 0 or sign(slope + theta) <= 0:
        return n == 1
    return sign(theta + sigma * max(n - 1, 1)) >= 0 or integer(theta / sigma) is True
