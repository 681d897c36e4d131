"""Connections to the systems that take the shop's orders. `registry.py` lists them."""
