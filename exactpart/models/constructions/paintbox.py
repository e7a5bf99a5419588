"""Kingman's paintbox (Theorem 7)."""

from typing import Any

from ...candidates.paintbox import Paintbox
from ...display.report import joined
from ..families.family import Entry, model_of
from ..model import Model
from .masses import listed, read_masses

ENTRY = Entry(
    "paintbox(w1, w2, ...)",
    "an item takes colour i with probability wi, and otherwise stays alone",
    "each wi >= 0, with a sum of at most 1",
)


def paintbox(*atoms: Any, where: Any = None) -> Model:
    """Give each item colour i with the probability atoms[i]. The rest is dust: it makes singletons.

    The atoms may also come as one list.

    >>> paintbox("1/2", "1/4").eppf((2, 1))  # 1/4 · 1/2 + 1/16 · 3/4
    Fraction(11, 64)
    """
    entries = listed(atoms[0]) if len(atoms) == 1 else None
    masses = read_masses("atom", atoms if entries is None else entries, may_fall_short=True)
    label = ["paintbox(", *joined(masses.formulas, ", "), ")"]
    return model_of(Paintbox(masses.formulas, where=masses.where), label, where, *masses.inputs)
