"""Extensions and growth. Prototypes took 0.4 s from 8 items to 50, and 0.2 s for growth."""

import exactpart as ep

from .timing import Job


def imports():
    ep.extend("product_partition(n_j + 1)", 3, to=4)
    ep.growth_of("pitman_yor(sigma=1/3, theta=2)")


JOBS = [
    *(
        Job(
            f"Extend {model} from {n} items to {to}",
            lambda model=model, n=n, to=to: ep.extend(model, n, to=to),
            setup=imports,
        )
        for model, n, to in [
            ("crp(1)", 8, 50),
            ("coupon(3)", 8, 50),
            ("product_partition(1)", 8, 50),
            ("product_partition(n_j)", 8, 50),
            ("product_partition(1)", 10, 40),
        ]
    ),
    *(
        Job(
            f"The growth of {model}, with the chance of 3 species",
            lambda model=model: ep.growth_of(model).species(3),
            setup=imports,
        )
        for model in ("crp(2)", "gnedin(gamma=1/2, zeta=1)", "weights(n_j - 1/2, 1 + k/2)")
    ),
]
