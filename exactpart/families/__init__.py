"""The families of the literature. Each is a few formulas and a range, in a file of its own."""
