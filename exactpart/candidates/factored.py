"""The probability of one set partition as a `Product`, in time by the number of distinct sizes.

Nothing here judges a candidate. A rule is taken to be exchangeable for the items in question, and
to give probabilities wherever it goes. So a pole on its path lies behind a step of probability 0.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq, fmpq_poly

from ..arithmetic.factorials import is_whole
from ..arithmetic.lifts import Lift, Mass, summed
from ..arithmetic.products import (
    NOTHING,
    Product,
    call_product,
    polynomial_product,
    rising_product,
    whole_rising_product,
)
from ..arithmetic.substitution import at
from ..arithmetic.values import ONE, Symbolic, Undefined, Value, parameters_of, product
from ..combinatorics import in_order
from ..formulas.evaluation import Blocks, Formula
from .candidate import Candidate
from .eppfs import Eppf, FormulaEppf
from .generic import K, N
from .rules import FormulaRule, Rule, steps
from .structure import PitmanYorWeights, hook

MAX_ITEMS = 10**12
FEW_ITEMS = 30  # for which one step at a time is as quick


def factored(candidate: Candidate, blocks: Blocks) -> Product:
    """Give p(c), or raise `Undefined` where an EPPF's formula has no value.

    >>> from ..formulas.reading import read_formula
    >>> restaurant = FormulaRule(read_formula("n_j"), read_formula("1"))
    >>> factored(restaurant, Blocks({10**12: 1})).value()
    1/1000000000000
    """
    structure = candidate.structure
    if isinstance(candidate, Rule):
        try:
            return _seated(candidate, blocks)
        except (Undefined, ZeroDivisionError):
            return NOTHING
    if structure.equivalent:
        return factored(structure.equivalent, blocks)
    if structure.components:
        return Product.sum(Product.of(w) * factored(c, blocks) for w, c in structure.components)
    if isinstance(candidate, FormulaEppf):
        return _of_formula(candidate.probability, blocks)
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
    rising: Callable[..., Product] = whole_rising_product
    sigma, theta, slope = scaled = weights.in_integers() or weights
    if scaled is weights:
        rising, slope = rising_product, fmpq(slope)
    opened = rising(theta + sigma, sigma, {blocks.k - 1: 1})
    joined = rising(slope - sigma, slope, {i - 1: m for i, m in blocks.multiplicities.items()})
    totals = rising(theta + slope, slope, {blocks.n - 1: 1})
    return NOTHING if totals is NOTHING else Product.of_all((opened, joined, totals**-1))


def _seated(rule: Rule, blocks: Blocks) -> Product:
    """Multiply the chances along one path. A linear rule opens all k blocks, then fills them."""
    n, k = blocks.n, blocks.k
    if weights := rule.structure.pitman_yor:
        return pitman_yor_product(weights, blocks)
    if n > FEW_ITEMS and (linear := rule.structure.linear) and _is_rational(linear.old, linear.new):
        joined = cohesions(-linear.intercept, linear.slope, blocks.multiplicities)
        if k > 1:
            joined *= _over_range(at(linear.opening, {"k": N}), 1, k)
        if n > k:
            joined *= _over_range(at(linear.old / linear.total, {"k": fmpq(k)}), k, n)
        return joined
    seats = rule if isinstance(rule, FormulaRule) else rule.weights
    return Product.of(product(steps(seats, in_order(blocks.sizes)[1:])))


def _is_rational(*values: Value) -> bool:
    """Say whether n and k stand inside no function."""
    atoms = (atom for x in values for atom in getattr(x, "atoms", ()))
    return all(x.kind == "parameter" or not x.parameters & parameters_of(N, K) for x in atoms)


def _over_range(f: Value, start: int, stop: int) -> Product:
    """Give f(start) ... f(stop - 1), for a rational function f of n."""
    content, factors = f.factors if isinstance(f, Symbolic) else (f, ())
    result = Product.of(content) ** (stop - start)
    for factor, exponent in factors:
        first = at(factor, {"n": fmpq(start)})
        step = at(factor, {"n": N + 1}) - factor
        if "n" not in parameters_of(step):
            values = rising_product(first, step, {stop - start: 1})
        elif factor.atoms == N.atoms:
            degrees = {sum(powers): c for powers, c in factor.numerator.terms()}
            polynomial = fmpq_poly([degrees.get(i, 0) for i in range(max(degrees) + 1)])
            values = polynomial_product(polynomial, start, stop)
        else:
            terms = (at(factor, {"n": fmpq(i)}) for i in range(start, stop))
            values = Product.of_all(map(Product.of, terms))
        result *= values**exponent
    return result


def _of_formula(
    formula: Formula, blocks: Blocks, size: int | None = None, position: int | None = None
) -> Product:
    """Evaluate a formula without parameters, leaving its powers and factorials as they are."""
    place, inside = (blocks, size, position), formula.arguments
    parts = (_of_formula(x, *place) for x in inside)
    match formula.function if formula.reads or formula.reads_blocks else "":
        case "*":
            return Product.of_all(list(parts))
        case "/":
            return next(parts) / next(parts)
        case "neg":
            return Product.of(-ONE) * next(parts)
        case "if" if isinstance(test := inside[0].at(*place)[0], bool):
            return _of_formula(inside[1 if test else 2], *place)
        case "+" if not all(map(_stays_short, inside)):
            whole = Product.sum(list(parts))
            return Product.of(whole.value()) if whole.is_small else whole
        case "prod" if "j" in inside[0].reads:
            sizes = enumerate(blocks.sizes, 1)
            return Product.of_all([_of_formula(inside[0], blocks, m, j) for j, m in sizes])
        case "prod":
            counts = blocks.multiplicities.items()
            return Product.of_all([_of_formula(inside[0], blocks, i) ** m for i, m in counts])
        case "^" if is_whole(exponent := inside[1].at(*place)[0]) and abs(exponent) <= MAX_ITEMS:
            return next(parts) ** int(exponent)
        case function if function in _CALLS:
            return call_product(function, *(x.at(*place)[0] for x in inside))
        case "prod over":
            return _over_index(formula, *place)
    return Product.of(formula.at(*place)[0])


def _over_index(formula: Formula, *place: Any) -> Product:
    """Give ∏ f(i) over the index's range, in rising factorials if f is rational."""
    term, index, *ends = formula.arguments
    low, high = (end.at(*place)[0] for end in ends)
    if is_whole(low) and is_whole(high) and high - low > FEW_ITEMS:
        with suppress(Undefined):  # at a symbol, which settles nothing
            f, defined_if = term.at(*place)
            f = at(f, dict.fromkeys(parameters_of(index.at()[0]), N))
            if defined_if is True and _is_rational(f):
                return _over_range(f, int(low), int(high) + 1)
    return Product.of(formula.at(*place)[0])


_CALLS = ("^", "exp", "rf", "ff", "binomial", "Gamma", "factorial", "1/Gamma", "1/factorial")


def _stays_short(formula: Formula) -> bool:
    is_long = formula.function in (*_CALLS, "prod", "prod over") and (
        formula.reads or formula.reads_blocks
    )
    return not is_long and all(map(_stays_short, formula.arguments))


def chances(candidate: Candidate, blocks: Blocks, sizes: Sequence[int], lift: Lift) -> list[Mass]:
    """Give the chance that the next item joins one block of each of these sizes; 0 opens a block.

    The candidate is taken to be exchangeable and consistent, and p(c) to be positive.
    """
    structure = candidate.structure.simplest.structure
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
    return [(factored(candidate, _grown(blocks, m)) / parent).value(lift) for m in sizes]


def _has_discount(candidate: Candidate) -> bool:
    """Say whether it is a Gibbs form with a discount, or a mixture of such."""
    structure = candidate.structure.simplest.structure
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
    columns, whole = zip(*(chances(c, blocks, sizes, lift) for _, c in terms)), summed(odds)
    return [summed(x * p for x, p in zip(odds, column)) / whole for column in columns]


def _grown(blocks: Blocks, size: int) -> Blocks:
    counts = dict(blocks.multiplicities)
    counts[size + 1] = counts.get(size + 1, 0) + 1
    counts[size] = counts.get(size, 1) - 1
    return Blocks({i: m for i, m in counts.items() if m})
