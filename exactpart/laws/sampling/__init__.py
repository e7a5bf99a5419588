"""Exact samplers. Each draws random integers only, and gives one row of labels for each partition.

They take a candidate's structure on trust: `models.sampling` asks for the verdicts and picks one.
"""
