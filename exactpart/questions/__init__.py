"""The public functions: each takes a model, or its spelling, and answers one question."""
