"""Decide whether a rule's weights are, for every n, the full conditionals of a law of n items.

Such a law is the rule's *joint law*: the one that a Gibbs sampler draws from if it takes an item
out and reseats it by the rule. `reseating.py` settles any one n. Two arguments settle them all. At
a state c of n items in k blocks, let w_j be the weight of block j, and h_j = w_j/w_new.

1. Suppose that the weights are in proportion to u(n_j, n) and o(k, n). Then N items have the law

       p ∝ ∏_(i<k) o(i, N - 1) · ∏_j ∏_(m<n_j) u(m, N - 1),

   since one more item multiplies this product by u if it joins a block, and by o if it opens one.
   One of the two may vanish. The other lets the sampler get from anywhere to the singletons, or to
   one block, so the law is unique. The rule need give probabilities only where p is not 0.

2. Suppose that a new block is always open. Then p can be built up from the singletons, and it is
   well defined exactly when, at each state c of N - 2 items and for any two blocks i and j,

       h_i(c + new) h_j(c + i) = h_j(c + new) h_i(c + j).

Both are put to the prover at a generic state, whose counts are symbols. A *flaw* is a condition on
that state under which an argument fails, and the prover has to rule it out for every n.
A refutation always comes from listing one n. A parameter is free if no range mentions it: the signs
need then hold at only some of its values, as in `check`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from ..arithmetic.conditions import (
    Condition,
    both,
    either,
    failure,
    nonnegative,
    nonzero,
    positive,
    zero,
)
from ..arithmetic.indexed import closed_form
from ..arithmetic.substitution import at, holds_at, over
from ..arithmetic.values import ONE, ZERO, Undefined, Value, is_polynomial, parameters_of, symbol
from ..caching import cached
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.generic import N_I, N_J, N, NoGenericForm, is_block_symbol
from ..candidates.rules import Rule
from ..certificates.counterexamples import Counterexample, TwoWays
from ..combinatorics import Composition, shape_of
from ..errors import ExactpartError, InputError, LimitError, UndecidedError
from ..families.composite import Composite, Part
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Call, Expression, call, calls, free_names, number, product_of
from ..formulas.writing import formula_of
from ..laws.request import Request
from ..models.labels import Words
from ..verification.prover.obligations import GenericRule
from ..verification.prover.states import Obligation
from ..verification.validity import Validity
from ..verification.verdict import refutation
from .reseating import Reseating

_NO_ARGUMENT = NoGenericForm, Undefined, ZeroDivisionError, UndecidedError, LimitError
_ONE = number(1)
_FIRST_LOOK = 7  # items that are listed before a proof is tried
_POINTS = 50  # simple values of the parameters that are tried


def unnormalised_joint(rule: Rule) -> Eppf:
    """Give the joint law up to a factor for each n, or raise the smallest witness against it."""
    last = 24 if rule.symmetric and not rule.parameters else 12  # about a second of listing
    for n in range(2, last + 1):
        if Reseating(Request(rule, n)).conflict:
            raise _witness(rule, n)
        if n == _FIRST_LOOK:
            Validity.of(rule).require_probabilities(n)
            with suppress(*_NO_ARGUMENT):
                generic = GenericRule(rule)
                if any(_rules_out(rule, partial(_flaws_of_product, x)) for x in ("k", "n_j")):
                    return _product(generic)
                if _has_equal_ratios(generic) and _rules_out(rule, _flaws_of_signs):
                    return Spread((Part(rule, ()),))
    raise UndecidedError(
        f"The rule has a joint law for each n up to {last}, but there is no proof for all n. "
        "stationary_law gives what its Gibbs sampler draws at any one n."
    )


def _witness(rule: Rule, n: int) -> ExactpartError:
    """Give the error for a conflict at n items, with values of any parameters that show it."""
    region = rule.region()
    for point in islice(region.simple_points([*rule.parameters]), _POINTS):
        with suppress(InputError):  # the weights may be no probabilities at these values
            sampler = Reseating(Request(rule.at(point), n))
            if holds_at(region.condition, point) and sampler.conflict:
                cause = TwoWays([(way[::2], sampler.odds(*way)) for way in sampler.conflict])
                found = Counterexample(n, "conditionals", point, cause=cause)
                return refutation(rule, found).as_error()
    return UndecidedError(f"The rule may have no joint law at n = {n}, but no values show that.")


def _rules_out(rule: Rule, flaws: Callable[[GenericRule], list[Condition]]) -> bool:
    """Say whether it is proved that no state has a flaw, at some values of any free parameters.

    The sampler goes to states that seating in order may never reach, so all states are asked about.
    """
    for point in islice(rule.region().simple_points([*rule.free_parameters]), _POINTS):
        with suppress(*_NO_ARGUMENT):
            generic = GenericRule(rule.at(point))
            anywhere = (Obligation("sign", x, reachable_only=False) for x in flaws(generic))
            if not any(map(generic.states.may_meet, anywhere)):
                return True
    return False


def _improper(generic: GenericRule) -> list[Condition]:
    """List the ways for the weights at a state to be no probabilities."""
    return [x.condition for x in generic.sign_obligations + generic.form_obligations]


# The first argument.


def _factors(generic: GenericRule) -> dict[str, Expression]:
    """Give u and o, each by the count that it may read.

    They are the weights as typed if those are plain, and otherwise make a singleton weigh 1.
    """
    rule = generic.rule
    reads_blocks = rule.old_weight.reads_blocks or rule.new_weight.reads_blocks
    if not reads_blocks and free_names(rule.old).isdisjoint({"n", "k"}):
        return {"n_j": rule.old, "k": rule.new}
    singleton = rule.old_weight.at(generic.state, ONE)[0]
    u, o = generic.old / singleton, generic.new / singleton
    if "k" in parameters_of(u) or any(map(is_block_symbol, parameters_of(u, o))):
        raise NoGenericForm
    return {"n_j": formula_of(u), "k": formula_of(o)}


def _flaws_of_product(never_zero: str, generic: GenericRule) -> list[Condition]:
    """It needs u, o >= 0 up to their first zeros, and probabilities where the product is not 0.

    There each count is 1, or else its factor was positive one step earlier. Past a zero, u and o
    may have any sign, but the product's formula still needs them to be defined. `never_zero` is
    the count whose factor may not vanish.
    """
    flaws, improper = [], _improper(generic)
    for name, formula in _factors(generic).items():
        factor, defined_if = Formula(formula).at(generic.state, N_J)
        earlier = symbol(name) - 1
        reached = either(zero(earlier), positive(at(factor, {name: earlier})))
        is_bad = nonnegative(-factor) if name == never_zero else positive(-factor)
        flaws += [failure(defined_if), both(reached, is_bad)]
        improper = [both(reached, x) for x in improper]
    return flaws + improper


def _product(generic: GenericRule) -> FormulaEppf:
    """Write its p, in which n counts all the items: one more than the rule is shown."""
    cohesion, v = (_product_below(x, name, generic) for name, x in _factors(generic).items())
    blocks = cohesion if cohesion == _ONE else call("prod", cohesion)
    return FormulaEppf(product_of([x for x in (v, blocks) if x != _ONE]))


def _product_below(x: Expression, name: str, generic: GenericRule) -> Expression:
    """Multiply x over the values 1, ..., m - 1 of the count m of this name, as one does by hand.

    So α n_j^r gives α^(n_j - 1) (n_j - 1)!^r. For one item the product is empty, and must be 1 even
    if x is undefined at n = 0.
    """
    count, varying = symbol(name) - 1, {name, "n"}
    length = formula_of(count)
    match x:
        case _ if varying.isdisjoint(free_names(x)):
            return x if x == _ONE else call("^", x, length)
        # A quotient by Γ has a value at a pole, where Γ alone has none.
        case Call("*" | "/" | "sqrt", operands) if not calls(x, "Gamma", "factorial"):
            return call(x.function, *(_product_below(y, name, generic) for y in operands))
        case Call("^", (base, power)) if varying.isdisjoint(free_names(power)):
            return call("^", _product_below(base, name, generic), power)
    i = symbol("#i")
    term = at(Formula(x).at(generic.state, N_J)[0], {name: i, "n": N - 1})
    if term == i:
        return call("factorial", length)
    for function, slope in ("rf", 1), ("ff", -1):
        if is_polynomial(first := term - slope * (i - 1)) and "#i" not in parameters_of(first):
            return call(function, formula_of(first), length)
    run = "prod over", term, i, ONE, count
    return formula_of(closed_form(*run) or over(*run))


# The second argument.


def _flaws_of_signs(generic: GenericRule) -> list[Condition]:
    """It needs probabilities at every state, and a new block that is open."""
    return [*_improper(generic), zero(generic.new)]


def _has_equal_ratios(generic: GenericRule) -> bool:
    """Say whether its identity is proved, at every value of the parameters."""

    def h(size: Value, joined: Value) -> Value:
        state = generic.state.child(joined)
        return generic.rule.old_weight.at(state, size)[0] / generic.rule.new_weight.at(state)[0]

    gap = h(N_I, ZERO) * h(N_J, N_I) - h(N_J, ZERO) * h(N_I, N_J)
    flaw = Obligation("balance", nonzero(gap), two_blocks=True, reachable_only=False)
    return not generic.states.may_meet(flaw)


class Spread(Composite):
    """Its p, which has no formula. The one part is the rule, whose ratios are multiplied out."""

    symmetric = True

    @cached
    def _sampler(self, n: int) -> Reseating:
        return Reseating(Request(self.parts[0].candidate, n))

    def value(self, sizes: Composition) -> Result:
        n = sum(sizes)
        if n > 1 and self._sampler(n).conflict:  # at a free value that the proof does not cover
            raise InputError(f"At these values the rule has no joint law of {n} items.")
        return self._sampler(n).joint(shape_of(sizes)) if n > 1 else ONE, True

    def description(self) -> Words:
        return ["the law with the full conditionals ", *self.parts[0].candidate.description()]
