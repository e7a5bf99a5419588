"""What follows from a verdict: what a rule samples, how far a law extends, how blocks grow."""
