"""The partition tree, against a plain loop into networkx that labels only the edges."""

from fractions import Fraction
from importlib import import_module

import exactpart as ep

from . import baselines
from .timing import Job


def imports():
    import_module("networkx")
    ep.partition_tree(1, "crp(1)")


JOBS = [
    *(
        Job(
            f"The tree of {model} at n = 10, with node probabilities too",
            lambda model=model: ep.partition_tree(10, model),
            lambda: baselines.restaurant_tree(10, Fraction(3, 2)),
            target=1,
            setup=imports,
        )
        for model in ("crp(3/2)", "weights(n_j, 3/2)")
    ),
    Job(
        "The merged tree of crp(3/2) at n = 40",
        lambda: ep.partition_tree(40, "crp(3/2)", merge=True),
        setup=imports,
    ),
    Job("Proposition 5 for crp(3/2) at n = 40", lambda: ep.check_counts(40, "crp(3/2)")),
]
