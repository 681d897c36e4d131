"""Exports and erases a person's data, and deletes what is past the retention period."""
