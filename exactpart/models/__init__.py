"""What users hold. A model asks for a verdict before it answers."""
