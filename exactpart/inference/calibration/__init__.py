"""E[K_n] as a function of a parameter: its bounds and its trend over a span."""
