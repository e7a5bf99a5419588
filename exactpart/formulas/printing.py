"""Print a formula or a condition: in ASCII, as a textbook would, or in LaTeX.

What `plain` and `pretty` print reads back to the same value. `EVERYWHERE` prints as no text.
"""

from .expression import Expression
from .printer import Plain
from .typeset import Latex, Pretty

__all__ = ["latex", "plain", "pretty"]


def plain(expression: Expression) -> str:
    """Print in ASCII.

    >>> from exactpart.formulas.expression import Name, call
    >>> plain(call("/", call("^", Name("alpha"), 2), call("+", Name("alpha"), 1)))
    'alpha^2/(alpha + 1)'
    """
    return Plain().whole(expression)


def pretty(expression: Expression) -> str:
    """Print in Unicode, as a textbook would.

    >>> from exactpart.formulas.expression import Name, call
    >>> pretty(call("and", call("<=", 0, Name("sigma")), call("<", Name("sigma"), 1)))
    '0 ≤ σ < 1'
    """
    return Pretty().whole(expression)


def latex(expression: Expression) -> str:
    r"""Print in LaTeX's math mode, without the dollars.

    >>> from exactpart.formulas.expression import Name, call
    >>> print(latex(call("/", Name("alpha0"), 2)))
    \frac{\alpha_{0}}{2}
    """
    return Latex().whole(expression)
