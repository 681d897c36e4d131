"""Plumbing that knows nothing about shops. Every app may import it."""
