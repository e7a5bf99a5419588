"""Plots of laws and of samples. Only these heights are floats: a plot needs no more."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ..combinatorics import SetPartition
from ..errors import ExactpartError, InputError, whole_number
from .cells import Cell, is_rational, pretty
from .escapes import one_line
from .files import FilePath, ending, write_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["FIGURE_ENDINGS", "plot_frequencies", "plot_law", "save_figure"]

FIGURE_ENDINGS = (".svg", ".png", ".pdf")

_MOST_PIXELS = 30e6
_MOST_BARS = 80  # more integers than this are drawn as one outline
_MOST_LABELS = 30
_INVISIBLE = 1e-4  # a bar this share of the tallest is under a pixel high
_MOST_TIMES = 1000


def plot_law(
    outcomes: Iterable[Cell],
    probabilities: Iterable[Any],
    *,
    title: str = "",
    xlabel: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw a law as bars, on `ax` or on a new pyplot figure.

    A long range of integers is cut to the window in which bars can be seen. Other outcomes get
    labelled bars: all of them in order or, if they are many, the likeliest.
    """
    law = [(outcome, _height(p)) for outcome, p in zip(outcomes, probabilities, strict=True)]
    if not law:
        raise InputError("There are no outcomes to plot.")
    ax = _new_axes() if ax is None else ax
    if all(getattr(outcome, "denominator", 0) == 1 for outcome, _ in law):
        remark = _integer_bars(ax, {int(outcome): height for outcome, height in law})
    else:
        remark = _labelled_bars(ax, law)
    _finish(ax, title, [xlabel, remark], "Probability")
    return ax


def _height(probability: Any) -> float:
    """Round a probability to a float. A quotient of ints is rounded once, however long they are."""
    if is_rational(probability):
        return int(probability.numerator) / int(probability.denominator)
    try:
        return float(probability)
    except TypeError:
        raise InputError(
            "A law with symbolic probabilities cannot be plotted: give each parameter a value."
        ) from None


def _integer_bars(ax: Axes, law: dict[int, float]) -> str:
    from matplotlib.ticker import MaxNLocator

    low, high = first, last = min(law), max(law)
    if high - low >= _MOST_LABELS:
        least = _INVISIBLE * max(law.values())
        visible = [k for k, height in law.items() if height >= least]
        low, high = max(min(visible) - 1, first), min(max(visible) + 1, last)
    shown = {k: law[k] for k in sorted(law) if low <= k <= high}
    if high - low < _MOST_BARS:
        ax.bar(list(shown), list(shown.values()))
    elif high - low < 2 * len(shown):
        heights = [shown.get(k, 0) for k in range(low, high + 1)]
        ax.stairs(heights, [k - 0.5 for k in range(low, high + 2)], fill=True, linewidth=1)
    else:
        ax.vlines(list(shown), 0, list(shown.values()))
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    ax.ticklabel_format(axis="x", useOffset=False)
    return "" if (low, high) == (first, last) else f"({low} to {high} shown, of {first} to {last})"


def _labelled_bars(ax: Axes, law: list[tuple[Cell, float]]) -> str:
    remark = ""
    if len(law) > _MOST_LABELS:
        shown = sorted(law, key=lambda entry: -entry[1])[:_MOST_LABELS]
        mass = Decimal(f"{sum(height for _, height in shown):.3g}")
        remark = f"(the {len(shown)} likeliest of {len(law):,}, with probability {pretty(mass)})"
        law = shown
    names = [textwrap.shorten(pretty(outcome), 45, placeholder=" …") for outcome, _ in law]
    ax.bar(range(len(law)), [height for _, height in law])
    ax.set_xticks(range(len(law)), names, parse_math=False, size="small")
    if len(law) * (max(map(len, names)) + 1) > 85:
        ax.tick_params(axis="x", labelrotation=90)
    return remark


def plot_frequencies(
    labels: Iterable[Any], *, ax: Axes | None = None, blocks: int = 8, title: str = ""
) -> Axes:
    """Draw the share of the first n items in the largest block, the next largest, ..., against n.

    `labels` has one label for each item, in the order of seating.
    """
    import numpy

    blocks = whole_number("blocks", blocks)
    partition = labels if isinstance(labels, SetPartition) else SetPartition.from_labels(labels)
    seats = numpy.array(partition.labels)
    times = numpy.unique(numpy.geomspace(1, len(seats), _MOST_TIMES).round().astype(int))
    sizes = numpy.zeros(partition.k, dtype=int)
    shares = []
    for n, arrivals in zip(times, numpy.split(seats, times)):
        numpy.add.at(sizes, arrivals, 1)
        shares.append(numpy.sort(sizes)[::-1][:blocks] / n)
    ax = _new_axes() if ax is None else ax
    for rank, curve in enumerate(numpy.transpose(shares), 1):
        ax.plot(times, curve, label=str(rank), linewidth=1.2)
    ax.set_xscale("log")
    ax.legend(title="Rank by size", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    _finish(ax, title, ["Items seated, n"], "Share of the items")
    return ax


def _finish(ax: Axes, title: str, xlabels: list[str], ylabel: str) -> None:
    if title:
        lines = (textwrap.fill(one_line(line), 70) for line in title.splitlines())
        ax.set_title("\n".join(lines), size="medium", parse_math=False)
    ax.set_xlabel(one_line(" ".join(xlabels)).strip(), parse_math=False)
    ax.set_ylabel(ylabel)
    ax.spines[["top", "right"]].set_visible(False)


def save_figure(draw: Callable[[Axes], object], path: FilePath) -> None:
    """Have `draw` fill fresh axes, and write them as .svg, .png or .pdf. It needs no screen."""
    kind = ending(path, FIGURE_ENDINGS)
    _require_matplotlib()
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4))
    draw(figure.add_subplot())
    width, height = figure.get_size_inches()
    dpi = min(200, (_MOST_PIXELS / (width * height)) ** 0.5)
    write_file(
        path, lambda draft: figure.savefig(draft, format=kind[1:], dpi=dpi, bbox_inches="tight")
    )


def _new_axes() -> Axes:
    """Open a pyplot figure, so that a notebook or `pyplot.show` displays it."""
    _require_matplotlib()
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()


def _require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise ExactpartError(
            'Drawing needs matplotlib, from the plot extra: run pip install ".[plot]" in the clone.'
        ) from None
