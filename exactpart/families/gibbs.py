"""Gibbs-type partitions: p(c) = V(n, k) ∏ (1 - σ)_(n_j - 1).

They are consistent when V(1, 1) = 1 and V(n, k) = (n - kσ) V(n + 1, k) + V(n + 1, k + 1).

Gnedin and Pitman (2006), "Exchangeable Gibbs partitions and Stirling triangles",
arXiv:math/0412494.
"""

from __future__ import annotations

from ..candidates.eppfs import FormulaEppf
from ..errors import InputError
from ..formulas.expression import call, parameters, substitute
from ..formulas.reading import read_formula, read_range
from ..models.constructors import Names
from ..models.labels import spelling
from ..models.model import Model
from ..typing import FormulaLike, RangeLike
from .family import Family, formula_in, model_of, with_values

_BLOCKS = "prod(rf(1 - sigma, n_j - 1))"
FAMILY = Family("gibbs", "v=, sigma=", f"p = v*{_BLOCKS}, with v a formula in n and k", "sigma < 1")


def gibbs(
    *unnamed: object,
    v: FormulaLike | None = None,
    sigma: FormulaLike | None = None,
    where: RangeLike | None = None,
    unknown: Names = None,
) -> Model:
    """Give a set partition the probability v ∏ (1 - σ)_(n_j - 1), where v is a formula in n and k.

    A `sigma` in v is the same σ. That v makes a consistent law is for `check` to say. `unknown`
    names functions in v that `solve` is to find, as in gibbs(v="V(n, k)", unknown="V").

    >>> gibbs(v="1/n!", sigma=0).eppf((3, 1))  # the restaurant with α = 1
    Fraction(1, 12)
    """
    FAMILY.require_keywords(unnamed)
    if v is None:
        raise InputError("gibbs needs v, a formula in n and k, as in gibbs(v=1/n!, sigma=0).")
    factor = formula_in(v, "v", "n", "k", where=where, unknown=unknown)
    template = FormulaEppf(read_formula(_BLOCKS), where=read_range(FAMILY.range))
    blocks, arguments = with_values(template, {"sigma": sigma}, "the Gibbs family", FAMILY.range)
    if "sigma" not in parameters(arguments["sigma"]):  # or it is a parameter in its own right
        factor = substitute(factor, arguments)
    eppf = FormulaEppf(call("*", factor, blocks.formula), where=blocks.where)
    return model_of(
        eppf, spelling("gibbs", {"v": factor, **arguments}), where, v, sigma, unknown=unknown
    )
