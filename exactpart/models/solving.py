"""Which values make this model exchangeable?"""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from ..candidates.candidate import Candidate
from ..candidates.rules import FormulaRule
from ..formulas.expression import EVERYWHERE, Expression, Name
from ..verification.solving import solve as solving
from ..verification.solving.functions import is_call, written
from ..verification.solving.solutions import Solution, Solutions
from .checking import family_of
from .model import Model
from .spelling import as_model


def solve(model: Model | str, n: int | None = None) -> Solutions:
    """Find the parameter values, or the unknown functions, that make the model exchangeable.

    With `n`, the question is about that many items. An unknown function is positive.

    >>> import exactpart as ep
    >>> found = solve(ep.weights("n_j^r", 2))
    >>> found.complete, [(x.values, x.family) for x in found.solutions]
    (True, [({'r': Fraction(1, 1)}, 'crp(2)')])
    """
    found = solving.solve(as_model(model).written, n)
    return replace(found, solutions=tuple(map(_with_model, found.solutions)))


def _with_model(solution: Solution) -> Solution:
    named = None if solution.degenerate else family_of(solution.candidate, written)
    family, where = named or (None, EVERYWHERE)
    return replace(solution, family=family, family_where=where, model=_model(solution.candidate))


def _model(candidate: Candidate) -> Model:
    """A function's value that is still free, such as f(1), becomes a parameter, such as f1."""
    renamed: dict[str, Expression] = {}
    for name in filter(is_call, candidate.parameters):
        stem = "".join(filter(str.isalnum, name))
        options = (stem + "0" * zeros for zeros in count())
        taken = {*map(Name, candidate.parameters), *renamed.values()}
        renamed[name] = next(Name(x) for x in options if Name(x) not in taken)
    candidate = candidate.subs(renamed)
    if isinstance(candidate, FormulaRule):
        kind = "ppf" if candidate.normalised else "weights"
        return Model(
            candidate, [f"{kind}(", candidate.old, ", ", candidate.new, ")"], narrowed=True
        )
    return Model(candidate, ["eppf(", candidate.formulas["formula"], ")"], narrowed=True)
