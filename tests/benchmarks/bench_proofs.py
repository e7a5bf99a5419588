"""All of `python -m proofs`, against checking Gnedin's rule to n = 14 with SymPy."""

import contextlib
import io

from . import baselines
from .timing import Job


def _all_proofs():
    from proofs.__main__ import main

    with contextlib.redirect_stdout(io.StringIO()) as output:
        if main([]):
            raise RuntimeError(output.getvalue())


JOBS = [
    Job("Every proof at its default n", _all_proofs, lambda: baselines.lemma8_gnedin(14), target=1)
]
