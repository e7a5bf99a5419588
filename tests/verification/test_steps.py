"""The steps of a proof are data, and only their printer for Coq knows its syntax."""

import ast
import re
from pathlib import Path
from string import Formatter

import exactpart.certificates
from exactpart.certificates.coq.file import library
from exactpart.certificates.coq.spellings import SPELLINGS

FOLDER = Path(exactpart.certificates.__file__).parent
OF_COQ_ITSELF = {"conj", "proj1", "proj2", "Range"}


def uses():
    """List each lemma or phrase that the source names, with the arguments that it is given."""
    for path in FOLDER.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(
                    func=ast.Name("Lemma" | "Phrase" | "Square" | "Rounding"),
                    args=[ast.Constant(name), *arguments],
                ):
                    yield name, arguments
                case ast.Call(
                    func=ast.Attribute(reading, "by"), args=[ast.Constant(name), *arguments]
                ):
                    yield name, [*arguments, reading]  # its own proof is the last argument


def test_each_lemma_is_in_the_library_or_has_a_spelling_that_takes_all_its_arguments():
    defined = set(re.findall(r"(?:Lemma|Definition|Theorem) (\w+)", library())) | OF_COQ_ITSELF
    found = list(uses())
    assert len(found) > 50
    for name, arguments in found:
        assert name.isidentifier() and (name in defined or name in SPELLINGS), name
        if name in SPELLINGS and not any(isinstance(x, ast.Starred) for x in arguments):
            holes = [x for _, x, _, _ in Formatter().parse(SPELLINGS[name]) if x is not None]
            assert len(arguments) == (holes.count("") or len(set(holes))), name
