import pytest

from exactpart.errors import FormulaError
from exactpart.formulas.parsing.calls import read_call, split_arguments

CALLS = {
    "weights(n_j^2, alpha)": ("weights", ["n_j^2", "alpha"], {}),
    " pitman_yor ( sigma = 1/2, θ=1, ) ": ("pitman_yor", [], {"sigma": "1/2", "theta": "1"}),
    "crp()": ("crp", [], {}),
    "\ufeffcrp": ("crp", [], {}),
    "weights(rules.py:mine)": ("weights", ["rules.py:mine"], {}),
    r"weights(C:\Ann's\rules.py:mine)": ("weights", [r"C:\Ann's\rules.py:mine"], {}),
    "weights('a, (b.py:f')": ("weights", ["a, (b.py:f"], {}),
    'ep.ppf("a", “b”, where="a > 0, b > 0")': ("ppf", ["a", "b"], {"where": "a > 0, b > 0"}),
    "eppf(if(k==1, a, b))": ("eppf", ["if(k==1, a, b)"], {}),
    "f(a == 1, a <= 1, a>=1, a!=1)": ("f", ["a == 1", "a <= 1", "a>=1", "a!=1"], {}),
    r"weights(\(k\,\sigma\), r'\theta')": ("weights", [r"\(k\,\sigma\)", r"\theta"], {}),
    "crp(a, where=a in [0, 1))": ("crp", ["a"], {"where": "a in [0, 1)"}),
    "mixture([(1/2, crp(1)), (1/2, crp(2))])": ("mixture", ["[(1/2, crp(1)), (1/2, crp(2))]"], {}),
}
REFUSALS = {
    "": "a model is written",
    "n_j^2, alpha": "a model is written",
    "crp(1": "column 4: the bracket . is not closed",
    "crp(1))": "never opened",
    "crp(1)(2)": "nothing can follow",
    "crp('1)": "quote is not closed",
    "weights(, 1)": "empty",
    "crp(alpha=)": "no value",
    "crp(alpha=1, α=2)": "twice",
    "crp(alpha=0,5)": "decimal comma",
}


@pytest.mark.parametrize("typed", CALLS)
def test_a_call_is_cut_at_its_own_commas_only(typed):
    assert read_call(typed) == CALLS[typed]


@pytest.mark.parametrize("typed", REFUSALS)
def test_a_malformed_call_is_refused(typed):
    with pytest.raises(FormulaError, match=REFUSALS[typed]):
        read_call(typed)


def test_a_list_loses_only_the_brackets_round_all_of_it():
    assert split_arguments("[(1, crp(1)), ('2', crp)]") == ["(1, crp(1))", "('2', crp)"]
    assert split_arguments("('2', crp)") == ["2", "crp"]
    assert split_arguments("(a + 1), (b + 1)") == ["(a + 1)", "(b + 1)"]
    assert split_arguments("[]") == []
