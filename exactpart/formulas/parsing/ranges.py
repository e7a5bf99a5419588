"""Conditions: chains of comparisons, membership of a set, and lists with commas.

Each becomes a tree of comparisons and `integer`, joined by `and`, `or` and `not`. Papers write
ranges loosely, as in "a, b > 0" or "0 < a, b < 1". Such a text is taken only if it has one sensible
reading, and is else refused with both.

A `Phrase` is a tree with how it was typed: its `form`, its `first` and `last` tokens, and its
`pieces`. Its `value` is the tree of a number and its `condition` that of a test, and each refuses a
phrase of the other kind. A single comparison has a form such as "comparison <".
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, permutations

from ..expression import (
    Call,
    Expression,
    Name,
    Number,
    call,
    conjuncts,
    is_call,
    joined,
    number,
    substitute,
)
from ..limits import MAX_PARTS, require, within_limits
from .lexing import Token
from .phrases import Phrase, shown, spanning, two_readings
from .refusals import Unreadable
from .vocabulary import SIGN_WORDS, compared

#: How the members of a set compare with 0, by its adjective or by the mark on its letter (Z_{>0}).
_SIGNS = SIGN_WORDS | {">0": ">", "<0": "<", ">=0": ">=", "ge0": ">=", "geq0": ">="}


def chain(sides: Sequence[Phrase], relations: Sequence[Token]) -> Phrase:
    """Read a < b <= c as a < b and b <= c."""
    directions = {relation.value[0] for relation in relations} - {"="}
    if len(relations) > 1 and ("!" in directions or len(directions) > 1):
        cause = "a chain must run one way; write separate conditions with commas"
        raise Unreadable(cause, relations[1].place)
    for middle in sides[1:-1]:
        if _has_gap(middle):  # as in "a > 0 b > 0"
            raise Unreadable("a comma or a * is missing", middle.last.place)
    links = [_link(a, sign.value, b) for (a, b), sign in zip(pairwise(sides), relations)]
    form = f"comparison {relations[0].value[0]}" if len(relations) == 1 else "chain"
    return spanning(joined("and", links), form, *sides)


def in_brackets(x: Phrase, word: Token, start: Token, items: list[Phrase], end: Token) -> Phrase:
    """Read x in [a, b) and x in {a, b, c}."""
    if start.value == "{":
        condition = joined("or", [call("==", x.value, item.value) for item in items])
    elif start.value in "([" and len(items) == 2:
        lower = _link(items[0], "<" if start.value == "(" else "<=", x)
        condition = joined("and", [lower, _link(x, "<" if end.value == ")" else "<=", items[1])])
    else:
        raise Unreadable("write an interval as [a, b) and a set as {a, b, c}", start.place)
    if word.value:  # it is `not in`
        condition = call("not", condition)
    return spanning(condition, "membership", x, *items, end)


def in_named_set(subject: Phrase, words: Token) -> Phrase:
    """Read `m in Z`, `m is a positive integer` and `m >= 1 integer`."""
    x = subject
    stated = []
    if subject.form.startswith(("comparison", "chain")):
        varying = [side for side in subject.pieces if side.form != "infinity" and side.names]
        if len(varying) != 1:
            raise Unreadable("it is not clear which side is meant; add a comma", words.place)
        x, stated = varying[0], [subject.expression]
    integer, relation = _named_set(words)
    member = x.value
    facts: list[Expression] = [call("integer", member)] if integer else []
    if relation:
        facts.append(compared(member, relation, number(0)))
    condition = joined("and", facts)
    if words.value["not"] or "not" in (words.value["in"] or ""):
        if integer and relation and (words.value["not"] or "").startswith("non"):
            raise Unreadable("write separate conditions with commas", words.place)
        condition = call("not", condition)
    return Phrase(joined("and", [*stated, condition]), "membership", subject.first, words, (x,))


def listed(items: Sequence[Phrase]) -> Expression:
    """Read conditions with commas between them. A comma is `and`."""
    for left, right in pairwise(items):
        if not (left.is_condition and right.is_condition):
            refuse_decimal_comma(left, right)
        _refuse_shared_bounds(left, right)
    clauses = _with_shared_predicates(items)
    if len(clauses) == 1 or all(clause.form != "or" for clause in clauses):
        return joined("and", [clause.condition for clause in clauses])
    # "A, B or C, D" is (A, B) or (C, D) only if "A, (B or C), D" would contradict itself.
    cases: list[list[Expression]] = [[]]
    for clause in clauses:
        first, *others = clause.pieces if clause.form == "or" else [clause]
        cases[-1].append(first.condition)
        cases += [[other.condition] for other in others]
    common = joined("and", [clause.condition for clause in clauses if clause.form != "or"])
    choices = [x.condition for clause in clauses if clause.form == "or" for x in clause.pieces]
    require(len(choices) * len(clauses), MAX_PARTS, "pairs of conditions round an or")
    if any(_contradictory(joined("and", [common, choice])) for choice in choices):
        return joined("or", [joined("and", case) for case in cases])
    at = next(clause for clause in clauses if clause.form == "or").pieces[1].first
    raise two_readings("brackets, as in (A, B) or C,", "as in A, (B or C)", at)


def refuse_decimal_comma(left: Phrase, right: Phrase) -> None:
    """Refuse a comma that has digits on both sides."""
    if left.last.type == right.first.type == "NUMBER" and not right.first.spaced:
        cause = "this looks like a decimal comma; write 0.5 for a half and 1000 for a thousand"
        raise Unreadable(cause, right.first.place - 1)


def _link(left: Phrase, relation: str, right: Phrase) -> Expression:
    """Compare two sides, of which one may be infinite: x < inf is no condition at all."""
    # An end is 1 for ∞, -1 for -∞ and 0 if it is finite.
    ends = [x.first.value if x.form == "infinity" else 0 for x in (left, right)]
    if not any(ends):
        return compared(left.value, relation, right.value)
    if relation[0] != ("<" if ends[0] < ends[1] else ">") or ends[0] == ends[1]:
        raise Unreadable("a parameter is a finite number", (left if ends[0] else right).first.place)
    return Call("and")


def _has_gap(phrase: Phrase) -> bool:
    """Say whether a term of the phrase has two factors with only a space between them."""
    pending = [phrase]
    for piece in pending:
        pending += piece.pieces if piece.form in ("sum", "signed") else ()
    return any(piece.form == "spaced product" for piece in pending)


def _named_set(words: Token) -> tuple[bool, str | None]:
    """Say whether the set holds only integers, and how its members compare with 0.

    The token's value holds the groups of the pattern `notation.SET`.
    """
    noun = words.value["letter"] or words.value["noun"] or "real"
    mark = re.sub(r"[-\s_^{}\\]", "", words.value["sign"] or "")
    mark = mark or re.sub(r"[\s$_^{}\\]", "", words.value["mark"] or "")
    integer, natural = noun[0] not in "Rr", noun[0] in "Nn"
    # Books differ on whether N, or R_+, holds 0. So those are refused, but not Z_+, N_0 and N*.
    signs = _SIGNS | ({"+": ">"} if integer else {}) | ({"0": ">=", "*": ">"} if natural else {})
    if (mark or natural) and signs.get(mark) not in ((">", ">=") if natural else signs.values()):
        kind = "x integer, " if integer else ""
        raise two_readings(f"{kind}x > 0", f"{kind}x >= 0", words)
    return integer, signs.get(mark)


def _with_shared_predicates(items: Sequence[Phrase]) -> list[Phrase]:
    """Read `a, b > 0` as a > 0, b > 0.

    From the right, a bare name takes on the condition after it, if that is about one other name and
    its bounds hold neither.
    """
    clauses: list[Phrase] = []
    for item in reversed(items):
        if item.form == "name" and isinstance(item.expression, Name) and clauses:
            model = clauses[-1]
            if model.form.startswith(("comparison", "membership")):
                subject, *bounds = model.pieces
                names = item.names | subject.names
                alone = not any(x.form != "infinity" and x.names & names for x in bounds)
                if subject.form == "name" and subject.first is model.first and alone:
                    values = dict.fromkeys(subject.names, item.expression)
                    condition = substitute(within_limits(model.expression), values)
                    require(len(clauses) * len(bounds), MAX_PARTS, "conditions")
                    item = Phrase(condition, model.form, item.first, item.last, (item, *bounds))
        clauses.append(item)
    return clauses[::-1]


def _refuse_shared_bounds(left: Phrase, right: Phrase) -> None:
    """Refuse `0 < a, b < 1`, which papers write for 0 < a < 1, 0 < b < 1."""
    if left.form == right.form and left.form in ("comparison <", "comparison >"):
        (bound, a), (b, _) = left.pieces, right.pieces
        if a.form == b.form == "name" and not bound.names and len(a.names | b.names) == 2:
            apart = shown(joined("and", [left.expression, right.expression]))
            both = f"both bounds for each of {shown(a.value)} and {shown(b.value)}"
            raise two_readings(f"{apart},", both, right.first)


def _contradictory(condition: Expression) -> bool:
    """Say whether the numeric bounds on some one name leave it no value.

    A bound is a pair (b, e), which stands for b + eε with ε infinitesimal: x > 1 is x >= 1 + ε.
    """
    lower = defaultdict(list)
    upper = defaultdict(list)
    for part in conjuncts(condition):
        if is_call(part, "<", "<=", "=="):
            strict = int(part.function == "<")
            for pair in permutations(part.arguments) if part.function == "==" else [part.arguments]:
                match pair:
                    case Number(bound), Name(name):
                        lower[name].append((bound, strict))
                    case Name(name), Number(bound):
                        upper[name].append((bound, -strict))
    return any(max(lower[name]) > min(upper[name]) for name in lower.keys() & upper.keys())
