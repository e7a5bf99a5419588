"""Bound E[K_n] and its derivative while a model's one parameter runs over a span.

Only values of the parameter at which n items have a law count. The methods, quickest first:

- If block j's weight is linear in n_j, then K is a chain that stays or goes up by 1. Two such
  chains can be run so that they never cross, so E[K_n] grows with the chance of a new block.
- Under any rule, the mean from a state is an average of the means from its children.
- An EPPF is an average of the numbers of blocks, and a mixture of its components' means.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from math import inf, isqrt
from typing import Any, NamedTuple, TypeAlias

from flint import arb

from ...arithmetic.conditions import Condition, both, either, failure, nonnegative, positive, zero
from ...arithmetic.enclosures import Ball, bounds, enclose
from ...arithmetic.lifts import exactly
from ...arithmetic.regions import Region
from ...arithmetic.substitution import condition_at
from ...arithmetic.values import (
    ONE,
    Undefined,
    Value,
    generator,
    numerator_and_denominator,
    parameters_of,
    total,
)
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.generic import N_I, N_J, N_U, GenericState, J, K, N, NoGenericForm, reads_state
from ...candidates.gibbs_form import GibbsForm
from ...candidates.rules import FormulaRule, Rule
from ...candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ...combinatorics import class_size, composition_class_size, compositions, grow, shapes
from ...combinatorics.sizes import children_of
from ...errors import LimitError, UndecidedError
from ...formulas.evaluation import condition_of
from ...laws.block_counts import block_count_masses
from ...laws.costs import count_compositions, count_shapes
from ...laws.gibbs.pitman_yor import PitmanYorMoments
from ...laws.protocols import KnowsMean
from ...laws.request import Request
from ..enclosing.intervals import AT_ZERO, NONNEGATIVE, Interval, average
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox, derivative
from .of_families import HasOwnBounds, mean_bounds

MAX_STATES = 250_000
_FEW_STATES, _NEAR_BITS = 1_000, 5
_ITEMS = K + N_J - 1 + N_I  # n, written so that most signs show from each symbol's lower bound
_RISING, _FALLING = NONNEGATIVE, -NONNEGATIVE


class Step(NamedTuple):
    """The children of a state, each with a weight and its repeats; and when that is a law."""

    children: Sequence[tuple[Any, Value, int]]
    is_law: Condition


Steps: TypeAlias = Callable[[Any, int], Step]  # from a state and its number of items
Terms: TypeAlias = list[tuple[Value, int, Interval]]  # weights, repeats and means


@dataclass
class MeanBounds:
    """`mean_of` encloses the mean of a candidate with no parameter, such as a component."""

    candidate: Candidate
    name: str
    n: int
    limit: bool
    mean_of: Callable[[Candidate], Ball]
    is_exchangeable: Callable[[Candidate], bool]
    is_weighed: bool = False  # its slope is set against that of a mixture's weights
    _steps: dict[tuple[Any, int], Step] = field(default_factory=dict)

    def over(self, box: OpenBox, closely: bool) -> Bounds | None:
        """Give None if there is a law nowhere in the box."""
        if self.name not in self.candidate.parameters:
            return Bounds(Interval.of(self.mean_of(self.candidate)), lambda: AT_ZERO)
        # The range gets a box of its own: its cases do not bear on the mean's limit at an end.
        if (in_range := OpenBox(box.spans).holds(self._range)) is False:
            return None
        span = box.spans[self.name]
        if not in_range and self.cost > _FEW_STATES and None in span and span.bits < _NEAR_BITS:
            return self._anything  # the range may end close by, and a split costs far less
        found: Bounds | None = self._anything
        with suppress(LimitError, UndecidedError):
            found = self._by_structure(box, closely)
        if found is None:
            return None
        found = found._replace(values=found.values & self._anything.values)
        return found if in_range else found._replace(slope=lambda: None)

    @cached_property
    def cost(self) -> int:
        """About how many states one box takes."""
        if self._components:
            return sum(part.cost for _, part in self._components)
        if self.name not in self.candidate.parameters or isinstance(self.candidate, KnowsMean):
            return 1
        if self._linear:
            return 1 if self._linear.pitman_yor and not self.is_weighed else self.n**2 // 2
        if isinstance(self.candidate, HasOwnBounds):
            return MAX_STATES
        return self.n**2 if self._gibbs else self._states

    @cached_property
    def _states(self) -> int:
        if self.candidate.symmetric:
            return count_shapes(self.n) * (isqrt(self.n) if isinstance(self.candidate, Rule) else 1)
        return count_compositions(self.n)

    @cached_property
    def _range(self) -> Condition:
        return condition_of(self.candidate.stated_range)

    @cached_property
    def _anything(self) -> Bounds:
        return Bounds(Interval(arb(1), arb(self.n)))

    def _by_structure(self, box: OpenBox, closely: bool) -> Bounds | None:
        candidate = self.candidate
        if self._components:
            return self._of_mixture(box, closely)
        if isinstance(candidate, HasOwnBounds):
            found = mean_bounds(candidate, self.n, box, self.name)
            is_defined = box.holds(self._first_needs)
            return found if is_defined else Bounds(found.values)
        if self._linear and self._always(box, self._is_linear):
            return self._of_linear(box, self._linear, closely)
        if isinstance(candidate, Rule):
            is_short = self._linear and self._states > 20 * _FEW_STATES
            return self._of_chain(box, (1,), self._by_sizes, inf if is_short else self._states)
        is_ruled = self._linear and self._always(box, self._as_rule[1])
        if is_ruled and self._of_chain(box, (1,), self._by_sizes, inf) is None:
            return None
        return self._of_eppf(box)

    # Weights that are linear in n_j.

    @cached_property
    def _linear(self) -> LinearRule | None:
        rule = structure_of(self.candidate).linear
        return rule if rule and rule.old != 0 and self._as_rule[1] is not False else None

    @cached_property
    def _as_rule(self) -> tuple[Any, Condition, Condition]:
        """The rule of an EPPF's ratios, the condition for it to be the EPPF, and its needs."""
        eppf = self.candidate
        if not isinstance(eppf, FormulaEppf) or not (form := structure_of(eppf).ratios):
            return eppf, True, True
        try:
            first, needs = eppf.value((1,))
        except Undefined:
            return eppf, False, False
        rule, is_consistent = structure_of(form.rule).linear, False
        with suppress(NoGenericForm):
            is_consistent = bool(rule) and self._sums_to_1(form.rule, rule)
        return (
            form.rule,
            both(is_consistent, zero(first - 1), form.regular),
            both(needs, form.defined),
        )

    @staticmethod
    def _sums_to_1(rule: FormulaRule, linear: Any) -> bool:
        state = GenericState()
        old, new = rule.old_weight.at(state, N_J, J)[0], rule.new_weight.at(state)[0]
        scale = old / (N_J * linear.slope + linear.intercept)
        return bool(scale * (N * linear.slope + K * linear.intercept) + new == 1)

    @cached_property
    def _is_linear(self) -> Condition:
        """At a state, the model is its linear form times a positive number."""
        (rule, *conditions), linear, state = self._as_rule, self._linear, GenericState()
        assert linear
        try:
            old, has_old = rule.old_weight.at(state, N_J, J)
            _, has_new = rule.new_weight.at(state)
        except NoGenericForm:  # the linear form was found only by rewriting the rule
            return False
        scale = old / (N_J * linear.slope + linear.intercept)
        signs = both(
            positive(scale / linear.old), positive(scale) if linear.pitman_yor else nonnegative(old)
        )
        sums = not rule.normalised or self._sums_to_1(rule, linear)
        return both(*conditions, has_old, has_new, signs, sums)

    @cached_property
    def _any_state(self) -> Region:
        counts = (K - 1, N_I, N_J - 1, N_U - 1, J - 1, self.n - 1 - _ITEMS)
        return Region(both(*map(nonnegative, counts)))

    def _always(self, box: OpenBox, condition: Condition, given: Condition = True) -> bool:
        """Say whether the condition is proved at every state, throughout the box."""
        if not reads_state(condition):
            return box.holds(condition) is True
        fails = condition_at(both(failure(condition), given), {"n": _ITEMS})
        return Region(box.condition, self._any_state).excludes(fails)

    def _of_linear(self, box: OpenBox, rule: LinearRule, closely: bool) -> Bounds | None:
        size = self.n**2 // 2
        if size <= (MAX_STATES if self.is_weighed else 0 if rule.pitman_yor else _FEW_STATES // 10):
            return self._of_chain(box, 1, self._by_count, size)
        if weights := rule.pitman_yor:
            sigma, theta, slope = weights
            if (is_law := box.holds(self._seats)) is False:
                return None
            values, trend = self._of_pitman_yor(box, weights), box.trend(self.name, sigma, theta)
            if not is_law:
                varies = box.holds(
                    both(self.n > 1, positive(theta + sigma), positive(slope - sigma))
                )
                return Bounds(values, is_strict=bool(varies and trend and trend is not AT_ZERO))
            if not trend and parameters_of(sigma) and parameters_of(theta) and size > _FEW_STATES:
                trend = self._by_coupling(box, rule)
            if trend or size > MAX_STATES:
                return Bounds(values, lambda: trend)
            return self._of_chain(box, 1, self._by_count, size)
        old = rule.old * (N * rule.slope + K * rule.intercept)
        is_law = self._always(box, both(nonnegative(rule.new), positive(old + rule.new)))
        if not (trend := self._by_coupling(box, rule) if is_law else None):
            return self._of_chain(box, 1, self._by_count, size)
        found = closely and self._of_chain(box, 1, self._by_count, size)
        return Bounds((found or self._anything).values, lambda: trend)

    @cached_property
    def _seats(self) -> Condition:
        assert self._linear and self._linear.pitman_yor
        return self._linear.pitman_yor.seat(self.n)

    def _by_coupling(self, box: OpenBox, rule: LinearRule) -> Interval | None:
        """A state at which a new block would weigh less than 0 is not reached."""
        atoms = [x for x in getattr(rule.opening, "atoms", ()) if self.name in x.parameters]
        own = (generator(x) for x in atoms if x.parameters == {self.name})
        slope = derivative(rule.opening, self.name)
        if slope is None or any(box.smooth(x) is None for x in own):
            return None
        for side, trend in ((1, _RISING), (-1, _FALLING)):
            if self._always(box, nonnegative(slope * side), given=nonnegative(rule.opening)):
                return trend
        return None

    def _of_pitman_yor(self, box: OpenBox, weights: PitmanYorWeights) -> Interval:
        """E[K_n] = Σ_(i < n) (θ + σ)_i/(θ + 1)_i grows with σ and with θ, where θ + σ >= 0."""
        sigma, theta, slope = weights
        if any(0 in box.signs(numerator_and_denominator(x)[1]) for x in (sigma, theta)):
            return self._anything.values

        def mean(s: Ball, t: Ball, slope: int, otherwise: int) -> Ball:
            if not (s.is_finite() and t.is_finite() and s + t > 0 and s < slope):
                return arb(otherwise)
            corner = PitmanYorWeights(bounds(s)[0], bounds(t)[0], slope)
            return PitmanYorMoments(corner, (1, 1), self.n).mean(enclose)

        corners = zip(box.enclose(sigma), box.enclose(theta), (1, self.n))
        low, high = (mean(s, t, slope, otherwise) for s, t, otherwise in corners)
        if box.signs(sigma) == {-1}:  # there are -θ/σ species, at best equally likely
            high = high.min(mean(arb(-1), box.enclose(-theta / sigma).high, 0, self.n))
        return Interval.between(low, high)

    # Any rule.

    def _by_count(self, k: int, seated: int) -> Step:
        assert self._linear
        old, new = self._linear.weights(seated, k)
        return Step([(k, old, 1), (k + 1, new, 1)], _are_weights([old, new]))

    def _by_sizes(self, sizes: Any, seated: int) -> Step:
        rule = self._as_rule[0]
        weights, whole, needs = rule.weights(sizes)
        if rule.symmetric:
            children = [(child, weights[j], m) for child, j, m in children_of(sizes)]
        else:
            children = [(grow(sizes, j), w, 1) for j, w in enumerate(weights)]
        sums = not rule.normalised or zero(whole - 1)
        return Step(children, both(needs, sums, _are_weights([w for _, w, _ in children])))

    def _of_chain(self, box: OpenBox, start: Any, steps: Steps, size: float) -> Bounds | None:
        """Go down to the states that may be reached, and average back up."""
        room = inf if size <= MAX_STATES or (size < inf and not self.limit) else _FEW_STATES
        level, levels, is_whole = {start: True}, [], True  # is each state surely reached?
        for seated in range(1, self.n):
            below, edges = dict[Any, bool](), {}
            for state, is_reached in level.items():
                if (room := room - 1) < 0:
                    return self._anything
                if (state, seated) not in self._steps:
                    self._steps[state, seated] = Step([], False)
                    with suppress(Undefined, ZeroDivisionError):
                        self._steps[state, seated] = steps(state, seated)
                children, condition = self._steps[state, seated]
                is_law = box.holds(condition)
                if is_law is False and is_reached:
                    return None
                is_whole = is_whole and is_law is True
                edges[state] = [x for x in children if is_law is not False and 1 in box.signs(x[1])]
                for child, w, _ in edges[state]:
                    below[child] = below.get(child) or (is_reached and box.signs(w) == {1})
            level = below
            levels.append(edges)

        means = [{x: Interval.of(x if start == 1 else len(x)) for x in level}]
        for edges in reversed(levels):
            terms = {
                x: [(w, m, means[0][y]) for y, w, m in edges[x] if y in means[0]] for x in edges
            }
            means.insert(0, {x: _mean(box, terms[x]) for x in edges if terms[x]})

        def slope() -> Interval | None:
            slopes: Any = dict.fromkeys(level, AT_ZERO)
            for edges, own, later in reversed(list(zip(levels, means, means[1:]))):
                below, slopes = slopes, {}
                for x, children in edges.items():
                    gains = [later[y] - own[x] for y, _, _ in children]
                    if start == 1:  # one block more now is no fewer in the end
                        gains = [
                            g & (_RISING if y > x else _FALLING)
                            for g, (y, *_) in zip(gains, children)
                        ]
                    terms = [(w, m, below[y]) for y, w, m in children]
                    if (found := _slope(box, self.name, terms, gains)) is None:
                        return None
                    slopes[x] = found
            return slopes[start]

        return Bounds(means[0][start], lambda: slope() if is_whole else None) if means[0] else None

    # EPPFs.

    def _averaged(self, box: OpenBox, parts: list[tuple[Value, Bounds]], is_whole: bool) -> Bounds:
        mean = _mean(box, [(w, 1, part.values) for w, part in parts])

        def slope() -> Interval | None:
            terms = [(w, 1, own) for w, part in parts if (own := part.slope())]
            gains = [part.values - mean for _, part in parts]
            return _slope(box, self.name, terms, gains) if len(terms) == len(parts) else None

        return Bounds(mean, slope) if is_whole else Bounds(mean)

    @cached_property
    def _components(self) -> list[tuple[Value, MeanBounds]]:
        structure = structure_of(self.candidate)
        parts = [(ONE, structure.equivalent)] if structure.equivalent else structure.components
        is_weighed = self.is_weighed or bool(parameters_of(*(w for w, _ in parts)))
        return [(w, replace(self, candidate=x, is_weighed=is_weighed, _steps={})) for w, x in parts]

    @cached_property
    def _can_be_mixed(self) -> bool:
        """A rule has an EPPF only if it is exchangeable."""
        rules = (part.candidate for _, part in self._components if isinstance(part.candidate, Rule))
        return all(map(self.is_exchangeable, rules))

    def _of_mixture(self, box: OpenBox, closely: bool) -> Bounds | None:
        parts, is_whole = [], self._can_be_mixed and box.holds(self._first_needs) is True
        for weight, component in self._components:
            if 1 in box.signs(weight):
                if found := component.over(box, closely or component.is_weighed):
                    parts.append((weight, found))
                elif box.signs(weight) == {1}:
                    return None
                is_whole = is_whole and found is not None
        return self._averaged(box, parts, is_whole) if parts else None

    @cached_property
    def _first_needs(self) -> Condition:
        """When its formulas are defined, which its components or atoms may have forgotten."""
        eppf: Any = self.candidate
        try:
            return both(*(eppf.value(x)[1] for x in [(1,), (2,)][: self.n]))
        except Undefined:
            return False
        except UndecidedError:  # a numerical family has no formula to be undefined
            return True

    @cached_property
    def _gibbs(self) -> GibbsForm | None:
        return structure_of(self.candidate).gibbs if self._states > _FEW_STATES // 4 else None

    @cached_property
    def _law(self) -> tuple[dict[int, Value], Condition, Condition] | None:
        """An EPPF's P(K_n = k); a condition that a law needs; and one that is then enough."""
        eppf: Any = self.candidate
        n = self.n
        enough: Condition = True
        with suppress(LimitError, Undefined):
            if self._gibbs:
                masses = block_count_masses(Request(eppf, n, limit=self.limit)).by_outcome(exactly)
                values = [eppf.value((n - k, *[1] * k)) for k in range(n)]
                factors = [*self._gibbs.row(n), *map(self._gibbs.rho, range(1, n + 1))]
                enough = both(*map(nonnegative, factors))
            elif self._states <= MAX_STATES or not self.limit:
                states = list(shapes(n) if eppf.symmetric else compositions(n))
                count = class_size if eppf.symmetric else composition_class_size
                values, terms = list(map(eppf.value, states)), defaultdict(list)
                for sizes, (p, _) in zip(states, values):
                    terms[len(sizes)].append(p * count(sizes))
                masses = {k: total(terms[k]) for k in terms}
            else:
                return None
            signs = (both(needs, eppf.has_sign(p)) for p, needs in values)
            # Two masses may differ in sign on both sides of a pole that they share.
            pairs = pairwise(p for p in masses.values() if p != 0)
            alike = (either(zero(p), nonnegative(q / p)) for p, q in pairs)
            return masses, both(*signs, *alike, zero(total(masses.values()) - 1)), enough
        return None

    def _of_eppf(self, box: OpenBox) -> Bounds | None:
        if self._law is None:
            return self._anything
        masses, needed, enough = self._law
        possible = {k: p for k, p in masses.items() if 1 in box.signs(p)}
        if (is_law := box.holds(needed)) is False or not possible:
            return None
        parts = [(p, Bounds(Interval.of(k), lambda: AT_ZERO)) for k, p in possible.items()]
        return self._averaged(box, parts, bool(is_law and box.holds(enough)))


def _are_weights(weights: list[Value]) -> Condition:
    return both(*map(nonnegative, weights), either(*map(positive, weights)))


@lru_cache(maxsize=1 << 16)
def _ratio(x: Value, y: Value) -> Value:
    return x / y


def _shares(box: OpenBox, terms: Terms) -> tuple[list[Value], list[Interval]]:
    """Divide the weights by the largest, so that they stay finite at the ends of the range."""
    unit = max((w for w, _, _ in terms if box.signs(w) == {1}), key=box.size, default=ONE)
    ratios = [_ratio(w, unit) for w, _, _ in terms]
    shares = [box.enclose(x) & NONNEGATIVE for x in ratios]
    return ratios, [x * Interval.of(m) if m > 1 else x for x, (_, m, _) in zip(shares, terms)]


def _mean(box: OpenBox, terms: Terms) -> Interval:
    return average(_shares(box, terms)[1], [mean for _, _, mean in terms])


def _slope(box: OpenBox, name: str, terms: Terms, gains: list[Interval]) -> Interval | None:
    """Differentiate V = Σ w v/Σ w, given each v' and each v - V: Σ (w v' + w' (v - V))/Σ w."""
    ratios, shares = _shares(box, terms)
    shift = AT_ZERO
    for ratio, (_, m, _), gain in zip(ratios, terms, gains):
        if (slope := box.slope(ratio, name)) is None:
            return None
        if slope is not AT_ZERO:
            shift += slope * gain * Interval.of(m) if m > 1 else slope * gain
    return average(shares, [x for _, _, x in terms]) + shift * sum(shares[1:], shares[0]) ** -1
