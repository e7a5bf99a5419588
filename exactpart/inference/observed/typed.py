"""Read block sizes from a line of text, in which 4^2 or 4² stands for two blocks of size 4."""

from __future__ import annotations

import re

from ...combinatorics import Composition
from ...errors import InputError
from ...models.sizes import repeated

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RUN = re.compile(r"(0|[1-9]\d{0,14})(?:\.0{0,2})?(?:\^(\d{1,15}))?", re.ASCII)


def sizes_in(text: str, name: str) -> Composition:
    """Read the option `name`. Commas, semicolons or spaces part the sizes, in brackets or not.

    >>> sizes_in("(9, 4^2, 1³)", "--given")
    (9, 4, 4, 1, 1, 1)
    """
    if bracketed := re.fullmatch(r"\s*c?[(\[](.*)[)\]]\s*", text, re.DOTALL):
        text = bracketed[1]
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda x: "^" + x[0].translate(_RAISED), text)
    text = re.sub(r" ?(?:\^|\*\*) ?(?:\{(\d+)\})?", r"^\1", " ".join(text.split()))
    grouped = re.search(r"(?<![^ ;])\d{1,3}(,\d{3})+(?![\d^])", text)
    if grouped and re.search("[ ;]", text):
        raise InputError(
            f"{name} holds {grouped[0]}, which may be one size or several: write "
            f"{grouped[0].replace(',', '')} or {grouped[0].replace(',', ', ')}."
        )
    runs = []
    for word in re.findall(r"[^ ,;]+", text):
        if not (run := _RUN.fullmatch(word)):
            raise InputError(
                f"{name} holds {word[:40]!r}, which is not a block's size. Give whole numbers with "
                'no mark for thousands, as in "1052, 9, 4^2", where 4^2 is two blocks of size 4.'
            )
        runs.append((int(run[1]), int(run[2] or 1)))
    return repeated(runs)
