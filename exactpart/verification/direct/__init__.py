"""Prove a formula with sums or cases from the definition, by identities that cover every state.

argument.py   what is proved, and in which order
patterns.py   states with symbols for their sizes, of which a few cover all
cases.py      a value in a form that shows its identities, under assumptions
sums.py       linear relations between sums
signs.py      signs, term by term
"""
