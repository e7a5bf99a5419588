"""Block counts of models that are built from parts, against the integer triangle for Pitman-Yor."""

from .bench_families import block_counts

MODELS = [
    "with_prior(dirichlet_multinomial(gamma=1), m=1 + Poisson(1))",
    "with_prior(dirichlet_multinomial(gamma=1/m), m=1 + Poisson(1))",
    "with_prior(dirichlet_multinomial(gamma=1/m), m=1 + BetaNegativeBinomial(r=1, a=4, b=3))",
    "with_prior(dirichlet_multinomial(gamma=1), m=1 + BetaNegativeBinomial(r=1, a=4, b=3))",
    "with_prior(crp(), alpha=Gamma(shape=2, rate=1))",
    "with_prior(pitman_yor(), sigma=Beta(a=1, b=2), theta=Gamma(shape=2, rate=1))",
    "with_prior(gnedin(), gamma=Uniform(low=0, high=1))",
    "product_partition(rf(2, n_j), v=k!*(1/6)^k, normalise=true)",
    "coagulate(crp(2), gnedin(gamma=1/2))",
    "fragment(crp(1), pitman_yor(sigma=1/3, theta=2))",
    "fragment(gnedin(gamma=1/2), crp(1))",
    "with_dust(pitman_yor(sigma=1/2, theta=1), 1/4)",
    "iid_sticks(Beta(a=2, b=2))",
    "with_dust(fragment(iid_sticks(Beta(a=2, b=3)), coagulate(crp(2), crp(1))), 1/10)",
]

JOBS = [block_counts(text, 100, 2000, digits=12) for text in MODELS]
