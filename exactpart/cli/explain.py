"""exactpart explain"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import starmap

import click

from ..display.cells import cell_of
from ..display.report import Report, Row
from ..display.sentences import Line, line_text, prose
from ..errors import InputError, RefutedError, UndecidedError
from ..families import spelling
from ..laws.law import Law
from ..models.model import Model, candidate_of
from ..questions.checking import check
from ..questions.extending import extend
from ..questions.growing import growth_of
from ..questions.laws import block_count_law
from ..questions.reseating import asymmetry, joint_of, stationary_law
from ..verification.verdict import Verdict
from .options import EXIT_STATUS, prints_aside, report_options, where_option

_WRITERS = {
    "text": Report.text,
    "latex": Report.latex,
    "markdown": Report.markdown,
    "html": Report.html,
}


def _under_gibbs(rule: Model, n: int, digits: int | None) -> Law:
    """Give the law of the number of blocks. A joint law reaches far more items than a chain."""
    with suppress(RefutedError, UndecidedError):
        return block_count_law(joint_of(rule), n, digits=digits)
    return stationary_law(rule, n, digits=digits).map(len)


def _questions(model: Model, verdict: Verdict, n: int) -> dict[str, Callable[[], Line]]:
    """Give the questions that a verdict raises about n items, by label, not yet answered."""
    member = model.subs(verdict.parameters)  # at the values of the counterexample
    # An exact value is short only for a few items, and if the rule's probabilities are fractions.
    is_short = n < 6 and all(isinstance(x.probability, Fraction) for x in verdict.witness or ())
    digits = None if is_short else 8
    distance = "{} in total variation from the shuffled items' law, at $n = {}$"

    def mean(law: Law) -> Line:
        return prose("{} blocks on average, at $n = {}$", cell_of(law.mean()), n)

    match verdict.condition:
        case None:
            return {"Growth": lambda: growth_of(model).report().headline}
        case "consistency":
            return {"Extension": lambda: extend(member, n).report().headline}
        case "probability":
            return {}
    return {
        "Asymmetry": lambda: prose(distance, cell_of(asymmetry(member, n, digits=digits)), n),
        "In order": lambda: mean(block_count_law(member, n, digits=digits)),
        "Under Gibbs": lambda: mean(_under_gibbs(member, n, digits)),
        "Gibbs law": lambda: candidate_of(joint_of(model)).description(),
    }


@click.command()
@click.argument("model")
@where_option
@click.option("-n", type=click.IntRange(1), default=4, help="The number of items, 4 unless given.")
@report_options()
def explain(model: str, where: tuple[str, ...], n: int, format: str, brief: bool) -> None:
    """Give the verdict on MODEL, and then what follows from it."""
    lines: dict[str, Line] = {}
    with prints_aside():
        verdict = check(parsed := spelling.parse(model, where or None))
        for label, ask in _questions(parsed, verdict, n).items():
            try:
                lines[label] = ask()
            except (InputError, UndecidedError) as error:  # its first sentence gives the cause
                lines[label] = [str(error).partition(". ")[0]]
    full = verdict.report()
    setting = [x for x in full.rows if x.label in ("Rule", "EPPF", "Range", "Take")]
    report = Report(full.headline, [*setting, *starmap(Row, lines.items())])
    if format == "json":
        print(json.dumps(verdict.to_dict() | {"lines": {x: line_text(lines[x]) for x in lines}}))
    else:
        print(_WRITERS[format](report))
    sys.exit(EXIT_STATUS[verdict.status])
