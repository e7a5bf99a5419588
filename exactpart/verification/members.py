"""Give all of a formula's parameters rational values, again and again.

A family is a candidate with parameters, such as crp(alpha), and a member is that candidate at one
point of its range, such as crp(3). A sampler may ask for a new member at every step. So what does
not depend on the values is worked out once: the range as a condition, the form of the weights and,
if there are many members, one proof for them all. A member is then a few polynomials evaluated at a
point.

This only saves time. A member is marked as exchangeable only if it lies in a part of the range for
which the family has been proved. Any other is checked in the usual way when it is first used. A
point is passed as one rational for each parameter, in the order of `names`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from ..arithmetic.conditions import (
    Condition,
    Junction,
    both,
    either,
    nonnegative,
    positive,
    relation,
)
from ..arithmetic.polynomials import coefficients_in
from ..arithmetic.substitution import at, rational_function
from ..arithmetic.values import (
    Undefined,
    Value,
    is_rational_function,
    numerator_and_denominator,
    rational,
)
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.factored import MAX_ITEMS
from ..candidates.generic import K, N
from ..candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..errors import InputError, UndecidedError
from ..formulas.evaluation import condition_of
from ..formulas.expression import EVERYWHERE, Float, Number, all_of, substitute
from ..formulas.writing import formula_of_condition
from .validity import Validity

C = TypeVar("C", bound=Candidate)
Test = Callable[..., bool]

_MANY = 10  # members, after which one proof is the cheaper


class _Proved(NamedTuple):
    holds: Test  # at a point of the part of the range that the proof covers
    weights: Callable[..., PitmanYorWeights | None]


class Members(Generic[C]):
    """The members of one family. `members_of` gives the one that remembers its work.

    >>> from ..candidates.rules import FormulaRule
    >>> from ..formulas.reading import read_formula, read_range
    >>> rule = FormulaRule(read_formula("n_j"), read_formula("2a"), where=read_range("a > 0"))
    >>> member = members_of(rule).at({"a": read_formula("3")})
    >>> structure_of(member).pitman_yor
    PitmanYorWeights(sigma=0, theta=6, slope=1)
    """

    def __init__(self, candidate: C) -> None:
        self.names = candidate.parameters
        self._candidate = candidate
        self._count = 0
        self._shared = {x.name: vars(candidate)[x.name] for x in fields(candidate)}
        self._shared.update(where=EVERYWHERE, unknowns=candidate.unknowns)
        self._is_in_range = self._test(condition_of(candidate.stated_range))
        plain = structure_of(candidate).plain_pitman_yor
        self._plain = self._weights(plain) if plain else None

    def at(self, values: Mapping[str, Number]) -> C | None:
        """Give the member with a value for each name, or None if that is not in the range."""
        point = [rational(values[name].value) for name in self.names]
        if not self._is_in_range(*point):
            return None
        # This is `subs`, less the dataclass's constructor, which would take much of the time.
        member = object.__new__(type(self._candidate))
        formulas = {name: substitute(x, values) for name, x in self._candidate.formulas.items()}
        floats = *self._candidate.floats, *[x for x in values.values() if isinstance(x, Float)]
        vars(member).update(self._shared, **formulas, floats=floats)
        structure = structure_of(member)
        self._count += 1
        if self._plain:
            structure.pitman_yor = structure.plain_pitman_yor = self._plain(*point)
        elif self._count > _MANY and (proved := self._proved) and proved.holds(*point):
            with suppress(Undefined, ZeroDivisionError):
                structure.pitman_yor = proved.weights(*point)
                Validity.of(member).accept_proof(structure.pitman_yor)
        return member

    @cached_property
    def _proved(self) -> _Proved | None:
        """Try a proof for the values at which a linear rule's weights are plainly positive."""
        candidate = self._candidate
        structure = structure_of(self._candidate)
        # A family that cannot be proved only loses the short cut. A fault of ours must still show.
        with suppress(InputError, UndecidedError, Undefined):
            linear = (structure_of(structure.ratios.rule) if structure.ratios else structure).linear
            if linear and (signs := _plainly_positive(linear)) is not False:
                signs = both(
                    signs, candidate.value((1,))[1] if isinstance(candidate, Eppf) else True
                )
                part = replace(
                    candidate, where=all_of(candidate.where, formula_of_condition(signs))
                )
                if not part.free_parameters and Validity(part).verdict(MAX_ITEMS).proof:
                    weights = structure_of(part).pitman_yor
                    at_point = self._weights(weights) if weights else lambda *point: None
                    return _Proved(self._test(condition_of(part.where)), at_point)
        return None

    def _weights(self, weights: PitmanYorWeights) -> Callable[..., PitmanYorWeights]:
        sigma = self._function(weights.sigma)
        theta = self._function(weights.theta)
        return lambda *point: PitmanYorWeights(sigma(*point), theta(*point), weights.slope)

    def _function(self, x: Value) -> Callable[..., Value]:
        """Turn a value into a function of the point."""
        names = self.names
        return rational_function(x, *names) or (lambda *point: at(x, dict(zip(names, point))))

    def _test(self, condition: Condition) -> Test:
        """Turn a condition into a function of the point. It is false where a value is undefined."""
        if isinstance(condition, bool):
            return lambda *point: condition
        if isinstance(condition, Junction):
            join = all if condition.kind == "and" else any
            tests = [*map(self._test, condition.parts)]
            return lambda *point: join(test(*point) for test in tests)
        value = self._function(condition.value)

        def test(*point: Value) -> bool:
            try:
                return relation(condition.kind, value(*point)) is True
            except (Undefined, ZeroDivisionError):
                return False

        return test


@cached
def members_of(candidate: C) -> Members[C]:
    return Members(candidate)


def _plainly_positive(rule: LinearRule) -> Condition:
    """Give a condition on the parameters under which every weight is positive at every state.

    The odds of a new block are a quotient of polynomials in k - 1 and n - k, which are both >= 0.
    They are positive if all the coefficients have one sign, and the two constant terms are not 0.
    """
    if rule.old == 0:
        return False
    odds = at(rule.new / rule.old, {"k": K + 1, "n": N + K + 1})
    if not is_rational_function(odds):
        return False
    sides = [
        [y for x in coefficients_in(side, "n") for y in coefficients_in(x, "k")]
        for side in numerator_and_denominator(odds)
    ]
    alike = (
        both(*(positive(s * x[0]) for x in sides), *(nonnegative(s * y) for x in sides for y in x))
        for s in (1, -1)
    )
    return both(positive(rule.slope + rule.intercept), either(*alike))
