"""exactpart explain"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import starmap

import click

from ..display.cells import cell_of
from ..display.report import Report, Reported, Row
from ..display.sentences import Line, line_text, prose
from ..errors import InputError, RefutedError, UndecidedError
from ..families import spelling
from ..models.model import Model, candidate_of
from ..questions.checking import check
from ..questions.extending import extend
from ..questions.growing import growth_of
from ..questions.laws import block_count_law
from ..questions.reseating import asymmetry, joint_of, stationary_law
from ..typing import Answer
from ..verification.verdict import Verdict
from .options import EXIT_STATUS, prints_aside, report_options, where_option


def _questions(model: Model, verdict: Verdict, n: int) -> dict[str, Callable[[], Line]]:
    """Give the questions that a verdict raises about n items, by label, not yet answered."""
    member = model.subs(verdict.parameters)  # at the values of the counterexample

    def number(template: str, ask: Callable[[int | None], Answer]) -> Line:
        """A fraction is short only for a few items. Any other number gets eight digits."""
        x = n < 6 and ask(None)
        return prose(template, cell_of(x if isinstance(x, Fraction) else ask(8)), n)

    def in_order(digits: int | None) -> Answer:
        return block_count_law(member, n, digits=digits).mean()

    def under_gibbs(digits: int | None) -> Answer:
        """A joint law reaches far more items than the sampler's chain does."""
        with suppress(RefutedError, UndecidedError):
            return block_count_law(joint_of(member), n, digits=digits).mean()
        return stationary_law(member, n, digits=digits).map(len).mean()

    match verdict.condition:
        case None:
            return {"Growth": lambda: growth_of(model).report().headline}
        case "consistency":
            return {"Extension": lambda: extend(member, n).report().headline}
        case "probability":
            return {}
    distance = "{} in total variation, between {} items in order and shuffled"
    mean = "{} blocks on average, among {} items"
    return {
        "Asymmetry": lambda: number(distance, lambda digits: asymmetry(member, n, digits=digits)),
        "In order": lambda: number(mean, in_order),
        "Under Gibbs": lambda: number(mean, under_gibbs),
        "Gibbs law": lambda: candidate_of(joint_of(model)).description(),
    }


@dataclass(repr=False)
class Explanation(Reported):
    """A verdict, and the answer to each question that it raises, by label."""

    verdict: Verdict
    lines: dict[str, Line]

    def report(self, alone: bool = False) -> Report:
        report = self.verdict.report(alone)
        setting = [x for x in report.rows if x.label in ("Rule", "EPPF", "Range", "Take")]
        return Report(report.headline, [*setting, *starmap(Row, self.lines.items())])

    def to_dict(self) -> dict[str, object]:
        return self.verdict.to_dict() | {"lines": {x: line_text(y) for x, y in self.lines.items()}}


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=click.IntRange(1), help="The number of items: 4, or the fewest that fail.")
@report_options()
def explain(model: str, where: tuple[str, ...], n: int | None, format: str, brief: bool) -> None:
    """Give the verdict on MODEL, and then what follows from it."""
    with prints_aside():
        parsed = spelling.parse(model, where or None)
        found = Explanation(verdict := check(parsed), {})
        for label, ask in _questions(parsed, verdict, n or max(verdict.n or 0, 4)).items():
            try:
                found.lines[label] = ask()
            except (InputError, UndecidedError) as error:  # its first sentence gives the cause
                found.lines[label] = [str(error).partition(". ")[0]]
    print(found.render(format, brief=brief))
    sys.exit(EXIT_STATUS[verdict.status])
