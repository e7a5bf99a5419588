"""The largest block, against the cycle-index recurrence in gmpy2's rationals."""

from itertools import pairwise

import exactpart as ep

from .timing import Job


def longest_cycle(n, alpha):
    """g_m = [z^m] exp(α Σ_(i <= r) z^i/i) has m g_m = α (g_(m - 1) + ... + g_(m - r))."""
    from gmpy2 import mpq

    alpha, tops = mpq(alpha), [0]
    for r in range(1, n + 1):
        g, recent = [mpq(1)], mpq(1)
        for m in range(1, n + 1):
            g.append(alpha * recent / m)
            recent += g[m] - g[m - r] if m >= r else g[m]
        tops.append(g[n])
    return [(above - below) / tops[n] for below, above in pairwise(tops)]


def whole(law, *arguments, **options):
    return lambda: list(law(*arguments, **options).values())


def imports():
    ep.largest_block_law("crp(1)", 2, digits=3)[1]


JOBS = [
    *(
        Job(
            f"The largest block of `crp({alpha})`, n = 600",
            whole(ep.largest_block_law, f"crp({alpha})", 600),
            lambda alpha=alpha: longest_cycle(600, alpha),
            target=2,
            setup=imports,
        )
        for alpha in ("1", "7/5")
    ),
    Job(
        "The same for `pitman_yor(sigma=0.613, theta=10)`, n = 300, to 15 digits",
        whole(ep.largest_block_law, "pitman_yor(sigma=0.613, theta=10)", 300, digits=15),
        setup=imports,
    ),
]
