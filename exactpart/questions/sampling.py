"""Draw partitions from a model.

A partition of n items is written as n labels: item i has the number of its block, and the blocks
are numbered from 0 in order of appearance. This module checks the arguments and the limits. A
`Sampler`, from `models/samplers.py`, makes the draws: it takes a source of random numbers and a
number of rows.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy

from ..arithmetic.sizes import require_memory
from ..combinatorics import Composition, SetPartition, in_order
from ..errors import LimitError, whole_number
from ..families.spelling import as_model
from ..laws.sampling.draws import Array, source_of
from ..laws.sampling.labels import Sampler
from ..models.given import read_given, sample_of
from ..models.model import Model, ModelLike, candidate_of
from ..models.requests import make_request
from ..models.samplers import require_values, sampler_after, sampler_of
from ..typing import SeedLike, SizesLike

MAX_LABELS = 10**8


def sample(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    size: int | None = None,
    rng: SeedLike = None,
    limit: bool = True,
) -> Array:
    """Draw a partition of n items, as labels from 0 in order of appearance, with the exact law.

    given   the sizes of the first items' blocks, filled one after another; n counts those items
    size    the number of partitions: the result has the shape (size, n), and without it (n,)
    rng     a seed or a generator, as `numpy.random.default_rng` takes it
    limit   False lifts the limits on n and on the number of labels

    >>> sample("coupon(1)", 3, size=2).tolist()
    [[0, 0, 0], [0, 0, 0]]
    """
    model, n = as_model(model), whole_number("n", n)
    rows = 1 if size is None else whole_number("size", size, least=0)
    source = source_of(rng)
    require_values(model.parameters)
    if limit and n * max(rows, 1) > MAX_LABELS:
        raise LimitError(
            f"n={n} and size={rows} are past the limit of {MAX_LABELS:,} labels: draw them in "
            "parts, or lift it with limit=False (--no-limit)."
        )
    if not limit:
        require_memory(n * (8 * rows + 50))  # the labels, and the work on one row
    draw = _remembered_sampler(model, id(model), n, limit, sample_of(*read_given(given, n)))
    labels = draw(source, rows) if rows else numpy.empty((0, n), dtype=numpy.int64)
    return labels[0] if size is None else labels


@lru_cache(maxsize=2)
def _remembered_sampler(
    model: Model, identity: int, n: int, limit: bool, given: Composition | SetPartition
) -> Sampler:
    """For those who sample in a loop. An equal model will not do: its function may have changed."""
    if not given:
        return sampler_of(candidate_of(model), n, limit)
    request = make_request(candidate_of(model), n, None, False, given)
    return sampler_after(replace(request, limit=limit), request.labels or in_order(request.given))
