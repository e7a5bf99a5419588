"""The partition tree of a model: refuse what is too large or has no law, then build and label.

Level m of the tree holds the set partitions of m items. A node's children are the ways to seat one
more item: in each of its blocks, or in a new one. In the merged tree, the set partitions of one
shape, that is, with the same block sizes, are a single node.

A rule need not be exchangeable to have a tree. It need only give probabilities, and if it is not
exchangeable the notes say so. An EPPF must be consistent too, or a node's children would not add up
to it. `Validity` knows which of these hold, and `laws/tree.py` builds the graph.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from ..arithmetic.sizes import require_memory
from ..candidates.eppfs import Eppf
from ..combinatorics import bell, shape_count
from ..display.cells import pretty
from ..display.sentences import counted, sentence
from ..errors import LimitError, whole_number
from ..families.spelling import as_model
from ..formulas.cases import without_excluded_cases
from ..formulas.expression import EVERYWHERE
from ..formulas.presentation import Presentation
from ..laws.costs import ROW_BYTES, about, count_compositions, count_set_partitions, count_shapes
from ..laws.request import Request
from ..laws.tree import Graph, full_tree, merged_tree
from ..models.model import Model, ModelLike, candidate_of, title_of, validity_of
from ..models.requests import default_digits
from ..verification.reports import disagreement
from ..verification.validity import PATIENT_BUDGET

# The most items. A node takes about 1 kB, and one with a merged tree's edges about 3 kB.
MAX_N_FULL, MAX_N_MERGED, MAX_N_BY_COMPOSITION = 11, 45, 20
MAX_CHARACTERS = 50_000  # in one shape's probability
LIFT = "lift the limit with --no-limit (limit=False)"
_LARGEST_N_COUNTED = 22


def partition_tree(
    n: int, model: ModelLike | None = None, *, merge: bool = False, limit: bool = True
) -> Graph:
    """Give the tree from {{1}} to the set partitions of n items, as a networkx DiGraph.

    A node's `level` is its number of items. With a model, a node has its `probability`, and an
    edge that of the child given the parent; below a node of probability 0, both are 0. With
    `merge`, the nodes are shapes, and `count` says how many set partitions each stands for.

    >>> tree = partition_tree(3, "crp(1)", merge=True)
    >>> tree.nodes[2, 1]
    {'level': 3, 'count': 3, 'probability': Fraction(1, 2)}
    >>> tree.edges[(1, 1), (2, 1)]  # the third item joins either block
    {'probability': Fraction(2, 3)}
    """
    n = whole_number("n", n)
    if limit:
        _require_room(n, merge)
    else:
        require_memory(ROW_BYTES * (7 * count_shapes(n) if merge else count_set_partitions(n)))
    title = f"{'Shapes' if merge else 'Set partitions'} of up to {counted(n, 'item')}"
    if model is None:
        graph = merged_tree(n, None) if merge else full_tree(n, None)
        graph.graph.update(title=title, notes=[], marked=[])
        return graph

    model = as_model(model)
    candidate, validity = candidate_of(model), validity_of(model)
    if limit:
        require_few_compositions(model, n)
    if isinstance(candidate, Eppf):
        validity.require_exchangeable(n)
    verdict = validity.verdict(n, PATIENT_BUDGET)
    validity.require_probabilities(n)
    exchangeable = validity.is_exchangeable(n, PATIENT_BUDGET)
    by_shape = candidate.symmetric or bool(exchangeable)
    longest = MAX_CHARACTERS if limit else inf
    request = Request(candidate, n, digits=default_digits(candidate), floats=bool(candidate.floats))

    def form() -> Presentation:
        """A Python function shows whether it gives floats only once it has been called."""
        return request.presentation

    if merge:
        graph = merged_tree(n, candidate, form, by_shape, longest)
    else:
        graph = full_tree(n, candidate, form)

    notes = []
    if model.parameters and candidate.stated_range != EVERYWHERE:
        notes.append(f"For {pretty(without_excluded_cases(candidate.stated_range))}.")
    if exchangeable is None:
        notes.append(f"Whether the rule is exchangeable for {n} items could not be settled.")
    if (found := verdict.findings.counterexample) and found.witness:
        notes.append(disagreement(found, verdict.tolerance))
    if form().tolerance:
        notes.append("The model gives floats, so the probabilities are not exact.")
    elif digits := form().digits:
        notes.append(f"The probabilities have no closed form: {digits} digits are certified.")
    # The two set partitions of a counterexample are marked, each with its path from the root.
    paths = [
        [partition.restrict(m) for m in range(1, partition.n + 1)]
        for partition in verdict.witness or ()
    ]
    marked = [[node.shape for node in path] for path in paths] if merge else paths
    name = title_of(model)
    graph.graph.update(title=sentence("{} under {}", title, name), notes=notes, marked=marked)
    return graph


def _require_room(n: int, merge: bool) -> None:
    if merge and n > MAX_N_MERGED:
        raise LimitError(
            f"n={n} is past the limit of {MAX_N_MERGED}: the merged tree has "
            f"{_nodes(shape_count, n, 250)} nodes. Ask for the law of the number of blocks "
            f"(table --of blocks), or {LIFT}."
        )
    if not merge and n > MAX_N_FULL:
        raise LimitError(
            f"n={n} is past the limit of {MAX_N_FULL}: the full tree has "
            f"{_nodes(bell, n, _LARGEST_N_COUNTED)} nodes, of about 1 kB each. Merge it by shape "
            f"with --merge (merge=True), or {LIFT}."
        )


def _nodes(width: Callable[[int], int], n: int, most: int) -> str:
    """Add up the widths of the levels, or of the first `most` if there are more."""
    nodes = sum(map(width, range(1, min(n, most) + 1)))
    return f"{'over ' if n > most else ''}{nodes:,}"


def require_few_compositions(model: Model, n: int) -> None:
    """A function, or a formula that uses j, has to be followed through every composition."""
    if n > MAX_N_BY_COMPOSITION and not candidate_of(model).symmetric:
        raise LimitError(
            f"n={n} is past the limit of {MAX_N_BY_COMPOSITION} for a model that may depend on the "
            f"order of the blocks: it has {about(count_compositions(n))} compositions. Write it "
            f"as a formula without j, or {LIFT}."
        )
