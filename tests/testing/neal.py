"""Algorithm 8 of Neal (2000) for a mixture of normals with a prior on α, and faults to plant in it.

α ~ Gamma(SHAPE, RATE),   z ~ crp(α),   μ_c ~ N(0, PRIOR_VARIANCE),   y_i ~ N(μ_(z_i), VARIANCE)
"""

import math
from dataclasses import dataclass

import numpy as np

N, SHAPE, RATE, PRIOR_VARIANCE, VARIANCE, AUXILIARIES = 5, 3.0, 2.0, 4.0, 0.5, 2


@dataclass
class State:
    alpha: float
    z: list
    mu: dict


def prior(rng):
    alpha, z = rng.gamma(SHAPE, 1 / RATE), []
    for i in range(N):
        j = int(rng.random() * (i + alpha))
        z.append(z[j] if j < i else i)
    return State(alpha, z, {c: rng.normal(0, PRIOR_VARIANCE**0.5) for c in set(z)})


def data(state, rng):
    return [rng.normal(state.mu[c], VARIANCE**0.5) for c in state.z]


def step(state, y, rng, fault=None):
    z, mu = state.z, state.mu
    for i in range(N):
        own, z[i] = z[i], None
        fresh = list(rng.normal(0, PRIOR_VARIANCE**0.5, AUXILIARIES))
        if own not in z:
            if fault == "a singleton's extra auxiliary":
                fresh.append(mu.pop(own))
            elif fault == "a singleton's parameter is dropped":
                del mu[own]
            else:
                fresh[0] = mu.pop(own)
        means = [*mu.values(), *fresh]
        sizes = [*map(z.count, mu), *[state.alpha / AUXILIARIES] * len(fresh)]
        weights = np.array(sizes) * np.exp(-((y[i] - np.array(means)) ** 2) / (2 * VARIANCE))
        j = rng.choice(len(means), p=weights / weights.sum())
        if j < len(mu):
            z[i] = list(mu)[j]
        else:
            z[i] = min(set(range(N)) - set(mu))
            # The stale parameter is that of the first auxiliary, whichever was chosen.
            mu[z[i]] = fresh[0] if fault == "a stale parameter" else means[j]
    for c in mu:
        members = [y[i] for i in range(N) if z[i] == c]
        variance = 1 / (1 / PRIOR_VARIANCE + len(members) / VARIANCE)
        mean = variance * sum(members) / VARIANCE
        if fault == "a wrong posterior variance":
            variance = VARIANCE / len(members)  # the prior's precision is left out
        if fault == "a variance for a deviation":
            variance **= 2
        mu[c] = rng.normal(mean, variance**0.5)

    def log_density(alpha):  # of log α, given the number of clusters
        rate = 1 / RATE if fault == "a rate for a scale" else RATE
        power = SHAPE + len(mu) - (fault == "a missing Jacobian")
        return power * math.log(alpha) - rate * alpha + math.lgamma(alpha) - math.lgamma(alpha + N)

    proposal = state.alpha * math.exp(rng.normal())
    if math.log(rng.random()) < log_density(proposal) - log_density(state.alpha):
        state.alpha = proposal


OF_THE_STATE = {
    "alpha": lambda s: s.alpha,
    "clusters": lambda s: len(s.mu),
    "first mean": lambda s: s.mu[s.z[0]],
}
STATS = OF_THE_STATE | {
    "squared error": lambda s, y: sum((x - s.mu[c]) ** 2 for x, c in zip(y, s.z)),
}
FAULTS = [
    "a missing Jacobian",
    "a rate for a scale",
    "a singleton's extra auxiliary",
    "a stale parameter",
    "a wrong posterior variance",
    "a variance for a deviation",
    "a singleton's parameter is dropped",
]
