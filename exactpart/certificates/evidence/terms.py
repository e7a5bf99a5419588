"""A formula as the Coq library reads it: its text there, and the few operations behind that text.

Nothing is simplified. min, max, abs and `if` are branches; powers and factorials are `Factors`.
Each case below mirrors a definition of the module `Syntax` in Formulas.v.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from ...formulas.expression import STATE, Call, Expression, Name, Number, free_names, is_index
from ...formulas.numerals import numeral
from ...formulas.printing import plain
from .steps import NoEvidence

# Coq's levels: the lower, the tighter.
_APPLIED, _POWER, _SIGNED, _TIMES, _PLUS, _COMPARED, _AND, _OR = 10, 30, 35, 40, 50, 70, 80, 85
MARK = "$"  # stands before each parameter, which a proof calls by a longer name than its theorem
_MAX_DEPTH = 80
_INFIX = {"Plus": "+", "Minus": "-", "Times": "*", "Over": "/"}
_TAKEN = re.compile(
    "as|at|by|cofix|else|end|exists|exists2|fix|for|forall|fun|if|in|let|match|mod|return|then|"
    "using|where|with|(lazy|multi)match|"
    "model|range|condition|holds|valid|number|everywhere|exchangeable|weights|e?ppf|"
    "integer|(sum|prod)(_over)?|count|min|max|abs|floor|ceil|rf|ff|(over_)?factorial|binomial|sqrt|[A-Z].+"
)


@dataclass(frozen=True, eq=False)
class Term:
    node: str
    parts: tuple[Term, ...]
    detail: Any  # a literal's value, a name, the step of Factors, or a relation
    text: str
    level: int = 0
    source: Expression | None = None
    of: Term | None = None  # m, if it is 1/m!

    def __post_init__(self) -> None:
        if self.depth > _MAX_DEPTH:
            raise NoEvidence(f"it has more than {_MAX_DEPTH} operations, each on the last's result")

    @cached_property
    def depth(self) -> int:
        return 1 + max((x.depth for x in self.parts), default=0)

    @cached_property
    def reads(self) -> frozenset[str]:
        """Which of n, k, n_j, j and the indices it reads. To read the blocks is to read n."""
        if self.node == "name":
            return frozenset([self.detail] * (self.detail in STATE or is_index(self.detail)))
        inside = frozenset[str]().union(*(x.reads for x in self.parts))
        if self.node == "Indexed":
            return inside - {self.detail[1]}
        return inside - {"n_j", "j"} | {"n"} if self.node in ("Sum", "Product") else inside

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def identifier(name: str) -> str:
    """Spell a parameter in ASCII, so that it is no word of Coq's or of the library's."""
    if is_index(name):
        return identifier(name[1:]) + "''"
    spelt = re.sub(r"[^A-Za-z0-9_]|^[^A-Za-z]", lambda x: f"u{ord(x[0]):x}'", name)
    return spelt + "'_" * bool(_TAKEN.fullmatch(name))


def literal(z: int) -> Term:
    return Term("literal", (), z, "-" * (z < 0) + numeral(abs(z)), _SIGNED * (z < 0))


def apply(operation: str, f: Term, g: Term) -> Term:
    level = _PLUS if operation in ("Plus", "Minus") else _TIMES
    right = g.within(level - 1 if g.level != _SIGNED else 0)
    return Term(operation, (f, g), None, f"{f.within(level)} {_INFIX[operation]} {right}", level)


def _called(name: str, arguments: list[Term], meaning: Term) -> Term:
    text = " ".join([name, *(x.within(0) for x in arguments)])
    return replace(meaning, text=text, level=_APPLIED)


def _node(node: str, *parts: Term, detail: Any = None) -> Term:
    """Spell it by its constructor."""
    head = {"Factors": f"Apply (Factors ({detail}))"}.get(node, f"{node} {detail or ''}".strip())
    return _called(head, list(parts), Term(node, parts, detail, ""))


def _negative(f: Term) -> Term:
    if f.node == "literal":  # Coq reads -3 as one numeral
        return literal(-f.detail)
    return replace(_minus(f), text="- " + f.within(_POWER), level=_SIGNED)


def _minus(f: Term) -> Term:
    return apply("Times", literal(-1), f)


def _less(f: Term, g: Term) -> Term:
    return _node("Compare", f, g, detail="Less")


def _if(test: Term, yes: Term, no: Term) -> Term:
    if test.node == "Not":
        return _if(test.parts[0], no, yes)
    if test.node == "And":
        return _if(test.parts[0], _if(test.parts[1], yes, no), no)
    return _node("Branch", *test.parts, yes, no, detail=test.detail)


def indicator(relation: str, f: Term, g: Term) -> Term:
    return _node("Branch", f, g, literal(1), literal(0), detail=relation)


def factorial(m: Term) -> Term:
    return _node("Factors", literal(1), m, detail=1)


def _root(f: Term) -> Term:
    if f.reads:
        raise NoEvidence("it takes a square root that depends on the state")
    root = Term("root", (f,), None, f"Real (R_sqrt.sqrt (value {f.within(0)} [] 0))", _APPLIED)
    return _if(_less(f, literal(0)), apply("Over", literal(1), literal(0)), root)


_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "sum": lambda f: _node("Sum", f),
    "prod": lambda f: _node("Product", f),
    "count": lambda m: _node("Sum", indicator("Equal", term_of(Name("n_j")), m)),
    "min": lambda f, g: _if(_less(g, f), g, f),
    "max": lambda f, g: _if(_less(f, g), g, f),
    "abs": lambda f: _if(_less(f, literal(0)), _minus(f), f),
    "floor": lambda f: _node("Floor", f),
    "ceil": lambda f: _negative(_node("Floor", _minus(f))),
    "rf": lambda x, m: _node("Factors", x, m, detail=1),
    "ff": lambda x, m: _node("Factors", x, m, detail=-1),
    "factorial": factorial,
    "over_factorial": lambda m: replace(_node("Factors", literal(0), _minus(m), detail=-1), of=m),
    "Gamma": lambda m: factorial(apply("Minus", m, literal(1))),
    "binomial": lambda x, m: apply("Over", _node("Factors", x, m, detail=-1), factorial(m)),
    "sqrt": _root,
    "integer": lambda f: _node("Compare", f, literal(0), detail="WholeApart"),
    "not": lambda test: _node("Not", test),
    "if": _if,
}


def term_of(x: Expression) -> Term:
    """Translate a formula or a condition, or raise `NoEvidence`.

    >>> from ...formulas.reading import read_formula
    >>> term_of(read_formula("max(m - k, 0)/(2 n_j)^2")).text
    'max ($m - k) 0 / (2 * n_j) ^ 2'
    """
    return replace(_term_of(x), source=x)


def _term_of(x: Expression) -> Term:
    match x:
        case Number(value):
            above = literal(value.numerator)
            return (
                above if value == above.detail else apply("Over", above, literal(value.denominator))
            )
        case Name(name):
            return Term("name", (), name, name if name in STATE else MARK + identifier(name))
        case Call("+", (first, *rest)):
            return reduce(_plus, rest, term_of(first))
        case Call("*", factors):
            return reduce(lambda f, g: apply("Times", f, g), map(term_of, factors))
        case Call("/", (top, bottom)):
            return _quotient(term_of(top), bottom)
        case Call("neg", (inner,)):
            return _negative(term_of(inner))
        case Call("^", arguments):
            f, g = map(term_of, arguments)
            return Term("Factors", (f, g), 0, f"{f.within(0)} ^ {g.within(0)}", _POWER)
        case Call("<" | "<=" | "==" | "!=" as sign, arguments):
            return _comparison(sign, *map(term_of, arguments))
        case Call("and", ()):
            return replace(_less(literal(0), literal(1)), text="everywhere", level=0)
        case Call("and" | "or" as word, (*tests, last)):
            return reduce(lambda t, s: _joined(word, term_of(s), t), tests[::-1], term_of(last))
        case Call("min" | "max" as name, (first, *rest)):
            return reduce(lambda f, g: _function(name, [f, term_of(g)]), rest, term_of(first))
        case Call("sum over" | "prod over" as name, (body, Name(index), first, last)):
            inside = tuple(map(term_of, (body, first, last)))
            each = f"(fun {MARK}{identifier(index)} : number => ({inside[0].text})%formula)"
            text = " ".join([name.replace(" ", "_"), each, *(x.within(0) for x in inside[1:])])
            return Term("Indexed", inside, (name == "sum over", index), text, _APPLIED)
        case Call("count", (m,)) if term_of(m).reads & {"n_j", "j"}:
            raise NoEvidence(f"{plain(x)} reads one block in counting the others")
        case Call(name, arguments) if name in _FUNCTIONS:
            return _function(name, list(map(term_of, arguments)))
    raise NoEvidence(f"the Coq library has no {x.function}")


def _function(name: str, arguments: list[Term]) -> Term:
    spelt = name.capitalize() if name in ("if", "not") else name
    return _called(spelt, arguments, _FUNCTIONS[name](*arguments))


def _quotient(f: Term, bottom: Expression) -> Term:
    """To divide by (m - k)!, which comes to a pole as k grows, is to multiply by 1/(m - k)!."""
    match bottom:
        case Call("factorial" | "Gamma" as name, (x,)) if _falls(bottom):
            m = term_of(x) if name == "factorial" else apply("Minus", term_of(x), literal(1))
            return apply("Times", f, replace(_function("over_factorial", [m]), source=bottom))
        case Call("*", factors) if _falls(bottom):
            return reduce(_quotient, factors, f)
    return apply("Over", f, term_of(bottom))


def _falls(x: Expression) -> bool:
    """Say whether it has, as a factor, a factorial in which all that varies is subtracted."""
    match x:
        case Call("*", factors):
            return any(map(_falls, factors))
        case Call("factorial" | "Gamma", (Call("+", terms),)):
            varying = [y for y in terms if free_names(y) & {*STATE}]
            return bool(varying) and all(getattr(y, "function", "") == "neg" for y in varying)
    return False


def _plus(f: Term, x: Expression) -> Term:
    match x:
        case Call("neg", (inner,)):
            return apply("Minus", f, term_of(inner))
    return apply("Plus", f, term_of(x))


def _comparison(sign: str, f: Term, g: Term) -> Term:
    test = {"<": _less(f, g), "<=": _less(g, f)}.get(sign, _node("Compare", f, g, detail="Equal"))
    text = f"{f.text} {sign.replace('!=', '<>')} {g.text}"
    return replace(_node("Not", test) if sign in ("<=", "!=") else test, text=text, level=_COMPARED)


def _joined(word: str, s: Term, t: Term) -> Term:
    if word == "and":
        return Term("And", (s, t), None, rf"{s.within(_COMPARED)} /\ {t.within(_AND)}", _AND)
    neither = _node("And", _node("Not", s), _node("Not", t))
    right = t.within(_OR if t.level == _OR else _COMPARED)
    return Term("Not", (neither,), None, rf"{s.within(_COMPARED)} \/ {right}", _OR)
