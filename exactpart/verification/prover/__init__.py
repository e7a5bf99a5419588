"""The proof for all n, and the smallest late failure where there is no proof. See attempt.py."""

from .attempt import ProofAttempt, has_probabilities, is_plainly_reached, prove

__all__ = ["ProofAttempt", "has_probabilities", "is_plainly_reached", "prove"]
