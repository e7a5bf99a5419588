"""A verdict as one file that Coq checks: the library in library/, then the verdict's own proof."""
