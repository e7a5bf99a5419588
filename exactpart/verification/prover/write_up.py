"""Write out the proof for all n, as it might stand in a paper's appendix."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

from ...arithmetic.conditions import Condition, conjuncts
from ...arithmetic.values import Value, parameters_of
from ...candidates.candidate import Candidate
from ...display.report import EQUALS, Line, Row, Symbol, joined
from ...formulas.expression import Expression, Name, call, substitute
from ...formulas.writing import formula_of, formula_of_condition
from ..proof import WrittenProof
from .obligations import GenericRule, Identity

Writer = Callable[[Value], Expression]

_NEW = Symbol("p_j(c) p_new(c + j)", r"p_j(c)\,p_{\mathrm{new}}(c + j)")
_NEW_FIRST = Symbol("p_new(c) p_j(c + new)", r"p_{\mathrm{new}}(c)\,p_j(c + \mathrm{new})")
_OLD = Symbol("p_j(c) p_i(c + j)", r"p_j(c)\,p_i(c + j)")
_OLD_FIRST = Symbol("p_i(c) p_j(c + i)", r"p_i(c)\,p_j(c + i)")


def write_proof(candidate: Candidate) -> WrittenProof:
    generic = GenericRule(candidate)
    identities = generic.identities()
    used = parameters_of(generic.total, generic.old, generic.new, *identities[0], *identities[1])
    names, definitions = _block_symbols(generic, used, candidate.parameters)

    def write(x: Value) -> Expression:
        return substitute(formula_of(x), names)

    def state(condition: Condition) -> Expression:
        return substitute(formula_of_condition(condition), names)

    rows = [
        Row(
            None,
            [
                "By Lemma 8, at any state ",
                Symbol("c"),
                " of ",
                Name("n"),
                " items in ",
                Name("k"),
                " blocks:",
            ],
        ),
        *_labelled("Ratios", _ratios(generic, write)),
        *_labelled("Total", [[Symbol("W"), EQUALS, write(generic.total)], *definitions]),
        *_labelled("Balance", _balance(identities, write)),
        Row("Symmetry", ["no weight depends on the order of the blocks"]),
        *_labelled("Signs", _signs(generic, candidate, write, state)),
    ]
    return WrittenProof(
        tuple(rows), "Lemma 8", write(generic.total), tuple(write(x.left) for x in identities)
    )


def _labelled(label: str, lines: Iterator[Line] | list[Line]) -> list[Row]:
    return [Row("" if i else label, line) for i, line in enumerate(lines)]


def _block_symbols(
    generic: GenericRule, used: frozenset[str], taken: tuple[str, ...]
) -> tuple[dict[str, Expression], list[Line]]:
    """Name the sums G1, G2, ... and the products P1, ..., passing over the user's own names."""
    names: dict[str, Expression] = {}
    definitions: list[Line] = []
    symbols = generic.state.symbols
    for letter, binder, known in (("G", "sum", symbols.sums), ("P", "prod", symbols.products)):
        fresh = (Name(f"{letter}{i}") for i in count(1) if f"{letter}{i}" not in taken)
        for term, whole in known.items():
            (name,) = whole.parameters
            names[name] = next(fresh)
            if name in used:
                body = substitute(formula_of(term), {**names, "n_u": Name("n_j")})
                definitions.append(["where ", names[name], EQUALS, call(binder, body)])
    return names, definitions


def _ratios(generic: GenericRule, write: Writer) -> Iterator[Line]:
    if generic.form:
        yield [Symbol("p(c + j)/p(c)"), EQUALS, write(generic.old), ", factor by factor"]
        yield [Symbol("p(c + new)/p(c)", r"p(c + \mathrm{new})/p(c)"), EQUALS, write(generic.new)]
        yield [Symbol("p(1) = 1"), " and both are defined at every state, so p is this rule's EPPF"]


def _balance(identities: list[Identity], write: Writer) -> Iterator[Line]:
    for (left, right), (one, other) in zip(identities, ((_NEW, _NEW_FIRST), (_OLD, _OLD_FIRST))):
        if left - right == 0:
            yield [one, EQUALS, write(left), EQUALS, other]
        else:
            yield [one, EQUALS, write(left), " and ", other, EQUALS, write(right)]
            yield ["which agree at every reachable state, by real arithmetic (z3)"]


def _signs(
    generic: GenericRule,
    candidate: Candidate,
    write: Writer,
    state: Callable[[Condition], Expression],
) -> Iterator[Line]:
    varying = (w for w in (generic.old, generic.new) if parameters_of(w))
    claims: list[Expression] = [call("<=", 0, write(w)) for w in varying]
    claims += map(state, conjuncts(generic.defined_if))
    line = [*joined(claims, ", "), " and " if claims else "", Symbol("W > 0")]
    if candidate.free_parameters:
        yield [*line, " at each reachable state: that is the range, and it is not empty"]
    elif all(
        generic.states.settle(obligation.condition) is False
        for obligation in generic.sign_obligations
    ):
        yield [*line, " at every state, factor by factor"]
    else:
        yield [*line, " at each reachable state, by real arithmetic (z3)"]
        new = generic.rule.new_weight
        if new.reads and not new.reads_blocks:
            fewer = call("+", Name("k"), call("neg", 1))
            opened = call("<", 0, substitute(new.expression, {"n": fewer, "k": fewer}))
            yield ["since a state with ", Symbol("k > 1"), " is reached only if ", opened]
