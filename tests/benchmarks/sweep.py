"""Ask every kind of model every public question, and list what is slow.

    python -m tests.benchmarks.sweep RESULTS.jsonl [--only REGEX] [--again] [--seconds 10]

A cell is a model, with numbers, floats or symbols for its parameters; a question from
`tests/spellings/questions.py`, asked before or after a sample; and 6, 100 or 1,000 items. Each runs
in a forked process under a limit on CPU time, and every entry of a law is read. It ends as

    answered   within the limit
    refused    by one of the package's own errors, within the limit
    slow       stopped at the limit
    failed     by any other error, or a crash

Results are appended to the file, so a sweep that was stopped goes on where it was. The cells come
in a fixed random order, so part of a sweep is a fair sample. `--again` reruns the slow and failed.
"""

import argparse
import json
import os
import random
import re
import resource
import signal
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import log10
from pathlib import Path

import exactpart as ep

from ..spellings.questions import QUESTIONS, Occasion

# Each model has the parameter `a`, and is a law at a = 1/2 and at a = log10(2).
MODELS = [
    "crp(a)",
    "pitman_yor(sigma=a, theta=1)",
    "dirichlet_multinomial(m=5, gamma=a)",
    "gnedin(gamma=a)",
    "generalized_gamma(sigma=a, beta=3/2)",
    "weights(n_j^2, a)",
    "weights(n_j^a, 1)",
    "weights(n_j + a*j, 1)",
    "weights(1, a)",
    "eppf(if(a==0, 1, a^(k-1)*rf(1/a + 1, k-1))*prod(rf(1-a, n_j-1))/n!, where=0<=a<1)",
    "eppf(a^k*prod((n_j-1)!)*(a+1)*(a+sum(n_j*(n_j+1)))/rf(a,n+2), where=a>0)",
    "mixture([(1/3, crp(a)), (2/3, pitman_yor(sigma=1/4, theta=2))])",
    "product_partition(a*n_j)",
    "product_partition((n_j-1)!^a)",
    "product_partition(n_j, v=1/(k+a), normalise=true)",
    "paintbox(a, 1/4)",
    "size_biased_sticks(a=2, b=a)",
    "iid_sticks(Beta(a=2, b=a))",
    "with_prior(crp(), alpha=Gamma(shape=2, rate=a))",
    "with_prior(dirichlet_multinomial(gamma=a), m=1 + Poisson(2))",
    "coagulate(crp(2), crp(a))",
    "fragment(crp(1), crp(a))",
    "with_dust(crp(1), a)",
]
VALUES = {"numbers": Fraction(1, 2), "floats": log10(2), "symbols": None}
ITEMS = 6, 100, 1000
AFTER_A_SAMPLE = "new_blocks_law", "discovery_probability", "predict"
EITHER = "block_count_law", "shape_law", "first_block_law", "largest_block_law", "sample"
EITHER += "multiplicity_law", "partition_law", "predictive_table"
NEED_SYMBOLS = "fit", "calibrate", "solve"
NEED_NO_SIZE = "eppf_of", "ppf_of", "moments_of", "franchise", "growth_of"
MOST_BYTES = 4 << 30


def cells():
    for model, kind, name, n, after in product(MODELS, VALUES, QUESTIONS, ITEMS, (False, True)):
        is_asked = name in EITHER or after == (name in AFTER_A_SAMPLE)
        has_values = kind == "symbols" or name not in NEED_SYMBOLS
        if is_asked and has_values and (n == ITEMS[0] or name not in NEED_NO_SIZE):
            yield f"{model} | {kind} | {name} | {n} | {'after' if after else 'before'}"


def sizes_of(n):
    """Give sizes like those of real data: each block takes a third of the items that are left."""
    return (first := -(-n // 3), *sizes_of(n - first)) if n else ()


def ask(cell):
    """After a sample, half of the n items are in it."""
    spelling, kind, name, items, when = cell.split(" | ")
    model, n = ep.parse(spelling), int(items)
    if VALUES[kind]:
        model = model.subs(a=VALUES[kind])
    after = when == "after"
    at = Occasion(sizes_of(n // 2 if after else n), n // 2 if after else 2, after, None)
    if name == "sample":
        return ep.sample(model, n, given=at.law["given"], size=10, rng=1)
    if name == "multiplicity_law":
        return ep.multiplicity_law(model, r=2, **at.law)
    if name == "same_law":
        return ep.same_law(model, "crp(1)", n)
    return QUESTIONS[name].ask(model, at)


def read(answer):
    """Laws compute their entries only when they are read."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, tuple | list | Iterator):
        for part in answer:
            read(part)


def attempt(cell):
    try:
        read(ask(cell))
    except ep.InternalError as error:
        return "failed", repr(error)
    except ep.ExactpartError as error:
        return "refused", repr(error)
    except Exception as error:
        return "failed", repr(error)
    return "answered", ""


def run(cell, seconds):
    """The timer's signal kills the process, even inside a long call into FLINT."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            signal.setitimer(signal.ITIMER_PROF, seconds)
            status, why = attempt(cell)
            os.write(writer, json.dumps([status, why[:200]]).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        said = pipe.read()
    _, ending, used = os.wait4(child, 0)
    stopped = "slow" if os.waitstatus_to_exitcode(ending) == -signal.SIGPROF else "failed"
    status, why = json.loads(said) if said else (stopped, "")
    cost = {"seconds": round(used.ru_utime + used.ru_stime, 2), "MB": used.ru_maxrss // 1024}
    return {"cell": cell, "status": status, "why": why, **cost}


def report(results):
    shares = Counter(x["status"] for x in results)
    for x in sorted(results, key=lambda x: x["cell"]):
        if x["status"] in ("slow", "failed"):
            print(x["status"], x["cell"], x["why"])
    print(f"{len(results):,} cells:", *(f"{x} {m / len(results):.1%}" for x, m in shares.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--only", default="", help="the cells in whose name this pattern is found")
    parser.add_argument("--again", action="store_true", help="rerun the slow and the failed")
    parser.add_argument("--report", action="store_true", help="run nothing")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    options.results.touch()
    known = {x["cell"]: x for x in map(json.loads, options.results.read_text().splitlines())}
    chosen = [cell for cell in cells() if re.search(options.only, cell)]
    random.Random(0).shuffle(chosen)
    for name in ("block_count_law", "sample", "check", "moments_of", "fit"):  # for the imports
        attempt(
            f"gnedin(gamma=a) | {'symbols' if name == 'fit' else 'numbers'} | {name} | 6 | before"
        )
    for cell in () if options.report else chosen:
        status = known.get(cell, {}).get("status")
        if status in (("slow", "failed") if options.again else (None,)):
            known[cell] = run(cell, options.seconds)
            with options.results.open("a") as file:
                print(json.dumps(known[cell]), file=file)
    report([known[cell] for cell in chosen if cell in known])


if __name__ == "__main__":
    main()
