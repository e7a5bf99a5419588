r"""Products, quotients and powers: where a sign left out can give a formula two readings.

On paper 1/2n may be (1/2)n or 1/(2n), a(b + c) may be a product or a call, and \log n k may end
after n or after k. A wrong guess would give a true verdict on the wrong rule. So each function here
builds a tree only if a reader could take the text in just one way, and else refuses it.

A `Phrase` is a tree (`value`) with how it was typed: its `form`, its `first` and `last` tokens, and
its `pieces`. A token is `spaced` if a space comes before it. The form "prefix" is that of a
function with no brackets; its pieces are its operand and, for a big operator, any limits.
"""

from __future__ import annotations

from itertools import pairwise

from ..expression import BINDERS, BLOCK, Call, Name, call, product_of
from .indices import indexed, read_limits
from .lexing import Token
from .names import GREEK, multiplies_bracket
from .phrases import Phrase, shown, spanning, two_readings
from .refusals import Unreadable
from .vocabulary import apply, no_such_function

#: A factor with the sign before it: "*", "/", or "" where it only stands beside the one before.
Factor = tuple[str, Phrase]


def product(*items: Phrase | Token) -> Phrase:
    """Read factors and the signs between them."""
    factors = [
        (before.value if isinstance(before, Token) else "", item)
        for before, item in pairwise([None, *items])
        if isinstance(item, Phrase)
    ]
    for (before, x), (after, _) in pairwise(factors[1:]):
        if x.form == "name" and x.first.text == "x" and x.first.spaced and not (before or after):
            # as in 2 x n
            raise two_readings("* for times", "*x* for a parameter x", x.first)
    # From the right, let each function with no brackets take the factors that belong to it.
    for index in reversed(range(len(factors) - 1)):
        sign, factor = factors[index]
        if factor.form == "signed" and _unsigned(factor).form == "prefix":
            raise _open_ended(_unsigned(factor), factors[index + 1][1])
        if factor.form == "prefix":
            end = _next_operator(factor, factors, index + 1)
            if end > index + 1 and (whole := _reach(sign, factor, factors[index + 1 : end])):
                factors[index:end] = [(sign, whole)]
    return _multiplied(factors)


def power(base: Phrase, sign: Token, exponent: Phrase) -> Phrase:
    """Read base^exponent, which groups to the right."""
    x, y = base.value, exponent.value
    if _unsigned(exponent).form == "factorial":
        raise two_readings("(a^b)!", "a^(b!)", exponent.last)
    if exponent.first.text == "{" and exponent.form == "power":
        raise two_readings("(a^b)^c", "a^(b^c)", sign)
    if exponent.first.text == "{" and exponent.form == "group":
        inner = exponent.pieces[0]
        if inner.form == "group" and inner.first.value == "(":  # x^{(m)}, a rising factorial
            raise two_readings(call("^", x, y), call("rf", x, y), sign)
    return spanning(call("^", x, y), "power", base, exponent)


def prefixed(function: Token, operand: Phrase, limits: Phrase | None = None) -> Phrase:
    r"""Read a function with no brackets: \log n, √2 or \sum_j n_j."""
    if function.value == "sqrt" and operand.form in ("power", "factorial"):
        raise Unreadable("it is not clear where the root ends; add brackets", function.place)
    if limits:
        place = limits.first.place
        whole = indexed(
            function.value, operand.value, *read_limits(limits.expression, place), place
        )
        return Phrase(whole, "prefix", function, operand.last, (operand, limits))
    expression = apply(function.value, [operand.value], function.place)
    return spanning(expression, "prefix", function, operand)


def _bound_names(operator: Phrase) -> frozenset[str]:
    r"""Give the names that a \sum or a \prod binds: its index, and the size of that block."""
    if len(operator.pieces) == 1:
        return BLOCK
    index = read_limits(operator.pieces[1].expression, 0)[0]
    return frozenset({index, f"n_{index}"})


def _next_operator(phrase: Phrase, factors: list[Factor], start: int) -> int:
    r"""Find where a \prod plainly ends: at another, from which on its index is not used."""
    if phrase.first.value == "prod" and phrase.pieces[0].form != "prefix":
        for end, (sign, x) in enumerate(factors[start:], start):
            unused = not any(y.names & _bound_names(phrase) for _, y in factors[end:])
            if x.form == "prefix" and x.first.value == "prod" and sign != "/" and unused:
                return end
    return len(factors)


def _reach(sign: str, phrase: Phrase, rest: list[Factor]) -> Phrase | None:
    """Extend a function with no brackets over the factors after it, where that must be meant.

    `sign` stands before the function. Give None if the function plainly ends before `rest`, as in
    √2*n, and refuse if that is not clear.
    """
    function = phrase.first.value
    if function == "sqrt" and rest[0][0]:
        return None
    # A constant factor may go inside a sum, which is linear, but not inside a product.
    linear = function == "sum" and sign != "/"
    if function in BINDERS and (linear or all(x.names & _bound_names(phrase) for _, x in rest)):
        operand = phrase.pieces[0]
        if operand.form != "prefix" or not _reach("", operand, rest):
            return prefixed(phrase.first, _multiplied([("", operand), *rest]), *phrase.pieces[1:])
    raise _open_ended(phrase, rest[0][1])


def _open_ended(phrase: Phrase, after: Phrase) -> Unreadable:
    function = phrase.first.value
    cause = f"it is not clear where {function} ends; write {function}(...)"
    return Unreadable(cause, after.first.place)


def _unsigned(phrase: Phrase) -> Phrase:
    while phrase.form == "signed":
        phrase = phrase.pieces[0]
    return phrase


def _multiplied(factors: list[Factor]) -> Phrase:
    """Join factors from the left, by their signs."""
    if len(factors) == 1:
        return factors[0][1]
    quotients: list[Call] = []
    run = [factors[0][1].value]  # the factors since the last division
    for (before, left), (sign, right) in pairwise(factors):
        if not sign:
            _require_plain_product(left, right)
        if not sign and before == "/":  # a/b c
            quotient, extra = quotients[-1], right.value
            below = call("/", quotient.arguments[0], call("*", left.value, extra))
            beside = f"({shown(extra)})" if right.form == "group" else shown(extra)
            raise two_readings(f"({shown(quotient)})*{beside}", below, right.first)
        if sign == "/":  # a*b/c*d/e is (a*b/c)*(d/e), so that a long product stays shallow
            quotients.append(call("/", product_of(run) if run else quotients.pop(), right.value))
            run = []
        else:
            run.append(right.value)
    gapped = any(not sign and factor.first.spaced for sign, factor in factors[1:])
    form = "spaced product" if gapped else "product"
    return spanning(product_of([*quotients, *run]), form, *(factor for _, factor in factors))


def _require_plain_product(left: Phrase, right: Phrase) -> None:
    """Refuse two phrases side by side, unless they can only be a product."""
    left = _unsigned(left)
    start = right.first
    if start.type == "NUMBER" and (left.last.type == "NUMBER" or right.form == "number"):
        raise Unreadable(f"an operator is missing before {shown(start.value)}", start.place)
    if left.form == "number" and right.form == "numeric fraction":  # 2½
        mixed = call("+", left.value, right.value)
        raise two_readings(mixed, call("*", left.value, right.value), start)
    if left.form == "power" and left.last.type != "CLOSE":  # x^2n
        base, exponent = left.pieces
        if exponent.form == "signed" or not (start.spaced or start.text.startswith("\\")):
            inside = call("^", base.value, call("*", exponent.value, right.value))
            raise two_readings(call("*", left.value, right.value), inside, start)
    if left.last.type == "NAME" and start.type == "OPEN" and start.value in "([":
        _require_no_call(left.last, right)
    if left.last.value == Name("n") and start.value == Name("j"):  # as copied from a PDF
        raise two_readings("n_j", "n*j", start)


def _require_no_call(word: Token, bracket: Phrase) -> None:
    """Refuse name(...) wherever the name could be a function's."""
    name = shown(word.value)
    while bracket.form != "group":  # as in (...)^2
        bracket = bracket.pieces[0]
    start, inside = bracket.first, bracket.expression
    if name == "n" and bracket.pieces[0].expression == Name("j"):
        raise two_readings("n_j", "n*j", start)
    if start.value == "[" and not start.spaced and bracket.pieces[0].form in ("name", "number"):
        raise Unreadable("nothing has an index: the size of block j is n_j", start.place)
    if multiplies_bracket(name, bracket.names):
        return
    if name == "gamma":
        raise two_readings(f"gamma*({shown(inside)})", call("Gamma", inside), word)
    stem = name.rstrip("0123456789")
    # A letter, a space and a bracket make a product, unless the letter is usual for a function.
    if start.spaced and (stem in GREEK or len(stem) == 1) and stem not in ("f", "g", "h"):
        return
    if stem in GREEK:
        function = f"declare a function with --unknown {name}"
        raise two_readings(f"{name}*({shown(inside)}) for a product,", function, word)
    raise Unreadable(no_such_function(name), word.place)
