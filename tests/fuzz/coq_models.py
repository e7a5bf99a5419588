"""Export every model of two lists to Coq, and try to export wrong twins of them. It takes minutes.

    pytest tests/fuzz/coq_models.py

A twin has one numeral of a model's formula raised by 1. If `check` refutes it, the search for a
proof is still run on it, as if the prover had erred. That must end in a refusal.
"""

import re
from pathlib import Path

import pytest

import exactpart as ep
from exactpart.certificates.coq.file import _GAMMA, VERDICT, _Theorem
from exactpart.certificates.evidence.terms import NO_EVIDENCE
from tests.verification.test_coq import with_library  # noqa: F401

pytestmark = pytest.mark.coq
CASES = Path(__file__).parents[1] / "cases"


def models(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [line.partition(" where ")[::2] for line in lines if line and line[0] != "#"]


@pytest.mark.parametrize(("name", "least"), [("printed_models.txt", 30), ("coq_models.txt", 22)])
def test_whatever_is_written_compiles(name, least, with_library):  # noqa: F811
    parts = []
    for model, where in models(name):
        try:
            parts.append(ep.check(ep.parse(model, where or None)).to_coq().split(VERDICT)[1])
        except ep.InputError as refusal:
            assert str(refusal).startswith("This verdict cannot be written for Coq: ")
    assert len(parts) >= least and not any("~ exchangeable" in part for part in parts)
    run = with_library(*parts)
    assert run.returncode == 0, run.stderr


def test_a_refuted_twin_gets_no_proof_and_its_refutation_compiles(with_library):  # noqa: F811
    refutations = []
    for model, where in models("coq_models.txt"):
        for numeral in list(re.finditer(r"\d+", model))[::2]:
            twin = f"{model[: numeral.start()]}{int(numeral[0]) + 1}{model[numeral.end() :]}"
            verdict = ep.check(ep.parse(twin, where or None), n=6)
            if verdict.status != "refuted":
                continue
            for gamma in ("", _GAMMA) if "Gamma" in twin else ("",):
                with pytest.raises(NO_EVIDENCE):
                    _Theorem(verdict.findings.formulas, gamma=gamma).proved({})
            try:
                refutations.append(verdict.to_coq().split(VERDICT)[1])
            except ep.InputError:
                continue
    assert len(refutations) >= 30
    run = with_library(*refutations)
    assert run.returncode == 0, run.stderr
