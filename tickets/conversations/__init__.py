"""Conversations with customers: messages, proofs of identity and photos."""
