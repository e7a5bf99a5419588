from .combinatorics import SetPartition, compositions, set_partitions, shapes
from .errors import ExactpartError, FormulaError, InputError, LimitError, UndecidedError

__all__ = [
    "ExactpartError",
    "FormulaError",
    "InputError",
    "LimitError",
    "SetPartition",
    "UndecidedError",
    "compositions",
    "set_partitions",
    "shapes",
]
