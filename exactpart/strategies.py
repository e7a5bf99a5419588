"""Hypothesis strategies for partitions and models.

Every value is built directly, and none is filtered out. A partition is built from a list with one
entry for each item, so Hypothesis shrinks it by dropping items and merging blocks.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

from .combinatorics import Composition, SetPartition, Shape
from .errors import InputError, whole_number
from .models.constructions.paintbox import paintbox
from .models.constructors import weights
from .models.families.coupon import coupon
from .models.families.crp import crp
from .models.families.dirichlet_multinomial import dirichlet_multinomial
from .models.families.generalized_gamma import generalized_gamma
from .models.families.gibbs import gibbs
from .models.families.gnedin import gnedin
from .models.families.mixture import mixture
from .models.families.pitman_yor import pitman_yor
from .models.model import Model

try:
    from hypothesis import strategies as st
    from hypothesis.errors import InvalidArgument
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


def _items(
    entries: st.SearchStrategy[Any], min_n: int, max_n: int | None
) -> st.SearchStrategy[list[Any]]:
    """Draw one entry for each of n items."""
    try:
        least = whole_number("min_n", min_n)
        most = None if max_n is None else whole_number("max_n", max_n, least)
    except InputError as error:
        raise _BadBounds(str(error)) from None
    return st.lists(entries, min_size=least, max_size=most)


def compositions(*, min_n: int = 1, max_n: int | None = None) -> st.SearchStrategy[Composition]:
    """Draw tuples of block sizes with a sum from min_n to max_n. They shrink to (min_n,)."""
    return set_partitions(min_n=min_n, max_n=max_n).map(lambda partition: partition.sizes)


def shapes(*, min_n: int = 1, max_n: int | None = None) -> st.SearchStrategy[Shape]:
    """Draw tuples of block sizes, largest first. They shrink to (min_n,)."""
    return set_partitions(min_n=min_n, max_n=max_n).map(lambda partition: partition.shape)


def set_partitions(*, min_n: int = 1, max_n: int | None = None) -> st.SearchStrategy[SetPartition]:
    """Draw set partitions of min_n to max_n items. They shrink to one block of min_n items.

    >>> from hypothesis import find
    >>> find(set_partitions(), lambda partition: partition.k == 2)
    {{1}, {2}}
    """
    return _items(_LABELS, min_n, max_n).map(SetPartition.from_labels)


def labelings(*, min_n: int = 1, max_n: int | None = None) -> st.SearchStrategy[list[Hashable]]:
    """Draw lists of one label for each item. They shrink to [0] * min_n.

    The labels of one list are all integers, all floats or all strings, in any order and with gaps.
    """
    return st.builds(
        lambda labels, rename: list(map(rename, labels)),
        _items(_LABELS, min_n, max_n),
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
_NONNEGATIVE = st.just(Fraction(0)) | _POSITIVE
_BETWEEN = _POSITIVE.map(lambda odds: odds / (1 + odds))  # 0 < x < 1
_DISCOUNTS = st.just(Fraction(0)) | _BETWEEN  # 0 <= x < 1
_PROPORTIONS = st.sampled_from([Fraction(0), Fraction(1)]) | _BETWEEN


def models() -> st.SearchStrategy[Model]:
    """Draw models that are exchangeable for every n, with rational parameters and probabilities.

    The boundaries of each family's range are among them. They shrink to crp(1).
    """
    families = st.one_of(
        st.builds(crp, _POSITIVE),
        st.builds(lambda s, t: pitman_yor(sigma=s, theta=t - s), _DISCOUNTS, _POSITIVE),
        st.builds(lambda s: pitman_yor(sigma=s, theta=0), _BETWEEN),
        st.builds(lambda s, m: pitman_yor(sigma=-s, theta=m * s), _POSITIVE, _COUNTS),
        st.builds(dirichlet_multinomial, m=_COUNTS, gamma=_POSITIVE),
        st.builds(coupon, _COUNTS),
        st.builds(gnedin, gamma=_PROPORTIONS),
        # The new block's weight is (k - γ/2)² + x, which is positive, or else (k - m)(k - m - x).
        st.builds(lambda g, x: gnedin(gamma=g, zeta=g * g / 4 + x), _NONNEGATIVE, _POSITIVE),
        st.builds(lambda m, x: gnedin(gamma=2 * m + x, zeta=m * (m + x)), _COUNTS, _NONNEGATIVE),
        st.builds(lambda s: gibbs(v=f"({s})^(k - 1)*(k - 1)!/(n - 1)!", sigma=s), _BETWEEN),
        st.builds(generalized_gamma, sigma=_BETWEEN, beta=st.just(0)),
        st.builds(_paintbox, st.lists(_COUNTS, min_size=1, max_size=3), _NONNEGATIVE),
    )
    return families | st.builds(
        lambda w, first, second: mixture([(w, first), (1 - w, second)]),
        _PROPORTIONS,
        families,
        families,
    )


def _paintbox(atoms: list[int], dust: Fraction) -> Model:
    return paintbox([atom / (sum(atoms) + dust) for atom in atoms])


def non_exchangeable_rules() -> st.SearchStrategy[Model]:
    """Draw rules whose weights are positive, and which are not exchangeable for 5 items.

    They shrink to weights(n_j^2, 1).
    """
    shifts = _POSITIVE | _BETWEEN.map(lambda x: -x)
    # By Proposition 9, weights f(n_j) and α fail at n = m + 1 if f(m) is not m f(1).
    not_linear = st.one_of(
        st.sampled_from(["n_j^2", "1", "n_j^3", "1/n_j", "2^n_j + 1"]),
        shifts.map(lambda c: f"n_j + ({c})"),
        st.builds(lambda m, c: f"if(n_j < {m}, n_j, n_j + ({c}))", st.integers(2, 4), shifts),
    )
    return st.one_of(
        st.builds(weights, not_linear, _POSITIVE),
        # These tell {{1, 3}, {2}} from {{1}, {2, 3}}.
        st.builds(weights, st.sampled_from(["j*n_j", "n_j/j"]), _POSITIVE),
        # These, and Pitman-Yor with two different discounts, tell it from {{1, 2}, {3}}.
        st.builds(lambda x, a: weights("n_j", f"({a})*{x}"), st.sampled_from("nk"), _POSITIVE),
        st.builds(
            lambda sigma, theta, excess: weights(
                f"n_j - {sigma}", f"{theta} + k*({sigma + excess})"
            ),
            _BETWEEN,
            _NONNEGATIVE,
            _POSITIVE,
        ),
    )
