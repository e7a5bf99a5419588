"""The law of an unmodified sampler, found by running it down each branch of its random choices."""
