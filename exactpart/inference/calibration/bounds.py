"""Bound E[K_n] and its derivative while a model's one parameter runs over a span.

K_n is the number of blocks among n items. Only values of the parameter at which n items have a law
count. An `OpenBox` encloses exact values in `Interval`s, and decides conditions, for the whole span
at once. `Bounds` holds an interval for the mean, and one for its slope if there is a law
throughout. A `Candidate` is a `Rule`, which gives weights to the next item's seats, or an `Eppf`.

Three answers are possible. Bounds, which may be as weak as 1 <= E[K_n] <= n; bounds with a slope;
or None, which claims that no value in the span gives a law. The methods, quickest first:

- Pitman-Yor's mean has a closed form that grows with σ and with θ.
- If block j's weight is linear in n_j, then K is a chain that stays or goes up by 1. Two such
  chains can be run so that they never cross, so E[K_n] grows with the chance of a new block.
- Under any rule, the mean from a state is an average of the means from its children.
- An EPPF is an average of the numbers of blocks, and a mixture of its components' means.

In conditions on every state, the symbols N and K count the items and the blocks, J is a block's
place, N_J its size, and N_U the size of any block. N_I stands for the items that are left over.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from math import inf, isqrt

from flint import arb

from ...arithmetic.conditions import Condition, both, either, failure, nonnegative, positive, zero
from ...arithmetic.enclosures import Ball, bounds, enclose
from ...arithmetic.lifts import as_ball, cached_by_precision, exactly
from ...arithmetic.regions import Region
from ...arithmetic.substitution import condition_at
from ...arithmetic.values import (
    ONE,
    Undefined,
    Value,
    atoms_of,
    generator,
    numerator_and_denominator,
    parameters_of,
    total,
)
from ...caching import cached
from ...candidates.candidate import Candidate
from ...candidates.eppfs import Eppf, FormulaEppf
from ...candidates.generic import N_I, N_J, N_U, GenericState, J, K, N, NoGenericForm, reads_state
from ...candidates.gibbs_form import GibbsForm
from ...candidates.rules import FormulaRule, Rule
from ...candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ...combinatorics import (
    Composition,
    class_size,
    composition_class_size,
    compositions,
    grow,
    shapes,
)
from ...combinatorics.sizes import children_of
from ...errors import LimitError, UndecidedError
from ...formulas.evaluation import condition_of
from ...laws.block_counts import block_count_masses
from ...laws.costs import count_compositions, count_shapes
from ...laws.gibbs.pitman_yor import PitmanYorMoments
from ...laws.protocols import KnowsMean
from ...laws.request import Request
from ...verification.validity import Validity
from ..enclosing.derivatives import derivative
from ..enclosing.intervals import AT_ZERO, NONNEGATIVE, NONPOSITIVE, Interval
from ..enclosing.isolation import Bounds
from ..enclosing.open_boxes import OpenBox
from .averages import Step, Weighted, bounds_of_chain
from .of_families import HasOwnBounds, mean_bounds

MAX_STATES = 250_000  # that are visited for one box
_FEW_STATES = 1_000  # which cost little
_NEAR_BITS = 5  # an infinite span whose finite end is so short starts near 0
_ITEMS = K + N_J - 1 + N_I  # n, written so that most signs show from each symbol's lower bound


@dataclass
class MeanBounds:
    """The bounds for one candidate, its parameter `name`, and n items.

    `limit` says whether the limits on work apply. `mean_of` encloses the mean of a candidate with
    no parameter, such as a component.
    """

    candidate: Candidate
    name: str
    n: int
    limit: bool
    mean_of: Callable[[Candidate], Ball]
    is_weighed: bool = False  # its slope is set against that of a mixture's weights

    def over(self, box: OpenBox, closely: bool) -> Bounds | None:
        """Bound the mean in the box, or give None if it is proved that there is no law there.

        Unless `closely`, a known sign of the slope will do, with no close bound on the values.
        """
        if self.name not in self.candidate.parameters:
            return Bounds(Interval.of(self._constant_mean()), lambda: AT_ZERO)
        # The range gets a box of its own: its cases do not bear on the mean's limit at an end.
        if (in_range := OpenBox(self.name, box.span).holds(self.stated_range)) is False:
            return None
        starts_near_0 = None in box.span and box.span.bits < _NEAR_BITS
        if not in_range and self.cost > _FEW_STATES and starts_near_0:
            return self._anything  # the range may end close by, and a split costs far less
        try:
            found = self._by_structure(box, closely)
        except (LimitError, UndecidedError, Undefined):  # a method that fails shows nothing
            return self._anything
        if found is None:
            return None
        values = found.values & self._anything.values
        found = found._replace(values=values)
        return found if in_range else found._replace(slope=lambda: None)

    @cached_by_precision
    def _constant_mean(self) -> Ball:
        return self.mean_of(self.candidate)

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
        """About how many shapes, or compositions, a walk over block sizes visits."""
        if self.candidate.symmetric:
            return count_shapes(self.n) * (isqrt(self.n) if isinstance(self.candidate, Rule) else 1)
        return count_compositions(self.n)

    @cached_property
    def stated_range(self) -> Condition:
        return condition_of(self.candidate.stated_range)

    @cached_property
    def _anything(self) -> Bounds:
        """What is true of every law."""
        return Bounds(Interval(arb(1), arb(self.n)))

    def _by_structure(self, box: OpenBox, closely: bool) -> Bounds | None:
        """Take the first method that applies."""
        candidate = self.candidate
        if self._components:
            return self._of_mixture(box, closely)
        if isinstance(candidate, HasOwnBounds):
            found = mean_bounds(candidate, self.n, box)
            return found if box.holds(self._first_needs) else Bounds(found.values)
        if self._linear and self._always(box, self._is_linear):
            return self._of_linear(box, self._linear, closely)
        if isinstance(candidate, Rule):
            # A linear rule with many states is followed only a little way, until the box is split.
            is_short = self._linear and self._states > 20 * _FEW_STATES
            return self._of_chain(box, inf if is_short else self._states)
        # The rule of an EPPF's ratios may show within a few items that there is no law.
        is_ruled = self._linear and self._always(box, self._as_rule[1])
        if is_ruled and self._of_chain(box, inf) is None:
            return None
        return self._of_eppf(box)

    # Weights that are linear in n_j.

    @cached_property
    def _linear(self) -> LinearRule | None:
        """The rule's linear form: block j weighs (slope · n_j + intercept) · old, and a new one
        `new`.
        """
        rule = structure_of(self.candidate).linear
        return rule if rule and rule.old != 0 and self._as_rule[1] is not False else None

    @cached_property
    def _as_rule(self) -> tuple[Candidate, Condition, Condition]:
        """The candidate as a rule, the condition for that to have its law, and for it to be
        defined.

        For an EPPF p in product form, the rule has the ratios p(c + j)/p(c). Any other stands for
        itself.
        """
        eppf = self.candidate
        if not isinstance(eppf, FormulaEppf) or not (form := structure_of(eppf).ratios):
            return eppf, True, True
        try:
            first, needs = eppf.value((1,))
        except Undefined:
            return eppf, False, False
        linear, is_consistent = structure_of(form.rule).linear, False
        with suppress(NoGenericForm):
            is_consistent = linear is not None and _sums_to_1(form.rule, linear)
        return (
            form.rule,
            both(is_consistent, zero(first - 1), form.regular),
            both(needs, form.defined),
        )

    @cached_property
    def _is_linear(self) -> Condition:
        """The condition, at a state, that the model is its linear form times a positive number."""
        (rule, *conditions), linear, state = self._as_rule, self._linear, GenericState()
        assert linear and isinstance(rule, FormulaRule)
        try:
            old, has_old = rule.old_weight.at(state, N_J, J)
            _, has_new = rule.new_weight.at(state)
        except NoGenericForm:  # the linear form was found only by rewriting the rule
            return False
        scale = old / (N_J * linear.slope + linear.intercept)
        signs = both(
            positive(scale / linear.old), positive(scale) if linear.pitman_yor else nonnegative(old)
        )
        sums = not rule.normalised or _sums_to_1(rule, linear)
        return both(*conditions, has_old, has_new, signs, sums)

    @cached_property
    def _any_state(self) -> Region:
        """A region that holds every state of fewer than n items."""
        counts = (K - 1, N_I, N_J - 1, N_U - 1, J - 1, self.n - 1 - _ITEMS)
        return Region(both(*map(nonnegative, counts)))

    def _always(self, box: OpenBox, condition: Condition, given: Condition = True) -> bool:
        """Say whether the condition is proved at every state, throughout the box."""
        if not reads_state(condition):
            return box.holds(condition) is True
        fails = condition_at(both(failure(condition), given), {"n": _ITEMS})
        return Region(box.condition, self._any_state).excludes(fails)

    def _of_linear(self, box: OpenBox, rule: LinearRule, closely: bool) -> Bounds | None:
        """Use a closed form or a coupling if there is one, and else follow the chain of (n, k)."""
        size = self.n**2 // 2
        by_chain = partial(self._of_chain, box, size, by_count=True)
        if self.is_weighed and size <= MAX_STATES:  # the slope's size is needed, not just its sign
            return by_chain()
        if size <= (0 if rule.pitman_yor else _FEW_STATES // 10):
            return by_chain()
        if weights := rule.pitman_yor:
            sigma, theta, slope = weights
            if (is_law := box.holds(weights.seat(self.n))) is False:
                return None
            values, trend = self._of_pitman_yor(box, weights), box.trend(sigma, theta)
            if not is_law:
                # The mean grows strictly with σ and θ if the second item can both open and join.
                varies = box.holds(both(positive(theta + sigma), positive(slope - sigma)))
                return Bounds(values, is_strict=bool(varies and trend and trend is not AT_ZERO))
            if not trend and parameters_of(sigma) and parameters_of(theta) and size > _FEW_STATES:
                trend = self._by_coupling(box, rule)
            return Bounds(values, lambda: trend) if trend or size > MAX_STATES else by_chain()
        old = rule.old * (N * rule.slope + K * rule.intercept)
        is_law = self._always(box, both(nonnegative(rule.new), positive(old + rule.new)))
        if not (trend := self._by_coupling(box, rule) if is_law else None):
            return by_chain()
        found = closely and by_chain()
        return Bounds((found or self._anything).values, lambda: trend)

    def _by_coupling(self, box: OpenBox, rule: LinearRule) -> Interval | None:
        """Give the sign of the mean's slope, if the chance of a new block has it at every state.

        A state at which a new block would weigh less than 0 is not reached, so it is left out.
        """
        own = (generator(x) for x in atoms_of(rule.opening) if x.parameters == {self.name})
        slope = derivative(rule.opening, self.name)
        if slope is None or any(box.smooth(x) is None for x in own):
            return None
        for side, trend in ((1, NONNEGATIVE), (-1, NONPOSITIVE)):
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
            return as_ball(PitmanYorMoments(corner, (1, 1), self.n).mean(enclose))

        corners = zip(box.enclose(sigma), box.enclose(theta), (1, self.n))
        low, high = (mean(s, t, slope, otherwise) for s, t, otherwise in corners)
        if box.signs(sigma) == {-1}:  # there are -θ/σ species, at best equally likely
            high = high.min(mean(arb(-1), box.enclose(-theta / sigma).high, 0, self.n))
        return Interval.between(low, high)

    # Any rule.

    @cached
    def _step(self, state: Composition, seated: int, by_count: bool) -> Step:
        """Give the children of a state, which is (k,) if `by_count`, and else the block sizes."""
        if by_count and self._linear:
            (k,) = state
            old, new = self._linear.weights(seated, k)
            return Step([(state, old, 1), ((k + 1,), new, 1)], _are_weights([old, new]))
        rule = self._as_rule[0]
        assert isinstance(rule, Rule)
        try:
            weights, whole, needs = rule.weights(state)
        except Undefined:
            # If the model's own formula has no value at a state, no law reaches that state.
            # A rule that was derived from an EPPF shows nothing by having none.
            if rule is self.candidate:
                return Step([], False)
            raise
        if rule.symmetric:
            children = [(child, weights[j], m) for child, j, m in children_of(state)]
        else:
            children = [(grow(state, j), w, 1) for j, w in enumerate(weights)]
        sums = not rule.normalised or zero(whole - 1)
        return Step(children, both(needs, sums, _are_weights([w for _, w, _ in children])))

    def _of_chain(self, box: OpenBox, size: float, by_count: bool = False) -> Bounds | None:
        """Follow a chain of about `size` states or, if those are too many, its first few."""
        is_affordable = size <= MAX_STATES or (size < inf and not self.limit)
        room = inf if is_affordable else _FEW_STATES
        return bounds_of_chain(box, self.n, self._step, by_count, room)

    # EPPFs.

    def _averaged(self, box: OpenBox, parts: list[tuple[Value, Bounds]], is_whole: bool) -> Bounds:
        """Average some bounds with exact weights. There is a slope only if the law `is_whole`."""
        weighted = Weighted(box, [(w, 1) for w, _ in parts])
        mean = weighted.mean([part.values for _, part in parts])

        def slope() -> Interval | None:
            slopes = [own for _, part in parts if (own := part.slope())]
            gains = [part.values - mean for _, part in parts]
            return weighted.slope(slopes, gains) if len(slopes) == len(parts) else None

        return Bounds(mean, slope) if is_whole else Bounds(mean)

    @cached_property
    def _components(self) -> list[tuple[Value, MeanBounds]]:
        """The weights and parts of a mixture. A model that equals a simpler one has that as its
        only part.
        """
        structure = structure_of(self.candidate)
        parts = [(ONE, structure.equivalent)] if structure.equivalent else structure.components
        is_weighed = self.is_weighed or bool(parameters_of(*(w for w, _ in parts)))
        return [(w, replace(self, candidate=x, is_weighed=is_weighed)) for w, x in parts]

    @cached_property
    def _can_be_mixed(self) -> bool:
        """A rule has an EPPF only if it is exchangeable."""
        rules = (part.candidate for _, part in self._components if isinstance(part.candidate, Rule))
        return all(Validity.of(rule).is_exchangeable(self.n) for rule in rules)

    def _of_mixture(self, box: OpenBox, closely: bool) -> Bounds | None:
        """Average the components. If one that surely has weight has no law, the mixture
        has none.
        """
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
        eppf = self.candidate
        assert isinstance(eppf, Eppf)
        try:
            return both(*(eppf.value(x)[1] for x in [(1,), (2,)][: self.n]))
        except Undefined:
            return False
        except UndecidedError:  # a numerical family has no formula to be undefined
            return True

    @cached_property
    def _gibbs(self) -> GibbsForm | None:
        """The EPPF as V(n, k) ∏ ρ(n_j), if it is such and the shapes are too many to list
        quickly.
        """
        return structure_of(self.candidate).gibbs if self._states > _FEW_STATES // 4 else None

    @cached_property
    def _law(self) -> tuple[dict[int, Value], Condition, Condition] | None:
        """An EPPF's P(K_n = k); a condition that a law needs; and one that is then enough."""
        eppf, n = self.candidate, self.n
        assert isinstance(eppf, Eppf)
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
        """Average the numbers of blocks, with their exact probabilities as weights."""
        if self._law is None:
            return self._anything
        masses, needed, enough = self._law
        possible = {k: p for k, p in masses.items() if 1 in box.signs(p)}
        if (is_law := box.holds(needed)) is False or not possible:
            return None
        parts = [(p, Bounds(Interval.of(k), lambda: AT_ZERO)) for k, p in possible.items()]
        return self._averaged(box, parts, bool(is_law and box.holds(enough)))


def _are_weights(weights: list[Value]) -> Condition:
    """The condition that none is negative, and that they are not all 0."""
    return both(*map(nonnegative, weights), either(*map(positive, weights)))


def _sums_to_1(rule: FormulaRule, linear: LinearRule) -> bool:
    """Say whether a linear rule's weights, as they are written, add up to 1 at every state."""
    state = GenericState()
    old, new = rule.old_weight.at(state, N_J, J)[0], rule.new_weight.at(state)[0]
    scale = old / (N_J * linear.slope + linear.intercept)
    return scale * (N * linear.slope + K * linear.intercept) + new == 1
