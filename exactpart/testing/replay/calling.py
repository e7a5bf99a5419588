"""How a sampler is called: which parameter takes the generator, and of which library."""

import inspect
import random
import re
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any

import numpy as np

from ...errors import InputError
from .generators import ANY_LIBRARY, METHODS, Generators, Library, Seed
from .reach import attributes_read, reachable

__tracebackhide__ = True

_GENERATOR_NAME = re.compile(r"(\w+_)?(p?rng|rnd|rs|rand|random|gen|generator)|rng_\w+", re.I)
_SEED_NAME = re.compile(r"(\w+_)?(seed|rand(om)?_?state)", re.I)
_MODEL_PARAMETERS = {
    "alpha",
    "theta",
    "sigma",
    "gamma",
    "beta",
    "concentration",
    "discount",
    "data",
}
_POSITIONAL = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD
_VARIADIC = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD


class Convention:
    """The way to call one function.

    >>> Convention(lambda n, alpha=1.0: ...).parameter is None
    True
    >>> Convention(lambda n, alpha=1.0, rng=None: ...).parameter.name
    'rng'
    """

    def __init__(self, function: Callable[..., Any], library: Library | None = None) -> None:
        """`library` is the one that the function was written for, if that is known."""
        try:
            self._parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            raise InputError(
                f"sampler={function!r} must be a Python function, such as sampler(n, rng)."
            ) from None
        self._function = function
        self.functions = reachable(function)
        self.parameter = self._find_generator()
        self._check_others()
        self.libraries, self._takes_seed = ANY_LIBRARY, False
        if self.parameter is not None:
            declared = _declared(self.parameter)
            self._takes_seed = bool(_SEED_NAME.fullmatch(self.parameter.name)) and not declared
            # Each piece of evidence narrows the field, unless stronger evidence contradicts it.
            name = self.parameter.name
            for evidence in declared, self._used(name), self._mentioned(name):
                self.libraries = self.libraries & evidence or self.libraries
            if library:
                self.libraries = frozenset({library})

    def _mentioned(self, name: str) -> frozenset[Library]:
        """Give the classes named beside this variable, as in `rng = rng or random.Random()`."""
        codes = [f.__code__ for f in self.functions if name in f.__code__.co_varnames]
        words = {word for code in codes for word in code.co_names}
        if "default_rng" in words:
            words.add("Generator")
        return frozenset(library for library in Library if library.value.__name__ in words)

    def _used(self, name: str) -> frozenset[Library]:
        """Give the libraries that have every method called on this variable, if one is called."""
        called = set().union(*(attributes_read(f.__code__, name) for f in self.functions))
        called &= set().union(*METHODS.values())
        return frozenset(library for library in Library if called and called <= METHODS[library])

    def _find_generator(self) -> Parameter | None:
        named = [p for p in self._parameters if p.kind not in _VARIADIC]
        candidates = [p for p in named if not isinstance(p.default, bool)]
        signs: list[Callable[[Parameter], object]] = [
            _declared,
            lambda p: _GENERATOR_NAME.fullmatch(p.name),
            lambda p: _SEED_NAME.fullmatch(p.name),
            lambda p: p is not named[0] and p.default is None and self._used(p.name),
            lambda p: (
                p is not named[0] and p.default is p.empty and p.name not in _MODEL_PARAMETERS
            ),
        ]
        for sign in signs:
            for parameter in filter(sign, candidates):
                return parameter
        if not named and self._parameters and self._parameters[0].kind is Parameter.VAR_POSITIONAL:
            # A wrapper that hides the signature is taken to be function(argument, rng).
            self._parameters = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in ("n", "rng")]
            return self._parameters[1]
        return None

    def _check_others(self) -> None:
        others = [p for p in self._parameters if p is not self.parameter]
        if not others or others[0].kind not in (*_POSITIONAL, Parameter.VAR_POSITIONAL):
            raise InputError(
                "The function must take n, or the labels, by position, as in sampler(n, rng)."
            )
        for p in others[1:]:
            if p.default is p.empty and p.kind not in _VARIADIC:
                raise InputError(
                    f"The function's parameter {p.name} has no value. "
                    f"Give it one, as in functools.partial(sampler, {p.name}=...)."
                )

    def bind(self, generators: Generators, seeds: Iterator[int]) -> Callable[[Any], Any]:
        """Give the function of the argument alone. A `seed` parameter gets the next seed."""
        function, parameter = self._function, self.parameter
        if parameter is None:
            return function
        rng = generators.for_sampler(self.libraries)
        position = self._parameters.index(parameter)
        if parameter.kind is Parameter.KEYWORD_ONLY:
            position = -1
        if position == 1 and not self._takes_seed:
            return lambda argument: function(argument, rng)

        def call(argument: Any) -> Any:
            source = rng
            if self._takes_seed:
                source = Seed(next(seeds))
                source.generator = rng
            if position == 0:
                return function(source, argument)
            if parameter.kind is Parameter.POSITIONAL_ONLY:
                return function(
                    argument, *[p.default for p in self._parameters[1:position]], source
                )
            return function(argument, **{parameter.name: source})

        return call


def _declared(parameter: Parameter) -> frozenset[Library]:
    """Give the libraries that a parameter's annotation names, or else the one of its default."""
    words = re.findall(r"\w+", str(parameter.annotation))
    modules = {Library.STDLIB: random, Library.LEGACY: np.random}
    return frozenset(
        library for library in Library if library.value.__name__ in words
    ) or frozenset(
        library
        for library in Library
        if isinstance(parameter.default, library.value)
        or (library in modules and parameter.default is modules[library])
    )
