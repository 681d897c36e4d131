"""Fixed workflows for common requests. Each is a function from a state to what it needs."""
