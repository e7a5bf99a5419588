"""A test kit for other people's samplers, kernels and formulas."""
