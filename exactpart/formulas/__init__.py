"""Formulas: from what a user types to exact values, and from exact values to what a user sees.

Everything passes through one tree, which `expression` defines. Read that file first.

    into a tree       `inputs`, which calls `reading` for a text and `from_sympy` for SymPy
    tree to value     `evaluation`, or `factors` where the value is too large to multiply out
    value to tree     `writing`; `runs` and `templates` give shorter forms for display
    out of a tree     `printing`, `typesetting` and `to_sympy`

`computed` reads the numbers that a user's code returns, and `presentation` hands numbers back.
"""
