"""Evidence for a proved model that needs no solver to check: a referee can, and so can Coq.

The prover says that a rule is exchangeable. This folder finds out why, in steps that are each a
polynomial identity, a split into cases, or a use of a lemma of the library in ../coq/library.
The steps are data, which ../coq writes for Coq and ../written writes for a reader. No verdict
depends on them: where none are found, the verdict stands and has no Coq file.

    steps.py         the kinds of step (read this first)
    search.py        the way in: the evidence for one rule or EPPF
    ranges.py        what the range of the parameters says, case by case
    mixtures.py      from an EPPF with several terms to those terms
    ratios.py        from an EPPF in product form to a rule
    linear_rules.py  from a rule to weights that are linear in the block's size
    readings.py      a formula's value at a state, as a quotient of polynomials
    places.py        the states and blocks at which formulas are read
    terms.py         a formula in the library's few operations
    known.py         the sign of a polynomial, from known ones (with polynomials.py, simplex.py)
"""
