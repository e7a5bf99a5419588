"""A formula in the few operations that the library's lemmas know.

An `Expression` is a formula as it was read. A `Term` has the same value wherever that is defined,
and nothing in it is simplified, but it is built from fewer kinds of node:

    literal                    a whole `number`
    name                       n, k, n_j, j, a parameter or an index, by its `name`
    Plus, Minus, Times, Over   f + g, f - g, f g, f/g
    Factors                    x (x + h) ⋯ (x + (m - 1) h), of the parts x, m and the `number` h.
                               For m < 0 it is 1/((x - h) ⋯ (x + m h)). So h = 0 gives x^m.
    Floor, root                the floor of f, and the square root of a constant f >= 0
    Sum, Product               of f over the blocks
    sum over, prod over        of f over the index `name`, from the second part to the third
    Branch                     of f, g, yes, no: `yes` if f and g stand in the relation `name`
    Compare, Not, And          conditions. The relations are Less, Equal and WholeApart (f - g is
                               a whole number).

So min, max, abs and `if` are branches, and powers and factorials are `Factors`. Each translation
below mirrors a definition of the module `Syntax` in Formulas.v. If one did not, Coq would reject
the file, since its theorem shows the formula as it was typed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

from flint import fmpq

from ...arithmetic.values import ONE, ZERO
from ...errors import LimitError, UndecidedError
from ...formulas.expression import (
    BLOCK,
    INDEXED,
    STATE,
    Call,
    Expression,
    Name,
    Number,
    free_names,
    is_call,
    is_index,
)
from ...formulas.printing import plain

_MAX_DEPTH = 80  # a term is walked by recursion, several calls to a level


class NoEvidence(Exception):
    """None was found. The message says what is in the way."""


#: All that may end a search for evidence. None of these says anything about the model.
NO_EVIDENCE = NoEvidence, LimitError, UndecidedError


@dataclass(frozen=True, eq=False)
class Term:
    """One of the nodes above, with its parts. Two terms are equal only if they are one object."""

    node: str
    parts: Sequence[Term]
    name: str
    number: fmpq
    depth: int  # 1 for a node with no parts
    typed: tuple[str, Sequence[Term]] | None = None  # the function that it expands, as in min(f, g)
    source: Expression | None = None  # the formula that it translates, for messages

    @cached_property
    def reads(self) -> set[str]:
        """Which of n, k, n_j, j and the indices it reads. To read the blocks is to read n."""
        if self.name in STATE or (self.node == "name" and is_index(self.name)):
            return {self.name}
        inside = {name for part in self.parts for name in part.reads}
        if self.node in ("Sum", "Product"):
            return inside - BLOCK | {"n"}
        return inside - {self.name}  # a sum over an index binds it

    @property
    def written(self) -> tuple[str, Sequence[Term]]:
        """Its outermost function and that function's arguments, as a reader is to see them."""
        return self.typed or (self.node, self.parts)

    @property
    def key(self) -> Hashable:
        """The same for two terms that are written alike."""
        function, arguments = self.written
        return function, self.name, self.number, *(x.key for x in arguments)

    @property
    def is_zero(self) -> bool:
        return self.node == "literal" and self.number == 0

    def of(self, *parts: Term) -> Term:
        """Give the same kind of node, with other parts."""
        return _node(self.node, *parts, name=self.name, number=self.number)

    def at(self, index: str, value: int) -> Term:
        """Put a whole number for an index."""
        if index not in self.reads:
            return self
        if self.node == "name":
            return _literal(value)
        typed = None
        if self.typed and self.typed[0] != "neg":  # Coq would read "- 3" as one numeral
            typed = self.typed[0], [x.at(index, value) for x in self.typed[1]]
        return replace(self, parts=[x.at(index, value) for x in self.parts], typed=typed)


def _node(node: str, *parts: Term, name: str = "", number: fmpq = ZERO) -> Term:
    depth = 1 + max((x.depth for x in parts), default=0)
    if depth > _MAX_DEPTH:
        raise NoEvidence(f"it has more than {_MAX_DEPTH} operations, each on the last's result")
    return Term(node, parts, name, number, depth)


plus = partial(_node, "Plus")
minus = partial(_node, "Minus")
_times = partial(_node, "Times")
_divided = partial(_node, "Over")
_rising = partial(_node, "Factors", number=ONE)
_falling = partial(_node, "Factors", number=-ONE)
_less = partial(_node, "Compare", name="Less")
_equal = partial(_node, "Compare", name="Equal")
_not = partial(_node, "Not")
_and = partial(_node, "And")
_floor = partial(_node, "Floor")
_sum = partial(_node, "Sum")


def term_of(x: Expression) -> Term:
    """Translate a formula or a condition, or raise `NoEvidence`.

    >>> from ...formulas.reading import read_formula
    >>> term = term_of(read_formula("max(m - k, 0)"))
    >>> term.node, term.name, [part.node for part in term.parts]
    ('Branch', 'Less', ['Minus', 'literal', 'literal', 'Minus'])
    """
    return replace(_translated(x), source=x)


def _translated(x: Expression) -> Term:
    match x:
        case Number(value):
            if value.denominator == 1:
                return _literal(value.numerator)
            return _divided(*map(_literal, value.as_integer_ratio()))
        case Name(name):
            return _node("name", name=name)
        case Call("+", (first, *rest)):
            return reduce(_added, rest, term_of(first))
        case Call("*", factors):
            return reduce(_times, map(term_of, factors))
        case Call("/", (above, below)):
            return _over(term_of(above), below)
        case Call("and", ()):
            return _function("everywhere")
        case Call("and" | "or" as word, (*tests, last)):  # these are nested to the right
            return reduce(lambda t, s: _function(word, term_of(s), t), tests[::-1], term_of(last))
        case Call("min" | "max" as name, (first, *rest)):
            return reduce(lambda f, g: _function(name, f, term_of(g)), rest, term_of(first))
        case Call(name, (body, Name(index), first, last)) if name in INDEXED:
            return _node(name, *map(term_of, (body, first, last)), name=index)
        case Call("count", (m,)) if term_of(m).reads & BLOCK:
            raise NoEvidence(f"{plain(x)} reads one block in counting the others")
        case Call("neg", (inner,)):
            f = term_of(inner)
            if f.node == "literal":  # Coq reads -3 as one numeral
                return replace(f, number=-f.number)
            return _function("neg", f)
        case Call(name, arguments) if name in _MEANINGS:
            return _function(name, *map(term_of, arguments))
    raise NoEvidence(f"the Coq library has no {x.function}")


def _function(name: str, *arguments: Term) -> Term:
    return replace(_MEANINGS[name](*arguments), typed=(name, arguments))


def _literal(z: int) -> Term:
    return _node("literal", number=fmpq(z))


NOTHING = _literal(0)


def _added(f: Term, x: Expression) -> Term:
    """A formula holds a - b as a + neg(b)."""
    if is_call(x, "neg"):
        return minus(f, term_of(x.arguments[0]))
    return plus(f, term_of(x))


def negative(f: Term) -> Term:
    return _times(_literal(-1), f)


def _over(f: Term, below: Expression) -> Term:
    """To divide by (m - k)!, which comes to a pole as k grows, is to multiply by 1/(m - k)!."""
    match below:
        case Call("factorial" | "Gamma" as name, (x,)) if _falls(below):
            m = term_of(x) if name == "factorial" else minus(term_of(x), _literal(1))
            return _times(f, replace(_function("over_factorial", m), source=below))
        case Call("*", factors) if _falls(below):
            return reduce(_over, factors, f)
    return _divided(f, term_of(below))


def _falls(x: Expression) -> bool:
    """Say whether it has, as a factor, a factorial in which all that varies is subtracted."""
    match x:
        case Call("*", factors):
            return any(map(_falls, factors))
        case Call("factorial" | "Gamma", (Call("+", terms),)):
            return {is_call(y, "neg") for y in terms if free_names(y) & STATE} == {True}
    return False


def factorial(m: Term) -> Term:
    return _rising(_literal(1), m)


def _if(test: Term, yes: Term, no: Term) -> Term:
    """Break a test up, so that each branch makes one comparison."""
    match test.node, test.parts:
        case "Not", [inner]:
            return _if(inner, no, yes)
        case "And", [first, second]:
            return _if(first, _if(second, yes, no), no)
    return _node("Branch", *test.parts, yes, no, name=test.name)


def indicator(relation: str, f: Term, g: Term) -> Term:
    """Give the term that is 1 if f and g stand in that relation, and 0 if not."""
    return _node("Branch", f, g, _literal(1), _literal(0), name=relation)


def _root(f: Term) -> Term:
    """The root of a negative number is undefined, as 1/0 is."""
    if f.reads:
        raise NoEvidence("it takes a square root that depends on the state")
    return _if(_less(f, _literal(0)), _divided(_literal(1), _literal(0)), _node("root", f))


_MEANINGS: dict[str, Callable[..., Term]] = {
    "neg": negative,
    "^": partial(_node, "Factors"),
    "rf": _rising,
    "ff": _falling,
    "factorial": factorial,
    "over_factorial": lambda m: _falling(_literal(0), negative(m)),  # 1/m!, which is 0 for m < 0
    "Gamma": lambda m: factorial(minus(m, _literal(1))),
    "binomial": lambda x, m: _divided(_falling(x, m), factorial(m)),
    "sqrt": _root,
    "floor": _floor,
    "ceil": lambda f: negative(_floor(negative(f))),
    "sum": _sum,
    "prod": partial(_node, "Product"),
    "count": lambda m: _sum(indicator("Equal", _node("name", name="n_j"), m)),
    "if": _if,
    "min": lambda f, g: _if(_less(g, f), g, f),
    "max": lambda f, g: _if(_less(f, g), g, f),
    "abs": lambda f: _if(_less(f, _literal(0)), negative(f), f),
    "<": _less,
    "<=": lambda f, g: _not(_less(g, f)),
    "==": _equal,
    "!=": lambda f, g: _not(_equal(f, g)),
    "integer": lambda f: _node("Compare", f, _literal(0), name="WholeApart"),
    "everywhere": lambda: _less(_literal(0), _literal(1)),
    "not": _not,
    "and": _and,
    "or": lambda s, t: _not(_and(_not(s), _not(t))),
}
