"""Recognise the values of NumPy, SymPy, mpmath or pandas without importing those libraries.

They are slow to import, and most calls need none of them. A library that has not been loaded has
made no values, so it is enough to look among the modules that are loaded.
"""

import sys
from typing import Any, TypeGuard


def is_instance(value: object, module: str, kind: str) -> TypeGuard[Any]:
    """Say whether the value is of the class `kind` in that module.

    >>> is_instance(1, "numbers", "Real"), is_instance(1, "sympy", "Basic")
    (True, False)
    """
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))
