"""Every example in the README and the docs runs, and prints what the page says that it does.

A `pycon` fence is a doctest, a `console` fence is commands and their output, and a `python` fence
that starts with a comment such as "# rules.py" is that file.
"""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactpart import shape_law
from exactpart.cli.main import commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_console(text):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "exactpart"
        result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
        matches = doctest.OutputChecker().check_output(
            expected.strip() + "\n", result.output.strip() + "\n", doctest.ELLIPSIS
        )
        assert matches, f"$ {command}\n{result.output}"


@each_page
def test_the_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "example"}
    for kind, text in re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S):
        if kind == "console":
            run_console(text)
        elif kind == "python":
            Path(re.match(r"# (\w+\.py)\n", text)[1]).write_text(text, "utf-8")
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs


def anchors_of(page):
    """Give the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_s_table_is_the_package_s():
    table = shape_law("crp(theta)", 4).to_markdown()
    assert table in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_chapter_compiles_with_nothing_off_the_page(tmp_path):
    runpy.run_path(ROOT / "docs/recipes/chapter.py")["build"](tmp_path)
    log = (tmp_path / "chapter.log").read_text(errors="replace")
    assert "Output written" in log and not re.search("Overfull|LaTeX Warning", log)
