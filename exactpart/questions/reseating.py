"""What a rule that is not exchangeable really does.

Such a rule has two laws. One comes from seating the items in order, and depends on that order:
`asymmetry` says how much. The other is what a Gibbs sampler draws from, if it takes one item out at
a time and reseats it by the rule: `stationary_law` gives that at one n, and `joint_of` for all n.
"""

from __future__ import annotations

from functools import partial

from ..arithmetic.values import ZERO
from ..candidates.rules import Rule
from ..consequences.asymmetry import distance_from_shuffled
from ..consequences.joint import unnormalised_joint
from ..consequences.reseating import Reseating
from ..display.sentences import sentence
from ..errors import UndecidedError
from ..families.composite import Part, model_from
from ..families.family import model_of
from ..families.normalised import Normalised
from ..families.spelling import as_model
from ..laws.costs import MAX_N, Cost
from ..laws.law import Law, law_of
from ..laws.masses import Computed, settled
from ..laws.tables import Caption
from ..models.labels import call_label
from ..models.model import Model, ModelLike, candidate_of, definition_of, title_of, validity_of
from ..models.requests import make_request, require_law
from ..typing import Answer, RangeLike
from .laws import shape_law


def joint_of(rule: ModelLike, *, where: RangeLike | None = None) -> Model:
    """Give the law that a Gibbs sampler draws from, if it reseats the items by this rule.

    It is the model, normalised for each n, whose full conditionals the weights are: given how the
    other items are grouped, any one item is seated by the rule. That is decided for all n. If there
    is no such law, `RefutedError` has the smallest n, with two ways between the same block sizes
    whose ratios disagree. If neither a proof nor such a witness is found, it raises
    `UndecidedError`. A model that is proved exchangeable is its own joint law.

    >>> joint_of("weights(1, 1)").eppf((2, 1))  # all five set partitions are alike
    Fraction(1, 5)
    """
    model = as_model(rule)
    if where is not None:
        model = model_of(*definition_of(model)[:2], where)
    if validity_of(model).verdict(MAX_N).proof:
        return model
    candidate, label, _ = definition_of(model)
    if not isinstance(candidate, Rule):
        raise UndecidedError("The model is no seating rule, and is not proved exchangeable.")
    product = unnormalised_joint(candidate)
    part = Part(product, tuple(product.description()))
    joint = Normalised((part,), where=candidate.where, symbols=candidate.symbols)
    return model_from(joint, [model], call_label("joint_of", label), None)


def stationary_law(
    rule: ModelLike, n: int, *, digits: int | None = None, limit: bool = True
) -> Law:
    """Give the law of the block sizes under a Gibbs sampler that reseats n items by this rule.

    Each step takes out one item at random. The rule need have no joint law, and may be a Python
    function. It is shown the blocks largest first, and is refused if their order is seen to matter.
    If the sampler's long run depends on where it starts, `InputError` says so.

    >>> stationary_law("weights(n_j^2, 1)", 4).map(len).mean()
    Fraction(48, 31)
    """
    model = as_model(rule)
    request = make_request(candidate_of(model), n, digits, limit)
    if n == 1:
        return shape_law(model, 1, digits=digits)
    sampler = Reseating(request)
    # `Reseating` checks the weights at each state that it uses. The rule's law of n items is
    # checked too, unless it depends on the blocks' order, since every order would have to be
    # listed.
    if request.by_shape:
        require_law(request)
    exact = sampler.is_rational or (request.exact and not sampler.rule.tolerance)
    masses = Computed(sampler.stationary, exact)
    len(masses.outcomes)  # so that a refusal comes now, and not when the law is read
    title = sentence("Shapes under a Gibbs sampler with {}, $n = {}$", title_of(model), n)
    return law_of(masses, request.presentation, Caption("shapes", title, n=n, exchangeable=True))


def asymmetry(model: ModelLike, n: int, *, digits: int | None = None, limit: bool = True) -> Answer:
    """Say how much the order of n items matters, as a distance between 0 and 1.

    It is the total variation distance between the model's law of set partitions and that law after
    the items are shuffled, so it is 0 exactly when the law of n items is exchangeable.

    >>> asymmetry("weights(1, 1)", 3)
    Fraction(1, 18)
    """
    request = make_request(candidate_of(as_model(model)), n, digits, limit)
    cost = Cost(n, 20, "there are {} items")  # most rules have too many states past 15
    if isinstance(request.candidate, Rule) and not request.exchangeable:
        request.admit(cost)  # now, since to check its law may take a walk through every state
    if require_law(request).exchangeable:
        return request.presentation.value(ZERO)
    request.admit(cost)
    distance = partial(distance_from_shuffled, request)
    return settled(request.presentation.number, distance, request.exact)
