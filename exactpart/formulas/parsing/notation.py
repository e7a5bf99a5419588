r"""The signs and set phrases that people type, and advice on those that are not in the language.

These are the tables and patterns by which `lexing` cuts a text into tokens. The text has been
respelt before, so that ≤ is already <= and ∑ is \sum.
"""

from __future__ import annotations

import re

from .names import COMMANDS
from .refusals import excerpt

# Each line has a kind of token, the meaning of one token of that kind, and its spellings.
_SPELLINGS = r"""
SIGN      +         +
SIGN      -         -
TIMES     *         * \cdot \times \ast
TIMES     /         / \div
POWER     ^         ^ **
BANG      !         !
PREFIX    sqrt      \surd
PAIR      Fraction  \frac \dfrac \tfrac \cfrac \nicefrac
PAIR      binomial  \binom \dbinom \tbinom
RELATION  <         < \lt
RELATION  <=        <= \le \leq \leqslant
RELATION  >         > \gt
RELATION  >=        >= \ge \geq \geqslant
RELATION  ==        = ==
RELATION  !=        != <> \ne \neq
AND       and       and AND & && \land \wedge
OR        or        or OR \lor \vee
NOT       not       not NOT \neg \lnot
IF        if        if
ELSE      else      else
COMMA     ,         , ;
DOTS      ..        .. ...
BAR       |         | \vert
OPEN      (         (
OPEN      [         [ \lbrack
OPEN      {         { \{ \lbrace
OPEN      |         \lvert
OPEN      ⌊         \lfloor
OPEN      ⌈         \lceil
CLOSE     )         )
CLOSE     ]         ] \rbrack
CLOSE     }         } \} \rbrace
CLOSE     |         \rvert
CLOSE     ⌋         \rfloor
CLOSE     ⌉         \rceil
"""
#: Each spelling of a sign, with its kind of token and its meaning.
SYMBOLS = {
    text: (kind, meaning)
    for kind, meaning, *texts in map(str.split, _SPELLINGS.strip().splitlines())
    for text in texts
}
#: The next piece that may be a sign: a LaTeX command, a word, a sign of several characters, or one.
SYMBOL = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z][A-Za-z0-9_]*|\*\*|//|[<>=!]=|<>|&&|\{,\}|\.\.\.?|.")
#: The bracket that closes each opening one.
CLOSERS = dict(zip("([{|⌊⌈", ")]}|⌋⌉"))

_END = "(?![A-Za-z])"  # of a LaTeX command
#: White space, and the LaTeX that changes only how a formula looks.
GAP = re.compile(
    r"(?:[\s$]+|\\[,;:!()\[\]\s]"
    rf"|\\(?:left|right|[bB]igg?[lr]?|q?quad|(?:display|text)style){_END})*+"
)
#: A change of font, as in \mathrm{log}: its opening (group 1) and its contents (2).
_FONT = re.compile(
    r"(\\(?:math(?:rm|it|bb|bf|sf)|text(?:rm|it)?|mbox|operatorname)\s*\{)([^{}]*)\}"
)

#: The "np." or "scipy.special." before a function.
MODULE = re.compile(r"(?:(?:math|np|numpy|scipy|special|sp|sympy|mp|mpmath|Math)\.)+(?=[A-Za-z])")
SIZE_BY_INDEX = re.compile(r"n\[j\]")
#: R's 3L, C's 0.5f and Fortran's 1.5d0 are plain numbers there.
TYPED_NUMBER = re.compile(
    r"([0-9._]+(?:[eE][+-]?[0-9]+)?(?=L)|[0-9]*\.[0-9]*|[0-9]+(?=[dD]0))"
    r"(LL?|[fF][0-9]*|[dD][0-9]+)(?![\w(])"
)
#: A bar with a comparison before the next bar is R's or NumPy's `or`, and opens no absolute value.
BAR_AS_OR = re.compile(r"\|(?:(?![iI]f|where)[^|])*?(?:[<>=]|\\[lgn]eq?\b|\bin\b)")
#: A hexadecimal, octal or binary numeral.
OTHER_BASE = re.compile(r"0[xob][0-9]|0x[A-Fa-f]")
INFINITY = re.compile(r"[+-]?\s*(?:\\infty|(?:(?:math|np)\.)?(?:[iI]nf(?:inity)?|oo)(?!\w))")
#: \sum or \prod, with any limits that only say that j runs over the blocks.
BIG_OPERATOR = re.compile(
    rf"(?:\\(?:sum|prod){_END}|(?:sum|prod)(?=_(?:\{{|j{_END})))(?:\s*\\(?:no)?limits)?"
    r"(?:\s*_\s*\{\s*j\s*=\s*1\s*\}\s*\^\s*(?:k|\{\s*k\s*\})|\s*_\s*(?:j|\{\s*j\s*\}))?"
)

_IN = rf"(?:\\(?:not\s*\\?)?in{_END}|(?:is\s+)?(?:not\s+)?in\b)"
_SIGN = r"positive|negative|non-?negative|non-?positive|non-?zero"
IN = re.compile(_IN)
#: `in Z`, `is a positive integer`, `real` and the like. The first form has the groups `in`, a
#: `letter` and a `mark`, as in Z_{>0}. The second has `not`, and a `sign` or a `noun` or both.
SET = re.compile(
    rf"(?P<in>{_IN})[\s$]*(?P<letter>[ZNR])(?P<mark>[\s$]*[_^]?(?:\{{[^{{}}]*\}}|[+*0]))?(?!\w)"
    r"|(?:(?=is\s|not\s)|(?!a\s))"  # with no verb before it, `a` is the parameter
    r"(?:is\s+)?(?P<not>not\s+|non-?(?=integer))?(?:an?\s+)?"
    rf"(?=(?:{_SIGN}|integer|whole|real|natural))(?P<sign>{_SIGN})?\s*"
    r"(?P<noun>integers?|whole\s+numbers?|(?:real|natural)(?:s|\s+numbers?)?)?(?<=[a-z\s])"
    r"(?(sign)|(?(noun)|(?!)))(?:(?<=\s)|\b)"
)
#: After `m`, this is "m is a positive integer", or else the product m*a is.
ARTICLE_OR_FACTOR = re.compile(
    rf"(?<=\s)a\s+(?:(?:{_SIGN})\s+integer|(?:(?:{_SIGN})\s+)?(?:whole|real|natural))"
)

DOTS = "dots cannot be filled in; write prod(x, i=1..n), rf(x, m) or m integer, m >= 1"
#: What to say of a text that begins with each pattern.
_ADVICE = {
    r"\{,\}": "this is a decimal comma; write a decimal point",
    r"_\{?\+": "write max(x, 0) for a positive part",
    r"//": "write floor(a/b) for a whole quotient",
    r"%|\\[bp]?mod": "write a - b*floor(a/b) for a remainder, and 0.05 for 5%",
    r"_[\s{(]*[^_]|\\overline|\\underline|\\uparrow|\\downarrow": (
        "write rf(x, m) for a rising factorial and ff(x, m) for a falling one;"
        " any other subscript must touch its name"
    ),
    r"\\[lc]?dots": DOTS,
    r"\\over$": r"write \frac{a}{b}",
    r"\\choose": r"write \binom{a}{b}",
    r"\\begin": "write cases as if(condition, a, b)",
    r"\\propto|∝": "give only the formula on the right of the sign",
    r"[\"'“”‘’`]": "quotes and primes are not part of a formula",
}
#: The letter of each of Python's escapes, and the LaTeX commands that may have lost their start so.
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv"))
_ESCAPED = {*COMMANDS, "right", "text", "big", "bigl", "bigr"} | {
    text[1:] for text in SYMBOLS if text[0] == "\\" and text != r"\ne"
}


def stray(rest: str) -> str:
    """Say what is wrong with a text that begins with no token."""
    for pattern, advice in _ADVICE.items():
        if re.match(pattern, rest):
            return advice
    if command := re.match(r"\\[A-Za-z]+", rest):
        return f"the LaTeX command {excerpt(command[0])} is not part of a formula"
    shown = f'"{rest[0]}"' if rest[0].isprintable() else "the character"
    code = "" if "!" <= rest[0] <= "~" else f" (U+{ord(rest[0]):04X})"
    return f"{shown}{code} is not part of a formula"


def without_fonts(text: str) -> str:
    r"""Blank out \mathrm{...} and its like, leaving every other character in its place."""
    return _FONT.sub(_unwrapped, text)


def _unwrapped(font: re.Match[str]) -> str:
    """Keep the braces of a subscript or an exponent. Elsewhere a dollar ends the word."""
    blank = " " * (len(font[1]) - 1)
    if font.string[font.start() - 1 : font.start()] in ("_", "^"):
        return f"{{{blank}{font[2]}}}"
    return f"{blank} {font[2]}$"


def swallowed_backslash(text: str) -> tuple[int, str] | None:
    r"""Find a LaTeX command whose start Python read as an escape, as "\theta" is a tab and "heta".

    >>> swallowed_backslash("1 + \theta")
    (4, 'theta')
    """
    for match in re.finditer("([\a\b\f\n\r\t\v])([a-z]+)", text):
        if (command := _ESCAPES[match[1]] + match[2]) in _ESCAPED:
            return match.start(), command
    return None
