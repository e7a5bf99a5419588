"""Draw the tree's layout, with matplotlib or as TikZ."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ...errors import LimitError
from ..cells import Cell, latex, latex_cell, pretty
from ..escapes import one_line
from ..notations import in_unicode, latex_sentence
from .labels import UNMARKED_COLOUR, Graph, notes
from .layout import Layout, NodeBox, lay_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FONT = 9.0
_LEADING = 12.0
_LEAST_SCALE = 0.78  # at which that type is 7 points
_PAGE = 470, 650  # points: the text of a letter page with margins of an inch
_CM = 72.27 / 2.54  # points
_NEEDS = r"% Needs \usepackage{amsmath, tikz}."
_PREAMBLE = r"""% Compile this file alone, or \input it.
\ifdefined\tikzpicture\let\closetree\relax\else
\documentclass{article}
\usepackage{amsmath, tikz}
\begin{document}
\setlength{\linewidth}{\maxdimen}\setlength{\textheight}{\maxdimen}
\setlength{\hoffset}{-1in}\setlength{\voffset}{-1in}
\setbox0=\hbox\bgroup
\def\closetree{\egroup\pdfpagewidth=\wd0 \pdfpageheight=\dimexpr\ht0+\dp0\relax
  \shipout\box0 \end{document}}
\fi"""
_NARROWEST_CAPTION = 260.0
# Points in Computer Modern at that size, with the space that TeX puts round an operator.
_GLYPH_WIDTHS = {" ": 1.6, ",": 2.6, "(": 3.6, ")": 3.6, "+": 9.0, "-": 9.0, "−": 9.0}


def draw_tree(graph: Graph, ax: Axes) -> None:
    """Draw the tree on the only axes of a figure, and give the figure the tree's own size."""
    from matplotlib.collections import LineCollection
    from matplotlib.font_manager import FontProperties
    from matplotlib.patches import FancyBboxPatch
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=_FONT)

    @cache
    def advance(character: str) -> float:
        """Twice a character less once leaves out the white space at its sides."""
        once, twice = (
            text_to_path.get_text_width_height_descent(character * i, font, False)[0]
            for i in (1, 2)
        )
        return twice - once

    def write(x: float, y: float, text: str, **style: object) -> None:
        ax.text(x, y, text, {"size": _FONT, "parse_math": False, "usetex": False, **style})

    layout = lay_out(graph, lambda cell: (sum(map(advance, pretty(cell))), _LEADING))
    figure = ax.get_figure(root=True)
    if figure is not None:
        figure.set_layout_engine("none")
        figure.set_size_inches(layout.width / 72, layout.height / 72)
    ax.set(position=(0, 0, 1, 1), xlim=(0, layout.width), ylim=(layout.height, 0))
    ax.set_axis_off()

    colours = [edge.colour or UNMARKED_COLOUR for edge in layout.edges]
    widths = [1.6 if edge.colour else 0.6 for edge in layout.edges]
    routes = [edge.points for edge in layout.edges]
    ax.add_collection(LineCollection(routes, colors=colours, linewidths=widths, zorder=1))
    for boxes, framed in ((layout.labels, False), (layout.nodes, True)):
        for box in boxes:
            frame = FancyBboxPatch(
                (box.x - box.width / 2, box.y - box.height / 2),
                box.width,
                box.height,
                "round, pad=0, rounding_size=3",
                facecolor="white",
                edgecolor=(box.colour or UNMARKED_COLOUR) if framed else "none",
                linewidth=1.6 if box.colour else 0.6,
                clip_on=False,
                zorder=2,
            )
            ax.add_artist(frame)
            for i, cell in enumerate(box.lines):
                baseline = box.y + (i - (len(box.lines) - 1) / 2) * _LEADING + _FONT / 3
                write(box.x, baseline, pretty(cell), ha="center", color=box.colour or "black")

    characters = int(_caption_width(layout) / (0.55 * _FONT))
    title = textwrap.fill(one_line(in_unicode(layout.title)), characters)
    write(0, -_FONT, title, va="bottom", size=_FONT + 1)
    remarks = "\n".join(textwrap.fill(one_line(note), characters) for note in layout.notes)
    write(0, layout.height + _FONT, remarks, va="top", linespacing=1.4)


def tree_tikz(graph: Graph, bare: bool = False) -> str:
    """Write a tikzpicture that may shrink a little to fit its page, or a `bare` one."""
    layout = lay_out(graph, _typeset_size)
    if bare:
        return "\n".join([_NEEDS, *_tikz(replace(layout, title="", notes=notes(graph)))])
    width, height = layout.width * _LEAST_SCALE, layout.height * _LEAST_SCALE
    if width > _PAGE[0] or height > _PAGE[1]:
        raise LimitError(
            f"The tree is too large for a page: in type of 7 points it is {width / _CM:.0f} cm "
            f"wide and {height / _CM:.0f} cm high. Take a smaller n or --merge, write a .pdf or "
            ".tex file, which has its own page, or give --bare (bare=True) and scale it yourself."
        )
    return "\n".join(_fitted(layout))


def tree_tex(graph: Graph) -> str:
    """Write the tikzpicture with a preamble that is skipped inside a document that has TikZ."""
    layout = lay_out(graph, _typeset_size)
    return "\n".join([_PREAMBLE, *_fitted(layout), r"\closetree"])


def _fitted(layout: Layout) -> Iterator[str]:
    """Shrink the picture to fit the page, but never so far that its type is below 7 points."""
    width = max(layout.width, _caption_width(layout)) + 10
    height = layout.height + _LEADING * (2 + 2 * len(layout.notes))  # with its title and notes
    fits = rf"min(1, \linewidth/{width:.0f}, \textheight/{height:.0f})"
    yield _NEEDS
    yield rf"\noindent\pgfmathsetmacro\treescale{{max({_LEAST_SCALE}, {fits})}}%"
    yield r"\scalebox{\treescale}{%"
    yield from _tikz(layout)
    yield "}%"


def _tikz(layout: Layout) -> Iterator[str]:
    def colour(code: str | None) -> str:
        red, green, blue = bytes.fromhex((code or UNMARKED_COLOUR)[1:])
        return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"

    def node(box: NodeBox, style: str) -> str:
        if box.colour:
            style += f", very thick, text={colour(box.colour)}"
        text = r"\\[1.5pt]".join(map(latex_cell, box.lines))
        return rf"\node[{style}] at ({box.x:.1f}, {box.y:.1f}) {{{text}}};"

    yield r"\begin{tikzpicture}[x=1pt, y=-1pt, font=\fontsize{9}{12}\selectfont, draw=gray,"
    yield r"  state/.style={draw, fill=white, rounded corners=3pt, inner sep=2pt, align=center},"
    yield r"  chance/.style={fill=white, inner sep=1.5pt}]"
    for edge in layout.edges:
        style = f"[very thick, draw={colour(edge.colour)}]" if edge.colour else ""
        yield rf"\draw{style} " + " -- ".join(f"({x:.1f}, {y:.1f})" for x, y in edge.points) + ";"
    for box in layout.labels:
        yield node(box, "chance")
    for box in layout.nodes:
        frame = f", draw={colour(box.colour)}" if box.colour else ""
        size = f"minimum width={box.width:.1f}pt, minimum height={box.height:.1f}pt"
        yield node(box, f"state, {size}{frame}")
    paragraph = f"text width={_caption_width(layout):.0f}pt, align=flush left, inner xsep=0pt"
    if layout.title:
        yield rf"\node[above right, {paragraph}] at (0, -3) {{{latex_sentence(layout.title)}}};"
    if remarks := r"\\".join(map(latex_sentence, layout.notes)):
        yield rf"\node[below right, {paragraph}] at (0, {layout.height + 3:.1f}) {{{remarks}}};"
    yield r"\path (current bounding box.north west) +(-4, -4)"
    yield r"  (current bounding box.south east) +(4, 4);"
    yield r"\end{tikzpicture}%"


def _caption_width(layout: Layout) -> float:
    return min(max(layout.width, _NARROWEST_CAPTION), 2 * _NARROWEST_CAPTION)


def _typeset_size(cell: Cell) -> tuple[float, float]:
    """Estimate generously how large TeX will set a cell at 9 points."""
    text = pretty(cell)
    stacked = not isinstance(cell, str) and r"\frac" in latex(cell)
    if stacked and latex(cell).lstrip("-").startswith(r"\frac") and text.count("/") == 1:
        # One fraction is as wide as the wider of its parts, which TeX sets in smaller type.
        return 4 + 0.8 * max(map(_typeset_width, text.split("/"))), 18.0
    return _typeset_width(text), 18.0 if stacked else _LEADING


def _typeset_width(text: str) -> float:
    return sum(_GLYPH_WIDTHS.get(x, 5.8 if x.isalpha() else 4.7) for x in text)
