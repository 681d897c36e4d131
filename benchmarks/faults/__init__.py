"""Customers chat while workers, Redis, PostgreSQL and the model fail. Then an audit."""
