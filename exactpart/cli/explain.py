"""exactpart explain

The verdict says which questions come next. For a model that is proved, it is how its blocks grow.
For one that is exchangeable at each n but not consistent, it is how far its law extends. For one
that is not exchangeable, it is how much the order matters, and what a Gibbs sampler would draw.

A question that is past its limit is answered for a number of items that takes about a second. Each
answer states its own n.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias, TypeVar

import click

from ..display.cells import cell_of
from ..display.report import Report, Reported, Row, labelled
from ..display.sentences import Line, line_text, prose
from ..errors import InputError, LimitError, RefutedError, UndecidedError
from ..families import spelling
from ..laws.law import Law
from ..models.model import Model, candidate_of, title_of
from ..questions.checking import check
from ..questions.extending import extend
from ..questions.growing import growth_of
from ..questions.laws import block_count_law
from ..questions.reseating import asymmetry, joint_of, stationary_law
from ..verification.verdict import Verdict
from .options import EXIT_STATUS, prints_aside, report_options, where_option

T = TypeVar("T")
Questions: TypeAlias = dict[str, Callable[[], list[Line]]]  # by label, not yet answered

_MEAN = "{} blocks on average, at $n = {}$"
_DISTANCE = "{} in total variation from the law of the shuffled items, at $n = {}$"


@dataclass(frozen=True, repr=False)
class Explanation(Reported):
    """A verdict without its proof, and the lines of each answer that follows, by its label."""

    model: Model
    verdict: Verdict
    answers: dict[str, list[Line]]

    def report(self, alone: bool = False) -> Report:
        findings = replace(self.verdict.findings, proof=None)
        if alone and not findings.formulas:  # its description would name its parts in code
            findings = replace(findings, description=(title_of(self.model),))
        verdict = replace(self.verdict, findings=findings).report(alone)
        rows = [row for answer in self.answers.items() for row in labelled(*answer)]
        return Report(verdict.headline, [*verdict.rows, Row(None, []), *rows])

    def to_dict(self) -> dict[str, object]:
        texts = {label: "\n".join(map(line_text, lines)) for label, lines in self.answers.items()}
        return self.verdict.to_dict() | {"lines": texts}


def _within_limit(ask: Callable[[int], T], n: int, *quick: int) -> tuple[int, T]:
    """Answer for n items or, past the limit, for the first of the `quick` numbers that is not."""
    for fewer in quick:
        if fewer < n:
            with suppress(LimitError):
                return n, ask(n)
            n = fewer
    return n, ask(n)


def _lines(report: Report) -> list[Line]:
    """Give what a report concludes, without its restatement of the model."""
    kept = (row.line for row in report.rows if row.label not in ("Rule", "EPPF", "Range"))
    return [report.headline, *kept]


def _gibbs_law(rule: Model) -> list[Line]:
    """State the joint law, or give the two ways that show that there is none."""
    try:
        return [candidate_of(joint_of(rule)).description()]
    except RefutedError as error:
        if error.verdict is not None and error.verdict.condition == "conditionals":
            return _lines(error.verdict.report())
        raise


def _without_exchangeability(model: Model, verdict: Verdict, n: int) -> Questions:
    """Ask about n items, at the values of the counterexample. The joint law keeps its symbols."""
    member = model.subs(verdict.parameters)
    # An exact value is short only for a few items, and if the rule's probabilities are fractions.
    is_short = n < 6 and all(isinstance(x.probability, Fraction) for x in verdict.witness or ())
    digits = None if is_short else 8
    items = {n}  # at which a mean is given: the second is also given wherever the first was

    def distance() -> list[Line]:
        m, x = _within_limit(partial(asymmetry, member, digits=digits), n, 10, 4)
        return [prose(_DISTANCE, cell_of(x), m)]

    def under_gibbs(m: int) -> Law:
        with suppress(RefutedError, UndecidedError):  # a joint law reaches far more than a chain
            return block_count_law(joint_of(member), m, digits=digits)
        return stationary_law(member, m, digits=digits).map(len)

    def means(blocks: Callable[[int], Law]) -> list[Line]:
        laws = dict(_within_limit(blocks, m, 1000, 20, 10) for m in sorted(items))
        items.update(laws)
        return [prose(_MEAN, cell_of(law.mean()), m) for m, law in laws.items()]

    return {
        "Asymmetry": distance,
        "In order": partial(means, partial(block_count_law, member, digits=digits)),
        "Under Gibbs": partial(means, under_gibbs),
        "Gibbs law": partial(_gibbs_law, model),
    }


def _questions(model: Model, verdict: Verdict, n: int) -> Questions:
    """Give the questions that a verdict raises."""
    if verdict.status == "proved":
        return {"Growth": lambda: _lines(growth_of(model).report())}
    if verdict.condition == "consistency":
        extension = partial(extend, model.subs(verdict.parameters))
        return {"Extension": lambda: _lines(_within_limit(extension, n, 8)[1].report())}
    return _without_exchangeability(model, verdict, n) if verdict.witness else {}


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=click.IntRange(1), default=4, help="The number of items, 4 unless given.")
@report_options()
def explain(model: str, where: tuple[str, ...], n: int, format: str, brief: bool) -> None:
    """Give the verdict on MODEL, and then what follows from it."""
    answers: dict[str, list[Line]] = {}
    with prints_aside():
        verdict = check(parsed := spelling.parse(model, where or None))
        for label, ask in _questions(parsed, verdict, n).items():
            try:
                answers[label] = ask()
            except (InputError, UndecidedError) as error:  # its first sentence gives the cause
                cause: list[Line] = [[re.split(r"(?<=\.) ", str(error))[0]]]
                if cause not in answers.values():
                    answers[label] = cause
    print(Explanation(parsed, verdict, answers).render(format, brief=brief))
    sys.exit(EXIT_STATUS[verdict.status])
