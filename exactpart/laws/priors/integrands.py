"""A model's probabilities as functions of its parameters, in factors that are quick to evaluate.

A mean under a prior evaluates one probability at many values of the parameters. `Factors` are pairs
of a rational function and its exponent, whose product is that probability; multiplied out, it would
be a polynomial of degree about n with long coefficients.

The model is taken to be exchangeable. If block j weighs (s n_j - σ) A(n, k), then

    p(c) = V(n, k) ∏_j (s - σ)(2s - σ) ... ((n_j - 1)s - σ).

A `GibbsFromRule` holds V at one n as short factors: 1/V(n, 1) is the product of its `divisors`, and
its `ratios` are V(n, k + 1)/V(n, k). Under any other rule, p is the product of the steps that fill
the blocks in turn.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, repeat
from operator import mul

from ...arithmetic.lifts import as_exact, exactly
from ...arithmetic.values import ONE, ZERO, Undefined, Value, parameters_of
from ...caching import cached
from ...candidates.candidate import Candidate
from ...candidates.factored import cohesions, factored
from ...candidates.rules import FormulaRule, steps
from ...combinatorics import Shape, in_order, multiplicities, shape_of
from ...formulas.evaluation import Blocks
from ..block_counts import block_count_masses
from ..gibbs.form import Gibbs, GibbsFromRule, gibbs_for_counts
from ..gibbs.stirling import StirlingRow
from ..request import Request
from .means import Factors, NotRational


def probability_factors(model: Candidate, shape: Shape) -> Factors:
    """Give p(shape). A rule's is kept as its many short factors."""
    if not isinstance(model, FormulaRule):
        return [(factored(model, Blocks(shape)).value(), 1)]
    if not (gibbs := _gibbs_forms(model)(sum(shape))):
        try:
            return [(x, 1) for x in steps(model, in_order(shape)[1:])]
        except (Undefined, ZeroDivisionError):
            raise NotRational from None
    if parameters_of(gibbs.sigma):
        joins = Counter(i for size in shape for i in range(1, size))
        blocks = [(gibbs.slope * i - gibbs.sigma, e) for i, e in joins.items()]
    else:
        blocks = [(cohesions(gibbs.sigma, gibbs.slope, multiplicities(shape)).value(), 1)]
    return [*_coefficient(gibbs, len(shape)), *blocks]


def count_factors(request: Request) -> dict[int, Factors]:
    """Give each P(K_n = k), times the probability of the given sample if there is one.

    For a linear rule it is V(n, k) times a generalised Stirling number, the sum of the blocks'
    factors over the partitions into k blocks. `StirlingRow` gives that as a number times a product
    of steps.
    """
    model, gibbs = request.candidate, _listed(gibbs_for_counts(request))
    sample = list(probability_factors(model, shape_of(request.given))) if request.given else []
    if not gibbs:
        masses = block_count_masses(replace(request, digits=None, limit=bool(request.given)))
        return {k: [*sample, (p, 1)] for k, p in masses.by_outcome(exactly).items()}
    row = StirlingRow(request.n, gibbs.support[-1], gibbs.sigma, gibbs.slope, gibbs.start)
    numbers = zip(gibbs.support, row.numbers(exactly), accumulate(row.steps(exactly), mul))
    return {
        k: [*sample, *_coefficient(gibbs, k), (as_exact(ONE * x), 1), (as_exact(y), 1)]
        for k, x, y in numbers
    }


def _listed(gibbs: Gibbs | None) -> GibbsFromRule | None:
    """Make a rule's factors once, so that all the products hold the same ones."""
    if not isinstance(gibbs, GibbsFromRule):
        return None
    return replace(gibbs, divisors=list(gibbs.divisors), ratios=list(gibbs.ratios))


@cached
def _gibbs_forms(model: Candidate) -> Callable[[int], GibbsFromRule | None]:
    """Give n -> the Gibbs form at n. The last one is kept, since many probabilities share it."""
    return lru_cache(1)(lambda n: _listed(gibbs_for_counts(Request(model, n, exchangeable=True))))


def _coefficient(gibbs: GibbsFromRule, k: int) -> list[tuple[Value, int]]:
    """Give V(n, k)."""
    if k not in gibbs.support:
        return [(ZERO, 1)]
    return [*zip(gibbs.ratios, repeat(1, k - gibbs.start[1])), *zip(gibbs.divisors, repeat(-1))]
