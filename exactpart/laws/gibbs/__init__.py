"""Laws of the Gibbs form p(c) = V(n, k) ∏ ρ(n_j), which need no walk through the states."""
