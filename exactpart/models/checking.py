"""Is this model exchangeable?"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.mixtures import unwrapped
from ..candidates.rules import FormulaRule
from ..display.values import plain
from ..formulas.expression import Expression
from ..formulas.writing import formula_of, formula_of_condition
from ..verification import check as verification
from ..verification.findings import WorkingRange
from ..verification.recognition import recognise
from ..verification.verdict import Verdict
from .families.coupon import COUPON
from .families.crp import RESTAURANT
from .families.dirichlet_multinomial import DIRICHLET_MULTINOMIAL
from .families.family import spelling
from .families.gnedin import GNEDIN
from .families.pitman_yor import PITMAN_YOR
from .model import Model
from .spelling import as_model

_KNOWN = (RESTAURANT, PITMAN_YOR, DIRICHLET_MULTINOMIAL, COUPON, GNEDIN)


def check(
    model: Model | str,
    n: int | None = None,
    *,
    method: str = "auto",
    tolerance: float | None = None,
    workers: int | Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> Verdict:
    """Prove the model exchangeable, verify it to n items, or find the smallest counterexample.

    method      "enumerate" lists the states and tries no proof
    tolerance   the relative error to allow in a function's floats: 1e-9, or 1e-5 for float32
    workers     a number of processes, or any concurrent.futures Executor
    progress    is called with each n as it is verified

    >>> import exactpart as ep
    >>> verdict = check(ep.weights("n_j^2", 1))
    >>> verdict.status, verdict.n, verdict.condition
    ('refuted', 3, 'balance')
    """
    candidate = as_model(model).candidate
    reached = 0

    def note(items: int) -> None:
        nonlocal reached
        reached = items
        if progress:
            progress(items)

    try:
        verdict = verification.check(
            candidate, n, method=method, tolerance=tolerance, workers=workers, progress=note
        )
    except KeyboardInterrupt as interrupt:
        if reached:
            interrupt.add_note(f"Interrupted: every condition holds for up to n = {reached}.")
        raise
    findings = verdict.findings
    if verdict.status == "proved" and (named := family_of(unwrapped(candidate))):
        findings = replace(findings, family=named[0], family_where=named[1])
    # A refutation may be about one value or all, and free parameters have a range to be stated.
    passed = verdict.status in ("proved", "verified") and verdict.n == n
    is_open = (
        candidate.free_parameters if passed else findings.counterexample and findings.parameters
    )
    if is_open and method == "auto" and isinstance(candidate, FormulaRule | FormulaEppf):
        findings = replace(findings, solve=partial(_working_range, candidate, n))
    return replace(verdict, findings=findings)


def _working_range(candidate: FormulaRule | FormulaEppf, n: int | None) -> WorkingRange:
    from ..verification.solving.solve import working_range

    return working_range(candidate, n)


def family_of(
    candidate: Candidate, write: Callable[[Expression], Expression] = lambda x: x
) -> tuple[str, Expression] | None:
    """Spell the known family that an exchangeable candidate is, and say where it is that."""
    found = recognise(candidate, {family.name: family.rule for family in _KNOWN})
    if found is None:
        return None
    arguments = {name: write(formula_of(x)) for name, x in found.parameters.items()}
    name = "".join(map(plain, spelling(found.family, arguments)))
    return name, write(formula_of_condition(found.proviso))
