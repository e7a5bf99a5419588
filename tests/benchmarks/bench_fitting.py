"""A certified fit of Pitman-Yor, with its proof, against SciPy's search in floats."""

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


def _load():
    in_floats((9, 3, 1, 1, 1))
    ep.fit(ep.pitman_yor(where="sigma >= 0"), (9, 3, 1, 1, 1))


def _job(sigma, theta, n):
    labels = ep.sample(ep.pitman_yor(sigma=sigma, theta=theta), n, rng=1)
    sizes = np.unique(labels, return_counts=True)[1].tolist()
    return Job(
        f"Fit Pitman-Yor with σ >= 0 to 15 digits: n = {n:,}, {len(set(sizes))} distinct sizes",
        lambda: ep.fit(ep.pitman_yor(where="sigma >= 0"), sizes),
        lambda: in_floats(sizes),
        target=0.1,
        setup=_load,
    )


JOBS = [_job("2/3", 50, 1_000), _job("1/10", 80, 20_000), _job("1/2", 10, 1_000_000)]
