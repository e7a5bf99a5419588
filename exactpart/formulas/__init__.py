"""Text in, expression and parameter range out."""
