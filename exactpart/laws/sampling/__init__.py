"""Exact samplers. Each draws random integers only, and gives one row of labels for each partition.

The labels of a set partition number its blocks from 0 in order of appearance, so {{1, 3}, {2}} is
the row 0, 1, 0. The samplers take a model's structure on trust: `models/samplers.py` asks for the
verdicts, and picks one.

Every module here needs NumPy, which is slow to import and of no use to `check` or `table`. So other
folders import this package and write `sampling.Choice`. Each name that `__init__.pyi` lists is
imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
