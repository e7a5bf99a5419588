"""Hypothesis strategies for partitions and models.

Every value is built directly, and none is filtered out. A partition is built from a list with one
entry for each item, so Hypothesis shrinks it by dropping items and merging blocks.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction

from .combinatorics import Composition, SetPartition, Shape
from .errors import InputError, whole_number
from .families.coagulate import coagulate
from .families.coupon import coupon
from .families.crp import crp
from .families.dirichlet_multinomial import dirichlet_multinomial
from .families.fragment import fragment
from .families.generalized_gamma import generalized_gamma
from .families.gibbs import gibbs
from .families.gnedin import gnedin
from .families.iid_sticks import iid_sticks
from .families.mixture import mixture
from .families.paintbox import paintbox
from .families.pitman_yor import pitman_yor
from .families.product_partition import product_partition
from .families.with_dust import with_dust
from .families.with_prior import with_prior
from .models.constructors import weights
from .models.model import Model

try:
    from hypothesis import strategies as st
    from hypothesis.errors import InvalidArgument
    from hypothesis.strategies import SearchStrategy
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "exactpart.strategies needs Hypothesis, which the `testing` extra has: "
        'run pip install ".[testing]" in the clone of exactpart.',
        name=error.name,
    ) from None

__all__ = [
    "compositions",
    "labelings",
    "models",
    "non_exchangeable_rules",
    "set_partitions",
    "shapes",
]


class _BadBounds(InputError, InvalidArgument):
    """Bad input, as both this package and Hypothesis report it."""


def _labels(min_n: int, max_n: int | None) -> SearchStrategy[list[int]]:
    """Draw one label for each of min_n to max_n items."""
    try:
        least = whole_number("min_n", min_n)
        most = None if max_n is None else whole_number("max_n", max_n, least)
    except InputError as error:
        raise _BadBounds(str(error)) from None
    return st.lists(_LABELS, min_size=least, max_size=most)


def compositions(*, min_n: int = 1, max_n: int | None = None) -> SearchStrategy[Composition]:
    """Draw tuples of block sizes with a sum from min_n to max_n. They shrink to (min_n,)."""
    return set_partitions(min_n=min_n, max_n=max_n).map(lambda partition: partition.sizes)


def shapes(*, min_n: int = 1, max_n: int | None = None) -> SearchStrategy[Shape]:
    """Draw tuples of block sizes, largest first. They shrink to (min_n,)."""
    return set_partitions(min_n=min_n, max_n=max_n).map(lambda partition: partition.shape)


def set_partitions(*, min_n: int = 1, max_n: int | None = None) -> SearchStrategy[SetPartition]:
    """Draw set partitions of min_n to max_n items. They shrink to one block of min_n items.

    >>> from hypothesis import find
    >>> find(set_partitions(), lambda partition: partition.k == 2)
    {{1}, {2}}
    """
    return _labels(min_n, max_n).map(SetPartition.from_labels)


def labelings(*, min_n: int = 1, max_n: int | None = None) -> SearchStrategy[list[Hashable]]:
    """Draw lists of one label for each item. They shrink to [0] * min_n.

    The labels of one list are all integers, all floats or all strings, in any order and with gaps.
    """
    return st.builds(
        lambda labels, rename: list(map(rename, labels)),
        _labels(min_n, max_n),
        st.sampled_from(_RENAMINGS),
    )


# A few labels that are often shared make large blocks, and the rest make small ones.
_LABELS = st.integers(0, 3) | st.integers(0, 10**6)
_RENAMINGS: list[Callable[[int], Hashable]] = [
    lambda j: j,
    lambda j: j + 1,
    lambda j: 7 - 5 * j,
    float,
    lambda j: j / 4 - 0.5,
    lambda j: f"block {j}",
]

_COUNTS = st.integers(1, 12)
_POSITIVE = st.builds(Fraction, _COUNTS, _COUNTS)

# A maker takes two positive rationals and a count, which it maps onto a part of a family's range.
# Hypothesis prefers whatever takes fewer draws. All take as many, so it prefers the earlier.
_Maker = Callable[[Fraction, Fraction, int], Model]

_FAMILIES: list[_Maker] = [
    lambda x, y, m: crp(x),
    lambda x, y, m: pitman_yor(sigma=_below_one(x), theta=y - _below_one(x)),
    lambda x, y, m: pitman_yor(sigma=0, theta=x),
    lambda x, y, m: pitman_yor(sigma=_below_one(x), theta=0),
    lambda x, y, m: pitman_yor(sigma=-x, theta=m * x),
    lambda x, y, m: dirichlet_multinomial(m=m, gamma=x),
    lambda x, y, m: coupon(m),
    lambda x, y, m: gnedin(gamma=_below_one(x)),
    lambda x, y, m: gnedin(gamma=m % 2),
    # The new block's weight is (k - x)² + y, which is positive, or one with a root at k = m.
    lambda x, y, m: gnedin(gamma=2 * x, zeta=x * x + y),
    lambda x, y, m: gnedin(gamma=2 * m + x, zeta=m * (m + x)),
    lambda x, y, m: gnedin(gamma=2 * m, zeta=m * m),
    lambda x, y, m: gibbs(v="sigma^(k - 1)*(k - 1)!/(n - 1)!", sigma=_below_one(x)),
    lambda x, y, m: generalized_gamma(sigma=_below_one(x), beta=0),
    lambda x, y, m: paintbox(x / (x + y + m - 1), y / (x + y + m - 1)),
    lambda x, y, m: paintbox(min(x, 1)),
    lambda x, y, m: iid_sticks(min(x, 1)),
    lambda x, y, m: iid_sticks(f"Beta(a={x}, b={y})"),
    lambda x, y, m: product_partition(f"rf({x}, n_j)", v=f"ff({m}, k)", normalise=True),
]

_PRIORS: list[_Maker] = [
    lambda x, y, m: with_prior("crp()", alpha=f"Gamma(shape={x}, rate={y})"),
    lambda x, y, m: with_prior(pitman_yor(theta=m), sigma=f"Beta(a={x}, b={y})"),
    lambda x, y, m: with_prior(dirichlet_multinomial(gamma=x), m=f"1 + Poisson({y})"),
    lambda x, y, m: with_prior("coupon()", m=f"1 + BetaNegativeBinomial(r={m}, a={x}, b={y})"),
]

_CONSTRUCTIONS: list[Callable[[Fraction, Model, Model], Model]] = [
    lambda w, first, second: mixture([(w, first), (1 - w, second)]),
    lambda w, first, second: coagulate(first, second),
    lambda w, first, second: fragment(first, second),
    lambda w, first, second: with_dust(first, w),
]

_BAD_RULES: list[_Maker] = [
    # By Proposition 9, weights f(n_j) and α fail at n = m + 1 if f(m) is not m f(1).
    lambda x, y, m: weights(f"n_j^{2 + (m - 1) % 3}", x),
    lambda x, y, m: weights("1", x),
    lambda x, y, m: weights(f"n_j + {y}", x),
    lambda x, y, m: weights(f"n_j - {_below_one(y)}", x),
    lambda x, y, m: weights(f"if(n_j < {3 + m % 2}, n_j, n_j + {y})", x),
    # This tells {{1, 3}, {2}} from {{1}, {2, 3}}.
    lambda x, y, m: weights("j*n_j", x),
    # These tell it from {{1, 2}, {3}}. The last is Pitman-Yor with two different discounts.
    lambda x, y, m: weights("n_j", f"({x})*n"),
    lambda x, y, m: weights("n_j", f"{x} + k*({y})"),
    lambda x, y, m: weights(f"n_j - {_below_one(y)}", f"{x} + k*({y})"),
]


def _below_one(odds: Fraction) -> Fraction:
    return odds / (1 + odds)


def _made_by(makers: list[_Maker]) -> SearchStrategy[Model]:
    draws = st.tuples(st.sampled_from(makers), _POSITIVE, _POSITIVE, _COUNTS)
    return draws.map(lambda drawn: drawn[0](*drawn[1:]))


def models(*, numerical: bool = False) -> SearchStrategy[Model]:
    """Draw models that are exchangeable for every n, with rational parameters and probabilities.

    The boundaries of each family's range are among them, and so are the constructions. They shrink
    to crp(1). With `numerical`, some have a prior, and so probabilities that are decimals.
    """
    families = _made_by(_FAMILIES + _PRIORS if numerical else _FAMILIES)
    constructions = st.builds(
        lambda construct, *arguments: construct(*arguments),
        st.sampled_from(_CONSTRUCTIONS),
        _POSITIVE.map(_below_one),
        families,
        families,
    )
    return st.integers(0, 7).flatmap(lambda i: families if i < 6 else constructions)


def non_exchangeable_rules() -> SearchStrategy[Model]:
    """Draw rules whose weights are positive, and which are not exchangeable for 5 items.

    They shrink to weights(n_j^2, 1).
    """
    return _made_by(_BAD_RULES)
