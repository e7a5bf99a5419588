"""States with symbols in them, so that one evaluation of a formula covers every n.

A generic state has n items in k blocks, and nothing else is known of it. A sum over its blocks is
split as Σ_r a_r G_r, where G_r = Σ_u g_r(n_u) is k for g = 1, n for g = n_u, and otherwise a new
symbol. Adding to a block of size a moves G_r by g_r(a + 1) - g_r(a), and opening one by g_r(1).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..arithmetic.conditions import Condition, both, nonzero, zero
from ..arithmetic.functions import apply, choose
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    parameters_of,
    product,
    quotient,
    symbol,
    total,
)
from ..formulas.evaluation import Formula, Result

N, K, J = symbol("n"), symbol("k"), symbol("j")
N_I, N_J, N_U = symbol("n_i"), symbol("n_j"), symbol("n_u")  # two given blocks, and any block
_BOUND = frozenset({"n_u", "j"})


class NoGenericForm(Exception):
    """The formula asks more of the blocks than a generic state can say."""


@dataclass
class BlockSymbols:
    """The sums and products over a generic state's blocks that have been given a symbol."""

    sums: dict[Value, Value] = field(default_factory=dict)  # g(n_u): its sum
    products: dict[Value, Value] = field(default_factory=dict)
    whole_sums: dict[Value, Value] = field(default_factory=dict)  # each summand that was asked for
    assumed: list[Condition] = field(default_factory=list)  # of every block, to divide it out

    def sum_of(self, term: Value) -> Value:
        self.whole_sums[term] = total(a * self._sum_of_basis(g) for a, g in _separated(term))
        return self.whole_sums[term]

    def _sum_of_basis(self, g: Value) -> Value:
        if g in (1, N_U, J):
            return K if g == 1 else N if g == N_U else K * (K + 1) / 2
        return self.sums.setdefault(g, symbol(f"G_{{{len(self.sums) + 1}}}"))

    def product_of(self, factor: Value) -> Value:
        return self.products.setdefault(factor, symbol(f"P_{{{len(self.products) + 1}}}"))


def _separated(term: Value) -> Iterator[tuple[Value, Value]]:
    """Write a term as Σ a g, with each a free of the block."""
    if _BOUND.isdisjoint(parameters_of(term)):
        yield term, ONE
        return
    ring = term.ring
    bound = [not _BOUND.isdisjoint(atom.parameters) for atom in ring.atoms]
    below = product(f**-e for f, e in term.factors[1] if e < 0 and f.parameters & _BOUND)
    scale = below / quotient(ring, term.denominator)
    for exponents, coefficient in term.numerator.terms():
        inner, outer = (
            quotient(
                ring, ring.context.term(exp_vec=[e * (b == side) for e, b in zip(exponents, bound)])
            )
            for side in (True, False)
        )
        yield outer * coefficient * scale, inner / below


class GenericState:
    """The generic state, or its child: `joined` is the size of the block joined, or 0 for new.

    >>> from ..formulas.reading import read_formula
    >>> Formula(read_formula("sum(2 n_j + 1)")).at(GenericState().child(N_J))[0] - (2 * N + K)
    2
    """

    def __init__(self, symbols: BlockSymbols | None = None, joined: Value | None = None) -> None:
        self.symbols, self.joined = symbols or BlockSymbols(), joined
        self.n = N if joined is None else N + 1
        self.k = K + 1 if joined == 0 else K

    def child(self, joined: Value) -> GenericState:
        return GenericState(self.symbols, joined)

    def total_of(self, term: Value) -> Value:
        """Sum over the blocks a value that is written in n_u and j."""
        before, after = self._moved(term, ZERO)
        if self.joined is not None and isinstance(term, Symbolic):
            # The parent's blocks are summed at the child's n and k, which is no state of the rule.
            mixed = (f for f, e in term.factors[1] if e < 0 and f.parameters & _BOUND)
            self.symbols.assumed += [
                nonzero(f) for f in mixed if any(map(is_state_name, f.parameters - _BOUND))
            ]
        return self.symbols.sum_of(term) + _free_of_position(after - before)

    def sum(self, term: Formula) -> Result:
        value, needs = self._of_any_block(term)
        return self.total_of(value), needs

    def prod(self, factor: Formula) -> Result:
        value, needs = self._of_any_block(factor)
        if value == 0:
            return ZERO, needs
        self.symbols.assumed.append(nonzero(value))
        before, after = self._moved(value, ONE)
        return self.symbols.product_of(value) * _free_of_position(after / before), needs

    def count(self, size: Value) -> Value:
        if parameters_of(size) & {"n_u", "j"}:
            raise NoGenericForm
        return self.total_of(choose(zero(N_U - size), ONE, ZERO))

    def _of_any_block(self, term: Formula) -> Result:
        """The condition speaks of n_u and j, and is to hold for each block."""
        value, needs = term.at(self, N_U, J)
        if term.reads_blocks and parameters_of(needs) & _BOUND:
            raise NoGenericForm  # the inner blocks would be mistaken for the outer one
        return value, needs

    def _moved(self, term: Value, empty: Value) -> tuple[Value, Value]:
        """Give the term of the block that was joined, before and after."""
        if self.joined is None:
            return empty, empty
        if self.joined == 0:
            return empty, at(term, {"n_u": ONE, "j": K + 1})
        return at(term, {"n_u": self.joined}), at(term, {"n_u": self.joined + 1})


def _free_of_position(change: Value) -> Value:
    if "j" in parameters_of(change):
        raise NoGenericForm
    return change


class Hook:
    """One block of `size` items beside `singletons` more blocks. Either may be a symbol."""

    def __init__(self, size: Value, singletons: Value) -> None:
        self.size, self.singletons = size, singletons
        self.n, self.k = size + singletons, singletons + 1

    def _terms(self, term: Formula) -> tuple[Value, Value, Condition]:
        if "j" in term.reads:
            raise NoGenericForm
        large, needs = term.at(self, self.size)
        if self.singletons == 0 or self.size == 1:
            return large, large, needs
        small, more = term.at(self, ONE)
        return large, small, both(needs, more)

    def sum(self, term: Formula) -> Result:
        large, small, needs = self._terms(term)
        return large + small * self.singletons, needs

    def prod(self, factor: Formula) -> Result:
        large, small, needs = self._terms(factor)
        return large * apply("^", small, self.singletons)[0], needs

    def count(self, size: Value) -> Value:
        return choose(zero(size - self.size), ONE, ZERO) + choose(
            zero(size - 1), self.singletons, ZERO
        )


def reads_state(x: Value | Condition) -> bool:
    """Say whether a value from a generic state depends on that state."""
    return any(is_state_name(name) for name in parameters_of(x))


def is_state_name(name: str) -> bool:
    return name in ("n", "k", "j", "n_i", "n_j", "n_u") or is_block_symbol(name)


def is_block_symbol(name: str) -> bool:
    """Say whether a name stands for a sum or a product over the blocks. No user can type one."""
    return name.endswith("}")
