"""The families and constructions of the literature, one to a file.

A file has a constructor of its own name and a `FAMILY`, and one line in `exactpart/__init__.pyi`.
"""
