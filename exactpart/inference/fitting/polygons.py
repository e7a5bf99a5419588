"""Convex polygons with rational vertices. A segment, a point and the empty set count as such."""

from __future__ import annotations

from itertools import pairwise
from typing import TypeAlias

from flint import fmpq

Polygon: TypeAlias = list[tuple[fmpq, fmpq]]  # its vertices, in order


def hull(points: Polygon) -> Polygon:
    """Give the convex hull, by Andrew's method: its lower side from the left, then its upper.

    >>> hull([(fmpq(x), fmpq(y)) for x, y in [(0, 0), (1, 1), (3, 0), (0, 3)]])
    [(0, 0), (3, 0), (0, 3)]
    """
    ordered = sorted(points)
    path: Polygon = []
    for side in ordered, ordered[::-1]:
        start = len(path)
        for x, y in side:
            while len(path) > start + 1:
                (a, b), (c, d) = path[-2:]
                if (c - a) * (y - b) > (d - b) * (x - a):  # the path turns left
                    break
                path.pop()
            path.append((x, y))
    return [x for x, y in pairwise(path + path[:1]) if x != y] or path[:1]


def cut(polygon: Polygon, a: fmpq | int, b: int, c: fmpq) -> Polygon:
    """Keep the part where a x + b y + c >= 0. An edge that crosses that line gives a new vertex."""
    marked = [(x, y, a * x + b * y + c) for x, y in polygon]
    kept = []
    for (x, y, here), (u, v, there) in pairwise(marked + marked[:1]):
        if here >= 0:
            kept.append((x, y))
        if here * there < 0:
            share = here / (here - there)
            kept.append((x + (u - x) * share, y + (v - y) * share))
    return kept
