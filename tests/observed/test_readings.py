"""A file with one reading is read, and one with two is refused with the option that picks each."""

import csv
import gzip
import io
import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands

CASES = json.loads((Path(__file__).parents[1] / "cases" / "files.json").read_text("utf-8"))
FLAGS = {"--multiplicities", "--labels", "--blank-is-zero", "--header"}


def arguments(options):
    words, found = shlex.split(options), {}
    while words:
        if (word := words.pop(0)) == "--no-header":
            found["header"] = False
        else:
            found[word[2:].replace("-", "_")] = word in FLAGS or words.pop(0)
    return found


@pytest.fixture
def read(tmp_path):
    def read(text, options="", saved_as="utf-8"):
        """Give the sizes, the largest first, or the words of the refusal."""
        is_packed = saved_as == "gzip"
        path = tmp_path / ("sample.csv.gz" if is_packed else "sample.csv")
        path.write_bytes(gzip.compress(text.encode()) if is_packed else text.encode(saved_as))
        try:
            return sorted(ep.read_sizes(path, **arguments(options)), reverse=True)
        except ep.InputError as error:
            return str(error)

    return read


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_is_read_rightly_or_refused_with_its_line_and_an_option(read, case):
    text, saved_as = case["text"], case.get("saved_as", "utf-8")
    found = read(text, case["options"], saved_as)
    assert found == case["sizes"] or re.match(r"Line \d.* --\w", str(found))
    if "read_with" in case:
        assert read(text, case["read_with"], saved_as) == case["sizes"]


def saved_again(text):
    """Give the text with other separators, line ends, titles and encodings."""
    own = next((mark for mark in "\t," if mark in text), None)
    for mark in ",;\t| " if own else [None]:
        other = text
        if own:
            file = io.StringIO()
            rows = (line.split(own) for line in text.splitlines())
            csv.writer(file, delimiter=mark, lineterminator="\n").writerows(rows)
            other = file.getvalue()
        for title in "", "Trees of the north plot\n", "Survey 2019\n\n", "# made by hand\n":
            for end, encoding in ("\r\n", "cp1252"), ("\r", "utf-8-sig"), ("\n", "utf-16"):
                yield (title + other).replace("\n", end), encoding


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_that_is_saved_again_is_never_misread(read, case):
    options = case.get("read_with", case["options"])
    for text, encoding in saved_again(case["text"]):
        found = read(text, options, encoding)
        assert isinstance(found, str) or found == case["sizes"], text


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("x,n\noak,5\nash,2\nAll,7\n", {"--totals All": [5, 2], "--totals none": [7, 5, 2]}),
        ("oak,5\nash,2\nSum,7\nKinds,2\n", {"--totals Sum:": [5, 2]}),
        ("5\n2\n1\n8\n", {"--totals 4": [5, 2, 1], "--totals none": [8, 5, 2, 1]}),
        ("oak,5\nash,2\nTotal,9\n", {"--totals Total": [5, 2]}),
        ("a,5\nb,2\nA,7\nc,1\nd,2\nB,3\nAll,10\n", {"--totals A,B,All": [5, 2, 2, 1]}),
        ("tree,2019\noak,5\nash,2\n", {"--header": [5, 2], "--no-header": [2019, 5, 2]}),
        ("oak\nash\t2\nelm\t1\n", {"--header": [2, 1]}),
        ("a,oak,5\na,ash,3\nb,oak,4\n", {"--by 2": [9, 3], "--by 1,2": [5, 4, 3]}),
        ("5 2 1 1 1\n3 2 1 1 2\n", {"--row all": [5, 3, 2, 2, 2, 1, 1, 1, 1, 1]}),
        ("id,tree\n1,oak\n2,oak\n3,ash\n4,oak\n", {"--labels --column tree": [3, 1]}),
        ("size,n,share\n1,2,0.7\n4,1,0.3\n", {"--multiplicities --columns size,n": [4, 1, 1]}),
        ("plot,a,b\nN,5,1\nS,1,1\nN,2,2\n", {"--row N --by plot --columns all": [7, 3]}),
    ],
)
def test_a_file_with_two_readings_has_an_option_for_each(read, text, readings):
    assert str(read(text)).startswith("Line")
    assert {options: read(text, options) for options in readings} == readings


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('"x"\n"oak" 5\n"ash" 2\n"elm" 1\n', ""),
        ('"Var1" "Freq"\n"1" "red oak" 5\n"2" "ash" 2\n"3" "elm" 1\n', ""),
        (",0\n0,5\n1,2\n2,1\n", ""),
        ("Trees,,\nPlot 3,,\n,,\n,species,count\n,oak,5\n,ash,2\n,elm,1\n", ""),
        ("Plot,3\n\nspecies,count\noak,5\nash,2\nelm,1\n", ""),
        ('species,count,notes\noak,5,"tall\nand old"\nash,2,\nelm,1,5" wide\n', ""),
        ("species count\nQuercus alba 5\nQuercus robur 2\nAbies alba 1\n", ""),
        ("Quercus robur 5\nQuercus alba 2\nUlmus minor 1\n", ""),
        ("# 5\nNA 2\n, 1\n", ""),
        ("c(5, 2, 1)\n", ""),
        ("site,a,b,c,All\nA,5,2,1,8\nB,4,1,2,7\nAll,9,3,3,15\n", "--row A --columns all"),
        ("label\tnumOtus\tOtu1\tOtu2\tOtu3\n0.03\t3\t5\t2\t1\n", "--columns Otu*"),
        ("tree\n" + "Quercus alba\n" * 5 + "Abies alba\n" * 2 + "Acer sp\n", "--labels --header"),
        ("7\n" * 5 + "07\n" * 2 + "7.0\n", "--labels"),
        pytest.param(
            "site,a,b,c\nA,,,1\nB,5,2,1\n" + "".join(f"s{i},,,1\n" for i in range(300)),
            "--row B --columns all --blank-is-zero",
            id="sparse",
        ),
    ],
)
def test_what_r_pandas_mothur_and_excel_write_is_read(read, text, options):
    assert read(text, options) == [5, 2, 1]


def test_a_number_that_is_one_row_s_name_and_another_s_place_gets_a_question(read):
    text = "plot,a,b\n2,4,1\n7,5,3\n"
    assert "is not row 2" in read(text, "--row 2 --columns a,b")
    assert read(text, "--row 2 --columns a,b --by 1") == [4, 1]
    assert read(text, "--row 02 --columns a,b") == read(text, "--row 7 --columns a,b") == [5, 3]


@pytest.mark.parametrize(
    "cell", ["5O", "O5", "~5", "about 5", "?", "#REF!", "n.d.", "Inf", "NA", ""]
)
def test_a_slip_in_the_first_count_makes_no_header(read, cell):
    assert str(read(f"oak,{cell}\nash,2\nelm,1\n")).startswith("Line 1 ")


@pytest.mark.parametrize("cell", ["1.5", "-1", "1,000", "", "1_0", "0x1", "1\xa0000"])
def test_a_fault_far_down_the_file_is_found(read, cell):
    rows = [f"s{i};{cell if i == 150 else 2}" for i in range(1, 300)]
    assert str(read("\n".join(rows))).startswith("Line 150 ")


def test_a_count_past_32_bits_is_kept(read):
    assert read("2\n" * 99 + f"{2**32 + 1}\n3\n")[:2] == [2**32 + 1, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["é", "Müller", "größe", "n°", "l’année", "€"])
def test_a_short_file_keeps_its_names_in_each_encoding(read, encoding, name):
    assert read(f"a;{name}\n1;5\n1;2\n", f"--column {name}", encoding) == [5, 2]
    assert "If it is 1200" in read(f"{name};1\xa0200\nb;2\n", "", encoding)


NAMES = ["total", "Total", "sum", "year", "name", "id", "All", "2019", "17", "3", "#", "NA", '"']
NAMES += ["oak", "ash", "red oak", "sp. 2", "a,b", "é", "species", "count", "V1", "fir", "yew"]


def random_file(rng):
    """Give a sample, a file that holds it, and the options that its writer would think to give."""
    names = rng.sample(NAMES, k := rng.randint(3, 9))
    sizes = [rng.choice([1, 1, 2, 3, rng.randint(1, 40), rng.randint(1, 2500)]) for _ in names]
    if names[-1] == "Total" and sizes[-1] == sum(sizes[:-1]):  # nobody could tell
        sizes[-1] += 1
    rows, options = [[name, size] for name, size in zip(names, sizes)], ""
    total = [rng.choice(["Total", "Sum of all", "n", ""]), sum(sizes)]
    match rng.choice(["column", "counts first", "total", "row", "long", "labels", "shape"]):
        case "column":
            rows = rng.choice([[], [["name", "n"]], [["tree", "2019"]]]) + rows
        case "counts first":
            rows = [row[::-1] for row in rows]
        case "total":
            rows = [["name", "n"], *rng.choice([[*rows, total], [total, *rows]])]
        case "row":
            extra = rng.choice([[], [["when", 2019]], [["kinds", k]]])
            rows = [*zip(["site", "A"], *extra, *rows), ["B", *[1] * (k + len(extra))]]
            options = rng.choice(["--row A", f"--row A --columns {len(extra) + 2}:"])
        case "long":
            halves = [["A", x, m // 2] for x, m in rows] + [["B", x, m - m // 2] for x, m in rows]
            rows = [["site", "tree", "n"], *halves]
            options = rng.choice(["", "--column n", "--by tree"])
        case "labels":
            sizes = [min(size, 4) for size in sizes]
            trees = [name for name, size in zip(names, sizes) for _ in range(size)]
            rows = [["no", "tree"], *enumerate(trees, 1)]
            options = rng.choice(["", "--labels", "--labels --column tree"])
        case "shape":
            rows = [["m", "kinds"], *([m, sizes.count(m)] for m in sorted(set(sizes)))]
            options = "--multiplicities"
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
    csv.writer(file, delimiter=rng.choice(",;\t "), quoting=quoting).writerows(rows)
    title = rng.choice(["", "", "Trees of the plot\r\n\r\n", "# by hand\r\n"])
    return sorted(sizes, reverse=True), title + file.getvalue(), options


def test_a_sample_in_a_random_layout_is_read_rightly_or_refused(read):
    rng, right = random.Random(0), 0
    for _ in range(1000):
        sizes, text, options = random_file(rng)
        found = read(text, options, rng.choice(["utf-8", "cp1252", "utf-16"]))
        assert isinstance(found, str) or found == sizes, (text, options)
        right += found == sizes
    assert right > 450


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_the_result_says_what_was_read_and_what_was_left_out(format):
    text = "Trees\n\nname,n,height\noak,5,1.5\nash,2,2\nelm,1,3\nTotal,8,\n"
    options = ["fit", "crp()", "--data=-", "--column=n", f"--format={format}"]
    assert (
        "Read n = 8 items in k = 3 blocks from the standard input. The largest block, 'oak', has "
        "5. Left out: line 1 (title), line 3 (header), line 7 (total), column 'height'."
    ) in CliRunner().invoke(commands, options, text).stdout


def test_draws_given_a_file_report_it_aside():
    result = CliRunner().invoke(commands, ["sample", "crp(1)", "-n", "3", "--data=-"], "2\n1\n")
    assert (result.stdout, result.stderr[:20]) == ("0 0 1\n", "Read n = 3 items in ")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
@pytest.mark.parametrize("command", ["fit 'crp()' --data -", "test-draws - 'crp(1)'"])
def test_a_closed_standard_input_is_refused(command):
    line = f"{shlex.quote(sys.executable)} -m exactpart {command} <&-"
    result = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert result.returncode == 2 and "it is closed" in result.stderr
