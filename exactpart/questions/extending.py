"""Is a law of n items that of the first n of more?

`consequences/extension.py` decides that for an exchangeable law of shapes. This module gets that
law from a model or a `Law`, and makes sure that it is exchangeable and exact. A model that is
proved exchangeable for every n is its own extension, and needs no search.
"""

from __future__ import annotations

from math import inf

from ..arithmetic.values import atoms_of
from ..candidates.eppfs import Eppf
from ..combinatorics import SetPartition
from ..consequences.extension import Extension, extension_of
from ..errors import InputError, LimitError, whole_number
from ..families.from_compositions import from_compositions
from ..families.spelling import as_model
from ..laws.law import Law, caption_of, exact_values, presentation_of
from ..models.model import ModelLike, candidate_of, validity_of
from ..verification.check import items_asked
from .checking import check
from .laws import shape_law

MAX_ITEMS = 12
# The answer may hang on any digit, however far out.
_NEEDS_FRACTIONS = (
    'To extend a law, its probabilities must be exact fractions, such as "1/3": give each '
    "parameter a rational value, and use neither floats nor digits."
)


def extend(model: ModelLike | Law, n: int | None = None, *, to: int | None = None) -> Extension:
    """Find the most items to which an exchangeable law of n items extends, with a certificate.

    A law extends to N if it is that of the first n of N exchangeable items. It is a model's law of
    n items, or a `Law` of shapes or of set partitions. With `to`, only that N is asked about.

    >>> found = extend("product_partition(n_j)", 4)
    >>> found.greatest, found.inequality
    (12, {(3, 1): 11, (2, 2): -9, (2, 1, 1): 1})
    >>> bool(extend("product_partition(n_j)", 4, to=10))
    True
    """
    if isinstance(model, Law):
        law = model
        if law.digits:
            raise InputError(_NEEDS_FRACTIONS)
        if isinstance(next(iter(law)), SetPartition):
            if not (verdict := check(law)):
                raise verdict.as_error()
            law = law.map(lambda x: x.shape)
        elif caption_of(law).exchangeable is False or caption_of(law).given:
            raise InputError("These are the shapes of a law that is not exchangeable.")
        model = from_compositions(law)
    candidate = candidate_of(model := as_model(model))
    n = whole_number("n", items_asked(candidate, n))
    if to is not None:
        to = whole_number("to", to, least=n)
    elif check(model).status == "proved":
        return Extension(n, None, inf, n)
    if n > MAX_ITEMS:
        raise LimitError(f"n={n} is past the limit of {MAX_ITEMS} items, for a law to extend.")
    # An EPPF may be symmetric at n, whatever it is at fewer items. A rule seats those first.
    if not (isinstance(candidate, Eppf) and validity_of(model).require_law_alone(n)):
        validity_of(model).require_exchangeable(n)
    chances = exact_values(law := shape_law(model, n))
    if not presentation_of(law).is_exact or atoms_of(*chances.values()):
        raise InputError(_NEEDS_FRACTIONS)
    return extension_of(chances, n, to)
