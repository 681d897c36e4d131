"""Receives mail by IMAP or from a provider's webhook, and serves the confirmation link."""
