"""Claims that Coq checks, for all n. Their proofs are in coq/, on top of the package's library."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from .steps import Claim, require

LIBRARY = ("Partitions", "Formulas", "Lemma8", "Numbers", "Gibbs")
OWN = ("Necessity", "Proposition9")
THEOREMS = ("lemma_8", "lemma_8_for_all_n", "proposition_9", "proposition_9_for_all_n", "sums_to_1")
AXIOMS_OF_THE_REALS = {"sig_forall_dec", "functional_extensionality_dep"}


def source() -> str:
    library, own = files("exactpart") / "certificates/coq/library", Path(__file__).parent / "coq"
    parts = [*(library / f"{x}.v" for x in LIBRARY), *(own / f"{x}.v" for x in OWN)]
    return "\n".join(part.read_text(encoding="ascii") for part in parts)


def compiler() -> list[str] | None:
    """Find the command that checks a file. Rocq 9, the later Coq, may come without `coqc`."""
    return next((x for x in (["coqc"], ["rocq", "compile"]) if shutil.which(x[0])), None)


@cache
def run_coq(text: str) -> subprocess.CompletedProcess[str]:
    closing = f"\nDefinition all := ({', '.join(THEOREMS)}).\nPrint Assumptions all.\n"
    with TemporaryDirectory() as folder:
        Path(folder, "proofs.v").write_text(text + closing, encoding="ascii")
        command = [*(compiler() or ["coqc"]), "proofs.v"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def accepted(text: str | None = None) -> None:
    run = run_coq(text or source())
    require(run.returncode == 0, "coqc says: " + " ".join(run.stderr.split())[:200])
    assumed = set(re.findall(r"^(?:\w+\.)*(\w+)\s+:", run.stdout, re.MULTILINE))
    require(assumed <= AXIOMS_OF_THE_REALS, f"it assumes {', '.join(sorted(assumed))}")


@dataclass(frozen=True)
class ByCoq(Claim):
    def check(self, n: int | None = None, **variant: object) -> str:
        return super().check(n, **variant) if compiler() else "not run: no coqc found"


def by_coq(statement: str) -> Claim:
    return ByCoq(statement, accepted, "checked by Coq")
