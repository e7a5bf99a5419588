"""A rule or an EPPF, from a formula or a function: its values, range and structure."""
