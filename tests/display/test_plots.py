import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import sympy
from flint import fmpq
from matplotlib.figure import Figure

from exactpart import ExactpartError, InputError, shapes
from exactpart.display.plots import plot_frequencies, plot_law, save_figure


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_bars_are_as_high_as_the_probabilities_of_any_type(ax):
    huge = 10**5000
    law = [fmpq(huge + 1, 4 * huge), Fraction(1, 2), Decimal("0.250"), Decimal("1e-456789")]
    assert plot_law([1, 2, 3, 5], law, ax=ax) is ax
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
    with pytest.raises(InputError, match="give each parameter a value"):
        plot_law([1], [sympy.Symbol("alpha")], ax=ax)


def test_frequencies_are_the_ranked_shares_of_the_first_items(ax):
    plot_frequencies(numpy.array([7, 3, 3, 9]), ax=ax)
    curves = [line.get_ydata().tolist() for line in ax.lines]
    assert curves == [[1, 1 / 2, 2 / 3, 2 / 4], [0, 1 / 2, 1 / 3, 1 / 4], [0, 0, 0, 1 / 4]]


def test_saving_a_figure_needs_no_pyplot_and_reads_no_mathematics_in_a_title(tmp_path):
    script = (
        "import sys; from exactpart.display.plots import *;"
        r"save_figure(lambda ax: plot_law([1], [1], title=r'$\bad{$', ax=ax), 'p.png');"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_matplotlib_is_named_with_its_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ExactpartError, match=r'pip install "\.\[plot\]"'):
        save_figure(print, tmp_path / "p.png")
