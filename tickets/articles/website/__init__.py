"""Reads help articles from the shop's website, and keeps them up to date."""
