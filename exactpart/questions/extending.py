"""Is a law of n items that of the first n of more?

`consequences/extension.py` decides that for an exchangeable law of shapes. This module gets that
law from a model or a `Law`, and makes sure that it is exchangeable and exact. A model that is
proved exchangeable for every n is its own extension, and needs no search.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import inf

from flint import fmpq

from ..candidates.eppfs import Eppf
from ..combinatorics import SetPartition, Shape
from ..consequences.extension import Extension, extension_of, most_items
from ..errors import InputError, LimitError, whole_number
from ..families.from_compositions import from_compositions
from ..families.spelling import as_model
from ..laws.law import Law, caption_of, exact_values, presentation_of
from ..models.model import ModelLike, candidate_of, validity_of
from .checking import check
from .laws import shape_law


def extend(model: ModelLike | Law, n: int | None = None, *, to: int | None = None) -> Extension:
    """Find the most items to which an exchangeable law of n items extends, with a certificate.

    A law extends to N if it is that of the first n of N exchangeable items. It is a model's law of
    n items, or a `Law` of shapes or of set partitions. With `to`, only that N is asked about.

    >>> found = extend("product_partition(n_j)", 4)
    >>> found.greatest, found.inequality
    (12, {(3, 1): 12, (2, 2): -10, (2, 1, 1): 1})
    >>> bool(extend("product_partition(n_j)", 4, to=10))
    True
    """
    if isinstance(model, Mapping):
        law = model if isinstance(model, Law) else Law(model)
        if isinstance(next(iter(law)), SetPartition):
            if not (verdict := check(law)):
                raise verdict.as_error()
            law = law.map(lambda x: x.shape)
        elif caption_of(law).exchangeable is False or caption_of(law).given:
            raise InputError("These are the shapes of a law that is not exchangeable.")
        _require_exact(law)
        model = from_compositions(law)
    model = as_model(model)
    candidate = candidate_of(model)
    n = whole_number("n", n or (isinstance(candidate, Eppf) and candidate.largest_n) or n)
    is_proved = check(model).status == "proved"
    if to is None and is_proved:
        return Extension(n, None, inf, n)
    limit = most_items(n)
    if to is not None and (to := whole_number("to", to, least=n)) > limit:
        raise LimitError(f"to={to} is past the limit of {limit} items, for n={n}.")
    validity = validity_of(model)
    # An EPPF may be symmetric at n, whatever it is at fewer items. A rule seats those first.
    if not (isinstance(candidate, Eppf) and validity.require_law_alone(n)):
        validity.require_exchangeable(n)
    found = extension_of(_require_exact(shape_law(model, n)), n, to)
    return replace(found, greatest=inf) if is_proved else found


def _require_exact(law: Law) -> dict[Shape, fmpq]:
    """Give a law's probabilities, if they are fractions. An answer may hang on any digit."""
    if presentation_of(law).is_exact:
        chances = {x: p for x, p in exact_values(law).items() if isinstance(p, fmpq)}
        if len(chances) == len(law):
            return chances
    raise InputError(
        'To extend a law, its probabilities must be fractions, such as "1/3": give each parameter '
        "a rational value, and use no floats."
    )
