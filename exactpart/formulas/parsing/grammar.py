"""The grammar of formulas and ranges, and the expression that each of its rules stands for.

One grammar serves numbers and conditions: a `Phrase` refuses to be the one where the other is due.
The parser is LALR and builds from the leaves up, so no text can make it recurse.

The grammar is in Lark's notation, from the loosest rule to the tightest. Capitals are the kinds of
token that `lexing` gives. A rule marked ? stands for its one part if it has no more, and `-> name`
calls that method of `_Meaning` in place of the rule's own. A `Phrase` is a tree together with how
it was typed: its `value` is the tree of a number, and its `condition` that of a test.
"""

from __future__ import annotations

from functools import cache
from typing import Any, cast

from lark import Lark, Transformer, UnexpectedToken, v_args

from ..expression import BINDERS, EVERYWHERE, Call, Expression, Unknown, call, joined
from . import products
from . import ranges as conditions
from .indices import HOW_TO_WRITE, indexed, read_limits
from .lexing import Token
from .notation import DOTS
from .phrases import Phrase, shown, spanning
from .refusals import Unreadable, excerpt
from .vocabulary import apply, no_such_function

GRAMMAR = """
?start: items | start COMMA_OR items -> cases
items: choice (COMMA choice)*
?choice: either | either IF either ELSE choice
?either: both (OR both)*
?both: negation (AND negation)*
?negation: chain | NOT negation | INTEGER total -> integer
    | chain SET -> in_named_set | total IN OPEN items CLOSE -> in_brackets
?chain: side (RELATION side)*
?side: total | INFINITY -> infinity | total DOTS side -> span
?total: term (SIGN term)*
?term: product | SIGN term -> signed
?product: factor (factor | TIMES operand)*
?operand: factor | SIGN operand -> signed
?factor: power | PREFIX factor -> prefixed | PREFIX limits factor -> limited
limits: BELOW atom | BELOW atom POWER atom | BELOW atom POWER INFINITY
?power: postfix | postfix POWER exponent
?exponent: power | SIGN exponent -> signed
?postfix: atom | postfix BANG -> factorial
atom: NUMBER | NAME | OPEN start CLOSE -> group | PAIR atom atom -> pair
    | FUNCTION OPEN items CLOSE -> function | UNKNOWN OPEN items CLOSE -> function
%declare NUMBER NAME INFINITY FUNCTION UNKNOWN PREFIX PAIR OPEN CLOSE SIGN TIMES POWER BANG
%declare RELATION IN SET INTEGER NOT AND OR IF ELSE COMMA COMMA_OR DOTS BELOW
"""

_ENDLESS = "an index needs a last value; for a mixture of infinitely many models, use with_prior"
_BRACKET_FUNCTIONS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}


def parse(tokens: list[Token]) -> list[Phrase]:
    """Give the phrases that commas separate."""
    state = _parser().parse_interactive("")
    result: Any = None
    for index, token in enumerate(tokens):
        if token.type == "OPEN" and index and tokens[index - 1].type == "NAME":
            _refuse_call_with_several_arguments(tokens, index)
        try:
            result = state.feed_token(cast(Any, token))  # Lark needs only a token's `type`
        except UnexpectedToken:
            raise _unexpected(tokens[index - 1] if index else None, token) from None
    return result  # which the last token, the end, has given


def single(items: list[Phrase]) -> Phrase:
    """Give the one phrase of a list in which no comma belongs."""
    if len(items) > 1:
        conditions.refuse_decimal_comma(items[0], items[1])
        raise Unreadable(
            "one formula is due here, but a comma starts another", items[1].first.place
        )
    return items[0]


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Meaning())


def _refuse_call_with_several_arguments(tokens: list[Token], opening: int) -> None:
    """Refuse name(a, b), whose bracket is at `opening`: it is no product, and no function."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += {"OPEN": 1, "CLOSE": -1}.get(tokens[index].type, 0)
        if depth == 0:
            return
        # The comma of n(0,5 + a) is more likely a decimal comma, which gets its own message.
        digits = tokens[index - 1].type == tokens[index + 1].type == "NUMBER"
        name = tokens[opening - 1]
        if (
            depth == 1
            and tokens[index].type == "COMMA"
            and not (digits and name.text in ("n", "k"))
        ):
            raise Unreadable(no_such_function(shown(name.value)), name.place)


def _unexpected(before: Token | None, token: Token) -> Unreadable:
    """Say why the token cannot follow the one before it."""
    previous = before.type if before else ""
    if "DOTS" in (token.type, previous):
        return Unreadable(DOTS, token.place)
    if "INFINITY" in (token.type, previous):
        return Unreadable("infinity can only be the end of a range", token.place)
    if previous == "IN":
        return Unreadable("write an interval as [a, b), a set as {a, b}, or Z", token.place)
    if before and previous == "FUNCTION":
        return Unreadable(f"{before.text} needs its arguments in brackets", before.place)
    if before and previous == "PREFIX" and token.type == "POWER":
        return Unreadable(f"write the power after the bracket: {before.value}(x)^2", token.place)
    if token.type == "$END":
        after = f"something is missing after {excerpt(before.text)}" if before else "it is empty"
        return Unreadable(after, token.place)
    where = f"after {excerpt(before.text)}" if before else "at the start"
    return Unreadable(f"{excerpt(token.text)} cannot come {where}", token.place)


def _require_braces(command: Token, *arguments: Phrase) -> None:
    """LaTeX takes one character where there are no braces."""
    for argument in arguments:
        text = argument.first.text
        if argument.form != "group" and len(text) > 1 and not text.startswith("\\"):
            raise Unreadable(f"put the arguments of {command.text} in braces", argument.first.place)


@v_args(inline=True)
class _Meaning(Transformer[Token, Phrase]):
    """One method for each rule, given the rule's phrases and tokens in order.

    In a rule such as `term (SIGN term)*` the phrases are at the even places, and the tokens
    between.
    """

    # These rules have files of their own, since they are where a text may have two readings.
    in_named_set = staticmethod(conditions.in_named_set)
    in_brackets = staticmethod(conditions.in_brackets)
    product = staticmethod(products.product)
    prefixed = staticmethod(products.prefixed)
    power = staticmethod(products.power)

    def cases(self, left: list[Phrase], word: Token, right: list[Phrase]) -> list[Phrase]:
        """Read "A, B, or C, D" as (A and B) or (C and D)."""
        either = joined("or", map(conditions.listed, (left, right)))
        return [Phrase(either, "cases", left[0].first, right[-1].last)]

    def items(self, *items: Any) -> list[Phrase]:
        return list(items[::2])

    def choice(self, yes: Phrase, _if: Token, test: Phrase, _else: Token, no: Phrase) -> Phrase:
        return spanning(call("if", test.condition, yes.value, no.value), "choice", yes, no)

    def either(self, *items: Any) -> Phrase:
        word = items[1].type.lower()  # "or" or "and"
        return spanning(joined(word, [x.condition for x in items[::2]]), word, *items)

    both = either

    def negation(self, word: Token, x: Phrase) -> Phrase:
        return spanning(call("not", x.condition), "not", word, x)

    def integer(self, word: Token, x: Phrase) -> Phrase:
        return spanning(call("integer", x.value), "integer", word, x)

    def chain(self, *items: Any) -> Phrase:
        return conditions.chain(items[::2], items[1::2])

    def infinity(self, token: Token) -> Phrase:
        return spanning(Call("infinity"), "infinity", token)

    def span(self, low: Phrase, dots: Token, high: Phrase) -> Phrase:
        """Read the a..b of an index. Whoever reads the index takes it out of the tree."""
        if high.form == "infinity":
            raise Unreadable(_ENDLESS, high.first.place)
        return spanning(call("..", low.value, high.value), "span", low, high)

    def limits(self, below: Token, start: Phrase, *above: Phrase | Token) -> Phrase:
        r"""Read the _{i=1}^{k} or _{1 \le i \le k} of a big operator."""
        match start.expression, above:
            case _, (_, Token(place=place)):  # the upper limit is ∞
                raise Unreadable(_ENDLESS, place)
            case Call("==", (index, low)), (_, Phrase() as high):
                _require_braces(below, high)
                return spanning(
                    call("==", index, call("..", low, high.value)), "limits", below, high
                )
            case limits, ():
                return spanning(limits, "limits", below, start)
        raise Unreadable(HOW_TO_WRITE, below.place)

    def limited(self, function: Token, limits: Phrase, x: Phrase) -> Phrase:
        return products.prefixed(function, x, limits)

    def total(self, *items: Any) -> Phrase:
        rest = (self.signed(sign, term).value for sign, term in zip(items[1::2], items[2::2]))
        return spanning(call("+", items[0].value, *rest), "sum", *items)

    def signed(self, sign: Token, x: Phrase) -> Phrase:
        return spanning(call("neg", x.value) if sign.value == "-" else x.value, "signed", sign, x)

    def factorial(self, x: Phrase, bang: Token) -> Phrase:
        if x.form == "factorial":
            raise Unreadable("there is no double factorial; write (x!)! for two", bang.place)
        return spanning(call("factorial", x.value), "factorial", x, bang)

    def atom(self, token: Token) -> Phrase:
        return spanning(token.value, token.type.lower(), token)

    def group(self, start: Token, items: list[Phrase], end: Token) -> Phrase:
        """Read what is in brackets. Bars, ⌊ ⌋ and ⌈ ⌉ also apply a function."""
        if start.value in _BRACKET_FUNCTIONS:
            expression: Expression = call(_BRACKET_FUNCTIONS[start.value], single(items).value)
        elif any(item.is_condition for item in items):
            expression = conditions.listed(items)
        else:
            expression = single(items).value
        return spanning(expression, "group", start, *items, end)

    def pair(self, command: Token, x: Phrase, y: Phrase) -> Phrase:
        r"""Read \frac{x}{y}, \binom{x}{y} or \sqrt[x]{y}."""
        _require_braces(command, x, y)
        if command.value == "root":
            return spanning(call("^", y.value, call("/", 1, x.value)), "root", command, y)
        numeric = all((z.pieces or [z])[0].form == "number" for z in (x, y))
        form = "numeric fraction" if numeric and command.value == "Fraction" else "pair"
        return spanning(apply(command.value, [x.value, y.value], command.place), form, command, y)

    def function(self, name: Token, start: Token, items: list[Phrase], end: Token) -> Phrase:
        """Read name(...). A sum or a product with a second argument has an index of its own."""
        if name.type == "FUNCTION" and name.value in BINDERS and len(items) > 1:
            limits = items[1].expression if len(items) == 2 else EVERYWHERE
            place = items[1].first.place
            whole = indexed(name.value, items[0].value, *read_limits(limits, place), place)
            return spanning(whole, "call", name, end)
        tests = 1 if name.value == "if" else 0
        arguments = [x.condition for x in items[:tests]] + [x.value for x in items[tests:]]
        if name.type == "UNKNOWN":
            return spanning(Unknown(name.value, tuple(arguments)), "call", name, end)
        if len(items) == 2 and name.value in ("sqrt", "exp", "Gamma", "abs", "floor", "ceil"):
            conditions.refuse_decimal_comma(*items)
        return spanning(apply(name.value, arguments, name.place), "call", name, end)
