"""Tables are read with their headers and line numbers."""

import gzip
import random

import pytest

from exactpart.delimited.sheet import read_sheet
from exactpart.errors import InputError, LimitError


def read(tmp_path, data, name="table.csv", **options):
    (tmp_path / name).write_bytes(data)
    return read_sheet(tmp_path / name, **options)


def rows(sheet):
    return {sheet.line(i): sheet.texts(row) for i, row in enumerate(sheet.cells)}


@pytest.mark.parametrize("separator", [b",", b";", b"\t", b" ", b"|"])
def test_a_title_and_empty_rows_are_passed_over_and_lines_are_counted(separator, tmp_path):
    text = b'\xef\xbb\xbfCounts\r\n\r\nsite,x,y\r\n"a b",1,2\r\n\r\nc,3,4\r\n'
    sheet = read(tmp_path, text.replace(b",", separator))
    assert (sheet.header, sheet.notes) == (
        ["site", "x", "y"],
        ["line 1 (title)", "line 3 (header)"],
    )
    assert rows(sheet) == {4: ["a b", "1", "2"], 6: ["c", "3", "4"]}


@pytest.mark.parametrize(("text", "header"), [(b"5\n3\n", None), (b"size\n5\n3\n", ["size"])])
def test_one_column_may_have_a_header(text, header, tmp_path):
    sheet = read(tmp_path, text)
    assert (sheet.header, sheet.cells.tolist(), sheet.words) == (header, [[5], [3]], [])


def test_what_is_no_text_or_not_there_is_refused(tmp_path):
    with pytest.raises(InputError, match="save it as CSV"):
        read(tmp_path, b"PK\x03\x04\x14\x00\x00\x00")
    with pytest.raises(InputError, match="ended before"):
        read(tmp_path, gzip.compress(b"1\n2\n")[:-9], "table.gz")
    with pytest.raises(InputError, match="No such file"):
        read_sheet(tmp_path / "absent.csv")


def test_the_limit_is_on_the_unpacked_file(tmp_path):
    with pytest.raises(LimitError):
        read(tmp_path, gzip.compress(b"1\r" * 5_000_001, 1), "table.gz")


def test_an_empty_last_cell_is_a_cell_unless_every_line_has_one(tmp_path):
    assert rows(read(tmp_path, b"5,3,\n4,4,\n")) == {1: ["5", "3"], 2: ["4", "4"]}
    assert rows(read(tmp_path, b"x,y\n5,\n4,\n1,2\n")) == {
        2: ["5", ""],
        3: ["4", ""],
        4: ["1", "2"],
    }
    assert read(tmp_path, (b"5" + b"," * 2000 + b"\n") * 300).cells.shape == (300, 1)


@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "", "about 1"])
def test_a_faulty_first_cell_makes_no_header_and_no_comment(cell, tmp_path):
    sheet = read(tmp_path, f"# a comment\r{cell},2,2\r1,1,2\r1,2,3\r".encode())
    assert (sheet.header, list(rows(sheet))) == (None, [2, 3, 4])


def test_a_quoted_cell_may_hold_a_line_break(tmp_path):
    sheet = read(tmp_path, b'#OTU ID,x\n"a\nb",1\nc,2\n')
    assert (sheet.header, rows(sheet)) == (["#OTU ID", "x"], {2: ["a b", "1"], 4: ["c", "2"]})


def test_numpy_reads_what_the_plain_reader_does(tmp_path, monkeypatch):
    rng = random.Random(0)
    odd = ["-1", "1.5", "x", '"a b"', '"7"', "", "99999999999", "1e3", "1_0", '"a""b"', "1\xa02"]
    for _ in range(150):
        table = [[str(rng.randrange(9)) for _ in range(3)] for _ in range(120)]
        separator = rng.choice([",", ", ", "\t", " ", "  "])
        for _ in range(rng.randrange(3)):
            rng.choice(table)[rng.randrange(3)] = rng.choice(odd) or '""'
        data = "\n".join(map(separator.join, table)).encode()
        with monkeypatch.context() as patch:
            patch.setattr("exactpart.delimited.sheet._read_quickly", lambda lines, width: None)
            plain = read(tmp_path, data, header=False)
        assert rows(read(tmp_path, data, header=False)) == rows(plain)
