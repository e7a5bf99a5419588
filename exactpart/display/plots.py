"""Plots of laws and of samples. Only these heights are floats: a plot needs no more."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from math import exp, lgamma
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

from ..combinatorics import SetPartition
from ..errors import InputError, whole_number
from .cells import Cell, is_integer, pretty
from .escapes import one_line
from .files import FIGURE_ENDINGS as FIGURE_ENDINGS
from .files import FilePath, ending, require_matplotlib, write_file
from .notations import in_unicode

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.container import BarContainer

    Handle = Artist | BarContainer  # what a legend shows for one law

_MOST_PIXELS = 30e6
_MOST_BARS = 80  # more integers than this are drawn as one outline
_MOST_LABELS = 30
_INVISIBLE = 1e-4  # a bar this share of the tallest is under a pixel high
_WORTH_A_CUT = 2 / 3  # of the range
_MOST_TIMES = 1000
_MARKERS = "os^DvPX"  # which tell lines apart in black and white
_DRAWN = "_exactpart_laws"  # the attribute in which axes keep what has been drawn on them


class Series(NamedTuple):
    """One law in a picture. `title` is for when it is alone, and `topic` for when it is not."""

    outcomes: Sequence[Cell]
    probabilities: Sequence[float]
    label: str = ""
    title: str = ""
    topic: str = ""
    xlabel: str = ""
    notes: Sequence[str] = ()


def plot_series(laws: Sequence[Series], ax: Axes | None = None, legend: bool = False) -> Axes:
    """Draw laws beside any that `ax` has already, or on a new pyplot figure.

    A long range of integers is cut to the window in which something can be seen. One law gets bars
    there, and several get a marked line each. Other outcomes get labelled bars, side by side: all
    of them in order or, if they are many, the likeliest.
    """
    if not laws or not all(law.outcomes for law in laws):
        raise InputError("There are no outcomes to plot.")
    heights = [dict(zip(x.outcomes, x.probabilities, strict=True)) for x in laws]
    ax = ax or _new_axes()
    earlier, their_heights, artists = vars(ax).get(_DRAWN, ([], [], set()))
    if artists := artists & set(ax.get_children()):  # there are none once it has been cleared
        laws, heights = [*earlier, *laws], [*their_heights, *heights]
        for artist in artists:
            artist.remove()
        ax.containers[:] = [x for x in ax.containers if artists.isdisjoint(x)]
        ax.relim()
    others = set(ax.get_children())
    integers = all(is_integer(x) for law in heights for x in law)
    handles, remark = (_over_integers if integers else _labelled_bars)(ax, heights)
    vars(ax)[_DRAWN] = laws, heights, set(ax.get_children()) - others
    labels = [one_line(law.label or f"Law {i}") for i, law in enumerate(laws, 1)]
    title = "\n".join([laws[0].title, *laws[0].notes]).strip()
    if legend or len(laws) > 1:
        _legend(ax, handles, labels)
        notes = (f"{label}: {note}" for label, law in zip(labels, laws) for note in law.notes)
        title = "\n".join([_shared(law.topic for law in laws), *notes]).strip()
    _finish(ax, title, [_shared(law.xlabel for law in laws), remark], "Probability")
    return ax


def _legend(ax: Axes, handles: list[Handle], labels: list[str]) -> None:
    """Where even the best place for the legend is on a line, make room above them all."""
    for handle, label in zip(handles, labels):
        handle.set_label(label)  # for a legend that the user draws again
    legend = ax.legend(handles, labels, frameon=False, fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)
    ax.autoscale_view()
    box = legend.get_window_extent()
    paths = (line.get_path().transformed(ax.transData) for line in ax.lines)
    if any(path.intersects_bbox(box, filled=False) for path in paths):
        share = min(box.height / ax.bbox.height, 0.5)
        ax.update_datalim([(0, ax.dataLim.y1 / (1 - share))], updatex=False)
        ax.autoscale_view()


def _shared(texts: Iterable[str]) -> str:
    return distinct.pop() if len(distinct := set(texts)) == 1 else ""


def _over_integers(ax: Axes, heights: list[dict[Cell, float]]) -> tuple[list[Handle], str]:
    """Draw laws of an integer. Give the legend's handles, and a remark if the range is cut."""
    from matplotlib.ticker import MaxNLocator

    laws = [{int(k): p for k, p in law.items() if is_integer(k)} for law in heights]
    low, high = first, last = min(map(min, laws)), max(map(max, laws))
    if high - low >= _MOST_LABELS:
        least = [_INVISIBLE * max(law.values()) for law in laws]
        visible = [k for law, x in zip(laws, least) for k, height in law.items() if height >= x]
        if max(visible) - min(visible) < _WORTH_A_CUT * (last - first):
            low, high = max(min(visible) - 1, first), min(max(visible) + 1, last)
    handles: list[Handle] = []
    for i, law in enumerate(laws):
        shown = {k: height for k, height in law.items() if low <= k <= high}
        # A line goes down to 0 at the integers that the law leaves out.
        beside = {x: 0.0 for k in shown for x in (k - 1, k + 1) if low <= x <= high}
        ks, ps = zip(*sorted((beside | shown).items()))
        if len(laws) > 1:
            least_marked = max(ps) / 100 if len(ks) > _MOST_LABELS else 0
            marked = [j for j, x in enumerate(ps) if x > least_marked]
            every = marked[:: 1 + len(ks) // (2 * _MOST_BARS)]
            marks = {"marker": _MARKERS[i % len(_MARKERS)], "markevery": every}
            handles += ax.plot(ks, ps, f"C{i}", linestyle="-", lw=0.9, markersize=3.5, **marks)  # type: ignore[arg-type]
        elif high - low < _MOST_BARS:
            handles.append(ax.bar(list(shown), list(shown.values()), color="C0"))
        elif high - low < 2 * len(shown):
            edges = [k - 0.5 for k in (*ks, high + 1)]
            handles.append(ax.stairs(ps, edges, fill=True, linewidth=1, color="C0"))
        else:
            handles.append(ax.vlines(list(shown), 0, list(shown.values())))
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    ax.ticklabel_format(axis="x", useOffset=False)
    whole = (low, high) == (first, last)
    return handles, "" if whole else f"({low} to {high} shown, of {first} to {last})"


def _labelled_bars(ax: Axes, laws: list[dict[Cell, float]]) -> tuple[list[Handle], str]:
    """Draw laws of any outcomes. Give the legend's handles, and a remark if some are left out."""
    outcomes, remark = list(dict.fromkeys(x for law in laws for x in law)), ""
    if all(isinstance(x, Real) for x in outcomes):
        outcomes.sort(key=lambda x: x if isinstance(x, Real) else 0)
    if (count := len(outcomes)) > _MOST_LABELS:
        outcomes.sort(key=lambda x: -max(law.get(x, 0) for law in laws))
        del outcomes[_MOST_LABELS:]
        masses = (Decimal(f"{sum(law.get(x, 0) for x in outcomes):.3g}") for law in laws)
        mass = ", ".join(map(pretty, masses))
        remark = f"(the {_MOST_LABELS} likeliest of {count:,}, with probability {mass})"
    names = [textwrap.shorten(pretty(x), 45, placeholder=" …") for x in outcomes]
    handles: list[Handle] = []
    width = 0.8 / len(laws)
    for i, law in enumerate(laws):
        places = [j - 0.4 + width * (i + 0.5) for j in range(len(outcomes))]
        handles.append(ax.bar(places, [law.get(x, 0) for x in outcomes], width, color=f"C{i}"))
    ax.set_xticks(range(len(names)), names, parse_math=False, size="small")
    if len(names) * (max(map(len, names)) + 1) > 85:
        ax.tick_params(axis="x", labelrotation=90)
    return handles, remark


def plot_frequencies(
    labels: Iterable[Hashable], *, ax: Axes | None = None, blocks: int = 8, title: str = ""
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
    ax = ax or _new_axes()
    for rank, curve in enumerate(numpy.transpose(shares), 1):
        ax.plot(times, curve, label=str(rank), linewidth=1.2)
    ax.set_xscale("log")
    ax.legend(title="Rank by size", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    _finish(ax, title, ["Items seated, n"], "Share of the items")
    return ax


def plot_accumulation(
    sizes: Sequence[int],
    new_blocks: Mapping[int, Sequence[float]],
    marked: Iterable[int],
    *,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the number of blocks against the number of items, within a sample and beyond it.

    `new_blocks` maps m to the mean and the two quantiles after m more items. Within the sample,
    the curve is the mean over its subsets of i items: Σ_j 1 - C(n - n_j, i)/C(n, i).
    """
    n, k, counts, ms = sum(sizes), len(sizes), Counter(sizes), sorted(new_blocks)

    def missed(size: int, i: int) -> float:
        if i > n - size:
            return 0
        return exp(
            lgamma(n - size + 1) + lgamma(n - i + 1) - lgamma(n - size - i + 1) - lgamma(n + 1)
        )

    ax = ax or _new_axes()
    within = sorted({round(n * (i / 60) ** 3) for i in range(61)})
    rarefied = [k - sum(m * missed(size, i) for size, m in counts.items()) for i in within]
    ax.plot(within, rarefied, color="0.25", label="Subsets of the sample")
    ax.plot([n], [k], "o", color="0.25", label=f"The sample: n = {n:,}, k = {k:,}", zorder=3)
    items = [n + m for m in ms]
    mean, low, high = ([k + new_blocks[m][i] for m in ms] for i in range(3))
    marks = list(map(ms.index, marked))
    (curve,) = ax.plot(items, mean, "--o", markevery=marks, markersize=4, label="Predicted mean")
    ax.fill_between(items, low, high, color=curve.get_color(), alpha=0.2, lw=0, label="95% band")
    ax.set(xlim=(0, None), ylim=(0, None))
    ax.locator_params(integer=True, nbins=7)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,.0f}")
    ax.legend(frameon=False, loc="lower right")
    _finish(ax, title, ["Items"], "Blocks (species)")
    return ax


def _finish(ax: Axes, title: str, xlabels: list[str], ylabel: str) -> None:
    kept = "" if len(vars(ax).get(_DRAWN, [()])[0]) > 1 else ax.get_title()
    lines = (textwrap.fill(one_line(line), 70) for line in in_unicode(title).splitlines())
    ax.set_title("\n".join(lines) or kept, size="medium", parse_math=False)
    ax.set_xlabel(one_line(" ".join(xlabels)).strip(), parse_math=False)
    ax.set_ylabel(ylabel)
    ax.spines[["top", "right"]].set_visible(False)


def save_figure(draw: Callable[[Axes], object], path: FilePath) -> None:
    """Have `draw` fill fresh axes, and write them as .svg, .png or .pdf. It needs no screen."""
    kind = ending(path, FIGURE_ENDINGS)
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
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()
