"""Email in: from a mailbox, a provider's webhook or a file, and the link that confirms."""
