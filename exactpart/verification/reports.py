"""A verdict in words, so that a person can redo it by hand.

Nothing is decided here: `Findings` hold the facts. A `Report` is a headline and some `Row`s, each a
label and a `Line`. A line is a list of cells: words, numbers, formulas, and `Symbol`s for notation.
`prose` makes a line from a template, in which $...$ is mathematics and each {} takes a cell. The
same report is then set as text, HTML or LaTeX.

A report that stands `alone` is meant for a paper: it explains its notation, and names no code and
no numbered result. In the sentences, a state c is a list of block sizes and c + j is that state
with one more item in block j. A witness is two set partitions with the same block sizes and
different probabilities.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ..arithmetic.enclosures import sign
from ..arithmetic.values import Symbolic, Value, total
from ..candidates.rules import Weights
from ..certificates.certificate import is_built
from ..certificates.citations import citations, cited
from ..certificates.counterexamples import (
    BadWeights,
    Counterexample,
    MassDrifts,
    Negative,
    NoValue,
    Seating,
    TwoWays,
    WrongChildren,
    WrongTotal,
)
from ..certificates.definitions import assignments, meanings
from ..combinatorics import Composition, SetPartition
from ..combinatorics.history import History
from ..display.cells import Cell, pretty
from ..display.report import Report, Row, labelled
from ..display.sentences import (
    EQUALS,
    PLUS,
    TIMES,
    Line,
    Symbol,
    joined,
    line_text,
    prose,
    sentence,
)
from ..display.titles import model_title
from ..formulas.cases import without_excluded_cases
from ..formulas.expression import EVERYWHERE, Expression, Name, calls, parts, uses
from ..formulas.presentation import to_cell
from .findings import Caveat, Doubt, Findings

_MAX_STEPS_SHOWN = 9  # factors of a product, which is about what fits on a line
_MAX_PARTS_OF_A_RANGE = 80  # nodes in a formula's tree: a longer range is left to `solve`
_P = Symbol("p")
_WITHIN = "a relative tolerance of {:g}"
# Why a check stopped short, for each kind of `Doubt`.
_DOUBTS = {
    "zero": "It could not be settled whether {} is 0.",
    "condition": "It could not be settled whether some value in range has {}.",
    "error": "{}",
    "too many states": "It stops short of $n = {}$, which has too many states to list.",
    "large witness": "It may fail at $n = {}$: a witness that large is past the limit.",
    "which condition": "Balance fails at $n = {}$, but whether the weights fail there too is not "
    "settled.",
}
# The other kinds say why there is no proof for all n.
_OBSTACLES = {
    "not tried": "none was tried.",
    "function": "it is not given by formulas in the state alone, so it can only be listed.",
    "part": "one of its parts has none.",
    "order": "its formulas read the position $j$ of a block.",
    "blocks": "its sums and products over the blocks are too intricate for the prover.",
    "ratios": "it is not a product of powers and factorials, whose ratios are a rule.",
    "range": "no value of its free parameters is known to be valid at $n = {}$.",
    "sign": "a negative or undefined value could not be ruled out at $n = {}$.",
    "no rule": "that needs each to be a rule in formulas or an EPPF in product form.",
    "difference": "a difference could not be ruled out at $n = {}$.",
    "sum": "a total other than 1 could not be ruled out at $n = {}$.",
    "balance": "a failure of balance could not be ruled out at $n = {}$.",
    "form": "at $n = {}$ it may no longer follow its ratios $p(c + j)/p(c)$.",
}
_IN_ORDER = "This is the law of seating the items in order."
_OWN_LAW = "Each $n$ has its own law."
_CAVEATS = {
    "rule fails": "The rule is not exchangeable: it fails at $n = {}$. " + _IN_ORDER,
    "rule unknown": "The rule is known to be exchangeable only up to $n = {}$. " + _IN_ORDER,
    "asymmetric": "The EPPF is not symmetric, so this law is not exchangeable.",
    "consistency": "The EPPF is not consistent at $n = {}$. " + _OWN_LAW,
    "probability": "The EPPF fails probability at $n = {}$. " + _OWN_LAW,
    "symmetry": "The EPPF fails symmetry at $n = {}$. " + _OWN_LAW,
}
_NOTATION = {
    "rule": "With $n$ items in $k$ blocks of sizes $n_1, …, n_k$, the next item joins block $j$ or "
    "opens a new one. A partition's probability $P$ is the product of these steps.",
    "EPPF": "A partition of $n$ items into $k$ blocks of sizes $n_1, …, n_k$, in order of "
    "appearance, has the probability $P = p(n_1, …, n_k)$.",
}


def verdict_report(status: str, n: int | None, findings: Findings, alone: bool = False) -> Report:
    """A report that stands `alone` has the whole proof, and names no code or numbered result."""
    noun = findings.noun
    found = findings.counterexample
    rows = [Row(noun[0].upper() + noun[1:], findings.description), *_range(findings, alone)]
    if alone and noun in _NOTATION and not (findings.proof and status == "proved"):
        rows += labelled("Notation", [prose(_NOTATION[noun]), *meanings(findings.description)])
    elif (
        alone and findings.proof and not findings.formulas and is_built(findings.proof.certificate)
    ):
        rows[0] = Row(rows[0].label, ["built from the parts below"])  # which are named in code
    if findings.groups:
        rows.append(Row("Groups", ["; ".join(", ".join(map(str, x)) for x in findings.groups)]))
    if found:
        rows += _counterexample(found, findings, alone)
    if findings.tolerance:
        words = _WITHIN.format(findings.tolerance) + ": the values are not compared exactly"
        rows.append(Row("Within", [words]))
    if findings.family:
        family = findings.family_words if alone else [findings.family]
        rows.append(Row(None, naming(family, findings.family_where)))
        rows += citations(findings.known_beyond_proof, alone)
    if findings.degeneracy:
        rows.append(Row(None, [f"It passes only by being degenerate: {findings.degeneracy}."]))
    rows += [Row(None, doubt_line(doubt)) for doubt in findings.doubts]
    if status == "verified" and not findings.proof and noun != "law":
        rows.append(Row(None, ["Nothing is claimed beyond that."]))
    rows += [Row(None, [remark]) for remark in findings.remarks if not alone]
    if findings.fails_for:
        rows.append(Row(None, _other_values(findings, alone)))
    if findings.proof and status == "proved":
        rows += findings.proof.report().rows if alone else [Row(None, []), *findings.proof.steps]
    return Report([_headline(status, n, findings)], with_bold_states(rows) if alone else rows)


def _headline(status: str, n: int | None, findings: Findings) -> str:
    noun = findings.noun
    within = " within its groups" if findings.groups else ""
    holds = f": every condition holds for up to {_items(n)}." if n else "."
    if found := findings.counterexample:
        some = " for some values, though not for all" if findings.fails_for == "some" else ""
        return f"Refuted at n = {n}: {_fault(found, noun)}{within}{some}."
    if status == "proved":
        claim = "exchangeable and consistent" if noun == "EPPF" else "exchangeable"
        return f"Proved: the {noun} is {claim} for every n."
    if status == "undecided":
        return f"Undecided at n = {(n or 0) + 1}{holds}"
    if noun == "law":
        return f"Verified at n = {n}: the law is exchangeable{within}."
    return f"Verified to n = {n}{holds}"


def agreement_report(
    status: str,
    n: int | None,
    findings: Findings,
    labels: Sequence[Sequence[str | Expression]],
    alone: bool,
) -> Report:
    """Say whether two models, with these labels, have the same law."""
    found = findings.counterexample
    names = [[model_title(label)] for label in labels] if alone else labels
    rows = list(map(Row, ("First", "Second"), names))
    if findings.where != EVERYWHERE:
        rows.append(Row("Range", [without_excluded_cases(findings.where)]))
    if findings.free_parameters:
        rows.append(Row("Free", [", ".join(findings.free_parameters), ", where both are laws"]))
    headline = {
        "proved": "Proved: the two have the same law for every n.",
        "verified": f"Verified to n = {n}: the two have the same law for up to {n} items.",
        "undecided": f"Undecided at n = {(n or 0) + 1}: the two have the same law below it.",
        "refuted": f"Refuted at n = {n}: the two laws differ.",
    }[status]
    if assumed := cited(findings.identities):
        headline += f" This takes {' and '.join(x.name for x in assumed)} as known."
    if found and found.witness:
        if found.point:
            rows.append(Row("Take", assignments(found.point)))
        partition = found.witness[0].partition
        shown = shown_partition(partition), shown_sizes(partition.shape)
        rows.append(Row("Then", prose("{}, of shape {}, has the probability", *shown)))
        for words, x in zip((" under the first", " under the second"), found.witness):
            rows.append(Row("", [to_cell(x.probability, findings.tolerance), words]))
    if findings.tolerance:
        rows.append(Row("Within", [_WITHIN.format(findings.tolerance)]))
    rows += [Row(None, doubt_line(doubt)) for doubt in findings.doubts]
    if findings.proof and status == "proved":
        rows += [Row(None, []), *findings.proof.argument]
    rows += citations(findings.known, alone)
    return Report([headline], rows)


def with_bold_states(rows: list[Row]) -> list[Row]:
    """The state is c. If a parameter is too, the two are told apart."""
    if not any(isinstance(x, Expression) and uses(x, "c") for row in rows for x in row.line):
        return rows

    def bold(x: Cell) -> Cell:
        if not isinstance(x, Symbol):
            return x
        return Symbol(x.text, re.sub(r"(?<![\\A-Za-z])c(?![A-Za-z])", r"\\mathbf{c}", x.latex))

    return [Row(label, list(map(bold, line))) for label, line in rows]


def _other_values(findings: Findings, alone: bool) -> Line:
    """Say whether a refutation is about the value that it takes, or about all."""
    works = findings.working_range
    if findings.fails_for == "unknown" or not works:
        advice = ": use solve" if works and not alone else ""
        return [f"That is one value, and others may work{advice}."]
    if works.nondegenerate:
        items = f" for {_items(works.n)}" if works.n else ""
        return [f"Not every value fails: it works{items} where ", works.nondegenerate, "."]
    if works.where:
        return ["Every value fails, except where ", works.where, ", which is degenerate."]
    if works.n:
        return prose("Every value in range fails by $n = {}$.", works.n)
    return prose("Every value in range fails at some $n$.")


def caveat_text(caveat: Caveat) -> str:
    """Give the note under the table of a law that is not exchangeable, or not consistent."""
    text = sentence(_CAVEATS[caveat.kind], caveat.n)
    return sentence("Of a component: {}", text) if caveat.of_component else text


def disagreement(found: Counterexample, tolerance: float | None) -> str:
    """Give the note under a tree whose marked paths lead to a witness."""
    first, second = (
        f"P({x.partition}) = {pretty(to_cell(x.probability, tolerance))}"
        for x in found.witness or ()
    )
    point = f"at {line_text(assignments(found.point))}, " if found.point else ""
    return (
        "The rule is not exchangeable. The two marked paths end in the same block sizes, "
        f"but {point}{first} and {second}."
    )


def doubt_line(doubt: Doubt) -> Line:
    """Say why a check went no further."""
    template = _DOUBTS.get(doubt.kind) or "There is no proof for all $n$: " + _OBSTACLES[doubt.kind]
    return prose(template, doubt.subject)


def naming(family: Line, where: Expression) -> Line:
    """Say which family it is, and where, if the family's range is the narrower."""
    if where == EVERYWHERE:
        return ["It is ", *family, "."]
    if calls(where, "or"):
        return ["It is ", *family, ", wherever those values are in that family's range."]
    return ["It is ", *family, ", wherever ", where, "."]


def _items(n: int | None) -> str:
    return "1 item" if n == 1 else f"{n} items"


def _fault(found: Counterexample, noun: str) -> str:
    match found.condition, noun:
        case "consistency", _:
            return "the EPPF is not consistent"
        case "conditionals", _:
            return "no law has these full conditionals"
        case "probability", "rule":
            return "the rule gives no probability vector"
        case "probability", _:
            return "the EPPF is no probability law"
    return f"the {noun} is not exchangeable"


def _range(findings: Findings, alone: bool) -> Iterator[Row]:
    """State the range that the user gave, and for a pass that of the free parameters."""
    label = "Range"
    if findings.where != EVERYWHERE and findings.parameters:
        yield Row(label, [without_excluded_cases(findings.where)])
        label = ""
    if findings.free_parameters and not findings.counterexample:
        names = joined(map(Name, findings.free_parameters), ", ")
        if findings.noun == "rule":
            condition = "each reachable state's weights are defined, ≥ 0 and not all 0"
        else:
            condition = sentence("$p$ is defined and $≥ 0$")
        example = [", such as ", *assignments(findings.example)] if findings.example else []
        yield Row(label, ["every real ", *names, " for which ", condition, *example])
        if (valid := findings.valid_range) is not None:
            brief = alone or len(list(parts(valid))) <= _MAX_PARTS_OF_A_RANGE
            stated = "every value" if valid == EVERYWHERE else valid
            yield Row("", ["that is, ", stated if brief else "the cases that solve lists"])


def _counterexample(found: Counterexample, findings: Findings, alone: bool) -> Iterator[Row]:
    """Give the parameter values, the arithmetic that fails there, and why it should not."""

    def citing(source: str) -> str:
        return "." if alone else f" ({source})."

    if found.point:
        yield Row("Take", assignments(found.point))
    lines = list(_cause(found, findings))
    if found.witness:
        lines += _seatings(*found.witness, findings.tolerance)
    yield from labelled("" if found.point else "Then", lines)
    if found.witness:
        by_lemma = findings.noun == "rule" and not findings.by_definition
        source = f"Lemma 8, {found.condition}" if by_lemma else "Definition 1"
        shape = shown_sizes(found.witness[0].partition.shape)
        alike = ["Both have block sizes ", shape]
        if findings.groups:
            alike = ["Moving items within their groups turns one into the other"]
        yield Row(None, [*alike, ", so they should be equal" + citing(source)])
    elif found.condition == "consistency":
        yield Row(
            None,
            prose(
                "Each $n$ up to {} has an exchangeable law, but they are not the margins of one "
                "process{}",
                str(found.n),
                citing("Definition 6"),
            ),
        )
    elif findings.noun == "rule" and found.condition != "conditionals":
        yield Row(None, ["That state has positive probability" + citing("Lemma 8, probability")])


def _cause(found: Counterexample, findings: Findings) -> Iterator[Line]:
    """Show a failure that has no witness: a value that is wrong in itself, or a wrong sum."""
    shown = partial(to_cell, tolerance=findings.tolerance)
    state = shown_sizes(found.state or ())
    match found.cause:
        case NoValue(cause):
            holds = f": its formula holds {cause}" if cause else ""
            if findings.noun == "rule":
                yield ["at block sizes ", state, f", a {findings.weight} is undefined{holds}"]
            else:
                yield [_P, state, f" is undefined{holds}"]
        case BadWeights(weights):
            yield ["at block sizes ", state, ", ", *_bad_weights(weights, findings)]
        case Negative(p):
            yield [_P, state, EQUALS, shown(p), ", which is negative"]
        case WrongTotal(whole, terms):
            products = _sum([m, TIMES, shown(p)] if m > 1 else [shown(p)] for m, p in terms)
            steps = [*products, EQUALS] if 1 < len(terms) <= 7 else []  # the shapes of 5 items
            start = sentence("over the set partitions of {}, $p$ sums to ", _items(found.n))
            yield [start, *steps, shown(whole), ", not 1"]
        case WrongChildren(p, children):
            named = ((m, shown_sizes(child)) for m, child, _ in children)
            masses = [x * m for m, _, x in children]
            values = [*joined(map(shown, masses), PLUS), EQUALS, shown(total(masses))]
            yield [_P, state, EQUALS, shown(p), ", but"]
            yield [*_sum([m, _P, c] if m > 1 else [_P, c] for m, c in named), EQUALS, *values]
        case TwoWays(ways):
            for shapes, odds in ways:
                steps = joined(map(shown_sizes, shapes), Symbol(" → ", r" \to "))
                yield steps + prose(
                    " gives the last and the first the odds ${} : {}$", *map(shown, odds)
                )
        case MassDrifts(shape, ratio):
            more, less = ("more", "less") if sign(ratio - 1) > 0 else ("less", "more")
            yield prose(
                "the children of {} have {} times its probability,",
                shown_sizes(shape),
                to_cell(ratio),
            )
            yield prose(
                f"and no state's children have {less} than their parent, "
                f"so over {found.n} items $p$ sums to {more} than 1"
            )


def _sum(terms: Iterable[Line]) -> Line:
    """Put plus signs between some terms."""
    return [x for term in terms for x in (PLUS, *term)][1:]


def _bad_weights(weights: Weights, findings: Findings) -> Line:
    """Say why the weights at a state are no probabilities."""
    values = weights.values
    shown = partial(to_cell, tolerance=findings.tolerance)
    for j, w in enumerate(values, 1):
        if sign(w) < 0:
            seat = "a new block" if j == len(values) else f"block {j}"
            return [f"{seat} has the {findings.weight} ", shown(w), ", which is negative"]
    if findings.weight == "weight":
        return ["every weight is 0, so the next item has no seat"]
    terms = [*joined(map(shown, values), PLUS), EQUALS] if len(values) <= 12 else []
    return ["the probabilities sum to ", *terms, shown(weights.total), ", not 1"]


def _seatings(first: Seating, second: Seating, tolerance: float | None) -> Iterator[Line]:
    """Write each probability as a product. In a long one, the steps that they share are q."""
    shared = (
        first.shared_steps(second) if len(first.steps + second.steps) > 2 * _MAX_STEPS_SHOWN else 0
    )
    for seating in (first, second):
        steps = seating.steps[shared:]
        line: list[Cell] = [Symbol("P("), shown_partition(seating.partition), Symbol(")"), EQUALS]
        start = [Symbol("q"), TIMES] if shared else []
        if 1 < len(steps) <= _MAX_STEPS_SHOWN:
            factors = [x for step in steps for x in (TIMES, *_factor(step, tolerance))]
            line += [*start, *factors[1:], EQUALS]
        value = Seating(seating.partition, steps).probability
        line += start
        line += _factor(value, tolerance) if shared else [to_cell(value, tolerance)]
        if isinstance(value, Symbolic):  # an irrational number is also given as a decimal
            line += [Symbol(" ≈ ", r" \approx "), *start, to_cell(value, 1.0)]
        yield line
    if shared:
        start_of_both = shown_partition(first.partition.restrict(shared + 1))
        yield ["where ", Symbol("q = P("), start_of_both, Symbol(") > 0")]


def _factor(x: Value, tolerance: float | None) -> list[Cell]:
    """Write a factor of a product, in brackets unless it is rational."""
    cell = to_cell(x, tolerance)
    return (
        [Symbol("(", r"\left("), cell, Symbol(")", r"\right)")]
        if isinstance(x, Symbolic)
        else [cell]
    )


def shown_sizes(sizes: Composition) -> Cell:
    """Write sizes, with a long run of one size as a count."""
    if isinstance(sizes, History):
        return f"{tuple(sizes)}, with the labels {sizes.labels}"
    runs = [(size, len(list(run))) for size, run in groupby(sizes)]
    if all(m <= _MAX_STEPS_SHOWN for _, m in runs):
        return sizes
    pieces = (f"{m} blocks of size {size}" if m > 1 else str(size) for size, m in runs)
    return "(" + ", ".join(pieces) + ")"


def shown_partition(partition: SetPartition) -> Cell:
    """Write a set partition, with dots for a long run of items or of singletons."""
    if partition.n <= _MAX_STEPS_SHOWN + 1:
        return partition
    blocks = []
    for alone, run in groupby(partition.blocks, key=lambda block: len(block) == 1):
        if alone:
            blocks += _dotted([item for (item,) in run], "{{{}}}".format)
        else:
            blocks += ["{" + ", ".join(_dotted(block, str)) + "}" for block in run]
    text = "{" + ", ".join(blocks) + "}"
    return Symbol(text, text.replace("{", r"\{").replace("}", r"\}").replace("…", r"\dots"))


def _dotted(items: Sequence[int], write: Callable[[int], str]) -> list[str]:
    """Write increasing items, with dots inside each long run of consecutive ones."""
    pieces = []
    for _, run in groupby(enumerate(items), key=lambda pair: pair[1] - pair[0]):
        written = [write(item) for _, item in run]
        pieces += written if len(written) <= 4 else [written[0], "…", written[-1]]
    return pieces
