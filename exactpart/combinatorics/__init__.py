"""Set partitions, compositions and shapes: the objects, their lazy listings and their counts."""

from .counts import (
    bell,
    class_size,
    composition_class_size,
    composition_count,
    shape_count,
    stirling2,
)
from .set_partition import SetPartition, set_partitions
from .sizes import (
    Composition,
    Shape,
    arrangements,
    children_of,
    compositions,
    grow,
    in_order,
    multiplicities,
    shape_of,
    shapes,
)

__all__ = [
    "Composition",
    "SetPartition",
    "Shape",
    "arrangements",
    "bell",
    "children_of",
    "class_size",
    "composition_class_size",
    "composition_count",
    "compositions",
    "grow",
    "in_order",
    "multiplicities",
    "set_partitions",
    "shape_count",
    "shape_of",
    "shapes",
    "stirling2",
]
