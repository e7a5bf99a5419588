"""Prove that a maximum is global, for weights s r - σ on a block of size r and θ + kσ on a new one.

These are Pitman-Yor's weights, with the slope s = 1, or s = 0 for equally likely species. The
sample has n items in k blocks. A `Chart` is a piece of the parameters' range, with each coordinate
between two bounds. A `Maximum` is a local maximum that is already proved, and a `Ball` encloses a
real number.

The likelihood is exp(A - B), where A sums the logarithms of the n - 1 weights of the seats taken,
and B those of their totals θ + i s. Each is linear in (s, σ, θ), and only ratios matter. So scale
them to θ + c s = 1, for a constant c: then a chart is a polygon in the plane of s and σ, infinity
included. The polygon is cut into strips across s. On each, an upper bound on the likelihood is
shown to be less than the maximum.

The bound comes from Jensen's inequality: for any point p,

    A(x) <= A(p) + (n - 1) log(1 + ∇A(p)·(x - p)/(n - 1)).

Scale x to make that logarithm 0. As B is concave, the bound on A - B is then convex, so it is
greatest at a vertex. B does not depend on σ, which is why strips will do, and p is taken where σ is
best. Around the maximum itself the same bound would never do, and the Hessian decides.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.substitution import at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    as_rational,
    atoms_of,
    is_rational_function,
    numerator_and_denominator,
    parameters_of,
)
from ...caching import cached
from ...candidates.structure import PitmanYorWeights
from ...formulas.evaluation import Blocks
from ..enclosing.derivatives import derivative
from ..enclosing.spans import Span
from .charts import Axis, Chart
from .jets import NOUGHT, UNIT, Jet, jet_of
from .maxima import Maximum
from .polygons import Polygon, cut, hull
from .runs import log_runs, run_sums

_MOST_STRIPS = 600  # in one proof
_MOST_STEPS = 8  # towards the best σ in one strip
_MOST_HALVINGS = 16  # of the rectangle around the maximum
_TINY = fmpq(1, 2**200)  # since a ball cannot hold log 0


class _NoProof(Exception):
    """The method does not apply, or has failed. That says nothing about the maximum."""


def is_global(
    maximum: Maximum,
    charts: Sequence[Chart],
    weights: PitmanYorWeights,
    blocks: Blocks,
    thorough: bool,
) -> bool:
    """Say whether it is proved that every other point of the charts has a lower likelihood.

    To be `thorough` is to use a tighter bound, which costs more.
    """
    own, fixed = maximum.surface.chart, maximum.surface.fixed
    # The other whole numbers on the maximum's own chart are split off, as charts of their own.
    others, axes = [chart for chart in charts if chart is not own], list(own.axes)
    for i, axis in enumerate(own.axes):
        if axis.whole:
            m = as_rational(fixed[axis.name])
            for part in filter(None, (axis.cut(None, m - 1), axis.cut(m + 1, None))):
                others.append(own._replace(axes=(*axes[:i], part, *axes[i + 1 :])))
            axes[i] = axis._replace(low=m, high=m)
    # The maximum is one in its polygon too, if the map from the chart is affine and loses nothing.
    whole = {axis.name: fixed[axis.name] for axis in axes if axis.whole}
    forms = [at(x, own.values) for x in weights[:2]]
    forms += [end for axis in axes for end in (axis.low, axis.high) if end is not None]
    if own.unsolved is not True or not all(_is_affine(at(x, whole)) for x in forms):
        return False
    point = maximum.surface.parameters(maximum.coordinates())
    sigma, theta = (jet_of(x, point).value for x in weights[:2])
    excess = _Excess(sigma, theta, weights.slope, blocks, 32 if thorough else 2)

    def polygon(chart: Chart) -> Polygon:
        vector = [ONE * weights.slope, *(at(x, chart.values) for x in weights[:2])]
        return excess.polygon(_corners(vector, chart.axes))

    try:
        for chart in others:
            excess.require_negative(polygon(chart))
        for piece in excess.without_top(polygon(own._replace(axes=tuple(axes)))):
            excess.require_negative(piece)
    except (_NoProof, Undefined):
        return False
    return True


def _is_affine(x: Value) -> bool:
    return not isinstance(x, Symbolic) or (
        x.is_polynomial and x.numerator.total_degree() == 1 and is_rational_function(x)
    )


def _corners(vector: list[Value], axes: Sequence[Axis]) -> Iterator[list[fmpq]]:
    """List vectors whose cone holds the vector, wherever the coordinates are on their axes.

    Once its denominators are cleared, it must be linear in the last coordinate. Then it lies
    between its values at the two ends, where an infinite end gives its direction.
    """
    for i in range(len(vector)):
        below = numerator_and_denominator(vector[i])[1]
        vector = [x * below for x in vector]
    if not axes:
        if atoms_of(*vector):  # a corner is irrational
            raise _NoProof
        yield list(map(as_rational, vector))
        return
    *earlier, axis = axes
    slopes = [y for x in vector if (y := derivative(x, axis.name)) is not None]
    is_linear = len(slopes) == len(vector) and axis.name not in parameters_of(*slopes)
    if not is_linear or axis.low is axis.high is None:
        raise _NoProof
    for side in -1, 1:
        if (end := axis.end(side)) is None:
            yield from _corners([x * side for x in slopes], earlier)
        else:
            yield from _corners([at(x, {axis.name: end}) for x in vector], earlier)


class _Joins(NamedTuple):
    """So many weights of joins, each taken as a s - b σ, which is 1 at the maximum."""

    times: int
    a: Ball
    b: Ball


class _Excess:
    """A bound on A - B less its value at the maximum, where the bound and its gradient are exact.

    The joins to blocks whose sizes are within about 1/fineness of each other count as their mean.
    By Jensen's inequality that only raises A. In the plane, θ = 1 - c s. So the openings weigh
    1 - c s + iσ for 0 < i < k, and the totals are 1 + (i - c) s for 0 < i < n.
    """

    def __init__(self, sigma: Ball, theta: Ball, slope: int, blocks: Blocks, fineness: int) -> None:
        self.n, self.k = blocks.n, blocks.k
        # The totals change least, in all, if the scale is that of a typical one.
        totals = run_sums(theta + slope, arb(slope), {self.n - 1: 1})
        self.c = fmpq(2 + int(float(totals.iu / totals.u)))
        scale = theta + self.c * slope
        self.s, self.sigma = s, sigma = slope / scale, sigma / scale  # the maximum, in the plane
        self.joins: list[_Joins] = []
        low = 1
        while longer := {r: m for r, m in blocks.multiplicities.items() if r > low}:
            # Take together the joins to blocks of the sizes low, ..., high - 1.
            high = low + 1 + low // fineness
            lengths = Counter[int]()
            for r, m in longer.items():
                lengths[min(r, high) - low] += m
            sums = run_sums(low * s - sigma, s, lengths)
            times = sum(m * e for m, e in lengths.items())
            self.joins.append(_Joins(times, (low * sums.u + sums.iu) / times, sums.u / times))
            low = high
        # A - B at the maximum. The joins add nothing, since each is taken as 1 there.
        theta = 1 - self.c * s
        self.level = -run_sums(theta + s, s, {self.n - 1: 1}, False).log
        if self.k > 1:
            self.level += run_sums(theta + sigma, sigma, {self.k - 1: 1}, False).log
        self.patience = _MOST_STRIPS

    def polygon(self, corners: Iterable[list[fmpq]]) -> Polygon:
        """Give the part of a cone of vectors (s, σ, θ) in which the seats taken have weights >= 0.

        If one of those weights is nowhere positive, the likelihood is 0, and nothing is left.
        """
        points = []
        for s, sigma, theta in filter(any, corners):
            if not (scale := theta + self.c * s):
                raise _NoProof
            points.append((s / scale, sigma / scale))
        # The first and the last opening and the first join, each as a s + b σ + constant.
        weights = [(-self.c, i, ONE) for i in {1, self.k - 1} if self.k > 1]
        if self.n > self.k:
            weights.append((ONE, -1, ZERO))
        polygon = hull(points)
        for a, b, constant in weights:
            if not any(a * s + b * sigma + constant > 0 for s, sigma in polygon):
                return []
            polygon = cut(polygon, a, b, constant)
        return hull(polygon)

    @cached
    def _totals(self, s: fmpq, skip: int) -> Ball:
        """Give B, without its first `skip` terms, plus the level. The excess is A less this."""
        first = arb(1 + (1 + skip - self.c) * s)
        return run_sums(first, arb(s), {self.n - 1 - skip: 1}, False).log + self.level

    def _seats(self, s: Ball, sigma: Ball, skip: int) -> tuple[Ball, Ball, Ball, Ball]:
        """Give A, ∂A/∂s, ∂A/∂σ and -∂²A/∂σ², without `skip` joins to a single item."""
        value = by_s = by_sigma = bend = arb(0)
        if self.k > 1:
            openings = run_sums(1 - self.c * s + sigma, sigma, {self.k - 1: 1})
            value = openings.log
            by_s = -self.c * openings.u
            by_sigma = openings.u + openings.iu
            bend = openings.uu + 2 * openings.iuu + openings.iiuu
        for times, a, b in self.joins + [_Joins(-1, arb(1), arb(1))] * skip:
            weight = a * s - b * sigma
            share = times / weight
            value += times * weight.log()
            by_s += share * a
            by_sigma -= share * b
            bend += share * b * b / weight
        return value, by_s, by_sigma, bend

    def require_negative(self, polygon: Polygon) -> None:
        """Prove the excess negative on a polygon, halving it across s where the bound fails."""
        strips = [(polygon, self.sigma.mid())] if polygon else []
        while strips:
            strip, guess = strips.pop()
            low, high = min(strip)[0], max(strip)[0]
            s = Span(low, high).inner if 0 < low < high else (3 * low + high) / 4
            halves = cut(strip, 1, 0, -s), cut(strip, -1, 0, s)
            chord = [y for x, y in halves[0] if x == s]
            if (better := self._unless_negative(strip, s, chord, guess)) is not None:
                self.patience -= 1
                if low == high or self.patience < 0:
                    raise _NoProof
                strips += [(half, better) for half in halves]

    def _unless_negative(
        self, strip: Polygon, s: fmpq, chord: list[fmpq], sigma: Ball
    ) -> Ball | None:
        """Give None if the bound is negative at each vertex, and else about the best σ at s.

        The point p of the bound is (s, σ). `chord` has the strip's least and greatest σ at this s.
        Any σ gives a true bound. From the first guess, Newton's method looks for a tight one.
        """
        # Where θ = -s the first total is 0. It is at least s - σ, so those two can be left out.
        skip = int(max(strip)[0] * (self.c - 1) == 1 and self.n > self.k)
        count = self.n - 1 - skip
        low, high = edges = arb(min(chord)), arb(max(chord))
        # Keep off the lines on which the likelihood is 0.
        margin = (high - low) / 2**40
        low, high = low + margin, high - margin
        sigma = sigma if low < sigma < high else (low + high) / 2
        for _ in range(_MOST_STEPS):
            sigma = sigma.mid() if low < high else low
            value, by_s, by_sigma, bend = self._seats(arb(s), sigma, skip)
            for t, tau in strip:
                mean = 1 + (by_s * (t - s) + by_sigma * (tau - sigma)) / count
                if not value + count * (mean.abs_upper() + _TINY).log() < self._totals(t, skip):
                    break
            else:
                return None
            room = self._totals(s, skip) - value
            if not skip and room < 0:  # the excess itself is positive at p
                raise _NoProof
            if by_sigma * (edges[by_sigma > 0] - sigma) < room / 8 or not low < high:
                break  # a better σ would gain little: the strip is too wide
            low, high = (sigma, high) if by_sigma > 0 else (low, sigma)
            if low < (target := sigma + by_sigma / bend) < high:
                sigma = target
            else:
                sigma = (sigma + 15 * (high if by_sigma > 0 else low)) / 16
        return sigma

    def without_top(self, polygon: Polygon) -> list[Polygon]:
        """Cut out a rectangle in which the maximum is the highest point, and give what is left.

        A factor that is at most r times its value at the maximum keeps at least 1/r² of its share
        of the Hessian. That bounds the Hessian throughout by one matrix M. At a step d from the
        maximum, g·d lies between some -D and 0, for the gradient g. So the excess is at most
        d·(M - 2 g gᵀ/D)d/2, which is negative if that matrix is negative definite. The rectangle
        is halved until it is.
        """
        if len(polygon) == 1:
            return []
        s, sigma = Jet.variables([self.s, self.sigma])
        theta = UNIT - s.times(self.c)
        # The terms of the excess: each with its extreme factors, and 1 in A or -1 in B.
        parts = []
        runs = (theta + s, s, self.n - 1, -1), (theta + sigma, sigma, self.k - 1, 1)
        for first, step, m, e in runs:
            if m:
                factors = [first, first + step.times(m - 1)]
                parts.append((log_runs(first, step, {m: 1}).times(e), factors, e))
        for times, a, b in self.joins:
            weight = s.times(a) - sigma.times(b)
            parts.append((weight.log().times(times), [weight], 1))
        g = sum((jet for jet, _, _ in parts), NOUGHT).gradient
        # The rectangle's shape follows the curvature of A in s and in σ.
        bends = sum((jet for jet, _, e in parts if e > 0), NOUGHT).hessian
        width = min(self.s.mid(), (1 / (self.c - 1) - self.s).mid()) / 2
        for _ in range(_MOST_HALVINGS if width > 0 else 0):  # there is none for the slope 0
            width /= 2
            height = width * (1 + 2 * (bends[0] / bends[3]).sqrt())
            top, rest = polygon, []
            for u, v, centre, half in (1, 0, self.s, width), (0, 1, self.sigma, height):
                for side in 1, -1:
                    near = (bounds((centre * side + half * t).mid())[0] for t in (0.9, 1))
                    edge = Span(*near).inner  # a simple rational, about `half` from the centre
                    rest.append(cut(top, u * side, v * side, -edge))
                    top = cut(top, -u * side, -v * side, edge)
            steps = [(t - self.s, tau - self.sigma) for t, tau in top]
            fall = max(arb(1e-15), *((-g[0] * x - g[1] * y).upper() for x, y in steps))  # D
            matrix = [-2 * x * y / fall for x in g for y in g]
            for jet, factors, e in parts:
                changes = [
                    (f.gradient[0] * x + f.gradient[1] * y) / f.value * e
                    for f in factors
                    for x, y in steps
                ]
                ratio = 1 + e * max(arb(0), *(x.upper() for x in changes))  # r
                square = ratio**2 if ratio > 0 else arb("nan")
                matrix = [x + y / square for x, y in zip(matrix, jet.hessian)]
            by_ss, mixed, by_sigmas = matrix[0], matrix[1], matrix[3]
            if len(polygon) == 2:  # on a segment, only its own direction matters
                x, y = (u - v for u, v in zip(*polygon))
                if by_ss * x * x + 2 * mixed * x * y + by_sigmas * y * y < 0:
                    return rest
            elif by_ss < 0 and by_ss * by_sigmas > mixed * mixed:
                return rest
        raise _NoProof
