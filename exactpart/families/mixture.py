"""A mixture: pick one model at random, once, and let it partition all the items.

Its EPPF is Σ w_i p_i(c). A seating rule has an EPPF only for as many items as it is exchangeable,
so a rule among the components is asked for its verdict first.
"""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ..arithmetic.conditions import Condition, both, implies, nonnegative, nonzero
from ..arithmetic.values import Undefined, Value, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.python_functions import Seen
from ..candidates.structure import Mixture
from ..combinatorics import Composition
from ..display.report import joined, line_text
from ..errors import InputError, RefutedError
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Call, Expression, all_of, parameters, substitute
from ..models.model import Label, Model
from ..models.parameters import narrowed
from ..models.probabilities import listed, read_distribution
from ..models.spelling import as_model
from .family import Entry, model_of

ENTRY = Entry(
    "mixture([(w1, model1), (w2, model2), ...])",
    "p = w1*p1 + w2*p2 + ...",
    "weights >= 0 that sum to 1",
)


@dataclass(frozen=True)
class Component:
    weight: Expression
    candidate: Candidate
    label: Label

    def subs(self, values: Mapping[str, Expression]) -> Component:
        label = tuple(x if isinstance(x, str) else substitute(x, values) for x in self.label)
        return Component(substitute(self.weight, values), self.candidate.subs(values), label)


class _SeenByEach(list[Seen]):
    def include(self, other: _SeenByEach) -> None:
        for own, theirs in zip(self, other):
            own.include(theirs)


@dataclass(frozen=True)
class MixtureEppf(Eppf):
    components: tuple[Component, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        own = (x for c in self.components for x in (*parameters(c.weight), *c.candidate.parameters))
        return tuple(dict.fromkeys([*own, *parameters(self.where)]))

    @property
    def stated_range(self) -> Expression:
        """`where` holds the components' ranges, but for what their functions have since shown."""
        candidates = (c.candidate for c in self.components)
        return all_of(
            self.where, *(c.stated_range for c in candidates if c.stated_range != c.where)
        )

    @property
    def symmetric(self) -> bool:
        return all(c.symmetric or not isinstance(c, Eppf) for _, c in self.structure().components)

    @property
    def tolerance(self) -> float | None:
        return max(c.candidate.tolerance or 0 for c in self.components) or None

    @property
    def seen(self) -> _SeenByEach:
        """What the components' functions have shown, for a worker to report."""
        return _SeenByEach(getattr(c.candidate, "seen", Seen()) for c in self.components)

    def with_tolerance(self, tolerance: float | None) -> Self:
        fresh = (
            replace(c, candidate=c.candidate.with_tolerance(tolerance)) for c in self.components
        )
        return replace(self, components=tuple(fresh))

    def subs(self, values: Mapping[str, Expression]) -> Self:
        components = tuple(c.subs(values) for c in self.components)
        return replace(self, components=components, where=substitute(self.where, values))

    @cached_property
    def _terms(self) -> list[tuple[Value, Condition, Model]]:
        """Each weight that is not 0, with its needs and its model in the mixture's range."""
        terms, where = [], self.where
        is_list = isinstance(where, Call) and where.function == "and"
        conditions = where.arguments if isinstance(where, Call) and is_list else (where,)
        for c in self.components:
            weight, defined_if = Formula(c.weight).at()
            own = {*c.candidate.parameters}
            ranges = (x for x in conditions if own & {*parameters(x)})
            candidate = replace(c.candidate, where=all_of(c.candidate.where, *ranges))
            if weight != 0:
                terms.append((weight, defined_if, Model(candidate, c.label)))
        return terms

    def structure(self) -> Mixture:
        return Mixture([(weight, model.candidate) for weight, _, model in self._terms])

    def value(self, sizes: Composition) -> Result:
        terms, conditions = [], []
        for weight, has_weight, model in self._terms:
            p, defined_if = _component_value(model, sizes)
            terms.append(weight * p)
            conditions += [has_weight, defined_if is True or implies(nonzero(weight), defined_if)]
        if self.tolerance and (names := self.parameters):
            raise InputError(
                "A component of the mixture is known only within a tolerance, which cannot be "
                f"mixed with symbols: give {' and '.join(names)} a value."
            )
        return total(terms), both(*conditions)

    def has_sign(self, p: Value) -> Condition:
        """Exact components are >= 0 wherever the mixture is defined, so the weights settle it."""
        signed = [p] if self.tolerance else [weight for weight, _, _ in self._terms]
        return both(*map(nonnegative, signed))

    def description(self) -> list[str | Expression]:
        terms = ([c.weight, " of ", *c.label] for c in self.components)
        return ["a mixture: ", *(x for term in joined(list(terms), [", "]) for x in term)]


def _component_value(model: Model, sizes: Composition) -> Result:
    """Give a component's p(c). No other component may make up for its being negative."""
    candidate = model.candidate
    if isinstance(candidate, Eppf):
        p, defined_if = candidate.value(sizes)
        defined_if = defined_if if candidate.tolerance else both(defined_if, candidate.has_sign(p))
    else:
        try:
            p = model.eppf_value(sizes)
        except RefutedError as error:
            message = f"The component {model!r} has no EPPF, so it cannot be mixed. {error}"
            raise RefutedError(message, error.verdict) from None
        defined_if = not candidate.free_parameters or nonnegative(p)
    if defined_if is False:
        raise Undefined(f"the component {line_text(model.label)}, which is negative there")
    return p, defined_if


def mixture(components: Any, *, where: Any = None) -> Model:
    """Pick one of these (weight, model) pairs with its weight, and follow that model throughout.

    A parameter that two components name is one parameter. Mixing `dirichlet_multinomial` over m
    gives a mixture of finite mixtures.

    >>> mixture([("1/2", "crp(1)"), ("1/2", "crp(2)")]).eppf((2,))  # 1/2 · 1/2 + 1/2 · 1/3
    Fraction(5, 12)
    """
    pairs = [listed(pair) or [] for pair in listed(components) or []]
    if not pairs or any(len(pair) != 2 or isinstance(pair[0], Model) for pair in pairs):
        raise InputError(
            f"components={reprlib.repr(components)} must be a list of (weight, model) pairs, "
            "as in mixture([(1/2, crp(1)), (1/2, crp(2))])."
        )
    models = [as_model(model) for _, model in pairs]
    masses = read_distribution("weight", [weight for weight, _ in pairs])
    parts = tuple(Component(w, x.candidate, x.label) for w, x in zip(masses.formulas, models))
    for model in models:
        model.parameters  # noqa: B018  (a function shows its symbols only when it is called)
    sizes = (getattr(model.candidate, "largest_n", None) for model in models)
    eppf = MixtureEppf(
        parts,
        largest_n=min(filter(None, sizes), default=None),
        symbols={name: x for model in models for name, x in model.candidate.symbols.items()},
    )
    eppf = narrowed(eppf, all_of(masses.where, *(x.candidate.stated_range for x in models)))
    spelled = joined([["(", c.weight, ", ", *c.label, ")"] for c in parts], [", "])
    label = ["mixture([", *(x for pair in spelled for x in pair), "])"]
    result = model_of(eppf, label, where, *masses.inputs)
    result.narrowed |= any(model.narrowed and model.where for model in models)
    return result
