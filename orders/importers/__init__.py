"""Files in, orders out."""
