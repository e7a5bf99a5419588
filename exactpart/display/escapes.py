"""Keep text as text in each language that the package writes."""

import html
import re
import unicodedata

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# An underscore between letters, as in n_j, marks nothing up.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^( *\d*)([-+.)])(?= )")
_BLOCK_SIZE = re.compile(r"(?<![A-Za-z_])n_j(?![A-Za-z0-9_])")

_SMALL_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_MATH = (
    {chr(code): "\\" + name for code, name in enumerate(_SMALL_GREEK.split(), ord("α"))}
    | {"Γ": r"\Gamma", "Δ": r"\Delta", "Θ": r"\Theta", "Λ": r"\Lambda", "Ξ": r"\Xi", "Π": r"\Pi"}
    | {"Σ": r"\Sigma", "Υ": r"\Upsilon", "Φ": r"\Phi", "Ψ": r"\Psi", "Ω": r"\Omega", "ο": "o"}
    | {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∝": r"\propto", "∈": r"\in"}
    | {"−": "-", "·": r"\cdot", "×": r"\times", "±": r"\pm", "√": r"\surd", "∞": r"\infty"}
    | {"∑": r"\sum", "∏": r"\prod", "→": r"\to", "ϵ": r"\epsilon", "ϕ": r"\phi", "⁄": "/"}
    | {"⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil"}
    | {"<": "<", ">": ">", "|": "|", "{": r"\{", "}": r"\}", "\\": r"\backslash"}
)
_LATEX = (
    {character: rf"\ensuremath{{{command}}}" for character, command in _MATH.items()}
    | {character: "\\" + character for character in "#$%&_"}
    # After the \\ that ends a row, a bare [ or * would be read as part of that command.
    | {character: "{" + character + "}" for character in "[]*`"}
    | {"^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': "''"}
    | {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
)
_IN_MATH = str.maketrans(
    {character: f"{command} " for character, command in _MATH.items() if not character.isascii()}
    | {"Σ": r"\sum ", "…": r"\dots ", "⋯": r"\cdots ", "²": "^2", "³": "^3", "′": "'"}
    | {"₁": "_1", "₂": "_2"}
)
_IN_MARKDOWN = {"\\\\": r"\cr ", r"\{": r"\lbrace ", r"\}": r"\rbrace ", "|": r"\vert "}
_IN_MARKDOWN |= {r"\,": " ", r"\;": r"\ ", "*": r"\ast ", r"\mbox": r"\text"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc")
)


def one_line(text: str) -> str:
    """Put a space for each line break, and for anything else that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def html_text(text: str) -> str:
    """Escape text for HTML."""
    return html.escape(one_line(text))


def ascii_html(markup: str) -> str:
    """A fragment of HTML cannot declare its encoding, so α is written as a character reference."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()


def markdown_text(text: str) -> str:
    r"""Escape text for Markdown, in a table's cell or as a paragraph.

    >>> print(markdown_text("n_j*|x|"))
    n_j\*\|x\|
    """
    return _LIST_MARKER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def markdown_math(source: str) -> str:
    r"""Put LaTeX between dollars, as GitHub, Jupyter and Pandoc all read it.

    Markdown may take a backslash before a punctuation mark for its own escape, and a bar for the
    end of a cell. So each such command is replaced by one that is spelt with letters.

    >>> print(markdown_math(r"\{ |x| \} "))
    $\lbrace \vert x\vert \rbrace$
    """
    safe = re.sub(r"\\[\\{},;]|[|*]|\\mbox", lambda found: _IN_MARKDOWN[found[0]], source)
    return f"${' '.join(safe.split())}$"


def dot_text(*lines: str) -> str:
    """Quote lines of text as one string of Graphviz, which expands backslashes and entities."""
    table = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    # Graphviz reads at most 16 kB between two quotes, and joins strings with +.
    pieces = [re.findall(".{1,2000}", one_line(line)) for line in lines]
    return '"' + r"\n".join('" + "'.join(x.translate(table) for x in line) for line in pieces) + '"'


def latex_text(text: str) -> str:
    r"""Escape text for LaTeX, in ASCII. A character that it lacks is shown by its code point.

    >>> print(latex_text("Pólya: 5% of α²"))
    P\'{o}lya: 5\% of \ensuremath{\alpha}\textsuperscript{2}
    """
    pieces = _BLOCK_SIZE.split(unicodedata.normalize("NFC", one_line(text)))
    return r"\ensuremath{n_j}".join("".join(map(_latex_character, piece)) for piece in pieces)


def latex_math(text: str) -> str:
    r"""Give LaTeX for the package's own mathematics, written in Unicode with _ and ^.

    >>> print(latex_math("Σ_j p_j(c + new) ≥ 0"))
    \sum _j p_j(c + \mathrm{new}) \ge  0
    """
    upright = re.sub(r"(?<![\\A-Za-z])[A-Za-z]{3,}", r"\\mathrm{\g<0>}", text)
    # TeX puts a space after a comma, unless it is in braces as it must be in 1,000.
    return re.sub(r"(?<=\d),(?=\d{3})", "{,}", upright).translate(_IN_MATH)


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if base == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"
    written = _latex_character(base)
    for mark in marks:
        if mark in _ACCENTS:
            written = f"\\{_ACCENTS[mark]}{{{written}}}"
        else:
            written += _latex_character(mark)
    kind = unicodedata.decomposition(character).split(" ")[0]
    command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind)
    return f"{command}{{{written}}}" if command else written
