"""Choose how a sample's likelihood is computed, for each kind of model.

A `Likelihood` gives the logarithm of the probability of one set partition, with its derivatives in
the parameters. `Blocks` holds the sample's n, k and sizes, and a `Candidate` is a model's rule or
EPPF. Most models have an exact probability, as a product of factors. A mixture has the weighted sum
of its parts'. The generalised gamma and a model under a prior have only integrals or series, and
each has a method of its own. What would take too long is refused here, before any search.
"""

from __future__ import annotations

from ...arithmetic.substitution import at
from ...arithmetic.values import ONE, factors_of, parameters_of
from ...candidates.candidate import Candidate
from ...candidates.eppfs import FormulaEppf
from ...candidates.factored import factored
from ...candidates.generic import N
from ...candidates.rules import Rule
from ...candidates.structure import structure_of
from ...combinatorics import shape_of
from ...errors import LimitError, UndecidedError
from ...families.generalized_gamma import GeneralizedGamma
from ...families.with_prior import WithPrior
from ...formulas.evaluation import Blocks
from ...laws.priors.integrands import probability_factors
from .differences import GeneralizedGammaLikelihood
from .likelihood import Factors, Likelihood, Mixed
from .tilting import TILTED, Tilted

# Families that are laws throughout their range, and whose probabilities no formula writes.
WITHOUT_FORMULA = GeneralizedGamma, WithPrior

MAX_STEPS = 2_000  # items, if each adds a factor of its own
MAX_EXPANDED = 100  # items, if the probability is one polynomial quotient, multiplied out


def likelihood_of(candidate: Candidate, blocks: Blocks) -> Likelihood:
    """Give the likelihood of a sample with these blocks, or raise if no method will serve."""
    candidate = structure_of(candidate).simplest
    if parts := structure_of(candidate).components:
        return Mixed([(w, likelihood_of(part, blocks)) for w, part in parts])
    if candidate.parameters and isinstance(candidate, GeneralizedGamma):
        return GeneralizedGammaLikelihood(candidate, blocks)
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
    """Say whether the factors that hold a parameter make runs a (a + b)(a + 2b) ... as n grows.

    They do if each is linear in the count that it reads: k for the chance of a new block, and n for
    the total weight. So k is renamed n, and each factor's step from n to n + 1 must not depend on
    n.
    """
    if not (linear := structure_of(rule).linear):
        return not rule.parameters
    chances = at(linear.opening, {"k": N}), at(linear.old / linear.total, {"k": ONE})
    factors = (f for x in chances for f, _ in factors_of(x)[1])
    steps = (at(f, {"n": N + 1}) - f for f in factors if f.parameters != {"n"})
    return "n" not in parameters_of(*steps)


def _under_prior(averaged: WithPrior, blocks: Blocks) -> Likelihood:
    """Give the likelihood if the parameters act only through the last argument of one prior.

    That prior must be an exponential family in the argument, which is what `Tilted` needs.
    """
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
