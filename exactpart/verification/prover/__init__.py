"""The proof for all n, and the smallest late failure where there is no proof."""

from .argument import Argument, argue, has_probabilities

__all__ = ["Argument", "argue", "has_probabilities"]
