"""Evidence for a proved model that needs no solver to check: a referee can, and so can Coq.

The prover says that a rule is exchangeable. This finds out why, in steps that are each a
polynomial identity, a split into cases, or a lemma of the Coq library.
"""
