"""The laws that a parameter may be given, and certified means under them."""
