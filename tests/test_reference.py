"""docs/reference.md gives a meaning to every public name and attribute.

`python -m tests.test_reference` rewrites it. A meaning is the first paragraph of a docstring. An
attribute's may instead stand in its class's docstring, on a line such as "n   the most items".
"""

import inspect
import re
from functools import cached_property
from pathlib import Path

import exactpart as ep
from exactpart.display.report import Reported
from exactpart.display.table import Tabulated

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
MODULES = ep, ep.testing, ep.testing.marginals, ep.strategies
SHARED = {Tabulated: "table", Reported: "report"}  # their methods are listed once, under this name
INTRODUCTION = """\
# Reference

Every public name, with its meaning. `help()` on a name shows more, and usually an example. A result
that is called a table or a report below has [the methods that write it](#writing-a-result)."""


def results():
    """List the classes that users are handed, but never need to name."""
    process = ep.DirichletProcess(1, {"a": 1})
    examples = [
        ep.check("crp(1)").proof,
        ep.check("weights(1, 1)").witness[0],
        ep.moments_of("crp(1)"),
        ep.predict("crp(1)", 1, given=(2, 1)),
        process.base,
        process.stick_breaking(1, rng=0),
    ]
    return [type(example) for example in examples]


def first_paragraph(thing):
    paragraph = " ".join((thing.__doc__ or "").split("\n\n")[0].split())
    return "" if paragraph.startswith(">>>") else paragraph


def listed_meanings(cls):
    """Read the lines "name   meaning" or "a, b   meaning" of a class's docstring."""
    entries = r"^(\w+(?:, \w+)*) {2,}(\S.*(?:\n {4,}\S.*)*)"
    meanings = {}
    for base in reversed(cls.__mro__):
        for names, text in re.findall(entries, inspect.cleandoc(base.__doc__ or ""), re.M):
            sentence = " ".join(text.split()).removesuffix(".") + "."
            meanings |= dict.fromkeys(names.split(", "), sentence[0].upper() + sentence[1:])
    return meanings


def signature_of(thing):
    if not (inspect.isfunction(thing) or inspect.ismethod(thing)):
        return ""
    parameters = inspect.signature(thing).parameters.values()
    plain = [x.replace(annotation=x.empty) for x in parameters if x.name != "self"]
    return str(inspect.Signature(plain))


def public_names(cls):
    return {x for x in (*vars(cls), *inspect.get_annotations(cls)) if not x.startswith("_")}


def members(cls, name, listed_elsewhere):
    """Give (how it is written, its meaning) for what the package defines on a class."""
    own = [x for x in cls.__mro__ if x.__module__.startswith("exactpart")]
    names = set().union(*map(public_names, own))
    for base in listed_elsewhere:
        if base is not cls and issubclass(cls, base):
            names -= public_names(base)
    listed = listed_meanings(cls)
    by_meaning = {}  # attributes that are explained together share a row
    for attribute in sorted(names):
        member = getattr(cls, attribute, None)
        has_docstring = callable(member) or isinstance(member, property | cached_property)
        meaning = listed.get(attribute) or (first_paragraph(member) if has_docstring else "")
        by_meaning.setdefault(meaning, []).append(f"{name}.{attribute}{signature_of(member)}")
    return [("`, `".join(written), meaning) for meaning, written in by_meaning.items()]


def entries_of(name, thing):
    meaning = first_paragraph(thing)
    if not inspect.isclass(thing):
        return [(name + signature_of(thing), meaning)]
    for base, kind in SHARED.items():
        if issubclass(thing, base):
            meaning += f" It is a {kind}."
    return [(name, meaning), *members(thing, name, [*SHARED, ep.SetPartition])]


def sections():
    for module in MODULES:
        things = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
        named = [(name, x) for name, x in things.items() if not inspect.ismodule(x)]
        yield f"`{module.__name__}`", [entry for pair in named for entry in entries_of(*pair)]
    yield "Other results", [entry for x in results() for entry in entries_of(x.__name__, x)]
    yield "Writing a result", [x for base, kind in SHARED.items() for x in members(base, kind, [])]


def page():
    lines = [INTRODUCTION]
    for title, entries in sections():
        lines += ["", f"## {title}", "", "| Name | Meaning |", "|---|---|"]
        for name, meaning in entries:
            lines.append(f"| `{name}` | {meaning.replace('|', '&#124;').replace('<', '&lt;')} |")
    return "\n".join(lines) + "\n"


def test_every_public_name_and_attribute_has_a_meaning():
    entries = [entry for _, entries in sections() for entry in entries]
    assert [name for name, meaning in entries if len(meaning.split()) < 2] == []


def test_the_reference_is_that_of_the_code():
    assert PAGE.read_text("utf-8") == page()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
