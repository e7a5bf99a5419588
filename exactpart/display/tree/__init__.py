"""The partition tree as text, as a picture, and as a file for other programs."""
