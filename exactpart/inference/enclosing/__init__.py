"""Bounds on a function while its parameters run over intervals, and from them all its roots."""
