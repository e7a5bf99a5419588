"""The likelihood of a sample under each kind of model."""

from __future__ import annotations

from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, Symbolic, parameters_of
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.factored import cohesions, factored
from ...candidates.generic import N
from ...candidates.rules import Rule
from ...candidates.structure import structure_of
from ...combinatorics import shape_of
from ...errors import LimitError, UndecidedError
from ...families.generalized_gamma import Coefficient, GeneralizedGamma
from ...families.with_prior import WithPrior
from ...formulas.evaluation import Blocks
from ...laws.priors.integrands import probability_factors
from .differences import ByDifferences
from .likelihood import Factors, Likelihood, Mixed
from .tilting import TILTED, Tilted

# Families that are laws throughout their range, and whose probabilities no formula writes.
WITHOUT_FORMULA = GeneralizedGamma, WithPrior

MAX_STEPS, MAX_EXPANDED = 2_000, 100


def likelihood_of(candidate: Candidate, blocks: Blocks) -> Likelihood:
    candidate = structure_of(candidate).simplest
    if parts := structure_of(candidate).components:
        return Mixed([(w, likelihood_of(part, blocks)) for w, part in parts])
    if candidate.parameters and isinstance(candidate, GeneralizedGamma):
        return _of_generalized_gamma(candidate, blocks)
    if candidate.parameters and isinstance(candidate, WithPrior):
        return _under_prior(candidate, blocks)
    if isinstance(candidate, Rule) and blocks.n > MAX_STEPS and not _has_runs(candidate):
        raise LimitError(
            f"n={blocks.n} is past the limit of {MAX_STEPS:,} items for fitting a rule whose "
            "chances are not products of factors linear in n, k and n_j."
        )
    is_factored = isinstance(candidate, Rule | FormulaEppf) or not candidate.parameters
    if blocks.n > MAX_EXPANDED and not is_factored:
        raise LimitError(
            f"n={blocks.n} is past the limit of {MAX_EXPANDED:,} items for fitting a model whose "
            "probability has to be multiplied out in its parameters."
        )
    return Factors(factored(candidate, blocks))


def _has_runs(rule: Rule) -> bool:
    """Say whether the factors that hold a parameter make runs as n grows."""
    if not (linear := structure_of(rule).linear):
        return not rule.parameters
    chances = at(linear.opening, {"k": N}), at(linear.old / linear.total, {"k": ONE})
    factors = (f for x in chances if isinstance(x, Symbolic) for f, _ in x.factors[1])
    steps = (at(f, {"n": N + 1}) - f for f in factors if f.parameters != {"n"})
    return "n" not in parameters_of(*steps)


def _of_generalized_gamma(family: GeneralizedGamma, blocks: Blocks) -> Likelihood:
    """With y = β(1 + x)^σ, V is e^β σ^(k - 1)/Γ(n) times the integral over y > β of
    y^(k - 1) e^-y (1 - (β/y)^(1/σ))^(n - 1), and y - β is below a Gamma(n + k) variable in law.
    So V at most triples if σ and β are multiplied by complex numbers within 1/8(n + β) of 1.
    """
    n, k, (sigma, beta) = blocks.n, blocks.k, family.values
    return ByDifferences(
        lambda s, b: Coefficient(s, b, n, k).ball(),
        (sigma, beta),
        lambda s, b: 1 / (8 * (n + b)),
        Factors(cohesions(sigma, 1, blocks.multiplicities)),
        far=14 + n.bit_length(),
        farthest=28 + n.bit_length(),
    )


def _under_prior(averaged: WithPrior, blocks: Blocks) -> Likelihood:
    averaged.require_parts(blocks.n)
    model, variables = averaged.flattened
    laws = {name: prior.law for name, prior in variables}
    moving = [name for name, law in laws.items() if parameters_of(*law.values)]
    law = laws[moving[0]] if len(moving) == 1 and not averaged.rounding else None
    if isinstance(law, TILTED) and not parameters_of(*law.values[:-1]):
        factors = list(probability_factors(model, shape_of(blocks.sizes)))
        if parameters_of(*(x for x, _ in factors)) <= laws.keys():
            return Tilted(laws, moving[0], factors)
    raise UndecidedError(
        "Under a prior, fit can certify only the rate of one Gamma, Exponential or Poisson "
        "law, or the p of one Geometric or NegativeBinomial: give the others a value."
    )
