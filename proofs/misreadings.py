"""Tempting misreadings of the theorems, each with a counterexample.

Claim       Each statement in quotation marks below is false.
Hypotheses  None: each example is concrete.
Unproved    Nothing.
"""

from fractions import Fraction
from itertools import combinations

from sympy import symbols

import exactpart as ep

from .lemma_8 import balance, probability, symmetry, values_of
from .notation import total
from .steps import counterexample, require, same

n_j = symbols("n_j")


@counterexample("Balance among the old blocks alone is not enough.")
def balance_needs_the_new_block(rule: str = "weights(n_j, if(n == 1, 2, 1))") -> None:
    """Lemma 8 misread: "i and j range over the blocks that exist"."""
    # This rule meets that reading for 5 items. It does for any number, since with two blocks there
    # are at least two items, and from then on it is the restaurant.
    model = ep.parse(rule)
    among_old = balance(model.predictive, 5, lambda c: combinations(range(len(c)), 2))
    for equations in (probability(model.predictive, 5), among_old, symmetry(model.predictive, 5)):
        for c, left, right in equations:
            same(left, right, f"the misread conditions hold at {c}")

    # Yet two set partitions of one shape differ.
    same(model.probability([[1, 2], [3]]), Fraction(1, 9), "P({{1, 2}, {3}}) = 1/9")
    same(model.probability([[1, 3], [2]]), Fraction(2, 9), "P({{1, 3}, {2}}) = 2/9")


@counterexample("The conditions need not hold at a state that is never reached.")
def only_reachable_states_count(rule: str = "dirichlet_multinomial(m=2, gamma=1)") -> None:
    """Lemma 8 misread: "the conditions are necessary at every composition"."""
    # With two species there is never a third block. At three, a fourth would have weight -1.
    require(ep.check(rule).status == "proved", "the rule is exchangeable")
    same(ep.parse(rule).eppf((1, 1, 1)), 0, "(1, 1, 1) is never reached")
    same(values_of(rule)((1, 1, 1))[-1], -1, "the new block's weight there is negative")


@counterexample("p(c) is the probability of one set partition, not of the sizes c.")
def eppf_is_no_law_on_compositions(model: str = "crp(1)") -> None:
    """Definition 1 misread: "p(c) is the probability that the block sizes are c"."""
    p = ep.parse(model).eppf
    # Both {{1, 2}, {3}} and {{1, 3}, {2}} have the sizes (2, 1).
    same(total(p(partition.sizes) for partition in ep.set_partitions(3)), 1, "the set partitions")
    same(total(map(p, ep.compositions(3))), Fraction(5, 6), "the compositions total 5/6")


@counterexample("A cohesion may exceed 1, and the restaurant's must.")
def cohesion_is_unbounded(model: str = "crp()") -> None:
    """Example 2 misread: "a cohesion can always be taken between 0 and 1"."""
    # Under V(n, k) ∏ ρ(n_j), a block of size m draws the next item in proportion to ρ(m + 1)/ρ(m).
    # In the restaurant that is m times its value at 1. So whatever V is, ρ(m) is a constant
    # times b^m (m - 1)! for some b > 0, and has no bound.
    old = ep.formulas_of(model).old
    same(old / old.subs(n_j, 1), n_j, "a block of size m against a singleton")


@counterexample("A law that is exchangeable at each n need not be consistent.")
def exchangeable_is_not_consistent(cohesion: str = "n_j") -> None:
    """Definition 6 misread: "an exchangeable law for each n makes a process"."""
    p = ep.product_partition(cohesion).eppf  # exchangeable at each n, by Example 2
    same(p((2,)), Fraction(2, 3), "p(2) = 2/3")
    same(p((3,)) + p((2, 1)), Fraction(1, 2), "its children total 1/2")


@counterexample("The urn counts each value as often as it was drawn.")
def multiplicities_matter(old: str = "1") -> None:
    """The urn misread: "each distinct value so far has the probability 1/(n + α)"."""
    # Take α = 1. After two equal draws, that leaves a third of the probability unspent.
    same(total(values_of(f"ppf(({old})/(n + 1), 1/(n + 1))")((2,))), Fraction(2, 3), "the total")

    # Normalising gives the uniform process, which is not exchangeable.
    uniform = ep.weights(old, 1)
    same(uniform.probability([[1, 2], [3]]), Fraction(1, 4), "P({{1, 2}, {3}}) = 1/4")
    same(uniform.probability([[1, 3], [2]]), Fraction(1, 6), "P({{1, 3}, {2}}) = 1/6")


@counterexample("n counts the items already seated, without the one that arrives.")
def n_leaves_out_the_arriving_item(denominator: str = "n - 1 + 1") -> None:
    """The restaurant misread: "the denominator is n - 1 + α", as when n is the arriving item."""
    # Take α = 1. With one item seated, each of the two choices would be certain.
    rule = f"ppf(n_j/({denominator}), 1/({denominator}))"
    same(total(values_of(rule)((1,))), 2, "the probabilities at (1,) total 2")
    require(ep.check(rule).condition == "probability", "check refuses the rule")
