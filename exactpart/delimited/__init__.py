"""Read a table from a CSV or TSV file, as R, Julia, pandas, a spreadsheet or a print loop wrote it.

A file is read by its structure: which cells are numbers, and how many cells a line has. What its
words mean plays no part. `lines` gives a line for each row, `top` finds where the data start, and
`sheet` holds them.
"""
