"""Candidate in, verdict out: the finite check, the proof for all n, solving, the counts."""
