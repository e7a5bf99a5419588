"""No flawed twin of a model with sums or cases is proved. The quick form is in test_sums.py.

python -m tests.fuzz.fuzz_twins 0 2000          the direct argument alone, on these seeds
python -m tests.fuzz.fuzz_twins 0 2000 check    the whole of `check`, which is far slower
"""

import sys

import exactpart as ep

from ..verification.twins import MODELS, draw, is_proved_directly

if __name__ == "__main__":
    seeds = range(*map(int, sys.argv[1:3]))
    proved = 0
    for seed in seeds:
        twin = draw(seed, MODELS)
        if ep.check(twin).status == "proved" if sys.argv[3:] else is_proved_directly(twin):
            proved += 1
            print(f"seed {seed} is proved: {twin}", flush=True)
        if seed % 50 == 49:
            print(f"{seed + 1 - seeds.start} tried, {proved} proved", flush=True)
    sys.exit(proved > 0)
