"""A formula in the notation of Formulas.v, so that the theorem shows it as the user typed it.

A `Term` is the formula's tree (../evidence/terms.py). Each of Coq's notations has a level: the
lower, the tighter it binds. An operand is put in brackets if its level is above what its place
allows.
"""

from __future__ import annotations

import re

from ...formulas.expression import STATE, is_index
from ..evidence.terms import Term

_APPLIED, _POWER, _SIGNED, _TIMES, _PLUS, _COMPARED, _AND, _OR = 10, 30, 35, 40, 50, 70, 80, 85
_INFIX = {
    "Times": ("*", _TIMES),
    "Over": ("/", _TIMES),
    "Plus": ("+", _PLUS),
    "Minus": ("-", _PLUS),
    "<": ("<", _COMPARED),
    "<=": ("<=", _COMPARED),
    "==": ("==", _COMPARED),
    "!=": ("<>", _COMPARED),
    "and": ("/\\", _AND),
    "or": ("\\/", _OR),
}
# The words of Coq and of the library. A name of several letters with a capital is a hypothesis.
_TAKEN = re.compile(
    "as|at|by|cofix|else|end|exists|exists2|fix|for|forall|fun|if|in|let|match|mod|return|then|"
    "using|where|with|(lazy|multi)match|"
    "model|range|condition|holds|valid|number|everywhere|exchangeable|weights|(normalised_e|e)?ppf|"
    "integer|(sum|prod)(_over)?|count|min|max|abs|floor|ceil|rf|ff|(over_)?factorial|binomial|sqrt|[A-Z].+"
)


def identifier(name: str) -> str:
    """Spell a parameter in ASCII, so that it is no word of Coq's or of the library's.

    >>> identifier("alpha"), identifier("fun"), identifier("θ")
    ('alpha', "fun'_", "u3b8'")
    """
    if is_index(name):
        return identifier(name[1:]) + "''"
    spelt = re.sub(r"[^A-Za-z0-9_]|^[^A-Za-z]", lambda x: f"u{ord(x[0]):x}'", name)
    return spelt + "'_" if _TAKEN.fullmatch(name) else spelt


def formula_text(term: Term, prefix: str = "", highest: int = _OR) -> str:
    """Write a formula, in brackets if its level is above `highest`.

    The prefix goes before each parameter: a proof calls it by a longer name than its theorem does.

    >>> from ...formulas.reading import read_formula
    >>> from ..evidence.terms import term_of
    >>> formula_text(term_of(read_formula("max(m - k, 0)/(2 n_j)^2")), "the_")
    'max (the_m - k) 0 / (2 * n_j) ^ 2'
    """
    text, level = _with_level(term, prefix)
    return text if level <= highest else f"({text})"


def _with_level(term: Term, prefix: str) -> tuple[str, int]:
    def within(highest: int, x: Term) -> str:
        return formula_text(x, prefix, highest)

    function, arguments = term.written
    head = function
    match function, arguments:
        case "literal", _:
            return str(term.number), _SIGNED if term.number < 0 else 0
        case "name", _:
            return term.name if term.name in STATE else prefix + identifier(term.name), 0
        case "everywhere", _:
            return function, 0
        case "neg", [f]:
            return "- " + within(_POWER, f), _SIGNED
        case "^", [f, g]:
            return f"{within(0, f)} ^ {within(0, g)}", _POWER
        case "root", [f]:
            return f"Real (R_sqrt.sqrt (value {within(0, f)} [] 0))", _APPLIED
        case _, [f, g] if function in _INFIX:
            sign, level = _INFIX[function]
            right, right_level = _with_level(g, prefix)
            if level >= _COMPARED:  # nested to the right, and an `and` in an `or` has brackets
                is_bare = right_level <= _COMPARED or right_level == level
            else:  # nested to the left, and a - (-b) has brackets
                is_bare = _SIGNED != right_level < level
            left = within(min(level, _COMPARED), f)
            return f"{left} {sign} {right if is_bare else f'({right})'}", level
        case "sum over" | "prod over", [body, *arguments]:
            each = f"fun {prefix}{identifier(term.name)} : number => ({within(_OR, body)})%formula"
            head = f"{function.replace(' ', '_')} ({each})"
        case "Factors", _:
            head = f"Apply (Factors ({term.number}))"
        case "Branch", _:
            head = "Branch " + term.name
        case "if" | "not", _:
            head = function.capitalize()
    return " ".join([head, *(within(0, x) for x in arguments)]), _APPLIED
