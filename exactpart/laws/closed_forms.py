"""Formulas in n for an exchangeable model: its EPPF, and the moments of its numbers of blocks.

K_n is the number of blocks, and M_r the number of those with r items, for 1 <= r <= n. The EPPF
is the probability of one set partition of n items into k blocks of sizes n_j.

Formulas are chosen by a model's `Structure`, never by its name: it may be equivalent to a simpler
model, a mixture, or a `LinearRule`, under which block j weighs (slope n_j + intercept) old and a
new block weighs `new`. A `Region` is the range of the parameters: where a formula would divide by 0
somewhere in it, that case gets a formula of its own.

`filled("x + y", x=..., y=...)` puts values or formulas into a template. In those, rf(x, m) is the
rising factorial x (x + 1) ... (x + m - 1), ff the falling one, and s and t stand for σ and θ.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from ..arithmetic.conditions import both, nonzero, zero
from ..arithmetic.indexed import factors_and_slopes
from ..arithmetic.products import is_rational_in
from ..arithmetic.regions import Region
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    numerator_and_denominator,
    parameters_of,
    symbol,
)
from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.generic import K, N
from ..candidates.structure import LinearRule, PitmanYorWeights, structure_of
from ..formulas.expression import Expression, call
from ..formulas.templates import filled
from ..formulas.writing import formula_of

if TYPE_CHECKING:
    import sympy

_I = symbol("#i")  # the index of a product, which no parameter is called


class Moments(NamedTuple):
    """What `moments_of` gives: formulas in n, and for the blocks of size r also in r.

    mean           E[K_n], the mean number of blocks
    variance       the variance of the number of blocks
    multiplicity   E[M_r], the mean number of blocks of size r, for 1 ≤ r ≤ n
    """

    mean: Expression | sympy.Expr
    variance: Expression | sympy.Expr
    multiplicity: Expression | sympy.Expr


@runtime_checkable
class HasMoments(Protocol):
    def moments(self) -> Moments:
        """Give them in closed form."""


def closed_moments(candidate: Candidate) -> Moments | None:
    """Give the moments of an exchangeable model, or None if no closed form is known."""
    structure = structure_of(candidate)
    if isinstance(candidate, HasMoments):
        return candidate.moments()
    if structure.equivalent:
        return closed_moments(structure.equivalent)
    if structure.components:
        parts = [(w, found) for w, x in structure.components if (found := closed_moments(x))]
        return _of_mixture(parts) if len(parts) == len(structure.components) else None
    if not (rule := structure.linear):
        return None
    if rule.old == 0:
        return _singletons()
    if rule.new == 0:  # all items are in one block
        return Moments(filled("1"), filled("0"), filled("if(r == n, 1, 0)"))
    if rule.pitman_yor:
        return _with_poles(rule.pitman_yor, rule.old, candidate.region())
    return _of_gnedin(rule)


def _singletons() -> Moments:
    return Moments(filled("n"), filled("0"), filled("if(r == 1, n, 0)"))


def _cases(x: Value, if_zero: Moments, otherwise: Moments) -> Moments:
    """Choose between two sets of formulas by whether x is 0. The test has no leading minus."""
    if _is_negative(x):
        x = -x
    pairs = zip(if_zero, otherwise)
    return Moments(*(a if a == b else filled("if(x == 0, a, b)", x=x, a=a, b=b) for a, b in pairs))


def added(*terms: Expression) -> Expression:
    return filled("x", x=call("+", 0, *terms))


def _of_mixture(parts: list[tuple[Value, Moments]]) -> Moments:
    """The variance is the mean of the parts' E[K_n²], less the square of the mean."""
    mean = added(*(filled("w x", w=w, x=x.mean) for w, x in parts))
    squares = (filled("w v + w x^2", w=w, v=x.variance, x=x.mean) for w, x in parts)
    multiplicity = added(*(filled("w x", w=w, x=x.multiplicity) for w, x in parts))
    variance = added(*squares, filled("-x^2", x=mean))
    return Moments(mean, variance if len(parts) > 1 else parts[0][1].variance, multiplicity)


def _with_poles(weights: PitmanYorWeights, old: Value, region: Region) -> Moments:
    """σ and θ are quotients by `old`, the factor of n_j in a block's weight, which may be 0.

    Where θ alone has a pole, all items are alone. Where σ has one, -θ/σ species are equally likely.
    """

    def can_vanish(x: Value) -> bool:
        """Say whether x and `old` may both be 0 in the range."""
        factor = numerator_and_denominator(old)[0]
        return bool(parameters_of(x)) and not region.excludes(both(zero(x), zero(factor)))

    sigma, theta, _ = weights
    found = _of_pitman_yor(weights, region)
    below = numerator_and_denominator(sigma)[1]
    if can_vanish(rest := numerator_and_denominator(theta * below)[1]):
        found = _cases(rest, _singletons(), found)
    if can_vanish(below):
        species = PitmanYorWeights(-ONE, -theta / sigma, 0)
        found = _cases(below, _with_poles(species, old * sigma, region), found)
    return found


def _of_pitman_yor(weights: PitmanYorWeights, region: Region) -> Moments:
    """A block of i items weighs i - σ, and with K blocks a new one weighs θ + σK.

    With m seated, an item multiplies E[X] by 1 + σ/(m + θ), for X = θ + σK_m, and
    E[X (X + σ)] by 1 + 2σ/(m + θ). If σ = 0, the items open blocks independently.
    """
    s, t, slope = weights
    if not slope:  # θ equally likely species
        return Moments(
            filled("t - t (1 - 1/t)^n", t=t),
            filled("t (1 - 1/t)^n + t (t - 1) (1 - 2/t)^n - t^2 (1 - 1/t)^(2n)", t=t),
            filled("binomial(n, r) t (t - 1)^(n - r)/t^n", t=t),
        )
    multiplicity = filled(
        "binomial(n, r) rf(1 - s, r - 1) rf(t + s, n - r)/rf(t + 1, n - 1)", s=s, t=t
    )
    if s == 0 and region.excludes(zero(t)):
        multiplicity = filled("t n! rf(t, n - r)/(r (n - r)! rf(t, n))", t=t)
    if region.excludes(zero(t)):
        mean = filled("sum(t/(t + i), i=0..n - 1)", t=t)
    else:
        mean = filled("1 + sum(t/(t + i), i=1..n - 1)", t=t)
    restaurant = Moments(mean, filled("sum(t i/(t + i)^2, i=1..n - 1)", t=t), multiplicity)
    if region.excludes(nonzero(s)):
        return restaurant
    first, second = (filled("rf(x, n)/rf(t + 1, n - 1)", x=t + s * i, t=t) for i in (1, 2))
    general = Moments(
        filled("x/s - t/s", x=first, s=s, t=t),
        filled("(t + s) y/s^2 - x/s - x^2/s^2", x=first, y=second, s=s, t=t),
        multiplicity,
    )
    if region.excludes(zero(s)):
        return general
    return _cases(numerator_and_denominator(s)[0], restaurant, general)


def _of_gnedin(rule: LinearRule) -> Moments | None:
    """Give the moments if the rule is Gnedin's. Its γ is read off the second item's chance.

    A block opens with probability k(k - γ)/(n(n + γ)), so E[K_(n + 1)] - E[K_n] gives E[K_n²].

    The first block's frequency is 1 with probability γ, and is otherwise Beta(γ, 1).
    """
    first = at(rule.opening, {"n": ONE, "k": ONE})
    g = (1 - first) / (1 + first)
    if rule.slope != 1 or rule.intercept != 1 or rule.opening - K * (K - g) / (N * (N + g)) != 0:
        return None
    mean = filled("n!/rf(1 + g, n - 1)", g=g)
    blocks = "(1 - g) n! rf(g, r - 1)/(r! rf(1 + g, n - 1)) + if(r == n, g, 0)"
    return Moments(mean, filled("(g + n - g n) x - x^2", g=g, x=mean), filled(blocks, g=g))


def closed_eppf(candidate: Candidate) -> Expression | None:
    """Give the EPPF of an exchangeable model, or None if no closed form is known."""
    structure = structure_of(candidate)
    if isinstance(candidate, FormulaEppf):
        return candidate.formula
    if structure.equivalent:
        return closed_eppf(structure.equivalent)
    if structure.components:
        parts = [filled("w p", w=w, p=p) for w, x in structure.components if (p := closed_eppf(x))]
        return added(*parts) if len(parts) == len(structure.components) else None
    return _of_linear(structure.linear, candidate.region()) if structure.linear else None


def _of_linear(rule: LinearRule, region: Region) -> Expression:
    """Any order of arrival will do, so open all k blocks first, and then fill them.

    With i items seated in i blocks, the next opens one with probability opening(i)/before(i). The
    other n - k items each bring a factor old(i) over the total, and the blocks' factorials.
    """
    if rule.old == 0:
        return filled("if(k == n, 1, 0)")
    new, old = numerator_and_denominator(rule.new / rule.old)
    whole = new + old * (rule.intercept * K + rule.slope * N)
    opening, before = at(new, {"n": _I, "k": _I}), at(whole, {"n": _I, "k": _I})
    # If the first item's weights cancel, they are kept, as in α^k/(α)_n.
    first = at(opening, {"#i": ZERO})
    is_kept = first - at(before, {"#i": ZERO}) == 0 and region.excludes(zero(first))
    start = ZERO if is_kept else ONE
    if "k" in parameters_of(whole):
        totals = filled("x y", x=_product(before, start, K), y=_product(at(whole, {"n": _I}), K, N))
    else:
        totals = _product(before, start, N)
    blocks = filled("prod(rf(1 + x, n_j - 1))" if rule.slope else "1", x=rule.intercept)
    joining = _product(at(old, {"n": _I}), K, N)
    return filled("x y b/t", x=_product(opening, start, K), y=joining, b=blocks, t=totals)


def _product(step: Value, start: Value, stop: Value) -> Expression:
    """Multiply over start <= i < stop. A factor b + i gives rf(b, m), and b - i gives ff(b, m)."""

    def left_as_product(term: Value) -> Expression:
        body, first, last = (filled("x", x=x) for x in (term, start, stop - 1))
        return call("prod over", body, formula_of(_I), first, last)

    if not is_rational_in({"#i"}, step):  # as 2^i is not
        return left_as_product(step)
    count = stop - start
    found: list[Expression] = []
    scale = step  # less the factors that have been found, so that in the end it is free of i
    for factor, power, slope in factors_and_slopes(step, "#i"):
        if slope == 0:
            continue
        if parameters_of(slope):
            found.append(left_as_product(factor**power))
            scale /= factor**power
            continue
        # The sign is that which makes the leading constant positive, where it is a number.
        rest = step / (factor / slope) ** power
        falls = "#i" not in parameters_of(rest) and _is_negative(rest) and power % 2
        monic = factor / (-slope if falls else slope)
        kind = "ff" if falls else "rf"
        found += [filled(f"{kind}(x, m)", x=at(monic, {"#i": start}), m=count)] * power
        scale /= monic**power
    return filled("x", x=call("*", filled("x^m", x=scale, m=count), *found))


def _is_negative(x: Value) -> bool:
    """Say whether x is written with a leading minus."""
    return (x.numerator.leading_coefficient() if isinstance(x, Symbolic) else x) < 0
