"""Prove that a maximum is global, for weights s r - σ on a block of size r and θ + kσ on a new one.

The likelihood is exp(A - B), where A sums the logarithms of the n - 1 weights of the seats taken,
and B those of their totals θ + i s. Each is linear in (s, σ, θ), and only ratios matter. So scale
them to θ + c s = 1: then a chart is a polygon in the plane of s and σ, infinity included.

By Jensen's inequality, A(x) <= A(p) + (n - 1) log(1 + ∇A(p)·(x - p)/(n - 1)) for any point p.
Scale x to make that logarithm 0. As B is concave, the bound on A - B is then convex, so it is
greatest at a vertex. B does not depend on σ: a polygon is only ever cut across s, and p is taken
where σ is best. Around the maximum itself the same bound would never do, and the Hessian decides.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, fmpq

from ...arithmetic.enclosures import Ball, bounds
from ...arithmetic.substitution import at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Undefined,
    Value,
    numerator_and_denominator,
    parameters_of,
)
from ...candidates.structure import PitmanYorWeights
from ...formulas.evaluation import Blocks
from ..enclosing.open_boxes import Span, derivative
from .charts import Axis, Chart
from .jets import Jet, jet_of
from .maxima import Maximum
from .runs import log_runs, run_sums

Polygon = Sequence[tuple[Value, Value]]  # the s and σ of its vertices, in order

_MOST_SLABS, _MOST_STEPS, _MOST_HALVINGS = 600, 8, 16
_TINY = fmpq(1, 2**200)  # since a ball cannot hold log 0


class _NoProof(Exception):
    pass


def is_global(
    maximum: Maximum,
    charts: Sequence[Chart],
    weights: PitmanYorWeights,
    blocks: Blocks,
    thorough: bool,
) -> bool:
    """Say whether it is proved that every other point of the charts has a lower likelihood."""
    own, fixed = maximum.surface.chart, maximum.surface.fixed
    others, axes = [chart for chart in charts if chart is not own], list(own.axes)
    for i, axis in enumerate(own.axes):
        if axis.whole:
            m = fixed[axis.name]
            for part in axis._replace(high=m - 1), axis._replace(low=m + 1):
                if part.low is None or part.high is None or part.low <= part.high:
                    others.append(own._replace(axes=(*axes[:i], part, *axes[i + 1 :])))
            axes[i] = axis._replace(low=m, high=m)
    point = maximum.surface.parameters(maximum.coordinates())
    sigma, theta = (jet_of(x, point).value for x in weights[:2])
    excess = _Excess(sigma, theta, weights.slope, blocks, 32 if thorough else 2)

    def polygon(chart: Chart) -> Polygon:
        vector = [ONE * weights.slope, *(at(x, chart.values) for x in weights[:2])]
        return excess.polygon(list(_corners(vector, chart.axes)))

    # The maximum is one in its polygon too, if the map from the chart is affine and loses nothing.
    whole = {axis.name: fixed[axis.name] for axis in axes if axis.whole}
    forms = [at(x, own.values) for x in weights[:2]] + [x for y in axes for x in y[1:3]]
    if own.unsolved is not True or not all(x is None or _is_affine(at(x, whole)) for x in forms):
        return False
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
        x.is_polynomial
        and x.numerator.total_degree() == 1
        and all(atom.kind == "parameter" for atom in x.atoms)
    )


def _corners(vector: list[Value], axes: Sequence[Axis]) -> Iterator[list[Value]]:
    """List vectors whose cone holds the vector, wherever the coordinates are on their axes."""
    for i in range(len(vector)):
        below = numerator_and_denominator(vector[i])[1]
        vector = [x * below for x in vector]
    if not axes:
        yield vector
        return
    name = axes[-1].name
    slopes: list[Any] = [derivative(x, name) for x in vector]
    if None in slopes or name in parameters_of(*slopes):
        raise _NoProof
    for side in -1, 1:
        end = axes[-1].end(side)
        corner = [x * side for x in slopes] if end is None else [at(x, {name: end}) for x in vector]
        yield from _corners(corner, axes[:-1])
    if axes[-1].low is axes[-1].high is None:
        raise _NoProof


def _hull(points: Polygon) -> Polygon:
    ordered, hull = sorted(points), list[tuple[Value, Value]]()
    for side in ordered, ordered[::-1]:
        start = len(hull)
        for x, y in side:
            while len(hull) > start + 1:
                (a, b), (c, d) = hull[-2:]
                if (c - a) * (y - b) > (d - b) * (x - a):
                    break
                hull.pop()
            hull.append((x, y))
    return [x for x, y in pairwise([*hull, *hull[:1]]) if x != y] or hull[:1]


def _height(s: Value, sigma: Value, a: Value | int, b: Value | int, c: Value) -> Value:
    return s * a + sigma * b + c


def _cut(polygon: Polygon, a: Value | int, b: Value | int, c: Value) -> Polygon:
    """Keep the part where a s + b σ + c >= 0."""
    marked = [(s, sigma, _height(s, sigma, a, b, c)) for s, sigma in polygon]
    kept = []
    for (s, sigma, x), (t, tau, y) in zip(marked, [*marked[1:], *marked[:1]]):
        if x >= 0:
            kept.append((s, sigma))
        if x * y < 0:
            kept.append(((s * y - t * x) / (y - x), (sigma * y - tau * x) / (y - x)))
    return kept


class _Joins(NamedTuple):
    """So many weights of joins, each taken as a s - b σ, which is 1 at the maximum."""

    times: int
    a: Ball
    b: Ball


class _Excess:
    """A bound on A - B less its value at the maximum, where the bound and its gradient are exact.

    The joins to blocks whose sizes are within about 1/fineness of each other count as their mean.
    By Jensen's inequality that only raises A.
    """

    def __init__(self, sigma: Ball, theta: Ball, slope: int, blocks: Blocks, fineness: int) -> None:
        self.n, self.k = n, k = blocks.n, blocks.k
        # The totals change least, in all, if the scale is that of a typical one.
        totals = run_sums(theta + slope, arb(slope), {n - 1: 1})
        self.c = fmpq(2 + int(float(totals.iu / totals.u)))
        scale = theta + self.c * slope
        self.s, self.sigma = s, sigma = slope / scale, sigma / scale
        self.joins, low = list[_Joins](), 1
        while longer := {r: m for r, m in blocks.multiplicities.items() if r > low}:
            high, lengths = low + 1 + low // fineness, Counter[int]()
            for r, m in longer.items():
                lengths[min(r, high) - low] += m
            sums, times = (
                run_sums(low * s - sigma, s, lengths),
                sum(m * e for m, e in lengths.items()),
            )
            self.joins.append(_Joins(times, (low * sums.u + sums.iu) / times, sums.u / times))
            low = high
        self.totals = cache(self._totals)
        first = 1 - self.c * s
        self.level = (run_sums(first + sigma, sigma, {k - 1: 1}, False).log if k > 1 else 0) - (
            run_sums(first + s, s, {n - 1: 1}, False).log
        )
        self.patience = _MOST_SLABS

    def polygon(self, vectors: Sequence[Sequence[Value]]) -> Polygon:
        """Give the part of a cone in which the seats taken have positive weights."""
        if any(isinstance(x, Symbolic) for vector in vectors for x in vector):
            raise _NoProof
        scaled = [
            (s, sigma, theta + self.c * s) for s, sigma, theta in vectors if s or sigma or theta
        ]
        if not all(scale for *_, scale in scaled):
            raise _NoProof
        hull = _hull([(s / scale, sigma / scale) for s, sigma, scale in scaled])
        weights = [(-self.c, i, ONE) for i in {1, self.k - 1} if self.k > 1]  # of two openings
        for weight in weights + [(1, -1, ZERO)] * (self.n > self.k):
            is_possible = any(_height(s, sigma, *weight) > 0 for s, sigma in hull)
            hull = _cut(hull, *weight) if is_possible else []
        return _hull(hull)

    def _totals(self, s: Value, skip: int) -> Ball:
        """Give B, without its first `skip` terms."""
        first = arb(1 + (1 + skip - self.c) * s)
        return run_sums(first, arb(s), {self.n - 1 - skip: 1}, False).log + self.level

    def _seats(self, s: Ball, sigma: Ball, skip: int) -> tuple[Ball, Ball, Ball, Ball]:
        """Give A, its gradient, and -∂²A/∂σ², without `skip` joins to a single item."""
        value = by_s = by_sigma = bend = arb(0)
        if self.k > 1:
            x = run_sums(1 - self.c * s + sigma, sigma, {self.k - 1: 1})
            value, by_s, by_sigma, bend = (
                x.log,
                -self.c * x.u,
                x.u + x.iu,
                x.uu + 2 * x.iuu + x.iiuu,
            )
        for times, a, b in [*self.joins, *[_Joins(-1, arb(1), arb(1))] * skip]:
            weight = a * s - b * sigma
            share = times / weight
            value += times * weight.log()
            by_s, by_sigma, bend = (
                by_s + share * a,
                by_sigma - share * b,
                bend + share * b * b / weight,
            )
        return value, by_s, by_sigma, bend

    def require_negative(self, polygon: Polygon) -> None:
        slabs = [(polygon, self.sigma.mid())] if polygon else []
        while slabs:
            slab, guess = slabs.pop()
            low, high = min(slab)[0], max(slab)[0]
            s = Span(low, high).inner if 0 < low < high else (3 * low + high) / 4
            halves = _cut(slab, 1, 0, -s), _cut(slab, -1, 0, s)
            guess = self._unless_negative(slab, s, [y for x, y in halves[0] if x == s], guess)
            if guess is not None:
                self.patience -= 1
                if low == high or self.patience < 0:
                    raise _NoProof
                slabs += [(half, guess) for half in halves]

    def _unless_negative(self, slab: Polygon, s: Value, chord: list[Value], sigma: Ball) -> Ball:
        """Give None if the bound is negative at each vertex, and else about the best σ at s."""
        # Where θ = -s the first total is 0. It is at least s - σ, so those two can be left out.
        skip = int(max(slab)[0] * (self.c - 1) == 1 and self.n > self.k)
        count, low, high = self.n - 1 - skip, arb(min(chord)), arb(max(chord))
        edges = (low, high)
        # Keep off the lines on which the likelihood is 0.
        low, high = low + (high - low) / 2**40, high - (high - low) / 2**40
        sigma = sigma if low < sigma < high else (low + high) / 2
        for _ in range(_MOST_STEPS):
            value, by_s, by_sigma, bend = self._seats(
                arb(s), sigma := sigma.mid() if low < high else low, skip
            )
            means = (
                (1 + (by_s * (t - s) + by_sigma * (tau - sigma)) / count, t) for t, tau in slab
            )
            if all(
                value + count * (x.abs_upper() + _TINY).log() < self.totals(t, skip)
                for x, t in means
            ):
                return None
            room = self.totals(s, skip) - value
            if not skip and room < 0:
                raise _NoProof
            if by_sigma * (edges[by_sigma > 0] - sigma) < room / 8 or not low < high:
                break
            low, high = (sigma, high) if by_sigma > 0 else (low, sigma)
            target = sigma + by_sigma / bend
            sigma = (
                target
                if low < target < high
                else (sigma + 15 * (high if by_sigma > 0 else low)) / 16
            )
        return sigma

    def without_top(self, polygon: Polygon) -> list[Polygon]:
        """Cut out a rectangle in which the maximum is the highest point, and give what is left.

        A factor that is at most r times its value at the maximum keeps at least 1/r² of its share
        of the Hessian. That bounds the Hessian throughout by one matrix M. At a step d from the
        maximum, g·d lies between some -D and 0, so the excess is at most d·(M - 2gg/D)d/2.
        """
        if len(polygon) == 1:
            return []
        s, sigma = Jet.variables([self.s, self.sigma])
        theta = Jet(arb(1)) - s.times(self.c)
        runs = [(theta + s, s, self.n - 1, -1)] + [(theta + sigma, sigma, self.k - 1, 1)] * (
            self.k > 1
        )
        parts = [
            (log_runs(a, b, {m: 1}).times(e), [a, a + b.times(m - 1)], e) for a, b, m, e in runs
        ]
        for times, a, b in self.joins:
            weight = s.times(a) - sigma.times(b)
            parts.append((weight.log().times(times), [weight], 1))
        g = sum((jet for jet, _, _ in parts), Jet(arb(0))).gradient
        bends = [-sum(jet.hessian[i] for jet, _, e in parts if e > 0) for i in (0, 3)]
        width = min(self.s.mid(), (1 / (self.c - 1) - self.s).mid()) / 2
        for _ in range(_MOST_HALVINGS if width > 0 else 0):  # there is none for the slope 0
            width /= 2
            height = width * (1 + 2 * arb(bends[0] / bends[1]).sqrt())
            top, rest = polygon, []
            for a, b, x, half in (1, 0, self.s, width), (0, 1, self.sigma, height):
                for side in 1, -1:
                    edge = Span(*(bounds((x * side + half * t).mid())[0] for t in (0.9, 1))).inner
                    rest.append(_cut(top, a * side, b * side, -edge))
                    top = _cut(top, -a * side, -b * side, edge)
            steps = [(t - self.s, tau - self.sigma) for t, tau in top]
            fall = max(arb(1e-15), *((-g[0] * x - g[1] * y).upper() for x, y in steps))
            m = [-2 * x * y / fall for x in g for y in g]
            for jet, factors, e in parts:
                changes = [
                    (f.gradient[0] * x + f.gradient[1] * y) / f.value * e
                    for f in factors
                    for x, y in steps
                ]
                ratio = 1 + e * max(arb(0), *(x.upper() for x in changes))
                m = [x + y / ratio**2 if ratio > 0 else arb("nan") for x, y in zip(m, jet.hessian)]
            if len(polygon) == 2:
                x, y = (u - v for u, v in zip(*polygon))
                if m[0] * x * x + 2 * m[1] * x * y + m[3] * y * y < 0:
                    return rest
            elif m[0] < 0 and m[0] * m[3] > m[1] * m[1]:
                return rest
        raise _NoProof
