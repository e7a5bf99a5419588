"""Samples in files, as R, pandas and spreadsheets save them."""

import json

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands
from exactpart.delimited.lines import MAX_LINES

MATRIX = '"","Abies alba","Acer, sp.","Betula","Pinus"\n"north",0,1,0,7\n"south",5,0,2,2\n'


@pytest.fixture
def read(tmp_path):
    def read(text, **layout):
        (path := tmp_path / "sample.csv").write_text(text, "utf-8")
        return ep.read_sizes(path, **layout)

    return read


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ('"","x"\n"1",5\n"2",0\n"3",2\n"4",2\n', {}),
        ("\ufeffTrees in 2020\n\nspecies;count\noak;5,0\n\nash;2,0\nelm;2,0\nTotal;9,0\n", {}),
        ("species\tfamily\tcount\noak\tFagaceae\t5\nash\tOleaceae\t2\nelm\tUlmaceae\t2\n", {}),
        ("5 2  0 2\n", {}),
        ("5.000\n2.000\n2.000\n", {}),
        ("size,species\n2,2\n5,1\n", {"multiplicities": True}),
        ("species,size\n2,2\n1,5\n", {"multiplicities": True}),
        (",count\n2,2\n5,1\n", {"multiplicities": True}),
        (MATRIX, {"row": "south", "columns": "all"}),
        (MATRIX, {"row": 2, "columns": "all"}),
        ("plot,a,b,c,Total\n17,1,1,1,3\n40,5,2,2,9\n", {"row": 40, "columns": "a:"}),
        ("id,count\n1,5\n2,2\n3,2\n", {"column": "Count"}),
        ("species,count\noak,5\nash,2\nelm,2\n", {"column": 2}),
        ("Species,2019\noak,5\nash,2\nelm,2\n", {"header": True}),
        ("tree,2019,2020\noak,1,5\nash,1,2\nelm,0,2\n", {"column": 2020}),
        ("#OTU ID\t7\t3\notu1\t5\t1\notu2\t2\t0\notu3\t2\t1\n", {"column": 7}),
        ("site,101,102,103\nnorth,5,2,2\nsouth,0,1,1\n", {"row": 1, "columns": "101:103"}),
        ("species A,5\nspecies B,2\nspecies C,2\n", {}),
    ],
)
def test_each_layout_gives_the_same_sizes(read, text, layout):
    assert read(text, **layout) == (5, 2, 2)


@pytest.mark.parametrize(
    ("text", "layout", "words"),
    [
        ("size,species\n1,8\n2,3\n", {}, "Line 2.*--multiplicities.*--column"),
        (",count\n1,8\n3,2\n", {}, "--multiplicities"),
        (MATRIX, {}, "--row \\('north', 'south'\\) or --column"),
        (MATRIX, {"row": "west", "columns": "all"}, "no row 'west'.*'north'"),
        (MATRIX, {"column": 2}, "may be 'Abies alba' or 'Acer, sp.'"),
        ("size,species\n1,8\n2,3\n17+,1\n", {"multiplicities": True}, "Line 4.*'17\\+', a class"),
        ("17+,1\n2,3\n1,8\n", {"multiplicities": True}, "Line 1.*a class"),
        ("17+\n3\n1\n", {}, "Line 1.*a class"),
        ("1 3 >16\n", {}, "Line 1.*a class"),
        ("a,b,c\n1,2,17+\n0,1,17+\n", {"row": 1, "columns": "all"}, "Line 2.*a class"),
        ("8,1\n1,2\n1,3\n", {"multiplicities": True}, "Line 3.*size 1 again"),
        ("1 200\n35\n4\n", {}, "Line 1.*If it is 1200"),
        ("oak;1'200\nash;35\n", {}, "Line 1.*If it is 1200"),
        ('oak,"1,200,000"\nash,35\n', {}, "Line 1.*If it is 1200000"),
        ("x\n3\n-1\n", {}, "Line 3.*negative"),
        ("x\n3\n2.5\n", {}, "Line 3.*not a whole number"),
        ("x\n3\nNA\n", {}, "Line 3.*missing"),
        ('x\n3\n"1,000"\n', {}, "Line 3.*If it is 1000"),
    ],
)
def test_a_file_with_no_one_reading_gets_its_line_and_the_repair(read, text, layout, words):
    with pytest.raises(ep.InputError, match=words):
        read(text, **layout)


def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(ep.LimitError, match="5,000,000 lines"):
        read("1\n" * (MAX_LINES + 1))


def fit(*arguments, input=None):
    return CliRunner().invoke(commands, ["fit", "crp()", *arguments], input=input)


def test_the_command_reads_the_standard_input_and_echoes_n_and_k():
    result = fit("--data", "-", "--multiplicities", "--digits=5", "--format=json", input="1,1\n2,1")
    found = json.loads(result.output)
    assert (found["values"], found["log_eppf"]) == ({"alpha": "1.4142"}, "-1.7627")  # 3 - 2√2
    assert (found["n"], found["k"], found["is_global"]) == (3, 2, True)


@pytest.mark.parametrize("format", ["text", "csv", "markdown", "latex", "html"])
def test_every_format_has_the_value_and_what_is_proved(format):
    output = fit("--given", "2, 1", "--format", format).output
    assert "1.41421356237310" in output and "proved to be global" in output


@pytest.mark.parametrize(
    "arguments", [[], ["--given=0"], ["--given=2,1", "--data=-"], ["--given=2,1", "--row=1"]]
)
def test_the_command_needs_exactly_one_sample(arguments):
    result = fit(*arguments)
    assert result.exit_code == 2 and ("sample" in result.output or "--data" in result.output)
