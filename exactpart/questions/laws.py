"""The laws of n items under a model: of the number of blocks, the shape and the set partition.

A set partition divides the items 1, ..., n into blocks. Its shape lists their sizes, largest first,
and K_n is their number. Each public function here names a law and its plan, and `_law` does the
same five things for all of them.

- It reads the arguments into a `Request`.
- The plan chooses a method, and refuses what is too large. It gives `Masses`: the outcomes, and
  their probabilities, which are computed only when they are wanted, exactly or in balls.
- It makes sure that the model does give n items a law, or raises with the counterexample.
- For a small law it takes a second opinion, which checks the masses as a whole.
- It wraps the masses as a `Law`, with a caption for its tables.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from ..arithmetic.values import ONE, Value
from ..candidates.candidate import Candidate
from ..candidates.rules import Rule
from ..combinatorics import Composition
from ..display.table import Table
from ..errors import InputError, whole_number
from ..families.spelling import as_model
from ..laws.block_counts import new_block_masses
from ..laws.block_sizes import first_block_masses, largest_block_masses, multiplicity_masses
from ..laws.chains import OverSizes, Seats, any_weight, every_seat
from ..laws.costs import (
    BY_BLOCKS,
    BY_SHAPES,
    FEWER_ITEMS,
    MAX_ROWS,
    ROW_BYTES,
    Cost,
    count_growths,
    count_states,
)
from ..laws.law import Law, law_of
from ..laws.masses import Listed, Masses, Pushforward, WithMoments
from ..laws.moments import moments_first
from ..laws.request import Request
from ..laws.second_opinions import confirm_masses
from ..laws.shapes import partition_masses, shape_masses
from ..laws.tables import Caption, name_of, prediction_table, title_for
from ..models.given import impossible, read_given, read_sample, require_predictions, sample_of
from ..models.model import Model, ModelLike, candidate_of, title_of, validity_of
from ..models.requests import make_request, require_law, within_range
from ..typing import SizesLike
from ..verification.reports import caveat_text
from ..verification.validity import LawOfItems, Validity

_FEW_ITEMS, _FEW_OUTCOMES = 30, 100  # of a law that is checked as a whole before it is handed over


def block_count_law(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of K_n, the number of blocks among n items.

    With `given`, the first items fill blocks of these sizes, one after another; n counts them too.
    With `digits`, every number has that many certified digits. `limit=False` lifts the limit.

    >>> dict(block_count_law("crp(1)", 3))
    {1: Fraction(1, 3), 2: Fraction(1, 2), 3: Fraction(1, 6)}
    """
    return _law(model, n, given, digits, limit, "blocks", moments_first)


def shape_law(
    model: ModelLike,
    n: int,
    k: int | None = None,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of the block sizes, largest first; with k, their law given k blocks.

    >>> dict(shape_law("crp()", 4, k=2))
    {(3, 1): Fraction(8, 11), (2, 2): Fraction(3, 11)}
    """
    if k is None:
        return _law(model, n, given, digits, limit, "shapes", shape_masses, advice=BY_BLOCKS)
    k = whole_number("k", k)
    if k > whole_number("n", n):
        raise InputError(f"k={k} is more blocks than n={n} items can make.")
    return _law(model, n, given, digits, limit, "shapes", shape_masses, k)


def partition_law(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of the set partition of n items.

    >>> dict(partition_law("crp(2)", 2))
    {{{1, 2}}: Fraction(1, 3), {{1}, {2}}: Fraction(2, 3)}
    """
    return _law(model, n, given, digits, limit, "partitions", partition_masses, advice=BY_SHAPES)


def new_blocks_law(
    model: ModelLike, m: int, *, given: SizesLike, digits: int | None = None, limit: bool = True
) -> Law:
    """Give the law of the number of new blocks among m more items, after a sample of these sizes.

    >>> dict(new_blocks_law("crp(1)", 2, given=(2,)))  # none with probability 2/3 · 3/4
    {0: Fraction(1, 2), 1: Fraction(5, 12), 2: Fraction(1, 12)}
    """
    model, m, (given, n, k) = as_model(model), whole_number("m", m, least=0), read_sample(given)
    require_predictions(candidate_of(model), n + m, given)
    plan = partial(new_block_masses, k=k) if n + m else lambda _: Listed({0: ONE})
    return _law(model, max(n + m, 1), given, digits, limit, "new", plan, r=m)


def largest_block_law(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of the size of the largest block.

    >>> dict(largest_block_law("crp(1)", 3))  # the longest cycle of a random permutation
    {1: Fraction(1, 6), 2: Fraction(1, 2), 3: Fraction(1, 3)}
    """
    return _law(model, n, given, digits, limit, "largest", largest_block_masses)


def first_block_law(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of the size of the block that holds the first item.

    >>> dict(first_block_law("crp(1)", 3))
    {1: Fraction(1, 3), 2: Fraction(1, 3), 3: Fraction(1, 3)}
    """
    return _law(model, n, given, digits, limit, "first", first_block_masses)


def multiplicity_law(
    model: ModelLike,
    n: int,
    r: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Law:
    """Give the law of M_r, the number of blocks of size r.

    >>> dict(multiplicity_law("crp(1)", 3, 1))  # the fixed points of a random permutation
    {0: Fraction(1, 3), 1: Fraction(1, 2), 3: Fraction(1, 6)}
    """
    r = whole_number("r", r)
    return _law(model, n, given, digits, limit, "multiplicity", multiplicity_masses, r=r)


def _law(
    model: ModelLike,
    n: int,
    given: SizesLike | None,
    digits: int | None,
    limit: bool,
    of: str,
    plan: Callable[[Request], Masses],
    k: int | None = None,
    r: int | None = None,
    advice: str = FEWER_ITEMS,
) -> Law:
    """Give the law that `plan` computes, whose topic `of` is as in `exactpart table --of`.

    With k, it is conditioned on k blocks. r is the size of the blocks that are counted, or the
    number of further items. `advice` says what to do instead if there are too many outcomes to
    list.
    """
    model = as_model(model)
    request = make_request(candidate_of(model), n, digits, limit, given)
    # This refuses what is too large, before any long work.
    masses = plan(replace(request, r=r or 1, k=k, up_to_a_factor=bool(k), advice=advice))
    law = require_law(request, masses if of == "blocks" else None)
    caption = _caption(model, of, request.n, law, k, request.given, r)
    masses = within_range(model, masses)
    if k:
        if not (kept := {x: (i,) for i, x in enumerate(masses.outcomes) if len(x) == k}):
            after = ", given the sample" if request.given else ""
            raise InputError(f"k={k} blocks have probability 0 under {model!r} at n={n}{after}.")
        masses = Pushforward(masses, kept, conditional=True)
    elif not isinstance(masses, WithMoments) and not masses.outcomes:  # a mean needs no outcomes
        raise impossible()

    def again(values: Mapping[object, object]) -> Law:
        sample = sample_of(request.given, request.labels)
        return _law(model.subs(values), n, sample, digits, limit, of, plan, k, r, advice)

    # With a free parameter, or given an event that may have probability 0, it is a law only in
    # part of the range.
    holds_throughout = not (request.candidate.free_parameters or request.given or k)
    region = request.candidate.region() if holds_throughout else None
    is_listed = not isinstance(masses, WithMoments) and request.n <= _FEW_ITEMS
    if is_listed and len(masses.outcomes) <= _FEW_OUTCOMES:
        confirm_masses(masses, request.presentation, region)
    return law_of(masses, request.presentation, caption, again, region)


def _caption(
    model: Model,
    of: str,
    n: int,
    law: LawOfItems,
    k: int | None = None,
    given: Composition = (),
    r: int | None = None,
) -> Caption:
    name, notes = title_of(model), tuple(map(caveat_text, law.caveats))
    title = title_for(of, name, [n], k, given, r)
    return Caption(of, title, notes, n, law.exchangeable, bool(k), given, name_of(of, r), name)


def predictive_table(
    model: ModelLike,
    n: int,
    *,
    given: SizesLike | None = None,
    digits: int | None = None,
    limit: bool = True,
) -> Table:
    """Tabulate where the next item goes, from each state of n items that can be reached.

    A state is a shape or, if the order of the blocks may matter, a composition.

    >>> print(predictive_table("crp(2)", 1))
    Predictive probabilities under crp(2), with n = 1 seated
    <BLANKLINE>
    Block sizes  j  Block j    P(the next item goes there)
    -----------  -  ---------  ---------------------------
    (1)          1  of size 1  1/3
    (1)          2  new        2/3
    """
    model, n = as_model(model), whole_number("n", n)
    candidate = candidate_of(model)
    request = make_request(candidate, n + 1, digits, limit, sample_of(*read_given(given, n)))
    # A state has a row for each block, and about n/3 blocks.
    rows = count_states(n, request.by_shape)[0] * (1 + n // 3)
    if sizes := request.given:
        m = n - sum(sizes)
        rows = min(rows, count_growths(sizes, m, request.by_shape) * (len(sizes) + m + 1))
    each = 0 if isinstance(candidate, Rule) else ROW_BYTES  # a rule may reach few states
    replace(request, n=n).admit(Cost(rows, MAX_ROWS, "the table may have {} rows", bytes_each=each))
    if not isinstance(candidate, Rule) or candidate.reads_history:
        validity_of(model).require_not_refuted(n + 1)
    caption = _caption(model, "predictive", n, require_law(request), given=sizes)
    predictions = list(_predictions(candidate, n, request.by_shape, request.start))
    return prediction_table(predictions, request.presentation, caption)


def _predictions(
    candidate: Candidate, n: int, by_shape: bool, start: Composition
) -> Iterator[tuple[Composition, Sequence[Value]]]:
    """List the states of n items that may follow `start`, each with the next item's probabilities.

    A rule gives those itself. For an EPPF p, seat j of the state c has p(c + j)/p(c).
    """
    if isinstance(candidate, Rule):
        seats = cache(Seats(candidate))
        for sizes in OverSizes(n, seats, by_shape, ordered=True, given=start).run(any_weight):
            if any(p != 0 for p in seats(sizes).values):
                yield sizes, seats(sizes).probabilities
        return
    validity = Validity.of(candidate)
    for sizes in OverSizes(n, every_seat, by_shape, ordered=True, given=start).run(any_weight):
        if validity.eppf(sizes) != 0:
            yield sizes, validity.predictive(sizes)
