"""The quick form: every device, form, place and mode is met, on fixed seeds."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

import exactpart as ep

from .cells import REFUSED, RIGHT, WRONG, Row, draw_cells, run_cell, run_row
from .families import FAMILIES
from .questions import EXEMPT, QUESTIONS, Occasion
from .settings import DRAWN, NUMBER, PLACES, SYMBOL, TYPED, Binding, Setting
from .spellings import DEVICES, FORMS, ONES, spell

SECONDS = 0.3  # of CPU time for one cell; most take a thirtieth of that


def assert_none_wrong(rows):
    """No cell is wrong, and many are right: a package that refused everything would not pass."""
    cells = [cell for row in rows for cell in run_row(*row, SECONDS, most_timeouts=1)]
    wrong = [str(cell) for cell in cells if cell.outcome == WRONG]
    assert not wrong, "\n".join(wrong)
    assert sum(cell.outcome == RIGHT for cell in cells) > len(cells) / 3


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_changes_no_answer_in_any_form(device):
    assert_none_wrong(
        draw_cells(f"{device} {form}", 0, form=form, devices=[device], place="alone")
        for form in FORMS
    )


@pytest.mark.parametrize("device", ONES)
def test_each_way_to_write_one_leaves_the_restaurant_as_it_is(device):
    """Four items pass every state at which one of these products is empty."""
    setting = Setting("alone", (Binding("a", TYPED, Fraction(1, 2)),))
    occasion = Occasion((2, 1, 1), 2, False, None)
    questions = [(name, occasion) for name in ("block_count_law", "eppf", "predictive")]
    assert_none_wrong(
        (Row("crp", f"weights(n_j, {{a}}*{one.format(x=x)})", setting), questions)
        for one, x in product(ONES[device], "nk")
    )


def test_a_spelling_changes_no_answer_inside_a_construction():
    assert_none_wrong(
        draw_cells(f"{place} {mode}", 0, place=place, mode=mode)
        for place, mode in product(PLACES, (NUMBER, SYMBOL))
    )


@pytest.mark.parametrize(
    ("device", "singletons"),
    [("indexed products", 2), ("indexed products", 32), ("switch on a parameter", 2)],
)
@pytest.mark.parametrize(
    ("place", "mode", "name"),
    [("alone", SYMBOL, "fit"), ("with_prior", DRAWN, "eppf"), ("with_dust", SYMBOL, "eppf")],
)
def test_a_discount_stays_a_symbol_while_its_formula_is_read(device, singletons, place, mode, name):
    spelling = spell(Random(1), FAMILIES["pitman_yor"], "eppf", [device])
    bindings = Binding("s", mode, Fraction(1, 2)), Binding("t", TYPED, Fraction(1))
    row = Row("pitman_yor", spelling, Setting(place, bindings))
    occasion = Occasion((3, 2) + (1,) * singletons, 1, False, None)
    assert run_cell(row, name, occasion, seconds=20) == (RIGHT, "")


def test_every_public_name_is_asked_or_exempt_for_a_reason():
    """A new question goes in questions.py, and a new construction in settings.py."""
    public = {*ep.__all__, *(name for name in dir(ep.Model) if not name.startswith("_"))}
    covered = {*QUESTIONS, *FORMS, *FAMILIES, *(place.split()[0] for place in PLACES)} - {"alone"}
    exempt = {name for names in EXEMPT.values() for name in names.split()}
    assert public - covered == exempt
    assert covered <= public


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_tells_a_wrong_spelling_from_a_right_one(name):
    mode = SYMBOL if QUESTIONS[name].seeks_parameters else TYPED
    setting = Setting("alone", (Binding("a", mode, Fraction(1)),))
    judges_exchangeability = name in ("asymmetry", "check", "check_counts", "solve")
    wrong = "weights(n_j^2, {a})" if judges_exchangeability else "weights(n_j, 9*{a})"
    occasion = Occasion((2, 1, 1), 2, False, None)
    outcomes = [
        run_cell(Row("crp", spelling, setting), name, occasion, seconds=20)[0]
        for spelling in ("weights(n_j, {a})", wrong)
    ]
    assert outcomes == [RIGHT, WRONG]


@pytest.mark.parametrize(
    ("spelling", "outcome"),
    [
        ("weights(n_j, 0)", WRONG),  # "the sample has probability 0" is a claim
        ("weights(n_j, 10^10^10)", REFUSED),
    ],
)
def test_a_refusal_passes_only_if_it_claims_nothing(spelling, outcome):
    row = Row("crp", spelling, Setting("alone", (Binding("a", TYPED, Fraction(1)),)))
    assert run_cell(row, "new_blocks_law", Occasion((2, 1), 1, True, None), 20)[0] == outcome


@pytest.mark.parametrize(
    ("family", "spelling", "name", "value"),
    [
        ("crp", "weights(n_j, {a}*sum(count(u), u=1..n)/k)", "calibrate", 1),
        ("coupon", "weights(1, {m} - k)", "new_blocks_law", 50),  # at m = 1 the sample cannot occur
    ],
)
def test_a_cell_that_the_long_form_found_is_right(family, spelling, name, value):
    bindings = tuple(Binding(x, SYMBOL, Fraction(value)) for x in FAMILIES[family].parameters)
    row = Row(family, spelling, Setting("alone", bindings))
    assert run_cell(row, name, Occasion((2, 1, 1), 2, True, None), seconds=20) == (RIGHT, "")
