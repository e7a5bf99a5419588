"""Pick a sampler for a model, after asking for the verdicts that it presumes.

A `Sampler` takes a `Source` of random integers and a number of rows, and gives that many partitions
as rows of labels. Every method is exact, so they differ only in speed and in what they need.

A rule seats the items in turn (`_by_seating`). An EPPF uses its family's own sampler, or that of a
simpler model which it is declared to equal. Failing those, the first of these methods that applies
is used; each gives None if it does not.

    _by_linear_rule   its ratios are a linear rule, and it is proved exchangeable
    _by_cohesions     it has the Gibbs form V(n, k) ∏ ρ(n_j), with no factor negative
    _by_children      it is not refuted, and is either proved or too large to list
    _by_listing       any law at this one n; for few items it is used at once

A seed's draws depend on the method, so the choice depends on the model and on n alone, and never on
what has been asked before.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from ..arithmetic.enclosures import enclose, sign
from ..arithmetic.lifts import exactly
from ..arithmetic.sizes import require_memory
from ..arithmetic.values import ONE, Undefined, Value, parameters_of
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf, FormulaEppf
from ..candidates.factored import coefficient
from ..candidates.python_functions import FromFunction
from ..candidates.rules import FormulaRule, Rule
from ..candidates.structure import LinearRule, linear_rule, structure_of
from ..candidates.terms import has_rational_ratios
from ..combinatorics import (
    Composition,
    class_size,
    composition_class_size,
    compositions,
    shapes,
)
from ..display.cells import plain
from ..errors import InputError, LimitError, RefutedError
from ..formulas.parsing.refusals import excerpt
from ..formulas.presentation import DEFAULT_DIGITS
from ..laws import sampling
from ..laws.block_counts import gibbs_counts, posterior_odds
from ..laws.chains import Labels, probability_of
from ..laws.costs import BY_SHAPES, ROW_BYTES, count_states, steps
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.protocols import Samples
from ..laws.request import Request
from ..laws.shapes import partition_masses
from ..laws.totals import gibbs_total
from ..verification.finite.parameter_range import ALWAYS
from ..verification.finite.walk import Walk, walk_everywhere
from ..verification.validity import Inconsistent, ValidByParts, Validity
from .given import impossible
from .requests import require_law, wrong_total

if TYPE_CHECKING:
    from ..laws.sampling import Array, Sampler, Source

# The most items for an EPPF that is sampled at one n: from a list of its shapes or compositions,
# or from its sums of cohesions (with a discount, and without one).
MAX_BY_SHAPE, MAX_BY_COMPOSITION = 50, 20
MAX_WITH_DISCOUNT, MAX_WITHOUT_DISCOUNT = 5_000, 1_000

# For one draw after a sample: the further items, if their chances are integrals, and the steps
# of a construction.
MAX_BY_INTEGRALS, MAX_WORK = 500, 1_000_000

FEW_ITEMS = 10  # whose states can all be listed in a moment


def require_values(names: Sequence[str]) -> None:
    """Refuse to sample while these parameters have no value."""
    if names:
        raise InputError(
            f"A sample needs a value for {' and '.join(names)}: write it into the model, or use "
            f"subs({', '.join(f'{name}=...' for name in names)})."
        )


def sampler_of(candidate: Candidate, n: int, limit: bool = True) -> Sampler:
    """Give a sampler of n items. `limit` says whether the limits on n are in force."""
    if isinstance(candidate, Rule):
        return _by_seating(candidate, n)
    assert isinstance(candidate, Eppf)
    candidate.require_items(n)
    if isinstance(candidate, Samples) and (own := candidate.sampler(n, limit)):
        return own
    if equivalent := structure_of(candidate).equivalent:
        return sampler_of(equivalent, n, limit)
    validity = Validity(candidate)  # a new one, so that no seed's draws hang on earlier questions
    try:
        if n <= FEW_ITEMS:
            return _by_listing(candidate, n)
        return (
            _by_linear_rule(candidate, n, validity)
            or _by_cohesions(candidate, n, limit)
            or _by_children(candidate, n, validity, limit)
            or _by_listing(candidate, n)
        )
    except RefutedError as error:  # with the smallest counterexample, which may have fewer items
        verdict = validity.verdict(n)
        raise RefutedError(str(error), verdict if verdict.condition else error.verdict) from None


def _by_seating(rule: Rule, n: int, first: Labels = (0,)) -> Sampler:
    """Seat the items by a rule, after those with the labels `first`.

    Unless the rule is proved to give probabilities throughout, its first states are checked now,
    and any other when a draw reaches it.
    """
    validity = Validity(rule)  # a new one, so that no seed's draws hang on earlier questions
    if validity.seats_everyone(n):
        linear = isinstance(rule, FormulaRule) and linear_rule(rule)
        if linear and (sampler := sampling.linear_sampler(linear, n, first)):
            return sampler
    else:
        walk_everywhere(rule, min(n, FEW_ITEMS // 2 if rule.reads_history else FEW_ITEMS))
        require_values(rule.parameters)
        if not isinstance(rule, FromFunction) and n > FEW_ITEMS:
            validity.require_no_bad_weights(n)
    seat = sampling.sequential_sampler(rule, n, first)

    def draw(source: Source, size: int) -> Array:
        try:
            return seat(source, size)
        except sampling.Improper as fault:
            sizes = fault.args[0]
            require_values(rule.parameters)
            Walk(rule).weights(sizes, ALWAYS)  # raises, with the counterexample
            raise InputError(
                f"The rule gave no probabilities at {excerpt(plain(sizes))}, and then did: "
                "it must depend on the sizes alone."
            ) from None

    return draw


def _by_linear_rule(eppf: Eppf, n: int, validity: Validity) -> Sampler | None:
    """Seat the items by the ratios p(c + j)/p(c), if they are linear in n_j and p is proved."""
    linear = _shows_its_ratios(eppf) and structure_of(eppf).linear
    return sampling.linear_sampler(linear, n) if linear and validity.verdict(n).proof else None


def _by_cohesions(eppf: Eppf, n: int, limit: bool) -> Sampler | None:
    """Draw the number of blocks and then their sizes, if p(c) = V(n, k) ∏ ρ(n_j).

    It does not apply if some factor is negative or undefined: p itself may yet be in order.
    """
    if not (form := structure_of(eppf).gibbs):
        return None
    require_table(n, MAX_WITHOUT_DISCOUNT if form.sigma is None else MAX_WITH_DISCOUNT, limit)
    gibbs = GibbsFromEppf(n, eppf)
    request = Request(eppf, n, digits=DEFAULT_DIGITS, limit=False)
    with suppress(Undefined):
        counts = gibbs_counts(request, gibbs) if gibbs.support else None
        found = gibbs_total(request, counts)
        require_values(eppf.parameters)
        if found and found.side:
            raise wrong_total(eppf, found, n)
        weights = partial(gibbs.block_weights, enclose, n)
        return sampling.Cohesions(n, weights, counts, gibbs.sigma) if found else None
    return None


def _by_children(eppf: Eppf, n: int, validity: Validity, limit: bool) -> Sampler | None:
    """Seat each item by the values p(c + j), unless the EPPF is better listed, or must be.

    Wherever those values sum to p(c), the steps of a path multiply to its p. That is checked at
    each state that a draw reaches.
    """
    most = MAX_BY_SHAPE if eppf.symmetric else MAX_BY_COMPOSITION
    verdict = validity.verdict(n)
    if verdict.status == "refuted" or (
        n <= most and not (verdict.proof and _shows_its_ratios(eppf))
    ):
        _require_within(n, most, limit)
        return None

    def children(sizes: Composition) -> Sequence[Value]:
        try:
            values = validity.children(sizes).values
        except Inconsistent:
            raise LimitError(
                f"The EPPF is not consistent at {excerpt(plain(sizes))}, so it can be sampled only "
                f"from its law at one n, up to the limit of {most} items."
            ) from None
        require_values(sorted(parameters_of(*values)))
        if min(map(sign, values)) < 0:
            raise RefutedError(f"The EPPF is negative at a child of {excerpt(plain(sizes))}.")
        return values

    return sampling.by_compositions(children, n)


def _by_listing(eppf: Eppf, n: int) -> Sampler:
    """List the law of the block sizes at this n, which need not be consistent with any other."""
    require_memory(count_states(n, eppf.symmetric)[0] * ROW_BYTES // 4)
    Validity(eppf).require_law_alone(n)
    require_values(eppf.parameters)
    if eppf.symmetric:
        return sampling.from_shapes(
            {x: probability_of(eppf, x) * class_size(x) for x in shapes(n)}, n
        )
    return sampling.from_compositions(
        {x: probability_of(eppf, x) * composition_class_size(x) for x in compositions(n)}
    )


def _shows_its_ratios(eppf: Eppf) -> bool:
    """Say whether the ratios p(c + j)/p(c) can be read off the EPPF as it is written.

    The method goes by this, so that no seed's draws change when the prover learns a rewriting.
    """
    return not isinstance(eppf, FormulaEppf) or has_rational_ratios(eppf)


def require_table(n: int, most: int, limit: bool) -> None:
    """Refuse a table of cohesions that is past its limit of `most` items, or past the memory."""
    _require_within(n, most, limit)
    require_memory(n * n * n.bit_length() // 4)  # for n exact numbers, each like a factorial


def _require_within(n: int, most: int, limit: bool) -> None:
    if limit and n > most:
        raise LimitError(
            f"n={n} is past the limit of {most:,} items for this EPPF, which has to be sampled "
            "from its law at that n: lift it with limit=False (--no-limit)."
        )


def sampler_after(request: Request, first: Labels) -> Sampler:
    """Give a sampler of the items that follow a sample, whose own labels are `first`.

    A rule goes on from the sample. An exchangeable EPPF that is a mixture picks a component by its
    posterior odds; one with a discount σ opens a block with the chance V(n + 1, k + 1)/V(n, k), and
    joins block j in proportion to n_j - σ; any other follows its predictive probabilities. If the
    EPPF is not exchangeable, the set partitions that extend the sample are listed.
    """
    candidate, n = request.candidate, request.n
    rule = structure_of(candidate).rule if request.exchangeable else None
    if isinstance(seating := rule or candidate, Rule):
        return _by_seating(seating, n, first)
    if request.exchangeable:
        if structure_of(candidate).components:
            odds, parts = zip(*posterior_odds(request))
            weights = [(x / odds[0]).value() for x in odds]
            return sampling.mixed(weights, [sampler_after(x, first) for x in parts], n)
        if (form := structure_of(candidate).gibbs) and form.sigma is not None:
            if candidate.numerical:  # each further item takes two integrals
                request.admit(steps(request.to_come, MAX_BY_INTEGRALS))
            v = partial(coefficient, candidate, sigma=form.sigma)
            chance = lru_cache(1 << 16)(lambda i, k: (v(i + 1, k + 1) / v(i, k)).value())
            if sampler := sampling.linear_sampler(
                LinearRule(1, -form.sigma, ONE, ONE), n, first, chance
            ):
                return sampler
        if isinstance(candidate, ValidByParts):  # each item takes several sums over a hidden state
            request.admit(steps(n * n * request.to_come, MAX_WORK))
        return sampling.by_compositions(Validity.of(candidate).predictive, n, first)
    law = partition_masses(replace(request, advice=BY_SHAPES))
    require_law(request)
    if not law.outcomes:
        raise impossible()
    return sampling.from_table([x.labels for x in law.outcomes], law.entries(exactly))
