"""Are the rates that the statistical test of a kernel states true, however fast the kernel mixes?

    python -m tests.fuzz.fuzz_kernels [COUNT] [RUNS] [FIRST_SEED]

makes COUNT right kernels and COUNT with a planted error, none of which can be replayed. The law
that each keeps is known in closed form. No right one may fail, and no wrong one may pass with an
error above its `could_miss`. Undecided is always allowed.
"""

import math
import random
import sys
from collections import Counter
from functools import cache

import exactpart as ep
from exactpart.testing import Mismatch, assert_invariant


@cache
def law(spelling, n):
    return ep.partition_law(spelling, n)


def restaurant(n, alpha, rng):
    labels = []
    for i in range(n):
        j = int(float(rng.random()) * (i + alpha))
        labels.append(labels[j] if j < i else i)
    return labels


def lazy_gibbs(chooser, factor):
    """Reseat one item, in a share of the steps that is between 1 and 1/1000."""
    alpha, rate = chooser.choice([0.5, 1, 2]), 10 ** -chooser.uniform(0, 3)

    def step(z, rng: random.Random):
        if float(rng.random()) < rate:
            i, u = rng.randrange(3), rng.random() * (2 + alpha * factor)
            z[i] = z[i - 1 - int(u)] if u < 2 else max(z) + 1

    return step, law(f"crp({alpha})", 3), law(f"crp({alpha * factor})", 3), {}


def rare_jumps(chooser, factor):
    """Swap two items, which keeps any exchangeable law, and now and then draw afresh."""
    alpha, rate = chooser.choice([0.5, 1, 2]), 10 ** -chooser.uniform(0, 2.5)

    def step(z, rng: random.Random):
        if float(rng.random()) < rate:
            return restaurant(3, alpha * factor, rng)
        return [z[1], z[0], z[2]] if rng.random() < 0.5 else [z[0], z[2], z[1]]

    return step, law(f"crp({alpha})", 3), law(f"crp({alpha * factor})", 3), {}


def walking_alpha(chooser, factor):
    """Draw the partition given α, and move log α by a random walk, from a start good or bad."""
    scale, start = 10 ** chooser.uniform(-2, 0.5), chooser.choice([0.1, 1.5, 8, None])

    def log_density(a, k):  # of log α, under Gamma(2 · factor, 1)
        return (2 * factor + k - 1) * math.log(a) - a - math.log1p(a)

    def init(z, rng: random.Random):
        while not start:  # the target's own conditional law, by rejection
            a = rng.gammavariate(2, 1)
            if rng.random() < (1 if z[0] == z[1] else a) / (1 + a):
                return {"z": z, "a": a}
        return {"z": z, "a": start}

    def step(state, rng: random.Random):
        a, b = state["a"], state["a"] * math.exp(rng.gauss(0, scale))
        state["z"] = [0, apart := int(rng.random() * (1 + a) > 1)]
        if math.log(rng.random()) < log_density(b, 1 + apart) - log_density(a, 1 + apart):
            state["a"] = b

    target, kept = (
        law(f"with_prior(crp(), alpha=Gamma(shape={shape}, rate=1))", 2)
        for shape in (2, 2 * factor)
    )
    return step, target, kept, {"init": init, "labels_of": lambda state: state["z"]}


def outcome(seed, wrong, runs):
    chooser = random.Random(seed)
    factor = chooser.choice([0.25, 0.5, 0.75, 1.25, 1.5, 2, 4]) if wrong else 1
    family = [lazy_gibbs, rare_jumps, walking_alpha][seed % 3]
    step, target, kept, options = family(chooser, factor)
    try:
        passed = assert_invariant(step, target, container=list, runs=runs, seed=seed, **options)
    except ep.UndecidedError:
        return "undecided"
    except Mismatch:
        return "caught" if wrong else "FALSE ALARM"
    error = max(abs(float(p) - float(kept[x])) for x, p in target.items())
    return "passed" if error <= passed.could_miss else "UNTRUE could_miss"


def main(count=200, runs=2000, first_seed=0):
    tally = Counter()
    for seed in range(first_seed, first_seed + count):
        for kind in "right", "wrong":
            result = outcome(seed, kind == "wrong", runs)
            tally[kind, result] += 1
            print(seed, kind, result, flush=True)
    print(*sorted(tally.items()), sep="\n")
    return any(result[0].isupper() for _, result in tally)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
