"""Models whose formulas hold sums or cases: each is proved, and none of its flawed twins is."""

import pickle

import pytest

import exactpart as ep
from exactpart.arithmetic.box import Box
from exactpart.arithmetic.conditions import integer
from exactpart.arithmetic.values import symbol

from ..spellings.spellings import AS_SUMS
from .by_hand import failure_by_listing
from .twins import MODELS, draw, fails_at, is_proved_directly

TILTED, AFTER_M, POLYA, MULTIPLICITIES, HINTIKKA, ZABELL, CONTAMINATED = (x for x, _ in MODELS[:7])
# Each of these needs a step that the printed ones do not.
FURTHER = [MODELS[i][0] for i in (8, 14, 23, 31, 35, 42, 44, 56)]
QUICK = [MODELS[i] for i in (0, 1, 13, 19, 30, 48, 51)]


def test_each_model_is_valid_by_listing_its_set_partitions():
    assert [model for model, point in MODELS if failure_by_listing(model, point, 4)] == []
    assert not any(fails_at(model, point, (16, 1)) for model, point in MODELS)


@pytest.mark.parametrize("model", [TILTED, AFTER_M, MULTIPLICITIES, ZABELL, CONTAMINATED, *FURTHER])
def test_a_model_is_proved_as_it_is_printed(model):
    assert ep.check(model).status == "proved"


@pytest.mark.parametrize(
    ("model", "steps"),
    [
        (POLYA, ["a block of size n_1", "with k = 2", "with k > 2", "p(c + new) = 0"]),
        (HINTIKKA, ["p(1) = 1 at M = 1", "telescopes", "1 ≤ w₁ ≤ M"]),
    ],
)
def test_the_proof_shows_each_case_and_is_written_without_code(model, steps):
    proof = pickle.loads(pickle.dumps(ep.check(model))).proof
    text = " ".join(proof.to_text().split())
    assert [step for step in steps if step not in text] == []
    assert "#" not in text + proof.to_latex()


@pytest.mark.parametrize("spelling", AS_SUMS)
def test_each_way_to_write_a_sum_is_proved_directly(spelling):
    p = "a^k*prod((n_j-1)!)/rf(a,n)"
    assert is_proved_directly(f"eppf({spelling.replace('{p}', p)}) where a > 0")


@pytest.mark.parametrize("seed", range(21))
def test_a_flawed_twin_is_not_proved(seed, impatient_solver):
    assert not is_proved_directly(draw(seed, QUICK))


def test_a_listing_reads_the_sign_of_a_sum_term_by_term(impatient_solver):
    assert ep.check(POLYA, 8, method="enumerate").status == "verified"


def test_a_box_knows_which_polynomials_are_whole():
    m, a = symbol("m"), symbol("a")
    box = Box(integer(m))
    assert box.simplify(integer(m**2 - 3 * m + 1)) is True
    assert all(box.simplify(integer(x)) == integer(x) for x in (m / 2, m + a, 1 / m))
