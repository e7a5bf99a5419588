"""The parameter values, and the unknown functions, that make a candidate exchangeable.

Exchangeability asks for equations at each state, and for signs. The search keeps a list of
branches, each a set of parameter values. It splits a branch by an equation that does not yet hold
in it, until all do, and then settles the signs. In the order of reading:

    solve        the entry: set up the search, and write down what it found
    branch       a set of values, and the questions that can be asked of it
    constraints  what each state asks of the parameters, wherever it is reached
    search       follow each branch until its equations hold
    roots        split a branch by the ways in which an equation can hold
    combining    resultants and convexity, for equations that cannot be solved alone
    ranges       settle a branch's range, and put it through `check`
    rays         the signs that one growing block and a run of singletons ask for
    quantifying  write a condition that is to hold at every step of a ray
    unknowns     an unknown function's closed form, by induction
    characterising  the forms that the classical theorems give it, and the recursion for V(n, k)
    outcome      what has been found, and where the search gave up
    tidying      state a range briefly
    recognition  name the family that a solution is
    solutions    the answer, and its words

Each step keeps every value that works, so the solutions are complete unless a step gives up.
"""
