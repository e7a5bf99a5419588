import shutil
import subprocess

import pytest


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a file, or a fragment inside an article, and give the log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def run(source, packages=None):
        if packages:
            preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
            source = f"{preamble}\n{source}\n\\end{{document}}\n"
        (tmp_path / "page.tex").write_text(source, encoding="ascii")
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "page.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
        log = (tmp_path / "page.log").read_text(errors="replace")
        assert done.returncode == 0, log[-1500:]
        return log

    return run
