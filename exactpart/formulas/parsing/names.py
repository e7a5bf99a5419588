"""The names in a formula: one spelling for each, and the slips that only look like parameters.

Any name other than n, k, n_j and j is a parameter. So a slip such as K for k, or ksigma for
k*sigma, would silently give another model, and a true verdict about the wrong rule. Such names are
refused, with a guess at what was meant. A guess only ever goes into a message.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...errors import FormulaError
from ..expression import STATE
from .characters import respell
from .refusals import excerpt
from .vocabulary import FUNCTIONS

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma
    tau upsilon phi chi psi omega Delta Theta Lambda Xi Phi Psi Omega pi Gamma"""
#: The letter of each name.
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξρστυφχψωΔΘΛΞΦΨΩπΓ", strict=True))
CONSTANTS = frozenset({"pi", "e"})
MAX_NAME = 100  # characters

_SPELT_OUT = {glyph: name for name, glyph in GREEK.items()} | {"ς": "sigma", "ell": "l"}
_SPELT_OUT |= {f"var{name}": name for name in ("epsilon", "theta", "kappa", "rho", "sigma", "phi")}
_GLYPHS = "".join(GREEK.values()) + "ς"
#: The LaTeX commands that are names.
COMMANDS = frozenset(GREEK) | {name for name in _SPELT_OUT if name.isascii()}

# A Greek letter is a name by itself, so that kσ is a product; Latin letters run on.
_SUBSCRIPT = r"(?:_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|[A-Za-z0-9]*))"
NAME = (
    rf"(?:\\[A-Za-z]+|[{_GLYPHS}][0-9]*|[A-Za-z][A-Za-z0-9]*)"
    rf"(?:(?<=_)[{_GLYPHS}]|{_SUBSCRIPT})*"
)

_WORDS = """and or not if else for in is integer integers real positive negative nonnegative
    nonpositive nonzero inf Inf infty infinity Infinity oo zoo nan NaN NA None NULL null
    True False TRUE FALSE true false"""
#: Words of conditions, and what programs print for no number.
RESERVED = frozenset(_WORDS.split())

#: Near misses, which are refused, and what each was probably meant for.
_PROBABLY = {
    "N": "n",
    "K": "k",
    "J": "j",
    "E": "e",
    "Pi": "pi",
    "PI": "pi",
    "K_n": "k",
    "k_n": "k",
    "M_PI": "pi",
    "M_E": "e",
}
#: Names that are allowed for a parameter, though they usually mean something of the state.
_USUALLY = {
    name: meaning
    for names, meaning in {
        "i": "an index: write j for a block's position, or n + 1 for the arriving item's",
        "I": "an indicator: write if(condition, 1, 0)",
        "singletons": "the number of blocks of size 1: write count(1)",
        "blocks clusters tables species K_plus": "the number of blocks: write k",
        "items customers obs n_tot n_total": "the number of items: write n",
        "size sizes counts block_size cluster_size table_size": "a block's size: write n_j",
    }.items()
    for name in names.split()
}
#: What a name such as ksigma may have been run together from, the longest first.
_PIECES = sorted(
    {*STATE, "nj", "N", "K", *GREEK, "log", "ln", "sqrt", "exp"}, key=lambda x: (-len(x), x)
)
_PIECE = re.compile(f"(?:{'|'.join(_PIECES)}|[A-Za-z])(?:_?[0-9]+)?")


def canonical_name(name: str) -> str:
    r"""Give the one ASCII spelling of a name.

    >>> [canonical_name(name) for name in ("α₀", r"\alpha_{0}", "alpha_0", "nj", "σ")]
    ['alpha0', 'alpha0', 'alpha0', 'n_j', 'sigma']
    """
    text = respell(name)[0].strip().strip("$")
    text = re.sub(r"\\(?:text|mathrm|mathit|rm)\b", "", text)
    if len(text) <= MAX_NAME and re.fullmatch(NAME, text):
        # Drop LaTeX's marks, spell Greek letters out, and write alpha_0 as alpha0.
        text = re.sub(r"[\\{}$\s]", "", text)
        text = re.sub(f"[{_GLYPHS}]|[A-Za-z]+", lambda x: _SPELT_OUT.get(x[0], x[0]), text)
        text = re.sub(r"^([A-Za-z]+)_(?=[0-9]+$)", r"\1", text)
        if re.fullmatch("[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*|lambda_", text):
            return {"nj": "n_j", "lambda_": "lambda"}.get(text, text)
    raise FormulaError(
        f'"{excerpt(name)}" is not a name: use up to {MAX_NAME} Latin letters and digits,'
        " or a Greek letter, with a subscript if you like."
    )


def slip(name: str) -> str | None:
    """Say why a canonical name is not taken for a parameter, if it is not.

    >>> slip("ksigma")
    'ksigma is probably k*sigma; write that, or give the parameter another name'
    >>> slip("kappa")
    """
    if name in STATE or name in CONSTANTS:
        return None
    if name in FUNCTIONS:
        return f"{name} is a function: write {name}(...), or give the parameter another name"
    if name in RESERVED:
        return f"{name} is neither a number nor a parameter's name"
    if meant := _probably(name):
        return f"{name} is probably {meant}; write that, or give the parameter another name"
    if re.fullmatch(r"[A-Za-z0-9]+_(?:[ijnk]{1,2}|n_j)", name):
        return indexed(name)
    return None


def usual_meaning(name: str) -> str | None:
    """Say what books or programs mean by a name that could also be a parameter's.

    >>> usual_meaning("m1"), usual_meaning("theta1")
    ('the number of blocks of size 1: write count(1)', None)
    """
    if found := re.fullmatch(r"[mMf]([1-9][0-9]*)|[mMf]_([a-z])|[KN]([1-9][0-9]*)", name):
        size = found[1] or found[2] or found[3]
        return f"the number of blocks of size {size}: write count({size})"
    stem = re.sub("^(?:number|num|[nNkK])_?(?:of_)?", "", name).lower()
    return _USUALLY.get(name) or _USUALLY.get(stem if len(stem) > 1 else "")


def indexed(name: str) -> str:
    """Say what to do about a name such as V_{n,k}."""
    return (
        f"{excerpt(name)} looks as if it varies with the state; write its formula,"
        " or write a function such as f(n_j) and declare it with --unknown f"
    )


def multiplies_bracket(name: str, inside: frozenset[str]) -> bool:
    """Say whether name(...) can only be a product, given the names inside the bracket.

    No function is applied to its own name, so α(α + 1) is a product; but γ(γ + 1) may be Γ(γ + 1).
    """
    return name in STATE or (name in inside and name != "gamma")


def unknown_names(unknown: str | Iterable[str]) -> frozenset[str]:
    """Give the canonical names of the functions that are declared unknown."""
    names = frozenset(map(canonical_name, [unknown] if isinstance(unknown, str) else unknown))
    if taken := names & {*STATE, *CONSTANTS, *FUNCTIONS, *RESERVED}:
        raise FormulaError(f"unknown={min(taken)!r} already has a meaning; choose another name.")
    return names


def _probably(name: str) -> str | None:
    """Guess what was meant by a near miss of the state's names, or by names run together."""
    if name in _PROBABLY:
        return _PROBABLY[name]
    if re.fullmatch(r"[nN]_[A-Za-z]|ni|[nN][iI]|N[jJ]|nJ", name):
        return "n_j"
    if re.fullmatch(r"n[1-9][0-9]*", name):
        as_power = "" if name == "n1" else f" or n^{name[1:]}"
        return f"n_j or count({name[1:]}){as_power}"
    if power := re.fullmatch(r"n_?j([0-9]+)", name):
        return f"n_j^{power[1]}"
    if applied := re.fullmatch(r"(log|ln|sqrt|exp)([0-9]+)", name):
        return f"{applied[1]}({applied[2]})"
    pieces = _PIECE.findall(name)
    if len(pieces) < 2 or "".join(pieces) != name:
        return None
    stems = [piece.rstrip("_0123456789") for piece in pieces]
    state = sum(stem in STATE or stem in ("nj", "N", "K") for stem in stems)
    strangers = sum(stem not in _PIECES for stem in stems)
    # Two stray letters make a word, such as "rank"; one is a parameter, as in "kd".
    if strangers > min(state, 1):
        return None
    if stems[0] in FUNCTIONS:
        return f"{pieces[0]}({'*'.join(pieces[1:])})"
    return "*".join(pieces) + (" or n_j" if name == "nk" else "")
