"""Runs, laid out for the people who read them."""
