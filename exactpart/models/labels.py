"""A model's label: how it was spelled, as text with formulas set into it.

The formulas are kept apart from the text so that `subs` can reach them, and so that each format can
print them in its own way. The label of crp(2 a) is the text "crp(", the formula 2 a, and ")".
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ..display.cells import plain
from ..formulas.expression import Expression, substitute

Label: TypeAlias = Sequence[str | Expression]
Words: TypeAlias = list[str | Expression]  # any phrase that is made of such pieces
Substitution: TypeAlias = Mapping[str, Expression]  # a formula for each of some parameters


def with_commas(phrases: Iterable[Label]) -> Words:
    """Join phrases into one, with a comma between each two."""
    return [piece for phrase in phrases for piece in (", ", *phrase)][1:]


def call_label(name: str, *arguments: Label) -> Words:
    """Spell a call with these arguments.

    >>> "".join(call_label("fragment", ["crp(1)"], ["crp(2)"]))
    'fragment(crp(1), crp(2))'
    """
    return [f"{name}(", *with_commas(arguments), ")"]


def spelling(name: str, arguments: Substitution) -> Words:
    """Spell a call on formulas: one argument goes by position, and more by keyword."""
    by_keyword = len(arguments) > 1
    return call_label(
        name, *([f"{key}=", x] if by_keyword else [x] for key, x in arguments.items())
    )


def label_with(label: Label, values: Substitution) -> Label:
    """Replace parameters by formulas. The result is a tuple, which a candidate may hold."""
    return tuple(x if isinstance(x, str) else substitute(x, values) for x in label)


def text_of(label: Label) -> str:
    """Give a label as it would be typed."""
    return "".join(map(plain, label))
