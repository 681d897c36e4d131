"""Imports orders from files. Start reading at `order_files.py`."""
