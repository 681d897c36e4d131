"""The checklist that leads a new owner from an empty install to a live shop."""
