"""Whole commands, start-up and output included: at a usual size, and at ten times the n or work."""

import re
import shlex
import subprocess
import sys
from functools import partial

from .timing import Job

PITMAN_YOR = '"pitman_yor(sigma=0.613, theta=1000)"'
COMMANDS = {
    f"check {PITMAN_YOR} -n _ --enumerate": (30, 41),
    'check "weights(n_j*sqrt(2), log(3)*a)" -n _ --enumerate': (20, 29),
    'check "weights(n_j + 0*j, 1)" -n _': (15, 18),
    'check "weights(min(n_j, _), alpha)" --format json': (5000, 50000),
    'solve "weights(f(n_j), alpha)" --unknown f -n _': (200, 2000),
    f"table {PITMAN_YOR} -n _": (300, 950),
    f"table {PITMAN_YOR} -n _ --digits 15 --format json": (1000, 10000),
    'table "crp(sqrt(2))" -n _ --digits 30 --format csv': (2000, 20000),
    'table "crp(alpha)" -n _ --of shapes --format latex': (14, 23),
    'table "crp(7/5)" -n _ --of shapes --format html': (30, 42),
    'table "weights(n_j^2, sum(1/n_j))" -n _ --digits 10 --format markdown': (20, 30),
    'table "gnedin(gamma=1/3)" -n _ --of partitions': (8, 10),
    'tree "crp(7/5)" -n _': (8, 10),
    'tree "crp(7/5)" -n _ --merge --format json': (20, 30),
    'counts "crp(7/5)" -n _': (20, 30),
    f"sample {PITMAN_YOR} -n _ --seed 1": (10**6, 10**7),
    'sample "weights(n_j^2, 1)" -n _ --seed 1': (10**5, 10**6),
    'calibrate "pitman_yor(sigma=0.613)" -n _ --mean 20000': (10**5, 10**6),
}


def _job(text):
    command = [sys.executable, "-m", "exactpart", *shlex.split(text)]
    return Job(f"`{text}`", partial(_run, command), wall=True)


def _run(command):
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        raise RuntimeError(f"{shlex.join(command)} failed")


JOBS = [_job(re.sub(r"(?<= )_", str(n), text)) for text, sizes in COMMANDS.items() for n in sizes]
