"""Find the evidence that a rule or an EPPF is exchangeable, or raise `NoEvidence`.

The range of the parameters is split into cases (ranges.py). In each, an EPPF is reduced to a rule
(ratios.py) or to several (mixtures.py), and a rule to linear weights (linear_rules.py).
 The result is an `Evidence`, whose
steps are described in steps.py.

A parameter is free if the user gave it no range. Then the claim is that the rule is exchangeable
at those values at which its weights are valid, so their signs are assumed and not shown.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from flint import fmpq

from ...arithmetic.conditions import negation, positive
from ...arithmetic.values import Undefined
from ...candidates.eppfs import FormulaEppf
from ...candidates.rules import FormulaRule
from ...errors import UndecidedError
from ...formulas.evaluation import Formula
from ...formulas.expression import EVERYWHERE, Call, Expression, Name, all_of, call, conjuncts
from .known import Known, Split
from .linear_rules import reduction
from .mixtures import product_or_mixture
from .places import Place, literal, with_symbols
from .ranges import in_range
from .readings import Reader
from .steps import Evidence, Step
from .terms import NoEvidence, term_of

# The functions whose value need not be a rational function of their arguments.
_IRRATIONAL = ("^", "exp", "log", "pi", "e", "Gamma", "factorial", "rf", "ff", "binomial")


def evidence_for(
    candidate: FormulaRule | FormulaEppf,
    assumed: bool,
    point: Mapping[str, fmpq] | None = None,
    *,
    real_gamma: bool = False,
) -> Evidence:
    """Argue from the formulas as they were typed, in the whole range or at one point of it.

    If the weights are `assumed` to be valid wherever the rule gets to, their signs are not shown.
    With `real_gamma`, each Γ(x) is read by its recurrence, for x > 0, and not as (x - 1)!.
    The arithmetic on the way may also raise `LimitError` or `UndecidedError`.
    """
    known = Known(candidate.parameters)
    known.real_gamma = real_gamma
    place = with_symbols(candidate.parameters)
    where = candidate.where if candidate.parameters else EVERYWHERE
    if point:
        place = Place({name: literal(x) for name, x in point.items()})
        where = EVERYWHERE
    task: Callable[[Known], Step]
    if isinstance(candidate, FormulaRule):
        task = partial(reduction, place=place, rule=candidate, assumed=assumed)
    elif assumed:
        raise NoEvidence(f"the range of {', '.join(candidate.free_parameters)} must be stated")
    else:
        task = partial(product_or_mixture, place=place, p=term_of(candidate.formula))
    proof = in_range(known, place, task, (term_of(where), True, "Range"))
    return Evidence(proof, known.auxiliaries, assumed)


def evidence_with_constants(rule: FormulaRule, assumed: bool) -> Evidence:
    """Take each constant such as log 3 or 2^a for a parameter, of which only its sign is known.

    What holds for every value with that sign holds for the constant. A reader knows that
    log 3 > 0 and the Coq library does not, so this evidence is for a reader alone.
    """
    fresh = (Name(f"C{i}") for i in count(1) if f"C{i}" not in rule.parameters)
    names: dict[Expression, Name] = defaultdict(fresh.__next__)

    def with_names(x: Expression) -> Expression:
        if not isinstance(x, Call):
            return x
        if x.function in _IRRATIONAL and _is_unreadable_constant(x, rule):
            return names[x]
        return Call(x.function, tuple(map(with_names, x.arguments)))

    old, new, *ranges = map(with_names, (rule.old, rule.new, *conjuncts(rule.where)))
    given = all_of(*(_sign(x, name, rule) for x, name in names.items()))
    found = evidence_for(replace(rule, old=old, new=new, where=all_of(*ranges, given)), assumed)
    constants = {name.name: x for x, name in names.items()}
    return found._replace(is_as_typed=False, constants=constants, given=given)


def _is_unreadable_constant(x: Expression, rule: FormulaRule) -> bool:
    """Say whether x reads only parameters, and cannot be read as a quotient of polynomials."""
    formula = Formula(x)
    if formula.reads or formula.reads_blocks:
        return False
    try:
        Reader(Known(rule.parameters), with_symbols(rule.parameters)).value(term_of(x))
    except (NoEvidence, Split):
        return True
    return False


def _sign(x: Expression, name: Name, rule: FormulaRule) -> Expression:
    """Say of the name that it is positive, or negative, if the constant x always is."""
    with suppress(Undefined, UndecidedError):
        value = Formula(x).at()[0]
        for signed, condition in (value, call("<", 0, name)), (-value, call("<", name, 0)):
            if rule.region().excludes(negation(positive(signed))):
                return condition
    return EVERYWHERE
