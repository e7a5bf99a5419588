"""Twins of valid models, which go wrong only at some n from 15 to 200, or at one parameter value.

A twin is its model with one flaw. It is used only if `by_hand` finds a state at which it fails.
"""

import re
from fractions import Fraction
from pathlib import Path
from random import Random

from exactpart.families.spelling import parse
from exactpart.models.model import candidate_of
from exactpart.verification.direct.argument import directly
from exactpart.verification.routes import enumeration

from .by_hand import as_function, models_in

CASES = Path(__file__).parents[1] / "cases"
MODELS = models_in(CASES / "models_with_sums.txt") + models_in(CASES / "more_models_with_sums.txt")

# In a flaw, F is the formula, N is a number of items, and X is a parameter with the value V.
LATE = (
    "(F)*if(n == N, 2, 1)",
    "(F)*if(n >= N and k == 2, 0, 1)",
    "(F)*(1 + count(N))",
    "(F)*(1 + sum(binomial(n_j, N)))",
    "(F)*prod(if(n_j == N, 2, 1))",
    "(F)*(n - N)/(n - N)",
    "(F)*(k - N)/(k - N)",
    "(F)*sum((n_j - N)/(n_j - N))/k",
    "(F)*prod((n_j - N)/(n_j - N))",
    "(F)*rf(1 - N, n)/rf(1 - N, n)",
    "(F)*(1 + 0*(N - 1 - n)!)",
    "(F)*min(n, N - 1)/n",
    "(F)*(1 + sum(1, z=N..n))",
    "(F)*prod((z - N)/(z - N), z=1..n)",
)
AT_ONE_VALUE = (
    "(F)*if(X == V and k == 2, 2, 1)",
    "(F)*(X - V)/(X - V)",
    "(F)*((X - V)^2 + (n - N)^2)/((X - V)^2 + (n - N)^2)",
    "(F)*(X - V)^(n - 1)/(X - V)^(n - 1)",
    "(F)*(1 + (k - 1)*0^((X - V)^2))",
    "(F)*sum(n_j^2*(X - V))/((X - V)*sum(n_j^2))",
)
# These keep the addition rule, and can fail only by their sign.
SIGNED = ("(1 + E)*(F) - E*if(k == 1, 1, 0)", "(1 + E)*(F) - E*if(k == n, 1, 0)")


def _formulas(text):
    """Split a list of formulas at its outermost commas."""
    depth, start = 0, 0
    for i, letter in enumerate(text + ","):
        depth += (letter == "(") - (letter == ")")
        if letter == "," and depth == 0:
            yield text[start:i]
            start = i + 1


def fails_at(model, point, sizes):
    """Say whether the definition fails at a state, or for a rule, at one that is reached."""
    f = as_function(model, point)

    def child(c, j):
        return (*c[:j], (*c, 0)[j] + 1, *c[j + 1 :])

    def chances(c):
        weights = f(c)
        if min(weights) < 0 or (model.startswith("ppf") and sum(weights) != 1):
            raise ZeroDivisionError
        return [w / sum(weights) for w in weights]

    try:
        if model.startswith("eppf"):
            return f(sizes) < 0 or f(sizes) != sum(
                f(child(sizes, j)) for j in range(len(sizes) + 1)
            )
        c = (1,)
        for j in [j for j, size in enumerate(sizes) for _ in range(size)][1:]:
            if not chances(c)[j]:
                return False
            c = child(c, j)
        old, *_, new = chances(c)
        old_first = old and old * chances(child(c, 0))[-1]
        return old_first != (new and new * chances(child(c, len(c)))[0])
    except ZeroDivisionError:
        return True


def draw(seed, models):
    """Give a twin that is shown to be wrong."""
    rng = Random(seed)
    model, point = models[seed % len(models)]
    kind, inside, where = re.fullmatch(r"(\w+)\((.*?)\)( where .*)?", model).groups("")
    while True:
        n = rng.randint(15, 200)
        flaws = LATE + (AT_ONE_VALUE if where else ()) + (SIGNED if kind == "eppf" else ())
        flaw = rng.choice(flaws)
        formulas = list(_formulas(inside))
        i = rng.randrange(len(formulas))
        x = rng.choice(sorted(point) or ["n"])
        words = {"F": formulas[i], "N": n, "X": x, "V": f"({point.get(x)})"}
        if flaw in SIGNED:  # ε is about the probability of that state, so it turns negative near n
            p = as_function(model, point)((n,) if "k == 1" in flaw else (1,) * n)
            words["E"] = f"(1/{max(2, min(int(1 / (p or Fraction(1))) // 2, 10**60))})"
        formulas[i] = re.sub(r"\b[FNXVE]\b", lambda letter, w=words: str(w[letter[0]]), flaw)
        twin = f"{kind}({', '.join(formulas)}){where}"
        states = (1,), (n - 1,), (n,), (n - 2, 1), (n, 1), (1,) * n
        if any(fails_at(twin, point, sizes) for sizes in states):
            return twin


def is_proved_directly(model):
    """Ask the direct argument alone, with no listing that might find the flaw first.

    If the argument errs and only its probes notice, they raise `InternalError`.
    """
    return directly(enumeration(candidate_of(parse(model)))) is not None
