"""The ways to write a family's law without changing it.

A *form* is the constructor that states the law. A *device* is a habit in writing formulas, such as
Γ(x + m)/Γ(x) for a rising factorial. A spelling has one form and only a few devices: with them all,
no fast path would recognise it, and the fast paths are what is on trial.
"""

from itertools import count

DEVICES = (
    "indexed products",
    "empty products",
    "nested sums",
    "Gamma",
    "logarithms",
    "count",
    "idle factors",
    "switch on a parameter",
    "switch on the state",
    "sums and cases",
)

# Formulas that equal the EPPF `{p}`, and that are proved from the definition.
AS_SUMS = (
    "{p}*sum(n_j*(n_j + 1))/(n + sum(n_j^2))",
    "{p}*sum(n_j*2^n_j + 1)/(k + sum(n_j*2^n_j))",
    "sum(w*{p}/6, w=1..3)",
    "if(k == 1, 2*{p}, {p}) - if(k == 1, {p}, 0)",
)

# Formulas that are 1 at every state. `{x}` is n or k.
ONES = {
    "empty products": (
        "prod(1/({x} - 2), i=3..{x})*prod({x} - 2, i=3..{x})",
        "prod(1/({x} - 1), i=2..{x})*max({x} - 1, 1)^({x} - 1)",
        "prod(i/({x} - 1), i=1..{x} - 1)*max({x} - 1, 1)^({x} - 1)/({x} - 1)!",
        "prod(1/({x} - 2), i=3..min({x}, 3))*max({x} - 2, 1)",
        "prod(1/({x} - 2), i={x} + 1..{x})",
        "(1 + sum(1/({x} - 1), i=2..{x}))/min({x}, 2)",
    ),
    "nested sums": (
        "(3 + 3*sum(sum(sum(abs(i - l), i=1..k), l=i..i), i=1..k))/(3 + k^3 - k)",
        "2*sum(sum(1, l=1..i), i=1..{x})/({x}*({x} + 1))",
        "sum(sum(1, i=1..{x}), i=1..{x})/{x}^2",
    ),
    "idle factors": (
        "({x} + 1)/({x} + 1)",
        "2^{x}/2^({x} - 1)/2",
        "{x}!/({x}*({x} - 1)!)",
        "(-1)^(2*{x})",
        "sqrt({x}^2)/{x}",
        "min({x}, 1)",
        "ceil(1/{x})",
        "(stirling2({x}, 2) + 1)/2^({x} - 1)",
        "bell({x})/sum(stirling2({x}, i), i=1..{x})",
    ),
}


class Speller:
    """Writes formulas with the given devices, and draws among the ways that they allow."""

    def __init__(self, rng, family, devices):
        self.rng, self.family, self.devices = rng, family, devices
        self._indices = (f"i{number}" for number in count(1))

    def choose(self, plain, ways):
        """Draw from {device: formulas}, or give `plain` if none of those devices is in use."""
        allowed = [formula for device in self.devices for formula in ways.get(device, ())]
        return f"({self.rng.choice(allowed or [plain])})"

    def power(self, x, m):
        """Write x^m, for x > 0."""
        ways = {
            "indexed products": [f"prod({x}, {next(self._indices)}=1..{m})"],
            "logarithms": [f"exp(({m})*log({x}))"],
        }
        return self.choose(f"({x})^({m})", ways)

    def rising(self, x, m):
        """Write x (x + 1) ... (x + m - 1), for x > 0."""
        i = next(self._indices)
        ways = {
            "indexed products": [
                f"prod({x} + {i}, {i}=0..{m} - 1)",
                f"prod({x} + {m} - {i}, {i}=1..{m})",
            ],
            "Gamma": [f"Gamma({x} + {m})/Gamma({x})", f"binomial({x} + {m} - 1, {m})*({m})!"],
            "logarithms": [
                f"exp(lgamma({x} + {m}) - lgamma({x}))",
                f"exp(sum(log({x} + {i}), {i}=0..{m} - 1))",
            ],
            "switch on the state": [
                f"if({m} == 0, 1, ({x})*rf({x} + 1, {m} - 1))",
                f"rf({x}, {m})",
            ],
        }
        return self.choose(f"rf({x}, {m})", ways)

    def falling(self, x, m):
        """Write x (x - 1) ... (x - m + 1), for a whole x ≥ 1."""
        i = next(self._indices)
        ways = {
            "indexed products": [f"prod({x} - {i}, {i}=0..{m} - 1)"],
            "Gamma": [f"binomial({x}, {m})*Gamma({m} + 1)"],
            "switch on a parameter": [f"if({m} <= {x}, ({x})!/({x} - ({m}))!, 0)"],
        }
        return self.choose(f"ff({x}, {m})", ways)

    def progression(self, x, step, m):
        """Write x (x + step) ... (x + (m - 1) step), for x > 0 and step ≥ 0."""
        i = next(self._indices)
        scaled = f"({step})^({m})*{self.rising(f'({x})/({step})', m)}"
        switched = [f"if({step} == 0, ({x})^({m}), {scaled})"]
        switched += [f"if({step} > 0, {scaled}, ({x})^({m}))"]
        ways = {
            "switch on a parameter": switched,
            "Gamma": switched,
            "logarithms": [f"exp(sum(log({x} + {i}*{step}), {i}=0..{m} - 1))"],
        }
        return self.choose(f"prod({x} + {i}*{step}, {i}=0..{m} - 1)", ways)

    def cohesion(self, size):
        """Write ρ(size)."""
        sigma = self.family.sigma
        return self.rising(f"1 - ({sigma})", f"{size} - 1") if sigma else "1"

    def cohesions(self):
        """Write ∏ ρ(n_j)."""
        plain = f"prod({self.cohesion('n_j')})"
        ways = {
            "indexed products": [plain, f"prod({self.cohesion('n_i')}, i=1..k)"],
            "logarithms": [f"exp(sum(log({self.cohesion('n_j')})))"],
            "count": [plain, f"prod({self.cohesion('r')}^count(r), r=1..n)"],
        }
        return self.choose(plain, ways)

    def disguised(self, formula, variables=("n", "k"), reads_blocks=False):
        """Write a formula with the same values, which may read these variables of the state."""
        if variables:
            x = self.rng.choice(variables)
            ones = [one for device in self.devices for one in ONES.get(device, ())]
            if ones := [one for one in ones if "k" in variables or "k" not in one]:
                formula = f"({formula})*({self.rng.choice(ones).format(x=x)})"
            formula = self.choose(formula, {"switch on the state": self._switches(formula, x)})
        name = self.rng.choice(list(self.family.parameters))
        switches = self._parameter_switches(formula, name)
        formula = self.choose(formula, {"switch on a parameter": switches})
        n, k = "n", "k"
        if reads_blocks:
            n = self.choose(n, {"count": ["n", "sum(n_j)", "sum(u*count(u), u=1..n)"]})
            k = self.choose(k, {"count": ["k", "sum(1)", "sum(count(u), u=1..n)"]})
        return formula.replace("{n}", n).replace("{k}", k)

    def _switches(self, formula, x):
        edge = self.rng.choice((1, 2, 3, 31))
        at_edge = formula.replace(f"{{{x}}}", str(edge))
        return [
            f"if({x} == {edge}, {at_edge}, {formula})",
            f"if({x} <= {edge}, {formula}, 2*({formula})/2)",
            f"if({x} >= 1, {formula}, 7)",
        ]

    def _parameter_switches(self, formula, name):
        symbol, value = f"{{{name}}}", self.rng.choice(self.family.parameters[name].values)
        at_value = formula.replace(symbol, f"({value})")
        return [
            formula,
            f"if({symbol} == {value}, {at_value}, {formula})",
            f"if({symbol} != {value}, {formula}, {at_value})",
            f"if({symbol} < 0, 7, {formula})",  # no parameter here is negative
        ]


def as_weights(write):
    scale = write.choose("1", {"idle factors": ["1", "3", "n + k", "1/n"]})
    old, new = (f"({weight})*{scale}" for weight in (write.family.old, write.family.new))
    if write.rng.random() < 1 / 3:
        old = write.disguised(old, ("n", "k", "n_j"))
    old = old.replace("{n}", "n").replace("{k}", "k")
    return f"weights({old}, {write.disguised(new, reads_blocks=True)})"


def as_ppf(write):
    family = write.family
    old, new = (f"({weight})/({family.total})" for weight in (family.old, family.new))
    return f"ppf({write.disguised(old)}, {write.disguised(new, reads_blocks=True)})"


def as_eppf(write):
    """p may be that of a whole shape, and may be given up to a factor in n."""
    v = write.disguised(write.family.v(write), reads_blocks=True)
    p, options = f"{v}*{write.cohesions()}", ""
    if "count" in write.devices and write.rng.random() < 1 / 2:
        p, options = f"{p}*n!/prod(r!^count(r)*count(r)!, r=1..n)", ", of=shape"
    if "idle factors" in write.devices and write.rng.random() < 1 / 2:
        p, options = f"{p}*(n + 1)", f"{options}, normalise=true"
    return f"eppf({p}{options})"


def as_gibbs(write):
    return f"gibbs(v={write.disguised(write.family.v(write))}, sigma={write.family.sigma})"


def as_product_partition(write):
    """Any c^n_j may move from V into the cohesions, and V may be left to normalisation."""
    tilt = write.choose("1", {"idle factors": ["1", "2"]})
    cohesion = write.disguised(f"{write.cohesion('n_j')}*{tilt}^n_j", ("n_j",))
    v = write.disguised(f"{write.family.v(write)}/{tilt}^n")
    normalise = write.rng.choice(("false", "false", "true"))
    return f"product_partition({cohesion}, v={v}, normalise={normalise})"


def as_sticks(write):
    a, b = write.family.sticks
    return f"size_biased_sticks(a={a}, b={write.disguised(b, ('j',))})"


FORMS = {
    "weights": as_weights,
    "ppf": as_ppf,
    "eppf": as_eppf,
    "gibbs": as_gibbs,
    "product_partition": as_product_partition,
    "size_biased_sticks": as_sticks,
}


def has_form(family, form):
    if form == "gibbs":
        return family.sigma is not None
    if form == "size_biased_sticks":
        return family.sticks is not None
    return True


def spell(rng, family, form, devices):
    """Write the family's law, with `{a}` left in the place of each parameter a."""
    return FORMS[form](Speller(rng, family, devices))
