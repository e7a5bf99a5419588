"""One law, however it is spelt: every question has the answer that the named family gives.

families.py     the named families, each with the formulas that state its law
spellings.py    the ways to write those formulas without changing their values
settings.py     where a model stands, and how its parameters get their values
questions.py    what is asked, and at which sizes
comparison.py   when two answers agree, and which refusals claim nothing
cells.py        one question put to one spelling in one setting, all drawn from a seed

`test_spellings.py` is the quick form, and `tests/fuzz/fuzz_spellings.py` the long one.
"""
