"""Exact numbers, rational functions and enclosures, and how equality and sign are decided."""
