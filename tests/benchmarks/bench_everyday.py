"""The calls that a user makes first, against a few lines written by hand."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache, partial

import mpmath
import numpy
from gmpy2 import mpq, mpz

import exactpart as ep

from .timing import Job

SIGMA, THETA = Fraction(1, 3), Fraction(3, 2)
RULE = "weights(n_j - sigma, theta + k*sigma)"
EPPF = "eppf(prod(theta + i*sigma, i=1..k-1)*prod(rf(1 - sigma, n_j - 1))/rf(theta + 1, n - 1))"
GRID = [(Fraction(i, 51), Fraction(j, 7)) for i in range(1, 51) for j in range(1, 101)]
SMALL = (4, 3, 2, 1)


@cache
def sample(n, k):
    """n items in k blocks, whose sizes fall as 1/rank."""
    unit = n / sum(1 / rank for rank in range(1, k + 1))
    rest = [int(unit / rank) or 1 for rank in range(2, k + 1)]
    return (n - sum(rest), *rest)


@cache
def states():
    rows = ep.sample(ep.pitman_yor(sigma=SIGMA, theta=THETA), 100, size=1000, rng=1)
    return [tuple(numpy.bincount(row).tolist()) for row in rows]


def warm(*sizes):
    for spelling in ("pitman_yor()", RULE, EPPF):
        ep.parse(spelling).subs(sigma="1/7", theta=5).eppf((2000, 2000))
    ep.mixture([(1, ep.generalized_gamma(sigma="1/3", beta=2))]).log_eppf((70,))
    ep.check("gnedin()")  # which loads the solver
    states()
    if sizes:
        sample(*sizes)


def multiplied(factors):
    """Multiply integers by halves, in GMP."""
    if len(factors) <= 16:
        return mpz(math.prod(factors))
    half = len(factors) // 2
    return multiplied(factors[:half]) * multiplied(factors[half:])


def large_eppf_by_hand(sizes):
    d = math.lcm(SIGMA.denominator, THETA.denominator)
    s, t, n, k = int(SIGMA * d), int(THETA * d), sum(sizes), len(sizes)
    blocks = [multiplied(range(d - s, m * d - s, d)) ** c for m, c in Counter(sizes).items()]
    while len(blocks) > 1:
        blocks = [math.prod(blocks[i : i + 2]) for i in range(0, len(blocks), 2)]
    above = multiplied(range(t + s, t + k * s, s)) * blocks[0]
    return mpq(above, multiplied(range(t + d, t + n * d, d)))


def small_eppf_by_hand(sigma, theta):
    p = math.prod(theta + i * sigma for i in range(1, len(SMALL)))
    p *= math.prod(i - sigma for m in SMALL for i in range(1, m))
    return p / math.prod(theta + i for i in range(1, sum(SMALL)))


def predictive_by_hand(sizes):
    total = THETA + sum(sizes)
    return [(m - SIGMA) / total for m in sizes] + [(THETA + len(sizes) * SIGMA) / total]


def mixture_by_hand(sizes, alphas):
    n, k = sum(sizes), len(sizes)
    odds = {a: mpq(a**k, multiplied(range(a, a + n))) for a in alphas}
    each = sum(x / (a + n) for a, x in odds.items()) / sum(odds.values())
    return [m * each for m in sizes] + [1 - n * each]


def generalized_gamma_by_hand(n, k, sigma, beta):
    """The logarithm of V(n, k), by mpmath's quadrature. It is not certified."""

    def exponent(t):
        u = mpmath.log1p(mpmath.exp(t))
        return n * t - (n - k * sigma) * u - beta * mpmath.expm1(sigma * u)

    with mpmath.workdps(22):
        peak = max((mpmath.mpf(i) / 10 for i in range(-100, 301)), key=exponent)
        top = exponent(peak)
        cuts = [peak - 30, peak - 1, peak, peak + 1, peak + 8]
        area = mpmath.quad(lambda t: mpmath.exp(exponent(t) - top), cuts)
        return top + mpmath.log(area * (sigma * beta) ** k) - mpmath.loggamma(n)


def member(spelling):
    return ep.parse(spelling).subs(sigma=SIGMA, theta=THETA)


def large_eppf(spelling, n):
    return Job(
        f"eppf of {spelling}, n = {n:,}",
        lambda: member(spelling).eppf(sample(n, n // 100)),
        lambda: large_eppf_by_hand(sample(n, n // 100)),
        1,
        partial(warm, n, n // 100),
    )


def predictions(spelling):
    return Job(
        f"predictive of {spelling} at 1,000 states of 100 items",
        lambda: list(map(member(spelling).predictive, states())),
        lambda: list(map(predictive_by_hand, states())),
        1,
        warm,
    )


def grid(name, maker):
    def ours():
        make = maker()
        return [make(sigma=sigma, theta=theta).eppf(SMALL) for sigma, theta in GRID]

    return Job(
        f"A new model and one small eppf at each of {len(GRID):,} points: {name}",
        ours,
        lambda: [small_eppf_by_hand(*point) for point in GRID],
        1 / 4,
        warm,
    )


@cache
def restaurants():
    return ep.mixture([(Fraction(1, 60), ep.crp(alpha)) for alpha in range(1, 61)])


def generalized_gamma(n, k):
    return Job(
        f"eppf of generalized_gamma(sigma=1/2, beta=1), n = {n:,}, certified",
        lambda: ep.generalized_gamma(sigma="1/2", beta=1).eppf(sample(n, k)),
        lambda: generalized_gamma_by_hand(n, k, 0.5, 1),
        1 / 2,
        partial(warm, n, k),
    )


JOBS = [
    large_eppf("pitman_yor()", 300_000),
    *(large_eppf(spelling, 1_000_000) for spelling in ("pitman_yor()", RULE, EPPF)),
    *map(predictions, ("pitman_yor()", RULE, EPPF)),
    grid("pitman_yor", lambda: ep.pitman_yor),
    grid(RULE, lambda: ep.parse(RULE).subs),
    grid(EPPF, lambda: ep.parse(EPPF).subs),
    Job(
        "predictive of a mixture of 60 restaurants, n = 700",
        lambda: restaurants().predictive(sample(700, 40)),
        lambda: mixture_by_hand(sample(700, 40), range(1, 61)),
        1 / 4,
        lambda: (warm(700, 40), restaurants()),
    ),
    generalized_gamma(3000, 100),
    generalized_gamma(500_000, 5000),
]
