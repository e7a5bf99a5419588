"""An observed sample, as users have it: in Python, typed, or in a file. Each gives block sizes."""
