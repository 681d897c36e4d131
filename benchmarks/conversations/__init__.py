"""Measures Deskhand on words that were written elsewhere. docs/evaluation.md has the method."""
