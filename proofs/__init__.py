"""The results of docs/mathematics.md, one to a file, checked by machine: `python -m proofs`."""

NAMES = (
    "definition_1",
    "example_2",
    "example_3",
    "example_4",
    "proposition_5",
    "definition_6",
    "theorem_7",
    "lemma_8",
    "restaurant",
    "proposition_9",
    "dirichlet",
    "dirichlet_process",
    "urn_and_sticks",
    "misreadings",
)
