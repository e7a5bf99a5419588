"""Measure the joint test: `python -m tests.fuzz.joint faults [SEEDS]`, or `... alarms [SEEDS]`.

`faults` runs Neal's algorithm 8 at the defaults, as it is and with each planted fault.

`alarms` runs right samplers. No affordable number of them would show a rate of 1e-6, so it
sets the rate to 0.2, where a test that is too eager would soon exceed it.
"""

import math
import sys
import time
from functools import partial
from unittest.mock import patch

import numpy as np

from exactpart.testing import Mismatch, assert_joint_invariant
from tests.testing import neal

SECONDS, RATE = 30, 0.2


def faults(seeds=1):
    for fault in None, *neal.FAULTS:
        for seed in range(seeds):
            step, start = partial(neal.step, fault=fault), time.process_time()
            try:
                result = assert_joint_invariant(
                    step, neal.prior, neal.data, stats=neal.STATS, seed=seed
                )
                outcome = f"passes {result.runs:,} runs"
            except Mismatch as failure:
                result, outcome = None, f"caught by {failure.case}"
            seconds = time.process_time() - start
            print(f"{fault or 'no fault'}, seed {seed}: {outcome}, {seconds:.1f} s", flush=True)
            assert (result is None) == bool(fault) and seconds < SECONDS


def standard(rng):
    return rng.normal()


def metropolis(x, rng, scale):
    proposal = x + scale * rng.normal()
    return proposal if math.log(rng.random()) < (x * x - proposal * proposal) / 2 else x


OF_A_REAL = {"x": float, "tied": round, "censored": lambda x: max(x, 0), "constant": lambda x: 7}
RIGHT = {  # step, prior, data, stats
    "independent": (lambda x, rng: rng.normal(), standard, None, OF_A_REAL),
    "tiny moves": (partial(metropolis, scale=0.01), standard, None, OF_A_REAL),
    "rare moves": (partial(metropolis, scale=200), standard, None, OF_A_REAL),
    "skewed moves": (
        lambda x, rng: (x + 0.02) % 1,
        lambda rng: rng.random(),
        None,
        {"x": float, "rare": lambda x: x < 0.01},
    ),
    "a cycle": (lambda x, rng: (x + 1) % 3, lambda rng: rng.integers(3), None, {"x": float}),
    "thinned counts": (
        lambda x, rng: rng.binomial(x, 0.9) + rng.poisson(0.05),
        lambda rng: rng.poisson(0.5),
        None,
        {"x": float, "one": lambda x: (x + 0.1) * (1 / (x + 0.1))},
    ),
    "a coin's bias": (
        lambda p, heads, rng: rng.beta(1 + heads, 6 - heads),
        lambda rng: rng.random(),
        lambda p, rng: rng.binomial(5, p),
        {"p": float, "residual": lambda p, heads: heads - 5 * p},
    ),
    "heavy tails": (
        lambda x, rng: (x + rng.standard_cauchy()) / 2,
        lambda rng: rng.standard_cauchy(),
        None,
        {"x": float, "sign": np.sign},
    ),
}


def alarms(seeds=100):
    for name, (step, prior, data, stats) in RIGHT.items():
        count = 0
        for seed in range(seeds):
            try:
                with patch("exactpart.testing.joint.FALSE_ALARM", RATE):
                    assert_joint_invariant(step, prior, data, stats=stats, runs=2000, seed=seed)
            except Mismatch:
                count += 1
        print(f"{name}: {count} alarms in {seeds}, at a stated rate of {RATE}", flush=True)
        assert count <= RATE * seeds


if __name__ == "__main__":
    {"faults": faults, "alarms": alarms}[sys.argv[1]](*map(int, sys.argv[2:]))
