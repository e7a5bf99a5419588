"""A model keeps only so many answers, and free memory is judged on every platform."""

import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import exactpart as ep
from exactpart import caching
from exactpart.arithmetic import sizes
from exactpart.combinatorics import class_size

MODELS = [
    "paintbox(1/2, 1/4, 1/8)",
    "with_dust(crp(1), 1/3)",
    "iid_sticks(Beta(2, 3))",
    "fragment(crp(1), crp(2))",
    "coagulate(crp(1), crp(2))",
]


@pytest.fixture
def shapes_kept(monkeypatch):
    """Give a function that counts the shapes in the tables that have been made."""
    tables, start = [], caching.ByShape.__init__
    monkeypatch.setattr(caching.ByShape, "__init__", lambda x: tables.append(x) or start(x))

    def count(forget=False):
        kept = sum(len(table.table(0)) for table in tables)
        if forget:
            tables.clear()
        return kept

    return count


@pytest.mark.parametrize("spelling", MODELS)
def test_a_model_forgets_old_shapes_and_gives_the_same_answers(spelling, monkeypatch, shapes_kept):
    questions = [x for n in range(8, 17) for x in ep.shapes(n, 3)]
    roomy, cramped = ep.parse(spelling), ep.parse(spelling)
    expected = [roomy.eppf(x) for x in questions]
    assert shapes_kept(forget=True) >= len(questions) > 100
    monkeypatch.setattr(caching, "_MOST_ITEMS", 160)
    assert [cramped.eppf(x) for x in questions] == expected
    assert shapes_kept() < 50


def test_a_whole_law_keeps_every_shape_but_only_until_the_next_question(monkeypatch, shapes_kept):
    monkeypatch.setattr(caching, "_MOST_ITEMS", 160)
    model = ep.parse(MODELS[0])
    law = ep.shape_law(model, 14)
    assert sum(law.values()) == 1 and shapes_kept() > len(law)
    assert model.eppf((8, 6)) * class_size((8, 6)) == law[8, 6]
    assert shapes_kept() < 50


def test_without_psutil_only_what_webassembly_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "psutil", None)
    sizes.require_memory(10**9)
    with pytest.raises(ep.LimitError, match="does not fit in memory"):
        sizes.require_memory(5 * 10**9)


def test_psutil_is_required_neither_in_pyodide_nor_newer_than_colabs():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    (psutil,) = (x for x in map(Requirement, project["dependencies"]) if x.name == "psutil")
    assert "5.9.5" in psutil.specifier and psutil.marker.evaluate({"sys_platform": "linux"})
    assert not psutil.marker.evaluate({"sys_platform": "emscripten"})
