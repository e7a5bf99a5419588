"""Compile the files that the tests export, with any version of Coq or Rocq.

    python tests/fuzz/compile_exports.py rocq compile
    python tests/fuzz/compile_exports.py /path/to/coqc

It runs the tests marked `coq`, and coq_models.py, with that command for `coqc`. They fail unless
every true file compiles with nothing on stderr, and every false one is rejected.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
TESTS = ["tests/verification/test_coq.py", "tests/test_proofs.py", "tests/fuzz/coq_models.py"]


def main(compiler="coqc", *options):
    found = shutil.which(compiler) or sys.exit(f"{compiler} was not found.")
    command = shlex.join([os.path.abspath(found), *options])
    with TemporaryDirectory() as folder:
        coqc = Path(folder, "coqc")
        coqc.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        coqc.chmod(0o755)
        environment = os.environ | {"PATH": folder + os.pathsep + os.environ["PATH"]}
        pytest = [sys.executable, "-m", "pytest", "-q", "-m", "coq", "--require-coq", *TESTS]
        return subprocess.run(pytest, cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
