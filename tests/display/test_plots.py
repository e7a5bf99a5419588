import subprocess
import sys
from fractions import Fraction

import numpy
import pytest
from matplotlib.figure import Figure

from exactpart import ExactpartError, InputError, Law, block_count_law, plot_laws, shape_law, shapes
from exactpart.display.plots import Series, plot_frequencies, plot_series, save_figure


def plot_law(outcomes, probabilities, ax, **texts):
    return plot_series([Series(list(outcomes), list(map(float, probabilities)), **texts)], ax)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_bars_are_as_high_as_the_probabilities_however_long(ax):
    tiny = Fraction(1, 10**5000)
    law = Law({1: Fraction(1, 4) - tiny, 2: Fraction(1, 2), 3: Fraction(1, 4), 5: tiny})
    assert law.plot(ax) is ax
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in ax.patches}
    assert bars == {1: 0.25, 2: 0.5, 3: 0.25, 5: 0}


def test_a_long_range_is_cut_to_where_the_mass_is_and_says_so(ax):
    outcomes = range(1, 10_001)
    plot_law(outcomes, [0.5 ** abs(k - 700) / 3 for k in outcomes], xlabel="k", ax=ax)
    low, high = ax.get_xlim()
    assert 680 < low < 690 and 710 < high < 720
    assert ax.get_xlabel() == "k (686 to 714 shown, of 1 to 10000)"


def test_many_shapes_are_cut_to_the_likeliest_and_it_says_so(ax):
    plot_law(shapes(10), [Fraction(i, 903) for i in range(1, 43)], ax=ax)
    assert ax.get_xticklabels()[0].get_text() == str((1,) * 10)
    assert "30 likeliest of 42, with probability 0.914" in ax.get_xlabel()


def test_a_symbolic_law_is_refused(ax):
    with pytest.raises(InputError, match="needs a value for alpha"):
        block_count_law("crp()", 2).plot(ax)


def test_frequencies_are_the_ranked_shares_of_the_first_items(ax):
    plot_frequencies(numpy.array([7, 3, 3, 9]), ax=ax)
    curves = [line.get_ydata().tolist() for line in ax.lines]
    assert curves == [[1, 1 / 2, 2 / 3, 2 / 4], [0, 1 / 2, 1 / 3, 1 / 4], [0, 0, 0, 1 / 4]]


def test_saving_a_figure_needs_no_pyplot_and_reads_no_mathematics_in_a_title(tmp_path):
    script = (
        "import sys; from exactpart.display.plots import *;"
        "save_figure(lambda ax:"
        r" plot_series([Series([1], [1], *[r'$\bad{$'] * 4)], ax, True), 'p.png');"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_matplotlib_is_named_with_its_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ExactpartError, match=r'pip install "\.\[plot\]"'):
        save_figure(print, tmp_path / "p.png")


def curves(ax):
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    return {name: dict(line.get_xydata()) for name, line in zip(names, ax.lines, strict=True)}


def test_several_laws_get_a_line_each_and_a_legend(ax):
    laws = {"_one": block_count_law("crp(1)", 3), 2: block_count_law("coupon(2)", 3)}
    assert plot_laws(laws, ax) is ax
    assert curves(ax) == {"_one": {1: 1 / 3, 2: 1 / 2, 3: 1 / 6}, "2": {1: 1 / 4, 2: 3 / 4, 3: 0}}
    assert (ax.get_title(), list(ax.patches)) == ("The number of blocks, n = 3", [])


def test_laws_drawn_in_turn_do_not_hide_each_other_or_what_else_is_there(ax):
    mark = ax.axvspan(1, 2)
    block_count_law("crp(0.5)", 3).plot(ax)
    block_count_law("crp(1)", 3).plot(ax, label="flat")
    assert (list(curves(ax)), list(ax.patches)) == (["CRP(0.5)", "flat"], [mark])
    ax.clear()
    block_count_law("crp(1)", 3).plot(ax)
    assert (len(ax.patches), ax.get_legend()) == (3, None)


def test_shapes_of_several_laws_stand_side_by_side(ax):
    plot_laws([shape_law("coupon(1)", 2), shape_law("crp(3)", 2)], ax)
    bars = [(round(bar.get_center()[0], 1), bar.get_height()) for bar in ax.patches]
    assert bars == [(-0.2, 1), (0.8, 0), (0.2, 1 / 4), (1.2, 3 / 4)]


@pytest.mark.parametrize("laws", [{}, {"a": "crp(1)"}, 3])
def test_only_laws_can_be_plotted(laws, ax):
    with pytest.raises(InputError):
        plot_laws(laws, ax)
