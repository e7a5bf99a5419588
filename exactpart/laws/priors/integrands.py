"""A model's probabilities as functions of its parameters, in factors that are quick to evaluate.

The model is taken to be exchangeable.
"""

from __future__ import annotations

from collections import Counter

from ...arithmetic.lifts import exactly
from ...arithmetic.values import ONE, Undefined
from ...candidates.candidate import Candidate
from ...candidates.factored import factored
from ...candidates.rules import FormulaRule, steps
from ...combinatorics import Shape, in_order
from ...formulas.evaluation import Blocks
from ..block_counts import block_count_masses
from ..gibbs.counts import GibbsCounts
from ..gibbs.form import GibbsFromRule
from ..request import Request
from .means import Factors, NotRational


def probability_factors(model: Candidate, shape: Shape) -> Factors:
    """Give a model's p(shape) in its parameters. A rule's is kept as its many short factors."""
    n, k = sum(shape), len(shape)
    if not isinstance(model, FormulaRule):
        return [(factored(model, Blocks(shape)).value(), 1)]
    if not (weights := model.structure.pitman_yor):
        try:
            return [(x, 1) for x in steps(model, in_order(shape)[1:])]
        except (Undefined, ZeroDivisionError):
            raise NotRational from None
    sigma, theta, slope = weights
    joins = Counter(i for size in shape for i in range(1, size))
    return [
        *([(theta, k - 1)] if sigma == 0 else ((theta + sigma * i, 1) for i in range(1, k))),
        *((slope * i - sigma, e) for i, e in joins.items()),
        *((theta + slope * i, -1) for i in range(1, n)),
    ]


def count_factors(model: Candidate, n: int) -> dict[int, Factors]:
    """Give a model's P(K_n = k) in its parameters, for a rule as V(n, k)'s factors and S(n, k)."""
    masses = block_count_masses(Request(model, n, exchangeable=True, limit=False))
    if not (isinstance(masses, GibbsCounts) and isinstance(gibbs := masses.gibbs, GibbsFromRule)):
        return {k: [(p, 1)] for k, p in masses.by_outcome(exactly).items()}
    first, *later = masses.stirling.steps(exactly)
    factors = [(first, 1), *((x, -1) for x in gibbs.divisors)]
    factors += [(x * y, 1) for x, y in zip(gibbs.ratios, later)]
    numbers = enumerate(masses.stirling.numbers(exactly), 1)
    return {k: [*factors[: n - 1 + k], (ONE * number, 1)] for k, number in numbers}
