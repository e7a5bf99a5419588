"""A grid of values takes a short way, which must agree with writing each value into the formula."""

from fractions import Fraction as F
from itertools import product

import pytest

import exactpart as ep

VALUES = [F(1, 2), F(1, 3), 1, 2, 0, F(-1, 2), -1, 3]


def outcome(make):
    def ask(question):
        try:
            return question(make())
        except ep.InputError:
            return "refused"

    questions = [lambda m: m.eppf((2, 1, 1, 1)), lambda m: m.predictive((30, 2, 1))]
    return list(map(ask, questions))


@pytest.mark.parametrize(
    "template",
    [
        "weights(n_j - {s}, {t} + k*{s})",
        "ppf((n_j - {s})/(n + {t}), ({t} + k*{s})/(n + {t}))",
        "eppf(prod({t} + (j - 1)*{s})/{t}*prod(rf(1 - {s}, n_j - 1))/rf({t} + 1, n - 1))",
        "weights((n_j + 1)*(n - k + {s}), k^2 - {s}*k + {t})",
        "weights(n_j - {s}, 1 + k*{t})",
    ],
)
def test_members_agree_with_formulas_that_hold_their_values(template):
    model, answered = ep.parse(template.format(s="s", t="t")), 0
    for s, t in product(VALUES, VALUES[:6]):
        expected = outcome(lambda: ep.parse(template.format(s=f"({s})", t=f"({t})")))  # noqa: B023
        assert outcome(lambda: model.subs(s=s, t=t)) == expected, (s, t)  # noqa: B023
        answered += "refused" not in expected
    assert answered > 2


@pytest.mark.parametrize(
    ("family", "names"),
    [
        (ep.pitman_yor, ("sigma", "theta")),
        (ep.gnedin, ("gamma", "zeta")),
        (ep.dirichlet_multinomial, ("m", "gamma")),
    ],
)
def test_whatever_a_family_accepts_is_proved(family, names):
    accepted = 0
    for values in product([F(-1, 2), 0, F(1, 2), 1, 5, 6], repeat=2):
        try:
            model = family(**dict(zip(names, values)))
        except ep.InputError:
            continue
        accepted += 1
        assert ep.check(model).status == "proved", model
    assert accepted > 5
