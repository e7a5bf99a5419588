"""A mixture: pick one model at random, once, and let it partition all the items.

Its EPPF is Σ w_i p_i(c). A seating rule has an EPPF only for as many items as it is exchangeable,
so a rule among the components is asked for its verdict first.
"""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ..arithmetic.conditions import Condition, both, implies, nonnegative, nonzero
from ..arithmetic.products import Product
from ..arithmetic.values import Undefined, Value, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.structure import structure_of
from ..certificates.certificate import SAME_LAW, Theorem
from ..combinatorics import Composition
from ..display.report import Row
from ..display.sentences import joined, line_text, prose
from ..errors import InputError, RefutedError
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import Expression, parameters, substitute
from ..formulas.presentation import to_cell
from ..laws import sampling
from ..laws.block_counts import block_count_masses
from ..laws.masses import Masses, mixed
from ..laws.mixed_counts import MixedCounts
from ..laws.request import Request
from ..laws.shapes import shape_masses
from ..models.model import Model
from ..models.probabilities import listed, read_distribution
from ..models.requests import make_request
from ..models.samplers import sampler_of
from ..verification.prover.attempt import ProofAttempt
from ..verification.routes import from_parts
from ..verification.validity import LawOfItems, Shortcut, Validity
from .composite import Composite, Part, model_from
from .family import Family
from .spelling import as_model

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "mixture",
    "[(w1, model1), (w2, model2), ...]",
    "p = w1*p1 + w2*p2 + ...",
    "weights >= 0 that sum to 1",
)

MIXING = Theorem(
    "its components",
    "If $p_1, …, p_m$ are exchangeable and consistent, and the weights $w_i ≥ 0$ sum to 1, "
    "then so is $Σ_i w_i p_i$.",
    "Symmetry and the addition rule are linear in $p$, and $p(1) = Σ_i w_i = 1$.",
)


@dataclass(frozen=True)
class Component(Part):
    weight: Expression

    def subs(self, values: Mapping[str, Expression]) -> Self:
        return replace(super().subs(values), weight=substitute(self.weight, values))


@dataclass(frozen=True)
class MixtureEppf(Composite[Component]):
    @property
    def parameters(self) -> tuple[str, ...]:
        own = (x for c in self.parts for x in (*parameters(c.weight), *c.candidate.parameters))
        return tuple(dict.fromkeys([*own, *parameters(self.where)]))

    @property
    def symmetric(self) -> bool:
        return all(c.symmetric or not isinstance(c, Eppf) for _, c in structure_of(self).components)

    @property
    def numerical(self) -> bool:
        return any(c.numerical for _, c in structure_of(self).components)

    @cached_property
    def _terms(self) -> list[tuple[Value, Condition, Component]]:
        """Each weight that is not 0, where it is defined, and its part in the mixture's range."""
        weights = ((*Formula(c.weight).at(), c) for c in self.parts)
        return [(w, defined_if, c.within(self.where)) for w, defined_if, c in weights if w != 0]

    def components(self) -> list[tuple[Value, Candidate]]:
        return [(weight, part.candidate) for weight, _, part in self._terms]

    def value(self, sizes: Composition) -> Result:
        terms, conditions = [], []
        for weight, has_weight, part in self._terms:
            p, defined_if = _component_value(part, sizes)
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

    def prove(self) -> ProofAttempt | None:
        weights, candidates = zip(*structure_of(self).components)
        if not self.region().has_only_probabilities(weights):
            return None
        if len(candidates) == 1:
            return from_parts(candidates, SAME_LAW)
        return from_parts(candidates, MIXING, self._premises)

    def _premises(self) -> list[Row]:
        weights = [to_cell(weight) for weight, _ in structure_of(self).components]
        return [Row("Weights", [*joined(weights, ", "), *prose(" are $≥ 0$ and sum to 1")])]

    def is_known_exchangeable(self, n: int) -> bool:
        return all(_validity(c).is_known_exchangeable(n) for _, c in structure_of(self).components)

    def require_law(self, n: int, shortcut: Shortcut) -> LawOfItems:
        laws = []
        for _, candidate in structure_of(self).components:
            if isinstance(candidate, Eppf):
                laws.append(_validity(candidate).require_law(n, shortcut))
            else:
                _validity(candidate).require_exchangeable(n)  # or it has no EPPF to be mixed
        caveats = tuple(x._replace(of_component=True) for law in laws for x in law.caveats)
        return LawOfItems(all(law.exchangeable for law in laws) or None, caveats)

    def block_counts(self, request: Request) -> Masses:
        weights, laws = zip(*self._laws(request, block_count_masses))
        return MixedCounts(laws, list(map(Product.of, weights)))

    def shapes(self, request: Request) -> Masses:
        laws = self._laws(
            request, lambda part: shape_masses(replace(part, k=request.k, advice=request.advice))
        )
        return mixed(laws, request.exact, descending=True)

    def _laws(
        self, request: Request, law: Callable[[Request], Masses]
    ) -> list[tuple[Value, Masses]]:
        return [
            (weight, law(make_request(candidate, request.n, request.digits, request.limit)))
            for weight, candidate in structure_of(self).components
        ]

    def sampler(self, n: int, limit: bool) -> Sampler:

        weights, candidates = zip(*structure_of(self).components)
        for rule in (x for x in candidates if not isinstance(x, Eppf)):
            Validity(rule).require_not_refuted(n)
        return sampling.mixed(weights, [sampler_of(x, n, limit) for x in candidates], n)

    def description(self) -> list[str | Expression]:
        terms = ([c.weight, " of ", *c.label] for c in self.parts)
        return ["a mixture: ", *(x for term in joined(list(terms), [", "]) for x in term)]


def _validity(component: Candidate) -> Validity:
    return Validity.of(structure_of(component).equivalent or component)


def _component_value(part: Component, sizes: Composition) -> Result:
    """Give a component's p(c). No other component may make up for its being negative."""
    candidate = part.candidate
    if isinstance(candidate, Eppf):
        p, defined_if = candidate.value(sizes)
        defined_if = defined_if if candidate.tolerance else both(defined_if, candidate.has_sign(p))
    else:
        try:
            p = Validity.of(candidate).eppf(sizes)
        except RefutedError as error:
            model = Model(candidate, part.label)
            message = f"The component {model!r} has no EPPF, so it cannot be mixed. {error}"
            raise RefutedError(message, error.verdict) from None
        defined_if = not candidate.free_parameters or nonnegative(p)
    if defined_if is False:
        raise Undefined(f"the component {line_text(part.label)}, which is negative there")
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
    weights = read_distribution("weight", [weight for weight, _ in pairs])
    parts = tuple(
        Component(x.candidate, x.label, w) for w, x in zip(weights.formulas, map(Part.of, models))
    )
    spelled = joined([["(", c.weight, ", ", *c.label, ")"] for c in parts], [", "])
    label = ["mixture([", *(x for pair in spelled for x in pair), "])"]
    eppf = MixtureEppf(parts, where=weights.where)
    return model_from(eppf, models, label, where, *weights.inputs)
