"""How does the number of blocks grow? `consequences/growth.py` says, once the model is proved."""

from __future__ import annotations

from ..consequences.growth import Growth
from ..errors import UndecidedError
from ..families.spelling import as_model
from ..models.model import ModelLike, candidate_of
from .closed_forms import proved


def growth_of(model: ModelLike) -> Growth:
    """Give the growth of the mean number of blocks, the dust, and the law of the blocks in all.

    The model is a rule or an EPPF in product form that is proved exchangeable, or is made of such
    by `mixture` and `with_dust`. With symbols, the range has to settle the kind of growth.

    >>> growth = growth_of("gnedin(gamma=1/2)")
    >>> growth.mean, growth.dust, growth.species(2)
    (sqrt(pi)*sqrt(n)/2, Fraction(0, 1), Fraction(1, 8))
    """
    if candidate_of(model := as_model(model)).numerical:
        raise UndecidedError("The growth is not shown, since the model's values are numerical.")
    return Growth(proved(model))
