"""A verdict as one file that Coq checks: the library in library/, then the verdict's own proof.

All of Coq's syntax is written here, and none of it in ../evidence.

    file.py        the file, and the statement of its theorem
    formulas.py    a formula, as the user typed it
    script.py      a proof: the steps of ../evidence/steps.py as tactics
    spellings.py   how each lemma of the library is applied
    refutation.py  a counterexample, with rationals.py
"""
