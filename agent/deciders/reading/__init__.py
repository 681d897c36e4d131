"""Code that reads what a customer typed: numbers, claims, addresses, a plain yes."""
