"""Exporting and erasing one person, and deleting what is past the retention period."""
