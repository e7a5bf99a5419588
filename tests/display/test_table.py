import csv
import json
import pickle
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from exactpart import InputError, SetPartition
from exactpart.display.grid import Column
from exactpart.display.table import Table
from exactpart.display.table_formats import FORMATS
from exactpart.formulas.expression import Name, call

from .trees import HOSTILE

COLUMNS = [Column("outcome", "k", "$k$", outcome=True), Column("probability", "P(K = k)")]
HUGE = Fraction(10**50_000 - 1, 10**50_000)
TYPED = Table([Column("x", HOSTILE)], [[HOSTILE], ["[1] *"], ["- x"]], HOSTILE, ["1. " + HOSTILE])


def shown(markup):
    page = ElementTree.fromstring(f"<body>{markup}</body>")
    tags = ("caption", "th", "td", "p")
    return ["".join(x.itertext()) for x in page.iter() if x.tag in tags]


def test_json_keeps_outcomes_as_numbers_and_exact_values_as_strings():
    table = Table(COLUMNS, [(2, Fraction(11, 24)), ((2, 1), 3), (1,)], extra={"status": "verified"})
    assert json.loads(table.to_json()) == {
        "status": "verified",
        "rows": [
            {"outcome": 2, "probability": "11/24"},
            {"outcome": [2, 1], "probability": "3"},
            {"outcome": 1, "probability": None},
        ],
    }


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_holds_50000_digits(format):
    text = Table(COLUMNS, [(1, HUGE)]).render(format)
    assert "9" * 50_000 in text and "1" + "0" * 50_000 in text


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("rows", [[], [(1, 1)]])
def test_every_format_holds_the_notes(format, rows):
    note = "This rule is not exchangeable"
    assert note in Table(COLUMNS, rows, notes=[note]).render(format)


@pytest.mark.parametrize("format", FORMATS)
def test_one_wide_cell_does_not_pad_the_other_rows(format):
    table = Table(COLUMNS, [(HUGE, 1), *((k, 1) for k in range(1000))])
    assert len(table.render(format)) < 300_000


def test_typed_text_stays_text_in_html():
    assert shown(TYPED.to_html()) == [*[HOSTILE] * 3, "[1] *", "- x", "1. " + HOSTILE]


def test_typed_text_stays_text_in_markdown():
    markup = MarkdownIt("commonmark").enable("table").render(TYPED.to_markdown())
    assert shown(markup) == [*[HOSTILE] * 3, "[1] *", "- x", "1. " + HOSTILE]


def test_typed_text_cannot_steer_a_terminal():
    assert "\x1b" not in Table([Column("x", "\x1b[2J")], [["\x1b[2J"]], "\x1b", ["\x1b"]).to_text()


def test_latex_compiles_with_typed_text_and_every_kind_of_cell(pdflatex):
    cells = [
        call("/", Name("alpha"), call("+", Name("my_rate"), 1)),
        SetPartition([[1], [2]]),
        Decimal("1.0e-456789"),
        (Fraction(-1, 2), 0.25),
        -Fraction(2**400, 3**300),
        None,
    ]
    table = Table(COLUMNS, enumerate(cells * 12))
    log = pdflatex(TYPED.to_latex() + "\n" + table.to_latex(), "amsmath, booktabs, longtable")
    assert r"Overfull \vbox" not in log


def test_latex_compiles_with_50000_digits(pdflatex):
    table = Table(COLUMNS, [(1, HUGE), (2, Decimal("1." + "3" * 5000 + "e-148"))])
    assert "Overfull" not in pdflatex(table.to_latex(), "booktabs")


def test_csv_guards_what_a_spreadsheet_would_change_and_gives_it_back():
    guarded = [Fraction(1, 2), Fraction(-3, 4), "=1+1", "+x", "-x", "@x", "'x", "may 1"]
    bare = [7, -7, 10**15 + 1, Decimal("1.50e-148")]
    table = Table(COLUMNS, [((3,), cell) for cell in guarded + bare], notes=["a, b", "c"])
    rows = list(csv.DictReader(table.lines("csv")))
    expected = [f"'{cell}" for cell in guarded] + ["7", "-7", str(10**15 + 1), "1.50e-148"]
    assert [row["probability"] for row in rows] == expected
    assert [row["note"] for row in rows] == ["'a, b c"] + [""] * 11
    assert json.loads(rows[0]["outcome"]) == [3]


def test_a_triangle_ends_its_short_rows_in_empty_cells():
    table = Table([Column(x, x) for x in "nab"], [(1, 1), (2, Fraction(1, 2), Fraction(1, 2))])
    assert str(table).splitlines()[2:] == ["1  1", "2  1/2  1/2"]
    assert table.to_csv().splitlines()[1] == "1,1,,1,"


def test_a_notebook_shows_both_ends_of_a_long_table():
    table = Table(COLUMNS, [(k, 0) for k in range(1000)])
    texts = shown(table._repr_html_())
    assert "999" in texts and "500" not in texts and "20 of 1,000 rows" in texts[-1]
    assert "500" in shown(table.to_html())


def test_a_table_is_immutable_and_pickles():
    assert pickle.loads(pickle.dumps(TYPED)) == TYPED
    with pytest.raises(AttributeError):
        TYPED.rows = ()


def test_an_unknown_format_and_a_long_row_are_refused():
    with pytest.raises(InputError, match="text, markdown, csv"):
        TYPED.lines("xlsx")
    with pytest.raises(InputError, match="more cells"):
        Table(COLUMNS, [(1, 2, 3)])
