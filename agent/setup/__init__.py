"""The checklist for a new owner, and the pages for the shop's basics, the model and mail."""
