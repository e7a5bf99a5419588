"""Each use of `solve`, against checking Gnedin's rule to n = 10 with SymPy."""

import exactpart as ep

from . import baselines
from .timing import Job


def _load():
    import z3  # noqa: F401

    baselines.lemma8_gnedin(3)
    ep.solve  # noqa: B018


def _job(model, unknown=None, n=None):
    return Job(
        f"Solve {model}" + (f" at n = {n}" if n else ""),
        lambda: ep.solve(ep.parse(model, unknown=unknown), n).to_json(),
        lambda: baselines.lemma8_gnedin(10),
        target=1,
        setup=_load,
    )


JOBS = [
    _job("weights(n_j^r, alpha)"),
    _job("weights(a*n_j + b, alpha)"),
    _job("weights(n_j - sigma, theta + k*tau)"),
    _job("weights(a*n_j^2 + b*n_j + c, t + d*k + u*k^2)"),
    _job("weights(f(n_j), alpha)", "f", 200),
    _job("weights(f(n_j), alpha)", "f"),
    _job("weights(f(n_j), g(k))", "f g"),
]
