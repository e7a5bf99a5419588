"""The proof for all n, and the smallest late failure where there is no proof."""

from .attempt import Argument, argue, has_probabilities, is_plainly_reached

__all__ = ["Argument", "argue", "has_probabilities", "is_plainly_reached"]
