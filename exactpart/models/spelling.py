"""Read a model as the command line spells it: as in Python, but without the quotes."""

from __future__ import annotations

import re
from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from inspect import Parameter, signature
from typing import Any

from ..errors import InputError
from ..formulas.parsing.calls import read_call
from .constructors import Names
from .model import Model

# Each name's module, which is imported only if the name is used.
MODELS = {
    "weights": ".constructors",
    "ppf": ".constructors",
    "eppf": ".constructors",
    "crp": "..families.crp",
    "coupon": "..families.coupon",
    "dirichlet_multinomial": "..families.dirichlet_multinomial",
    "gnedin": "..families.gnedin",
    "pitman_yor": "..families.pitman_yor",
    "gibbs": "..families.gibbs",
    "generalized_gamma": "..families.generalized_gamma",
    "mixture": "..families.mixture",
    "product_partition": "..families.product_partition",
    "from_compositions": "..families.from_compositions",
    "paintbox": "..families.paintbox",
    "size_biased_sticks": "..families.size_biased_sticks",
}


def parse(text: str, where: Any = None, *, unknown: Names = None) -> Model:
    """Read a model, such as "crp(3/2)" or "weights(n_j^2, alpha)".

    >>> parse("pitman_yor(σ = 0.5, θ = 1)")
    pitman_yor(sigma=1/2, theta=1)
    """
    if not isinstance(text, str):
        raise InputError(f'{text!r} is not a model: write one as ep.crp(1) or "crp(1)".')
    if (ranged := re.split(r"(?<=\))\s+where\s(?!\s*=)", text, maxsplit=1))[1:]:  # as repr has it
        text, where = ranged[0], [ranged[1], where]
    name, positional, keywords = read_call(text)
    name = name.lower().replace("-", "_")
    if name not in MODELS:
        close = get_close_matches(name, MODELS, 1)
        advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(MODELS)}."
        raise InputError(f"There is no model called {name}: {advice}")
    constructor: Callable[..., Model] = getattr(import_module(MODELS[name], __package__), name)
    arguments: dict[str, Any] = dict(keywords)
    if where is not None:
        arguments["where"] = [keywords["where"], where] if "where" in keywords else where
    if unknown:
        arguments["unknown"] = unknown
    try:
        signature(constructor).bind(*positional, **arguments)
    except TypeError as error:
        accepted = signature(constructor).parameters.values()
        names = [x.name for x in accepted if x.kind != Parameter.VAR_POSITIONAL]
        usage = ", ".join(x for x in names if x not in ("where", "unknown"))
        hint = " (write a decimal comma as a point)" if "too many" in str(error) else ""
        raise InputError(f"{name}({usage}) cannot take these arguments: {error}{hint}.") from None
    return constructor(*positional, **arguments)


def as_model(model: Model | str) -> Model:
    """Take a model, or its spelling."""
    return model if isinstance(model, Model) else parse(model)
