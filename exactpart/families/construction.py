"""What the constructions share that run other models: a proof, laws and a sampler.

A construction, such as adding dust or putting a prior on a parameter, makes an exchangeable
partition out of exchangeable parts. A subclass gives p(shape) as `probability`, gives `sampler_at`,
and states the `theorem` by which the result is exchangeable and consistent. So the whole is proved
once each part is, and no probability is given before each part is known to be an exchangeable law.

Each sum is written once for a `Lift`: `exactly` computes it in exact values, and `enclose` in
balls, which are intervals that are sure to hold the number. A `Mass` is a number of either kind. If
one part is known only through balls, then so is the whole, and it is called numerical.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, ClassVar, TypeVar
from uuid import UUID, uuid4

from ..arithmetic.conditions import Condition, nonnegative
from ..arithmetic.enclosures import Ball, enclose
from ..arithmetic.lifts import (
    FIRST_PRECISION,
    Lift,
    Mass,
    as_ball,
    as_exact,
    cached_by_precision,
    exactly,
    is_zero,
)
from ..arithmetic.precision import at_precision, working_bits
from ..arithmetic.products import NOTHING, Product
from ..arithmetic.rings import atoms_of
from ..arithmetic.substitution import Point
from ..arithmetic.values import ONE, ZERO, Undefined, Value, total
from ..caching import ByShape, cached
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.factored import factored
from ..candidates.structure import PitmanYorWeights, structure_of
from ..certificates.certificate import Theorem
from ..combinatorics import Composition, Shape, shape_of
from ..display.report import Row
from ..display.sentences import line_text
from ..errors import LimitError, RefutedError, UndecidedError
from ..formulas.computed import DOUBLE_TOLERANCE
from ..formulas.evaluation import Blocks, Result
from ..formulas.presentation import DEFAULT_DIGITS
from ..laws import sampling
from ..laws.costs import FEWER_ITEMS, WITH_DIGITS, Cost
from ..laws.marks import Marks, gibbs_factors, terms_of
from ..laws.masses import Computed, Masses
from ..laws.priors.enclosed import Enclosed
from ..laws.request import Request
from ..models.labels import call_label
from ..models.model import Model, ModelLike
from ..models.requests import make_request, require_law
from ..models.samplers import sampler_of
from ..typing import RangeLike
from ..verification.prover.attempt import ProofAttempt
from ..verification.routes import from_parts
from ..verification.validity import LawOfItems, Shortcut
from .composite import CompositeOfLaws, Part, Postponed, model_from, simplest_validity
from .family import pitman_yor_rule
from .spelling import as_model

if TYPE_CHECKING:
    from ..laws.sampling import Sampler

Key = TypeVar("Key")

MAX_STEPS = 2_000_000  # for one probability
_SAMPLERS_KEPT = 256  # for one part, at the values that a prior has drawn


@dataclass(frozen=True)
class Construction(CompositeOfLaws):
    """An EPPF that is exchangeable by a theorem, whenever its parts are."""

    theorem: ClassVar[Theorem]
    most_items: ClassVar = 150, 1_000  # for the law of K_n: exactly, and with digits

    @abstractmethod
    def probability(self, shape: Shape, lift: Lift) -> Mass:
        """Give p(shape). The parts are known to be exchangeable laws."""

    @abstractmethod
    def sampler_at(self, point: Point, n: int, limit: bool) -> Sampler:
        """Give a sampler for these values of the parameters, or raise `NeedsFormulas`."""

    def premises(self) -> Iterable[Row]:
        """Word what the range ensures for the theorem."""
        return ()

    symmetric = True

    @property
    def tolerance(self) -> float | None:
        return super().tolerance or (DOUBLE_TOLERANCE if self.numerical else None)

    # Its validity.

    def prove(self) -> ProofAttempt:
        return from_parts(self.models, self.theorem, self.premises)

    def pitman_yor(self, sigma: Value, theta: Value) -> Candidate | None:
        """Give the Pitman-Yor rule that an identity shows it to be.

        The rule may be a law where a part is none. So it is given only if the parts are proved
        throughout a stated range.
        """
        if self.free_parameters or not self.prove().proof:
            return None
        return pitman_yor_rule(sigma, theta, self)

    def require_law(self, n: int, shortcut: Shortcut) -> LawOfItems:
        self.require_parts(n)
        laws = [simplest_validity(model).require_law(n, lambda eppf: True) for model in self.models]
        return self.law_from(n, laws, True)

    @cached
    def require_parts(self, n: int) -> None:
        """Raise unless each part has an exchangeable law for every number of items up to n."""
        for part, model in zip(self.parts, self.models):
            try:
                if simplest_validity(model).is_known_exchangeable(n):
                    continue
                if isinstance(model, Eppf) and model.symmetric:  # it need not be consistent
                    for m in range(1, n + 1):
                        _require_law(model, m)
                else:
                    simplest_validity(model).require_exchangeable(n)
            except RefutedError as error:
                message = f"The part {line_text(part.label)} is no exchangeable law. {error}"
                raise RefutedError(message, error.verdict) from None

    # Its probabilities.

    def value(self, sizes: Composition) -> Result:
        self.require_parts(sum(sizes))
        shape = shape_of(sizes)
        if sum(shape) == 1:
            return ONE, True
        if self.numerical and not self.parameters:
            return self.number(f"p{shape}", partial(self.mass, shape, enclose)), True
        return self.mass(shape, exactly), True

    @cached_by_precision
    def masses(self, lift: Lift) -> ByShape[Mass]:
        """The probabilities that have been computed."""
        return ByShape()

    def mass(self, shape: Shape, lift: Lift) -> Mass:
        """Give p(shape), from the table if it is there."""
        known = self.masses(lift).table(sum(shape))
        if shape not in known:
            known[shape] = self.probability(shape, lift)
        return known[shape]

    def factored(self, sizes: Composition) -> Product:
        """Leave it to the caller whether a long probability is wanted exactly, or in a ball."""
        if self.parameters or self.numerical:
            return super().factored(sizes)
        with at_precision(FIRST_PRECISION):
            is_impossible = is_zero(self.mass(shape := shape_of(sizes), enclose))
        return (
            NOTHING
            if is_impossible
            else Product([(Postponed(partial(self.mass, shape), sum(shape)), 1)])
        )

    def number(self, name: str, ball: Callable[[], Mass]) -> Value:
        """Give a number that is known only through balls, as a value."""
        number = Enclosed(f"{name} of {self._identifier}", partial(_enclosure, ball))
        with at_precision(FIRST_PRECISION):
            return ZERO if is_zero(number.ball()) else number.value()

    @cached_property
    def _identifier(self) -> UUID:
        """What tells its numbers from those of any other model."""
        return uuid4()

    def has_sign(self, p: Value) -> Condition:
        """p is a sum of products of probabilities, unless a part is left to find its own range."""
        return not self.free_parameters or nonnegative(p)

    def block_counts(self, request: Request) -> Masses:
        """Give the law of the number of blocks K_n, unless it is past the limit."""
        n, (exact, most) = request.n, self._most_items
        advice = WITH_DIGITS if n <= most else FEWER_ITEMS
        what = "the construction would take the laws of its parts at {} sizes"
        request.admit(Cost(n, exact if request.exact else most, what, advice, 100 * n))
        if self.parameters:
            request.admit(request.cost_of_entries(n, [self.value((2,))[0]] if n > 1 else []))
        self.require_parts(n)
        return Computed(partial(self._counts, n, request.limit), request.exact)

    @property
    def _most_items(self) -> tuple[int, ...]:
        """The limits on n for that law: the least of its own and of its parts'."""
        inside = (x._most_items for x in self.models if isinstance(x, Construction))
        return tuple(map(min, zip(self.most_items, *inside)))

    def _counts(self, n: int, limit: bool, lift: Lift) -> dict[int, Mass]:
        """Give each P(K_n = k), as the coefficient of y^k in E y^(K_n).

        `Marks` computes that mean, and asks a construction for it through `mean_of`.
        """
        digits = None if lift is exactly else DEFAULT_DIGITS

        def request_for(model: Candidate, m: int) -> Request:
            return Request(
                model, m, simplest_validity(model).is_known_exchangeable(n), digits, limit
            )

        return terms_of(Marks(n, lift, request_for).mean(self, n), lift)

    def sampler(self, n: int, limit: bool) -> Sampler | None:
        self.require_parts(n)
        return self.sampler_at({}, n, limit)

    @cached
    def exact_mean(self, n: int) -> Value:
        """Give E[K_n]."""
        return as_exact(total(k * p for k, p in self._counts(n, True, exactly).items()))


@cached
def _require_law(model: Candidate, n: int) -> None:
    """Raise unless the model's probabilities at this n are a law."""
    require_law(make_request(model, n, None, True))


class TwoStages(Construction):
    """A construction in which a second model, `by`, acts on the blocks of a first."""

    @abstractmethod
    def dual_discount(self, first: PitmanYorWeights, by: PitmanYorWeights) -> Value | None:
        """Give σ, if Pitman's duality makes it Pitman-Yor with σ and the first model's θ."""

    def equivalent(self) -> Candidate | None:
        first, by = (structure_of(model).plain_pitman_yor for model in self.models)
        if not (first and by and first.slope == by.slope == 1):
            return None
        sigma = self.dual_discount(first, by)
        return None if sigma is None else self.pitman_yor(sigma, first.theta)

    @cached_by_precision
    def tally(self, stage: int, lift: Lift) -> Tally:
        """Give the `Tally` of the first model, for stage 0, or of the second."""
        return Tally(self.models[stage], lift)

    @classmethod
    def of(cls, name: str, stages: Iterable[ModelLike], where: RangeLike | None) -> Model:
        """Make the model that is spelled name(first, by)."""
        models = list(map(as_model, stages))
        parts = tuple(map(Part.of, models))
        return model_from(cls(parts), models, call_label(name, *(x.label for x in parts)), where)


def _enclosure(ball: Callable[[], Mass]) -> Ball:
    """Enclose a number, at no less than the precision that a mean under a prior needs."""
    with at_precision(max(working_bits(), FIRST_PRECISION)):
        return as_ball(ball())


def probability_under(model: Candidate, shape: Shape, lift: Lift) -> Mass:
    """Give p(shape), for a part that is known to be an exchangeable law."""
    model = structure_of(model).simplest
    if sum(shape) <= 1:
        return lift(ONE)
    if isinstance(model, Construction):
        return model.mass(shape, lift)
    return factored(model, Blocks(shape)).value(lift)


class Tally:
    """A sum of p(c) over many c, for one model, where each c is built up a few blocks at a time.

    Terms are added up as soon as they agree in all that p still needs to know of them, their key.
    In general the key is the shape so far, and the whole of p is applied at the end. For a Gibbs
    form, p(c) = V(n, k) ∏ ρ(n_j), each block brings its factor ρ at once, so the key is only the
    number of blocks, kept as (k,).

    `empty` is the key of no blocks. `block` and `closed` are `_block` and `_closed`, with caches.
    """

    def __init__(self, model: Candidate, lift: Lift) -> None:
        self.model, self.lift = structure_of(model).simplest, lift
        self.gibbs = gibbs_factors(self.model, lift)
        self.block, self.closed = cache(self._block), lru_cache(1 << 16)(self._closed)
        self.empty: Shape = (0,) if self.gibbs else ()

    def _block(self, size: int) -> tuple[Shape, Mass]:
        """Give one block's key, and the factor that it brings."""
        return ((1,), self.gibbs.rho(size)) if self.gibbs else ((size,), self.lift(ONE))

    def joined(self, first: Shape, second: Shape) -> Shape:
        """Give the key of two sets of blocks together."""
        return (first[0] + second[0],) if self.gibbs else shape_of(first + second)

    def _closed(self, n: int, key: Shape) -> Mass:
        """Give the factor that completes p, once all n items are in."""
        if self.gibbs:
            return self.gibbs.v(n, key[0])
        return probability_under(self.model, key, self.lift)


def gathered(terms: Iterable[tuple[Key, Mass]]) -> dict[Key, Mass]:
    """Add up the masses of each key, and leave out those that are 0."""
    by_key = defaultdict(list)
    for key, mass in terms:
        if not is_zero(mass):
            by_key[key].append(mass)
    return {key: total(masses) for key, masses in by_key.items()}


def allow_steps(steps: int, shape: Shape, name: str) -> None:
    """Refuse one probability of the construction `name`, if it would take too many steps."""
    if steps > MAX_STEPS:
        raise LimitError(
            f"{sum(shape):,} items in {len(shape):,} blocks of {len(set(shape))} different sizes "
            f"are past the limit for one probability of {name}: {MAX_STEPS:,} steps."
        )


class NeedsFormulas(UndecidedError):
    """A model cannot be sampled at a value that is known only through balls."""


def sampler_at(model: Candidate, point: Point, n: int, limit: bool) -> Sampler:
    """Give a part's sampler, for values of its parameters that may have been drawn themselves.

    A draw from a continuous prior is known only through balls, and cannot be written into a
    formula. A construction hands it down to its own parts, and a linear rule takes it as it is. Any
    other part is refused with `NeedsFormulas`.
    """

    model = structure_of(model).simplest
    point = {name: x for name, x in point.items() if name in model.parameters}
    if point and isinstance(model, Construction):
        model.require_parts(n)
        return model.sampler_at(point, n, limit)
    rule = (
        point and simplest_validity(model).is_known_exchangeable(n) and structure_of(model).linear
    )
    with suppress(Undefined):  # m n_j + 1 is m (n_j + 1/m), but not at m = 0
        if rule and (sampler := sampling.linear_sampler(rule.at(point), n)):
            return sampler
    if atoms_of(*point.values()):
        raise NeedsFormulas("A part of the model cannot be sampled at the value that was drawn.")
    return _samplers_of_members(model)(n, limit, *point.items())


@cached
def _samplers_of_members(model: Candidate) -> Callable[..., Sampler]:
    """Give (n, limit, *values) -> the model's sampler at those (name, value) pairs.

    A discrete prior draws the same values again and again, so the latest samplers are kept.
    """
    return lru_cache(_SAMPLERS_KEPT)(
        lambda n, limit, *values: sampler_of(model.at(dict(values)), n, limit)
    )


def samplers_at(model: Candidate, point: Point, n: int, limit: bool) -> Callable[[int], Sampler]:
    """Give m -> a sampler of at least m items, for each m <= n.

    Under a consistent model the first m of more items have the law of m. So m is rounded up to a
    power of 2, and few samplers are needed.
    """
    of_size = cache(lambda m: sampler_at(model, point, m, limit))
    of_size(n)  # which refuses now whatever it will refuse
    if not simplest_validity(model).is_known_exchangeable(n):
        return of_size
    return lambda m: of_size(min(1 << (m - 1).bit_length(), n))
