"""Candidate in, law out: block counts, shapes, partitions, the tree, sampling."""
