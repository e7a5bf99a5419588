"""The Dirichlet distribution and the Dirichlet process, with exact numbers."""
