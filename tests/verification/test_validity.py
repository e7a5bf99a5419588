"""What is remembered about a candidate is bounded, and a fault of the package is never hidden."""

import gc

import pytest

import exactpart as ep
from exactpart.errors import InternalError
from exactpart.formulas.expression import number
from exactpart.models.model import candidate_of
from exactpart.verification.members import Members
from exactpart.verification.validity import Validity
from exactpart.verification.verdict import Verdict


def test_a_candidate_keeps_only_its_latest_verdicts():
    def verdicts_alive():
        gc.collect()
        return sum(type(x) is Verdict for x in gc.get_objects())

    validity = Validity(candidate_of(ep.weights("n_j", "1")))
    before = verdicts_alive()
    without_proof = Validity(candidate_of(ep.weights("n_j + 0*j", "0")))
    for n in range(1, 60):
        assert without_proof.verdict(n, budget=10).status == "verified"
    assert verdicts_alive() - before <= 16
    assert validity.verdict(20) is validity.verdict(5)


def test_a_fault_in_the_proof_of_a_family_is_not_swallowed(monkeypatch):
    def faulty(*arguments):
        raise InternalError("The second opinion differs.")

    members = Members(candidate_of(ep.weights("n_j*(n + 1)", "a*(n + 1)", where="a > 0")))
    monkeypatch.setattr(Validity, "verdict", faulty)
    with pytest.raises(InternalError, match="second opinion"):
        for a in range(1, 20):
            members.at({"a": number(a)})
