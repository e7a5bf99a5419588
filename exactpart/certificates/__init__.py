"""What a verdict rests on, a proof or a counterexample, and how it is written out."""
