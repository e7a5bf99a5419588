"""The ways to build an exchangeable partition that the lecture notes give, one to a file."""
