"""A model's name in a title: Pitman–Yor(σ = 0.25, θ), where a terminal has its spelling.

A model's label is its spelling in pieces, text and formulas in turn, such as
["pitman_yor(sigma=", 0.25, ", theta=", θ, ")"]. For print, the call's name becomes the family's,
each keyword becomes its letter, and a parameter that stands for itself is named only once.
"""

import re
from collections.abc import Iterator, Sequence

from ..formulas.expression import Expression, Name
from ..formulas.parsing.names import GREEK
from ..formulas.typesetting import AsTyped
from .cells import Cell
from .sentences import EQUALS, Sentence

_KEYWORD = re.compile(r"(?<![^ (])([a-z]+)=")  # at the start, or after a space or a bracket
_PRINTED = {
    "crp": "CRP",
    "eppf": "EPPF",
    "ppf": "PPF",
    "pitman_yor": "Pitman–Yor",
    "dirichlet_multinomial": "Dirichlet–multinomial",
}


def model_title(label: Sequence[str | Expression]) -> Sentence:
    """Read a model's label: its formulas, and the text around them."""
    spelt = "".join(x if isinstance(x, str) else AsTyped().whole(x) for x in label)
    pieces = (x for pair in zip(label, [*label[1:], ""]) for x in _printed(*pair))
    return Sentence.of(*pieces, text=spelt)


def _printed(piece: str | Expression, following: str | Expression) -> Iterator[Cell]:
    """Rewrite one piece of a label. `following` is the next, which may be a keyword's value."""
    if isinstance(piece, Sentence) or not isinstance(piece, str):
        yield piece
        return
    if called := re.match(r"[a-z_]+(?=\()", piece):
        name = called[0]
        piece = _PRINTED.get(name, name.replace("_", " ").capitalize()) + piece.removeprefix(name)
    before, *rest = _KEYWORD.split(piece)
    yield before
    for keyword, after in zip(rest[::2], rest[1::2]):
        stands_for_itself = not after and following == Name(keyword)
        if not stands_for_itself:
            is_letter = keyword in GREEK or len(keyword) == 1
            yield from (Name(keyword) if is_letter else keyword, EQUALS, after)
