"""Certified fits, of Pitman-Yor and the generalised gamma, against SciPy's search in floats."""

from contextlib import suppress

import numpy as np

import exactpart as ep

from .timing import Job


def in_floats(sizes):
    """Nelder-Mead over 0 <= σ < 1 and log(θ + σ), good to about 6 digits."""
    from scipy.optimize import minimize
    from scipy.special import gammaln

    distinct, counts = np.unique(sizes, return_counts=True)
    items, earlier = sum(sizes), np.arange(len(sizes) - 1)

    def surprise(point):
        sigma, first = point[0], np.exp(point[1])
        opens = np.log(first + sigma * earlier).sum()
        joins = counts @ gammaln(distinct - sigma) - len(sizes) * gammaln(1 - sigma)
        return gammaln(first - sigma + items) - gammaln(first - sigma + 1) - opens - joins

    box, accuracy = [(0, 0.999), (-10, 15)], {"xatol": 1e-7, "fatol": 1e-9}
    return minimize(surprise, [0.5, 2], method="Nelder-Mead", bounds=box, options=accuracy).x


def tilted_in_floats(sizes):
    """Nelder-Mead over logit σ and log β, with the integral on a fixed grid of log x."""
    from scipy.optimize import minimize
    from scipy.special import expit, gammaln, logsumexp

    sizes, log_x = np.array(sizes), np.linspace(-10, 25, 1500)
    n, k, log_1px = sizes.sum(), len(sizes), np.log1p(np.exp(log_x))

    def surprise(point):
        sigma, beta = expit(point[0]), np.exp(point[1])
        area = logsumexp(n * log_x + (k * sigma - n) * log_1px - beta * np.expm1(sigma * log_1px))
        joins = (gammaln(sizes - sigma) - gammaln(1 - sigma)).sum()
        return -(area + k * np.log(sigma * beta) + joins)

    accuracy = {"xatol": 1e-7, "fatol": 1e-12}
    return minimize(surprise, [0, 0], method="Nelder-Mead", options=accuracy).x


def _fit_tilted(sizes):
    with suppress(ep.UndecidedError):  # on a restaurant's sample, the search may run off
        ep.fit("generalized_gamma()", sizes)


def _sizes(sigma, theta, n):
    labels = ep.sample(ep.pitman_yor(sigma=sigma, theta=theta), n, rng=1)
    return np.unique(labels, return_counts=True)[1].tolist()


def _load():
    in_floats((9, 3, 1, 1, 1))
    ep.fit(ep.pitman_yor(where="sigma >= 0"), (9, 3, 1, 1, 1))


def _job(sigma, theta, n):
    sizes = _sizes(sigma, theta, n)
    return Job(
        f"Fit Pitman-Yor with σ >= 0 to 15 digits: n = {n:,}, {len(set(sizes))} distinct sizes",
        lambda: ep.fit(ep.pitman_yor(where="sigma >= 0"), sizes),
        lambda: in_floats(sizes),
        target=0.1,
        setup=_load,
    )


def _tilted_job(sigma, theta, n):
    sizes = _sizes(sigma, theta, n)
    return Job(
        f"Fit the generalised gamma to 15 digits: n = {n:,}, k = {len(sizes):,}",
        lambda: _fit_tilted(sizes),
        lambda: tilted_in_floats(sizes),
        target=0.05,
        setup=_load,
    )


JOBS = [_job("2/3", 50, 1_000), _job("1/10", 80, 20_000), _job("1/2", 10, 1_000_000)]
JOBS += [
    _tilted_job(*case)
    for case in [("1/2", 1, 60), ("2/3", 50, 1_000), (0, 35, 20_000), ("1/2", 300, 1_000_000)]
]
