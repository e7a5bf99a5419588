"""Set partitions, compositions and shapes: the objects, their lazy listings and their counts."""

from .counts import bell as bell
from .counts import class_size as class_size
from .counts import composition_class_size as composition_class_size
from .counts import shape_count as shape_count
from .counts import stirling2 as stirling2
from .set_partition import SetPartition as SetPartition
from .set_partition import set_partitions as set_partitions
from .sizes import Composition as Composition
from .sizes import Shape as Shape
from .sizes import arrangements as arrangements
from .sizes import children_of as children_of
from .sizes import compositions as compositions
from .sizes import grow as grow
from .sizes import in_order as in_order
from .sizes import multiplicities as multiplicities
from .sizes import shape_of as shape_of
from .sizes import shapes as shapes
