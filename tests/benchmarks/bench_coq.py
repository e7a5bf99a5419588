"""Coq's time for a family's file, beside its time for the library alone. It needs coqc."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import exactpart as ep
from exactpart.certificates.coq.file import VERDICT

from .timing import Job


def _compile(model, library_only=False):
    text = ep.check(model).to_coq()
    with TemporaryDirectory() as folder:
        Path(folder, "verdict.v").write_text(text.split(VERDICT)[0] if library_only else text)
        subprocess.run(["coqc", "verdict.v"], cwd=folder, check=True, capture_output=True)


JOBS = [
    Job(
        f"Write `{model}` for Coq and compile it, beside the library alone",
        partial(_compile, model),
        partial(_compile, model, library_only=True),
        target=1 / 5,
        wall=True,
    )
    for model in ("pitman_yor()", "gnedin(zeta=zeta)")
]
