"""Respell models at random, and hold every answer against the named family's.

python tests/fuzz/fuzz_spellings.py --seed 1 --cells 20000 --seconds 1

Row i of a run is drawn from the number seed + i, so `--seed ROW --cells 1` repeats that row.
The exit status is 1 if any cell is wrong.
"""

import argparse
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.spellings.cells import OUTCOMES, WRONG, draw_cells, run_row

MOST_TIMEOUTS = 1  # in one row, after which its other cells are not run, and are not counted


def options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0, help="of the first row")
    parser.add_argument("--cells", type=int, default=2000, help="stop at the row that reaches it")
    parser.add_argument("--seconds", type=float, default=1, help="of CPU time for each cell")
    parser.add_argument("--large", type=float, default=0.5, help="the share of large states")
    parser.add_argument("--rounds", type=int, default=4, help="of the questions, for each row")
    parser.add_argument("--verbose", action="store_true", help="print every cell")
    return parser.parse_args()


def main():
    chosen, tally = options(), Counter()
    for seed in count(chosen.seed):
        row, questions = draw_cells(seed, chosen.large, chosen.rounds)
        for cell in run_row(row, questions, chosen.seconds, MOST_TIMEOUTS):
            tally[cell.outcome] += 1
            if cell.outcome == WRONG or chosen.verbose:
                print(cell.outcome, seed, f"{time.process_time():.3f}", cell, sep="\t", flush=True)
        if tally.total() >= chosen.cells:
            break
    print(
        f"{tally.total()} cells, rows {chosen.seed} to {seed}, {time.process_time():.0f} s of CPU"
    )
    for outcome in OUTCOMES:
        print(f"{outcome:10} {tally[outcome]:6} {tally[outcome] / tally.total():6.1%}")
    return 1 if tally[WRONG] else 0


if __name__ == "__main__":
    sys.exit(main())
