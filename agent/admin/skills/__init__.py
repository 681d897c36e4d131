"""The staff pages on which a manager writes, tests and publishes actions and procedures."""
