"""Exact numbers, rational functions and enclosures; deciding equality and sign."""
