"""E[K_n] as a function of a parameter: its closed forms, and its bounds over a span."""
