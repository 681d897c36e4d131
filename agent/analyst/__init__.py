"""A manager's question about the shop's data."""
