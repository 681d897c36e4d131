"""Plays scenario files against the agent, in a scratch database, and judges the results."""
