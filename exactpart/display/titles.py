"""A model's name in a title: Pitman–Yor(σ = 0.25, θ), where a terminal has its spelling."""

import re
from collections.abc import Iterator, Sequence

from ..formulas.expression import Expression, Name
from ..formulas.parsing.names import GREEK
from ..formulas.typesetting import AsTyped
from .cells import Cell
from .sentences import Sentence, Symbol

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
    if isinstance(piece, Sentence) or not isinstance(piece, str):
        yield piece
        return
    if called := re.match(r"[a-z_]+(?=\()", piece):
        name = called[0]
        piece = _PRINTED.get(name, name.replace("_", " ").capitalize()) + piece.removeprefix(name)
    before, *keywords = re.split(r"(?<=[ (])([a-z]+)=|^([a-z]+)=", piece)
    yield before
    for inner, leading, after in zip(*[iter(keywords)] * 3):
        key = inner or leading
        if after or following != Name(key):  # σ = σ is σ
            yield from (Name(key) if key in GREEK or len(key) == 1 else key, Symbol(" = "), after)
