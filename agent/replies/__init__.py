"""Writes sentences, cards and receipts from typed facts, in the customer's language."""
