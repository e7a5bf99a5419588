"""From typed text to a tree, in three steps.

`characters` respells typeset characters, `lexing` cuts the text into tokens, and `grammar` joins
these into a tree. A text with two readings is refused: `products` and `ranges` say which have two.
"""
