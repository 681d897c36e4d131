"""The reporting views, and the one guarded way to query them."""
