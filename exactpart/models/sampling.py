"""Draw partitions from a model: ask for the verdicts that a sampler presumes, and pick one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any, NoReturn

import numpy

from ..arithmetic.enclosures import sign, within
from ..arithmetic.lifts import FIRST_PRECISION
from ..arithmetic.precision import at_precision
from ..arithmetic.sizes import require_memory
from ..arithmetic.values import ONE, Undefined, Value, total
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.python_functions import FromFunction
from ..candidates.rules import Rule
from ..candidates.structure import (
    GibbsForm,
    Mixture,
    is_written_plainly,
    linear_rule,
    seats,
    structure_of,
)
from ..combinatorics import (
    Composition,
    class_size,
    composition_class_size,
    compositions,
    grow,
    shapes,
)
from ..display.cells import plain
from ..errors import InputError, LimitError, RefutedError, whole_number
from ..families.from_compositions import Shuffled
from ..families.paintbox import Paintbox
from ..families.product_partition import ProductPartition
from ..families.size_biased_sticks import Sticks
from ..formulas.parsing.refusals import excerpt
from ..formulas.writing import formula_of
from ..laws.block_counts import gibbs_counts
from ..laws.gibbs.form import GibbsFromEppf
from ..laws.request import ROW_BYTES, Request, count_compositions, count_shapes
from ..laws.sampling import block_sizes, mixtures
from ..laws.sampling.draws import Array, Source
from ..laws.sampling.labels import Sampler
from ..laws.sampling.linear import linear_sampler
from ..laws.sampling.sequential import Improper, by_compositions, sequential_sampler
from ..verification.check import check
from ..verification.finite.parameter_range import ALWAYS
from ..verification.finite.walk import Walk
from ..verification.prover import has_probabilities
from ..verification.validity import require_probabilities
from .model import DEFAULT_DIGITS, QUICK_BUDGET, Model
from .questions import wrong_total
from .spelling import as_model

MAX_LABELS = 10**8
# The most items for an EPPF that is sampled at one n: from a list of its shapes or compositions,
# or from its sums of cohesions (with a discount, with any other V, and without a V).
MAX_BY_SHAPE, MAX_BY_COMPOSITION = 50, 20
MAX_WITH_DISCOUNT, MAX_WITH_V, MAX_WITHOUT_V = 5_000, 1_000, 10_000

_FEW_ITEMS = 10  # whose states can all be listed in a moment


def sample(
    model: Model | str, n: int, *, size: int | None = None, rng: Any = None, limit: bool = True
) -> Array:
    """Draw a partition of n items, as labels from 0 in order of appearance, with the exact law.

    size    the number of partitions: the result has the shape (size, n), and without it (n,)
    rng     a seed or a generator, as `numpy.random.default_rng` takes it
    limit   False lifts the limits on n and on the number of labels

    >>> sample("coupon(1)", 3, size=2).tolist()
    [[0, 0, 0], [0, 0, 0]]
    """
    model, n = as_model(model), whole_number("n", n)
    rows = 1 if size is None else whole_number("size", size, least=0)
    source = source_of(rng)
    _require_numbers(model.parameters)
    if limit and n * max(rows, 1) > MAX_LABELS:
        raise LimitError(
            f"n={n} and size={rows} are past the limit of {MAX_LABELS:,} labels: draw them in "
            "parts, or lift it with limit=False (--no-limit)."
        )
    if not limit:
        require_memory(n * (8 * rows + 50))  # the labels, and the work on one row
    draw = _remembered_sampler(model, id(model), n, limit)
    labels = draw(source, rows) if rows else numpy.empty((0, n), dtype=numpy.int64)
    return labels[0] if size is None else labels


def source_of(rng: Any) -> Source:
    try:
        return Source(numpy.random.default_rng(rng))
    except (TypeError, ValueError):
        raise InputError(
            f"rng={rng!r} must be a seed, which is a whole number from 0, or a NumPy Generator."
        ) from None


def _require_numbers(names: Sequence[str]) -> None:
    if names:
        raise InputError(
            f"A sample needs a value for {' and '.join(names)}: write it into the model, or use "
            f"subs({', '.join(f'{name}=...' for name in names)})."
        )


@lru_cache(maxsize=2)
def _remembered_sampler(model: Model, identity: int, n: int, limit: bool) -> Sampler:
    """For those who sample in a loop. An equal model will not do: its function may have changed."""
    return sampler_of(model.candidate, n, limit)


def sampler_of(candidate: Candidate, n: int, limit: bool = True) -> Sampler:
    """Pick the quickest sampler that the candidate's structure allows."""
    if isinstance(candidate, Rule):
        return _rule_sampler(candidate, n)
    if not isinstance(candidate, Eppf):
        raise InputError(f"{candidate!r} is neither a rule nor an EPPF.")
    candidate.require_items(n)
    if isinstance(candidate, Paintbox):
        return partial(mixtures.paintbox, candidate.masses, candidate.dust, n)
    if isinstance(candidate, Shuffled):
        return partial(block_sizes.from_shapes, candidate.shape_law(candidate.largest_n or n), n)
    if isinstance(candidate, Sticks):
        return _sticks_sampler(candidate, n)
    return _eppf_sampler(candidate, n, limit)


def _rule_sampler(rule: Rule, n: int) -> Sampler:
    linear = linear_rule(rule)
    weights = linear.pitman_yor if linear else None
    plainly_proper = weights and is_written_plainly(rule, weights) and seats(weights, n)
    if plainly_proper or has_probabilities(rule, n):
        if linear and (sampler := linear_sampler(linear, n)):
            return sampler
    else:
        require_probabilities(rule, min(n, _FEW_ITEMS))
        _require_numbers(rule.parameters)
        if not isinstance(rule, FromFunction) and n > _FEW_ITEMS:
            verdict = check(rule, n, budget=QUICK_BUDGET)
            if verdict.condition == "probability":
                raise verdict.as_error()
    seat = sequential_sampler(rule, n)

    def draw(source: Source, size: int) -> Array:
        try:
            return seat(source, size)
        except Improper as fault:
            _require_numbers(rule.parameters)
            Walk(rule).weights(fault.sizes, ALWAYS)  # raises, with the counterexample
            raise InputError(
                f"The rule gave no probabilities at {excerpt(plain(fault.sizes))}, and then did: "
                "it must depend on the sizes alone."
            ) from None

    return draw


def _sticks_sampler(sticks: Sticks, n: int) -> Sampler:
    stick = cache(sticks.stick)

    def next_stick(sizes: list[int]) -> tuple[Value, Value]:
        try:
            return stick(len(sizes) + 1)[:2]
        except Undefined as fault:
            _refuse(sticks, n, f"it holds {fault}")

    return partial(block_sizes.from_sticks, next_stick, n)


def _eppf_sampler(eppf: Eppf, n: int, limit: bool) -> Sampler:
    structure = structure_of(eppf)
    if isinstance(structure, Mixture):
        weights, components = zip(*structure.components)
        for component in components:
            if isinstance(component, Rule):
                Model(component, component.description()).require_not_refuted(n)
        return partial(mixtures.mixture, weights, [sampler_of(x, n, limit) for x in components], n)
    if n <= _FEW_ITEMS:
        return _listed_sampler(eppf, n)
    verdict = cache(lambda: check(eppf, n, budget=QUICK_BUDGET))
    if (linear := linear_rule(eppf)) and verdict().proof and (sampler := linear_sampler(linear, n)):
        return sampler
    if structure and (sampler := _cohesions_sampler(eppf, structure, n, limit)):
        return sampler
    most = MAX_BY_SHAPE if eppf.symmetric else MAX_BY_COMPOSITION
    if verdict().status == "refuted" or (n <= most and not verdict().proof):
        _require_within(n, most, limit)
        require_memory((count_shapes if eppf.symmetric else count_compositions)(n) * ROW_BYTES // 4)
        return _listed_sampler(eppf, n)
    return partial(by_compositions, partial(_children, eppf, most), n)


def _require_within(n: int, most: int, limit: bool) -> None:
    if limit and n > most:
        raise LimitError(
            f"n={n} is past the limit of {most:,} items for this EPPF, which has to be sampled "
            "from its law at that n: lift it with limit=False (--no-limit)."
        )


def _listed_sampler(eppf: Eppf, n: int) -> Sampler:
    if eppf.symmetric:
        law = {sizes: _probability(eppf, sizes) * class_size(sizes) for sizes in shapes(n)}
    else:
        law = {c: _probability(eppf, c) * composition_class_size(c) for c in compositions(n)}
    if not _are_equal(eppf, mass := total(law.values()), ONE):
        shown = f"about {float(mass):.6g}" if eppf.tolerance else plain(formula_of(mass))
        _refuse(eppf, n, f"its probabilities sum to {excerpt(shown)}, not 1")
    draw = block_sizes.from_shapes if eppf.symmetric else block_sizes.from_compositions
    return partial(draw, law, n)


def _children(eppf: Eppf, most: int, sizes: Composition) -> list[Value]:
    """Give each p(c + j). Wherever they sum to p(c), the steps of a path multiply to its p."""
    children = [_probability(eppf, grow(sizes, j)) for j in range(len(sizes) + 1)]
    if not _are_equal(eppf, total(children), _probability(eppf, sizes)):
        raise LimitError(
            f"The EPPF is not consistent at {excerpt(plain(sizes))}, so it can be sampled only "
            f"from its law at one n, up to the limit of {most} items."
        )
    return children


def _probability(eppf: Eppf, sizes: Composition) -> Value:
    try:
        p = eppf.value(sizes)[0]
    except Undefined as fault:
        _refuse(eppf, sum(sizes), f"p{excerpt(plain(sizes))} holds {fault}")
    if isinstance(eppf, FromFunction):
        _require_numbers(eppf.parameters)
    if sign(p) < 0:
        _refuse(eppf, sum(sizes), f"p{excerpt(plain(sizes))} is negative")
    return p


def _are_equal(eppf: Eppf, x: Value, y: Value) -> bool:
    return bool(x - y == 0) or within(x, y, eppf.tolerance)


def _cohesions_sampler(eppf: Eppf, form: GibbsForm, n: int, limit: bool) -> Sampler | None:
    """Give None if some factor is negative or undefined: p itself may yet be in order."""
    has_v = not (isinstance(eppf, ProductPartition) and eppf.v is None)
    with_v = MAX_WITH_V if form.sigma is None else MAX_WITH_DISCOUNT
    _require_within(n, with_v if has_v else MAX_WITHOUT_V, limit)
    require_memory(n * n * n.bit_length() // 4)  # for n exact numbers, each like a factorial
    with suppress(Undefined):
        gibbs = GibbsFromEppf(n, eppf)
        rho = [form.rho(m) for m in range(1, n + 1)] if gibbs.sigma is None else []
        _require_numbers(eppf.parameters)
        if any(sign(x) < 0 for x in rho):
            return None
        if not has_v:
            sampler = block_sizes.Cohesions(gibbs, None)
            with at_precision(FIRST_PRECISION):
                return None if sampler.any_sums()[n].is_zero() else sampler
        request = Request(eppf, n, digits=DEFAULT_DIGITS, limit=False)
        counts = gibbs_counts(request, gibbs) if gibbs.support else None
        if not form.balls and any(sign(v) < 0 for v in gibbs.exact_row):
            return None
        if wrong := wrong_total(request, gibbs, counts):
            _refuse(eppf, n, f"its probabilities sum to {wrong}, not 1")
        return block_sizes.Cohesions(gibbs, counts)
    return None


def _refuse(eppf: Eppf, n: int, reason: str) -> NoReturn:
    verdict = check(eppf, n, budget=QUICK_BUDGET)
    raise RefutedError(
        f"The EPPF is not a law on the partitions of {n} items: {reason}.",
        verdict if verdict.status == "refuted" else None,
    )
