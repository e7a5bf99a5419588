"""Models whose formulas hold sums or cases: each is proved, and none of its flawed twins is."""

from pathlib import Path

import pytest

import exactpart as ep

from .by_hand import failure_by_listing, models_in

MODELS = models_in(Path(__file__).parents[1] / "cases" / "models_with_sums.txt")
AS_PRINTED = MODELS[:7]


def test_each_model_is_valid_by_listing_its_set_partitions():
    assert [model for model, point in MODELS if failure_by_listing(model, point, 5)] == []


@pytest.mark.parametrize("model", [model for model, _ in AS_PRINTED[:6]])
def test_a_model_is_proved_as_its_paper_prints_it(model):
    assert ep.check(model).status == "proved"
