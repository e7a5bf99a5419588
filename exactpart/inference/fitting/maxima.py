"""Prove that a peak is a strict local maximum, and enclose it as tightly as is wanted.

A `Peak` is the point, known only roughly, at which a climb ended. Its `Surface` is the log
likelihood in some coordinates, of which those on a boundary or at a whole number are fixed, and the
rest are free. A `Jet` encloses a value with its gradient g and Hessian H over some balls.

If H is negative definite throughout a box, and c - H⁻¹ g(c) lies inside the box for its centre c,
then g has exactly one zero there. That is Newton's method for intervals. On a boundary, the
likelihood must also fall as the point moves inwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from operator import mul

from flint import arb

from ...arithmetic.enclosures import Ball
from ...arithmetic.precision import at_precision, working_bits
from ...arithmetic.substitution import at
from ...arithmetic.values import Undefined, Value
from ...errors import UndecidedError
from .charts import Axis
from .climbing import Peak, newton_step
from .jets import Jet, Jets, jet_of

_SPARE_BITS = 40  # by which the enclosure may fall short of the working precision
_MOST_STEPS = 24  # each about doubles the digits


class Maximum:
    """A strict local maximum. Making one raises `UndecidedError` unless it is proved."""

    def __init__(self, peak: Peak) -> None:
        self.surface = peak.surface
        self._bits = 0  # the precision to which the box has been narrowed
        near = peak.coordinates()
        self._box = [near[axis.name].value for axis in self.surface.free]
        with peak.precision():
            self._extra_bits = max(working_bits() - 128, 0)  # for a peak near an end of an axis
        with at_precision(self.surface.likelihood.bits):
            coordinates, self.height = self.coordinates(), self.log_likelihood()
            with at_precision(128 + self._extra_bits):
                if not (peak.is_settled and self.surface.falls_inwards(coordinates)):
                    raise UndecidedError

    def coordinates(self) -> Jets:
        """Enclose the coordinates, nearly to the working precision."""
        if self._box and self._bits < (bits := working_bits()):
            with at_precision(bits + self._extra_bits):
                self._box, self._bits = self._narrowed(bits - _SPARE_BITS), bits
        return self._placed([Jet(x) for x in self._box])

    def log_likelihood(self) -> Ball:
        coordinates = self.coordinates()
        with at_precision(working_bits() + self._extra_bits):
            return self.surface.at(coordinates).value

    def standard_error(self, x: Value) -> Ball:
        """Give √(g' (-H)⁻¹ g), where g is the gradient of a formula in the free coordinates."""
        self.coordinates()  # which narrows the box
        with at_precision(working_bits() + self._extra_bits):
            jet = self._jet(self._box)
            jet.gradient = jet_of(x, self._placed(Jet.variables(self._box))).gradient
            solved, is_concave = newton_step(jet, range(len(self._box)))
            return arb(sum(map(mul, jet.gradient, solved)) if is_concave else "nan").sqrt()

    def formula(self, name: str) -> Value:
        """Write a parameter in the coordinates that are free."""
        x = self.surface.chart.values[name]
        for axis in reversed(self.surface.chart.axes):
            if axis.name in self.surface.fixed:
                x = at(x, {axis.name: self.surface.fixed[axis.name]})
        return x

    def _placed(self, jets: Sequence[Jet]) -> Jets:
        """Give these jets to the free coordinates, or raise `Undefined` unless they are within
        bounds.
        """
        remaining = iter(jets)

        def place(axis: Axis, low: Jet | None, high: Jet | None) -> Jet:
            x = next(remaining)
            if (low and not x.value > low.value) or (high and not x.value < high.value):
                raise Undefined
            return x

        with at_precision(working_bits() + self._extra_bits):
            return self.surface.coordinates(place)

    def _jet(self, box: Sequence[Ball]) -> Jet:
        return self.surface.at(self._placed(Jet.variables(box)))

    def _narrowed(self, bits: int) -> list[Ball]:
        """Take Newton's steps until a box of about so many bits is proved to hold the zero of g."""
        centre, indices = [x.mid() for x in self._box], range(len(self._box))
        with suppress(Undefined):
            for _ in range(_MOST_STEPS):
                jet = self._jet(centre)
                step = newton_step(jet, indices)[0]
                sizes = [abs(x) + abs(c) / 2**bits for x, c in zip(step, centre)]
                box = [arb(c, (4 * size).upper()) for c, size in zip(centre, sizes)]
                if all(x.rel_accuracy_bits() > bits * 2 / 3 for x in box):
                    # The gradient at the centre, with the Hessian over the whole box.
                    wide = Jet(jet.value, jet.gradient, self._jet(box).hessian)
                    moves, is_concave = newton_step(wide, indices)
                    inner = [c + x for c, x in zip(centre, moves)]
                    if is_concave and all(map(arb.contains_interior, box, inner)):
                        return inner
                centre = [(c + x).mid() for c, x in zip(centre, step)]
        raise UndecidedError
