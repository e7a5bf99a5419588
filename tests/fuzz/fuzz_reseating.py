"""`python -m tests.fuzz.fuzz_reseating FIRST LAST`: random rules against their brute force."""

import sys
from collections import Counter

import exactpart as ep
from tests.consequences.test_reseating import assert_agrees_with_brute_force, random_rule

outcomes = Counter()
for seed in range(*map(int, sys.argv[1:])):
    rule = random_rule(seed)
    try:
        outcome = assert_agrees_with_brute_force(*rule)
    except (AssertionError, ep.ExactpartError) as error:
        outcome = type(error).__name__
    if outcome not in ("joint", "refuted"):
        print(seed, rule, outcome, flush=True)
    outcomes[outcome] += 1
print(dict(outcomes))
