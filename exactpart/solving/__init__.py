"""The parameter values, and the unknown functions, that make a candidate exchangeable.

    demands     what each state asks of the parameters, wherever it is reached
    roots       split a branch of values by the ways in which an equation can hold
    combining   resultants and convexity, for equations that cannot be solved alone
    rays        the signs that one growing block and a run of singletons ask for
    quantifying write a condition that is to hold at every step of a ray
    functions   an unknown function's closed form, by induction
    search      follow each branch until its equations hold
    ranges      settle its range, and put it through `check`

Each step keeps every value that works, so the solutions are complete unless a step gives up.
"""
