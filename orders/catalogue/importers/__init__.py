"""Imports products from files. Start reading at `product_files.py`."""
