"""Parses incoming mail, files it in threads, and sends replies."""
