"""Measures Deskhand on the retail tasks of τ²-bench. docs/evaluation.md has the method."""
