"""States with symbols in them, so that one evaluation of a formula covers every n.

A state is a partition of n items into k blocks, and its children are the states with one item more.
A `Formula` is evaluated at a state, of which it asks for n and k, and for sums, products and counts
over the blocks. Each answer is an exact `Value` and the `Condition` for it to be defined.

A generic state has the symbols n and k, and nothing else is known of it. In a sum over its blocks,
n_u is a block's size and j its position. The sum is split as Σ_r a_r G_r, where each a_r is free of
the block, and G_r = Σ_u g_r(n_u). That is k for g = 1, n for g = n_u, and otherwise a new symbol.
Adding to a block of size a moves G_r by g_r(a + 1) - g_r(a), and opening one moves it by g_r(1).
So a formula at a child is written in the same symbols as at its parent. Products are alike.

A sum may stand in a branch of `if` that is taken at a child and not at its parent. So each g_r is
extended by 0 to the blocks at which the summand is undefined, and G_r has a value at every state.

The symbols G_r are treated as unrelated. What is proved for all their values holds at every real
state, but values of them that break a claim need not come from any state.
"""

from __future__ import annotations

from typing import Literal

from ..arithmetic.box import Box
from ..arithmetic.conditions import (
    Condition,
    both,
    integer,
    is_total,
    nonnegative,
    nonzero,
    positive,
    zero,
)
from ..arithmetic.functions import apply, choose
from ..arithmetic.polynomials import collect
from ..arithmetic.substitution import at
from ..arithmetic.values import (
    ONE,
    ZERO,
    Symbolic,
    Value,
    parameters_of,
    product,
    symbol,
    total,
)
from ..formulas.evaluation import Formula, Result
from ..formulas.expression import is_index

N, K, J = symbol("n"), symbol("k"), symbol("j")
N_I, N_J, N_U = symbol("n_i"), symbol("n_j"), symbol("n_u")  # two given blocks, and any block
COUNTS_ARE_POSITIVE = both(*(nonnegative(x - 1) for x in (N, K, J, N_I, N_J, N_U)))
# The k - 1 other blocks hold an item each, so n_j is at most n - k + 1.
ANY_STATE = both(COUNTS_ARE_POSITIVE, *map(integer, (N, K, N_J, J)), nonnegative(N - K + 1 - N_J))
_BOUND = frozenset({"n_u", "j"})  # the variables of a sum or a product over the blocks


class NoGenericForm(Exception):
    """The formula asks more of the blocks than a generic state can say. `obstacle` says what."""

    def __init__(self, obstacle: Literal["blocks", "order", "function", "ratios"] = "blocks"):
        self.obstacle = obstacle


class BlockSymbols:
    """The sums and products over a generic state's blocks that have been given a symbol.

    Each dictionary maps a term in n_u and j, which has a value at every block, to its sum or
    product. No factor of a product is 0.
    """

    def __init__(self, parameter_range: Condition = True) -> None:
        self.sums: dict[Value, Value] = {}
        self.products: dict[Value, Value] = {}
        self.whole_sums: dict[Value, Value] = {}  # the summands as they were asked for
        self.parameter_range = parameter_range

    def simplify(self, condition: Condition) -> Condition:
        """Drop what plainly holds at every block, throughout the range of the parameters."""
        if condition is True:
            return True
        return Box(both(self.parameter_range, COUNTS_ARE_POSITIVE)).simplify(condition)

    def sum_of(self, term: Value, defined_if: Condition = True) -> tuple[Value, Value]:
        """Give the term, extended to every block, and its sum."""
        defined_if = self.simplify(defined_if)
        # The term is Σ a g. A g that may be undefined is taken as 0 wherever the term is.
        pieces = [
            (a, g if is_total(g) else choose(defined_if, g, ZERO)) for a, g in _separated(term)
        ]
        whole = total(a * self._sum_of_basis(g) for a, g in pieces)
        if defined_if is True:
            self.whole_sums[term] = whole
            return term, whole
        return total(a * g for a, g in pieces), whole

    def _sum_of_basis(self, g: Value) -> Value:
        """Give Σ g over the blocks: in n and k where it can be, and else as a symbol."""
        if g == N_U:
            return N
        if g == J:
            return K * (K + 1) / 2
        return K * g if g in (0, 1) else _symbol_for(g, self.sums, "G")

    def product_of(self, factor: Value) -> Value:
        """Give the symbol for the product of a factor that is never 0."""
        return _symbol_for(factor, self.products, "P")


def _symbol_for(term: Value, known: dict[Value, Value], letter: str) -> Value:
    """Give the symbol that a term has among those `known`, or else the next, such as G_{2}."""
    if any(map(is_index, parameters_of(term))):
        raise NoGenericForm  # one symbol cannot stand for a different sum at each index
    return known.setdefault(term, symbol(f"{letter}_{{{len(known) + 1}}}"))


def _separated(term: Value) -> list[tuple[Value, Value]]:
    """Write a term as Σ a g, with each a free of the block, and give the pairs (a, g).

    Each g is a monomial in what reads the block, over that part of the denominator which does.
    """
    if not isinstance(term, Symbolic) or _BOUND.isdisjoint(term.parameters):
        return [(term, ONE)]
    below = product(f**-e for f, e in term.factors[1] if e < 0 and f.parameters & _BOUND)
    return [(a * below, monomial / below) for a, monomial in collect(term, _BOUND)]


class GenericState:
    """The generic state, or its child: `joined` is the size of the block joined, or 0 for new.

    >>> from ..formulas.reading import read_formula
    >>> Formula(read_formula("sum(2 n_j + 1)")).at(GenericState().child(N_J))[0] - (2 * N + K)
    2
    """

    def __init__(self, symbols: BlockSymbols | None = None, joined: Value | None = None) -> None:
        self.symbols = symbols or BlockSymbols()
        self.joined = joined
        self.n = N if joined is None else N + 1
        self.k = K + 1 if joined == 0 else K

    def child(self, joined: Value) -> GenericState:
        """Give the state after one more item joins a block of this size, or opens one for 0."""
        return GenericState(self.symbols, joined)

    def total_of(self, term: Value, defined_if: Condition) -> Value:
        """Sum over the blocks a value that is written in n_u and j."""
        term, whole = self.symbols.sum_of(term, defined_if)
        before, after = self._moved(term, ZERO)
        return whole + _free_of_position(after - before)

    def sum(self, term: Formula) -> Result:
        """Give Σ term over the blocks, and the condition that each block is to meet."""
        value, defined_if = self._of_any_block(term)
        return self.total_of(value, defined_if), defined_if

    def prod(self, factor: Formula) -> Result:
        """Give ∏ factor over the blocks, and the condition that each block is to meet.

        A factor of 0 cannot be divided out again when its block grows. So the other factors are
        multiplied, and the blocks with a factor of 0 are counted apart.
        """
        value, defined_if = self._of_any_block(factor)
        invertible = self.symbols.simplify(both(defined_if, nonzero(value)))
        unit = choose(invertible, value, ONE)
        before, after = self._moved(unit, ONE)
        units = self.symbols.product_of(unit) * _free_of_position(after / before)
        zeros = self.total_of(choose(invertible, ZERO, ONE), True)
        return choose(zero(zeros), units, ZERO), defined_if

    def count(self, size: Value, defined_if: Condition) -> Value:
        """Give the number of blocks of this size."""
        if parameters_of(size) & _BOUND:
            raise NoGenericForm
        return self.total_of(choose(zero(N_U - size), ONE, ZERO), defined_if)

    def _of_any_block(self, term: Formula) -> Result:
        """Evaluate a term at the block of size n_u and position j."""
        value, defined_if = term.at(self, N_U, J)
        if term.reads_blocks and parameters_of(defined_if) & _BOUND:
            raise NoGenericForm  # the inner blocks would be mistaken for the outer one
        return value, defined_if

    def _moved(self, term: Value, empty: Value) -> tuple[Value, Value]:
        """Give the term of the block that was joined, before and after.

        A block that is not there has the term `empty`: 0 in a sum, and 1 in a product.
        """
        if self.joined is None:
            return empty, empty
        if self.joined == 0:
            return empty, at(term, {"n_u": ONE, "j": K + 1})
        return at(term, {"n_u": self.joined}), at(term, {"n_u": self.joined + 1})


def _free_of_position(change: Value) -> Value:
    """Refuse a change that depends on where the joined block stands, which is not known."""
    if "j" in parameters_of(change):
        raise NoGenericForm
    return change


class Hook:
    """The state with one block of `size` items beside `singletons` blocks of one item.

    Either number may be a symbol. Sums and products over its blocks are explicit, so unlike the
    generic state it needs no symbols for them.
    """

    def __init__(self, size: Value, singletons: Value) -> None:
        self.size = size
        self.singletons = singletons
        self.n = size + singletons
        self.k = singletons + 1

    def _terms(self, term: Formula) -> tuple[Value, Value, Condition]:
        """Give the term at the large block and at a singleton, and where they are defined."""
        if "j" in term.reads:
            raise NoGenericForm
        large, defined_if = term.at(self, self.size)
        if self.singletons == 0 or self.size == 1:
            return large, large, defined_if
        some = positive(self.singletons)  # or else the term is never read at a singleton
        small, more = term.provided(some, self, ONE)
        return large, small if more is True else choose(some, small, large), both(defined_if, more)

    def sum(self, term: Formula) -> Result:
        large, small, defined_if = self._terms(term)
        return large + small * self.singletons, defined_if

    def prod(self, factor: Formula) -> Result:
        large, small, defined_if = self._terms(factor)
        return large * apply("^", small, self.singletons)[0], defined_if

    def count(self, size: Value, defined_if: Condition) -> Value:
        large = choose(zero(size - self.size), ONE, ZERO)
        return large + choose(zero(size - 1), self.singletons, ZERO)


def reads_state(x: Value | Condition) -> bool:
    """Say whether a value from a generic state depends on that state."""
    return any(map(is_state_name, parameters_of(x)))


def is_state_name(name: str) -> bool:
    """Say whether a symbol describes the state, and so is no parameter of the model."""
    return name in ("n", "k", "j", "n_i", "n_j", "n_u") or is_block_symbol(name)


def is_block_symbol(name: str) -> bool:
    """Say whether a name stands for a sum or a product over the blocks. No user can type one."""
    return name.endswith("}")
