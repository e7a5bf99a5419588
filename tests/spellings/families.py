"""The named families, each with the formulas that state its law.

All have the form p = V(n, k) ∏ ρ(n_j). In a formula, `{a}` stands for the parameter a, and `{n}`
and `{k}` for the state, so that each can be spelt in several ways.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    where: str
    values: tuple[str, ...]
    prior: str
    whole: bool = False


@dataclass(frozen=True)
class Family:
    """A law, in the pieces from which its spellings are put together."""

    named: str
    parameters: dict[str, Parameter]
    old: str  # the weight of block j
    new: str  # the weight of a new block
    total: str  # of all the weights
    v: Callable  # V(n, k), as a `Speller` writes it
    sigma: str | None  # ρ(m) = (1 - σ)_(m - 1); without a σ, ρ = 1
    sticks: tuple[str, str] | None = None  # the j-th block to appear takes this Beta share


POSITIVE = "1/2", "1", "7/3"
SPECIES = Parameter("m integer, m >= 1", ("1", "3", "50"), "1 + Poisson(2)", whole=True)

FAMILIES = {
    "crp": Family(
        named="crp({a})",
        parameters={"a": Parameter("a > 0", POSITIVE, "Gamma(shape=2, rate=1)")},
        old="n_j",
        new="{a}",
        total="{n} + {a}",
        v=lambda write: f"{write.power('{a}', '{k}')}/{write.rising('{a}', '{n}')}",
        sigma="0",
        sticks=("1", "{a}"),
    ),
    "pitman_yor": Family(
        named="pitman_yor(sigma={s}, theta={t})",
        parameters={
            "s": Parameter("0 <= s < 1", ("0", "1/2", "2/3"), "Beta(a=1, b=2)"),
            "t": Parameter("t > 0", POSITIVE, "Gamma(shape=2, rate=1)"),
        },
        old="n_j - {s}",
        new="{t} + {k}*{s}",
        total="{n} + {t}",
        v=lambda write: (
            f"{write.progression('{t} + {s}', '{s}', '{k} - 1')}"
            f"/{write.rising('{t} + 1', '{n} - 1')}"
        ),
        sigma="{s}",
        sticks=("1 - {s}", "{t} + j*{s}"),
    ),
    "dirichlet_multinomial": Family(
        named="dirichlet_multinomial(m={m}, gamma={g})",
        parameters={"m": SPECIES, "g": Parameter("g > 0", POSITIVE, "Exponential(1)")},
        old="n_j + {g}",
        new="({m} - {k})*{g}",
        total="{n} + {m}*{g}",
        v=lambda write: (
            f"{write.falling('{m}', '{k}')}*{write.power('{g}', '{k}')}"
            f"/{write.rising('{m}*{g}', '{n}')}"
        ),
        sigma="-{g}",
        sticks=("1 + {g}", "({m} - j)*{g}"),
    ),
    "coupon": Family(
        named="coupon({m})",
        parameters={"m": SPECIES},
        old="1",
        new="{m} - {k}",
        total="{m}",
        v=lambda write: f"{write.falling('{m}', '{k}')}/{write.power('{m}', '{n}')}",
        sigma=None,
    ),
    "gnedin": Family(
        named="gnedin(gamma={g})",
        parameters={"g": Parameter("0 < g < 1", ("1/2", "1/5"), "Beta(a=2, b=2)")},
        old="(n_j + 1)*({n} - {k} + {g})",
        new="{k}*({k} - {g})",
        total="{n}*({n} + {g})",
        v=lambda write: (
            f"{write.rising('1', '{k} - 1')}*{write.rising('1 - {g}', '{k} - 1')}"
            f"*{write.rising('{g}', '{n} - {k}')}"
            f"/({write.rising('1', '{n} - 1')}*{write.rising('1 + {g}', '{n} - 1')})"
        ),
        sigma="-1",
    ),
}
