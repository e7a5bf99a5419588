"""Is this model exchangeable? For which values of its parameters?

A random partition is exchangeable if its law does not change when the items are relabelled, so that
a set partition's probability depends on its block sizes alone. `verification/` decides that for a
`Candidate`, which is a model's predictive rule or EPPF, and `solving/` finds the values that make
it so. This module reads the user's arguments, asks them, and adds what they cannot know: the name
of the family, if the model turns out to be a known one.

A float in a model may be a rounded fraction. `unless_rounding_decides` withholds an answer that
would be different if it were.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.rules import FormulaRule
from ..certificates.citations import identities_of
from ..display.cells import Cell, plain
from ..display.sentences import EQUALS, Line
from ..errors import read_tolerance
from ..families.spelling import as_model, families
from ..formulas.expression import EVERYWHERE, Expression, Name
from ..formulas.writing import formula_of, formula_of_condition
from ..models.constructors import spelled_out
from ..models.labels import label_with, spelling
from ..models.model import Model, ModelLike, candidate_of, definition_of
from ..solving import solve as solving
from ..solving.recognition import recognise
from ..solving.solutions import Solution, Solutions
from ..solving.unknowns import is_call, unused, written
from ..verification import check as verification
from ..verification.rounding import is_refuted, unless_rounding_decides
from ..verification.verdict import Verdict

if TYPE_CHECKING:
    from ..laws.law import Law


def check(
    model: Model | Law | str,
    n: int | None = None,
    *,
    groups: Iterable[Iterable[int]] | str | None = None,
    method: str = "auto",
    tolerance: float | None = None,
    workers: int | Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> Verdict:
    """Prove the model exchangeable, verify it to n items, or find the smallest counterexample.

    A `Law` of set partitions is judged by Definition 1, at its own n.

    groups      the items that may be swapped, as in [[1, 2], [3]]; only so many items are judged
    method      "enumerate" lists the states and tries no proof
    tolerance   the relative error to allow in a function's floats: 1e-9, or 1e-5 for float32
    workers     a number of processes, or any concurrent.futures Executor
    progress    is called with each n as it is verified

    >>> import exactpart as ep
    >>> verdict = check(ep.weights("n_j^2", 1))
    >>> verdict.status, verdict.n, verdict.condition
    ('refuted', 3, 'balance')
    """
    if groups is not None or isinstance(model, Mapping):
        from .exchangeable_laws import check_law  # a plain check loads none of the laws

        return check_law(model, n, groups, read_tolerance(tolerance))
    candidate = candidate_of(as_model(model))
    reached = 0

    def note(items: int) -> None:
        nonlocal reached
        reached = items
        if progress:
            progress(items)

    try:
        ask = partial(
            verification.check,
            n=n,
            method=method,
            tolerance=tolerance,
            workers=workers,
            progress=note,
        )
        verdict = unless_rounding_decides(ask, is_refuted, candidate)
    except KeyboardInterrupt as interrupt:
        if reached:
            interrupt.add_note(f"Interrupted: every condition holds for up to n = {reached}.")
        raise
    findings = verdict.findings
    if verdict.status == "proved" and (named := family_of(candidate)):
        family, part, words = named
        identities = tuple(identities_of(candidate))
        findings = replace(
            findings, family=family, family_where=part, family_words=words, identities=identities
        )
    # A refutation may be about one value or all, and free parameters have a range to be stated.
    # The report then says which values work, and solves for them only when it is written.
    passed = verdict.status in ("proved", "verified") and verdict.n == n
    is_open = (
        candidate.free_parameters if passed else findings.counterexample and findings.parameters
    )
    if is_open and method == "auto" and isinstance(candidate, FormulaRule | FormulaEppf):
        findings = replace(findings, solve=partial(solving.working_range, candidate, n))
    return replace(verdict, findings=findings)


def family_of(
    candidate: Candidate, write: Callable[[Expression], Expression] = lambda x: x
) -> tuple[str, Expression, Line] | None:
    """Spell the known family that an exchangeable candidate is, say where, and put it in words.

    "Where" is the part of the range in which the two agree. `write` rewrites each formula for
    display.
    """
    found = recognise(candidate, families)
    if found is None:
        return None
    arguments = {name: write(formula_of(x)) for name, x in found.parameters.items()}
    name = "".join(map(plain, spelling(found.family, arguments)))
    words: list[Cell] = [f"the rule of {found.title}"]
    for x, value in arguments.items():
        if value != Name(x):
            words += [", " if words[1:] else ", with ", Name(x), EQUALS, value]
    return name, write(formula_of_condition(found.proviso)), words


def solve(model: ModelLike, n: int | None = None) -> Solutions:
    """Find the parameter values, or the unknown functions, that make the model exchangeable.

    With `n`, the question is about that many items. An unknown function is positive.

    >>> import exactpart as ep
    >>> found = solve(ep.weights("n_j^r", 2))
    >>> found.complete, [(x.values, x.family) for x in found.solutions]
    (True, [({'r': Fraction(1, 1)}, 'crp(2)')])
    """
    model = as_model(model)
    found = unless_rounding_decides(
        partial(solving.solve, n=n), lambda x: len(x.solutions), definition_of(model).candidate
    )
    return replace(found, solutions=tuple(_with_model(x, model) for x in found.solutions))


def _with_model(solution: Solution, asked: Model) -> Solution:
    """Add to a solution the model that it makes, and the name of its family."""
    candidate = solution.candidate
    named = None if solution.degenerate or solution.equations else family_of(candidate, written)
    family, where, words = named or (None, EVERYWHERE, ())
    for name in filter(is_call, candidate.parameters):  # a free value f(1) becomes the parameter f1
        stem = "".join(filter(str.isalnum, name))
        candidate = candidate.subs({name: Name(unused([stem], candidate))})
    if isinstance(candidate, FormulaRule | FormulaEppf):
        model = spelled_out(candidate)
    else:  # a construction keeps its own spelling, unless that holds a function which is now known
        given, label, _ = definition_of(asked)
        label = candidate.description() if given.unknowns else label_with(label, solution.formulas)
        model = Model(candidate, label, narrowed=True)
    return replace(solution, family=family, family_where=where, family_words=words, model=model)
