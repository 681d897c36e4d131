"""Searches the shop's help articles, its products, and its own actions and procedures."""
