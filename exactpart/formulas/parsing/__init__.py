"""From typed text to a tree: characters, tokens, the grammar, and what has two readings."""
