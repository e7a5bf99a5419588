"""Draw some of a model's parameters at random, once, and let it partition all the items.

p(c) is the mean of the model's p(c) under the prior. Each random parameter is a formula in one
variable X with a named law, as m = 1 + X is for a Poisson X, and the model is rewritten in those
variables.

A mean has no closed form, so it is enclosed in a ball, in one of two ways. A rational function of
the variables goes to `Means`, in `laws/priors/`. Otherwise a variable with a light discrete tail is
given each value in turn, until what is left of its mass is negligible.

In a linear rule block j weighs (s n_j - σ) A(n, k), and p(c) = V(n, k) ∏ ρ(n_j) for a cohesion ρ
that depends on s and σ alone. If σ is not random, the mean has that same Gibbs form, with the mean
of V(n, k) in its place. So n means give every probability of n items.

Miller and Harrison (2018), "Mixture models with a prior on the number of components",
arXiv:1502.06241.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Self

from flint import arb, fmpq

from ..arithmetic.conditions import (
    positive,
)
from ..arithmetic.enclosures import Ball, enclose
from ..arithmetic.lifts import Lift, Mass, as_ball, cached_by_precision, exactly, is_zero
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, ZERO, Value, parameters_of, symbol
from ..caching import cached
from ..candidates.candidate import Candidate
from ..candidates.factored import cohesions
from ..candidates.gibbs_form import GibbsForm
from ..candidates.rules import Rule
from ..candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Composition, Shape, multiplicities, shape_of, shapes
from ..display.cells import plain, pretty
from ..display.report import Row
from ..display.sentences import Sentence, prose
from ..display.titles import model_title
from ..errors import InputError, LimitError, UndecidedError
from ..formulas import expression
from ..formulas.evaluation import Result
from ..formulas.expression import Expression, Name, all_of, parameters
from ..formulas.parsing.names import canonical_name
from ..formulas.presentation import DEFAULT_DIGITS
from ..laws import sampling
from ..laws.block_counts import block_count_masses, gibbs_counts
from ..laws.costs import Cost
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.marks import Marks, Polynomial, polynomial
from ..laws.masses import Computed, Masses
from ..laws.priors.distributions import Discrete, Gamma
from ..laws.priors.enclosed import Balls
from ..laws.priors.integrands import count_factors, probability_factors
from ..laws.priors.means import Factors, Means
from ..laws.priors.quadrature import by_terms
from ..laws.request import Request
from ..models.labels import Label, Substitution, Words, call_label, label_with, text_of, with_commas
from ..models.model import Model, ModelLike, require_parameters
from ..models.priors import KNOWN, Variable, range_left, read_random
from ..models.samplers import FEW_ITEMS
from ..typing import FormulaLike, RangeLike
from .composite import Part, model_from
from .construction import Construction, NeedsFormulas, probability_under, sampler_at
from .family import Family
from .spelling import as_model

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

FAMILY = Family(
    "with_prior",
    "model, name=law, ...",
    f"p = the mean of the model's p, when those parameters have these laws: {KNOWN}",
    "each law stays in its parameter's range",
)

MAX_ITEMS, MAX_ROW = 20_000, 1_000  # in one probability, and in a row of V(n, k)
MAX_VALUES = 5_000  # of a parameter that takes each in turn


@dataclass(frozen=True)
class WithPrior(Construction):
    """Its one part is written in the variables, and its own `where` holds their supports."""

    variables: tuple[Variable, ...]
    assignments: Label  # as they were typed
    meanings: Label  # each parameter in its variable, unless it is that

    most_items = 500, 500
    theorem = Theorem(
        "a prior on a proved model",
        "If $p_1$ is exchangeable and consistent at each value of its parameters that a prior can "
        "take, then so is its mean $p$ under that prior.",
        "Symmetry and the addition rule are linear in $p_1$, which lies between 0 and 1, and "
        "$p(1) = 1$.",
    )

    @property
    def formulas(self) -> dict[str, Expression]:
        arguments = (x for _, prior in self.variables for x in prior.arguments)
        return {f"argument {i}": x for i, x in enumerate(arguments, 1)}

    @property
    def random_names(self) -> list[str]:
        return [name for name, _ in self.variables]

    @property
    def parameters(self) -> tuple[str, ...]:
        inside = (x for x in self.parts[0].candidate.parameters if x not in self.random_names)
        return tuple(dict.fromkeys([*inside, *parameters(*self.formulas.values(), self.where)]))

    @property
    def stated_range(self) -> Expression:
        return self.where

    inherited_range = stated_range  # which was worked out from the part's, for every X at once

    def subs(self, values: Substitution) -> Self:
        """Replace parameters by formulas. The variables are bound, so they are never replaced.

        If a formula brings in a parameter with a variable's name, the variable is renamed.
        """
        values = {name: x for name, x in values.items() if name not in self.random_names}
        incoming = parameters(*values.values())
        unused = _unused(*incoming, *self.parts[0].candidate.parameters, *self.parameters)
        renamed = {name: next(unused) if name in incoming else name for name in self.random_names}
        part = replace(self.parts[0], label=label_with(self.parts[0].label, values))
        within = values | {x: Name(y) for x, y in renamed.items()}
        inside = self.parts[0].candidate.subs(within)
        return replace(
            self,
            parts=(part.narrowed_to(inside),),
            variables=tuple(
                Variable(renamed[x], prior.subs(values)) for x, prior in self.variables
            ),
            assignments=label_with(self.assignments, values),
            meanings=label_with(self.meanings, within),
            where=expression.substitute(self.where, values),
        )

    @cached_property
    def models(self) -> list[Candidate]:
        """The model in the variables, within what `where` says of its other parameters.

        A condition from outside that names a variable is about another thing of that name, and is
        left out.
        """
        ours = (
            x
            for x in expression.conjuncts(self.where)
            if {*self.random_names}.isdisjoint(parameters(x))
        )
        return [self.parts[0].within(all_of(*ours)).candidate]

    numerical = True

    def premises(self) -> list[Row]:
        supports = all_of(*(prior.support(Name(name)) for name, prior in self.variables))
        return [
            Row("Prior", [model_title(self.assignments)]),
            Row("Support", [*self.meanings, supports, *prose(", all in the range of $p_1$")]),
        ]

    def description(self) -> Words:
        return ["the mean of ", *self.parts[0].label, ", when ", *self.assignments]

    # Means under the prior.

    @cached_property
    def flattened(self) -> tuple[Candidate, tuple[Variable, ...]]:
        """The model and the variables, with those of a prior within that is independent of ours."""
        if isinstance(inner := structure_of(self.models[0]).simplest, WithPrior):
            model, variables = inner.flattened
            used = (y for x, prior in variables for y in (x, *parameters(*prior.arguments)))
            if {*self.random_names}.isdisjoint(used):
                return model, self.variables + variables
        return inner, self.variables

    @cached_property
    def _means(self) -> Means:
        """What takes means under the variables' laws. Every other parameter must have a value."""
        if names := self.parameters:
            raise UndecidedError(
                f"A prior's means are numerical: give {' and '.join(names)} a value."
            )
        return Means({name: prior.law for name, prior in self.flattened[1]})

    def _average(self, factors: Callable[[], Factors], given: Callable[[Candidate], Mass]) -> Ball:
        """Enclose the mean of a probability.

        `factors()` gives it as a rational function of the variables, if it is one. `given(model)`
        gives it under a model in which one variable has a value.
        """
        means = self._means
        with suppress(UndecidedError):
            if not self.rounding:
                return means.of(factors())
        light = {
            name: law
            for name, law in means.laws.items()
            if isinstance(law, Discrete) and law.greatest_ratio(0) is not None
        }
        if not light:
            raise UndecidedError(
                f"No digit of {text_of(self.description())} can be certified. Unless "
                "its law is Poisson, Geometric or NegativeBinomial, a random parameter needs "
                "probabilities that are rational in it, with no other in the same divisor."
            )
        name, law = next(iter(light.items()))
        # A probability is at most 1, so the terms from m on sum to at most the law's tail.
        return by_terms(
            law,
            lambda m: as_ball(given(self._given(name, m))),
            lambda m, _: arb(0, law.tail(m).upper()),
            MAX_VALUES,
        )

    @cached
    def _given(self, name: str, m: int) -> Candidate:
        """Give the model where the random parameter `name` is m, and the others are random."""
        model, variables = self.flattened
        model = model.at({name: fmpq(m)})
        if others := tuple(x for x in variables if x.name != name):
            return replace(self, parts=(replace(self.parts[0], candidate=model),), variables=others)
        return model

    def value(self, sizes: Composition) -> Result:
        if sum(sizes) > 1:
            self._means  # noqa: B018  (it asks for values)
        return super().value(sizes)

    def probability(self, shape: Shape, lift: Lift) -> Mass:
        n, k = sum(shape), len(shape)
        if lift is exactly:
            return self.value(shape)[0]
        if n > MAX_ITEMS:
            raise LimitError(f"n={n} is past the limit of {MAX_ITEMS:,} items under a prior.")
        if (rule := self._linear) and shape[1:2] > (1,):  # V(n, k) is the same for every shape
            return self._v(n, k) * self._cohesions(rule, shape)
        return self._average(
            lambda: probability_factors(self.flattened[0], shape),
            lambda model: probability_under(model, shape, enclose),
        )

    # The Gibbs form.

    @cached_property
    def _linear(self) -> LinearRule | None:
        """The model's rule, if its blocks have the same positive cohesions at every value."""
        model = self.flattened[0]
        rule = structure_of(model).linear if isinstance(model, Rule) else None
        is_fixed = (
            rule and not parameters_of(rule.intercept) and positive(rule.slope + rule.intercept)
        )
        return rule if is_fixed and not self.parameters else None

    @staticmethod
    def _cohesions(rule: LinearRule, shape: Shape) -> Mass:
        """Enclose ∏ ρ(n_j)."""
        return cohesions(-rule.intercept, rule.slope, multiplicities(shape)).value(enclose)

    def _v(self, n: int, k: int) -> Ball:
        """Enclose V(n, k), from the shape in which all blocks but one are singletons."""
        assert self._linear
        shape = (n - k + 1, *[1] * (k - 1))
        p = self.mass(shape, enclose) if n > 1 else ONE
        return as_ball(p / self._cohesions(self._linear, shape))

    @cached_by_precision
    def _rows(self) -> dict[int, list[Ball]]:
        """The rows of V that have been computed, by n."""
        return {}

    def _row(self, n: int) -> list[Ball]:
        """Enclose V(n, 1), ..., V(n, n).

        If a row of at most 2n items is known, it gives this one without any new mean, by the
        addition rule V(m, k) = (sm - kσ) V(m + 1, k) + V(m + 1, k + 1). That only adds, so the
        balls stay tight.
        """
        rule = self._linear
        assert rule
        self.require_parts(n)
        rows = self._rows()
        if (last := min((m for m in rows if n <= m <= 2 * n), default=None)) is None:
            if n > MAX_ROW:
                raise LimitError(
                    f"n={n} is past the limit of {MAX_ROW:,} items for a law under a prior."
                )
            rows[last := n] = [self._v(n, k) for k in range(1, n + 1)]
        for m in range(last - 1, n - 1, -1):
            joins = (enclose(rule.slope * m + rule.intercept * k) for k in count(1))
            rows[m] = [w * x + y for w, (x, y) in zip(joins, pairwise(rows[m + 1]))]
        return rows[n]

    def gibbs_form(self) -> GibbsForm | None:
        if not (rule := self._linear):
            return None
        sigma, slope = -rule.intercept, rule.slope

        def entry(n: int, k: int) -> Value:
            self.require_parts(n)
            return self.number(f"V({n}, {k})", partial(self._v, n, k)) if n > 1 else ONE

        return GibbsForm(
            lambda n: [entry(n, k) for k in range(1, n + 1)],
            lambda m: cohesions(sigma, slope, {m: 1}).value(),
            sigma if slope else None,
            self._row,
            normalised=True,
            entry=entry,
        )

    # The number of blocks.

    def block_counts(self, request: Request) -> Masses:
        if self._linear:
            return gibbs_counts(request, GibbsFromEppf(request.n, self))
        return super().block_counts(request)

    def block_counts_after(self, request: Request) -> Masses | None:
        """Give the law of K_n after a sample, or None if the Gibbs form or a listing must."""
        if not request.exchangeable or (self._linear and self._linear.slope):
            return None
        what = "it would take {} means under the prior"
        request.admit(Cost(request.to_come, self.most_items[1], what, bytes_each=100 * request.n))
        return Computed(partial(self._posterior_counts, request), exact=False)

    def _posterior_counts(self, request: Request, lift: Lift) -> dict[int, Mass]:
        """Divide the joint probability of the sample and K_n = k by that of the sample."""
        joint, whole = self._counts_of(request), self.mass(shape_of(request.given), enclose)
        first = len(request.given)
        return {k: joint(k) / whole for k in range(first, first + request.to_come + 1)}

    def mean_of(self, marks: Marks, n: int) -> Polynomial | None:
        """Give E y^(K_n), one mean for each power of y, or None to leave it to other methods."""
        if not marks.count_blocks or (self._linear and marks.lift is not exactly):
            return None
        counts = self._counts_at(n)
        if marks.lift is exactly:
            numbers = (self.number(f"P(K_{n} = {k})", partial(counts, k)) for k in range(1, n + 1))
            return polynomial([ZERO, *numbers], exactly)
        return polynomial([ZERO, *map(counts, range(1, n + 1))], enclose)

    @cached
    def _counts_at(self, n: int) -> Balls:
        return self._counts_of(Request(self, n))

    def _counts_of(self, request: Request) -> Balls:
        """Give k -> P(K_n = k), times the probability of the given sample if there is one."""
        is_consistent = self.is_known_exchangeable(request.n)
        request = replace(request, exchangeable=is_consistent, digits=DEFAULT_DIGITS)
        in_variables = cache(lambda: count_factors(replace(request, candidate=self.flattened[0])))

        def given(k: int, model: Candidate) -> Mass:
            law = _counts_with_sample(model, request.n, request.given, is_consistent, request.limit)
            return law.get(k, ZERO)

        return lambda k: self._average(
            lambda: in_variables().get(k, [(ZERO, 1)]), partial(given, k)
        )

    # Sampling.

    def sampler(self, n: int, limit: bool) -> Sampler | None:
        """Draw the parameters and then the partition, or give None for the general methods.

        Those draw from the means. That is quicker for few items, and serves a model that cannot
        take a drawn value.
        """

        with suppress(UndecidedError, LimitError):
            if n <= FEW_ITEMS and [self.value(shape) for shape in shapes(n)]:
                return None
        with suppress(NeedsFormulas):
            return super().sampler(n, limit)
        return None

    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        def given(*values: Value) -> Sampler:
            drawn = dict(zip(self.random_names, values))
            return sampler_at(self.models[0], {**point, **drawn}, n, limit)

        laws = [prior.law.at(point) for _, prior in self.variables]
        sampler = sampling.with_drawn_parameters(laws, given, n)
        weights = self._linear.pitman_yor if self._linear else None
        restaurant = PitmanYorWeights(sigma=ZERO, theta=symbol(self.random_names[0]))
        match laws:
            case [Gamma() as law] if weights == restaurant:
                return sampling.restaurants_under_gamma(law, n, sampler)
        return sampler


@cached_by_precision
def _counts_with_sample(
    model: Candidate, n: int, given: Composition, exchangeable: bool, limit: bool
) -> dict[int, Mass]:
    """Give each P(K_n = k) after a sample, times the model's probability of that sample."""
    if is_zero(sample := probability_under(model, shape_of(given), enclose)):
        return {}
    request = Request(
        structure_of(model).simplest, n, exchangeable, DEFAULT_DIGITS, limit, given=given
    )
    masses = block_count_masses(request)
    return {k: sample * p for k, p in masses.by_outcome(enclose).items()}


def _unused(*names: str) -> Iterator[str]:
    """List names for variables, other than these."""
    return (x for x in chain("XYZ", (f"X{i}" for i in count(1))) if x not in names)


def with_prior(model: ModelLike, *, where: RangeLike | None = None, **priors: FormulaLike) -> Model:
    """Draw the named parameters from these laws, independently, and then follow the model.

    A law is text, such as "Gamma(shape=2, rate=1)" or "1 + Poisson(1)". A parameter may also be
    given a value, or a formula in the others. Probabilities come as `mpmath.mpf` with certified
    digits.

    >>> print(with_prior("crp()", alpha="Uniform(low=0, high=1)").eppf((2,)))  # log 2
    0.693147180559945
    """
    model = as_model(model)
    given = {canonical_name(name): x for name, x in priors.items()}
    random = {name: law for name, x in given.items() if (law := read_random(x, name))}
    if not random:
        raise InputError(
            "with_prior needs a law for a parameter, as in "
            f'with_prior(crp(), alpha="Gamma(shape=2, rate=1)"). The laws are {KNOWN}.'
        )
    if fixed := {name: x for name, x in given.items() if name not in random}:
        model = model.subs(fixed)
    own = parameters(*(x for law in random.values() for x in law.prior.arguments))
    require_parameters(model, random)
    for name in random:
        if name in own:
            raise InputError(
                f"{name} has a law and is in one. The laws of one with_prior are independent: to "
                "draw a law's own parameter, put a second with_prior round the first."
            )
    unused, variables, formulas = _unused(*model.parameters, *own), [], {}
    meanings: Words = []
    for name, law in random.items():
        x = name if law.formula(Name(name)) == Name(name) else next(unused)
        variables.append(Variable(x, law.prior))
        formulas[name] = law.formula(Name(x))
        if x != name:
            meanings += [pretty(Name(name)), " = ", formulas[name], ", "]
    assignments = with_commas([f"{name}=", *law.label] for name, law in random.items())
    part = Part.of(model)
    inside = part.candidate.subs(formulas)
    needed = range_left(inside, formulas, variables)
    if needed is None:
        stated = f", which is {model.where}" if model.where else ""
        raise InputError(f"{text_of(assignments)} can fall outside the range of {model!r}{stated}.")
    supports = (prior.support(Name(name)) for name, prior in variables)
    inside = replace(inside, where=all_of(needed, *supports))
    shown = tuple(Sentence.of(x, text=plain(x)) if _is_bound(x, random) else x for x in part.label)
    eppf = WithPrior(
        (replace(part.narrowed_to(inside), label=shown),),
        tuple(variables),
        tuple(assignments),
        tuple(meanings),
        where=needed,
    )
    return model_from(eppf, [model], call_label("with_prior", shown, assignments), where)


def _is_bound(piece: str | Expression, names: Collection[str]) -> bool:
    """A piece of a label that is only about random parameters is out of the reach of `subs`."""
    return not isinstance(piece, str) and bool(own := parameters(piece)) and {*own} <= {*names}
