"""Read a random parameter as it is typed: one law by name, in a formula such as 1 + Poisson(2).

The law is a `Prior`, and a draw from it is called X. The parameter must stay in its model's range
at every value that X can take. That may restrict the other parameters, as theta = X does if the
range is theta > -sigma, and `range_left` finds the range that is left to them.

An `Expression` is a formula as a tree, a `Value` is an exact rational function, and a `Condition`
is built from `Relation`s on values. A `Region` decides questions about the points that meet a
condition.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..arithmetic.conditions import (
    SIGNS,
    Condition,
    Relation,
    both,
    conjuncts,
    failure,
    integer,
    nonnegative,
    positive,
    relation,
    rewrite,
    zero,
)
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Undefined,
    Value,
    factors_of,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ..candidates.candidate import Candidate
from ..errors import InputError
from ..formulas.evaluation import Formula, condition_of, value_of
from ..formulas.expression import (
    EVERYWHERE,
    Expression,
    Name,
    all_of,
    call,
    number,
    parameters,
    substitute,
)
from ..formulas.inputs import as_expression
from ..formulas.parsing.calls import read_call
from ..formulas.parsing.refusals import excerpt
from ..formulas.printing import plain
from ..formulas.reading import read_range
from ..formulas.writing import formula_of_condition
from ..laws.priors import distributions as laws
from .labels import Label, Substitution, spelling
from .parameters import read_values


class _Kind(NamedTuple):
    """A law by name: its arguments, their range, and what makes it from their values."""

    arguments: dict[str, int]  # each with the direction in which it moves the law
    range: str
    law: Callable[..., laws.Continuous | laws.Discrete]


_KINDS = {
    "Gamma": _Kind({"shape": 1, "rate": -1}, "shape > 0, rate > 0", laws.Gamma),
    "Exponential": _Kind({"rate": -1}, "rate > 0", lambda rate: laws.Gamma(ONE, rate)),
    "Beta": _Kind({"a": 1, "b": -1}, "a > 0, b > 0", laws.Beta),
    "Uniform": _Kind({"low": 0, "high": 0}, "low < high", lambda *ends: laws.Beta(ONE, ONE)),
    "Poisson": _Kind({"rate": 1}, "rate > 0", laws.Poisson),
    "Geometric": _Kind({"p": -1}, "0 < p < 1", lambda p: laws.NegativeBinomial(ONE, p)),
    "NegativeBinomial": _Kind({"r": 1, "p": -1}, "r > 0, 0 < p < 1", laws.NegativeBinomial),
    "BetaNegativeBinomial": _Kind(
        {"r": 1, "a": -1, "b": 1}, "r > 0, a > 0, b > 0", laws.BetaNegativeBinomial
    ),
}
_ONE_ORDER = ("Beta", "Uniform")  # every author gives their arguments in the same order
_START = re.compile(rf"(?<![A-Za-z_\\])({'|'.join(_KINDS)})\s*\(", re.IGNORECASE)
_DRAW = "Z999"  # stands for the law while the formula round it is read

KNOWN = ", ".join(f"{x}({', '.join(f'{y}=' for y in _KINDS[x].arguments)})" for x in _KINDS)


@dataclass(frozen=True)
class Prior:
    """A law by name. Uniform(low, high) is low + (high - low) X, for the `law` Beta(1, 1) of X."""

    kind: str
    arguments: tuple[Expression, ...]

    def subs(self, values: Substitution) -> Prior:
        return replace(self, arguments=tuple(substitute(x, values) for x in self.arguments))

    @property
    def law(self) -> laws.Continuous | laws.Discrete:
        """The law of X."""
        # A limit may be asked for at an open end of the range.
        if condition_of(self.where) is False:
            raise Undefined(f"{self.kind} outside its range")
        return _KINDS[self.kind].law(*map(value_of, self.arguments))

    @property
    def directions(self) -> list[tuple[Expression, int]]:
        """Each argument, with 1 if it raises X in law, and -1 if it lowers it."""
        return list(zip(self.arguments, _KINDS[self.kind].arguments.values()))

    @cached_property
    def where(self) -> Expression:
        """The values of its parameters at which it is a law."""
        stated = substitute(read_range(_KINDS[self.kind].range), self._by_name)
        return all_of(formula_of_condition(condition_of(stated)))

    def formula(self, x: Expression) -> Expression:
        """Write a draw from the prior in X."""
        if self.kind != "Uniform":
            return x
        low, high = self.arguments
        if low == number(0):
            return x if high == number(1) else call("*", high, x)
        return call("+", low, call("*", call("+", high, call("neg", low)), x))

    def support(self, x: Expression) -> Expression:
        """Give a range that holds X with probability 1."""
        if isinstance(self.law, laws.Discrete):
            return all_of(call("<=", 0, x), call("integer", x))
        below_1 = call("<", x, 1) if isinstance(self.law, laws.Beta) else EVERYWHERE
        return all_of(call("<", 0, x), below_1)

    def hull(self, x: Value) -> Condition:
        """Give the least interval that holds X."""
        if isinstance(self.law, laws.Discrete):
            return nonnegative(x)
        return both(positive(x), not isinstance(self.law, laws.Beta) or positive(1 - x))

    @property
    def label(self) -> Label:
        return spelling(self.kind, self._by_name)

    @property
    def _by_name(self) -> Substitution:
        """The arguments, by their names."""
        return dict(zip(_KINDS[self.kind].arguments, self.arguments))


class Variable(NamedTuple):
    """The X of a prior, under the name that it has in the model's formulas."""

    name: str
    prior: Prior


class RandomParameter(NamedTuple):
    """A parameter that is a formula in one draw from a prior."""

    prior: Prior
    around: Expression  # a formula in the draw

    @property
    def is_bare(self) -> bool:
        """Whether the parameter is the draw itself."""
        return self.around == Name(_DRAW)

    def formula(self, x: Expression) -> Expression:
        """Write the parameter in X, which has the prior's `law`."""
        return substitute(self.around, {_DRAW: self.prior.formula(x)})

    @property
    def label(self) -> Label:
        before, after = plain(self.around).split(_DRAW)
        return [x for x in (before, *self.prior.label, after) if x != ""]


def read_random(value: object, name: str) -> RandomParameter | None:
    """Read the argument `name`, or give None if it names no law.

    >>> plain(read_random("1 + poisson(2)", "m").formula(Name("X")))
    '1 + X'
    """
    if not isinstance(value, str) or not (start := _START.search(value)):
        return None
    subject, depth, end = f"{name}={excerpt(value)}", 0, len(value)
    for bracket in re.finditer(r"[()]", value[start.start() :]):
        if not (depth := depth + (1 if bracket[0] == "(" else -1)):
            end = start.start() + bracket.end()
            break
    outside = value[: start.start()], value[end:]
    if _START.search(outside[1]):
        raise InputError(f"{subject} has two laws: give each to a parameter of its own.")
    around = as_expression(f" {_DRAW} ".join(outside), name, block=False, state=False)
    if parameters(around) != (_DRAW,) or _DRAW in value:
        raise InputError(
            f"{subject} may have only numbers outside its law: write any other parameter into the "
            "model, as in pitman_yor(theta=t - sigma) with t=Exponential(1)."
        )
    kind = next(x for x in _KINDS if x.lower() == start[1].lower())
    return RandomParameter(_prior(kind, value[start.start() : end], subject), around)


def _prior(kind: str, text: str, subject: str) -> Prior:
    """Read the call of one law. `subject` is the whole argument, for a message."""
    names, (_, positional, keywords) = list(_KINDS[kind].arguments), read_call(text)
    by_position = len(names) == 1 or kind in _ONE_ORDER or not positional
    if not by_position or sorted([*names[: len(positional)], *keywords]) != sorted(names):
        usage = ", ".join(f"{name}=..." for name in names)
        raise InputError(f"{subject} must name its arguments as in {kind}({usage}).")
    if len(positional) > len(names):
        raise InputError(f"{subject} has too many arguments: write a decimal comma as a point.")
    given = read_values({**dict(zip(names, positional)), **keywords}).formulas
    prior = Prior(kind, tuple(given[name] for name in names))
    if Region().excludes(condition_of(prior.where)):
        raise InputError(f"{subject} is outside the law's range: {_KINDS[kind].range}.")
    return prior


def range_left(
    model: Candidate, formulas: Substitution, variables: list[Variable]
) -> Expression | None:
    """Give the range of the other parameters in which the priors stay in the model's, if any.

    The model is written in the variables, and `formulas` are its random parameters in them. Each
    variable in turn is eliminated from the range, and then the conditions that the rest imply are
    dropped.
    """
    proper = all_of(*(prior.where for _, prior in variables))
    defined = (Formula(x).at()[1] for x in formulas.values())
    needed = both(condition_of(model.stated_range), *defined)
    supports = [condition_of(prior.support(Name(name))) for name, prior in variables]
    for i, variable in enumerate(variables):
        needed = _throughout(needed, variable, both(condition_of(proper), *supports[i + 1 :]))
    kept = list(conjuncts(both(needed, condition_of(proper))))
    if Region().excludes(*kept):
        return None
    for x in kept[::-1]:
        if Region(both(*(y for y in kept if y != x))).simplify(x) is True:
            kept.remove(x)
    return all_of(formula_of_condition(both(*kept)))


def _throughout(condition: Condition, variable: Variable, known: Condition) -> Condition:
    """Give a condition on the other parameters under which this one holds at every value of X.

    It is sufficient, and may ask for more than is needed. `known` holds anyway. A factor that keeps
    its sign is dropped, and what is then linear in X is settled at the ends of the support.
    """
    name, prior = variable
    region, x = Region(both(known, condition_of(prior.support(Name(name))))), symbol(name)
    is_discrete = isinstance(prior.law, laws.Discrete)

    def signless(value: Value) -> Value:
        """Divide out each factor in X that has one sign throughout, taken as a positive number."""
        for factor, e in factors_of(value)[1]:
            for signed in factor, -factor:
                if name in factor.parameters and region.simplify(positive(signed)) is True:
                    value /= signed**e
        return value

    def everywhere(part: Relation) -> Condition:
        """Give a condition for one relation to hold at every X.

        A linear function is whole at 0, 1, 2, ... if it is at 0 and 1, and on an interval if it is
        whole and constant. It is >= 0 on (0, 1) if it is at both ends, and on a half-line if its
        start and its slope are. It is then > 0 if it is so at X = 0, for a discrete law, or else at
        one point inside.
        """
        value = signless(part.value) if part.kind in SIGNS else part.value
        if name not in parameters_of(value):
            return relation(part.kind, value)
        with suppress(Undefined):
            start, end = (at(value, {name: y}) for y in (ZERO, ONE))
            is_linear = value - start - (end - start) * x == 0
            if is_linear and part.kind == "integer":
                is_still = zero(numerator_and_denominator(end - start)[0])
                return both(integer(start), integer(end) if is_discrete else is_still)
            if is_linear and part.kind in (">", ">="):
                far = end if isinstance(prior.law, laws.Beta) else end - start
                inside = relation(part.kind, start if is_discrete else start + end)
                ends = both(nonnegative(start), nonnegative(far))
                return ends is not False and both(ends, Region(ends).simplify(inside))
        return region.excludes(failure(part))

    def throughout(part: Condition) -> Condition:
        """Different cases of an `or` may serve different X, which only the solver can show."""
        case_by_case = rewrite(part, everywhere)
        return region.excludes(failure(part)) if case_by_case is False else case_by_case

    return both(*map(throughout, conjuncts(condition)))
