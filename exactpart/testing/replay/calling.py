"""How a user's function is called: which parameter takes the generator, and of which class.

The generator's parameter is the first with an annotation or a default that names a class of
generator, else the first with a name such as `rng`, else one such as `seed`, else the first
required one after the argument. A function with none of these draws from the global generators.
"""

import inspect
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import Parameter
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from ...errors import InputError, described
from ..conclusions import SamplerFailed

__tracebackhide__ = True

#: A function whose signature is the user's to choose.
Function = Callable[..., object]

LIBRARIES: dict[type, str] = {
    Random: "random.Random",
    Generator: "numpy.random.Generator",
    RandomState: "numpy.random.RandomState",
}
_GENERATOR_NAME = re.compile(r"(\w+_)?(p?rng|rnd|rs|rand|random|gen|generator)|rng_\w+", re.I)
_SEED_NAME = re.compile(r"(\w+_)?(seed|rand(om)?_?state)", re.I)
_MODEL_PARAMETER = re.compile("alpha|theta|sigma|gamma|beta|concentration|discount|data")
_VARIADIC = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD


class Seed(int):
    """The value of a parameter such as `seed`: an integer that also serves as a generator."""

    generator: object

    def __getattr__(self, name: str) -> object:
        if name.startswith("_") or name == "generator":
            raise AttributeError(name)
        return getattr(self.generator, name)


def call_user(function: Function, /, *args: object, **kwargs: object) -> object:
    """Run a user's function to its end, which for a lazy one means listing what it yields."""
    try:
        result = function(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result
    except Exception as error:
        raise SamplerFailed(f"The sampler raised {described(error)}.") from error


def signature_of(function: Function) -> list[Parameter]:
    """List a function's parameters. An annotation may name what only a type checker imports."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        options["annotation_format"] = Format.FORWARDREF
    return list(inspect.signature(function, **options).parameters.values())


def takes_generator(function: Function | None) -> bool:
    """Say whether a parameter, by its name or its annotation, is for a generator or a seed."""
    with suppress(TypeError, ValueError):
        return function is not None and any(s(p) for p in signature_of(function) for s in _SIGNS)
    return False


class Convention:
    """The way to call one function, and the classes of generator that it may be given.

    >>> Convention(lambda n, alpha=1.0: ...).parameter is None
    True
    >>> Convention(lambda n, alpha=1.0, rng=None: ...).parameter.name
    'rng'
    """

    def __init__(self, function: Function) -> None:
        try:
            self._parameters = signature_of(function)
        except (TypeError, ValueError):
            raise InputError(
                f"sampler={function!r} must be a Python function, such as sampler(n, rng)."
            ) from None
        self._function = function
        self.parameter = self._find_generator()
        self._check_others()
        self.libraries = (self.parameter and _declared(self.parameter)) or list(LIBRARIES)

    def _find_generator(self) -> Parameter | None:
        named = [p for p in self._parameters if p.kind not in _VARIADIC]
        candidates = [p for p in named if not isinstance(p.default, bool)]
        required = [p for p in named[1:] if p.default is p.empty]
        for sign in *_SIGNS, lambda p: p in required and not _MODEL_PARAMETER.fullmatch(p.name):
            for parameter in filter(sign, candidates):
                return parameter
        if not named and self._parameters and self._parameters[0].kind is Parameter.VAR_POSITIONAL:
            # A wrapper that hides the signature is taken to be function(argument, rng).
            self._parameters = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in ("n", "rng")]
            return self._parameters[1]
        return None

    def _check_others(self) -> None:
        others = [p for p in self._parameters if p is not self.parameter]
        if not others or others[0].kind >= Parameter.KEYWORD_ONLY:
            raise InputError(
                "The function must take n, or the labels, by position, as in sampler(n, rng)."
            )
        for p in others[1:]:
            if p.default is p.empty and p.kind not in _VARIADIC:
                raise InputError(
                    f"The function's parameter {p.name} has no value. "
                    f"Give it one, as in functools.partial(sampler, {p.name}=...)."
                )

    def bind(self, rng: object, seeds: Iterator[int]) -> Function:
        """Give the function of the argument alone. A `seed` parameter gets the next seed."""
        function, parameter = self._function, self.parameter
        if parameter is None:
            return function
        takes_seed = _SEED_NAME.fullmatch(parameter.name) and not _declared(parameter)
        by_name = parameter.kind is Parameter.KEYWORD_ONLY
        position = -1 if by_name else self._parameters.index(parameter)
        if position == 1 and not takes_seed:
            return lambda argument: function(argument, rng)

        def call(argument: object) -> object:
            source = rng
            if takes_seed:
                source = Seed(next(seeds))
                source.generator = rng
            if position == 0:
                return function(source, argument)
            if parameter.kind is Parameter.POSITIONAL_ONLY:
                defaults = [p.default for p in self._parameters[1:position]]
                return function(argument, *defaults, source)
            return function(argument, **{parameter.name: source})

        return call


def _declared(parameter: Parameter) -> list[type]:
    """Give the classes that a parameter's annotation names, or else the one of its default."""
    words, default = re.findall(r"\w+", str(parameter.annotation)), parameter.default
    kind = Random if default is random else RandomState if default is np.random else type(default)
    annotated = [library for library in LIBRARIES if library.__name__ in words]
    return annotated or [library for library in LIBRARIES if issubclass(kind, library)]


_SIGNS: list[Callable[[Parameter], object]] = [
    _declared,
    lambda p: _GENERATOR_NAME.fullmatch(p.name),
    lambda p: _SEED_NAME.fullmatch(p.name),
]
