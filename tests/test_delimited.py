"""Tables are read with their headers, row names and line numbers."""

import pytest

from exactpart.delimited import read_sheet
from exactpart.errors import InputError


def read(tmp_path, data):
    (tmp_path / "table.csv").write_bytes(data)
    return read_sheet(tmp_path / "table.csv")


@pytest.mark.parametrize("separator", [b",", b";", b"\t", b" ", b"|"])
def test_a_title_and_empty_rows_are_passed_over_and_lines_are_counted(separator, tmp_path):
    text = b'\xef\xbb\xbfCounts\r\n\r\nsite,x,y\r\n"a b",1,2\r\n\r\nc,3,4\r\n'
    sheet = read(tmp_path, text.replace(b",", separator))
    assert (sheet.header, sheet.row_names) == (["x", "y"], ["a b", "c"])
    assert (sheet.rows, sheet.lines) == ([["1", "2"], ["3", "4"]], [4, 6])


@pytest.mark.parametrize(("text", "header"), [(b"5\n3\n", None), (b"size\n5\n3\n", ["size"])])
def test_one_column_may_have_a_header(text, header, tmp_path):
    sheet = read(tmp_path, text)
    assert (sheet.header, sheet.row_names, sheet.rows) == (header, None, [["5"], ["3"]])


def test_what_is_not_utf_8_or_not_there_is_refused(tmp_path):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, "1,2\n".encode("utf-16"))
    with pytest.raises(InputError, match="No such file"):
        read_sheet(tmp_path / "absent.csv")


def test_row_names_are_the_unnamed_column_wherever_it_is(tmp_path):
    sheet = read(tmp_path, b"x,y,\n5,3,1\n4,4,2\n")
    assert (sheet.header, sheet.row_names, sheet.rows[0]) == (["x", "y"], ["1", "2"], ["5", "3"])


def test_an_empty_last_cell_is_a_cell_unless_every_line_has_one(tmp_path):
    assert read(tmp_path, b"5,3,\n4,4,\n").rows == [["5", "3"], ["4", "4"]]
    assert read(tmp_path, b"x,y\n5,\n4,\n1,2\n").rows == [["5", ""], ["4", ""], ["1", "2"]]


@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "", "about 1"])
def test_a_faulty_first_cell_makes_no_header_and_no_comment(cell, tmp_path):
    sheet = read(tmp_path, f"# a comment\r{cell},2,1\r1,1,2\r1,2,3\r".encode())
    assert (sheet.header, sheet.row_names, sheet.lines) == (None, None, [2, 3, 4])


def test_a_quoted_cell_may_hold_a_line_break(tmp_path):
    sheet = read(tmp_path, b'#OTU ID,x\n"a\nb",1\nc,2\n')
    assert (sheet.header, sheet.row_names, sheet.lines) == (["x"], ["a\nb", "c"], [2, 4])
