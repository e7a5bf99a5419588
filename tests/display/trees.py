"""Trees of the restaurant, built by hand as the display layer expects them."""

from fractions import Fraction

import networkx

from exactpart import SetPartition, set_partitions

HOSTILE = r'=<script>&amp;"\input{x}$_^%#~|*b* [a](b) α² Pólya 中 \N ' + "\\"


def restaurant_tree(n, alpha=Fraction(1), tidy=lambda value: value, **attributes):
    graph = networkx.DiGraph(**attributes)
    graph.add_node(SetPartition([[1]]), level=1, probability=1)
    for m in range(1, n):
        for child in set_partitions(m + 1):
            parent = child.restrict(m)
            step = (parent.labels.count(child.labels[-1]) or alpha) / (m + alpha)
            mass = graph.nodes[parent]["probability"] * step
            graph.add_node(child, level=m + 1, probability=tidy(mass))
            graph.add_edge(parent, child, probability=tidy(step))
    return graph


def merged_tree(n, alpha=Fraction(1), tidy=lambda value: value, **attributes):
    graph = networkx.DiGraph(**attributes)
    graph.add_node((1,), level=1, probability=1, count=1)
    for m in range(1, n):
        for parent in [x for x in graph if sum(x) == m]:
            for size in [*dict.fromkeys(parent), 0]:
                sizes = [*parent, 0]
                ways = sizes.count(size)
                sizes[sizes.index(size)] += 1
                child = tuple(filter(None, sizes))
                step = ways * (size or alpha) / (m + alpha)
                if child not in graph:
                    graph.add_node(child, level=m + 1, probability=0, count=0)
                above, below = graph.nodes[parent], graph.nodes[child]
                below["probability"] = tidy(below["probability"] + above["probability"] * step)
                below["count"] += above["count"] * ways
                graph.add_edge(parent, child, probability=tidy(step))
    return graph


def path_to(*labels):
    return [SetPartition.from_labels(labels[:m]) for m in range(1, len(labels) + 1)]
