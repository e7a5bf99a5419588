import errno
import signal
from concurrent.futures import ThreadPoolExecutor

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


def test_a_new_file_has_the_usual_permissions_and_a_private_one_is_drafted_in_private(tmp_path):
    usual, new, private = tmp_path / "usual", tmp_path / "new", tmp_path / "private"
    usual.touch()
    write_text(new, "text")
    assert new.stat().st_mode == usual.stat().st_mode
    private.touch(0o600)
    drafts = []
    write_file(private, lambda draft: drafts.append((draft.parent, draft.stat().st_mode & 0o777)))
    assert drafts == [(tmp_path, 0o600)]


def test_a_write_restores_the_signal_handlers_and_works_in_any_thread(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    write_text(tmp_path / "main", "text")
    assert signal.getsignal(signal.SIGTERM) is before
    with ThreadPoolExecutor(1) as thread:
        thread.submit(write_text, tmp_path / "other", "text").result()
    assert (tmp_path / "other").read_text() == "text\n"
