"""Where a model stands, and how its parameters get their values."""

from dataclasses import dataclass
from fractions import Fraction
from math import sqrt

import exactpart as ep

# What is made of a model. `priors` gives the law of one of its parameters.
PLACES = {
    "alone": lambda model, priors: model,
    "mixture": lambda model, priors: ep.mixture([("1/3", model), ("2/3", "crp(2)")]),
    "with_dust": lambda model, priors: ep.with_dust(model, "1/4"),
    "coagulate": lambda model, priors: ep.coagulate(model, "crp(2)"),
    "coagulate by": lambda model, priors: ep.coagulate("crp(2)", model),
    "fragment": lambda model, priors: ep.fragment(model, "crp(2)"),
    "fragment by": lambda model, priors: ep.fragment("crp(2)", model),
    "with_prior": lambda model, priors: ep.with_prior(model, **priors),
}

# How a parameter gets its value.
TYPED = "typed"  # into the formula
NUMBER = "number"  # by `subs`, before the question
FLOAT = "float"  # likewise, as a float too long to have been typed
SYMBOL = "symbol"  # only in the answer
DRAWN = "drawn"  # from its prior
MODES = TYPED, NUMBER, FLOAT, SYMBOL


@dataclass(frozen=True)
class Binding:
    name: str
    mode: str
    value: Fraction


@dataclass(frozen=True)
class Setting:
    place: str
    bindings: tuple[Binding, ...]

    def values(self, *modes):
        return {x.name: x.value for x in self.bindings if x.mode in modes}

    def build(self, family, text, exactly=()):
        """Make the model that a text spells. Parameters of the modes `exactly` get exact values."""
        typed = self.values(TYPED, *exactly)
        free = [name for name in family.parameters if name not in typed]
        written = {name: f"({value})" for name, value in typed.items()} | {x: x for x in free}
        where = ", ".join(family.parameters[name].where for name in free)
        model = ep.parse(text.format(**written), where or None)
        priors = {name: family.parameters[name].prior for name in self.values(DRAWN)}
        model = PLACES[self.place](model, priors)
        given = self.values(NUMBER) | {name: float(x) for name, x in self.values(FLOAT).items()}
        given = {name: x for name, x in given.items() if name in free}
        return model.subs(given) if given else model

    def __str__(self):
        return ", ".join([self.place, *(f"{x.name}={x.value} ({x.mode})" for x in self.bindings)])


def draw_setting(rng, family, place, mode):
    """Give one parameter this mode, and each other the same or a typed value."""
    names = rng.sample(list(family.parameters), len(family.parameters))
    modes = [mode] + [rng.choice((mode, TYPED)) for _ in names[1:]]
    if place == "with_prior":
        modes = [DRAWN, *modes[:-1]]
    bindings = []
    for name, how in sorted(zip(names, modes)):
        parameter = family.parameters[name]
        value = Fraction(rng.choice(parameter.values))
        if how == FLOAT and parameter.whole:
            how = NUMBER
        if how == FLOAT:
            value = Fraction(float(value) + sqrt(2) / 100)
        bindings.append(Binding(name, how, value))
    return Setting(place, tuple(bindings))
