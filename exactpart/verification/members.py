"""Give all of a formula's parameters rational values, again and again.

What does not depend on the values is worked out once: the range as a condition, the form of the
weights and, if there are many members, one proof for them all. A member is then a few polynomials
evaluated at a point.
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
from ..arithmetic.substitution import at, rational_function
from ..arithmetic.values import (
    ZERO,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
    rational,
)
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.factored import MAX_ITEMS
from ..candidates.generic import K, N
from ..candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..errors import ExactpartError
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
    """
    >>> from ..candidates.rules import FormulaRule
    >>> from ..formulas.reading import read_formula, read_range
    >>> rule = FormulaRule(read_formula("n_j"), read_formula("2a"), where=read_range("a > 0"))
    >>> member = members_of(rule).at({"a": read_formula("3")})
    >>> structure_of(member).pitman_yor
    PitmanYorWeights(sigma=0, theta=6, slope=1)
    """

    def __init__(self, candidate: C) -> None:
        self.names, self._candidate, self._count = candidate.parameters, candidate, 0
        self._shared = {x.name: getattr(candidate, x.name) for x in fields(candidate)}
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
        candidate, structure = self._candidate, structure_of(self._candidate)
        with suppress(ExactpartError):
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
        sigma, theta = self._function(weights.sigma), self._function(weights.theta)
        return lambda *point: PitmanYorWeights(sigma(*point), theta(*point), weights.slope)

    def _function(self, x: Value) -> Callable[..., Value]:
        names = self.names
        return rational_function(x, *names) or (lambda *point: at(x, dict(zip(names, point))))

    def _test(self, condition: Condition) -> Test:
        if isinstance(condition, bool):
            return lambda *point: condition
        if isinstance(condition, Junction):
            join, tests = (
                all if condition.kind == "and" else any,
                [*map(self._test, condition.parts)],
            )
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
    """Say when the odds of a new block, written in k - 1 and n - k, have terms of one sign."""
    if rule.old == 0:
        return False
    odds = at(rule.new / rule.old, {"k": K + 1, "n": N + K + 1})
    if any(atom.kind != "parameter" for atom in getattr(odds, "atoms", ())):
        return False
    sides = [
        [y for x in _coefficients(side, N) for y in _coefficients(x, K)]
        for side in numerator_and_denominator(odds)
    ]
    alike = (
        both(*(positive(s * x[0]) for x in sides), *(nonnegative(s * y) for x in sides for y in x))
        for s in (1, -1)
    )
    return both(positive(rule.slope + rule.intercept), either(*alike))


def _coefficients(polynomial: Value, variable: Value) -> list[Value]:
    (name,) = variable.parameters
    if name not in parameters_of(polynomial):
        return [polynomial]
    constant = at(polynomial, {name: ZERO})
    return [constant, *_coefficients((polynomial - constant) / variable, variable)]
