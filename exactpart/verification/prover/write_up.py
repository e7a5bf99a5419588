"""The certificate of a rule that Lemma 8 proves: what a reader, or Coq, needs to recheck it.

Lemma 8 says that a rule which gives probabilities, and ignores the order of the blocks, is
exchangeable just if it has balance: two arriving items may swap places at no change in probability.

Nothing is decided here. The prover has already worked at a generic state, of n items in k blocks,
where n_j and n_i are the sizes of two blocks. This module writes down, as formulas, what it found:
the weights of an old block and of a new one, their total, the signs that they need, and both sides
of balance, p_i(c) p_j(c + i) = p_j(c) p_i(c + j), for an old block with a new one and with another
old one. A sum over the blocks that has no closed form is given a name.
"""

from __future__ import annotations

from functools import cache
from itertools import count

from ...arithmetic.conditions import conjuncts
from ...arithmetic.substitution import Point
from ...arithmetic.values import ZERO, Value, parameters_of
from ...candidates.candidate import Candidate
from ...candidates.generic import N_I
from ...candidates.structure import structure_of
from ...certificates.certificate import (
    SAME_LAW,
    BalanceEquation,
    ByLemma8,
    ByTheorem,
    Certificate,
    ProvedPart,
)
from ...formulas.expression import Expression, Name, call, substitute
from ...formulas.writing import formula_of, formula_of_condition
from .obligations import GenericRule


def write_proof(candidate: Candidate, example: Point) -> Certificate:
    """Write the certificate. `example` is a value of the parameters that is in range."""
    if (rewritten := structure_of(candidate).rewritten) is not candidate:
        return ByTheorem(SAME_LAW, parts=[ProvedPart(rewritten, write_proof(rewritten, example))])
    generic = GenericRule(candidate)
    one = generic.sides(ZERO)  # the size 0 stands for a new block
    other = generic.sides(N_I)
    used = parameters_of(generic.total, generic.old, generic.new, *one, *other)
    names, sums = _block_symbols(generic, used, candidate.parameters)

    @cache
    def write(x: Value) -> Expression:
        return substitute(formula_of(x), names)

    def identity(left: Value, right: Value) -> BalanceEquation:
        return BalanceEquation(write(left), write(left if left - right == 0 else right))

    signs = [
        *(call("<=", 0, write(w)) for w in (generic.old, generic.new) if parameters_of(w)),
        *(substitute(formula_of_condition(x), names) for x in conjuncts(generic.defined_if)),
    ]
    return ByLemma8(
        candidate,
        generic.rule,
        old=write(generic.old),
        new=write(generic.new),
        total=write(generic.total),
        sums=sums,
        identities=(identity(*one), identity(*other)),
        signs=signs,
        example=example,
        # An obligation's condition describes a violation, so it has to be false.
        signs_hold_everywhere=all(
            generic.states.settle(x.condition) is False for x in generic.sign_obligations
        ),
    )


def _block_symbols(
    generic: GenericRule, used: frozenset[str], taken: tuple[str, ...]
) -> tuple[dict[str, Expression], list[tuple[Name, Expression]]]:
    """Name the sums G1, G2, ... and the products P1, ..., passing over the user's own names."""
    names: dict[str, Expression] = {}
    definitions: list[tuple[Name, Expression]] = []
    symbols = generic.state.symbols
    for letter, binder, known in (("G", "sum", symbols.sums), ("P", "prod", symbols.products)):
        fresh = (Name(f"{letter}{i}") for i in count(1) if f"{letter}{i}" not in taken)
        for term, whole in known.items():
            (name,) = parameters_of(whole)
            names[name] = short = next(fresh)
            if name in used:
                # n_u is the size of the block that a sum or a product runs over.
                body = substitute(formula_of(term), {**names, "n_u": Name("n_j")})
                definitions.append((short, call(binder, body)))
    return names, definitions
