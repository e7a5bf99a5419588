"""Read a model as the command line spells it: as in Python, but without the quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path

from ..errors import InputError
from ..formulas.parsing.calls import read_call
from ..models.constructors import Names
from ..models.model import Model, ModelLike
from ..typing import RangeLike
from .family import Family


@cache
def modules_of_models() -> dict[str, str]:
    """Give the module of each kind of model, from the package's list of its public names.

    That list is the one registry. A module is imported only if its model is used.
    """
    public = Path(__file__).parents[1].joinpath("__init__.pyi").read_text("utf-8")
    registry = public.partition("# The registry of models")[2]
    found = re.findall(r"^from (\S+) import (\w+)", registry, re.M)
    return {name: f".{module}" for module, name in found}


def families() -> Iterator[Family]:
    """List the `FAMILY` of each file in families/, in the registry's order. `eppf` is none."""
    models = modules_of_models().items()
    modules = (x for name, x in models if x.startswith("..families") and name != "eppf")
    return (import_module(module, __package__).FAMILY for module in modules)


def parse(text: str, where: RangeLike | None = None, *, unknown: Names = None) -> Model:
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
    if name not in (models := modules_of_models()):
        close = get_close_matches(name, models, 1)
        advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(models)}."
        raise InputError(f"There is no model called {name}: {advice}")
    constructor = vars(import_module(models[name], __package__))[name]
    arguments: dict[str, object] = dict(keywords)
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


def as_model(model: ModelLike) -> Model:
    """Take a model, or its spelling."""
    return model if isinstance(model, Model) else parse(model)
