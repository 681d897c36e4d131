"""What code says to a customer, in their language, from typed facts."""
