"""Imports the shop's help articles, and splits them into passages for search."""
