import errno

import pytest

from exactpart import InputError
from exactpart.display.files import write_file, write_text


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path):
    def fill_the_disk(draft):
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "notes.tex"
    path.write_text("old")
    with pytest.raises(InputError, match=r"notes\.tex.*No space left"):
        write_file(path, fill_the_disk)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_missing_folder_and_a_folder_in_the_way_are_named(tmp_path):
    with pytest.raises(InputError, match="No such file or directory"):
        write_text(tmp_path / "absent" / "t.dot", "new")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_text(tmp_path, "new")


def test_a_write_follows_a_link_and_keeps_the_permissions(tmp_path):
    path, link = tmp_path / "t.dot", tmp_path / "link.dot"
    path.touch(0o600)
    link.symlink_to(path)
    write_text(link, "α")
    assert link.is_symlink() and path.read_text("utf-8") == "α\n"
    assert path.stat().st_mode & 0o777 == 0o600
