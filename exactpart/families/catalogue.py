"""The table of every family and construction, with its formula and its range."""

from ..display.table import Column, Table
from . import (
    from_compositions,
    generalized_gamma,
    gibbs,
    mixture,
    paintbox,
    product_partition,
    size_biased_sticks,
)
from .coupon import COUPON
from .crp import RESTAURANT
from .dirichlet_multinomial import DIRICHLET_MULTINOMIAL
from .gnedin import GNEDIN
from .pitman_yor import PITMAN_YOR

ENTRIES = (
    RESTAURANT.entry("alpha"),
    PITMAN_YOR.entry("sigma=, theta="),
    DIRICHLET_MULTINOMIAL.entry("m=, gamma="),
    COUPON.entry("m"),
    GNEDIN.entry("gamma=, zeta=0"),
    gibbs.ENTRY,
    generalized_gamma.ENTRY,
    mixture.ENTRY,
    product_partition.ENTRY,
    from_compositions.ENTRY,
    paintbox.ENTRY,
    size_biased_sticks.ENTRY,
)


def family_table() -> Table:
    """List the families and the constructions.

    >>> family_table().rows[0]
    ('crp', 'crp(alpha)', 'block j ∝ n_j, new block ∝ alpha', 'alpha > 0')
    """
    columns = [Column(key, key.title()) for key in ("name", "call", "formula", "range")]
    return Table(columns, ((entry.spelling.partition("(")[0], *entry) for entry in ENTRIES))
