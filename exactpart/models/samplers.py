"""Pick a sampler for a candidate, after asking for the verdicts that it presumes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy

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
from ..laws.block_counts import gibbs_counts, posterior_odds
from ..laws.chains import Labels, probability_of
from ..laws.costs import BY_SHAPES, ROW_BYTES, count_states
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.protocols import Samples
from ..laws.request import Request
from ..laws.sampling import block_sizes
from ..laws.sampling.draws import Array, Choice, Source
from ..laws.sampling.labels import Sampler, mixed_sampler
from ..laws.sampling.linear import linear_sampler
from ..laws.sampling.sequential import Improper, by_compositions, sequential_sampler
from ..laws.shapes import partition_masses
from ..laws.totals import gibbs_total
from ..verification.finite.parameter_range import ALWAYS
from ..verification.finite.walk import Walk, walk_everywhere
from ..verification.validity import Inconsistent, Validity
from .given import impossible
from .requests import require_law, wrong_total

# The most items for an EPPF that is sampled at one n: from a list of its shapes or compositions,
# or from its sums of cohesions (with a discount, and without one).
MAX_BY_SHAPE, MAX_BY_COMPOSITION = 50, 20
MAX_WITH_DISCOUNT, MAX_WITHOUT_DISCOUNT = 5_000, 1_000

FEW_ITEMS = 10  # whose states can all be listed in a moment


def source_of(rng: Any) -> Source:
    try:
        return Source(numpy.random.default_rng(rng))
    except (TypeError, ValueError):
        raise InputError(
            f"rng={rng!r} must be a seed, which is a whole number from 0, or a NumPy Generator."
        ) from None


def require_values(names: Sequence[str]) -> None:
    if names:
        raise InputError(
            f"A sample needs a value for {' and '.join(names)}: write it into the model, or use "
            f"subs({', '.join(f'{name}=...' for name in names)})."
        )


def sampler_after(request: Request, first: Labels) -> Sampler:
    """Give a sampler of the items that follow a sample, whose own labels are `first`."""
    candidate, n = request.candidate, request.n
    rule = structure_of(candidate).rule if request.exchangeable else None
    if isinstance(seating := rule or candidate, Rule):
        return _rule_sampler(seating, n, first)
    if request.exchangeable:
        if structure_of(candidate).components:
            odds, parts = zip(*posterior_odds(request))
            weights = [(x / odds[0]).value() for x in odds]
            return mixed_sampler(weights, [sampler_after(x, first) for x in parts], n)
        if (form := structure_of(candidate).gibbs) and form.sigma is not None:
            v = partial(coefficient, candidate, sigma=form.sigma)
            chance = lru_cache(1 << 16)(lambda i, k: (v(i + 1, k + 1) / v(i, k)).value())
            if sampler := linear_sampler(LinearRule(1, -form.sigma, ONE, ONE), n, first, chance):
                return sampler
        return partial(by_compositions, Validity.of(candidate).predictive, n, first=first)
    law = partition_masses(replace(request, advice=BY_SHAPES))
    require_law(request)
    if not law.outcomes:
        raise impossible()
    choice = Choice(law.entries(exactly))
    rows = numpy.array([x.labels for x in law.outcomes], dtype=numpy.int64)
    return lambda source, size: rows[choice.many(source, size)]


def sampler_of(candidate: Candidate, n: int, limit: bool = True) -> Sampler:
    """Pick the quickest sampler that the candidate's structure allows."""
    if isinstance(candidate, Rule):
        return _rule_sampler(candidate, n)
    if not isinstance(candidate, Eppf):
        raise InputError(f"{candidate!r} is neither a rule nor an EPPF.")
    candidate.require_items(n)
    if isinstance(candidate, Samples) and (sampler := candidate.sampler(n, limit)):
        return sampler
    if equivalent := structure_of(candidate).equivalent:
        return sampler_of(equivalent, n, limit)
    try:
        return (
            _eppf_sampler(candidate, n, limit) if n > FEW_ITEMS else _listed_sampler(candidate, n)
        )
    except RefutedError as error:  # with the smallest counterexample, which may have fewer items
        verdict = Validity(candidate).verdict(n)
        raise RefutedError(str(error), verdict if verdict.condition else error.verdict) from None


def _rule_sampler(rule: Rule, n: int, first: Labels = (0,)) -> Sampler:
    validity = Validity(rule)  # a new one, so that a seed's draws never hang on earlier questions
    if validity.seats_everyone(n):
        linear = isinstance(rule, FormulaRule) and linear_rule(rule)
        if linear and (sampler := linear_sampler(linear, n, first)):
            return sampler
    else:
        walk_everywhere(rule, min(n, FEW_ITEMS // 2 if rule.reads_history else FEW_ITEMS))
        require_values(rule.parameters)
        if not isinstance(rule, FromFunction) and n > FEW_ITEMS:
            validity.require_no_bad_weights(n)
    seat = sequential_sampler(rule, n, first)

    def draw(source: Source, size: int) -> Array:
        try:
            return seat(source, size)
        except Improper as fault:
            require_values(rule.parameters)
            Walk(rule).weights(fault.sizes, ALWAYS)  # raises, with the counterexample
            raise InputError(
                f"The rule gave no probabilities at {excerpt(plain(fault.sizes))}, and then did: "
                "it must depend on the sizes alone."
            ) from None

    return draw


def _eppf_sampler(eppf: Eppf, n: int, limit: bool) -> Sampler:
    # The method goes by the formula as written, so that no seed hangs on the prover's reach.
    as_written = not isinstance(eppf, FormulaEppf) or has_rational_ratios(eppf)
    validity, linear = Validity(eppf), as_written and structure_of(eppf).linear
    if linear and validity.verdict(n).proof and (sampler := linear_sampler(linear, n)):
        return sampler
    if structure_of(eppf).gibbs and (sampler := _cohesions_sampler(eppf, n, limit)):
        return sampler
    most, verdict = MAX_BY_SHAPE if eppf.symmetric else MAX_BY_COMPOSITION, validity.verdict(n)
    if verdict.status == "refuted" or (n <= most and not (verdict.proof and as_written)):
        require_within(n, most, limit)
        return _listed_sampler(eppf, n)

    def children(sizes: Composition) -> Sequence[Value]:
        """Wherever each p(c + j) sums to p(c), the steps of a path multiply to its p."""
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

    return partial(by_compositions, children, n)


def require_within(n: int, most: int, limit: bool) -> None:
    if limit and n > most:
        raise LimitError(
            f"n={n} is past the limit of {most:,} items for this EPPF, which has to be sampled "
            "from its law at that n: lift it with limit=False (--no-limit)."
        )


def _listed_sampler(eppf: Eppf, n: int) -> Sampler:
    states, count = (
        (shapes, class_size) if eppf.symmetric else (compositions, composition_class_size)
    )
    require_memory(count_states(n, eppf.symmetric)[0] * ROW_BYTES // 4)
    Validity(eppf).require_law_alone(n)
    require_values(eppf.parameters)
    law = {sizes: probability_of(eppf, sizes) * count(sizes) for sizes in states(n)}
    return partial(
        block_sizes.from_shapes if eppf.symmetric else block_sizes.from_compositions, law, n
    )


def _cohesions_sampler(eppf: Eppf, n: int, limit: bool) -> Sampler | None:
    """Give None if some factor is negative or undefined: p itself may yet be in order."""
    gibbs, request = GibbsFromEppf(n, eppf), Request(eppf, n, digits=DEFAULT_DIGITS, limit=False)
    require_within(
        n, MAX_WITHOUT_DISCOUNT if gibbs.form.sigma is None else MAX_WITH_DISCOUNT, limit
    )
    require_memory(n * n * n.bit_length() // 4)  # for n exact numbers, each like a factorial
    with suppress(Undefined):
        counts = gibbs_counts(request, gibbs) if gibbs.support else None
        found = gibbs_total(request, counts)
        require_values(eppf.parameters)
        if found and found.side:
            raise wrong_total(eppf, found, n)
        weights = partial(gibbs.block_weights, enclose, n)
        return block_sizes.Cohesions(n, weights, counts, gibbs.sigma) if found else None
    return None
