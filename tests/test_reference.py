"""docs/reference.md lists every public name. `python -m tests.test_reference` rewrites it."""

import inspect
from pathlib import Path

import exactpart as ep

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def row(name, thing):
    call = ""
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        signature = inspect.signature(thing)
        plain = [
            x.replace(annotation=x.empty) for x in signature.parameters.values() if x.name != "self"
        ]
        call = str(inspect.Signature(plain))
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())
    summary = "" if summary.startswith(">>>") else summary
    return f"| `{name}{call}` | {summary.replace('|', '&#124;').replace('<', '&lt;')} |"


def members(cls):
    """List the public methods and properties that the package itself defines."""
    own = (base for base in cls.__mro__ if base.__module__.startswith("exactpart"))
    names = {name for base in own for name in vars(base) if not name.startswith("_")}
    for name in sorted(names):
        member = getattr(cls, name)
        if callable(member) or inspect.isdatadescriptor(member) or hasattr(member, "func"):
            yield row(f"{cls.__name__}.{name}", member)


def page():
    lines = ["# Reference", "", "Every public name. `help()` on each shows an example."]
    for module in ep, ep.testing, ep.testing.marginals, ep.strategies:
        lines += ["", f"## `{module.__name__}`", "", "| Name | Meaning |", "|---|---|"]
        for name in sorted(module.__all__, key=str.lower):
            if not inspect.ismodule(thing := getattr(module, name)):
                lines += [row(name, thing), *(members(thing) if inspect.isclass(thing) else ())]
    return "\n".join(lines) + "\n"


def test_the_reference_is_that_of_the_code():
    assert PAGE.read_text("utf-8") == page()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
