"""A background run for each new ticket: look into it, file it, and draft a reply."""
