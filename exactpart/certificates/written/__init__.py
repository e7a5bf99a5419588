"""A proof in sentences, as rows of a report. Text, LaTeX, HTML and JSON all print these rows.

brief.py     the few lines that a verdict shows
paper.py     the proof in full: its notation, the theorems that it uses, and its parts
argument.py  the proof in full of one rule or one product form
words.py     why one polynomial has its sign
"""
