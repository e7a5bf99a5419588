"""`python -m tests.benchmarks [TOPIC]...` prints a Markdown table for each bench_TOPIC.py."""

import sys
from importlib import import_module
from pathlib import Path

from .timing import measure

every_topic = sorted(
    p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py")
)
for topic in sys.argv[1:] or every_topic:
    print(f"\n### {topic.capitalize()}\n")
    print("| Job | exactpart | Peak memory | Baseline | Times faster |")
    print("|---|--:|--:|--:|--:|")
    for job in import_module(f".bench_{topic}", __package__).JOBS:
        ours = measure(job, job.ours)
        cells = [job.name, f"{ours.seconds:.3g} s", f"{ours.megabytes:.0f} MB", "", ""]
        if job.baseline:
            theirs = measure(job, job.baseline).seconds
            ratio = theirs / ours.seconds
            cells[3:5] = f"{theirs:.3g} s", f"{ratio:.3g}" if ratio < 1000 else f"{ratio:.0f}"
            if job.target and ratio < job.target:
                print(f"Under its target of {job.target:g}: {job.name}", file=sys.stderr)
        print("|", " | ".join(cells), "|", flush=True)
