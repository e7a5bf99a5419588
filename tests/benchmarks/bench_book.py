"""A law's table in LaTeX, against Ewens' formula printed by SymPy."""

from collections import Counter
from math import factorial, prod

import exactpart as ep

from .timing import Job


def ewens_by_sympy(n):
    import sympy

    theta = sympy.Symbol("theta")
    below, rows = prod(theta + i for i in range(n)), []
    for shape in ep.shapes(n):
        each = theta ** len(shape) * prod(factorial(size - 1) for size in shape) / below
        ways = prod(factorial(m) * factorial(size) ** m for size, m in Counter(shape).items())
        rows.append((sympy.latex(each), sympy.latex(each * (factorial(n) // ways))))
    return rows


def imports():
    ep.shape_law("crp(theta)", 2).to_latex()
    ewens_by_sympy(2)


JOBS = [
    Job(
        f"Ewens' formula for n = {n}, in LaTeX",
        lambda n=n: ep.shape_law("crp(theta)", n).to_latex(),
        lambda n=n: ewens_by_sympy(n),
        target=2,
        setup=imports,
    )
    for n in (6, 20)
]
