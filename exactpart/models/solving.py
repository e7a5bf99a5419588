"""Which values make this model exchangeable?"""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from ..candidates.candidate import Candidate
from ..candidates.eppfs import FormulaEppf
from ..candidates.mixtures import unwrapped
from ..candidates.rules import FormulaRule
from ..formulas.expression import EVERYWHERE, Expression, Name, substitute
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
    model = as_model(model)
    found = solving.solve(model.written, n)
    return replace(found, solutions=tuple(_with_model(x, model) for x in found.solutions))


def _with_model(solution: Solution, asked: Model) -> Solution:
    named = None if solution.degenerate else family_of(unwrapped(solution.candidate), written)
    family, where = named or (None, EVERYWHERE)
    if isinstance(solution.candidate, FormulaRule | FormulaEppf):
        model = _model(solution.candidate)
    else:  # a construction keeps its own spelling
        label = [x if isinstance(x, str) else substitute(x, solution.formulas) for x in asked.label]
        model = Model(solution.candidate, label, narrowed=True)
    return replace(solution, family=family, family_where=where, model=model)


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
