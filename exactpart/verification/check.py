"""Candidate in, verdict out: a short enumeration, then a proof for all n, then a longer one.

Budgets count states, never seconds, so a call gives the same verdict on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from math import inf, isfinite
from numbers import Real
from typing import Any, Literal

from ..arithmetic.enclosures import Unsettled
from ..arithmetic.regions import Undecidable
from ..candidates.candidate import Candidate
from ..candidates.eppfs import Eppf
from ..candidates.rules import Rule
from ..display.report import Line
from ..errors import InputError, LimitError, UndecidedError, whole_number
from ..formulas.writing import formula_of, formula_of_condition
from .consistency import Consistency
from .constructions import argue_from_parts
from .enumeration import Enumeration
from .findings import Proof
from .lemma8 import Lemma8
from .prover import Argument, argue
from .verdict import Verdict, about, refutation
from .workers import executor_for

Progress = Callable[[int], None]

FIRST_LOOK = 4  # most wrong rules fail by this n
LEAST_SEARCH = 12
FURTHEST_SEARCH = 200
SEARCH_BUDGET = 2_000  # states, when no n is given
# The most items whose states can all be listed, by shape and by composition.
MAX_N_BY_SHAPE, MAX_N_BY_COMPOSITION = 70, 28
LONG_SHOT_BUDGET = 100_000  # states, for a greater n: the rule may fail early, or reach few
MAX_N = 1_000_000  # for an enumeration


def check(
    candidate: Candidate,
    n: int | None = None,
    *,
    method: str = "auto",
    tolerance: float | None = None,
    workers: int | Executor | None = None,
    progress: Progress | None = None,
    budget: int | None = None,
) -> Verdict:
    """Decide the candidate. A `budget` of states makes it stop short of n rather than work on."""
    if n is not None:
        n = whole_number("n", n)
    if method not in ("auto", "enumerate"):
        raise InputError(f'method={method!r} must be "auto" or "enumerate".')
    if tolerance is not None and not (
        isinstance(tolerance, Real) and isfinite(tolerance) and 0 < float(tolerance) < 0.1
    ):
        raise InputError(
            f"tolerance={tolerance!r} must be a number between 0 and 0.1, such as 1e-9."
        )
    if isinstance(candidate, Eppf) and candidate.largest_n:
        if n and n > candidate.largest_n:
            raise InputError(f"n={n} is more than this model's {candidate.largest_n} items.")
        n = n or candidate.largest_n
    candidate = candidate.with_tolerance(tolerance and float(tolerance))
    with executor_for(workers) as executor:
        search = enumeration(candidate, executor)
        try:
            return _decide(search, n, method == "auto", progress or (lambda n: None), budget)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"Interrupted: every condition holds for up to n = {search.n}.")
            raise


def enumeration(candidate: Candidate, executor: Executor | None = None) -> Enumeration:
    if isinstance(candidate, Rule):
        return Lemma8(candidate, executor)
    if isinstance(candidate, Eppf):
        return Consistency(candidate, executor)
    raise InputError(f"{candidate!r} is neither a rule nor an EPPF.")


def _decide(
    search: Enumeration, n: int | None, may_prove: bool, progress: Progress, budget: float | None
) -> Verdict:
    candidate, argument = search.scope.candidate, Argument()
    wanted = n or LEAST_SEARCH
    try:
        search.scope.example()
        found = search.advance(min(wanted, FIRST_LOOK), inf, progress)
        if not found and may_prove and search.n < wanted:
            argument = argue_from_parts(candidate, _proof) or argue(search, n)
            found = argument.counterexample
            if argument.undecided:
                return verdict_of(search, "undecided", argument.holds_to, doubt=argument.doubt)
        if not found and argument.holds_to < wanted:
            listable = MAX_N_BY_SHAPE if candidate.symmetric else MAX_N_BY_COMPOSITION
            budget = budget or (inf if wanted <= listable else LONG_SHOT_BUDGET)
            found = search.advance(min(wanted, MAX_N), budget, progress)
    except UndecidedError as error:
        return verdict_of(
            search, "undecided", max(search.n, argument.holds_to), doubt=_doubt(error)
        )
    if argument.proof:
        status: Literal["proved", "verified"] = "verified" if n else "proved"
        return _passed(search, status, n, proof=argument.proof, example=argument.example)
    doubt = argument.doubt
    if not found and n is None and argument.holds_to < FURTHEST_SEARCH:
        try:
            found = search.advance(FURTHEST_SEARCH, SEARCH_BUDGET, progress)
        except (UndecidedError, LimitError) as error:
            doubt = _doubt(error)
    if found:
        return refutation(candidate, found)
    reached = min(max(search.n, argument.holds_to), n or inf)
    if n and reached < n:
        doubt = doubt or [f"It stops short of n = {n}, which has too many states to list."]
    example = argument.example if argument.holds_to >= search.n else {}
    return _passed(search, "verified", int(reached), doubt=doubt, example=example)


def _proof(part: Candidate) -> Proof | None:
    """Prove a part of a construction, with no long search if there is no proof."""
    search = enumeration(part)
    with suppress(UndecidedError):
        if not search.advance(FIRST_LOOK, inf, lambda n: None):
            return (argue_from_parts(part, _proof) or argue(search, None)).proof
    return None


def _passed(search: Enumeration, status: Any, n: int | None, example: Any, **found: Any) -> Verdict:
    if not search.scope.candidate.free_parameters:
        example = {}
    elif not example:
        example = search.scope.example()
    return verdict_of(search, status, n, example=example, degeneracy=search.degeneracy(), **found)


def verdict_of(search: Enumeration, status: Any, n: Any, **found: Any) -> Verdict:
    return Verdict(status, n, replace(about(search.scope.candidate), **found))


def _doubt(error: Exception) -> Line:
    if isinstance(error, Unsettled):
        return ["It could not be settled whether ", formula_of(error.value), " is 0."]
    if isinstance(error, Undecidable):
        condition = formula_of_condition(error.condition)
        return ["It could not be settled whether some value in range has ", condition, "."]
    return [str(error)]
