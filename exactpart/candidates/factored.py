"""The probability of one set partition as a `Product`, in time by the number of distinct sizes.

The partition has n items in k blocks, of the sizes c = (n_1, ..., n_k), and p(c) is its
probability. A `Product` keeps rising factorials and powers as they are, so n may be 10^12. The
route depends on the candidate's `structure`: Pitman-Yor's weights have a closed form, weights that
are linear in n_j give products over ranges of n, and any other rule is walked one item at a time.
The chance of each seat for the next item, p(c + j)/p(c), is here too.

Nothing here judges a candidate. A rule is taken to be exchangeable for the items in question, and
to give probabilities wherever it goes. So any one order of seating gives p(c).
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import mul

from flint import fmpq

from ..arithmetic.lifts import Lift, Mass, summed
from ..arithmetic.products import (
    NOTHING,
    Product,
    is_rational_in,
    range_product,
    rising_product,
    whole_rising_product,
)
from ..arithmetic.substitution import at
from ..arithmetic.values import Undefined, Value, product
from ..formulas.evaluation import Blocks
from .candidate import Candidate
from .eppfs import Eppf, FormulaEppf
from .generic import N
from .rules import Rule, grown, require_unreached, steps
from .structure import LinearRule, PitmanYorWeights, hook, structure_of

MAX_ITEMS = 10**12
FEW_ITEMS = 30  # for which one step at a time is as quick


def factored(candidate: Candidate, blocks: Blocks) -> Product:
    """Give p(c), or raise `Undefined` where an EPPF's formula has no value.

    >>> from ..formulas.reading import read_formula
    >>> from .rules import FormulaRule
    >>> restaurant = FormulaRule(read_formula("n_j"), read_formula("1"))
    >>> factored(restaurant, Blocks({10**12: 1})).value()
    1/1000000000000
    """
    structure = structure_of(candidate)
    if isinstance(candidate, Rule):
        return _seated(candidate, blocks)
    if structure.equivalent:
        return factored(structure.equivalent, blocks)
    if structure.components:
        return Product.sum(Product.of(w) * factored(c, blocks) for w, c in structure.components)
    if isinstance(candidate, FormulaEppf):
        return candidate.in_factors.product(blocks)
    assert isinstance(candidate, Eppf)
    if (form := structure.gibbs) and form.entry and form.sigma is not None:
        v = Product.of(form.entry(blocks.n, blocks.k))
        return v * cohesions(form.sigma, 1, blocks.multiplicities)
    return candidate.factored(blocks.sizes)


def coefficient(candidate: Candidate, n: int, k: int, sigma: Value, slope: int = 1) -> Product:
    """Give V(n, k) of a Gibbs form with the discount σ: p at any one shape, over its cohesions."""
    blocks = hook(n, k)
    return factored(candidate, blocks) / cohesions(sigma, slope, blocks.multiplicities)


def cohesions(sigma: Value, slope: int, multiplicities: Mapping[int, int]) -> Product:
    """Give ∏ ρ(n_j), where ρ(m) = (s - σ)(2s - σ) ... ((m - 1)s - σ) for the slope s."""
    lengths = {size - 1: m for size, m in multiplicities.items()}
    return rising_product(slope - sigma, fmpq(slope), lengths)


def pitman_yor_product(weights: PitmanYorWeights, blocks: Blocks) -> Product:
    """Give (θ + σ) ... (θ + (k - 1)σ) ∏ ρ(n_j) over (θ + s) ... (θ + (n - 1)s)."""
    # Both sides have n - 1 factors, so the weights may be scaled to integers, which is quicker.
    integers = weights.in_integers()
    rising: Callable[..., Product] = whole_rising_product if integers else rising_product
    sigma, theta, slope = integers or (weights.sigma, weights.theta, fmpq(weights.slope))
    opened = rising(theta + sigma, sigma, {blocks.k - 1: 1})
    joined = rising(slope - sigma, slope, {i - 1: m for i, m in blocks.multiplicities.items()})
    totals = rising(theta + slope, slope, {blocks.n - 1: 1})
    return NOTHING if totals is NOTHING else Product.of_all((opened, joined, totals**-1))


def _seated(rule: Rule, blocks: Blocks) -> Product:
    """Multiply the chances along one path: open all k blocks, and then fill them."""
    if weights := structure_of(rule).pitman_yor:
        return pitman_yor_product(weights, blocks)
    if blocks.n > FEW_ITEMS and (linear := structure_of(rule).linear):
        with suppress(Undefined, ZeroDivisionError):  # only the walk shows if a pole is reached
            if all(is_rational_in({"n", "k"}, x) for x in (linear.old, linear.new)):
                return _in_runs(linear, blocks)
    fillings = (repeat(j, size - 1) for j, size in enumerate(blocks.sizes))
    labels = chain(range(1, blocks.k), *fillings)
    try:
        return Product.of(product(steps(rule, labels)))
    except (Undefined, ZeroDivisionError) as fault:
        require_unreached(rule, fault)
        return NOTHING


def _in_runs(rule: LinearRule, blocks: Blocks) -> Product:
    """Give p(c) for weights that are linear in n_j, and rational in n and k.

    While the blocks are opened, k equals n. While they are filled, k is fixed, and the factors that
    read a block's size multiply to its cohesion. What is left is two products over ranges of n.
    """
    n, k = blocks.n, blocks.k
    p = cohesions(-rule.intercept, rule.slope, blocks.multiplicities)
    if k > 1 and p is not NOTHING:
        p *= range_product(at(rule.opening, {"k": N}), N, 1, k)
    if n > k and p is not NOTHING:
        p *= range_product(at(rule.old / rule.total, {"k": fmpq(k)}), N, k, n)
    return p


def chances(candidate: Candidate, blocks: Blocks, sizes: Sequence[int], lift: Lift) -> list[Mass]:
    """Give the chance that the next item joins one block of each of these sizes; 0 opens a block.

    The candidate is taken to be exchangeable and consistent, and p(c) to be positive. `lift` says
    whether the chances are wanted exactly or in balls.
    """
    structure = structure_of(structure_of(candidate).simplest)
    if weights := structure.pitman_yor:
        sigma, theta, slope = weights
        total = theta + slope * blocks.n
        return [lift((slope * m - sigma if m else theta + sigma * blocks.k) / total) for m in sizes]
    if structure.rule:
        with suppress(Undefined):  # an EPPF's ratios need not have a value at every state
            seats, total, _ = structure.rule.weights(blocks.sizes)
            by_size = dict(zip((*blocks.sizes, 0), seats))
            return [lift(by_size[m] / total) for m in sizes]
    if len(sizes) > 3 and _has_discount(candidate):  # so the chances are linear in the size
        low, high = min(filter(None, sizes)), max(sizes)
        new, first, last = chances(candidate, blocks, (0, low, high), lift)
        slant = (last - first) / (high - low)
        return [first + slant * (m - low) if m else new for m in sizes]
    if structure.components:
        return _mixed_chances(structure.components, blocks, sizes, lift)
    parent = factored(candidate, blocks)
    return [
        (factored(candidate, Blocks(grown(blocks.multiplicities, m))) / parent).value(lift)
        for m in sizes
    ]


def _has_discount(candidate: Candidate) -> bool:
    """Say whether it is a Gibbs form with a discount, or a mixture of such."""
    structure = structure_of(structure_of(candidate).simplest)
    if structure.components:
        return all(_has_discount(c) for _, c in structure.components)
    has_sigma = structure.gibbs and structure.gibbs.sigma is not None
    return bool(structure.pitman_yor or structure.linear or has_sigma)


def _mixed_chances(
    components: Sequence[tuple[Value, Candidate]], blocks: Blocks, sizes: Sequence[int], lift: Lift
) -> list[Mass]:
    """Average the components' chances, with their weights given the state."""
    terms = [(Product.of(w) * factored(c, blocks), c) for w, c in components]
    terms = [(p, c) for p, c in terms if p is not NOTHING]
    odds = [(p / terms[0][0]).value(lift) for p, _ in terms]
    whole = summed(odds)
    columns = zip(*(chances(c, blocks, sizes, lift) for _, c in terms))  # one for each size
    return [summed(map(mul, odds, column)) / whole for column in columns]
