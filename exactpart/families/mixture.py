"""A mixture: pick one model at random, once, and let it partition all the items.

Its EPPF is Σ w_i p_i(c). A seating rule has an EPPF only for as many items as it is exchangeable,
so a rule among the components is asked for its verdict first.

Symmetry and the addition rule are linear in p, so the mixture has them if each component does, and
each of its laws is the weighted sum of theirs. A `Result` is a value with the condition on the
parameters under which it is defined. A component need be defined only where its weight is not 0.
"""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..arithmetic.conditions import Condition, both, implies, nonnegative, nonzero
from ..arithmetic.products import Product
from ..arithmetic.values import Undefined, Value, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..certificates.certificate import SAME_LAW, Theorem
from ..combinatorics import Composition
from ..display.report import Row
from ..display.sentences import joined, line_text, prose
from ..errors import InputError, RefutedError
from ..formulas.evaluation import Result
from ..formulas.expression import parameters
from ..formulas.presentation import to_cell
from ..laws import sampling
from ..laws.block_counts import block_count_masses
from ..laws.masses import Masses, mixed
from ..laws.mixed_counts import MixedCounts
from ..laws.request import Request
from ..laws.shapes import shape_masses
from ..models.labels import Words, call_label, with_commas
from ..models.model import Model, ModelLike
from ..models.probabilities import listed, read_distribution
from ..models.requests import make_request
from ..models.samplers import sampler_of
from ..typing import FormulaLike, RangeLike
from ..verification.prover.attempt import ProofAttempt
from ..verification.routes import from_parts
from ..verification.validity import LawOfItems, Shortcut, Validity
from .composite import CompositeOfLaws, Part, model_from, simplest_validity
from .family import Family, WithEntries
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
class MixtureEppf(CompositeOfLaws, WithEntries):
    """Its parts are the components, and its entries their weights."""

    @property
    def parameters(self) -> tuple[str, ...]:
        pairs = zip(self.entries, self.parts)
        own = (x for w, part in pairs for x in (*parameters(w), *part.candidate.parameters))
        return tuple(dict.fromkeys([*own, *parameters(self.where)]))

    @property
    def symmetric(self) -> bool:
        """Whether the order of the blocks plays no part. A rule with an EPPF ignores it."""
        return all(c.symmetric or not isinstance(c, Eppf) for c in self.models)

    @cached_property
    def _terms(self) -> list[tuple[Value, Part]]:
        """Each weight that is not 0, with its component in the mixture's range."""
        return [(w, part.within(self.where)) for w, part in zip(self.numbers, self.parts) if w != 0]

    @cached_property
    def models(self) -> list[Candidate]:
        return [part.candidate for _, part in self._terms]

    @property
    def weights(self) -> list[Value]:
        """The weights of `models`."""
        return [weight for weight, _ in self._terms]

    def components(self) -> list[tuple[Value, Candidate]]:
        return list(zip(self.weights, self.models))

    def value(self, sizes: Composition) -> Result:
        terms, conditions = [], [self.defined_if]
        for weight, part in self._terms:
            p, defined_if = _component_value(part, sizes)
            terms.append(weight * p)
            conditions.append(defined_if is True or implies(nonzero(weight), defined_if))
        if self.tolerance and (names := self.parameters):
            raise InputError(
                "A component of the mixture is known only within a tolerance, which cannot be "
                f"mixed with symbols: give {' and '.join(names)} a value."
            )
        return total(terms), both(*conditions)

    def has_sign(self, p: Value) -> Condition:
        """Exact components are >= 0 wherever the mixture is defined, so the weights settle it."""
        signed = [p] if self.tolerance else self.weights
        return both(*map(nonnegative, signed))

    def prove(self) -> ProofAttempt | None:
        if not self.region().has_only_probabilities(self.weights):
            return None
        if len(self.models) == 1:
            return from_parts(self.models, SAME_LAW)
        return from_parts(self.models, MIXING, self._premises)

    def _premises(self) -> list[Row]:
        weights = joined(map(to_cell, self.weights), ", ")
        return [Row("Weights", [*weights, *prose(" are $≥ 0$ and sum to 1")])]

    def require_law(self, n: int, shortcut: Shortcut) -> LawOfItems:
        """Raise unless each component has a law on n items. If all are exchangeable, so is it."""
        laws = []
        for candidate in self.models:
            if isinstance(candidate, Eppf):
                laws.append(simplest_validity(candidate).require_law(n, shortcut))
            else:
                simplest_validity(candidate).require_exchangeable(
                    n
                )  # or it has no EPPF to be mixed
        return self.law_from(n, laws, all(law.exchangeable for law in laws) or None)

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
        """Give each weight, with this law of its component."""
        return [
            (weight, law(make_request(candidate, request.n, request.digits, request.limit)))
            for weight, candidate in self.components()
        ]

    def sampler(self, n: int, limit: bool) -> Sampler:
        for model in self.models:
            if not isinstance(model, Eppf):
                Validity(model).require_not_refuted(n)
        return sampling.mixed(self.weights, [sampler_of(x, n, limit) for x in self.models], n)

    def description(self) -> Words:
        terms = ([w, " of ", *part.label] for w, part in zip(self.entries, self.parts))
        return ["a mixture: ", *with_commas(terms)]


def _component_value(part: Part, sizes: Composition) -> Result:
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


def mixture(
    components: Iterable[tuple[FormulaLike, ModelLike]] | str, *, where: RangeLike | None = None
) -> Model:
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
    eppf = MixtureEppf(tuple(map(Part.of, models)), entries=weights.formulas, where=weights.where)
    spelled = (call_label("", [w], part.label) for w, part in zip(eppf.entries, eppf.parts))
    label = ["mixture([", *with_commas(spelled), "])"]
    return model_from(eppf, models, label, where, *weights.inputs)
