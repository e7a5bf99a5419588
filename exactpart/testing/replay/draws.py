"""The uniform draws of one run: undecided ones, or floats that are known to follow a branch."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .interval import WHOLE, ZERO, Draw
from .tree import ONE, Walk
from .uniform import Uniform

_GOLDEN = (math.sqrt(5) - 1) / 2


class Draws:
    """Every run's i-th draw is one object, so what it has worked out serves them all."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._draws: list[Draw] = []
        self._values: list[Uniform] = []
        self._ahead: Iterator[Any] = iter(())
        self._undecided = True

    def start(self, floats: list[float] | None) -> None:
        """Begin a run, which is given these floats if there are any."""
        self._undecided = floats is None
        self._ahead = iter(self._values if floats is None else floats)
        for draw in self._draws:
            draw.interval = WHOLE

    def random(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        """Draw from (0, 1), as `Generator.random` does. An undecided array holds objects."""
        if out is not None:
            self._walk.refuse("random(out=...) makes floats of draws, which cannot be followed.")
        if size is not None:
            array = np.empty(size, object if self._undecided else float)
            for i in range(array.size):
                array.flat[i] = self.random()
            return array
        for value in self._ahead:
            return value
        if not self._undecided:
            self._walk.refuse(self._walk.if_it_strays)
        self._draws.append(Draw(self._walk))
        self._values.append(Uniform(self._draws[-1], ONE, ZERO))
        return self._values[-1]

    def witnesses(self) -> list[float] | None:
        """Give distinct floats that follow the run just ended, unless rounding could divert one."""
        narrow = 10 * self._walk.rounding.sliver or 1e-11
        if any(draw.interval.width < narrow for draw in self._draws):
            return None
        return [
            draw.witness(0.2 + 0.6 * (i * _GOLDEN % 1)) for i, draw in enumerate(self._draws, 1)
        ]
