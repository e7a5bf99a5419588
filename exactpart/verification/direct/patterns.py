"""States with symbols for their sizes. A few such patterns cover all states.

A state is a partition of n items into k blocks. A pattern lists some of its blocks, as sizes with
their multiplicities: n_1 and n_2 once each, say, and the size 1 with the multiplicity m_1. It may
have `Others` too, at least one, of which only the number of blocks and of items has a name.

A `Formula` asks a state for sums, products and counts over its blocks. Over the listed blocks these
are written out. Over the others, a product gets a symbol G, and so does a sum of g(n_u), unless
g is a linear combination of 1, n_u and the terms that have one already. When an item joins one of
the others, of size n_j, a sum gains g(n_j + 1) - g(n_j), a product the factor g(n_j + 1)/g(n_j),
which in lowest terms must have no pole. So a state and its children share their symbols.

An identity in these symbols holds at every state that fits the pattern.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import mul

from ...arithmetic.conditions import Condition, both, integer, nonnegative, positive, zero
from ...arithmetic.functions import apply, choose
from ...arithmetic.regions import Region
from ...arithmetic.substitution import at
from ...arithmetic.values import (
    ONE,
    ZERO,
    Value,
    is_polynomial,
    is_rational_function,
    name_of,
    parameters_of,
    product,
    symbol,
    total,
)
from ...candidates.candidate import Candidate
from ...candidates.generic import N_I, N_J, N_U, K, N
from ...candidates.terms import fresh
from ...display.report import Row, labelled
from ...display.sentences import Line, prose
from ...formulas.evaluation import Count, Formula, Result
from ...formulas.expression import call, is_index
from ...formulas.writing import formula_of
from .cases import Case, part_in, require, said
from .sums import combination


@dataclass(frozen=True)
class Others:
    """The blocks that a pattern does not list. `sums` and `products` give each term's symbol."""

    names: Iterator[str]  # for new symbols
    sums: dict[Value, Value]
    products: dict[Value, Value]

    def sum(self, term: Value, case: Case) -> Value:
        """Give the sum of a simplified value in n_u."""
        g = part_in(term, "n_u")
        weights = combination(g, list(self.sums), "n_u")
        if weights is not None and all(map(case.has_no_pole, weights)):
            return term / g * total(map(mul, weights, self.sums.values()))
        return term / g * self.symbol_for(g, self.sums)

    def symbol_for(self, term: Value, known: dict[Value, Value]) -> Value:
        # One symbol cannot stand for a different sum at each index, or for each block joined.
        require(not any(is_index(x) or x in ("n_i", "n_j") for x in parameters_of(term)))
        if term not in known:
            known[term] = symbol(next(self.names))
        return known[term]

    def bounds(self, case: Case) -> Iterator[Condition]:
        """List what is shown of each sum G of a term g, over these blocks of n items in all.

        G > 0 if g is. For a polynomial g, G >= n g(1) if g(m)/m >= g(1) at each size m, and
        G <= g(n) if g(m)/m <= g(n)/n.
        """
        n = self.sums[N_U]
        for g, whole in self.sums.items():
            if case.holds(positive(g)):
                yield positive(whole)
            if is_polynomial(g) and is_rational_function(g):
                least, most = at(g, {"n_u": ONE}), at(g, {"n_u": n}) / n
                for side, slope in ((1, least), (-1, most)):
                    if case.shows(nonnegative(side * (g - slope * N_U))):
                        yield nonnegative(side * (whole - slope * n))


@dataclass(frozen=True)
class Pattern:
    """A state in one case. It is a child of the pattern if one of the others has been `joined`."""

    case: Case
    n: Value
    k: Value
    listed: Mapping[Value, Value] = field(default_factory=dict)  # multiplicities, by size
    others: Others | None = None
    joined: Value | None = None  # that block's size, before

    def child(self, size: Value) -> Pattern:
        """Give the state after one more item joins a block of this size, or opens one for 0."""
        if size != 0 and size not in self.listed:
            return replace(self, n=self.n + 1, joined=size)
        listed = {**self.listed, size + 1: self.listed.get(size + 1, ZERO) + 1}
        listed[size] = listed.get(size, ONE) - 1
        kept = {x: m for x, m in listed.items() if m != 0}
        return replace(self, n=self.n + 1, k=self.k + int(size == 0), listed=kept)

    @property
    def sizes(self) -> list[Value]:
        """A size for each kind of block, with n_j for any of the others."""
        return [*self.listed, N_J] if self.others else [*self.listed]

    def words(self) -> Iterator[Line]:
        """Say what the symbols for its sums and products stand for."""
        if self.others:
            for binder, known in (("sum", self.others.sums), ("prod", self.others.products)):
                for term, whole in known.items():
                    over_them = call(binder, formula_of(at(term, {"n_u": N_J})))
                    yield prose(
                        "Over the blocks of any sizes, {}$ = ${}.", over_them, formula_of(whole)
                    )

    def value(self, formula: Formula, size: Count = None, assumed: bool = False) -> Value:
        """Give a formula's simplified value. That it has one is proved, unless it is `assumed`."""
        value, defined_if = formula.at(self, size)
        require(assumed or self.holds(defined_if))
        return self.case.simplified(value)

    def holds(self, condition: Condition) -> bool:
        """Say whether a condition is proved, with the bounds on the sums if it needs them."""
        if self.case.holds(condition):
            return True
        if not self.others:
            return False
        return self.case.given(*self.others.bounds(self.case)).holds(condition)

    def total(self, term: Callable[[Value], Value]) -> Value:
        """Sum over the blocks a function of the size, whose values are simplified."""
        whole = total(m * term(size) for size, m in self.listed.items())
        if self.others:
            whole += self.others.sum(term(N_U), self.case)
        return whole if self.joined is None else whole + term(self.joined + 1) - term(self.joined)

    def _of_size(self, term: Formula) -> Callable[[Value], Value]:
        """Give the term as a function of a block's size. It must be defined at each block."""
        require("j" not in term.reads)
        return lambda size: self.value(term, size)

    def sum(self, term: Formula) -> Result:
        return self.total(self._of_size(term)), True

    def prod(self, factor: Formula) -> Result:
        g = self._of_size(factor)
        whole = product(apply("^", g(size), m)[0] for size, m in self.listed.items())
        if self.others:
            whole *= self.others.symbol_for(g(N_U), self.others.products)
        if self.joined is None:
            return whole, True
        ratio = apply("/", g(self.joined + 1), g(self.joined))[0]
        require(self.case.has_no_pole(ratio))
        return whole * ratio, True

    def count(self, size: Value, defined_if: Condition) -> Value:
        require("n_u" not in parameters_of(size))  # it would be mistaken for each block's own size
        return self.total(lambda x: self.case.simplified(choose(zero(x - size), ONE, ZERO)))


def at_patterns(
    candidate: Candidate,
    work: Callable[[Pattern], list[Line]],
    has_singletons: bool,
    count: int,
    or_more: bool,
) -> list[Row]:
    """Do the work at the states with `count` blocks, `or_more`, in each case that it forks into.

    If the pattern `has_singletons`, those are not counted, and there may be any number of them.
    """
    taken = candidate.parameters
    singletons = symbol(next(fresh("m_", taken))) if has_singletons else ZERO
    least = 2 * ONE if has_singletons else ONE  # the size of a block that is counted
    sizes = [] if or_more else list(map(symbol, islice(fresh("n_", taken), count)))
    n, k = (N, K) if or_more else (total(sizes) + singletons, singletons + count)
    blocks, items = k - singletons, n - singletons
    counts = [singletons, *sizes, N, K] if or_more else [singletons, *sizes]
    unlisted = [N_I, N_J, N_U] if or_more else []
    slack = [singletons, blocks - count, n - 1, k - 1, *(size - least for size in sizes + unlisted)]
    slack += [items - least * (blocks - 1) - size for size in unlisted]
    facts = both(*map(integer, counts + unlisted), *map(nonnegative, slack))
    kinds = [said("a block of size {}$ ≥ ${}", size, least) for size in sizes]
    if or_more:
        kinds.append(said("{} or more blocks of any sizes from {} on", count * ONE, least))
    if has_singletons:
        kinds.append(said("{} singletons", singletons))
    heading = [cell for kind in kinds for cell in (", and ", *kind)][1:]

    def in_case(case: Case) -> list[Row]:
        listed: dict[Value, Value] = dict.fromkeys(sizes, ONE)
        if case.decides(positive(singletons)):
            listed[ONE] = singletons
        others = Others(fresh("G", taken), {ONE: blocks, N_U: items}, {}) if or_more else None
        return labelled(
            "States",
            [
                ["Take ", *heading, *case.words(), "."],
                *work(Pattern(case, n, k, listed, others)),
            ],
        )

    names = tuple(name_of(x) for x in counts if x != 0)
    return Case(Region(facts, within=candidate.region()), taken, names).in_each_case(in_case)
